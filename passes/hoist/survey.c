/* Two walks over a function: one for its writes, and one for what reads them. */
#include "survey.h"

static const uint64_t READS_OTHER_LANES = GCN_OP_CROSS_LANE | GCN_OP_IGNORES_EXEC | GCN_OP_MFMA |
                                          GCN_OP_DPP | GCN_OP_INLINE_ASM | GCN_OP_UNKNOWN;

typedef struct surveyor {
    survey *facts;
    const gcn_target *target;
    uint32_t *scopes; /* per piece that has been written, that of its lanes if it is a mask */
} surveyor;

uint32_t common_dominator(const survey *self, uint32_t a, uint32_t b) {
    if (b == GCN_NONE)
        return b;
    while (a != GCN_NONE && !gcn_dominates(self->tree, a, b))
        a = self->tree->parent[a];
    return a;
}

bool place_dominates(const survey *self, place a, place b) {
    return a.block == b.block ? a.index <= b.index : gcn_dominates(self->tree, a.block, b.block);
}

static bool lies_within(const survey *self, uint32_t top, uint32_t scope) {
    return scope != GCN_NONE && gcn_dominates(self->tree, top, scope);
}

bool lanes_come_from(const survey *self, uint32_t top, uint32_t block) {
    for (; block != top; block = self->tree->parent[block])
        if (!lies_within(self, top, self->blocks[block].entry_scope) ||
            !lies_within(self, top, self->blocks[self->tree->parent[block]].exit_scope))
            return false;
    return true;
}

/* The copy that saves exec claims to write it too, only to stay in its place. */
static bool changes_exec(const gcn_target *target, const gcn_instr *instr) {
    if ((instr->opcode->flags & GCN_OP_MOVE) && instr->num_operands)
        return gcn_spans_overlap(gcn_operand_span(instr->operands), target->exec);
    return gcn_instr_writes(instr, target->exec) && !(instr->opcode->flags & GCN_OP_CALL);
}

static void survey_state(surveyor *self, uint32_t id) {
    const gcn_block *block = gcn_function_block(self->facts->fn, id);
    block_facts *facts = &self->facts->blocks[id];
    facts->entry_scope = facts->exit_scope = id;
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        const gcn_instr *instr = block->instrs[i];
        uint64_t flags = instr->opcode->flags;
        if (!(flags & GCN_OP_TERMINATOR) && changes_exec(self->target, instr))
            facts->settled = i + 1;
        facts->calls |= (flags & GCN_OP_CALL) != 0;
        self->facts->vectors_stay |=
            (flags & GCN_OP_WHOLE_WAVE) ||
            ((flags & GCN_OP_BOUNDARY) && gcn_instr_writes(instr, self->target->m0));
    }
}

/* Structured control flow computes a mask from the lanes that are active there. A copy of another
 * register may hold any. */
static uint32_t scope_of_result(const surveyor *self, const gcn_instr *instr, place at) {
    if ((instr->opcode->flags & GCN_OP_MOVE) && instr->num_operands > 1 &&
        instr->operands[1].count && instr->operands[1].vreg != GCN_NONE)
        return 0;
    return at.index < self->facts->blocks[at.block].settled ? self->facts->tree->parent[at.block]
                                                            : at.block;
}

static void survey_writes(surveyor *self, const gcn_instr *instr, place at) {
    const uint64_t vector_move = GCN_OP_MOVE | GCN_OP_VALU;
    bool is_constant = (instr->opcode->flags & vector_move) == vector_move &&
                       instr->num_operands > 1 && instr->operands[1].kind == GCN_OPERAND_IMM;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *write = &instr->operands[i];
        if (!gcn_operand_writes(write) || write->vreg == GCN_NONE)
            continue;
        uint32_t scope = scope_of_result(self, instr, at);
        for (uint32_t id = write->piece; id < write->piece + write->count; id++) {
            piece_facts *piece = &self->facts->pieces[id];
            self->scopes[id] =
                piece->writers++ ? common_dominator(self->facts, self->scopes[id], scope) : scope;
            self->facts->set_twice[write->vreg] |= is_constant && piece->has_constant;
            piece->has_constant |= is_constant;
            piece->after_write = (place){at.block, at.index + 1};
        }
    }
}

static void survey_exec_write(const surveyor *self, const gcn_instr *instr, uint32_t *scope) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *input = &instr->operands[i];
        if (gcn_operand_writes(input) || (input->count && input->piece == self->target->exec.first))
            continue;
        bool known = input->count && input->vreg != GCN_NONE;
        *scope =
            known ? common_dominator(self->facts, *scope, self->scopes[input->piece]) : GCN_NONE;
    }
}

static void survey_reads(surveyor *self, const gcn_instr *instr, place at) {
    uint64_t flags = instr->opcode->flags;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *read = &instr->operands[i];
        if (!read->count || read->vreg == GCN_NONE || gcn_operand_writes(read))
            continue;
        for (uint32_t id = read->piece; id < read->piece + read->count; id++) {
            piece_facts *piece = &self->facts->pieces[id];
            piece->stays |= (flags & READS_OTHER_LANES) || read->tied != GCN_NONE ||
                            !place_dominates(self->facts, piece->after_write, at);
        }
    }
    block_facts *block = &self->facts->blocks[at.block];
    if (changes_exec(self->target, instr))
        survey_exec_write(self, instr,
                          flags & GCN_OP_TERMINATOR ? &block->exit_scope : &block->entry_scope);
}

static void walk(surveyor *self, void (*visit)(surveyor *, const gcn_instr *, place)) {
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->facts->fn); id++) {
        const gcn_block *block = gcn_function_block(self->facts->fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            if (!(block->instrs[i]->opcode->flags & GCN_OP_DEBUG))
                visit(self, block->instrs[i], (place){id, i});
    }
}

survey survey_function(gcn_function *fn, gcn_arena *arena) {
    survey facts = {.fn = fn,
                    .cfg = gcn_cfg_of(fn),
                    .tree = gcn_dominators_of(fn),
                    .set_twice = GCN_NEW(arena, bool, gcn_function_num_vregs(fn)),
                    .pressures = gcn_pressures_of(fn),
                    .pieces = GCN_NEW(arena, piece_facts, gcn_function_num_pieces(fn)),
                    .blocks = GCN_NEW(arena, block_facts, gcn_function_num_blocks(fn))};
    surveyor self = {&facts, gcn_function_target(fn),
                     GCN_NEW(arena, uint32_t, gcn_function_num_pieces(fn))};
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
        survey_state(&self, id);
    walk(&self, survey_writes);
    walk(&self, survey_reads);
    return facts;
}
