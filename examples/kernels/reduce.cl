/* Small kernels that already run at full occupancy: barriers and atomics. */
#define GROUP 256

__attribute__((reqd_work_group_size(GROUP, 1, 1))) __kernel void
reduce_sum(__global const float *restrict in, __global float *restrict out, int count) {
    __local float partial[GROUP];
    const int id = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        sum += in[i];
    partial[id] = sum;
    for (int width = GROUP / 2; width; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width)
            partial[id] += partial[id + width];
    }
    if (id == 0)
        out[get_group_id(0)] = partial[0];
}

/* Packs the values above a threshold. */
__kernel void compact(__global const int *restrict in, __global int *restrict out,
                      volatile __global int *used, int threshold) {
    const int value = in[get_global_id(0)];
    if (value > threshold)
        out[atomic_add(used, 1 + (value & 1))] = value;
}
