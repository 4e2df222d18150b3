/* Gravity between all pairs, four bodies to a work-item, with the others staged through LDS. */
#define GROUP 256
#define OWN 4

__attribute__((reqd_work_group_size(GROUP, 1, 1))) __kernel void
nbody(__global const float4 *restrict bodies, __global float4 *restrict velocities, int count,
      float softening, float time_step) {
    __local float4 staged[GROUP];
    const int first = get_global_id(0) * OWN;
    float3 place[OWN], pull[OWN];
    for (int i = 0; i < OWN; i++) {
        place[i] = bodies[first + i].xyz;
        pull[i] = 0;
    }

    for (int base = 0; base < count; base += GROUP) {
        staged[get_local_id(0)] = bodies[base + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (int j = 0; j < GROUP; j++)
            for (int i = 0; i < OWN; i++) {
                const float3 way = staged[j].xyz - place[i];
                const float closeness = native_rsqrt(dot(way, way) + softening);
                pull[i] += way * (staged[j].w * closeness * closeness * closeness);
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < OWN; i++)
        velocities[first + i].xyz += pull[i] * time_step;
}
