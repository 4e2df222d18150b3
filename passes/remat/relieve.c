/* The search: a sweep over the points that frees, at each one over the limit, the registers that
 * give the most relief for their cycles. */
#include "relieve.h"

#include "move.h"
#include "rules.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS_PER_POINT = 400, /* with STEPS_AT_LEAST, the bound on the work on one model */
    STEPS_AT_LEAST = 1 << 20,
    POINTS_SKIPPED = 24 /* after one at which nothing more could be freed */
};

/* What a copy costs beside its cycles, so that of equally cheap plans the one with fewer wins. */
static const double CYCLES_PER_SITE = 1;

/* A register that may be live at the point of the sweep. */
typedef struct candidate {
    uint32_t vreg;
    double price;
} candidate;

typedef struct sweep {
    model *model;
    shortage need;
    bool required;
    uint32_t *crowded_before; /* per point, how many earlier ones were over the limit at first */
    GCN_VECTOR(candidate) candidates;
    GCN_VECTOR(bool) is_candidate; /* per virtual register */
    gcn_id_vector changed;
    move plan;
    uint32_t moves;
} sweep;

static int32_t excess_at(const sweep *self, uint32_t at) {
    return self->model->pressure[self->need.bank][at] - self->need.limits[self->need.bank];
}

static bool out_of_steps(const model *self) {
    return self->steps > STEPS_AT_LEAST + (uint64_t)STEPS_PER_POINT * self->num_points;
}

static void admit(sweep *self, uint32_t vreg) {
    model *m = self->model;
    while (self->is_candidate.count <= vreg)
        GCN_PUSH(m->arena, &self->is_candidate, false);
    if (self->is_candidate.items[vreg] || bank_of(m, vreg) != self->need.bank)
        return;
    self->is_candidate.items[vreg] = true;
    GCN_PUSH(m->arena, &self->candidates, (candidate){vreg, 0});
}

/* The first and the last point at which a piece that could be computed again is live. */
static interval extent_of(model *self, uint32_t vreg) {
    interval extent = {GCN_NONE, 0};
    FOR_EACH_PIECE (id, gcn_function_vreg(self->fn, vreg)) {
        uint32_t writer = sole_writer(self, id);
        live_range range = {0};
        if (writer && (traits_of(self, writer) & TRAIT_PURE))
            range = range_of(self, id);
        if (range.count && range.items[0].first < extent.first)
            extent.first = range.items[0].first;
        if (range.count && range.items[range.count - 1].last > extent.last)
            extent.last = range.items[range.count - 1].last;
    }
    return extent;
}

/* Prices */

static uint32_t crowded_within(const sweep *self, uint32_t first, uint32_t last) {
    return first <= last ? self->crowded_before[last + 1] - self->crowded_before[first] : 0;
}

/* The crowded points, from the sweep's on, at which the planned move frees its register. */
static double relief_of(const sweep *self) {
    const move *plan = &self->plan;
    double relief = 0;
    FOR_EACH_PIECE (id, gcn_function_vreg(self->model->fn, plan->vreg)) {
        live_range range = range_of(self->model, id);
        if (!range_contains(range, self->need.point))
            continue;
        for (const interval *part = range.items; part < range.items + range.count; part++)
            relief += crowded_within(
                self, part->first > self->need.point ? part->first : self->need.point, part->last);
        break;
    }
    for (uint32_t i = 0; i < plan->customers.count; i++) {
        const customer *user = &plan->customers.items[i];
        bool last_of_site = i + 1 == plan->customers.count || user[1].site != user->site;
        if (last_of_site && user->site > self->need.point)
            relief -= crowded_within(self, user->site, user->point);
    }
    return fmax(1, relief);
}

/* Plans a move, and returns its cycles per register and crowded point; infinite if it is no use. */
static double price_of(sweep *self, uint32_t vreg) {
    const move *plan = &self->plan;
    if (!move_plan(self->model, &self->need, vreg, &self->plan) ||
        (!self->required && plan->cycles > plan->spill_cycles))
        return INFINITY;
    double gain = fmin(plan->freed - plan->recipe.growth, excess_at(self, self->need.point));
    return (fmax(0, plan->cycles) + CYCLES_PER_SITE * plan->sites) / (gain * relief_of(self));
}

static int by_price(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->price != b->price)
        return a->price < b->price ? -1 : 1;
    return (a->vreg > b->vreg) - (a->vreg < b->vreg);
}

