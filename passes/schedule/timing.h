/* One wave that runs through a region in order, with the waits that LLVM will add. */
#ifndef SCHEDULE_TIMING_H
#define SCHEDULE_TIMING_H

#include "dag.h"

#include <gcnpipe/clock.h>

enum { LDS_IN_FLIGHT = 15 }; /* `lgkmcnt` has four bits */

typedef struct wave_timer {
    const dag *graph;
    gcn_clock clock;
    int64_t last_result;  /* when all that outlives the region has arrived */
    gcn_arrival *results; /* by node */
    uint32_t lds_requests;
    int64_t lds_arrivals[LDS_IN_FLIGHT]; /* of the latest, as a ring */
} wave_timer;

wave_timer timer_start(const dag *graph, gcn_arena *arena);
/* When a node whose predecessors have been issued could start. */
int64_t timer_ready(const wave_timer *self, uint32_t id);
void timer_issue(wave_timer *self, uint32_t id);
/* Modelled cycles so far, with a share of the wait that is left to the code after the region. */
int64_t timer_cycles(const wave_timer *self);

int64_t order_cycles(const dag *graph, const uint32_t *order, gcn_arena *scratch);

static inline bool node_is_request(const dag_node *node) {
    return gcn_pipe_is_memory(node->pipe);
}

static inline bool node_is_load(const dag_node *node) {
    return node_is_request(node) && node->writes.count;
}

/* Whether the wave goes on before the node's result is there. */
static inline bool node_overlaps(const dag_node *node) {
    return gcn_pipe_overlaps(node->pipe);
}

/* The cycles for which a node holds up the wave, if it need not wait. */
static inline uint32_t node_cycles(const dag *graph, const dag_node *node) {
    return node_overlaps(node) ? graph->issue_cycles : node->busy;
}

#endif
