/* The rules for one instruction: operands, classes, ties, early-clobber, constant bus, spills. */
#include "check/structure.h"

#include <gcnpipe/info.h>

enum { VECTOR_BANKS = GCN_BANK_BIT(GCN_VGPR) | GCN_BANK_BIT(GCN_AGPR) };

/* The faults of one opcode count as one, whichever twin has them. */
static uint32_t opcode_at_hand(const inspection *self) {
    const gcn_opcode *opcode = self->instr->opcode;
    return opcode->twin && opcode->twin->index < opcode->index ? opcode->twin->index
                                                               : opcode->index;
}

static bool has_implicit(const gcn_instr *instr, gcn_span units, uint16_t def) {
    for (uint32_t i = instr->opcode->num_operands; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->count && operand->piece == units.first &&
            (operand->flags & GCN_REG_DEF) == def)
            return true;
    }
    return false;
}

static void inspect_implicit(inspection *self, const gcn_span *units, uint32_t count,
                             uint16_t def) {
    for (uint32_t i = 0; i < count; i++)
        if (!has_implicit(self->instr, units[i], def))
            fault(self, RULE_OPERANDS, opcode_at_hand(self), "lacks its implicit %s of %s",
                  def ? "write" : "read", gcn_pieces_format(self->fn, units[i], self->arena));
}

/* Returns whether the explicit operands are all there. */
static bool inspect_operand_list(inspection *self) {
    const gcn_instr *instr = self->instr;
    const gcn_opcode *opcode = instr->opcode;
    uint32_t count = instr->num_operands;
    while (count && (instr->operands[count - 1].flags & GCN_REG_IMPLICIT ||
                     instr->operands[count - 1].kind == GCN_OPERAND_REGMASK))
        count--;
    bool variadic = opcode->flags & (GCN_OP_VARIADIC | GCN_OP_CALL);
    if (variadic ? instr->num_operands < opcode->num_operands : count != opcode->num_operands) {
        fault(self, RULE_OPERANDS, opcode_at_hand(self), "has %u explicit operands, but needs %u",
              count, opcode->num_operands);
        return false;
    }
    for (uint32_t i = 0; i < opcode->num_operands; i++)
        if (((instr->operands[i].flags & GCN_REG_DEF) != 0) != (i < opcode->num_defs) && !variadic)
            fault(self, RULE_OPERANDS, opcode_at_hand(self), "must %s operand %u",
                  i < opcode->num_defs ? "write" : "not write", i);
    inspect_implicit(self, opcode->implicit_defs, opcode->num_implicit_defs, GCN_REG_DEF);
    inspect_implicit(self, opcode->implicit_uses, opcode->num_implicit_uses, 0);
    return true;
}

/* GCN_BANK_BITs; a special register counts as a scalar one, and a register with no class as none.
 */
static uint32_t banks_of(const inspection *self, const gcn_operand *operand) {
    if (operand->vreg != GCN_NONE) {
        const gcn_class *reg_class = gcn_function_vreg(self->fn, operand->vreg)->reg_class;
        return reg_class ? reg_class->banks : 0;
    }
    gcn_bank bank = gcn_unit_bank(self->target, operand->piece);
    return GCN_BANK_BIT(bank == GCN_SPECIAL ? GCN_SGPR : bank);
}

/* A virtual register fits if the first registers of each of its banks would. */
static bool virtual_fits(const inspection *self, const gcn_operand *operand,
                         const gcn_class *wanted) {
    enum { STARTS_TRIED = 4 };
    const gcn_vreg *vreg = gcn_function_vreg(self->fn, operand->vreg);
    if (!vreg->reg_class || vreg->reg_class == wanted)
        return true;
    uint32_t offset = operand->piece - vreg->piece;
    for (uint32_t bank = 0; bank < GCN_SPECIAL; bank++) {
        gcn_span units = self->target->banks[bank];
        if (!(vreg->reg_class->banks & GCN_BANK_BIT(bank)) || !units.count)
            continue;
        for (uint32_t unit = units.first; unit < units.first + STARTS_TRIED; unit++)
            if (gcn_bits_test(vreg->reg_class->starts, unit) &&
                !gcn_bits_test(wanted->starts, unit + offset))
                return false;
    }
    return true;
}

static void inspect_class(inspection *self, uint32_t index) {
    const gcn_operand *operand = &self->instr->operands[index];
    const gcn_operand_info *info = &self->instr->opcode->operands[index];
    const gcn_class *wanted = info->reg_class;
    if (!wanted || is_half(operand))
        return;
    if (operand->kind == GCN_OPERAND_IMM && info->immediates == GCN_IMMEDIATES_NONE)
        fault(self, RULE_CLASS, opcode_at_hand(self), "needs a register as operand %u", index);
    if (operand->kind == GCN_OPERAND_IMM && info->immediates == GCN_IMMEDIATES_INLINE &&
        !gcn_is_inline_source(self->target, operand->imm, info))
        fault(self, RULE_CLASS, opcode_at_hand(self), "cannot encode the literal in operand %u",
              index);
    if (!operand->count)
        return;
    bool fits = operand->vreg == GCN_NONE ? gcn_bits_test(wanted->starts, operand->piece)
                                          : virtual_fits(self, operand, wanted);
    if (operand->count != wanted->pieces || !fits)
        fault(self, RULE_CLASS, opcode_at_hand(self),
              "needs a register of class %s as operand %u, and %s is of another bank, width or "
              "alignment",
              wanted->name, index, operand_name(self, operand));
}

