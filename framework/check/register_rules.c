/* The rules for physical registers: the budget, reserved ones, and those that hold spill lanes. */
#include "check/structure.h"

#include <gcnpipe/info.h>

/* The first instruction that uses a unit in some way. */
typedef struct occurrence {
    const gcn_block *block;
    const gcn_instr *instr;
} occurrence;

typedef enum unit_use {
    NAMED,
    WRITTEN,
    WRITTEN_BY_LANE,
    WRITTEN_UNDER_EXEC,
    WRITTEN_IN_WHOLE_WAVE,
    UNIT_USES
} unit_use;

typedef struct unit_uses {
    occurrence first[UNIT_USES];
} unit_uses;

static void note_occurrence(const inspection *self, unit_uses *units, const gcn_operand *operand,
                            unit_use use) {
    for (uint32_t i = 0; i < operand->count; i++)
        if (!units[operand->piece + i].first[use].instr)
            units[operand->piece + i].first[use] = (occurrence){self->block, self->instr};
}

/* llc moves these, or drops them, when it lays out a kernel's frame. */
static bool is_frame_register(const inspection *self, uint32_t unit) {
    return gcn_bits_test(frame_registers(self->fn, self->budget, self->arena), unit);
}

/* A callee may have a larger budget. What it destroys there must still be saved and restored. */
static bool is_saved_for_caller(const inspection *self, uint32_t index) {
    const gcn_operand *operand = &self->instr->operands[index];
    return (self->instr->opcode->flags & (GCN_OP_SPILL | GCN_OP_IGNORES_EXEC)) && index <= 1 &&
           operand->count == 1 && gcn_unit_bank(self->target, operand->piece) == GCN_SGPR &&
           gcn_bits_test(self->budget->reserved, operand->piece) &&
           gcn_bits_test(self->budget->callee_saved, operand->piece) &&
           !is_frame_register(self, operand->piece);
}

static void note_uses(const inspection *self, unit_uses *units, bool whole_wave) {
    const gcn_instr *instr = self->instr;
    bool masked = !(instr->opcode->flags & (GCN_OP_META | GCN_OP_IGNORES_EXEC));
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (!operand->count || operand->vreg != GCN_NONE || is_saved_for_caller(self, i))
            continue;
        note_occurrence(self, units, operand, NAMED);
        if (!(operand->flags & GCN_REG_DEF) || (instr->opcode->flags & GCN_OP_META) ||
            is_marker(self->target, instr, operand))
            continue;
        note_occurrence(self, units, operand, WRITTEN);
        if (whole_wave)
            note_occurrence(self, units, operand, WRITTEN_IN_WHOLE_WAVE);
        if (has_role(instr, OPCODE_LANE_SPILL))
            note_occurrence(self, units, operand, WRITTEN_BY_LANE);
        else if (masked && !whole_wave)
            note_occurrence(self, units, operand, WRITTEN_UNDER_EXEC);
    }
}

static bool go_to(inspection *self, occurrence seen) {
    self->block = seen.block;
    self->instr = seen.instr;
    return seen.instr != NULL;
}

static const char *unit_name(const inspection *self, uint32_t unit) {
    return gcn_pieces_format(self->fn, (gcn_span){unit, 1}, self->arena);
}

/* A kernel's frame has a fixed address, so only its callees need the stack pointer. */
static bool is_idle_stack_pointer(const inspection *self, uint32_t unit) {
    if (!gcn_function_is_entry(self->fn) ||
        !gcn_spans_overlap(gcn_info_reg(self->fn, "stackPtrOffsetReg"), (gcn_span){unit, 1}))
        return false;
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            if (block->instrs[i]->opcode->flags & GCN_OP_CALL)
                return false;
    }
    return true;
}

static void inspect_unit(inspection *self, const unit_uses *uses, gcn_bank bank, uint32_t unit) {
    uint32_t limit = self->budget->registers[bank];
    if (unit - self->target->banks[bank].first >= limit && !is_frame_register(self, unit) &&
        go_to(self, uses->first[NAMED]))
        fault(self, RULE_BUDGET, unit, "uses %s, but the function's budget is %u such registers",
              unit_name(self, unit), limit);
    /* Calls and frames write reserved registers too, so only a new write tells of a fault. */
    else if (self->compares && gcn_bits_test(self->budget->reserved, unit) &&
             go_to(self, uses->first[WRITTEN]) && !is_whole_wave_piece(self->fn, unit) &&
             !is_idle_stack_pointer(self, unit))
        fault(self, RULE_RESERVED, unit, "writes the reserved register %s", unit_name(self, unit));
}

static void inspect_inactive_lanes(inspection *self, const unit_uses *uses, uint32_t unit) {
    if (uses->first[WRITTEN_BY_LANE].instr && go_to(self, uses->first[WRITTEN_UNDER_EXEC]))
        fault(self, RULE_LANE_REGISTER, unit,
              "puts a value in %s, which holds spilled SGPRs in its lanes; those are written "
              "whatever exec is, so a lane register can be shared with no other value",
              unit_name(self, unit));
    if (go_to(self, uses->first[WRITTEN_IN_WHOLE_WAVE]) && !gcn_function_is_entry(self->fn) &&
        !is_whole_wave_piece(self->fn, unit))
        fault(self, RULE_WHOLE_WAVE, unit,
              "writes its caller's inactive lanes of %s, which llc saves only for a register in "
              "wwmReservedRegs",
              unit_name(self, unit));
}

static void note_block(inspection *self, unit_uses *units) {
    bool whole_wave = false;
    for (uint32_t i = 0; i < self->block->num_instrs; i++) {
        const gcn_opcode *opcode = (self->instr = self->block->instrs[i])->opcode;
        if (!(opcode->flags & GCN_OP_DEBUG))
            note_uses(self, units, whole_wave);
        if (has_role(self->instr, OPCODE_ENTER_WHOLE_WAVE))
            whole_wave = true;
        else if (whole_wave && gcn_instr_writes(self->instr, self->target->exec))
            whole_wave = false;
    }
}

void inspect_registers(inspection *self) {
    unit_uses *units = GCN_NEW(self->arena, unit_uses, GCN_UNIT_LIMIT);
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        self->block = gcn_function_block(self->fn, id);
        note_block(self, units);
    }
    for (gcn_bank bank = GCN_SGPR; bank < GCN_SPECIAL; bank++) {
        gcn_span all = self->target->banks[bank];
        for (uint32_t unit = all.first; unit < all.first + all.count; unit++) {
            if (!units[unit].first[NAMED].instr)
                continue;
            inspect_unit(self, &units[unit], bank, unit);
            if (bank != GCN_SGPR && !(self->state & GCN_STATE_FINAL))
                inspect_inactive_lanes(self, &units[unit], unit);
        }
    }
}
