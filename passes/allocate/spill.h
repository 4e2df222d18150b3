/* Chooses the pauses to spill, so that no position needs more registers than there are. */
#ifndef ALLOCATE_SPILL_H
#define ALLOCATE_SPILL_H

#include "pauses.h"

typedef struct spill_options {
    int32_t margin;             /* registers to leave free, where that can be done */
    uint32_t lead;              /* cycles for which a value in transit should keep its register */
    float reload, store, remat; /* what each costs */
    float wait;                 /* what it costs to go without the lead */
} spill_options;

typedef struct interval {
    uint32_t start, end;
} interval;

typedef struct spill_choice {
    bool *spilled;   /* per pause */
    interval *freed; /* per lapse of a spilled pause: where it has given up its register */
    uint32_t stuck;  /* a node that needs too many registers whatever is spilled, or GCN_NONE */
} spill_choice;

/* `spare` has, per position, the registers left over without spilling; it may be negative. */
spill_choice spill_choose(const pause_graph *graph, const int32_t *spare,
                          const spill_options *options, gcn_arena *arena);

/* The listing's touches, with the stores, reloads and rematerialisations of a choice. */
touch_vector spill_touches(const pause_graph *graph, const spill_choice *choice, uint32_t lead,
                           gcn_arena *arena);

#endif
