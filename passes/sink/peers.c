/* Finds the join of each branch, in LLVM's structured control flow:
 *
 *     bb.0:  %saved = COPY $exec;  ...;  $exec = S_MOV_B64_term %taken
 *     bb.1:  ...
 *     bb.2:  $exec = S_OR_B64 $exec, %saved        the peer of bb.0 */
#include "peers.h"

enum { MOST_BLOCKS_BETWEEN = 32 };

static bool narrows_exec(gcn_function *fn, uint32_t block) {
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    for (uint32_t slot = gcn_end_slot(numbering, block);
         slot-- > numbering->first_of_block[block];) {
        const gcn_instr *instr = numbering->slots[slot].instr;
        if (!(instr->opcode->flags & GCN_OP_TERMINATOR))
            break;
        if (gcn_instr_changes_exec(gcn_function_target(fn), instr))
            return true;
    }
    return false;
}

/* The block that has saved the mask which an instruction writes to exec, or GCN_NONE. */
static uint32_t saver_of_mask(gcn_function *fn, const gcn_instr *restore) {
    GCN_FOR_EACH_OPERAND (mask, restore)
        if (gcn_operand_is_virtual(mask) && gcn_operand_reads(mask)) {
            const uint32_t def = gcn_sole_def(gcn_def_use_of(fn), mask->piece);
            return def == GCN_NONE ? def : gcn_numbering_of(fn)->slots[def].block;
        }
    return GCN_NONE;
}

/* The farthest successor; GCN_NONE if the block may end the wave or go back. */
static uint32_t farthest_successor(const gcn_function *fn, uint32_t id) {
    const gcn_block *block = gcn_function_block(fn, id);
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < block->num_successors; i++) {
        if (block->successors[i].block <= id)
            return GCN_NONE;
        farthest = block->successors[i].block > farthest ? block->successors[i].block : farthest;
    }
    return farthest ? farthest : GCN_NONE;
}

static bool is_entered_only_from(const gcn_cfg *cfg, uint32_t block, uint32_t first) {
    const gcn_ids predecessors = cfg->predecessors[block];
    for (uint32_t i = 0; i < predecessors.count; i++)
        if (predecessors.items[i] < first || predecessors.items[i] >= block)
            return false;
    return predecessors.count;
}

static uint32_t find_peer(gcn_function *fn, uint32_t top) {
    const gcn_block_scope *scopes = gcn_exec_scopes_of(fn)->blocks;
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    const bool is_divergent = narrows_exec(fn, top);
    uint32_t reach = top;
    for (uint32_t block = top + 1; block <= top + 1 + MOST_BLOCKS_BETWEEN; block++) {
        const uint32_t farthest = farthest_successor(fn, block - 1);
        if (farthest == GCN_NONE || !is_entered_only_from(gcn_cfg_of(fn), block, top))
            return GCN_NONE;
        reach = farthest > reach ? farthest : reach;
        const uint32_t body = scopes[block].body;
        const bool widens = body > numbering->first_of_block[block];
        const uint32_t saver =
            widens ? saver_of_mask(fn, numbering->slots[body - 1].instr) : GCN_NONE;
        if (reach == block && (is_divergent ? saver == top : !widens))
            return block;
        if (widens && (saver == GCN_NONE || saver <= top))
            return GCN_NONE;
    }
    return GCN_NONE;
}

const uint32_t *find_peers(gcn_function *fn, gcn_arena *arena) {
    uint32_t *peers = GCN_NEW(arena, uint32_t, gcn_function_num_blocks(fn));
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++)
        peers[block] =
            gcn_cfg_of(fn)->position[block] != GCN_NONE ? find_peer(fn, block) : GCN_NONE;
    return peers;
}
