/* Image and grid stencils: many loads, each used once or twice. */

/* A 7 x 7 edge-preserving blur. */
__kernel void bilateral(__global const float4 *restrict in, __global float4 *restrict out,
                        int width, float sharpness) {
    const int centre = get_global_id(1) * width + get_global_id(0);
    const float4 own = in[centre];
    float4 sum = 0;
    float total = 0;
    for (int dy = -3; dy <= 3; dy++) {
#pragma unroll
        for (int dx = -3; dx <= 3; dx++) {
            const float4 other = in[centre + dy * width + dx];
            const float4 step = other - own;
            const float weight = native_exp(-sharpness * dot(step, step) - 0.1f * (dx * dx + dy * dy));
            sum += weight * other;
            total += weight;
        }
    }
    out[centre] = sum / total;
}

/* The wave equation to eighth order, marching along z with a column kept in registers. */
#define REACH 4
__kernel void wave3d(__global const double *restrict now, __global double *restrict next,
                     __constant double *weights, int row, int plane, int depth) {
    int at = get_global_id(1) * row + get_global_id(0) + REACH * plane;
    double column[2 * REACH + 1];
    for (int i = 1; i <= 2 * REACH; i++)
        column[i] = now[at + (i - 1 - REACH) * plane];
    for (int z = 0; z < depth; z++, at += plane) {
        for (int i = 0; i < 2 * REACH; i++)
            column[i] = column[i + 1];
        column[2 * REACH] = now[at + REACH * plane];
        double laplacian = 3 * weights[0] * column[REACH];
        for (int r = 1; r <= REACH; r++)
            laplacian += weights[r] * (now[at - r] + now[at + r] + now[at - r * row] +
                                       now[at + r * row] + column[REACH - r] + column[REACH + r]);
        next[at] = 2 * column[REACH] - next[at] + laplacian;
    }
}
