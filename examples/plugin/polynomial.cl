__kernel void polynomial(__global float *values) {
    const float x = values[get_global_id(0)];
    values[get_global_id(0)] = fma(fma(fma(0.3f, x, 1.7f), x, -2.9f), x, 0.7f);
}
