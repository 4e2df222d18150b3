/* Liveness inside a block. A backward pass finds where values end, and the forward walk replays
 * that from the live-in set, so that a piece which was never written is never live. */
#include "analysis/live_walk.h"

typedef struct live_register {
    uint16_t live_pieces;
    uint8_t bank;
    uint8_t tuple_weight;
} live_register;

/* In the order in which a step's events happen. */
typedef enum event_kind { EARLY_WRITE, LAST_READ, WRITE, UNREAD, STEP_END } event_kind;

typedef struct live_event {
    uint32_t piece;
    event_kind kind;
} live_event;

gcn_bank pressure_bank(const gcn_vreg *vreg) {
    uint32_t banks = vreg->reg_class ? vreg->reg_class->banks : 0;
    if (banks & GCN_BANK_BIT(GCN_VGPR))
        return GCN_VGPR;
    if (banks & GCN_BANK_BIT(GCN_AGPR))
        return GCN_AGPR;
    return banks ? GCN_SGPR : GCN_SPECIAL;
}

void live_walk_init(live_walk *walk, const gcn_function *fn, const uint64_t *reserved,
                    gcn_arena *arena) {
    const gcn_target *target = gcn_function_target(fn);
    uint32_t num_vregs = gcn_function_num_vregs(fn);
    *walk = (live_walk){.fn = fn,
                        .arena = arena,
                        .phi = gcn_opcode_find(target, "PHI"),
                        .owners = gcn_function_piece_owners(fn),
                        .registers = GCN_NEW(arena, live_register, num_vregs),
                        .needed = gcn_bits_new(arena, gcn_function_num_pieces(fn)),
                        .live = gcn_bits_new(arena, gcn_function_num_pieces(fn))};
    for (uint32_t unit = 0; unit < GCN_UNIT_LIMIT; unit++)
        walk->unit_banks[unit] =
            reserved && gcn_bits_test(reserved, unit) ? GCN_SPECIAL : gcn_unit_bank(target, unit);
    for (uint32_t id = 0; id < num_vregs; id++) {
        const gcn_vreg *vreg = gcn_function_vreg(fn, id);
        walk->registers[id] =
            (live_register){0, pressure_bank(vreg), vreg->count > 1 ? vreg->count : 0};
    }
}

/* The backward pass */

static inline void push_event(live_walk *walk, uint32_t piece, event_kind kind) {
    GCN_PUSH(walk->arena, &walk->events, (live_event){piece, kind});
}

static inline void push_span(live_walk *walk, const gcn_operand *operand, event_kind kind) {
    for (uint32_t piece = operand->piece; piece < operand->piece + operand->count; piece++)
        if (kind != UNREAD || !gcn_bits_test(walk->needed, piece))
            push_event(walk, piece, kind);
}

/* A unit that is read after a call has clobbered it counts as written by the call. */
static void undo_clobbers(live_walk *walk, const gcn_regmask *mask) {
    for (uint32_t word = 0; word < GCN_UNIT_LIMIT / 64; word++) {
        for (uint64_t bits = walk->needed[word] & ~mask->preserved[word]; bits; bits &= bits - 1)
            push_event(walk, word * 64 + __builtin_ctzll(bits), WRITE);
        walk->needed[word] &= mask->preserved[word];
    }
}

static void find_unread(live_walk *walk, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (gcn_operand_writes(&instr->operands[i]))
            push_span(walk, &instr->operands[i], UNREAD);
}

/* Returns whether one of the writes is early. */
static bool undo_writes(live_walk *walk, const gcn_instr *instr) {
    bool early = false;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->kind == GCN_OPERAND_REGMASK)
            undo_clobbers(walk, operand->regmask);
        if (!gcn_operand_writes(operand))
            continue;
        push_span(walk, operand, WRITE);
        early |= (operand->flags & GCN_REG_EARLY_CLOBBER) != 0;
        gcn_span ended = live_operand_ends(walk->fn, operand);
        for (uint32_t piece = ended.first; piece < ended.first + ended.count; piece++)
            gcn_bits_clear(walk->needed, piece);
    }
    return early;
}

static void undo_reads(live_walk *walk, const gcn_instr *instr) {
    for (uint32_t i = 0; instr->opcode != walk->phi && i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (!gcn_instr_reads_operand(instr, i))
            continue;
        for (uint32_t piece = operand->piece; piece < operand->piece + operand->count; piece++)
            if (!gcn_bits_test(walk->needed, piece)) {
                gcn_bits_set(walk->needed, piece);
                push_event(walk, piece, LAST_READ);
            }
    }
}

