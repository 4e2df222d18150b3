/* A batch: instructions that have been taken out of their places, to run later in the same order.
 */
#ifndef SINK_BATCH_H
#define SINK_BATCH_H

#include <gcnpipe/gcnpipe.h>

/* The banks whose pressure is followed: GCN_SGPR and GCN_VGPR. */
enum { BANKS = 2 };

typedef struct batch {
    gcn_function *fn;
    gcn_arena *arena;
    const gcn_numbering *numbering;
    gcn_live_ranges *ranges;
    gcn_id_vector slots;
    gcn_id_vector stores; /* those of the slots */
    gcn_id_vector pieces; /* that its instructions name */
    uint8_t *roles;       /* per piece; see batch.c */
    /* At most this many more registers are live than before, in the block that it is passing. */
    int32_t growth[BANKS];
    uint32_t block;
} batch;

batch batch_create(gcn_function *fn, gcn_arena *arena);
void batch_clear(batch *self);
/* Goes on to pass another block. */
void batch_enter(batch *self, uint32_t block);
/* Whether an instruction has to come after one of the batch. */
bool batch_precedes(const batch *self, const gcn_instr *instr);
/* Whether an instruction does the same in any block that has the same lanes. */
bool batch_accepts(const batch *self, const gcn_instr *instr);
void batch_add(batch *self, uint32_t slot);

#endif
