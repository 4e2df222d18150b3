/* Local search that lowers the pressure of an order by moving groups of dependent nodes. */
#ifndef SCHEDULE_DESCENT_H
#define SCHEDULE_DESCENT_H

#include "dag.h"

typedef struct descent_options {
    regs level;        /* pressure up to here is free; the rest costs its square at each step */
    regs weights;      /* of the two banks */
    uint32_t group;    /* the most nodes that move together */
    uint32_t distance; /* the farthest that they move */
    uint64_t *random;  /* if not NULL, moves that change nothing are made too, by chance */
} descent_options;

/* Tries once to sink and to hoist each node. Returns the steps that this took. */
uint64_t descend(const dag *graph, uint32_t *order, const descent_options *options,
                 gcn_arena *scratch);

static inline uint32_t random_next(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 33);
}

#endif
