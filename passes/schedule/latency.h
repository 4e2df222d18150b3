/* List scheduling that hides latency inside a register limit. */
#ifndef SCHEDULE_LATENCY_H
#define SCHEDULE_LATENCY_H

#include "dag.h"

typedef struct latency_options {
    regs limit;
    regs allowance; /* what loads may add even where the guide leaves less room than this */
    uint32_t lead;  /* how early a load should start, in percent of its latency */
} latency_options;

typedef struct latency_result {
    uint32_t *order;
    int64_t cycles;
    bool held_back; /* more registers would have changed the order */
} latency_result;

/* Starts from `guide` and takes nodes out of their turn. With no allowance, the result needs no
 * more registers than the limit or the guide. */
latency_result hide_latency(const dag *graph, const uint32_t *guide, const latency_options *options,
                            gcn_arena *arena);

#endif
