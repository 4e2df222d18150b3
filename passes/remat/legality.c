/* The conditions under which a copy is as good as its original. */
#include "legality.h"

#include <math.h>

/* The scheduler hides the rest of a load's latency. */
static const double EXPOSED_LATENCY = 0.25;

static const uint64_t IMPURE = GCN_OP_STORE | GCN_OP_SIDE_EFFECTS | GCN_OP_TERMINATOR |
                               GCN_OP_CALL | GCN_OP_CONVERGENT | GCN_OP_BOUNDARY |
                               GCN_OP_CROSS_LANE | GCN_OP_IGNORES_EXEC | GCN_OP_WHOLE_WAVE |
                               GCN_OP_SPILL | GCN_OP_INLINE_ASM | GCN_OP_DPP | GCN_OP_MFMA;

static bool opcode_is_pure(const draft *self, const gcn_instr *instr) {
    uint64_t flags = instr->opcode->flags;
    if ((flags & IMPURE) || (instr->flags & GCN_INSTR_BUNDLED) || gcn_instr_may_raise(instr))
        return false;
    if (flags & GCN_OP_LOAD)
        return ((flags & GCN_OP_SMEM) || ((flags & GCN_OP_FLAT) && self->loads != LOADS_NEVER)) &&
               gcn_instr_is_repeatable_load(instr);
    if ((flags & GCN_OP_REMATERIALIZABLE) || instr->opcode == self->copy_opcode)
        return true;
    /* Without any input, an operation reads hidden state such as the program counter. */
    return (flags & (GCN_OP_SALU | GCN_OP_VALU)) &&
           instr->opcode->num_operands > instr->opcode->num_defs;
}

static bool operand_is_pure(const draft *self, const gcn_instr *instr, const gcn_operand *operand) {
    const gcn_target *target = self->target;
    if (!operand->count)
        return operand->kind != GCN_OPERAND_REGMASK;
    if (operand->vreg != GCN_NONE)
        return operand->tied == GCN_NONE && !(operand->flags & GCN_REG_IMPLICIT) &&
               !self->pieces.items[operand->piece].is_irregular &&
               !gcn_function_vreg(self->fn, operand->vreg)->flags &&
               bank_of(self, operand->vreg) != GCN_SPECIAL;
    if (operand->flags & GCN_REG_DEF)
        return operand->piece == target->scc.first && (operand->flags & GCN_REG_DEAD);
    if (operand->piece == target->mode.first)
        return !self->scopes->writes_mode;
    return operand->piece == target->exec.first && (operand->flags & GCN_REG_IMPLICIT) &&
           !(instr->opcode->flags & GCN_OP_SALU);
}

/* Any VGPR will do for another. Otherwise the classes must agree, since they carry constraints. */
static bool is_alias(const draft *self, const gcn_instr *instr) {
    if (instr->opcode != self->copy_opcode || instr->num_operands < 2 ||
        !writes_virtual(&instr->operands[0]) || !reads_virtual(&instr->operands[1]))
        return false;
    const gcn_vreg *to = gcn_function_vreg(self->fn, instr->operands[0].vreg);
    const gcn_vreg *from = gcn_function_vreg(self->fn, instr->operands[1].vreg);
    const uint32_t vgprs = GCN_BANK_BIT(GCN_VGPR);
    if (instr->operands[0].count != to->count || instr->operands[1].count != to->count)
        return false;
    return to->reg_class == from->reg_class ||
           (to->count == 1 && to->reg_class->banks == vgprs && from->reg_class->banks == vgprs);
}

/* A cycle that is no loop would escape may_copy_to. Whole-wave code and register indexing change
 * what a vector instruction does, depending on where it stands. */
static bool may_copy_vectors(const draft *self) {
    return !self->loops->is_irreducible && !self->scopes->has_whole_wave_code &&
           !self->scopes->indexes_registers;
}

