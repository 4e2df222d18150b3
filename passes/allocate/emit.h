/* Builds the instructions that allocation adds. */
#ifndef ALLOCATE_EMIT_H
#define ALLOCATE_EMIT_H

#include "attempt.h"

typedef struct emitter {
    const listing *code;
    const gcn_opcode *copy, *implicit_def, *constant, *store, *reload;
    uint32_t first_frame_object;
} emitter;

/* Also adds the slots to the frame. */
emitter emitter_for(const listing *code, uint32_t num_slots);

const gcn_instr *emit_move(const emitter *self, move registers);
const gcn_instr *emit_undefined(const emitter *self, uint32_t unit);
const gcn_instr *emit_patch(const emitter *self, const ranges *live, const patch *at);

#endif
