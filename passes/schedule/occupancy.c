/* Chooses the occupancy: weighs waves against the latency that more registers would hide.
 *
 * It schedules for the most waves first, and then for one fewer at a time. Only the regions whose
 * stalls matter are scheduled again, and only while a bound says that fewer waves could win. */
#include "plan.h"
#include "search.h"

#include <gcnpipe/cost.h>

#include <math.h>

/* A schedule that fills the limit leaves tuples no room, and the allocator then has to move them
 * about. That is what it is taken to cost, as a factor of the cycles. */
static const double MOVES_WHEN_FULL = 1.02;

static bool is_faster(const timed_order *a, const timed_order *b) {
    return a->cycles < b->cycles - b->cycles / 256;
}

static bool has_stalls(const region_plan *region, const timed_order *timed) {
    return timed->cycles > region->unstalled + region->unstalled / 256;
}

/* Improves `best` from one base order. Returns whether registers were short. */
static bool try_base_order(const plan *self, const region_plan *region, const timed_order *base,
                           regs limit, timed_order *best) {
    /* The headroom is given only where the base order spills anyway. */
    static const struct {
        uint32_t prefetch_percent;
        int32_t headroom;
    } TRIES[] = {{125, 8}, {400, 16}, {200, 24}, {60, 4}, {90, 12}, {30, 2}};
    bool spills = base->peak.vector > plan_limit(self, self->budget->waves.min).vector;
    uint32_t tries = self->effort > 1 ? (uint32_t)GCN_COUNT_OF(TRIES) : 2U + spills;
    bool register_bound = false;
    for (uint32_t i = 0; i < tries && has_stalls(region, best); i++) {
        latency_options options = {
            limit, {.vector = spills ? TRIES[i].headroom : 0}, TRIES[i].prefetch_percent};
        latency_result result = hide_latency(region->graph, base->order, &options, self->scratch);
        timed_order found = {.cycles = result.cycles};
        register_bound |= result.register_bound;
        if (is_faster(&found, best))
            found = plan_add_spill_cycles(self, region->graph, result.order, result.cycles);
        if (is_faster(&found, best)) {
            found.order = order_copy(region->graph, result.order, self->arena);
            *best = found;
        }
        gcn_arena_reset(self->scratch);
    }
    return register_bound;
}

/* A region that no order lets fit the limit may use what its lowest-pressure order does. */
static bool is_within(const region_plan *region, const timed_order *timed, regs limit) {
    return regs_fit(timed->peak, regs_max(limit, region->min_pressure.peak));
}

static timed_order fastest_within(const plan *self, region_plan *region, regs limit) {
    timed_order best = region->current;
    bool input_fits = is_within(region, &region->input, limit);
    if (input_fits && !is_faster(&best, &region->input))
        best = region->input;
    region->register_bound = try_base_order(self, region, &region->min_pressure, limit, &best);
    if (region->min_pressure.order != region->input.order) {
        if (input_fits)
            region->register_bound |= try_base_order(self, region, &region->input, limit, &best);
        else
            region->register_bound = true;
    }
    return best;
}

static bool could_gain(const region_plan *region) {
    return !region->keeps_order && region->register_bound && has_stalls(region, &region->current);
}

static void reschedule_within(const plan *self, region_plan *region, regs limit) {
    if (could_gain(region))
        region->current = fastest_within(self, region, limit);
}

static double elapsed_now(const plan *self) {
    double elapsed = self->all.fixed_cycles;
    for (const region_plan *region = self->regions; region < self->regions + self->all.count;
         region++)
        elapsed += region->frequency * (double)region->current.cycles;
    return elapsed;
}

static double stall_of(const region_plan *region) {
    return region->frequency * (double)(region->current.cycles - region->unstalled);
}

static bool matters(const region_plan *region, double elapsed) {
    return could_gain(region) && stall_of(region) > gcn_policy_get()->noise * elapsed;
}

static uint32_t waves_that_count(const plan *self, uint32_t waves) {
    return gcn_resident_waves(self->budget->target, &self->groups,
                              waves < self->counted_waves ? waves : self->counted_waves);
}

static double cycles_at(const plan *self, double elapsed, uint32_t waves) {
    return gcn_cost_at_waves(fmax(elapsed, self->busiest), self->busiest,
                             waves_that_count(self, waves));
}

/* The cycles that `fewer` waves must stay below, to replace a schedule of `cycles` at `waves`. */
static double cycles_to_beat(const plan *self, double cycles, uint32_t waves, uint32_t fewer) {
    const bool loses = waves_that_count(self, fewer) < waves_that_count(self, waves);
    return cycles * (1 - (loses ? gcn_policy_get()->margin : gcn_policy_get()->noise));
}

/* What the function would take if the regions that matter never stalled. */
static double least_elapsed(const plan *self) {
    double elapsed = elapsed_now(self), least = elapsed;
    for (region_plan *region = self->regions; region < self->regions + self->all.count; region++)
        least -= matters(region, elapsed) ? stall_of(region) : 0;
    return least;
}

static void choose_current(plan *self) {
    for (uint32_t i = 0; i < self->all.count; i++)
        self->regions[i].chosen = self->regions[i].current;
}

/* What latency hiding may use without causing moves. */
static regs roomy_limit(const plan *self, uint32_t waves) {
    regs limit = plan_working_limit(self, waves);
    limit.vector -= self->tight ? 2 + limit.vector / 12 : 0;
    return limit;
}

typedef struct choice {
    double cycles;
    uint32_t waves;
} choice;

/* Schedules the regions that matter within `limit`, and chooses the result if that is better.
 * Returns false if it cannot be, however much latency is hidden. */
static bool try_limit(plan *self, choice *best, uint32_t waves, regs limit, double factor) {
    const double to_beat = cycles_to_beat(self, best->cycles, best->waves, waves);
    if (factor * cycles_at(self, least_elapsed(self), waves) >= to_beat)
        return false;
    const double elapsed = elapsed_now(self);
    for (region_plan *region = self->regions; region < self->regions + self->all.count; region++)
        if (matters(region, elapsed))
            reschedule_within(self, region, limit);
    const double cycles = factor * cycles_at(self, elapsed_now(self), waves);
    if (cycles < to_beat) {
        choose_current(self);
        *best = (choice){cycles, waves};
    }
    return true;
}

static void schedule_all_within(plan *self, regs limit) {
    for (region_plan *region = self->regions; region < self->regions + self->all.count; region++) {
        region->current = region->min_pressure;
        region->register_bound = true;
        if (is_within(region, &region->input, limit) &&
            !is_faster(&region->min_pressure, &region->input))
            region->current = region->input;
        reschedule_within(self, region, limit);
    }
    choose_current(self);
}

void plan_hide_latency(plan *self, gcn_range range) {
    schedule_all_within(self, roomy_limit(self, range.max));
    choice best = {cycles_at(self, elapsed_now(self), range.max), range.max};
    for (uint32_t waves = range.max; waves && waves >= range.min; waves--) {
        if (waves < range.max && !try_limit(self, &best, waves, roomy_limit(self, waves), 1))
            return;
        if (self->tight)
            try_limit(self, &best, waves, plan_working_limit(self, waves), MOVES_WHEN_FULL);
    }
}
