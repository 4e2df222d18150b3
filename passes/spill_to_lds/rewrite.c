/* Writes the accesses to LDS, and the code that gives each wave its own part of a row. */
#include "lds.h"

#include <gcnpipe/edit.h>
#include <gcnpipe/info.h>

typedef struct rewriter {
    gcn_function *fn;
    const gcn_target *target;
    const gcn_lds_room *room;
    gcn_editor *editor;
    gcn_operand wave_offset; /* what M0 must hold: an SGPR, or 0 */
} rewriter;

/* Free registers */

static void mark(uint64_t *units, gcn_span span) {
    for (uint32_t i = 0; i < span.count; i++)
        gcn_bits_set(units, span.first + i);
}

/* The units that are reserved or hold an input. */
static uint64_t *taken_on_entry(gcn_function *fn, gcn_arena *arena) {
    uint64_t *taken = gcn_arena_copy(arena, gcn_budget_of(fn)->reserved,
                                     gcn_bits_words(GCN_UNIT_LIMIT), sizeof *taken);
    const gcn_block *entry = gcn_function_block(fn, 0);
    for (uint32_t i = 0; i < entry->num_liveins; i++)
        mark(taken, entry->liveins[i]);
    return taken;
}

/* Adds all that the code names. The stack pointer is free unless a variable of unknown size needs
 * it: spills name it too, but a kernel's frame has a fixed address. */
static void take_named(gcn_function *fn, gcn_span stack_pointer, uint64_t *taken) {
    gcn_bits_clear(taken, stack_pointer.first);
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    for (uint32_t slot = 0; slot < numbering->count; slot++) {
        const gcn_instr *instr = numbering->slots[slot].instr;
        for (uint32_t i = 0; instr && i < instr->num_operands; i++)
            if (!i || !(instr->opcode->flags & GCN_OP_SPILL) ||
                instr->operands[i].piece != stack_pointer.first)
                mark(taken, gcn_operand_span(&instr->operands[i]));
    }
}

/* Has no pieces if all are taken. */
static gcn_span take_lowest(gcn_span bank, uint64_t *taken) {
    for (uint32_t unit = bank.first; unit < bank.first + bank.count; unit++)
        if (!gcn_bits_test(taken, unit)) {
            gcn_bits_set(taken, unit);
            return (gcn_span){unit, 1};
        }
    return (gcn_span){0};
}

/* Instructions */

static const gcn_instr *build(const rewriter *self, const char *name, const gcn_operand *operands) {
    const gcn_opcode *opcode = gcn_opcode_find(self->target, name);
    gcn_instr *instr = gcn_instr_build(self->fn, opcode, operands, opcode->num_operands);
    if (!(opcode->flags & GCN_OP_DS))
        return instr;
    const gcn_access description = {.flags = (opcode->flags & GCN_OP_LOAD ? GCN_ACCESS_LOAD : 0) |
                                             (opcode->flags & GCN_OP_STORE ? GCN_ACCESS_STORE : 0),
                                    .space = GCN_SPACE_LOCAL,
                                    .bytes = DWORD,
                                    .frame = GCN_NONE};
    const gcn_access *access = gcn_access_create(self->fn, &description);
    instr->accesses = gcn_arena_copy(gcn_function_arena(self->fn), &access, 1, sizeof access);
    instr->num_accesses = 1;
    return instr;
}

#define BUILD(self, name, ...) build(self, name, (const gcn_operand[]){__VA_ARGS__})

/* The hardware tells a wave nothing that gives its number in the work-group whatever the shape of
 * the launch. So the waves draw numbers from a counter, which borrows the first row until the
 * second barrier. Each lane has its own counter, to avoid bank conflicts; that of lane 0 is used.
 */
static void draw_wave_offset(const rewriter *self, gcn_span address, gcn_span count,
                             gcn_span result) {
    const gcn_operand a = gcn_operand_reg(self->fn, address, 0);
    const gcn_operand set_a = gcn_operand_reg(self->fn, address, GCN_REG_DEF);
    const gcn_operand c = gcn_operand_reg(self->fn, count, 0);
    const gcn_operand set_c = gcn_operand_reg(self->fn, count, GCN_REG_DEF);
    const gcn_operand zero = gcn_operand_imm(0), all = gcn_operand_imm(-1);
    const gcn_operand start = gcn_operand_imm(self->room->start);
    const gcn_instr *const code[] = {
        BUILD(self, "V_MBCNT_LO_U32_B32_e64", set_a, all, zero),
        BUILD(self, "V_MBCNT_HI_U32_B32_e64", set_a, all, a),
        BUILD(self, "V_LSHLREV_B32_e32", set_a, gcn_operand_imm(2), a),
        BUILD(self, "V_MOV_B32_e32", set_c, zero),
        BUILD(self, "DS_WRITE_B32_gfx9", a, c, start, zero),
        BUILD(self, "S_WAITCNT", zero),
        build(self, "S_BARRIER", &zero),
        BUILD(self, "V_MOV_B32_e32", set_c, gcn_operand_imm(DWORD * self->target->wave_size)),
        BUILD(self, "DS_ADD_RTN_U32_gfx9", set_c, a, c, start, zero),
        BUILD(self, "S_WAITCNT", zero),
        build(self, "S_BARRIER", &zero),
        BUILD(self, "V_READFIRSTLANE_B32", gcn_operand_reg(self->fn, result, GCN_REG_DEF), c)};
    for (size_t i = 0; i < GCN_COUNT_OF(code); i++)
        gcn_edit_insert(self->editor, 0, code[i]);
}

