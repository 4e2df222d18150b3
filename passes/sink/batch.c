/* The dependences of a batch, and the registers that it keeps live. */
#include "batch.h"

#include <string.h>

enum { MOST_INSTRS = 256 };

/* What the batch does with a piece. */
enum {
    READ = 1 << 0,
    WRITTEN = 1 << 1,
    INPUT = 1 << 2 /* read before it is written */
};

batch batch_create(gcn_function *fn, gcn_arena *arena) {
    return (batch){.fn = fn,
                   .arena = arena,
                   .numbering = gcn_numbering_of(fn),
                   .ranges = gcn_live_ranges_of(fn),
                   .roles = GCN_NEW(arena, uint8_t, gcn_function_num_pieces(fn))};
}

void batch_clear(batch *self) {
    while (self->pieces.count)
        self->roles[self->pieces.items[--self->pieces.count]] = 0;
    self->slots.count = self->stores.count = 0;
    memset(self->growth, 0, sizeof self->growth);
}

/* GCN_SPECIAL for a physical register, and for an AGPR. */
static gcn_bank bank_of(const batch *self, uint32_t piece) {
    const uint32_t vreg = gcn_function_piece_owners(self->fn)[piece];
    const gcn_class *of = vreg == GCN_NONE ? NULL : gcn_function_vreg(self->fn, vreg)->reg_class;
    if (of && (of->banks & GCN_BANK_BIT(GCN_VGPR)))
        return GCN_VGPR;
    return of && (of->banks & GCN_BANK_BIT(GCN_SGPR)) ? GCN_SGPR : GCN_SPECIAL;
}

/* Pressure */

/* An input stays live. A result that was live to the end of the block no longer is. */
static void count_piece(batch *self, uint32_t piece) {
    const gcn_bank bank = bank_of(self, piece);
    if (bank == GCN_SPECIAL)
        return;
    const bool was_live = gcn_live_range_contains(gcn_live_range_of(self->ranges, piece),
                                                  gcn_end_slot(self->numbering, self->block));
    self->growth[bank] += ((self->roles[piece] & INPUT) != 0) - was_live;
}

void batch_enter(batch *self, uint32_t block) {
    self->block = block;
    memset(self->growth, 0, sizeof self->growth);
    for (uint32_t i = 0; i < self->pieces.count; i++)
        count_piece(self, self->pieces.items[i]);
}

/* Dependences */

/* `undef` on a partial write discards the rest of the register. Exec is left out: the batch runs
 * under the mask that it had. */
static gcn_span pieces_named(const batch *self, const gcn_operand *operand) {
    const uint16_t discards = GCN_REG_DEF | GCN_REG_UNDEF;
    if (gcn_spans_overlap(gcn_operand_span(operand), gcn_function_target(self->fn)->exec))
        return (gcn_span){0};
    if (!gcn_operand_is_virtual(operand) || (operand->flags & discards) != discards)
        return gcn_operand_span(operand);
    const gcn_vreg *whole = gcn_function_vreg(self->fn, operand->vreg);
    return (gcn_span){whole->piece, whole->count};
}

static bool may_touch_stored_bytes(const batch *self, const gcn_instr *instr) {
    if (!(gcn_instr_properties(instr) & (GCN_OP_LOAD | GCN_OP_STORE)))
        return false;
    for (uint32_t i = 0; i < self->stores.count; i++)
        if (gcn_may_alias(self->fn, self->numbering->slots[self->stores.items[i]].instr, instr,
                          true))
            return true;
    return false;
}

bool batch_precedes(const batch *self, const gcn_instr *instr) {
    GCN_FOR_EACH_OPERAND (operand, instr) {
        const gcn_span named = pieces_named(self, operand);
        const uint8_t conflicts = gcn_operand_writes(operand) ? READ | WRITTEN : WRITTEN;
        for (uint32_t k = 0; k < named.count; k++)
            if (self->roles[named.first + k] & conflicts)
                return true;
    }
    return may_touch_stored_bytes(self, instr);
}

static bool may_move_operand(const batch *self, const gcn_operand *operand) {
    const gcn_target *target = gcn_function_target(self->fn);
    if (gcn_operand_is_virtual(operand))
        return bank_of(self, operand->piece) != GCN_SPECIAL;
    return !operand->count ||
           ((operand->flags & (GCN_REG_DEF | GCN_REG_IMPLICIT)) == GCN_REG_IMPLICIT &&
            (operand->piece == target->exec.first || operand->piece == target->mode.first));
}

bool batch_accepts(const batch *self, const gcn_instr *instr) {
    const uint64_t pinned = GCN_OP_LOAD | GCN_OP_CONVERGENT | GCN_OP_TERMINATOR;
    if (self->slots.count == MOST_INSTRS || (instr->opcode->flags & pinned) ||
        !gcn_instr_is_masked(self->fn, instr) || gcn_instr_reads_other_lanes(instr) ||
        gcn_instr_may_raise(instr))
        return false;
    GCN_FOR_EACH_OPERAND (operand, instr)
        if (!may_move_operand(self, operand))
            return false;
    return true;
}

static void add_role(batch *self, const gcn_operand *operand, uint8_t role) {
    const gcn_span named = pieces_named(self, operand);
    for (uint32_t piece = named.first; piece < named.first + named.count; piece++) {
        const bool is_new = !self->roles[piece];
        self->roles[piece] |= is_new && role == READ ? READ | INPUT : role;
        if (is_new) {
            GCN_PUSH(self->arena, &self->pieces, piece);
            count_piece(self, piece);
        }
    }
}

void batch_add(batch *self, uint32_t slot) {
    const gcn_instr *instr = self->numbering->slots[slot].instr;
    GCN_PUSH(self->arena, &self->slots, slot);
    if (instr->opcode->flags & GCN_OP_STORE)
        GCN_PUSH(self->arena, &self->stores, slot);
    GCN_FOR_EACH_OPERAND (operand, instr)
        if (!gcn_operand_writes(operand))
            add_role(self, operand, READ);
    GCN_FOR_EACH_OPERAND (operand, instr)
        if (gcn_operand_writes(operand))
            add_role(self, operand, WRITTEN);
}