static uint32_t find_traits(const draft *self, uint32_t id) {
    const gcn_instr *instr = instr_of(self, id);
    const gcn_instr *next = is_copy(self, id) ? NULL : self->numbering->slots[id + 1].instr;
    bool heads_bundle = next && (next->flags & GCN_INSTR_BUNDLED);
    if (heads_bundle || !opcode_is_pure(self, instr))
        return 0;
    uint32_t traits =
        TRAIT_PURE | (instr->opcode->flags & (GCN_OP_VALU | GCN_OP_VMEM) ? TRAIT_VECTOR : 0);
    GCN_FOR_EACH_OPERAND (operand, instr) {
        if (!operand_is_pure(self, instr, operand))
            return 0;
        if (writes_virtual(operand) && bank_of(self, operand->vreg) == GCN_VGPR)
            traits |= TRAIT_VECTOR;
        else if (gcn_operand_writes(operand) && operand->vreg == GCN_NONE)
            traits |= TRAIT_WRITES_SCC;
    }
    if ((traits & TRAIT_VECTOR) && !may_copy_vectors(self))
        return 0;
    return traits | (is_alias(self, instr) ? TRAIT_ALIAS : 0);
}

uint32_t traits_of(draft *self, uint32_t id) {
    node *of = &self->nodes.items[id];
    if (!of->traits)
        of->traits = TRAIT_KNOWN | (of->instr ? find_traits(self, id) : 0);
    return of->traits;
}

double node_waiting(const draft *self, uint32_t id) {
    const gcn_opcode *opcode = instr_of(self, id)->opcode;
    return opcode->flags & GCN_OP_LOAD ? EXPOSED_LATENCY * opcode->latency : 0;
}

double node_cycles(draft *self, uint32_t id) {
    const gcn_instr *instr = instr_of(self, id);
    double issue = self->target->issue_cycles;
    if (instr->opcode == self->copy_opcode)
        return traits_of(self, id) & TRAIT_ALIAS ? 0 : issue * instr->operands[0].count;
    if (instr->opcode->flags & GCN_OP_META)
        return 0;
    return fmax(issue, instr->opcode->busy) + node_waiting(self, id);
}

static uint32_t segment_of(const draft *self, uint32_t id) {
    return self->scopes->segment_start[slot_of(self, id)];
}

/* A copy writes only the lanes that are active beside its use. A comparison or carry also clears
 * the bits of the others, so it is the same only under the original's exec mask. */
bool copy_serves(draft *self, uint32_t def, uint32_t user, const gcn_operand *read) {
    const gcn_instr *instr = instr_of(self, user);
    uint32_t traits = traits_of(self, def);
    if (!(traits & TRAIT_PURE) || !gcn_operand_reads(read) || read->tied != GCN_NONE)
        return false;
    if (!(traits & TRAIT_VECTOR))
        return true;
    if (gcn_instr_reads_other_lanes(instr))
        return false;
    return bank_of(self, read->vreg) == GCN_VGPR ||
           (gcn_operand_is_lane_mask(instr, read - instr->operands) &&
            segment_of(self, def) == segment_of(self, user));
}

/* Whether each lane that is active at a slot has run a node that dominates it. */
static bool ran_in_all_lanes(const draft *self, uint32_t id, uint32_t slot) {
    const uint32_t block = block_of(self, id);
    return slot_of(self, id) >= self->scopes->blocks[block].body &&
           gcn_exec_covers(self->scopes, self->tree, block, block_at(self, slot));
}

/* Lanes leave a loop on different trips, and each keeps the result of its own last one. A lane that
 * has not run a load may have no address. */
bool may_copy_to(draft *self, uint32_t id, uint32_t slot) {
    if ((instr_of(self, id)->opcode->flags & GCN_OP_VMEM) && !ran_in_all_lanes(self, id, slot))
        return false;
    return !(traits_of(self, id) & TRAIT_VECTOR) ||
           gcn_loop_contains(self->loops, self->loops->innermost[block_of(self, id)],
                             block_at(self, slot));
}
