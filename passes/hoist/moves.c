/* Moves of one constant or SGPR into VGPRs become a single one, outside loops where it can be. */
#include "edits.h"
#include "room.h"

#include <stdlib.h>

typedef struct move {
    const gcn_instr *instr;
    place at;
    uint32_t time; /* of its block, in a walk of the dominator tree */
    int64_t source;
    uint32_t kind; /* its width, and whether `source` is a piece */
} move;

/* Neighbours in the sorted list that give the same value. */
typedef struct family {
    const move *members;
    uint32_t count;
    double runs;
} family;

typedef struct sharing {
    const survey *facts;
    const gcn_loops *loops;
    edits *changes;
    room space;
    GCN_VECTOR(move) moves;
} sharing;

static bool has_one_writer(const survey *facts, const gcn_operand *operand, uint32_t banks) {
    if (!operand->count || operand->vreg == GCN_NONE)
        return false;
    const gcn_class *reg_class = gcn_function_vreg(facts->fn, operand->vreg)->reg_class;
    for (uint32_t id = operand->piece; id < operand->piece + operand->count; id++)
        if (facts->pieces[id].writers != 1)
            return false;
    return reg_class && reg_class->banks == banks;
}

static bool is_shareable(const survey *facts, const gcn_instr *instr, place at) {
    const gcn_target *target = gcn_function_target(facts->fn);
    if (!(instr->opcode->flags & GCN_OP_MOVE) || (instr->flags & GCN_INSTR_BUNDLED) ||
        instr->num_operands < 2 || instr->num_operands > 2U + instr->opcode->num_implicit_uses)
        return false;
    const gcn_operand *result = &instr->operands[0], *source = &instr->operands[1];
    if (!has_one_writer(facts, result, GCN_BANK_BIT(GCN_VGPR)) || (result->flags & GCN_REG_DEAD) ||
        gcn_function_vreg(facts->fn, result->vreg)->reg_class !=
            gcn_class_for(target, GCN_BANK_BIT(GCN_VGPR), result->count))
        return false;
    for (uint32_t id = result->piece; id < result->piece + result->count; id++)
        if (facts->pieces[id].stays)
            return false;
    return source->kind == GCN_OPERAND_IMM ||
           (source->count == 1 && gcn_operand_reads(source) &&
            has_one_writer(facts, source, GCN_BANK_BIT(GCN_SGPR)) &&
            place_dominates(facts, facts->pieces[source->piece].after_write, at));
}

static void find_moves(sharing *self) {
    const survey *facts = self->facts;
    for (uint32_t n = 0; n < facts->cfg->order.count; n++) {
        uint32_t id = facts->cfg->order.items[n];
        const gcn_block *block = gcn_function_block(facts->fn, id);
        for (uint32_t i = facts->blocks[id].settled; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            if (!is_shareable(facts, instr, (place){id, i}))
                continue;
            const gcn_operand *source = &instr->operands[1];
            GCN_PUSH(self->changes->arena, &self->moves,
                     (move){.instr = instr,
                            .at = {id, i},
                            .time = facts->tree->enter[id],
                            .source = source->count ? source->piece : source->imm,
                            .kind = 2U * instr->operands[0].count + source->count});
        }
    }
}

static int compare_values(const move *a, const move *b) {
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

static int by_value_and_place(const void *left, const void *right) {
    const move *a = left, *b = right;
    if (compare_values(a, b))
        return compare_values(a, b);
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->at.index > b->at.index) - (a->at.index < b->at.index);
}

static int by_falling_runs(const void *left, const void *right) {
    const family *a = left, *b = right;
    if (a->runs != b->runs)
        return a->runs > b->runs ? -1 : 1;
    return (a->members > b->members) - (a->members < b->members);
}

static family family_of(const sharing *self, const move *members, uint32_t count) {
    family group = {members, count, 0};
    for (uint32_t i = 0; i < count; i++)
        group.runs += self->loops->frequency[members[i].at.block];
    return group;
}

/* Where in `top` the one move would stand; no block if its source is not there yet. */
static place place_in(const sharing *self, const move *first, uint32_t top) {
    place at = {top, self->facts->blocks[top].settled};
    if (top == first->at.block)
        return first->at;
    if (!first->instr->operands[1].count)
        return at;
    place source = self->facts->pieces[first->source].after_write;
    if (place_dominates(self->facts, source, at))
        return at;
    const gcn_block *block = gcn_function_block(self->facts->fn, top);
    bool follows = source.block == top && source.index < block->num_instrs &&
                   !gcn_instr_is_boundary(self->facts->fn, block->instrs[source.index - 1]) &&
                   !(block->instrs[source.index]->flags & GCN_INSTR_BUNDLED);
    return follows ? source : (place){GCN_NONE, 0};
}

static bool can_serve(sharing *self, family group, uint32_t top) {
    if (place_in(self, group.members, top).block == GCN_NONE ||
        !room_claim(&self->space, top, group.members->instr->operands[0].count))
        return false;
    for (const move *member = group.members; member < group.members + group.count; member++)
        if (!room_extend(&self->space, member->at.block) ||
            !lanes_come_from(self->facts, top, member->at.block))
            return false;
    return true;
}

/* The coldest block that can serve them all and saves something, the nearest among equals. */
static uint32_t choose_block(sharing *self, family group) {
    enum { FARTHEST = 64 };
    uint32_t best = GCN_NONE;
    uint32_t top = common_dominator(self->facts, group.members[0].at.block,
                                    group.members[group.count - 1].at.block);
    double runs = group.runs;
    for (uint32_t n = 0; top != GCN_NONE && n < FARTHEST; top = self->facts->tree->parent[top], n++)
        if (self->loops->frequency[top] < runs && can_serve(self, group, top)) {
            best = top;
            runs = self->loops->frequency[top];
        }
    return best;
}

static void share(sharing *self, family group) {
    uint32_t top = choose_block(self, group), half = group.count / 2;
    if (top != GCN_NONE && can_serve(self, group, top)) {
        const move *first = group.members;
        room_commit(&self->space);
        if (top != first->at.block)
            edits_move(self->changes, first->instr, place_in(self, first, top));
        for (uint32_t i = 1; i < group.count; i++)
            edits_merge(self->changes, group.members[i].instr, first->instr);
    } else if (half) {
        share(self, family_of(self, group.members, half));
        share(self, family_of(self, group.members + half, group.count - half));
    }
}

void share_moves(const survey *facts, edits *changes) {
    sharing self = {.facts = facts, .loops = gcn_loops_of(facts->fn), .changes = changes};
    if (!facts->vectors_stay)
        find_moves(&self);
    if (!self.moves.count)
        return;
    self.space = room_create(facts, GCN_VGPR, changes->arena);
    qsort(self.moves.items, self.moves.count, sizeof(move), by_value_and_place);
    GCN_VECTOR(family) families = {0};
    const move *end = self.moves.items + self.moves.count;
    for (const move *first = self.moves.items, *next = first; first < end; first = next) {
        while (next < end && !compare_values(first, next))
            next++;
        GCN_PUSH(changes->arena, &families, family_of(&self, first, next - first));
    }
    if (families.count > 1)
        qsort(families.items, families.count, sizeof(family), by_falling_runs);
    for (uint32_t i = 0; i < families.count; i++)
        share(&self, families.items[i]);
}
