/* A block counts once for each trip of the loops around it, and less if LLVM knows it to be rare.
 */
#include "cost/frequency.h"

#include <math.h>

enum { GUESSED_TRIPS = 8, DEEPEST_GUESSED_LOOP = 4, MOST_RUNS = 1 << 20 };

/* LLVM's guesses go down to 1/32, and say nothing of a wave, which runs both sides if its lanes
 * disagree. A lower weight comes from __builtin_expect, a profile or a trap. */
static const double rare = 1.0 / 64;

static double probability_of(const gcn_edge *edge) {
    return edge->probability == GCN_NONE ? 1 : ldexp(edge->probability, -31);
}

static double edge_weight(const gcn_edge *edge) {
    return probability_of(edge) < rare ? rare : 1;
}

/* Per block, the share of the trips of its loop in which it runs. Every loop is left once. */
static double *reach_blocks(gcn_function *fn, const gcn_loops *loops, gcn_arena *arena) {
    const gcn_cfg *cfg = gcn_cfg_of(fn);
    double *reach = GCN_NEW(arena, double, gcn_function_num_blocks(fn));
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        const uint32_t id = cfg->order.items[i];
        const gcn_block *block = gcn_function_block(fn, id);
        reach[id] = i ? fmax(rare, reach[id]) : 1;
        for (const gcn_edge *edge = block->successors;
             edge < block->successors + block->num_successors; edge++) {
            const bool leaves = !gcn_loop_contains(loops, loops->innermost[id], edge->block);
            if (cfg->position[edge->block] > i)
                reach[edge->block] =
                    fmax(reach[edge->block], reach[id] * (leaves ? 1 : edge_weight(edge)));
        }
    }
    return reach;
}

/* The same if a wave took each branch as LLVM guesses that a lane does. */
static double *reach_by_guess(gcn_function *fn, const gcn_loops *loops, gcn_arena *arena) {
    const gcn_cfg *cfg = gcn_cfg_of(fn);
    const uint32_t *dominator = gcn_dominators_of(fn)->parent;
    double *reach = GCN_NEW(arena, double, gcn_function_num_blocks(fn));
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        const uint32_t id = cfg->order.items[i];
        const gcn_block *block = gcn_function_block(fn, id);
        reach[id] = i ? fmin(reach[dominator[id]], reach[id]) : 1;
        for (const gcn_edge *edge = block->successors;
             edge < block->successors + block->num_successors; edge++) {
            const bool leaves = !gcn_loop_contains(loops, loops->innermost[id], edge->block);
            if (cfg->position[edge->block] > i)
                reach[edge->block] += reach[id] * (leaves ? 1 : probability_of(edge));
        }
    }
    return reach;
}

/* `trips` may be NULL. */
static double *count_runs(gcn_function *fn, const gcn_loops *loops, const uint32_t *trips,
                          gcn_arena *arena) {
    double *of_loop = GCN_NEW(arena, double, loops->count);
    for (uint32_t i = 0; i < loops->count; i++) {
        const gcn_loop *loop = &loops->loops[i];
        const uint32_t guess = loop->depth <= DEEPEST_GUESSED_LOOP ? GUESSED_TRIPS : 1;
        const double entries = loop->parent == GCN_NONE ? 1 : of_loop[loop->parent];
        of_loop[i] = fmin(MOST_RUNS, entries * (trips && trips[i] ? trips[i] : guess));
    }
    double *runs = GCN_NEW(arena, double, gcn_function_num_blocks(fn));
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++)
        runs[block] = loops->innermost[block] == GCN_NONE ? 1 : of_loop[loops->innermost[block]];
    return runs;
}

void weigh_blocks(gcn_function *fn, gcn_loops *loops, gcn_arena *arena) {
    double *frequency = count_runs(fn, loops, constant_trips(fn, loops, arena), arena);
    const double *reach = reach_blocks(fn, loops, arena);
    double *by_guess = reach_by_guess(fn, loops, arena);
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
        by_guess[block] *= frequency[block];
        frequency[block] *= reach[block] ? reach[block] : 1; /* 0 if it is unreachable */
    }
    loops->frequency_by_guess = by_guess;
    loops->frequency = frequency;
    loops->frequency_by_depth = count_runs(fn, loops, NULL, arena);
}
