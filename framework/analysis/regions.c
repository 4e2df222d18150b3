/* The runs of instructions that may be reordered. */
#include "analysis/equal.h"

#include <gcnpipe/analysis.h>

static bool mask_clobbers(const gcn_regmask *mask, gcn_span pieces) {
    for (uint32_t unit = pieces.first; unit < pieces.first + pieces.count; unit++)
        if (unit < GCN_UNIT_LIMIT && !gcn_bits_test(mask->preserved, unit))
            return true;
    return false;
}

bool gcn_instr_writes(const gcn_instr *instr, gcn_span pieces) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (gcn_operand_writes(operand) && gcn_spans_overlap(gcn_operand_span(operand), pieces))
            return true;
        if (operand->kind == GCN_OPERAND_REGMASK && mask_clobbers(operand->regmask, pieces))
            return true;
    }
    return false;
}

/* A SCHED_BARRIER's mask names the kinds of instruction that may cross it. */
static bool lets_nothing_cross(const gcn_instr *instr) {
    return instr->num_operands == 1 && instr->operands[0].kind == GCN_OPERAND_IMM &&
           instr->operands[0].imm == 0 && strcmp(instr->opcode->name, "SCHED_BARRIER") == 0;
}

bool gcn_instr_is_boundary(const gcn_function *fn, const gcn_instr *instr) {
    const uint64_t fixed = GCN_OP_BOUNDARY | GCN_OP_TERMINATOR | GCN_OP_CALL | GCN_OP_UNKNOWN;
    return (instr->opcode->flags & fixed) || lets_nothing_cross(instr) ||
           gcn_instr_writes(instr, gcn_function_target(fn)->exec);
}

static bool is_bundled(const gcn_block *block, uint32_t index) {
    return (block->instrs[index]->flags & GCN_INSTR_BUNDLED) ||
           (index + 1 < block->num_instrs && (block->instrs[index + 1]->flags & GCN_INSTR_BUNDLED));
}

static const void *compute_regions(gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    const gcn_opcode *phi = gcn_opcode_find(gcn_function_target(fn), "PHI");
    uint32_t *first_of_block = GCN_NEW(arena, uint32_t, num_blocks + 1);
    GCN_VECTOR(gcn_region) list = {0};
    for (uint32_t id = 0; id < num_blocks; id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        uint32_t begin = 0;
        for (uint32_t i = 0; i <= block->num_instrs; i++) {
            if (i < block->num_instrs && block->instrs[i]->opcode != phi && !is_bundled(block, i) &&
                !gcn_instr_is_boundary(fn, block->instrs[i]))
                continue;
            if (begin < i)
                GCN_PUSH(arena, &list, (gcn_region){id, begin, i});
            begin = i + 1;
        }
        first_of_block[id + 1] = list.count;
    }
    gcn_regions *regions = GCN_NEW(arena, gcn_regions, 1);
    *regions = (gcn_regions){list.items, list.count, first_of_block};
    return regions;
}

static bool same_regions(const gcn_function *fn, const void *left, const void *right) {
    (void)fn;
    const gcn_regions *a = left, *b = right;
    return a->count == b->count && SAME_ITEMS(a->regions, b->regions, a->count);
}

const gcn_regions *gcn_regions_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, 0, "regions", compute_regions,
                                          same_regions};
    return gcn_analysis_get(fn, &analysis);
}
