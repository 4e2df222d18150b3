/* Sorts instructions by what a proof must know of them. */
#include "check/roles.h"

#include <gcnpipe/info.h>

#include <string.h>

int64_t spill_offset(const gcn_instr *spill) {
    enum { OFFSET_OPERAND = 3 };
    bool has_offset = spill->num_operands > OFFSET_OPERAND &&
                      spill->operands[OFFSET_OPERAND].kind == GCN_OPERAND_IMM;
    return has_offset ? spill->operands[OFFSET_OPERAND].imm : 0;
}

const char *quote_instr(const gcn_function *fn, const gcn_instr *instr, gcn_arena *arena) {
    char *text = gcn_instr_format(fn, instr, arena);
    char *accesses = strstr(text, " :: ");
    if (accesses)
        *accesses = '\0';
    return text;
}

bool only_undefines(const gcn_target *target, const gcn_instr *instr,
                    const gcn_operand *definition) {
    const gcn_opcode *opcode = instr->opcode;
    const uint64_t opaque = GCN_OP_CALL | GCN_OP_INLINE_ASM | GCN_OP_UNKNOWN | GCN_OP_META;
    if (!(definition->flags & GCN_REG_IMPLICIT) || definition->vreg != GCN_NONE ||
        !opcode->num_defs || (opcode->flags & opaque) ||
        gcn_unit_bank(target, definition->piece) == GCN_SPECIAL)
        return false;
    /* A tuple around a result is being built, and so is one around the source of a lane write. */
    uint32_t parts = opcode->flags & GCN_OP_IGNORES_EXEC ? opcode->num_operands : opcode->num_defs;
    for (uint32_t i = 0; i < parts && i < instr->num_operands; i++)
        if (is_part_of(&instr->operands[i], definition))
            return false;
    for (uint32_t i = 0; i < opcode->num_implicit_defs; i++)
        if (gcn_spans_overlap(opcode->implicit_defs[i], gcn_operand_span(definition)))
            return false;
    return true;
}

bool is_marker(const gcn_target *target, const gcn_instr *instr, const gcn_operand *definition) {
    if (!(definition->flags & GCN_REG_IMPLICIT) || instr->num_operands < 2)
        return false;
    const gcn_operand *to = &instr->operands[0], *from = &instr->operands[1];
    if (definition->piece == target->exec.first)
        return (instr->opcode->flags & GCN_OP_MOVE) && from->count &&
               from->piece == target->exec.first;
    if (!(to->flags & GCN_REG_DEF) || (instr->opcode->flags & GCN_OP_CALL))
        return false;
    /* A lane write also marks the tuple of which it saves a piece. */
    return is_part_of(to, definition) || only_undefines(target, instr, definition) ||
           ((instr->opcode->flags & GCN_OP_IGNORES_EXEC) && is_part_of(from, definition));
}

bool is_vector_piece(const gcn_function *fn, uint32_t piece) {
    if (piece < GCN_UNIT_LIMIT) {
        gcn_bank bank = gcn_unit_bank(gcn_function_target(fn), piece);
        return bank == GCN_VGPR || bank == GCN_AGPR;
    }
    const gcn_class *reg_class =
        gcn_function_vreg(fn, gcn_function_piece_owners(fn)[piece])->reg_class;
    return reg_class && (reg_class->banks & ~GCN_BANK_BIT(GCN_SGPR));
}

bool is_whole_wave_piece(const gcn_function *fn, uint32_t piece) {
    if (piece >= GCN_UNIT_LIMIT)
        return gcn_function_vreg(fn, gcn_function_piece_owners(fn)[piece])->flags &
               GCN_VREG_WHOLE_WAVE;
    const gcn_span *reserved = NULL;
    for (uint32_t i = gcn_info_regs(fn, "wwmReservedRegs", &reserved); i-- > 0;)
        if (gcn_spans_overlap(reserved[i], (gcn_span){piece, 1}))
            return true;
    return false;
}

