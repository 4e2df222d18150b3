/* Where the function needs M0 for itself. */
#include "lds.h"

#include <string.h>

/* The pseudos that index VGPRs are said to read M0, as they set only some of its bits. They look
 * at no others, and the shared liveness would have M0 live from the entry to the last of them. */
static bool reads_m0(const gcn_instr *instr, gcn_span m0) {
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (gcn_spans_overlap(gcn_operand_span(&instr->operands[i]), m0) &&
            gcn_instr_reads_operand(instr, i))
            return !strstr(instr->opcode->name, "_GPR_IDX_B32_");
    return false;
}

/* One sweep from the last block to the first. Returns whether M0 is live at more places now. */
static bool propagate(gcn_function *fn, m0_use *use) {
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    const gcn_span m0 = gcn_function_target(fn)->m0;
    bool has_grown = false;
    for (uint32_t slot = numbering->count; slot-- > 0;) {
        const gcn_slot *at = &numbering->slots[slot];
        bool is_live = false;
        if (at->instr) {
            const bool writes = gcn_instr_writes(at->instr, m0);
            use->is_written |= writes;
            is_live = reads_m0(at->instr, m0) || (use->is_live[slot + 1] && !writes);
        } else {
            const gcn_block *block = gcn_function_block(fn, at->block);
            for (uint32_t i = 0; i < block->num_successors; i++)
                is_live |= use->is_live[numbering->first_of_block[block->successors[i].block]];
        }
        has_grown |= is_live && !use->is_live[slot];
        use->is_live[slot] = is_live;
    }
    return has_grown;
}

m0_use m0_use_of(gcn_function *fn, gcn_arena *arena) {
    m0_use use = {.is_live = GCN_NEW(arena, bool, gcn_numbering_of(fn)->count)};
    while (propagate(fn, &use))
        continue;
    return use;
}
