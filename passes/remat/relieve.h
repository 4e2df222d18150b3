/* Bringing a function's pressure down to given limits. */
#ifndef REMAT_RELIEVE_H
#define REMAT_RELIEVE_H

#include "model.h"

typedef struct goal {
    int32_t limits[BANKS];
    /* A required limit is met at any price or not at all. Over any other the allocator spills, so
     * each move that is cheaper than a spill is a gain by itself. */
    bool required[BANKS];
} goal;

typedef struct outcome {
    uint32_t moves;
    bool stuck; /* a required limit was not met */
    gcn_bank bank;
    uint32_t block;
    int32_t pressure; /* what was left there */
} outcome;

outcome relieve(model *self, const goal *aim);

#endif
