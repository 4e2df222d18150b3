/* The steps of lower_sgpr_spills. */
#ifndef LOWER_SGPR_SPILLS_LOWERING_H
#define LOWER_SGPR_SPILLS_LOWERING_H

#include <gcnpipe/gcnpipe.h>

/* The operands of a save or a restore. */
enum { SPILL_REGISTER, SPILL_SLOT };

/* A cell is one dword of a slot. Lanes are numbered on through all lane registers. */
typedef struct lane_plan {
    const uint32_t *first_cell; /* per frame object and one more */
    const uint32_t *lane_of;    /* per cell */
    uint32_t num_lanes;
} lane_plan;

/* Adds ordinary spills for the callee-saved SGPRs that a callable function writes. */
void spill_callee_saved(gcn_function *fn, gcn_arena *scratch);
/* Gives each cell a lane, which it shares only with cells that are never live together with it. */
lane_plan plan_lanes(gcn_function *fn, gcn_arena *scratch);
/* Replaces the spills by accesses to their lanes, and removes their slots. */
void rewrite_spills(gcn_function *fn, const lane_plan *plan, bool extend_liveness,
                    gcn_arena *scratch);

static inline bool is_sgpr_spill(const gcn_instr *instr) {
    const uint64_t both = GCN_OP_SPILL | GCN_OP_SALU;
    return (instr->opcode->flags & both) == both && instr->opcode->num_operands == 2;
}

static inline bool is_restore(const gcn_instr *spill) {
    return spill->opcode->num_defs > 0;
}

static inline bool returns(const gcn_block *block) {
    for (uint32_t i = block->num_instrs; i-- > 0;)
        if (!(block->instrs[i]->opcode->flags & GCN_OP_DEBUG))
            return (block->instrs[i]->opcode->flags & GCN_OP_RETURN) != 0;
    return false;
}

/* Where code goes that is to run last in a block. */
static inline uint32_t first_terminator(const gcn_block *block) {
    uint32_t index = 0;
    while (index < block->num_instrs && !(block->instrs[index]->opcode->flags & GCN_OP_TERMINATOR))
        index++;
    return index;
}

void insert_instrs(gcn_function *fn, uint32_t block, uint32_t index, const gcn_instr_vector *added,
                   gcn_arena *scratch);

#endif
