/* Setting each block's list of live physical registers. */
#include "ir/function.h"

typedef GCN_VECTOR(gcn_span) span_vector;

/* Some of LLVM's later passes look a lane mask up by its exact name, and would take it for dead if
 * it were listed by halves. */
static bool starts_lane_mask(const gcn_target *target, uint32_t unit) {
    if (gcn_unit_bank(target, unit) == GCN_SGPR)
        return (unit - target->banks[GCN_SGPR].first) % 2 == 0;
    return unit == target->vcc.first;
}

/* Of the special registers, LLVM tracks only vcc and scc. */
static bool is_tracked(const gcn_budget *budget, uint32_t unit) {
    const gcn_target *target = budget->target;
    gcn_span span = {unit, 1};
    if (gcn_unit_bank(target, unit) == GCN_SPECIAL)
        return gcn_spans_overlap(span, target->vcc) || gcn_spans_overlap(span, target->scc);
    return !gcn_bits_test(budget->reserved, unit);
}

/* The entry's list names the arguments, read or not, and liveness has no say on reserved units. */
static void keep_listed(const gcn_budget *budget, const gcn_block *block, bool is_entry,
                        uint64_t *listed, span_vector *list, gcn_arena *scratch) {
    for (uint32_t i = 0; i < block->num_liveins; i++) {
        gcn_span span = block->liveins[i];
        if (!is_entry && is_tracked(budget, span.first))
            continue;
        GCN_PUSH(scratch, list, span);
        for (uint32_t unit = span.first; unit < span.first + span.count; unit++)
            gcn_bits_set(listed, unit);
    }
}

static span_vector list_liveins(const gcn_function *fn, const gcn_budget *budget, uint32_t block,
                                gcn_ids live, gcn_arena *scratch) {
    uint64_t listed[GCN_UNIT_LIMIT / 64] = {0};
    span_vector list = {0};
    keep_listed(budget, gcn_function_block(fn, block), block == 0, listed, &list, scratch);
    uint32_t kept = list.count;
    for (uint32_t i = 0; i < live.count && live.items[i] < GCN_UNIT_LIMIT; i++) {
        uint32_t unit = live.items[i];
        if (gcn_bits_test(listed, unit) || !is_tracked(budget, unit))
            continue;
        gcn_span *last = list.count > kept ? &list.items[list.count - 1] : NULL;
        if (last && last->first + 1 == unit && starts_lane_mask(budget->target, last->first))
            last->count++;
        else
            GCN_PUSH(scratch, &list, (gcn_span){unit, 1});
    }
    return list;
}

void gcn_repair_liveins(gcn_function *fn) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    gcn_arena *scratch = gcn_arena_create(fn->private);
    const gcn_budget *budget = gcn_budget_of(fn);
    const gcn_liveness *liveness = gcn_liveness_of(fn);
    for (uint32_t block = 0; block < num_blocks; block++) {
        span_vector list = list_liveins(fn, budget, block, liveness->live_in[block], scratch);
        gcn_block_set_liveins(fn, block, list.items, list.count);
    }
    gcn_arena_free(scratch);
}
