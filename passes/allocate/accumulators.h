/* Moves MFMA accumulators to the AGPRs when the VGPRs run out. */
#ifndef ALLOCATE_ACCUMULATORS_H
#define ALLOCATE_ACCUMULATORS_H

#include <gcnpipe/gcnpipe.h>

/* The MFMAs then work on them in place. Whatever cannot name an AGPR goes through a copy. */
void accumulators_move(gcn_function *fn, gcn_arena *arena);

#endif
