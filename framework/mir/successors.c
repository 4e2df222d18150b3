/* The successors of a block that does not list them, by the rule of LLVM's MIR parser. */
#include "mir/document.h"

/* Whether control may go on past the last instruction or bundle. */
static bool falls_through(const gcn_block *block) {
    for (uint32_t i = block->num_instrs; i-- > 0;) {
        const gcn_instr *instr = block->instrs[i];
        if (instr->opcode->flags & GCN_OP_NO_FALLTHROUGH)
            return false;
        if (!(instr->flags & GCN_INSTR_BUNDLED) && !(instr->opcode->flags & GCN_OP_DEBUG))
            break;
    }
    return true;
}

static void add_once(gcn_id_vector *blocks, uint32_t block, uint64_t *seen, gcn_arena *arena) {
    if (gcn_bits_test(seen, block))
        return;
    gcn_bits_set(seen, block);
    GCN_PUSH(arena, blocks, block);
}

gcn_id_vector mir_guess_successors(const gcn_function *fn, uint32_t block, uint64_t *seen,
                                   gcn_arena *arena) {
    const gcn_block *from = gcn_function_block(fn, block);
    gcn_id_vector guess = {0};
    for (uint32_t i = 0; i < from->num_instrs; i++) {
        const gcn_instr *instr = from->instrs[i];
        if (instr->flags & GCN_INSTR_BUNDLED)
            continue;
        for (uint32_t j = 0; j < instr->num_operands; j++)
            if (instr->operands[j].kind == GCN_OPERAND_BLOCK &&
                !text_ends_with(instr->opcode->name, "PHI"))
                add_once(&guess, instr->operands[j].block, seen, arena);
    }
    if (block + 1 < gcn_function_num_blocks(fn) && falls_through(from))
        add_once(&guess, block + 1, seen, arena);
    for (uint32_t i = 0; i < guess.count; i++)
        gcn_bits_clear(seen, guess.items[i]);
    return guess;
}
