/* The integer arithmetic of register counts. */
#ifndef GCN_TARGET_ARITHMETIC_H
#define GCN_TARGET_ARITHMETIC_H

#include <stdint.h>

static inline uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint32_t clamp(uint32_t value, uint32_t min, uint32_t max) {
    return smaller(larger(value, min), max);
}

/* a - b, but not below zero. */
static inline uint32_t surplus(uint32_t a, uint32_t b) {
    return a > b ? a - b : 0;
}

static inline uint32_t divide_up(uint32_t value, uint32_t divisor) {
    return value / divisor + (value % divisor != 0);
}

static inline uint32_t round_up(uint32_t value, uint32_t granule) {
    return divide_up(value, granule) * granule;
}

static inline uint32_t round_down(uint32_t value, uint32_t granule) {
    return value - value % granule;
}

#endif
