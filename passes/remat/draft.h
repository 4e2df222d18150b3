/* The function with the edits planned so far, and its register pressure at each slot.
 *
 * It starts as a view of the shared analyses. A piece gets lists and a live range of its own when
 * an edit first touches it. Copies go into the gaps ahead of instructions, so no slot ever moves.
 */
#ifndef REMAT_DRAFT_H
#define REMAT_DRAFT_H

#include <gcnpipe/cost.h>
#include <gcnpipe/gcnpipe.h>

/* The banks whose pressure is followed: GCN_SGPR and GCN_VGPR. */
enum { BANKS = 2 };

/* An instruction. The id of an original one is its slot, and copies have the ids after those. */
typedef struct node {
    const gcn_instr *instr; /* NULL once it is erased, and at the end of a block */
    uint32_t slot;
    /* The copies at a slot are a list, in the order in which they run. An original has the head,
     * and a copy the next; 0 ends it. */
    uint32_t next_copy;
    uint8_t traits; /* see legality.h; 0 until they are asked for */
} node;

typedef struct piece_state {
    gcn_id_vector defs, uses; /* nodes, the newest last */
    gcn_live_range range;     /* if it is edited */
    bool is_edited, is_irregular;
    uint32_t renamed_in, new_name; /* for apply.c */
} piece_state;

typedef GCN_VECTOR(gcn_site) site_vector;

/* Where a vector load may be repeated. */
typedef enum load_rule {
    LOADS_NEVER,
    LOADS_IN_TIME, /* in place of a spill, only early enough to hide its latency */
    LOADS_ANYWHERE
} load_rule;

typedef struct draft {
    gcn_function *fn;
    gcn_arena *arena;
    const gcn_target *target;
    uint32_t scratch_cycles; /* for a dword that is spilled or reloaded */
    uint32_t fewest_waves;   /* by the budget, which each edit of `fn` would have computed anew */
    load_rule loads;
    bool has_copied_load, has_refused_load; /* of vector loads; the second by LOADS_IN_TIME */
    const gcn_cfg *cfg;
    const gcn_dominators *tree;
    const gcn_loops *loops;
    const gcn_numbering *numbering;
    const gcn_exec_scopes *scopes;
    gcn_live_ranges *ranges;
    const gcn_opcode *copy_opcode;

    int32_t *pressure[BANKS]; /* per slot */
    bool *is_scc_live;        /* per slot */
    gcn_cost_change added;
    GCN_VECTOR(node) nodes;
    GCN_VECTOR(piece_state) pieces;
    gcn_id_vector touched; /* the pieces whose range and pressure are out of date */
    site_vector def_sites, use_sites;
    uint32_t renamings; /* for apply.c */
    uint64_t steps;     /* work done so far */
} draft;

/* New registers and instructions are made in `fn`. `twin` has the same code, and lends its
 * analyses. */
draft *draft_create(gcn_function *fn, gcn_function *twin, gcn_arena *arena, load_rule loads);
/* A fork of the function with the edits made, and stale flags. */
gcn_function *draft_to_function(const draft *self);
int32_t draft_peak(const draft *self, gcn_bank bank);

/* An edit is any number of these calls, and then draft_update_pressure. */
uint32_t draft_add_vreg(draft *self, uint32_t like);
void draft_insert(draft *self, uint32_t slot, const gcn_instr *const *copies, uint32_t count);
void draft_replace(draft *self, uint32_t id, const gcn_instr *instr); /* NULL erases the node */
/* Adds the registers whose live range has changed to `changed`. */
void draft_update_pressure(draft *self, gcn_id_vector *changed);

/* As of the last draft_update_pressure. */
static inline gcn_live_range range_of(const draft *self, uint32_t piece) {
    const piece_state *state = &self->pieces.items[piece];
    return state->is_edited ? state->range : gcn_live_range_of(self->ranges, piece);
}

static inline bool is_live_at(const draft *self, uint32_t piece, uint32_t slot) {
    return gcn_live_range_contains(range_of(self, piece), slot);
}

/* GCN_SPECIAL for a register whose pressure is not followed. */
gcn_bank bank_of(const draft *self, uint32_t vreg);

/* Visits a list of nodes, the newest first. */
#define FOR_EACH_NODE(id, list) \
    for (uint32_t id##_left = (list).count, id; \
         id##_left-- && (id = (list).items[id##_left], true);)

static inline bool reads_virtual(const gcn_operand *operand) {
    return gcn_operand_reads(operand) && operand->vreg != GCN_NONE;
}

static inline bool writes_virtual(const gcn_operand *operand) {
    return gcn_operand_writes(operand) && operand->vreg != GCN_NONE;
}

static inline bool is_defined(const draft *self, uint32_t piece) {
    return self->pieces.items[piece].defs.count != 0;
}

/* The one node that gives a piece its value, or GCN_NONE. */
static inline uint32_t sole_def(const draft *self, uint32_t piece) {
    const piece_state *state = &self->pieces.items[piece];
    return state->defs.count == 1 && !state->is_irregular ? state->defs.items[0] : GCN_NONE;
}

static inline bool is_copy(const draft *self, uint32_t id) {
    return id >= self->numbering->count;
}

static inline const gcn_instr *instr_of(const draft *self, uint32_t id) {
    return self->nodes.items[id].instr;
}

static inline uint32_t slot_of(const draft *self, uint32_t id) {
    return self->nodes.items[id].slot;
}

/* The first slot that the node comes before. A copy lies in its slot, an original behind it. */
static inline uint32_t slot_after(const draft *self, uint32_t id) {
    return slot_of(self, id) + !is_copy(self, id);
}

static inline uint32_t block_at(const draft *self, uint32_t slot) {
    return self->numbering->slots[slot].block;
}

static inline uint32_t block_of(const draft *self, uint32_t id) {
    return block_at(self, slot_of(self, id));
}

/* Whether a node has run on every path to a slot, and so before all that is inserted there. */
static inline bool node_dominates(const draft *self, uint32_t id, uint32_t slot) {
    return gcn_slot_dominates(self->numbering, self->tree, slot_of(self, id) + 1, slot);
}

#endif