static void find_early_writes(live_walk *walk, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (instr->operands[i].flags & GCN_REG_EARLY_CLOBBER)
            push_span(walk, &instr->operands[i], EARLY_WRITE);
}

static void undo_step(live_walk *walk, live_step step) {
    bool early = false;
    push_event(walk, 0, STEP_END);
    for (uint32_t n = 0; n < step.count; n++)
        find_unread(walk, step.instrs[n]);
    for (uint32_t n = 0; n < step.count; n++)
        early |= undo_writes(walk, step.instrs[n]);
    for (uint32_t n = 0; n < step.count; n++)
        undo_reads(walk, step.instrs[n]);
    for (uint32_t n = 0; early && n < step.count; n++)
        find_early_writes(walk, step.instrs[n]);
}

static void find_events(live_walk *walk, const gcn_block *block, gcn_ids live_out) {
    for (uint32_t i = 0; i < live_out.count; i++)
        gcn_bits_set(walk->needed, live_out.items[i]);
    for (uint32_t end = block->num_instrs; end;) {
        uint32_t begin = end - 1;
        while (begin && (block->instrs[begin]->flags & GCN_INSTR_BUNDLED))
            begin--;
        undo_step(walk, (live_step){block->instrs + begin, end - begin});
        end = begin;
    }
}

static void forget_needs(live_walk *walk, gcn_ids live_out) {
    for (uint32_t i = 0; i < live_out.count; i++)
        walk->needed[live_out.items[i] / 64] = 0;
    for (uint32_t i = 0; i < walk->events.count; i++)
        walk->needed[walk->events.items[i].piece / 64] = 0;
}

/* The forward walk */

static inline void set_live(live_walk *walk, uint32_t piece, bool live) {
    if (gcn_bits_test(walk->live, piece) == live)
        return;
    walk->live[piece / 64] ^= UINT64_C(1) << (piece % 64);
    int change = live ? 1 : -1;
    if (piece < GCN_UNIT_LIMIT) {
        if (walk->unit_banks[piece] != GCN_SPECIAL)
            walk->pressure.pieces[walk->unit_banks[piece]] += change;
        return;
    }
    live_register *reg = &walk->registers[walk->owners[piece]];
    reg->live_pieces += change;
    if (reg->bank == GCN_SPECIAL)
        return;
    walk->pressure.pieces[reg->bank] += change;
    if (reg->live_pieces == (live ? 1 : 0))
        walk->pressure.tuple_weight[reg->bank] += change * reg->tuple_weight;
}

static inline void replay(live_walk *walk, event_kind kind, bool live) {
    while (walk->events.items[walk->events.count - 1].kind == kind)
        set_live(walk, walk->events.items[--walk->events.count].piece, live);
}

void live_walk_enter(live_walk *walk, const gcn_block *block, gcn_ids live_in, gcn_ids live_out) {
    find_events(walk, block, live_out);
    for (uint32_t i = 0; i < live_in.count; i++)
        set_live(walk, live_in.items[i], gcn_bits_test(walk->needed, live_in.items[i]));
    forget_needs(walk, live_out);
}

void live_walk_read(live_walk *walk) {
    uint32_t first_early = walk->events.count;
    replay(walk, EARLY_WRITE, true);
    walk->most = walk->pressure;
    for (uint32_t i = walk->events.count; i < first_early; i++)
        set_live(walk, walk->events.items[i].piece, false);
    replay(walk, LAST_READ, false);
}

void live_walk_write(live_walk *walk) {
    replay(walk, WRITE, true);
    pressure_raise(&walk->most, &walk->pressure);
    replay(walk, UNREAD, false);
    walk->events.count--;
}

void live_walk_leave(live_walk *walk, gcn_ids live_out) {
    for (uint32_t i = 0; i < live_out.count; i++)
        set_live(walk, live_out.items[i], false);
}

bool live_walk_holds(const live_walk *walk, gcn_span pieces) {
    for (uint32_t piece = pieces.first; piece < pieces.first + pieces.count; piece++)
        if (gcn_bits_test(walk->live, piece))
            return true;
    return false;
}

bool live_walk_holds_vreg(const live_walk *walk, uint32_t vreg) {
    return walk->registers[vreg].live_pieces != 0;
}
