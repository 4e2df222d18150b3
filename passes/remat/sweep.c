/* A sweep over the slots in layout order. At each one that is over the limit, it applies the plans
 * that cost the fewest cycles per register freed and per slot relieved, until it fits. */
#include "sweep.h"

#include "legality.h"
#include "plan.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS_PER_SLOT = 400, /* with STEPS_AT_LEAST, the bound on the work on one draft */
    STEPS_AT_LEAST = 1 << 20,
    SLOTS_SKIPPED = 24 /* after one at which nothing more could be freed */
};

/* What a copy costs beside its cycles, so that of equally cheap plans the shorter wins. */
static const double CYCLES_PER_COPY = 1;

/* A register that may be live at the slot of the sweep. */
typedef struct candidate {
    uint32_t vreg;
    double cost;
} candidate;

typedef struct sweep {
    draft *code;
    excess at;
    uint32_t *over_before; /* per slot, how many earlier ones were over the limit at first */
    GCN_VECTOR(candidate) candidates;
    GCN_VECTOR(bool) is_candidate; /* per virtual register */
    gcn_id_vector changed;
    remat_plan plan;
    uint32_t applied;
} sweep;

static int32_t excess_at(const sweep *self, uint32_t slot) {
    return self->code->pressure[self->at.bank][slot] - self->at.limits[self->at.bank];
}

static bool out_of_steps(const draft *self) {
    return self->steps > STEPS_AT_LEAST + (uint64_t)STEPS_PER_SLOT * self->numbering->count;
}

static void add_candidate(sweep *self, uint32_t vreg) {
    draft *code = self->code;
    while (self->is_candidate.count <= vreg)
        GCN_PUSH(code->arena, &self->is_candidate, false);
    if (self->is_candidate.items[vreg] || bank_of(code, vreg) != self->at.bank)
        return;
    self->is_candidate.items[vreg] = true;
    GCN_PUSH(code->arena, &self->candidates, (candidate){vreg, 0});
}

/* The first and the last slot at which a piece that could be computed again is live. */
static gcn_interval extent_of(draft *self, uint32_t vreg) {
    gcn_interval extent = {GCN_NONE, 0};
    GCN_FOR_EACH_PIECE (id, gcn_function_vreg(self->fn, vreg)) {
        gcn_live_range range =
            pure_def(self, id) != GCN_NONE ? range_of(self, id) : (gcn_live_range){0};
        if (range.count && range.items[0].first < extent.first)
            extent.first = range.items[0].first;
        if (range.count && range.items[range.count - 1].last > extent.last)
            extent.last = range.items[range.count - 1].last;
    }
    return extent;
}

/* Costs */

static uint32_t count_over_limit(const sweep *self, uint32_t first, uint32_t last) {
    return first <= last ? self->over_before[last + 1] - self->over_before[first] : 0;
}

/* How many slots over the limit, from the sweep's on, the plan frees its register at. */
static double slots_relieved(const sweep *self) {
    const remat_plan *plan = &self->plan;
    double relieved = 0;
    GCN_FOR_EACH_PIECE (id, gcn_function_vreg(self->code->fn, plan->vreg)) {
        gcn_live_range range = range_of(self->code, id);
        if (!gcn_live_range_contains(range, self->at.slot))
            continue;
        for (const gcn_interval *part = range.items; part < range.items + range.count; part++)
            relieved += count_over_limit(
                self, part->first > self->at.slot ? part->first : self->at.slot, part->last);
        break;
    }
    for (uint32_t i = 0; i < plan->uses.count; i++) {
        const late_use *user = &plan->uses.items[i];
        bool is_last_of_copy = i + 1 == plan->uses.count || user[1].copy_slot != user->copy_slot;
        if (is_last_of_copy && user->copy_slot > self->at.slot)
            relieved -= count_over_limit(self, user->copy_slot, user->slot);
    }
    return fmax(1, relieved);
}

/* Makes a plan, and returns its cycles per register and slot relieved; infinite if it is no use. */
static double cost_of(sweep *self, uint32_t vreg) {
    const remat_plan *plan = &self->plan;
    if (!plan_remat(self->code, &self->at, vreg, &self->plan) ||
        (!self->at.is_required && plan->cycles > plan->spill_cycles))
        return INFINITY;
    double gain = fmin(plan->freed - plan->chain.growth, excess_at(self, self->at.slot));
    return (fmax(0, plan->cycles) + CYCLES_PER_COPY * plan->copies) / (gain * slots_relieved(self));
}

static int by_cost(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return (a->vreg > b->vreg) - (a->vreg < b->vreg);
}

