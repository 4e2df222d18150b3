/* One breadth-first walk for all pieces, which visits each block once. */
#include "report/trail.h"

#include <stdlib.h>
#include <string.h>

typedef struct seeker {
    uint32_t next;  /* the seeker after it on the same piece, or GCN_NONE */
    uint32_t since; /* the block in which it took to that piece */
} seeker;

typedef struct walk {
    gcn_function *fn;
    bool forwards;
    uint32_t block;
    uint32_t *first_seeker; /* per piece, or GCN_NONE */
    seeker *seekers;
    trail_end *ends;
} walk;

static void seek(walk *self, uint32_t index, uint32_t piece) {
    self->seekers[index] = (seeker){self->first_seeker[piece], self->block};
    self->first_seeker[piece] = index;
}

static int by_number(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Where the walk enters a block without the piece being live, its register holds another value. */
static bool is_on_trail(const walk *self, uint32_t piece) {
    const uint32_t first = self->first_seeker[piece];
    if (first == GCN_NONE || self->seekers[first].since == self->block)
        return first != GCN_NONE;
    const gcn_liveness *liveness = gcn_liveness_of(self->fn);
    const gcn_ids live = (self->forwards ? liveness->live_in : liveness->live_out)[self->block];
    return live.count && bsearch(&piece, live.items, live.count, sizeof piece, by_number);
}

/* The operand at the other side of a copy, or NULL. */
static const gcn_operand *other_side(const gcn_instr *instr, uint32_t operand) {
    const bool is_copy = (instr->opcode->flags & GCN_OP_MOVE) && instr->num_operands > 1 &&
                         instr->operands[0].count == instr->operands[1].count;
    return is_copy && operand < 2 ? &instr->operands[!operand] : NULL;
}

static void meet(walk *self, const gcn_instr *instr, uint32_t operand, uint32_t part) {
    const uint32_t piece = instr->operands[operand].piece + part;
    const gcn_operand *onward = other_side(instr, operand);
    const bool only_names = instr->opcode->flags & GCN_OP_DEBUG;
    uint32_t index = self->first_seeker[piece];
    if (!only_names)
        self->first_seeker[piece] = GCN_NONE;
    for (uint32_t next; index != GCN_NONE; index = next) {
        trail_end *end = &self->ends[index];
        next = self->seekers[index].next;
        if (only_names)
            end->naming = instr;
        else
            *end = (trail_end){instr, self->block, operand, end->naming};
        if (onward)
            seek(self, index, onward->piece + part);
    }
}

static void visit(walk *self, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        const bool matters =
            (instr->opcode->flags & GCN_OP_DEBUG) ||
            (self->forwards ? gcn_operand_reads(operand) : gcn_operand_writes(operand));
        for (uint32_t part = 0; matters && part < operand->count; part++)
            if (is_on_trail(self, operand->piece + part))
                meet(self, instr, i, part);
    }
}

static void walk_block(walk *self, uint32_t id, uint32_t from) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    self->block = id;
    if (self->forwards)
        for (uint32_t i = from == GCN_NONE ? 0 : from; i < block->num_instrs; i++)
            visit(self, block->instrs[i]);
    else
        for (uint32_t i = from == GCN_NONE ? block->num_instrs : from; i-- > 0;)
            visit(self, block->instrs[i]);
}

bool block_is_in_loop(gcn_function *fn, uint32_t block, uint32_t loop) {
    const gcn_loops *loops = gcn_loops_of(fn);
    uint32_t around = loops->innermost[block];
    while (around != GCN_NONE && around > loop)
        around = loops->loops[around].parent;
    return around == loop || loop == GCN_NONE;
}

typedef struct queue {
    gcn_id_vector blocks;
    uint32_t taken;
} queue;

/* The first block is walked in part, and whole if a loop leads back to it. */
static void walk_function(walk *self, gcn_arena *arena, point start) {
    gcn_function *fn = self->fn;
    const uint32_t loop = gcn_loops_of(fn)->innermost[start.block];
    uint64_t *queued = gcn_bits_new(arena, gcn_function_num_blocks(fn));
    queue inside = {0}, outside = {0};
    for (point at = start;;) {
        const gcn_block *block = gcn_function_block(fn, at.block);
        const gcn_ids sources = gcn_cfg_of(fn)->predecessors[at.block];
        walk_block(self, at.block, at.index);
        for (uint32_t i = 0; i < (self->forwards ? block->num_successors : sources.count); i++) {
            const uint32_t next = self->forwards ? block->successors[i].block : sources.items[i];
            queue *waiting = block_is_in_loop(fn, next, loop) ? &inside : &outside;
            if (!gcn_bits_test(queued, next))
                GCN_PUSH(arena, &waiting->blocks, next);
            gcn_bits_set(queued, next);
        }
        queue *waiting = inside.taken < inside.blocks.count ? &inside : &outside;
        if (waiting->taken == waiting->blocks.count)
            return;
        at = (point){waiting->blocks.items[waiting->taken++], GCN_NONE};
    }
}

trail_end *trails_follow(gcn_arena *arena, gcn_function *fn, point start, gcn_ids pieces,
                         bool forwards) {
    walk self = {.fn = fn,
                 .forwards = forwards,
                 .block = start.block,
                 .first_seeker = GCN_NEW(arena, uint32_t, gcn_function_num_pieces(fn)),
                 .seekers = GCN_NEW(arena, seeker, pieces.count),
                 .ends = GCN_NEW(arena, trail_end, pieces.count)};
    memset(self.first_seeker, 0xff, gcn_function_num_pieces(fn) * sizeof(uint32_t));
    for (uint32_t i = 0; i < pieces.count; i++)
        seek(&self, i, pieces.items[i]);
    walk_function(&self, arena, start);
    return self.ends;
}
