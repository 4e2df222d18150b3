/* The spill code that an order would need, if its VGPRs do not fit. */
#ifndef SCHEDULE_TRAFFIC_H
#define SCHEDULE_TRAFFIC_H

#include "dag.h"

/* In 32-bit registers. */
typedef struct traffic {
    int64_t stores, reloads;
    int64_t parked; /* values from before the region that have to be stored there */
} traffic;

traffic traffic_of(const dag *graph, const uint32_t *order, int32_t capacity, gcn_arena *scratch);

/* The graph as it is after that spilling: each stay of a value in its registers is a value of its
 * own, and one that starts with a reload counts as written by its first reader. */
dag traffic_view(const dag *graph, const uint32_t *order, int32_t capacity, gcn_arena *arena);

#endif
