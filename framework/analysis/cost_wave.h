/* The model of one wave that issues its instructions in order. */
#ifndef GCN_ANALYSIS_COST_WAVE_H
#define GCN_ANALYSIS_COST_WAVE_H

#include <gcnpipe/ir.h>

typedef struct model_wave model_wave;

model_wave *wave_create(const gcn_function *fn, gcn_arena *arena);
/* Issues a block's instructions. Returns the cycles that passed, and adds those for which each
 * pipe was held to `busy`. */
uint64_t wave_run_block(model_wave *wave, uint32_t block, uint64_t busy[GCN_PIPE_COUNT]);

#endif
