/* Finds the slots in added LDS, and proves that no two lanes share a dword of them. */
#include "target/arithmetic.h"

#include "analysis/spare_lds.h"
#include "check/proof.h"

#include <gcnpipe/info.h>

#include <string.h>

enum { DWORD = 4 };
enum { ACCESS_DATA, ACCESS_OFFSET, ACCESS_GDS };

/* The one way of drawing the wave's offset that the checker knows. All waves clear a counter and
 * meet; each adds its share of a row and keeps what it found; they meet again before the counter's
 * place becomes a slot. Lane 0 is active in every wave, so their offsets differ.
 *
 * Operands: the VGPRs a (address) and c (count), the SGPR r (result), s (the start of the slots),
 * w (a wave's bytes), - (all ones), or a digit for itself. */
static const struct {
    const char *opcode, *operands;
} setup[] = {
    {"V_MBCNT_LO_U32_B32_e64", "a-0"},
    {"V_MBCNT_HI_U32_B32_e64", "a-a"},
    {"V_LSHLREV_B32_e32", "a2a"},
    {"V_MOV_B32_e32", "c0"},
    {"DS_WRITE_B32_gfx9", "acs0"},
    {"S_WAITCNT", "0"},
    {"S_BARRIER", ""},
    {"V_MOV_B32_e32", "cw"},
    {"DS_ADD_RTN_U32_gfx9", "cacs0"},
    {"S_WAITCNT", "0"},
    {"S_BARRIER", ""},
    {"V_READFIRSTLANE_B32", "rc"},
};

/* `units` has the register of a, c and r, or GCN_NONE until that is first seen. */
static bool matches_operand(const trace *side, const gcn_operand *operand, char wanted,
                            uint32_t *units) {
    static const char registers[] = "acr";
    const char *name = strchr(registers, wanted);
    if (!name) {
        const int64_t number = wanted == 's'   ? side->lds.start
                               : wanted == 'w' ? DWORD * side->target->wave_size
                               : wanted == '-' ? INT64_C(-1)
                                               : wanted - '0';
        return operand->kind == GCN_OPERAND_IMM && operand->imm == number;
    }
    uint32_t *unit = &units[name - registers];
    if (*unit == GCN_NONE)
        *unit = operand->piece;
    return operand->count == 1 && operand->piece == *unit && !(operand->flags & GCN_REG_UNDEF) &&
           gcn_unit_bank(side->target, *unit) == (wanted == 'r' ? GCN_SGPR : GCN_VGPR);
}

static bool matches_step(const trace *side, const gcn_instr *instr, size_t step, uint32_t *units) {
    const char *operands = setup[step].operands;
    if (strcmp(instr->opcode->name, setup[step].opcode) != 0 ||
        instr->num_operands < strlen(operands))
        return false;
    for (size_t i = 0; operands[i]; i++)
        if (!matches_operand(side, &instr->operands[i], operands[i], units))
            return false;
    return true;
}

/* How many instructions of the entry block it takes, debug ones included; 0 if it is not there. */
static uint32_t setup_length(const trace *side) {
    const gcn_block *entry = gcn_function_block(side->fn, 0);
    uint32_t units[] = {GCN_NONE, GCN_NONE, GCN_NONE}, length = 0;
    for (size_t step = 0; step < GCN_COUNT_OF(setup); length++) {
        if (length == entry->num_instrs)
            return 0;
        if (!(entry->instrs[length]->opcode->flags & GCN_OP_DEBUG) &&
            !matches_step(side, entry->instrs[length], step++, units))
            return 0;
    }
    return units[0] != units[1] ? length : 0;
}

static bool returns_to_entry(const gcn_function *fn) {
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
        for (uint32_t i = 0; i < gcn_function_block(fn, id)->num_successors; i++)
            if (!gcn_function_block(fn, id)->successors[i].block)
                return true;
    return false;
}

/* NULL if there is none. */
static const char *objection_to(const proof *self, int64_t had, int64_t has) {
    if (has < had)
        return "the function may use all of the former";
    if (self->before.final)
        return "code that is final cannot be given more";
    if (has > smaller(self->before.target->lds_bytes, LDS_SPILL_REACH))
        return "that is more than a spill can reach";
    return objection_to_more_lds(self->before.fn);
}

gcn_status lds_slots_find(proof *self) {
    const int64_t had = gcn_info_int(self->before.fn, "ldsSize");
    const int64_t has = gcn_info_int(self->after.fn, "ldsSize");
    if (had == has)
        return GCN_OK;
    const char *objection = objection_to(self, had, has);
    if (objection)
        return gcn_function_fail(self->subject, NULL,
                                 "expected %lld bytes of LDS, but found %lld; %s", (long long)had,
                                 (long long)has, objection);
    lds_slots *slots = &self->after.lds;
    const uint32_t lanes = self->after.target->wave_size;
    slots->start = round_up(had, DWORD);
    slots->row_bytes = DWORD * round_up(gcn_budget_of(self->subject)->largest_workgroup, lanes);
    slots->rows = surplus(has, slots->start) / slots->row_bytes;
    if (slots->rows && !returns_to_entry(self->after.fn))
        slots->setup_length = setup_length(&self->after);
    return GCN_OK;
}

uint32_t lds_slot_of(const trace *side, const gcn_instr *instr) {
    const lds_slots *slots = &side->lds;
    if (!slots->rows || !has_role(instr, OPCODE_LDS_BY_LANE) || instr->num_operands <= ACCESS_GDS ||
        instr->operands[ACCESS_DATA].count != 1 || instr->operands[ACCESS_GDS].imm)
        return GCN_NONE;
    const uint64_t offset = (uint64_t)instr->operands[ACCESS_OFFSET].imm - slots->start;
    if (offset % slots->row_bytes || offset / slots->row_bytes >= slots->rows)
        return GCN_NONE;
    return slots->first_location + (uint32_t)(offset / slots->row_bytes);
}

gcn_status lds_slots_prove(proof *self) {
    trace *side = &self->after;
    const bool is_alone = side->lds.row_bytes == DWORD * side->target->wave_size;
    id_map proved = {0};
    for (uint32_t i = 0; i < side->lds.accesses.count; i++) {
        const lds_access *access = &side->lds.accesses.items[i];
        if (!flow_reaches(side->graphs[false], access->segment))
            continue;
        const uint32_t id = value_source(side, access->m0);
        if (id_map_get(&proved, id) != GCN_NONE)
            continue;
        const uint32_t origin = value_behind_merges(side, id);
        const value m0 = side->values.items[origin];
        if (m0.kind != VALUE_WAVE_OFFSET && !(is_alone && m0.kind == VALUE_CONSTANT && !m0.ref))
            return gcn_function_fail(
                self->subject, access->instr,
                "'%s' may reach the spills of another wave: $m0 is not this wave's offset",
                quote_instr(side->fn, access->instr, self->arena));
        id_map_put(&proved, self->arena, id, 0);
    }
    return GCN_OK;
}
