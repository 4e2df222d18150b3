/* Predecessors and the reverse post-order of blocks. */
#include "analysis/equal.h"

#include <gcnpipe/analysis.h>

static const gcn_ids *find_predecessors(const gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    gcn_id_vector *lists = GCN_NEW(arena, gcn_id_vector, num_blocks);
    for (uint32_t from = 0; from < num_blocks; from++) {
        const gcn_block *block = gcn_function_block(fn, from);
        for (uint32_t i = 0; i < block->num_successors; i++) {
            gcn_id_vector *list = &lists[block->successors[i].block];
            if (!list->count || list->items[list->count - 1] != from)
                GCN_PUSH(arena, list, from);
        }
    }
    gcn_ids *predecessors = GCN_NEW(arena, gcn_ids, num_blocks);
    for (uint32_t block = 0; block < num_blocks; block++)
        predecessors[block] = (gcn_ids){lists[block].items, lists[block].count};
    return predecessors;
}

static gcn_ids reverse_post_order(const gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    if (!num_blocks)
        return (gcn_ids){0};
    uint32_t *order = GCN_NEW(arena, uint32_t, num_blocks);
    uint32_t *stack = GCN_NEW(arena, uint32_t, num_blocks);
    uint32_t *next_edge = GCN_NEW(arena, uint32_t, num_blocks);
    bool *seen = GCN_NEW(arena, bool, num_blocks);
    uint32_t depth = 1, first = num_blocks;
    seen[0] = true;
    while (depth) {
        uint32_t top = stack[depth - 1];
        const gcn_block *block = gcn_function_block(fn, top);
        if (next_edge[top] == block->num_successors) {
            order[--first] = top;
            depth--;
            continue;
        }
        uint32_t successor = block->successors[next_edge[top]++].block;
        if (!seen[successor]) {
            seen[successor] = true;
            stack[depth++] = successor;
        }
    }
    return (gcn_ids){order + first, num_blocks - first};
}

static const void *compute_cfg(gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    gcn_ids order = reverse_post_order(fn, arena);
    uint32_t *position = GCN_NEW(arena, uint32_t, num_blocks);
    for (uint32_t block = 0; block < num_blocks; block++)
        position[block] = GCN_NONE;
    for (uint32_t i = 0; i < order.count; i++)
        position[order.items[i]] = i;
    gcn_cfg *cfg = GCN_NEW(arena, gcn_cfg, 1);
    *cfg = (gcn_cfg){find_predecessors(fn, arena), order, position};
    return cfg;
}

static bool same_cfg(const gcn_function *fn, const void *left, const void *right) {
    const gcn_cfg *a = left, *b = right;
    return same_id_lists(a->predecessors, b->predecessors, gcn_function_num_blocks(fn)) &&
           same_id_lists(&a->order, &b->order, 1);
}

const gcn_cfg *gcn_cfg_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, GCN_ANALYSIS_SHAPE_ONLY, "cfg",
                                          compute_cfg, same_cfg};
    return gcn_analysis_get(fn, &analysis);
}
