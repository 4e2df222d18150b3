/* The function as one line of nodes, with the places where code may be inserted.
 *
 * A node is an instruction, a bundle, or the entry or exit of a block; debug instructions have
 * none. Node n reads at position 2n and writes at 2n + 1. Its gap is the place just before it. */
#ifndef ALLOCATE_LAYOUT_H
#define ALLOCATE_LAYOUT_H

#include "file.h"

typedef struct node {
    const gcn_instr *const *instrs; /* NULL for an entry or exit */
    uint32_t num_instrs;
    uint32_t block;
    uint32_t time;    /* modelled issue cycles of all nodes before it */
    uint32_t gap;     /* the last node up to this one whose gap takes code */
    uint32_t stretch; /* the first node since which exec has not changed and nothing was called */
    uint32_t epoch;   /* how many nodes before it change exec */
    bool movable;     /* a value that the program does not name here may change its place here */
} node;

typedef struct layout_block {
    uint32_t id; /* in the function */
    uint32_t entry, exit;
    uint32_t loop, depth;
    uint32_t entry_junction, exit_junction; /* shared by the two ends of every edge */
    double frequency;
    gcn_ids predecessors, successors;
} layout_block;

typedef struct layout_loop {
    uint32_t first, last; /* blocks; the first is the header */
    uint32_t parent;
    uint32_t preheader; /* its one predecessor outside, if that is in the parent; else GCN_NONE */
} layout_loop;

/* Blocks are numbered anew: in reverse post-order, with each loop in one run. */
typedef struct layout {
    node *nodes;
    layout_block *blocks;
    layout_loop *loops;
    uint32_t num_nodes, num_blocks, num_loops;
    /* Exec changes only along edges, so every lane follows a path of the control-flow graph. */
    bool structured;
    bool reducible;      /* only the back edges of loops lead to an earlier block */
    double issue_cycles; /* weighted by frequency */
} layout;

layout layout_of(gcn_function *fn, family family, gcn_arena *arena);

static inline uint32_t read_position(uint32_t n) {
    return 2 * n;
}

static inline uint32_t write_position(uint32_t n) {
    return 2 * n + 1;
}

static inline const node *node_at(const layout *self, uint32_t position) {
    return &self->nodes[position / 2];
}

static inline const layout_block *block_at(const layout *self, uint32_t position) {
    return &self->blocks[node_at(self, position)->block];
}

static inline uint32_t block_start(const layout_block *block) {
    return read_position(block->entry);
}

static inline uint32_t block_end(const layout_block *block) {
    return read_position(block->exit + 1);
}

/* The first node after `n` in its block whose gap takes code; GCN_NONE after a terminator. */
static inline uint32_t gap_after(const layout *self, uint32_t n) {
    uint32_t exit = self->blocks[self->nodes[n].block].exit;
    while (++n <= exit)
        if (self->nodes[n].gap == n)
            return n;
    return GCN_NONE;
}

/* The gap that lies `cycles` before or after the gap `n`, as far as its stretch reaches. */
uint32_t gap_earlier(const layout *self, uint32_t n, uint32_t cycles);
uint32_t gap_later(const layout *self, uint32_t n, uint32_t cycles);

#endif
