// Included by device code alone: only gcnpipe's depfile knows of it.
#pragma once

template <typename T> __device__ T falloff(T distance) {
    return T(1) / (T(1) + distance * distance);
}
