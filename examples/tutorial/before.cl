/* A tall glow around bright pixels. Each work-item slides a window down one column. */
#define W 5
#define H 11

__kernel void glow(__global const float *restrict in, __global float *restrict out,
                   int width, int height, float2 falloff) {
    float weight[W * H];
    for (int i = 0; i < W * H; i++) {
        const int u = i % W - W / 2, v = i / W - H / 2;
        weight[i] = native_recip(1 + dot(falloff, (float2)(u * u, v * v)));
    }

    const int x = get_global_id(0);
    float window[W * H];
    for (int i = W; i < W * H; i++)
        window[i] = in[(i / W - 1) * width + x + i % W];

    for (int y = 0; y < height; y++) {
        for (int i = 0; i < W * (H - 1); i++)
            window[i] = window[i + W];
        for (int i = 0; i < W; i++)
            window[W * (H - 1) + i] = in[(y + H - 1) * width + x + i];
        float sum = 0;
        for (int i = 0; i < W * H; i++)
            sum += weight[i] * window[i];
        out[y * width + x] = sum;
    }
}
