/* Which values are the same in all lanes, and so take vector registers without need. */
#ifndef GCN_CLI_UNIFORM_H
#define GCN_CLI_UNIFORM_H

#include <gcnpipe/analysis.h>

/* A bit set of virtual pieces. It errs on the side of leaving one out. */
const uint64_t *uniform_pieces(gcn_arena *arena, gcn_function *fn);

#endif
