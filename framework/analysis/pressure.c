/* Register pressure at every instruction. */
#include "analysis/equal.h"
#include "analysis/live_walk.h"

/* Fills in `at` and `before`, and returns the block's peak. A bundle's members share its figure. */
static gcn_pressure measure_block(live_walk *walk, const gcn_block *block, gcn_pressure *at,
                                  gcn_pressure *before) {
    gcn_pressure peak = before[0] = walk->pressure;
    for (uint32_t i = 0; i < block->num_instrs;) {
        live_walk_read(walk);
        live_walk_write(walk);
        pressure_raise(&peak, &walk->most);
        for (uint32_t end = i + live_step_at(block, i).count; i < end; i++)
            at[i] = before[i + 1] = walk->most;
        before[i] = walk->pressure;
    }
    return peak;
}

static size_t count_instrs(const gcn_function *fn) {
    size_t count = 0;
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
        count += gcn_function_block(fn, id)->num_instrs;
    return count;
}

static const void *compute_pressures(gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    const gcn_liveness *liveness = gcn_liveness_of(fn);
    gcn_pressures *pressures = GCN_NEW(arena, gcn_pressures, 1);
    gcn_pressure *of_block = GCN_NEW(arena, gcn_pressure, num_blocks);
    gcn_pressure **at = GCN_NEW(arena, gcn_pressure *, num_blocks + 1);
    gcn_pressure **before = GCN_NEW(arena, gcn_pressure *, num_blocks + 1);
    at[0] = GCN_NEW(arena, gcn_pressure, count_instrs(fn));
    before[0] = GCN_NEW(arena, gcn_pressure, count_instrs(fn) + num_blocks);
    live_walk walk;
    live_walk_init(&walk, fn, gcn_budget_of(fn)->reserved, gcn_arena_create(arena));
    for (uint32_t id = 0; id < num_blocks; id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        at[id + 1] = at[id] + block->num_instrs;
        before[id + 1] = before[id] + block->num_instrs + 1;
        live_walk_enter(&walk, block, liveness->live_in[id], liveness->live_out[id]);
        of_block[id] = measure_block(&walk, block, at[id], before[id]);
        live_walk_leave(&walk, liveness->live_out[id]);
        pressure_raise(&pressures->peak, &of_block[id]);
    }
    gcn_arena_free(walk.arena);
    pressures->of_block = of_block;
    pressures->at = (const gcn_pressure *const *)at;
    pressures->before = (const gcn_pressure *const *)before;
    return pressures;
}

/* The figures of all blocks lie end to end. */
static bool same_figures(const gcn_pressure *const *a, const gcn_pressure *const *b,
                         uint32_t num_blocks) {
    size_t count = a[num_blocks] - a[0];
    return b[0] + count == b[num_blocks] && SAME_ITEMS(a[0], b[0], count);
}

static bool same_pressures(const gcn_function *fn, const void *left, const void *right) {
    const gcn_pressures *a = left, *b = right;
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    return same_figures(a->at, b->at, num_blocks) && same_figures(a->before, b->before, num_blocks);
}

const gcn_pressures *gcn_pressures_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, 0, "pressure", compute_pressures,
                                          same_pressures};
    return gcn_analysis_get(fn, &analysis);
}
