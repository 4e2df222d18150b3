/* Control equivalence: the blocks that always run together, and with the same lanes. */
#ifndef SINK_PEERS_H
#define SINK_PEERS_H

#include <gcnpipe/gcnpipe.h>

/* Per block, its peer or GCN_NONE. That is the next block whose body runs exactly when its own
 * does, under the same exec mask. The blocks between the two in the layout are all that can run
 * between them, and hold no loop. */
const uint32_t *find_peers(gcn_function *fn, gcn_arena *arena);

#endif