/* Sorts the candidates by cost, and drops those that the sweep has passed. */
static void rank_candidates(sweep *self) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->candidates.count; i++) {
        uint32_t vreg = self->candidates.items[i].vreg;
        gcn_interval extent = extent_of(self->code, vreg);
        self->is_candidate.items[vreg] = extent.first != GCN_NONE && extent.last >= self->at.slot;
        if (self->is_candidate.items[vreg])
            self->candidates.items[kept++] =
                (candidate){vreg, extent.first <= self->at.slot ? cost_of(self, vreg) : INFINITY};
    }
    self->code->steps += self->candidates.count;
    self->candidates.count = kept;
    if (kept)
        qsort(self->candidates.items, kept, sizeof(candidate), by_cost);
}

/* Applies plans in order of cost. One whose cost has risen meanwhile waits for the next ranking. */
static bool apply_cheapest(sweep *self) {
    uint32_t applied = self->applied;
    for (uint32_t i = 0; i < self->candidates.count && excess_at(self, self->at.slot) > 0; i++) {
        candidate next = self->candidates.items[i];
        if (next.cost == INFINITY)
            break;
        if (cost_of(self, next.vreg) > 2 * next.cost)
            continue;
        apply_plan(self->code, &self->plan, &self->changed);
        self->applied++;
    }
    while (self->changed.count)
        add_candidate(self, self->changed.items[--self->changed.count]);
    return self->applied > applied;
}

static bool reduce_at(sweep *self, uint32_t slot) {
    self->at.slot = slot;
    while (excess_at(self, slot) > 0) {
        rank_candidates(self);
        if (!apply_cheapest(self) || out_of_steps(self->code))
            break;
    }
    return excess_at(self, slot) <= 0;
}

/* The sweep */

typedef struct range_start {
    uint32_t slot, vreg;
} range_start;

typedef GCN_VECTOR(range_start) start_vector;

static int by_slot(const void *left, const void *right) {
    const range_start *a = left, *b = right;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return (a->vreg > b->vreg) - (a->vreg < b->vreg);
}

/* The registers that are live at some slot over the limit, in the order of their ranges. */
static start_vector list_range_starts(sweep *self) {
    draft *code = self->code;
    start_vector list = {0};
    for (uint32_t vreg = 0; vreg < gcn_function_num_vregs(code->fn); vreg++) {
        if (bank_of(code, vreg) != self->at.bank)
            continue;
        gcn_interval extent = extent_of(code, vreg);
        if (count_over_limit(self, extent.first, extent.last))
            GCN_PUSH(code->arena, &list, (range_start){extent.first, vreg});
    }
    if (list.count)
        qsort(list.items, list.count, sizeof(range_start), by_slot);
    return list;
}

/* Fills in `over_before`, and returns the slot with the highest pressure. */
static uint32_t find_excess(sweep *self) {
    uint32_t worst = 0;
    self->over_before = GCN_NEW(self->code->arena, uint32_t, self->code->numbering->count + 1);
    for (uint32_t slot = 0; slot < self->code->numbering->count; slot++) {
        self->over_before[slot + 1] = self->over_before[slot] + (excess_at(self, slot) > 0);
        worst = excess_at(self, slot) > excess_at(self, worst) ? slot : worst;
    }
    return worst;
}

/* Returns the slot at which a required limit could not be met, or GCN_NONE. */
static uint32_t run_sweep(sweep *self) {
    draft *code = self->code;
    uint32_t worst = find_excess(self);
    if (excess_at(self, worst) <= 0)
        return GCN_NONE;
    start_vector starts = list_range_starts(self);
    for (uint32_t slot = 0, next = 0; slot < code->numbering->count; slot++) {
        if (excess_at(self, slot) <= 0)
            continue;
        while (next < starts.count && starts.items[next].slot <= slot)
            add_candidate(self, starts.items[next++].vreg);
        if (!out_of_steps(code) && reduce_at(self, slot))
            continue;
        if (self->at.is_required)
            return slot;
        slot += SLOTS_SKIPPED;
    }
    return GCN_NONE;
}

sweep_result reduce_pressure(draft *self, const pressure_goal *goal) {
    sweep_result result = {0};
    /* VGPRs first: their copies may extend the ranges of SGPRs, and never the other way round. */
    for (uint32_t bank = BANKS; bank-- > 0;) {
        sweep search = {
            .code = self,
            .at = {.bank = bank, .limits = goal->limits, .is_required = goal->required[bank]}};
        uint32_t slot = run_sweep(&search);
        result.applied += search.applied;
        if (slot != GCN_NONE)
            return (sweep_result){result.applied, true, bank, block_at(self, slot),
                                  self->pressure[bank][slot]};
    }
    return result;
}
