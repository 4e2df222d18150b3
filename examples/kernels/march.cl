/* A ray marcher: nested divergent loops, and a function that is really called. */
__attribute__((noinline)) static float distance_to_scene(float3 point, int folds) {
    float scale = 1;
    for (int i = 0; i < folds && dot(point, point) < 1000; i++) {
        point = fabs(point);
        if (point.x < point.y)
            point.xy = point.yx;
        if (point.x < point.z)
            point.xz = point.zx;
        point = 3 * point - (float3)(2, 2, point.z > 1.0f / 3 ? 2 : 0);
        scale *= 3;
    }
    return (fast_length(point) - 1.5f) / scale;
}

static float3 normal_at(float3 point, int folds) {
    const float2 e = (float2)(1e-3f, 0);
    const float here = distance_to_scene(point, folds);
    return fast_normalize((float3)(distance_to_scene(point + e.xyy, folds),
                                   distance_to_scene(point + e.yxy, folds),
                                   distance_to_scene(point + e.yyx, folds)) - here);
}

__kernel void march(__global float4 *image, __constant float4 *lights, int num_lights, float3 eye,
                    int folds, int steps) {
    const float2 pixel = (float2)(get_global_id(0), get_global_id(1)) / get_global_size(0) - 0.5f;
    const float3 ray = fast_normalize((float3)(pixel, 1));
    float3 point = eye;
    float brightness = 0;
    for (int step = 0; step < steps; step++) {
        const float gap = distance_to_scene(point, folds);
        if (gap < 1e-3f) {
            const float3 normal = normal_at(point, folds);
            for (int i = 0; i < num_lights; i++)
                brightness += lights[i].w * fmax(0, dot(normal, fast_normalize(lights[i].xyz - point)));
            break;
        }
        point += gap * ray;
    }
    image[get_global_id(1) * get_global_size(0) + get_global_id(0)] = (float4)(point, brightness);
}
