/* How often each block runs. */
#ifndef GCN_COST_FREQUENCY_H
#define GCN_COST_FREQUENCY_H

#include <gcnpipe/analysis.h>

/* Sets the frequencies, from all else that `loops` has. */
void weigh_blocks(gcn_function *fn, gcn_loops *loops, gcn_arena *arena);

/* trips.c: per loop, how often its header runs each time that it is entered; 0 if not constant. */
const uint32_t *constant_trips(gcn_function *fn, const gcn_loops *loops, gcn_arena *arena);

#endif
