/* A class gives the bank. A VGPR is whole-wave if it is marked so, or written in whole-wave mode.
 */
#include "families.h"

#include "lanes.h"

static family family_of(const gcn_vreg *vreg, bool written_whole) {
    uint32_t banks = vreg->reg_class ? vreg->reg_class->banks : 0;
    if (banks & GCN_BANK_BIT(GCN_VGPR))
        return written_whole || (vreg->flags & GCN_VREG_WHOLE_WAVE) ? FAMILY_WHOLE_WAVE
                                                                    : FAMILY_VECTOR;
    if (banks & GCN_BANK_BIT(GCN_AGPR))
        return FAMILY_ACCUMULATOR;
    return banks ? FAMILY_SCALAR : FAMILY_NONE;
}

static gcn_status classify(family_map *out, gcn_function *fn, const gcn_instr *instr,
                           bool in_whole_wave) {
    for (const gcn_operand *at = instr->operands; at < instr->operands + instr->num_operands;
         at++) {
        if (!at->count || at->vreg == GCN_NONE)
            continue;
        bool written_whole = in_whole_wave && (at->flags & GCN_REG_DEF);
        if (out->of[at->vreg] != FAMILY_NONE && !written_whole)
            continue;
        out->of[at->vreg] = family_of(gcn_function_vreg(fn, at->vreg), written_whole);
        if (out->of[at->vreg] == FAMILY_NONE)
            return gcn_function_fail(
                fn, instr, "%s has no class of SGPRs, VGPRs or AGPRs",
                gcn_pieces_format(fn, gcn_operand_span(at), gcn_function_arena(fn)));
    }
    return GCN_OK;
}

gcn_status families_find(family_map *out, gcn_function *fn, gcn_arena *arena) {
    const gcn_target *target = gcn_function_target(fn);
    const gcn_opcode *phi = gcn_opcode_find(target, "PHI");
    const gcn_opcode *sequence = gcn_opcode_find(target, "REG_SEQUENCE");
    const gcn_opcode *insert = gcn_opcode_find(target, "INSERT_SUBREG");
    const mode_switches switches = mode_switches_of(target);
    *out = (family_map){.of = GCN_NEW(arena, uint8_t, gcn_function_num_vregs(fn))};
    for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++) {
        const gcn_block *block = gcn_function_block(fn, b);
        bool in_whole_wave = false;
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            if (instr->opcode == phi || instr->opcode == sequence || instr->opcode == insert)
                return gcn_function_fail(fn, instr, "%s must be lowered before allocation",
                                         instr->opcode->name);
            in_whole_wave = in_whole_wave_mode(&switches, instr, in_whole_wave);
            if (classify(out, fn, instr, in_whole_wave) != GCN_OK)
                return GCN_FAILED;
        }
    }
    for (uint32_t vreg = 0; vreg < gcn_function_num_vregs(fn); vreg++)
        out->present |= 1U << out->of[vreg];
    return GCN_OK;
}

/* LLVM may move a single whole-wave register elsewhere, so one that is part of a tuple is listed
 * only with that tuple. */
void families_reserve_whole_wave(const colouring *colours) {
    const listing *code = colours->code;
    regset in_tuples = {{0}}, singles = {{0}};
    for (uint32_t i = 0; i < colours->ranges->num_touches; i++) {
        const touch *at = &colours->ranges->touches[i];
        if (is_physical(at->variable) || colours->span_of[i] == GCN_NONE)
            continue;
        const rule *shape = &code->rules.rules.items[at->rule];
        uint32_t reg = touch_register(colours, i);
        regset_add(shape->count > 1 ? &in_tuples : &singles, reg);
        if (shape->count > 1)
            gcn_info_add_reg(code->fn, "wwmReservedRegs",
                             (gcn_span){file_unit(&code->file, reg - shape->index), shape->count});
    }
    singles = regset_minus(singles, in_tuples);
    REGSET_EACH(reg, &singles) {
        gcn_info_add_reg(code->fn, "wwmReservedRegs", (gcn_span){file_unit(&code->file, reg), 1});
    }
}