static void set_m0(const rewriter *self, uint32_t slot) {
    const gcn_operand m0 = gcn_operand_reg(self->fn, self->target->m0, GCN_REG_DEF);
    gcn_edit_insert(self->editor, slot, BUILD(self, "S_MOV_B32", m0, self->wave_offset));
}

static const gcn_instr *access_for(const rewriter *self, const gcn_instr *spill, uint32_t row) {
    return BUILD(self, spill->opcode->num_defs ? "DS_READ_ADDTID_B32" : "DS_WRITE_ADDTID_B32",
                 spill->operands[SPILL_REGISTER],
                 gcn_operand_imm(self->room->start + row * self->room->row_bytes),
                 gcn_operand_imm(0));
}

/* `rows` has, per stack object, its row plus one, or 0. A function that has no use of its own for
 * M0 sets it once. Any other does so in each block, and again after each write. */
static void replace_spills(const rewriter *self, const uint32_t *rows, bool shares_m0) {
    const gcn_numbering *numbering = gcn_numbering_of(self->fn);
    bool is_set = !shares_m0;
    if (is_set)
        set_m0(self, 0);
    for (uint32_t slot = 0; slot < numbering->count; slot++) {
        const gcn_instr *instr = numbering->slots[slot].instr;
        if (shares_m0 && (!instr || gcn_instr_writes(instr, self->target->m0)))
            is_set = false;
        if (!instr || !(instr->opcode->flags & GCN_OP_SPILL) ||
            instr->operands[SPILL_SLOT].kind != GCN_OPERAND_FRAME ||
            !rows[instr->operands[SPILL_SLOT].frame])
            continue;
        if (!is_set)
            set_m0(self, slot);
        is_set = true;
        gcn_edit_replace(self->editor, slot,
                         access_for(self, instr, rows[instr->operands[SPILL_SLOT].frame] - 1));
    }
}

static void keep_live(gcn_function *fn, gcn_span reg, gcn_arena *arena) {
    for (uint32_t id = 1; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        gcn_span *liveins = GCN_NEW(arena, gcn_span, block->num_liveins + 1);
        for (uint32_t i = 0; i < block->num_liveins; i++)
            liveins[i] = block->liveins[i];
        liveins[block->num_liveins] = reg;
        gcn_block_set_liveins(fn, id, liveins, block->num_liveins + 1);
    }
}

/* No SGPR above the stack pointer is taken, so this never costs a wave. */
static bool find_wave_offset(rewriter *self, bool shares_m0, gcn_arena *arena) {
    const gcn_span stack_pointer = gcn_info_reg(self->fn, "stackPtrOffsetReg");
    gcn_span sgprs = {self->target->banks[GCN_SGPR].first,
                      gcn_budget_of(self->fn)->registers[GCN_SGPR]};
    if (gcn_spans_overlap(sgprs, stack_pointer))
        sgprs.count = stack_pointer.first + 1 - sgprs.first;
    uint64_t *taken = taken_on_entry(self->fn, arena);
    const gcn_span address = take_lowest(self->target->banks[GCN_VGPR], taken);
    const gcn_span count = take_lowest(self->target->banks[GCN_VGPR], taken);
    if (shares_m0)
        take_named(self->fn, stack_pointer, taken);
    const gcn_span result = take_lowest(sgprs, taken);
    if (!count.count || !result.count)
        return false;
    draw_wave_offset(self, address, count, result);
    self->wave_offset = gcn_operand_reg(self->fn, result, 0);
    return true;
}

bool move_slots(gcn_function *fn, const gcn_lds_room *room, const m0_use *m0, gcn_id_vector slots,
                gcn_arena *arena) {
    rewriter self = {fn, gcn_function_target(fn), room, gcn_editor_create(fn, arena),
                     gcn_operand_imm(0)};
    if (room->row_bytes > DWORD * self.target->wave_size &&
        !find_wave_offset(&self, m0->is_written, arena))
        return false;
    uint32_t *rows = GCN_NEW(arena, uint32_t, gcn_function_num_frame_objects(fn));
    for (uint32_t row = 0; row < slots.count; row++)
        rows[slots.items[row]] = row + 1;
    replace_spills(&self, rows, m0->is_written);
    gcn_editor_apply(self.editor);
    if (m0->is_written && self.wave_offset.count)
        keep_live(fn, gcn_operand_span(&self.wave_offset), arena);
    for (uint32_t row = 0; row < slots.count; row++)
        gcn_function_remove_frame_object(fn, slots.items[row]);
    gcn_info_set_int(fn, "ldsSize", room->start + slots.count * room->row_bytes);
    return true;
}