const uint64_t *frame_registers(const gcn_function *fn, const gcn_budget *budget,
                                gcn_arena *arena) {
    static const char *const keys[] = {"scratchRSrcReg", "stackPtrOffsetReg", "frameOffsetReg",
                                       "sgprForEXECCopy"};
    uint64_t *units = gcn_bits_new(arena, GCN_UNIT_LIMIT);
    for (size_t i = 0; i < GCN_COUNT_OF(keys); i++) {
        gcn_span reg = gcn_info_reg(fn, keys[i]);
        for (uint32_t k = 0; k < reg.count; k++)
            gcn_bits_set(units, reg.first + k);
    }
    gcn_span base = processor_of(budget->target)->base_pointer;
    if (base.count && !gcn_function_is_entry(fn) && gcn_bits_test(budget->reserved, base.first))
        gcn_bits_set(units, base.first);
    return units;
}

bool is_wave_state(const gcn_target *target, const gcn_operand *operand) {
    gcn_span units = gcn_operand_span(operand);
    return operand->piece < GCN_UNIT_LIMIT &&
           gcn_unit_bank(target, operand->piece) == GCN_SPECIAL &&
           !gcn_spans_overlap(units, target->scc) && !gcn_spans_overlap(units, target->vcc) &&
           !gcn_spans_overlap(units, target->m0);
}

static bool writes_wave_state(const gcn_target *target, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (gcn_operand_writes(operand) && is_wave_state(target, operand) &&
            !is_marker(target, instr, operand))
            return true;
    }
    return false;
}

/* Whether operand 0 is all that it writes, and whole. */
static bool has_one_plain_result(const gcn_target *target, const gcn_instr *instr) {
    if (!instr->num_operands || !gcn_operand_writes(&instr->operands[0]) ||
        is_half(&instr->operands[0]) || is_wave_state(target, &instr->operands[0]))
        return false;
    for (uint32_t i = 1; i < instr->num_operands; i++)
        if (gcn_operand_writes(&instr->operands[i]) &&
            !is_marker(target, instr, &instr->operands[i]))
            return false;
    return true;
}

/* A copy to or from scc converts a truth value. */
static bool is_plain_move(const gcn_target *target, const gcn_instr *instr) {
    if (instr->num_operands < 2 || !has_one_plain_result(target, instr))
        return false;
    const gcn_operand *to = &instr->operands[0], *from = &instr->operands[1];
    if (from->kind == GCN_OPERAND_IMM)
        return to->count <= 2;
    return from->count == to->count && !is_half(from) && from->piece != target->scc.first &&
           to->piece != target->scc.first;
}

static bool has_lane_number(const gcn_target *target, const gcn_instr *instr) {
    return instr->num_operands > 2 && instr->operands[0].count == 1 &&
           instr->operands[1].count == 1 && instr->operands[2].kind == GCN_OPERAND_IMM &&
           (uint64_t)instr->operands[2].imm < target->wave_size &&
           has_one_plain_result(target, instr);
}

static bool is_hint(const gcn_instr *instr) {
    if (has_role(instr, OPCODE_SCHED_BARRIER))
        return instr->num_operands && instr->operands[0].imm != 0;
    return has_role(instr, OPCODE_HINT) || has_role(instr, OPCODE_BUNDLE);
}

/* KILL leaves physical registers as they are, and ARITH_FENCE the register that it ties. */
static bool is_silent(const gcn_instr *instr) {
    if (instr->opcode->flags & GCN_OP_DEBUG)
        return true;
    if ((instr->opcode->flags & (GCN_OP_META | GCN_OP_SIDE_EFFECTS | GCN_OP_TERMINATOR)) !=
        GCN_OP_META)
        return false;
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (gcn_operand_writes(&instr->operands[i]) && instr->operands[i].vreg != GCN_NONE &&
            instr->operands[i].tied == GCN_NONE)
            return false;
    return true;
}

static instr_role role_of_access(const gcn_instr *instr, uint64_t properties) {
    uint32_t any = 0;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        any |= instr->accesses[i]->flags;
    if (!instr->num_accesses || (any & (GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED)))
        return ROLE_ORDERED;
    if (properties & GCN_OP_STORE)
        return ROLE_STORE;
    return reads_constant_memory(instr) ? ROLE_PURE : ROLE_LOAD;
}

