/* Allocates one family within a given set of registers, spilling if it must. */
#ifndef ALLOCATE_ATTEMPT_H
#define ALLOCATE_ATTEMPT_H

#include "patches.h"
#include "pauses.h"
#include "slots.h"

/* What all attempts on one family share. */
typedef struct problem {
    listing code;
    ranges live;
    const int32_t *load; /* per position, the live virtual pieces */
    pause_graph pauses;  /* built when first needed */
    regset shunned;
    uint32_t effort;
    gcn_arena *arena;
} problem;

typedef struct allowance {
    regset usable;
    regset agprs;   /* that may serve as spill slots */
    uint32_t waves; /* that would run, and hide each other's waits */
    bool is_final;  /* there is no more to be had, so spill whatever it takes */
    /* May refuse spill code before it is coloured. NULL forbids all. */
    bool (*affords)(const struct allowance *self, const overhead *cost);
    const void *data;
} allowance;

typedef struct allocation {
    gcn_arena *arena; /* holds all of it */
    ranges live;
    colouring colours;
    patch_vector patches;
    slot_plan slots;
    overhead cost;
} allocation;

gcn_status problem_init(problem *self, gcn_function *fn, const uint8_t *families, family kind,
                        gcn_arena *arena);
/* The most registers by which `usable` falls short at any position; 0 or less if it suffices. */
int32_t problem_shortage(const problem *self, regset usable);

/* NULL on failure; `*stuck` is then the node that is most to blame. */
allocation *attempt(problem *self, const allowance *given, uint32_t *stuck);

#endif
