/* Planning a move: which readers get copies, where those go, and what they cost. */
#include "move.h"
#include "rules.h"

#include <stdlib.h>

/* The first point from which a reader may run after the shortage without passing the writer. It is
 * judged in reverse post-order, which can only take in too many. */
typedef struct horizon {
    uint32_t position, point;
} horizon;

static horizon horizon_of(const model *self, uint32_t at, uint32_t writer) {
    const gcn_loops *loops = self->loops;
    uint32_t block = self->points[at].block;
    horizon from = {self->cfg->position[block], at};
    for (uint32_t loop = loops->innermost[block];
         loop != GCN_NONE && !loop_contains(loops, loop, block_of(self, writer));
         loop = loops->loops[loop].parent)
        from = (horizon){self->cfg->position[loops->loops[loop].header], 0};
    return from;
}

static bool is_beyond(const model *self, horizon from, const node *reader) {
    uint32_t position = self->cfg->position[self->points[reader->point].block];
    if (position != from.position)
        return position > from.position;
    return reader->point + !reader->is_copy > from.point;
}

static int by_point(const void *left, const void *right) {
    const customer *a = left, *b = right;
    if (a->point != b->point)
        return a->point < b->point ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void sort_customers(move *plan) {
    customer *list = plan->customers.items;
    if (plan->customers.count < 2)
        return;
    qsort(list, plan->customers.count, sizeof *list, by_point);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < plan->customers.count; i++)
        if (list[i].node != list[kept - 1].node)
            list[kept++] = list[i];
    plan->customers.count = kept;
}

/* Returns whether every reader of the pieces that it frees is a customer. */
static bool find_customers(model *self, const shortage *need, move *plan) {
    bool all = true;
    FOR_EACH_PIECE (id, gcn_function_vreg(self->fn, plan->vreg)) {
        uint32_t writer = sole_writer(self, id);
        if (!writer || !(traits_of(self, writer) & TRAIT_PURE))
            continue;
        if (!range_contains(range_of(self, id), need->point)) {
            all &= !self->pieces.items[id].readers;
            continue;
        }
        plan->freed++;
        horizon from = horizon_of(self, need->point, writer);
        FOR_EACH_NODE (self, reader, self->pieces.items[id].readers) {
            const node *user = &self->nodes.items[reader];
            if (is_beyond(self, from, user))
                GCN_PUSH(self->arena, &plan->customers, (customer){reader, user->point, 0});
            else
                all = false;
            self->steps++;
        }
    }
    sort_customers(plan);
    return all;
}

/* Extends the recipe by what one customer reads of the register. */
static bool serve(model *self, const shortage *need, move *plan, const customer *user) {
    const gcn_instr *instr = self->nodes.items[user->node].instr;
    FOR_EACH_OPERAND (read, instr) {
        if (!read->count || read->vreg != plan->vreg)
            continue;
        FOR_EACH_PIECE (id, read) {
            uint32_t writer = sole_writer(self, id);
            if (!self->pieces.items[id].num_writers)
                continue;
            if (!writer || !copy_serves(self, writer, user->node, read) ||
                !node_dominates(self, writer, user->point) ||
                !recipe_add(self, need, &plan->recipe, id, plan->freed))
                return false;
        }
    }
    return true;
}

static uint32_t traits_of_recipe(model *self, const recipe *steps) {
    uint32_t traits = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        traits |= traits_of(self, steps->nodes[i]);
    return traits;
}

/* The last point, from `at` back to `first`, at which the recipe can go; or GCN_NONE. */
static uint32_t latest_site(model *self, const recipe *steps, uint32_t first, uint32_t at) {
    bool writes_scc = traits_of_recipe(self, steps) & TRAIT_WRITES_SCC;
    while (self->points[at].closed || (writes_scc && self->points[at].scc_live)) {
        if (at-- <= first)
            return GCN_NONE;
        self->steps++;
    }
    for (uint32_t i = 0; i < steps->count; i++)
        if (!node_dominates(self, steps->nodes[i], at) || !may_copy_to(self, steps->nodes[i], at))
            return GCN_NONE;
    return at < first ? GCN_NONE : at;
}

/* Customers under one exec mask share a copy, unless the shortage lies between them. */
static bool choose_sites(model *self, const shortage *need, move *plan) {
    uint32_t previous = GCN_NONE;
    for (uint32_t i = 0; i < plan->customers.count; i++) {
        customer *user = &plan->customers.items[i];
        uint32_t first = self->points[user->point].segment;
        bool after = user->point + !self->nodes.items[user->node].is_copy > need->point;
        if (after && first <= need->point)
            first = need->point + 1;
        if (previous == GCN_NONE || previous < first)
            previous = latest_site(self, &plan->recipe, first, user->point);
        if (previous == GCN_NONE)
            return false;
        user->site = previous;
    }
    return true;
}

static void price_move(model *self, const shortage *need, move *plan, bool replaces_original) {
    const double *frequency = self->loops->frequency;
    double runs = 0;
    for (uint32_t i = 0; i < plan->customers.count; i++) {
        uint32_t site = plan->customers.items[i].site;
        if (i && site == plan->customers.items[i - 1].site)
            continue;
        runs += frequency[self->points[site].block];
        plan->sites++;
    }
    uint32_t root = plan->recipe.nodes[plan->recipe.count - 1];
    double original_runs = frequency[block_of(self, root)];
    plan->cycles = runs * plan->recipe.cycles -
                   (replaces_original ? original_runs * node_cycles(self, root) : 0);
    const gcn_opcode *reload = gcn_spill_opcode(self->target, GCN_BANK_BIT(need->bank), 1, true);
    double traffic =
        self->target->issue_cycles + (reload && need->bank == GCN_VGPR ? reload->busy : 0);
    plan->spill_cycles = (runs + original_runs) * traffic * (plan->freed - plan->recipe.growth);
}

bool move_plan(model *self, const shortage *need, uint32_t vreg, move *plan) {
    *plan = (move){.vreg = vreg, .customers = plan->customers};
    plan->customers.count = 0;
    bool replaces_original = find_customers(self, need, plan);
    for (uint32_t i = 0; i < plan->customers.count; i++)
        if (!serve(self, need, plan, &plan->customers.items[i]))
            return false;
    if (!plan->recipe.count || !choose_sites(self, need, plan) ||
        !recipe_inputs_hold(self, &plan->recipe))
        return false;
    price_move(self, need, plan, replaces_original);
    return true;
}