static instr_role role_of_operation(const gcn_target *target, const gcn_instr *instr) {
    const uint64_t ordered =
        GCN_OP_SIDE_EFFECTS | GCN_OP_TERMINATOR | GCN_OP_CALL | GCN_OP_BOUNDARY | GCN_OP_UNKNOWN;
    const uint64_t pinned = GCN_OP_CONVERGENT | GCN_OP_CROSS_LANE | GCN_OP_IGNORES_EXEC |
                            GCN_OP_WHOLE_WAVE | GCN_OP_INLINE_ASM;
    uint64_t properties = gcn_instr_properties(instr);
    if (properties & ordered)
        return ROLE_ORDERED;
    bool accesses = properties & (GCN_OP_LOAD | GCN_OP_STORE);
    if (writes_wave_state(target, instr))
        return accesses ? ROLE_ORDERED : ROLE_UNORDERED;
    if (accesses)
        return role_of_access(instr, properties);
    if ((properties & GCN_OP_FP_EXCEPTION) && !(instr->flags & GCN_INSTR_NO_FP_EXCEPT))
        return ROLE_RAISING;
    return (properties & pinned) || has_role(instr, OPCODE_PHI) ? ROLE_PINNED : ROLE_PURE;
}

static instr_role role_in_final_code(const gcn_target *target, const gcn_instr *instr) {
    bool counted = instr->opcode->flags & (GCN_OP_LOAD | GCN_OP_STORE);
    return counted || role_of_operation(target, instr) == ROLE_ORDERED ? ROLE_ORDERED
                                                                       : ROLE_UNORDERED;
}

/* No field does more than select a half, and a constant is not asked for its high one. */
static bool is_packed_move(const gcn_target *target, const gcn_instr *instr) {
    enum { FIRST_FIELD = 5 };
    if (!has_role(instr, OPCODE_PACKED_MOVE) || instr->num_operands < instr->opcode->num_operands ||
        !has_one_plain_result(target, instr) || instr->operands[0].count != 2)
        return false;
    for (uint32_t i = FIRST_FIELD; i < instr->opcode->num_operands; i++)
        if (instr->operands[i].imm)
            return false;
    for (uint32_t half = 0; half < 2; half++) {
        const gcn_operand *source = packed_move_source(instr, half);
        const bool is_constant = source->kind == GCN_OPERAND_IMM;
        if ((!is_constant && source->count != 2) ||
            (source[-1].imm & ~(is_constant ? OP_SEL_HI : OP_SEL_HI | OP_SEL)))
            return false;
    }
    return true;
}

instr_role role_of(const gcn_target *target, const gcn_instr *instr, bool final) {
    const gcn_opcode *opcode = instr->opcode;
    const uint64_t token = GCN_OP_META | GCN_OP_CONVERGENT; /* takes a register, but has no bits */
    if (has_role(instr, OPCODE_IMPLICIT_DEF) || (opcode->flags & token) == token)
        return ROLE_UNDEFINE;
    if (is_hint(instr) || is_silent(instr))
        return ROLE_NOTHING;
    if (final)
        return role_in_final_code(target, instr);
    if ((opcode->flags & (GCN_OP_MOVE | GCN_OP_TERMINATOR)) == GCN_OP_MOVE &&
        is_plain_move(target, instr))
        return ROLE_MOVE;
    if (is_packed_move(target, instr))
        return ROLE_MOVE;
    if ((has_role(instr, OPCODE_LANE_SPILL) || has_role(instr, OPCODE_WRITE_LANE)) &&
        has_lane_number(target, instr))
        return ROLE_LANE_WRITE;
    if ((has_role(instr, OPCODE_LANE_RELOAD) || has_role(instr, OPCODE_READ_LANE)) &&
        has_lane_number(target, instr))
        return ROLE_LANE_READ;
    if ((opcode->flags & GCN_OP_SPILL) && instr->num_operands > 1 && instr->operands[0].count &&
        instr->operands[1].kind == GCN_OPERAND_FRAME &&
        !(gcn_operand_writes(&instr->operands[0]) && is_wave_state(target, &instr->operands[0])))
        return gcn_operand_writes(&instr->operands[0]) ? ROLE_RELOAD : ROLE_SPILL;
    return role_of_operation(target, instr);
}
