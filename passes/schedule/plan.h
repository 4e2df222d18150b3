/* The schedule of a whole function: how many waves to aim at, and an order for each region. */
#ifndef SCHEDULE_PLAN_H
#define SCHEDULE_PLAN_H

#include "dag.h"

/* An order with its peak pressure and modelled cycles. The array is never changed once it is here.
 */
typedef struct timed_order {
    const uint32_t *order;
    regs peak;
    int64_t cycles;
} timed_order;

typedef struct region_plan {
    const dag *graph;
    double frequency;
    bool keeps_order;  /* it keeps its input order */
    int64_t unstalled; /* its cycles if nothing ever waited */
    timed_order input;
    timed_order min_pressure; /* the one with the fewest registers */
    timed_order current;      /* the fastest inside the limit that is being tried */
    timed_order chosen;
    bool register_bound; /* more registers might make `current` faster */
} region_plan;

typedef struct plan {
    gcn_function *fn;
    const gcn_budget *budget;
    gcn_arena *arena, *scratch; /* `scratch` is reset after each region */
    uint32_t effort;
    function_dags all;
    region_plan *regions;
    double busiest;           /* cycles of the pipe that has the most to do */
    int32_t whole_wave_vgprs; /* reserved, and counted at any number of waves */
    int32_t lane_vgprs;       /* for the SGPRs that spill in any order */
    regs unreserved;          /* what the budget leaves for values */
    bool tight;               /* the allocator needs next to nothing beyond the pressure */
    /* Waves beyond this many count for nothing: the input's, where LDS comes at launch. */
    uint32_t counted_waves;
    gcn_demand groups;    /* their size and their LDS */
    int32_t capacity;     /* the VGPRs beyond which values are spilled */
    int32_t spare_agprs;  /* which take spilled values for a move each way */
    int32_t spill_cycles; /* for each access of spill code to memory */
} plan;

plan plan_create(gcn_function *fn, uint32_t effort, bool tight, gcn_arena *arena);

/* The pressure that allows `waves`, and the waves that a pressure allows. */
regs plan_limit(const plan *self, uint32_t waves);
uint32_t plan_waves(const plan *self, regs pressure);
/* The limit less what the allocator should be left beyond the pressure. */
regs plan_working_limit(const plan *self, uint32_t waves);
/* Adds the peak to an order of so many cycles, and the cycles of its spill code. */
timed_order plan_add_spill_cycles(const plan *self, const dag *graph, const uint32_t *order,
                                  int64_t cycles);

/* Finds each region's `min_pressure` order, with the aim of `most` waves, or of `beyond` more than
 * prove possible if that is fewer. Returns the waves that are possible. */
uint32_t plan_reduce(plan *self, uint32_t most, uint32_t beyond);
/* For the regions that stay over the budget, replaces `min_pressure` by the order that spills
 * least. */
void plan_spill_less(plan *self);
/* Chooses each region's order for the number of waves in `range` that the cost model favours. */
void plan_hide_latency(plan *self, gcn_range range);

#endif
