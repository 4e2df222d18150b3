/* A register that is set to a constant which it already holds need not be set again.
 *
 * LLVM leaves such writes where a loop is guarded: the accumulators are cleared once for the path
 * that skips the loop, and once more for the loop. */
#include "edits.h"
#include "room.h"

#include <stdlib.h>

/* Registers with more writes than this are not looked at. */
enum { MOST_WRITES = 64 };
/* Bounds the counting of pressure. */
enum { STEPS_PER_INSTR = 256 };

typedef struct write {
    uint32_t vreg;
    place at;
    const gcn_instr *instr;
    bool is_constant, is_dropped;
} write;

typedef struct writes {
    write *first, *end;
} writes;

typedef struct pruning {
    const survey *facts;
    edits *changes;
    room paths; /* lists the blocks between two; the pressure is counted here, by instruction */
    int32_t **added; /* per block and instruction, the VGPRs that now live there too */
    int32_t limit;
    int64_t steps_left;
} pruning;

static bool sets_constant(const survey *facts, const gcn_instr *instr, place at) {
    return (instr->opcode->flags & GCN_OP_MOVE) && !(instr->flags & GCN_INSTR_BUNDLED) &&
           instr->num_operands == 2U + instr->opcode->num_implicit_uses &&
           instr->operands[1].kind == GCN_OPERAND_IMM &&
           !(instr->operands[0].flags & GCN_REG_DEAD) &&
           at.index >= facts->blocks[at.block].settled;
}

static int by_register(const void *left, const void *right) {
    const write *a = left, *b = right;
    if (a->vreg != b->vreg)
        return a->vreg < b->vreg ? -1 : 1;
    if (a->at.block != b->at.block)
        return a->at.block < b->at.block ? -1 : 1;
    return (a->at.index > b->at.index) - (a->at.index < b->at.index);
}

/* The writes to the registers that are given a constant twice, by register and block. */
static writes list_writes(const survey *facts, gcn_arena *arena) {
    GCN_VECTOR(write) list = {0};
    for (uint32_t id = 0; id < gcn_function_num_blocks(facts->fn); id++) {
        const gcn_block *block = gcn_function_block(facts->fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            for (uint32_t k = 0; k < instr->num_operands; k++) {
                const gcn_operand *result = &instr->operands[k];
                if (gcn_operand_writes(result) && result->vreg != GCN_NONE &&
                    facts->set_twice[result->vreg])
                    GCN_PUSH(arena, &list,
                             (write){result->vreg,
                                     {id, i},
                                     instr,
                                     sets_constant(facts, instr, (place){id, i}),
                                     false});
            }
        }
    }
    if (!list.count)
        return (writes){0};
    qsort(list.items, list.count, sizeof(write), by_register);
    return (writes){list.items, list.items + list.count};
}

static writes writes_in_block(write *first, writes all) {
    writes run = {first, first};
    while (run.end < all.end && run.end->at.block == first->at.block)
        run.end++;
    return run;
}

/* Whether `earlier` leaves what `later` writes. An `undef` write after it would discard that. */
static bool leaves_value(writes earlier, const write *later) {
    const gcn_operand *wanted = later->instr->operands;
    for (const write *last = earlier.end; later->is_constant && last-- > earlier.first;) {
        const gcn_operand *given = last->instr->operands;
        if (!last->is_constant)
            return false;
        if (gcn_spans_overlap(gcn_operand_span(given), gcn_operand_span(wanted)))
            return given->piece == wanted->piece && last->instr->opcode == later->instr->opcode &&
                   given[1].imm == wanted[1].imm;
        if (given->flags & GCN_REG_UNDEF)
            return false;
    }
    return false;
}

static bool repeats(pruning *self, writes all, writes earlier, writes later) {
    uint32_t top = earlier.first->at.block, block = later.first->at.block;
    const uint32_t *loop = gcn_loops_of(self->facts->fn)->innermost;
    if (top == block || earlier.first->is_dropped || loop[top] != loop[block] ||
        !gcn_dominates(self->facts->tree, top, block))
        return false;
    for (const write *again = later.first; again < later.end; again++)
        if (!leaves_value(earlier, again))
            return false;
    if (!room_claim(&self->paths, top, 0) || !room_extend(&self->paths, block))
        return false;
    for (const write *other = all.first; other < all.end; other++)
        if (!other->is_dropped && other->at.block != top && other->at.block != block &&
            room_holds(&self->paths, other->at.block))
            return false;
    return lanes_come_from(self->facts, top, block);
}

/* Adds to the pressure between the two writes, and returns whether it is still within the limit.
 * The first one's value is taken to be live to the end of its block already. */
static bool lengthen(pruning *self, place until, int32_t count) {
    bool fits = true;
    for (uint32_t n = 1; n < self->paths.claimed.count; n++) {
        uint32_t id = self->paths.claimed.items[n];
        uint32_t length = gcn_function_block(self->facts->fn, id)->num_instrs;
        if (!self->added[id])
            self->added[id] = GCN_NEW(self->changes->arena, int32_t, length);
        const gcn_pressure *at = self->facts->pressures->at[id];
        fits &= !self->facts->blocks[id].calls;
        length = id == until.block ? until.index : length;
        for (uint32_t i = 0; i < length; i++)
            fits &= (int32_t)at[i].pieces[GCN_VGPR] + (self->added[id][i] += count) <= self->limit;
        self->steps_left -= length;
    }
    return fits;
}

static bool try_to_drop(pruning *self, writes later) {
    bool fits = true;
    for (const write *again = later.first; again < later.end; again++)
        fits &= lengthen(self, again->at, again->instr->operands[0].count);
    for (write *again = later.first; again < later.end; again++) {
        again->is_dropped = fits;
        if (fits)
            edits_merge(self->changes, again->instr, again->instr);
        else
            lengthen(self, again->at, -again->instr->operands[0].count);
    }
    return fits;
}

static void prune_register(pruning *self, writes all) {
    for (writes later = {.end = all.first}; later.end < all.end;) {
        later = writes_in_block(later.end, all);
        for (writes earlier = {.end = all.first}; earlier.end < all.end;) {
            earlier = writes_in_block(earlier.end, all);
            if (repeats(self, all, earlier, later) && try_to_drop(self, later))
                break;
        }
    }
}

void drop_repeats(const survey *facts, edits *changes) {
    writes all = facts->vectors_stay ? (writes){0} : list_writes(facts, changes->arena);
    if (!all.first)
        return;
    int32_t spare = room_limit(facts, GCN_VGPR), peak = facts->pressures->peak.pieces[GCN_VGPR];
    pruning self = {.facts = facts,
                    .changes = changes,
                    .paths = room_create(facts, GCN_VGPR, changes->arena),
                    .added = GCN_NEW(changes->arena, int32_t *, gcn_function_num_blocks(facts->fn)),
                    .limit = spare > peak ? spare : peak,
                    .steps_left = (int64_t)STEPS_PER_INSTR * gcn_function_num_ids(facts->fn)};
    for (writes one = {.end = all.first}; one.end < all.end && self.steps_left > 0;) {
        one.first = one.end;
        while (one.end < all.end && one.end->vreg == one.first->vreg)
            one.end++;
        if (one.end - one.first <= MOST_WRITES)
            prune_register(&self, one);
    }
}
