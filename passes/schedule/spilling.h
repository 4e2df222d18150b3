/* The search for an order that spills little, for a region that no order lets fit. */
#ifndef SCHEDULE_SPILLING_H
#define SCHEDULE_SPILLING_H

#include "dag.h"

/* What the spill code of an order is worth, in accesses to memory. */
int64_t spilling_cost(const dag *graph, const uint32_t *order, int32_t capacity,
                      gcn_arena *scratch);

/* Replaces `order` if it finds a better one. */
void reduce_spilling(const dag *graph, uint32_t *order, int32_t capacity, uint32_t effort,
                     gcn_arena *scratch);

#endif