static void inspect_tie(inspection *self, uint32_t index, uint32_t other) {
    const gcn_operand *use = &self->instr->operands[index], *def = &self->instr->operands[other];
    if (use->count && (use->piece != def->piece || use->count != def->count))
        fault(self, RULE_TIE, opcode_at_hand(self),
              "must have one register for the tied operands %s and %s", operand_name(self, def),
              operand_name(self, use));
    /* An allocator goes by these marks, and a pass that builds an operand anew loses its own. */
    else if (use->count && (use->tied != other || def->tied != index))
        fault(self, RULE_TIE, opcode_at_hand(self), "has lost the mark that ties operand %u to %u",
              index, other);
}

static uint32_t tie_of(const gcn_instr *instr, uint32_t index) {
    if (index < instr->opcode->num_operands && instr->opcode->operands[index].tied_to >= 0)
        return (uint32_t)instr->opcode->operands[index].tied_to;
    return instr->operands[index].flags & GCN_REG_DEF ? GCN_NONE : instr->operands[index].tied;
}

static void inspect_early_clobber(inspection *self, uint32_t index) {
    const gcn_instr *instr = self->instr;
    const gcn_operand *def = &instr->operands[index];
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (gcn_operand_reads(&instr->operands[i]) && tie_of(instr, i) != index &&
            gcn_spans_overlap(gcn_operand_span(def), gcn_operand_span(&instr->operands[i])))
            fault(self, RULE_EARLY_CLOBBER, opcode_at_hand(self),
                  "writes %s early, while it still needs its input %s", operand_name(self, def),
                  operand_name(self, &instr->operands[i]));
}

static void inspect_other_results(inspection *self, uint32_t index) {
    const gcn_instr *instr = self->instr;
    const gcn_operand *def = &instr->operands[index];
    for (uint32_t i = 0; i < index; i++)
        if (gcn_operand_writes(&instr->operands[i]) &&
            !(def->flags & instr->operands[i].flags & GCN_REG_IMPLICIT) &&
            !is_marker(self->target, instr, def) &&
            gcn_spans_overlap(gcn_operand_span(def), gcn_operand_span(&instr->operands[i])))
            fault(self, RULE_EARLY_CLOBBER, opcode_at_hand(self), "writes two results to %s",
                  operand_name(self, def));
}

static bool uses_constant_bus(const inspection *self, uint32_t index) {
    const gcn_operand *operand = &self->instr->operands[index];
    if (index >= self->instr->opcode->num_operands)
        return index < self->instr->opcode->num_operands + self->instr->opcode->num_implicit_defs +
                           (uint32_t)self->instr->opcode->num_implicit_uses &&
               gcn_operand_reads(operand) &&
               (operand->piece == self->target->vcc.first ||
                operand->piece == self->target->m0.first);
    const gcn_operand_info *info = &self->instr->opcode->operands[index];
    if (operand->kind == GCN_OPERAND_IMM)
        return info->immediates == GCN_IMMEDIATES_LITERAL &&
               !gcn_is_inline_source(self->target, operand->imm, info);
    return operand->count && !(operand->flags & GCN_REG_DEF) &&
           banks_of(self, operand) == GCN_BANK_BIT(GCN_SGPR);
}

static bool same_source(const gcn_operand *a, const gcn_operand *b) {
    return a->kind == b->kind &&
           (a->count ? gcn_spans_overlap(gcn_operand_span(a), gcn_operand_span(b))
                     : a->imm == b->imm);
}

static void inspect_constant_bus(inspection *self) {
    enum { MOST_SOURCES = 8 };
    const uint64_t exempt =
        GCN_OP_SPILL | GCN_OP_IGNORES_EXEC | GCN_OP_WHOLE_WAVE | GCN_OP_VMEM | GCN_OP_MOVE;
    const gcn_instr *instr = self->instr;
    const gcn_operand *sources[MOST_SOURCES];
    uint32_t count = 0;
    if ((instr->opcode->flags & (GCN_OP_VALU | exempt)) != GCN_OP_VALU)
        return;
    for (uint32_t i = instr->opcode->num_defs; i < instr->num_operands && count < MOST_SOURCES;
         i++) {
        bool distinct = uses_constant_bus(self, i);
        for (uint32_t k = 0; distinct && k < count; k++)
            distinct = !same_source(sources[k], &instr->operands[i]);
        if (distinct)
            sources[count++] = &instr->operands[i];
    }
    if (count > self->target->constant_bus)
        fault(self, RULE_CONSTANT_BUS, opcode_at_hand(self),
              "reads %u SGPRs or literals, but the constant bus carries %u", count,
              self->target->constant_bus);
}

