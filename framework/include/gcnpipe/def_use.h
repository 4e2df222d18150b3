/* Where virtual registers are defined, used and live, on a numbering of the instructions. */
#ifndef GCNPIPE_DEF_USE_H
#define GCNPIPE_DEF_USE_H

#include <gcnpipe/analysis.h>

/* "numbering". A slot is the gap ahead of an instruction, and also stands for that instruction.
 * Each block has one more, for its end. Debug instructions have none, so they sway no choice.
 *
 *     bb.0:  slot 0  %0 = V_MOV_B32_e32 1
 *                    DBG_VALUE %0
 *            slot 1  S_ENDPGM 0, implicit %0
 *            slot 2                                */
typedef struct gcn_slot {
    const gcn_instr *instr; /* NULL at the end of a block */
    uint32_t block, index;
} gcn_slot;

typedef struct gcn_numbering {
    const gcn_slot *slots; /* in layout order */
    uint32_t count;
    bool has_phis;                  /* which the analyses below take for ordinary instructions */
    const uint32_t *first_of_block; /* per block and one more */
} gcn_numbering;
GCN_API const gcn_numbering *gcn_numbering_of(gcn_function *fn);

static inline uint32_t gcn_end_slot(const gcn_numbering *numbering, uint32_t block) {
    return numbering->first_of_block[block + 1] - 1;
}

/* Whether every path to `b` passes `a`. A slot dominates itself, so the result of the instruction
 * at slot n is available wherever n + 1 dominates. */
static inline bool gcn_slot_dominates(const gcn_numbering *numbering, const gcn_dominators *tree,
                                      uint32_t a, uint32_t b) {
    uint32_t above = numbering->slots[a].block, below = numbering->slots[b].block;
    return above == below ? a <= b : gcn_dominates(tree, above, below);
}

/* "def_use": per piece, ascending slots, each once. The lists of physical pieces are empty. */
typedef struct gcn_def_use {
    const gcn_ids *defs;
    const gcn_ids *uses; /* `undef` ones too, since one may be a hidden read */
    /* Per piece, whether its value can change or end where `defs` does not show it: an `undef`
     * write that is not the register's first discards it, or it is used by halves or in a bundle.
     */
    const bool *is_irregular;
} gcn_def_use;
GCN_API const gcn_def_use *gcn_def_use_of(gcn_function *fn);

/* The slot of the one instruction that gives a piece its value, or GCN_NONE. */
static inline uint32_t gcn_sole_def(const gcn_def_use *def_use, uint32_t piece) {
    bool is_sole = def_use->defs[piece].count == 1 && !def_use->is_irregular[piece];
    return is_sole ? def_use->defs[piece].items[0] : GCN_NONE;
}

/* How many of a list's ascending slots are below `slot`. */
static inline uint32_t gcn_slots_below(gcn_ids slots, uint32_t slot) {
    uint32_t low = 0, high = slots.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (slots.items[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* "live_ranges": the slots from each use of a virtual piece back to the definitions that reach it.
 * Unlike in "liveness", a path without a definition counts, unless the piece has none at all. */
typedef struct gcn_interval {
    uint32_t first, last; /* slots, both included */
} gcn_interval;

typedef struct gcn_live_range {
    const gcn_interval *items; /* ascending, with gaps between them */
    uint32_t count;
} gcn_live_range;

/* Each range is computed when it is first asked for. */
typedef struct gcn_live_ranges gcn_live_ranges;
GCN_API gcn_live_ranges *gcn_live_ranges_of(gcn_function *fn);
GCN_API gcn_live_range gcn_live_range_of(gcn_live_ranges *ranges, uint32_t piece);
GCN_API bool gcn_live_range_contains(gcn_live_range range, uint32_t slot);

/* The instruction at a slot, or one that is to be inserted ahead of it. */
typedef struct gcn_site {
    uint32_t slot;
    bool is_inserted;
} gcn_site;

/* For a pass that plans edits: the range of a piece with these definitions, which must be in
 * ascending order, and these uses. It lives as long as `ranges`. */
GCN_API gcn_live_range gcn_live_range_with(gcn_live_ranges *ranges, const gcn_site *defs,
                                           uint32_t num_defs, const gcn_site *uses,
                                           uint32_t num_uses);

#endif
