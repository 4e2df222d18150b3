/* Rewriting the blocks. */
#include "edits.h"

#include <stdlib.h>

edits edits_create(gcn_function *fn, gcn_arena *arena) {
    return (edits){.fn = fn,
                   .arena = arena,
                   .left = gcn_bits_new(arena, gcn_function_num_ids(fn)),
                   .stand_ins = GCN_NEW(arena, uint32_t, gcn_function_num_vregs(fn))};
}

void edits_move(edits *self, const gcn_instr *instr, place to) {
    gcn_instr *moved = gcn_instr_revise(self->fn, instr);
    for (uint32_t i = 0; i < moved->num_operands; i++)
        moved->operands[i].flags &= ~GCN_REG_KILLED;
    GCN_PUSH(self->arena, &self->arrivals, (arrival){to, self->arrivals.count, moved});
    self->stand_ins[instr->operands[0].vreg] = instr->operands[0].vreg + 1;
    gcn_bits_set(self->left, instr->id);
    self->any = true;
}

void edits_merge(edits *self, const gcn_instr *instr, const gcn_instr *twin) {
    uint32_t kept = twin->operands[0].vreg;
    self->stand_ins[instr->operands[0].vreg] = self->stand_ins[kept] = kept + 1;
    gcn_bits_set(self->left, instr->id);
    self->any = true;
}

/* A register that lives longer stands in for itself, and so loses its `killed` marks. */
static const gcn_instr *with_stand_ins(const edits *self, const gcn_instr *instr) {
    gcn_instr *revised = NULL;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *read = &instr->operands[i];
        if (!read->count || read->vreg == GCN_NONE || !self->stand_ins[read->vreg])
            continue;
        uint32_t first = gcn_function_vreg(self->fn, self->stand_ins[read->vreg] - 1)->piece +
                         (read->piece - gcn_function_vreg(self->fn, read->vreg)->piece);
        revised = revised ? revised : gcn_instr_revise(self->fn, instr);
        revised->operands[i] = gcn_operand_reg(self->fn, (gcn_span){first, read->count},
                                               read->flags & ~(GCN_REG_TYPED | GCN_REG_KILLED));
        revised->operands[i].tied = read->tied;
    }
    return revised ? revised : instr;
}

static int by_place(const void *left, const void *right) {
    const arrival *a = left, *b = right;
    if (a->at.block != b->at.block)
        return a->at.block < b->at.block ? -1 : 1;
    if (a->at.index != b->at.index)
        return a->at.index < b->at.index ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void edits_apply(edits *self) {
    if (!self->any)
        return;
    GCN_PUSH(self->arena, &self->arrivals, (arrival){.at.block = GCN_NONE}); /* ends the list */
    qsort(self->arrivals.items, self->arrivals.count, sizeof(arrival), by_place);
    const arrival *next = self->arrivals.items;
    gcn_instr_vector list = {0};
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        list.count = 0;
        for (uint32_t i = 0; i <= block->num_instrs; i++) {
            for (; next->at.block == id && next->at.index == i; next++)
                GCN_PUSH(self->arena, &list, next->instr);
            if (i < block->num_instrs && !gcn_bits_test(self->left, block->instrs[i]->id))
                GCN_PUSH(self->arena, &list, with_stand_ins(self, block->instrs[i]));
        }
        gcn_block_set_instrs(self->fn, id, list.items, list.count);
    }
}