/* Sorts the candidates by price, and drops those that the sweep has passed. */
static void rank_candidates(sweep *self) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->candidates.count; i++) {
        uint32_t vreg = self->candidates.items[i].vreg;
        interval extent = extent_of(self->model, vreg);
        self->is_candidate.items[vreg] =
            extent.first != GCN_NONE && extent.last >= self->need.point;
        if (self->is_candidate.items[vreg])
            self->candidates.items[kept++] = (candidate){
                vreg, extent.first <= self->need.point ? price_of(self, vreg) : INFINITY};
    }
    self->model->steps += self->candidates.count;
    self->candidates.count = kept;
    if (kept)
        qsort(self->candidates.items, kept, sizeof(candidate), by_price);
}

/* Makes moves in order of price. One whose price has risen meanwhile waits for the next ranking. */
static bool make_moves(sweep *self) {
    uint32_t moves = self->moves;
    for (uint32_t i = 0; i < self->candidates.count && excess_at(self, self->need.point) > 0; i++) {
        candidate next = self->candidates.items[i];
        if (next.price == INFINITY)
            break;
        if (price_of(self, next.vreg) > 2 * next.price)
            continue;
        move_apply(self->model, &self->plan, &self->changed);
        self->moves++;
    }
    while (self->changed.count)
        admit(self, self->changed.items[--self->changed.count]);
    return self->moves > moves;
}

static bool relieve_point(sweep *self, uint32_t at) {
    self->need.point = at;
    while (excess_at(self, at) > 0) {
        rank_candidates(self);
        if (!make_moves(self) || out_of_steps(self->model))
            break;
    }
    return excess_at(self, at) <= 0;
}

/* The sweep */

typedef struct arrival {
    uint32_t point, vreg;
} arrival;

typedef GCN_VECTOR(arrival) arrival_vector;

static int by_point(const void *left, const void *right) {
    const arrival *a = left, *b = right;
    if (a->point != b->point)
        return a->point < b->point ? -1 : 1;
    return (a->vreg > b->vreg) - (a->vreg < b->vreg);
}

/* The registers that are live at some crowded point, in the order in which the sweep meets them. */
static arrival_vector list_arrivals(sweep *self) {
    model *m = self->model;
    arrival_vector list = {0};
    for (uint32_t vreg = 0; vreg < gcn_function_num_vregs(m->fn); vreg++) {
        if (bank_of(m, vreg) != self->need.bank)
            continue;
        interval extent = extent_of(m, vreg);
        if (crowded_within(self, extent.first, extent.last))
            GCN_PUSH(m->arena, &list, (arrival){extent.first, vreg});
    }
    if (list.count)
        qsort(list.items, list.count, sizeof(arrival), by_point);
    return list;
}

/* Counts the crowded points, and returns the most crowded one. */
static uint32_t survey_points(sweep *self) {
    uint32_t worst = 0;
    self->crowded_before = GCN_NEW(self->model->arena, uint32_t, self->model->num_points + 1);
    for (uint32_t at = 0; at < self->model->num_points; at++) {
        self->crowded_before[at + 1] = self->crowded_before[at] + (excess_at(self, at) > 0);
        worst = excess_at(self, at) > excess_at(self, worst) ? at : worst;
    }
    return worst;
}

/* Returns the point at which a required limit could not be met, or GCN_NONE. */
static uint32_t run_sweep(sweep *self) {
    model *m = self->model;
    uint32_t worst = survey_points(self);
    if (excess_at(self, worst) <= 0)
        return GCN_NONE;
    arrival_vector arrivals = list_arrivals(self);
    for (uint32_t at = 0, next = 0; at < m->num_points; at++) {
        if (excess_at(self, at) <= 0)
            continue;
        while (next < arrivals.count && arrivals.items[next].point <= at)
            admit(self, arrivals.items[next++].vreg);
        if (!out_of_steps(m) && relieve_point(self, at))
            continue;
        if (self->required)
            return at;
        at += POINTS_SKIPPED;
    }
    return GCN_NONE;
}

outcome relieve(model *self, const goal *aim) {
    outcome result = {0};
    /* VGPRs first: their copies may lengthen the lives of SGPRs, and never the other way round. */
    for (uint32_t bank = BANKS; bank-- > 0;) {
        sweep search = {.model = self,
                        .need = {.bank = bank, .limits = aim->limits},
                        .required = aim->required[bank]};
        uint32_t at = run_sweep(&search);
        result.moves += search.moves;
        if (at != GCN_NONE)
            return (outcome){result.moves, true, bank, self->points[at].block,
                             self->pressure[bank][at]};
    }
    return result;
}
