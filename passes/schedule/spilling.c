/* Over the budget, the peak no longer tells orders apart: a value that is spilled anyway may live
 * as long as it likes, and what counts is to use it up while it is in its register. So the search
 * takes turns. It decides what to spill for an order, and then lowers the pressure of what is left,
 * which lets the next turn spill less. */
#include "spilling.h"

#include "descent.h"
#include "heuristics.h"
#include "order.h"
#include "traffic.h"

#include <string.h>

/* The reach of a descent, as in reduce.c, and by how much an idle turn may lower the capacity. */
enum { DEPTH = 8, GROUP = 16, DISTANCE = 128, JITTER = 4, TURNS_PER_EFFORT = 2 };
enum { STORE_WEIGHT = 2 }; /* in reloads */

typedef struct candidate {
    uint32_t *order;
    int64_t cost;
} candidate;

typedef struct searcher {
    const dag *graph;
    int32_t capacity;
    gcn_arena *arena, *scratch; /* `scratch` is reset after each trial */
    uint64_t random;
} searcher;

int64_t spilling_cost(const dag *graph, const uint32_t *order, int32_t capacity,
                      gcn_arena *scratch) {
    traffic moved = traffic_of(graph, order, capacity, scratch);
    return STORE_WEIGHT * moved.stores + moved.reloads + moved.parked;
}

static candidate rate(const searcher *self, const uint32_t *order) {
    candidate rated = {order_copy(self->graph, order, self->arena),
                       spilling_cost(self->graph, order, self->capacity, self->scratch)};
    gcn_arena_reset(self->scratch);
    return rated;
}

/* One turn. It is taken even if it is a little worse, which gets the search out of a rut. */
static void take_turn(searcher *self, candidate *run, uint32_t idle) {
    int32_t capacity = self->capacity - (idle ? (int32_t)(random_next(&self->random) % JITTER) : 0);
    dag view = traffic_view(self->graph, run->order, capacity, self->scratch);
    descent_options options = {
        .level = {order_pressure(&view, run->order, NULL, self->scratch).vector - DEPTH, 0},
        .weights = {1, 0},
        .group = GROUP << (idle % 3),
        .distance = DISTANCE << (idle % 3),
        .random = idle ? &self->random : NULL};
    descend(&view, run->order, &options, self->scratch);
    run->cost = spilling_cost(self->graph, run->order, self->capacity, self->scratch);
    gcn_arena_reset(self->scratch);
}

static void improve(searcher *self, candidate run, uint32_t turns, candidate *best) {
    int64_t least = run.cost;
    for (uint32_t turn = 0, idle = 0; turn <= turns && idle <= turns / 4; turn++) {
        if (turn)
            take_turn(self, &run, idle);
        idle = run.cost < least || !turn ? 0 : idle + 1;
        least = run.cost < least ? run.cost : least;
        if (run.cost < best->cost) {
            memcpy(best->order, run.order, self->graph->count * sizeof *run.order);
            best->cost = run.cost;
        }
    }
}

static candidate take_cheapest(candidate *list, uint32_t *count) {
    uint32_t cheapest = 0;
    for (uint32_t i = 1; i < *count; i++)
        cheapest = list[i].cost < list[cheapest].cost ? i : cheapest;
    candidate taken = list[cheapest];
    list[cheapest] = list[--*count];
    return taken;
}

void reduce_spilling(const dag *graph, uint32_t *order, int32_t capacity, uint32_t effort,
                     gcn_arena *scratch) {
    searcher self = {graph, capacity, scratch, gcn_arena_create(scratch), 0};
    candidate starts[3 + OPERAND_RULES];
    uint32_t count = 0;
    starts[count++] = rate(&self, order);
    starts[count++] = rate(&self, order_of_input(graph, self.scratch));
    starts[count++] = rate(&self, order_to_finish_values(graph, self.scratch));
    for (operand_rule rule = 0; rule < OPERAND_RULES; rule++)
        starts[count++] = rate(&self, order_depth_first(graph, rule, self.scratch));
    candidate best = {order, starts[0].cost};
    for (uint32_t tried = 0; count && tried < effort; tried++)
        improve(&self, take_cheapest(starts, &count), TURNS_PER_EFFORT * effort - 1, &best);
    gcn_arena_free(self.scratch);
}