/* A copy has no class to ask. Those of vector tuples are expanded piece by piece, so any will do.
 */
static bool is_aligned(const inspection *self, const gcn_operand *operand) {
    if (operand->vreg != GCN_NONE || gcn_unit_bank(self->target, operand->piece) != GCN_SGPR)
        return true;
    const gcn_class *ordinary = gcn_class_for(self->target, GCN_BANK_BIT(GCN_SGPR), operand->count);
    return ordinary && gcn_bits_test(ordinary->starts, operand->piece);
}

static void inspect_copy(inspection *self) {
    const gcn_operand *to = &self->instr->operands[0], *from = &self->instr->operands[1];
    if (!to->count || !from->count || from->piece == self->target->scc.first ||
        to->piece == self->target->scc.first)
        return;
    if (to->count != from->count)
        fault(self, RULE_COPY, 0, "copies %u pieces to %u", from->count, to->count);
    if (banks_of(self, to) == GCN_BANK_BIT(GCN_SGPR) && (banks_of(self, from) & VECTOR_BANKS))
        fault(self, RULE_COPY, 1, "copies a vector register to a scalar one");
    for (const gcn_operand *operand = to; operand <= from; operand++)
        if (!is_aligned(self, operand))
            fault(self, RULE_COPY, 2, "names the misaligned tuple %s", operand_name(self, operand));
}

/* SIFrameLowering does so if hasSpilledVGPRs is set, as it is by the saving of a callee-saved VGPR.
 */
static bool may_move_slots_to_agprs(const inspection *self) {
    return self->target->banks[GCN_AGPR].count &&
           (!gcn_function_is_entry(self->fn) || gcn_info_int(self->fn, "hasSpilledVGPRs"));
}

static void inspect_spill(inspection *self) {
    enum { BASE_OPERAND = 2 };
    const gcn_instr *instr = self->instr;
    const gcn_frame_object *slot = gcn_function_frame_object(self->fn, instr->operands[1].frame);
    bool scalar = instr->opcode->flags & GCN_OP_SALU;
    if (slot->flags & GCN_FRAME_REMOVED)
        fault(self, RULE_SPILL, 0, "uses a stack object that has been removed");
    if (scalar != ((slot->flags & GCN_FRAME_SGPR_SPILL) != 0))
        fault(self, RULE_SPILL, 1, "needs a slot %s 'stack-id: sgpr-spill'",
              scalar ? "with" : "without");
    if (spill_offset(instr) < 0 ||
        (uint64_t)spill_offset(instr) + 4 * instr->operands[0].count > slot->bytes)
        fault(self, RULE_SPILL, 2, "reaches beyond its slot of %llu bytes",
              (unsigned long long)slot->bytes);
    if (!scalar && instr->opcode->num_operands > BASE_OPERAND &&
        instr->operands[BASE_OPERAND].piece != gcn_info_reg(self->fn, "stackPtrOffsetReg").first)
        fault(self, RULE_SPILL, 3, "does not address its slot by the stack pointer");
    if (!scalar && spill_offset(instr) && may_move_slots_to_agprs(self))
        fault(self, RULE_SPILL, 4,
              "has an offset, which LLVM ignores if it moves the slot to AGPRs");
}

static void inspect_assignment(inspection *self, const gcn_operand *operand) {
    if ((self->state & GCN_STATE_VGPRS_ASSIGNED) ||
        ((self->state & GCN_STATE_SGPRS_ASSIGNED) &&
         banks_of(self, operand) == GCN_BANK_BIT(GCN_SGPR)))
        fault(self, RULE_ASSIGNED, 0, "still has the virtual register %s",
              operand_name(self, operand));
}

void inspect_instr(inspection *self) {
    const gcn_instr *instr = self->instr;
    const gcn_opcode *opcode = instr->opcode;
    if (opcode->flags & GCN_OP_UNAVAILABLE)
        fault(self, RULE_AVAILABLE, opcode_at_hand(self), "does not exist on %s",
              self->target->name);
    if (has_role(self->instr, OPCODE_BUNDLE) || !inspect_operand_list(self))
        return;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (i < opcode->num_operands)
            inspect_class(self, i);
        if (!operand->count)
            continue;
        if (operand->vreg != GCN_NONE)
            inspect_assignment(self, operand);
        if (tie_of(instr, i) < instr->num_operands)
            inspect_tie(self, i, tie_of(instr, i));
        if ((operand->flags & GCN_REG_EARLY_CLOBBER) ||
            (i < opcode->num_defs && opcode->operands[i].early_clobber))
            inspect_early_clobber(self, i);
        if (i && (operand->flags & GCN_REG_DEF))
            inspect_other_results(self, i);
    }
    inspect_constant_bus(self);
    if ((opcode->flags & GCN_OP_MOVE) && !opcode->operands[0].reg_class)
        inspect_copy(self);
    if ((opcode->flags & GCN_OP_SPILL) && instr->operands[1].kind == GCN_OPERAND_FRAME)
        inspect_spill(self);
}
