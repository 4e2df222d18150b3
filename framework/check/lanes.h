/* The control flow of one lane.
 *
 * A lane goes wherever the wave goes. At a write to exec it may also be turned off, and then
 * skips to just after a write that turns it on again. That time is called a wait; it has nothing
 * to do with S_WAITCNT. Each wait is a vertex of its own, after the segments.
 *
 *   $exec = S_AND_B64 $exec, %taken     ; a lane that is not in %taken begins to wait,
 *   $vgpr0 = COPY $vgpr1                ; misses this copy,
 *   $exec = S_OR_B64 $exec, %saved      ; and goes on after this, with its old $vgpr0
 */
#ifndef GCN_CHECK_LANES_H
#define GCN_CHECK_LANES_H

#include "check/masks.h"

typedef struct lane_flow {
    const flow_graph *graph;
    uint32_t first_wait;
    gcn_id_vector origins; /* per wait, the segment at whose end it begins */
    const gcn_ids *waits;  /* per vertex, the waits that may last through it, in rising order */
    circuit circuit;       /* all zeroes if nothing writes exec */
} lane_flow;

/* `edges` are the wave's, and gain the lane's. Fails if the waits are too tangled to follow. */
bool lane_flow_build(lane_flow *out, trace *code, flow_edges *edges);
/* Sets `selects_active_lane` on the other side, as building the flow does on its own. */
bool lane_flow_mark_selections(trace *code);
/* Makes each write to inactive lanes a write in the waits that last through it. */
void lane_flow_apply(const lane_flow *self, trace *code);

bool lane_flow_waits_through(const lane_flow *self, uint32_t wait, uint32_t where);

#endif
