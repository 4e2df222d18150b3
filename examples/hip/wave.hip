// One time step of the wave equation, for two precisions and orders.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

#ifdef __HIP_DEVICE_COMPILE__
#include "ring.h"
#else
template <typename T> __device__ T ring(const T *field, int centre, int row, int distance);
#endif

constexpr int side = 16, group_size = side * side;

// Each work-item marches along z, with a column of the field in registers.
template <typename T, int Reach>
__global__ void __launch_bounds__(group_size)
    advance(const T *__restrict now, T *__restrict next, T speed, int row, int plane, int depth) {
    int at = (threadIdx.y + Reach) * row + threadIdx.x + Reach + Reach * plane;
    T column[2 * Reach + 1];
    for (int i = 1; i <= 2 * Reach; i++)
        column[i] = now[at + (i - 1 - Reach) * plane];
    for (int z = 0; z < depth; z++, at += plane) {
        for (int i = 0; i < 2 * Reach; i++)
            column[i] = column[i + 1];
        column[2 * Reach] = now[at + Reach * plane];
        T laplacian = 0, weight = -2;
        for (int r = 1; r <= Reach; r++) {
            weight *= T(r - Reach - 1) / (Reach + r);
            laplacian += weight / (r * r) * (ring(now, at, row, r) + column[Reach - r] +
                                             column[Reach + r] - 6 * column[Reach]);
        }
        next[at] = 2 * column[Reach] - next[at] + speed * laplacian;
    }
}

template <typename T, int Reach> static bool a_level_field_stays_level() {
    constexpr int row = side + 2 * Reach, plane = row * row;
    std::vector<T> field(row * plane, T(2));
    const size_t bytes = field.size() * sizeof(T);
    T *now = nullptr, *next = nullptr;
    bool done = hipMalloc(&now, bytes) == hipSuccess && hipMalloc(&next, bytes) == hipSuccess &&
                hipMemcpy(now, field.data(), bytes, hipMemcpyHostToDevice) == hipSuccess &&
                hipMemcpy(next, field.data(), bytes, hipMemcpyHostToDevice) == hipSuccess;
    if (done) {
        advance<T, Reach><<<1, dim3(side, side)>>>(now, next, T(0.1), row, plane, side);
        done = hipMemcpy(field.data(), next, bytes, hipMemcpyDeviceToHost) == hipSuccess;
    }
    (void)hipFree(now);
    (void)hipFree(next);
    return done && field[Reach * (plane + row + 1)] == T(2);
}

int main() {
    const bool right = a_level_field_stays_level<float, 2>() && a_level_field_stays_level<double, 4>();
    std::puts(right ? "right" : "wrong, or no GPU");
    return right ? 0 : 1;
}
