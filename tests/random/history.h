/* A random function at each step through the shipped passes. */
#ifndef GCN_TESTS_HISTORY_H
#define GCN_TESTS_HISTORY_H

#include "common/fixture.h"
#include "random/generate.h"

typedef enum step {
    GENERATED,
    SCHEDULED,
    REMATERIALISED,
    SUNK,
    HOISTED,
    SGPRS_GIVEN,
    LOWERED,
    VGPRS_GIVEN,
    STEPS
} step;

typedef struct history {
    uint32_t seed;
    gcn_arena *arena;
    gcn_module *module;
    gcn_function *at[STEPS];
    step done; /* the last step that succeeded and that the checker accepted */
} history;

history history_create(fixture *self, uint32_t seed, budget_kind budget);
/* What the step after `done` gives with the checker off; NULL if the pass itself fails. */
gcn_function *history_refused_result(fixture *self, const history *past);
void history_free(history *past);
const char *step_name(step which);

/* Prints the messages kept with `fn` under a heading, and forgets all messages. */
void print_failure(fixture *self, gcn_function *fn, const char *format, ...) GCN_PRINTF(3, 4);

typedef struct seed_range {
    uint32_t first, count;
} seed_range;

/* The arguments [COUNT [FIRST]] of a test program. */
seed_range seeds_from(int argc, char **argv, uint32_t usual_count);

#endif
