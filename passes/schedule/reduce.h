/* The search for an order of one region that fits a number of registers. */
#ifndef SCHEDULE_REDUCE_H
#define SCHEDULE_REDUCE_H

#include "dag.h"

typedef struct reduction {
    regs goal;   /* the search ends once the peak fits this */
    regs budget; /* what lies above this is spilled */
    uint32_t effort;
} reduction;

/* Replaces `order` if it finds a better one, and returns the peak. */
regs reduce_pressure(const dag *graph, uint32_t *order, const reduction *aim, gcn_arena *scratch);

#endif
