// Included by device code alone: only gcnpipe's depfile knows of it.
#pragma once

// The sum of the four points in a plane that are `distance` from the centre.
template <typename T> __device__ T ring(const T *field, int centre, int row, int distance) {
    return field[centre - distance] + field[centre + distance] + field[centre - distance * row] +
           field[centre + distance * row];
}
