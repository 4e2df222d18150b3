/* Follows a 64-bit shift to the other instructions of its address. */
#include "address.h"

#include <string.h>

enum { FIRST_ADDEND = 2, SECOND_ADDEND = 3, CARRY_IN = 4 }; /* operands of the sums */
enum { LONGEST_SHIFT = 6 }; /* a larger scale is no inline constant */

/* Definitions and uses. GCN_NONE stands for no instruction. */

static bool has_opcode(const analyses *self, uint32_t slot, const char *name) {
    return slot != GCN_NONE && strcmp(instr_at(self, slot)->opcode->name, name) == 0;
}

static uint32_t dominating_sole_def(const analyses *self, uint32_t piece, uint32_t user) {
    const uint32_t def = gcn_sole_def(self->def_use, piece);
    return def != GCN_NONE && gcn_slot_dominates(self->numbering, self->tree, def + 1, user)
               ? def
               : GCN_NONE;
}

static uint32_t reaching_def(const analyses *self, uint32_t piece, uint32_t user) {
    const gcn_ids defs = self->def_use->defs[piece];
    const uint32_t earlier = gcn_slots_below(defs, user);
    return earlier && in_one_segment(self, defs.items[earlier - 1], user)
               ? defs.items[earlier - 1]
               : dominating_sole_def(self, piece, user);
}

static uint32_t sole_local_use(const analyses *self, uint32_t piece, uint32_t def) {
    const gcn_ids uses = self->def_use->uses[piece];
    return uses.count == 1 && uses.items[0] > def && in_one_segment(self, def, uses.items[0])
               ? uses.items[0]
               : GCN_NONE;
}

/* An input whose one definition dominates `def` cannot change on the way from `def` to a slot that
 * `def` dominates. */
static bool is_unchanging(const analyses *self, const gcn_operand *input, uint32_t def) {
    if (!input->count)
        return input->kind == GCN_OPERAND_IMM;
    if (!gcn_operand_reads(input))
        return false;
    if (gcn_operand_is_virtual(input))
        return input->count == 1 && dominating_sole_def(self, input->piece, def) != GCN_NONE;
    return (input->flags & GCN_REG_IMPLICIT) &&
           input->piece == gcn_function_target(self->fn)->exec.first;
}

/* Lanes leave a loop on different trips, and each keeps the result of its own last one. So a
 * definition is not repeated outside its loop. */
bool may_repeat_at(const analyses *self, uint32_t def, uint32_t user) {
    const gcn_instr *instr = instr_at(self, def);
    const gcn_slot *slots = self->numbering->slots;
    if (instr->operands[0].count != 1 ||
        dominating_sole_def(self, instr->operands[0].piece, user) != def)
        return false;
    for (uint32_t i = 1; i < instr->num_operands; i++)
        if (!is_unchanging(self, &instr->operands[i], def))
            return false;
    return gcn_loop_contains(self->loops, self->loops->innermost[slots[def].block],
                             slots[user].block);
}

/* Operands */

static bool is_read(const gcn_operand *operand) {
    return gcn_operand_is_virtual(operand) && gcn_operand_reads(operand);
}

static bool is_sgpr(const analyses *self, const gcn_operand *operand) {
    const gcn_class *reg_class = gcn_function_vreg(self->fn, operand->vreg)->reg_class;
    return reg_class && reg_class->banks == GCN_BANK_BIT(GCN_SGPR);
}

static bool is_immediate(const gcn_operand *operand, int64_t least, int64_t most) {
    return operand->kind == GCN_OPERAND_IMM && operand->imm >= least && operand->imm <= most;
}

static bool are_halves(const gcn_operand *low, const gcn_operand *high) {
    return gcn_operand_is_virtual(low) && low->vreg == high->vreg && low->piece + 1 == high->piece;
}

static addend beside(const analyses *self, uint32_t sum, uint32_t piece) {
    const bool is_first = instr_at(self, sum)->operands[FIRST_ADDEND].piece == piece;
    return (addend){sum, is_first ? SECOND_ADDEND : FIRST_ADDEND};
}

/* The address */

static bool is_extension(const analyses *self, uint32_t slot) {
    if (has_opcode(self, slot, "V_MOV_B32_e32"))
        return is_immediate(&instr_at(self, slot)->operands[1], 0, 0);
    if (!has_opcode(self, slot, "V_ASHRREV_I32_e32"))
        return false;
    const gcn_operand *operands = instr_at(self, slot)->operands;
    return is_immediate(&operands[1], 31, 31) && are_halves(&operands[2], &operands[0]);
}

/* Just after the later of the two definitions, if that is in the body of its block. */
static uint32_t place_for_pair(const analyses *self, const address *found, uint32_t high_piece) {
    const uint32_t low =
        dominating_sole_def(self, operand_of(self, found->low)->piece, found->low.slot);
    const uint32_t high = dominating_sole_def(self, high_piece, found->low.slot);
    if (low == GCN_NONE || high == GCN_NONE)
        return GCN_NONE;
    const uint32_t later = gcn_slot_dominates(self->numbering, self->tree, low, high) ? high : low;
    const bool is_in_body =
        later >= self->scopes->blocks[self->numbering->slots[later].block].body &&
        !(instr_at(self, later)->opcode->flags & GCN_OP_TERMINATOR);
    return is_in_body ? later + 1 : GCN_NONE;
}

static bool find_base(const analyses *self, address *out) {
    const gcn_operand *low = operand_of(self, out->low), *high = operand_of(self, out->high);
    out->copy = out->pair_at = GCN_NONE;
    if (!is_read(low) || !is_read(high))
        return false;
    if (!is_sgpr(self, low))
        return are_halves(low, high);
    out->copy = reaching_def(self, high->piece, out->high.slot);
    if (!has_opcode(self, out->copy, "COPY"))
        return false;
    const gcn_operand *source = &instr_at(self, out->copy)->operands[1];
    if (!is_read(source) || !is_sgpr(self, source))
        return false;
    const bool is_pair = are_halves(low, source);
    if (is_pair && in_one_segment(self, out->copy, out->high.slot))
        return true;
    out->pair_at = is_pair ? GCN_NONE : place_for_pair(self, out, source->piece);
    return (is_pair || out->pair_at != GCN_NONE) && may_repeat_at(self, out->copy, out->high.slot);
}

bool find_address(const analyses *self, address *out, uint32_t shift) {
    if (!has_opcode(self, shift, "V_LSHLREV_B64_e64"))
        return false;
    const gcn_operand *offset = instr_at(self, shift)->operands, *index = offset + 2;
    if (!gcn_operand_is_virtual(offset) || !is_immediate(offset + 1, 0, LONGEST_SHIFT) ||
        !is_read(index))
        return false;
    const uint32_t low = sole_local_use(self, offset->piece, shift);
    const uint32_t high = sole_local_use(self, offset->piece + 1, shift);
    out->shift = shift;
    out->extension = reaching_def(self, index->piece + 1, shift);
    if (!has_opcode(self, low, "V_ADD_CO_U32_e64") || !has_opcode(self, high, "V_ADDC_U32_e64") ||
        !is_extension(self, out->extension))
        return false;
    const gcn_operand *low_results = instr_at(self, low)->operands;
    out->low = beside(self, low, offset->piece);
    out->high = beside(self, high, offset->piece + 1);
    return are_halves(low_results, instr_at(self, high)->operands) &&
           low_results[1].piece == instr_at(self, high)->operands[CARRY_IN].piece &&
           find_base(self, out);
}
