// Edge-preserving smoothing of a signal, for two sample types and window sizes.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

#ifdef __HIP_DEVICE_COMPILE__
#include "weights.h"
#else
template <typename T> __device__ T falloff(T distance);
#endif

constexpr int group_size = 256;

// Each output is the mean of the window after it, weighted by likeness to its first sample.
template <typename T, int Window>
__global__ void __launch_bounds__(group_size) smooth(const T *in, T *out, int stride) {
    const int id = blockIdx.x * group_size + threadIdx.x;
    const T own = in[id];
    T sum = 0, total = 0;
#pragma unroll
    for (int i = 0; i < Window; i++) {
        const T other = in[id + i * stride];
        const T weight = falloff(other - own);
        sum += weight * other;
        total += weight;
    }
    out[id] = sum / total;
}

template <typename T, int Window> static bool smooths_a_constant(int count) {
    std::vector<T> samples(count + Window, T(2));
    const size_t bytes = samples.size() * sizeof(T);
    T *in = nullptr, *out = nullptr;
    bool done = hipMalloc(&in, bytes) == hipSuccess && hipMalloc(&out, bytes) == hipSuccess &&
                hipMemcpy(in, samples.data(), bytes, hipMemcpyHostToDevice) == hipSuccess;
    if (done) {
        smooth<T, Window><<<count / group_size, group_size>>>(in, out, 1);
        done = hipMemcpy(samples.data(), out, count * sizeof(T), hipMemcpyDeviceToHost) == hipSuccess;
    }
    (void)hipFree(in);
    (void)hipFree(out);
    return done && samples[count - 1] == T(2);
}

int main() {
    const bool right = smooths_a_constant<float, 32>(4096) && smooths_a_constant<double, 16>(4096);
    std::puts(right ? "right" : "wrong, or no GPU");
    return right ? 0 : 1;
}
