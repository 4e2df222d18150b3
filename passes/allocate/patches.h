/* The code that a colouring adds in gaps, and what it costs. */
#ifndef ALLOCATE_PATCHES_H
#define ALLOCATE_PATCHES_H

#include "moves.h"
#include "webs.h"

/* In the order in which they stand in one gap. */
typedef enum patch_kind { PATCH_STORE, PATCH_MOVE, PATCH_RELOAD } patch_kind;

typedef struct patch {
    uint32_t gap;
    patch_kind kind;
    uint32_t index; /* of its touch, or its rank among the moves */
    move registers; /* a store has only `from`, and a reload only `to` */
} patch;

typedef GCN_VECTOR(patch) patch_vector;

/* Weighted by frequency. */
typedef struct overhead {
    double instructions;
    double accesses; /* those of them that go to memory */
    double waiting;  /* modelled cycles for which reloads hold the wave up */
    uint32_t stores; /* to the frame, not weighted */
} overhead;

/* In program order. */
patch_vector patches_of(colouring *colours);
/* What the spill code alone costs at the least. */
overhead overhead_of_touches(const listing *code, const ranges *live);
overhead overhead_of_patches(const colouring *colours, const patch_vector *patches,
                             uint32_t latency);

#endif
