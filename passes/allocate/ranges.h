/* Live ranges, per variable.
 *
 * A strand is a connected part of a variable's range: writes, and the reads that they reach. Two
 * strands of one variable have nothing to do with each other. One that is never written holds
 * nothing and is left out. */
#ifndef ALLOCATE_RANGES_H
#define ALLOCATE_RANGES_H

#include "listing.h"

typedef struct segment {
    uint32_t start, end; /* positions; the end is outside */
    uint32_t variable;
    uint32_t strand;
    uint32_t first_touch, end_touch; /* in `sorted` */
} segment;

typedef struct ranges {
    const touch *touches;
    uint32_t num_touches;
    uint32_t num_strands;
    uint32_t *sorted;             /* the touches by variable, then position */
    uint32_t *first_touch;        /* per variable and one more, in `sorted` */
    GCN_VECTOR(segment) segments; /* by variable, then position */
    uint32_t *first_segment;      /* per variable and one more */
    uint32_t *segment_of;         /* per touch; GCN_NONE if the value is undefined */
    bool *is_last;                /* per touch: nothing reads the value afterwards */
} ranges;

/* The touches of each variable must be in program order. */
ranges ranges_build(const listing *code, const touch_vector *touches, gcn_arena *arena);
/* The variable's segment at a position, or NULL. */
const segment *ranges_find(const ranges *self, uint32_t variable, uint32_t position);
/* The index in `sorted` of the variable's first touch at or after a position. */
uint32_t ranges_seek(const ranges *self, uint32_t variable, uint32_t position);

static inline const touch *sorted_touch(const ranges *self, uint32_t index) {
    return &self->touches[self->sorted[index]];
}

/* Takes TOUCH_ALL_LANES off the variables that live under one exec mask, whose inactive lanes
 * therefore hold nothing. */
void ranges_excuse_uniform(const ranges *self, listing *code);

/* Per position, how many virtual variables are live. */
int32_t *ranges_load(const ranges *self, const listing *code, gcn_arena *arena);
/* Per position, how many of `usable` are left by physical operands and calls. */
int32_t *ranges_room(const ranges *self, const listing *code, regset usable, gcn_arena *arena);

#endif
