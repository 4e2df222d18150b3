/* A function's limits, and the search for the most waves that it can reach. */
#include "plan.h"

#include "search.h"
#include "timing.h"

#include <gcnpipe/cost.h>
#include <gcnpipe/info.h>

#include <math.h>
#include <stdlib.h>

/* Where values are spilled, tuples need some VGPRs beyond the pressure to be placed. */
enum { SPILLING_SLACK = 2 };

static int32_t count_unreserved(const gcn_budget *budget, gcn_bank bank) {
    int32_t count = 0;
    for (uint32_t i = 0; i < budget->registers[bank]; i++)
        count += !gcn_bits_test(budget->reserved, budget->target->banks[bank].first + i);
    return count;
}

timed_order plan_add_spill_cycles(const plan *self, const dag *graph, const uint32_t *order,
                                  int64_t cycles) {
    regs peak = order_pressure(graph, order, NULL, self->scratch);
    const bool fits_agprs = peak.vector <= self->capacity + self->spare_agprs;
    const int64_t price = fits_agprs ? (int64_t)graph->issue_cycles : self->spill_cycles;
    if (peak.vector > self->capacity)
        cycles += price * spill_cost(graph, order, self->capacity, self->scratch);
    return (timed_order){order, peak, cycles};
}

static timed_order plan_time(const plan *self, const dag *graph, const uint32_t *order) {
    return plan_add_spill_cycles(self, graph, order, order_cycles(graph, order, self->scratch));
}

static region_plan plan_region(const plan *self, const dag *graph, double *busy) {
    const gcn_opcode *iglp = gcn_opcode_find(self->budget->target, "IGLP_OPT");
    region_plan region = {.graph = graph,
                          .frequency = gcn_loops_of(self->fn)->frequency[graph->region->block],
                          .keeps_order = graph->count < 2};
    for (const dag_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        region.unstalled += node_cycles(graph, node);
        busy[node->pipe] += region.frequency * node->busy;
        region.keeps_order |= node->instr->opcode == iglp;
    }
    region.input = plan_time(self, graph, order_of_input(graph, self->arena));
    region.min_pressure = region.chosen = region.input;
    gcn_arena_reset(self->scratch);
    return region;
}

static void set_limits(plan *self) {
    const gcn_budget *budget = self->budget;
    const gcn_span *whole_wave;
    self->whole_wave_vgprs = (int32_t)gcn_info_regs(self->fn, "wwmReservedRegs", &whole_wave);
    self->lane_vgprs = (int32_t)gcn_lane_vgprs(budget, (uint32_t)self->all.boundary_peak.scalar);
    self->unreserved =
        (regs){count_unreserved(budget, GCN_VGPR), count_unreserved(budget, GCN_SGPR),
               count_unreserved(budget, GCN_AGPR)};
    if (!budget->target->split_vector_files)
        self->unreserved.vector += self->unreserved.accumulator;
    self->capacity = plan_limit(self, budget->waves.min).vector - SPILLING_SLACK;
    self->spare_agprs = self->all.uses_accumulators ? 0 : (int32_t)gcn_spare_agprs(budget);
    self->spill_cycles = (int32_t)gcn_scratch_cycles(self->fn, budget->waves.min, 0);
    self->groups = (gcn_demand){.lds = budget->lds, .workgroup = budget->workgroup};
}

plan plan_create(gcn_function *fn, uint32_t effort, bool tight, gcn_arena *arena) {
    plan self = {.fn = fn,
                 .budget = gcn_budget_of(fn),
                 .arena = arena,
                 .scratch = gcn_arena_create(arena),
                 .effort = effort,
                 .tight = tight,
                 .all = dags_build(fn, arena)};
    set_limits(&self);
    double busy[GCN_PIPE_COUNT] = {0};
    regs peak = self.all.boundary_peak;
    self.regions = GCN_NEW(arena, region_plan, self.all.count);
    for (uint32_t i = 0; i < self.all.count; i++) {
        self.regions[i] = plan_region(&self, &self.all.dags[i], busy);
        peak = regs_max(peak, self.regions[i].input.peak);
    }
    for (uint32_t pipe = 0; pipe < GCN_PIPE_COUNT; pipe++)
        self.busiest = fmax(self.busiest, busy[pipe]);
    self.counted_waves =
        self.budget->lds_at_launch ? plan_waves(&self, peak) : self.budget->waves.max;
    return self;
}

/* Only matrix code can work in AGPRs; for any other they are a place to spill to. */
regs plan_limit(const plan *self, uint32_t waves) {
    const gcn_budget *budget = self->budget;
    const bool is_split = budget->target->split_vector_files;
    gcn_register_use use = {.agprs = is_split && self->all.uses_accumulators};
    use.vgprs = gcn_register_limit(budget, waves, GCN_VGPR, use);
    if (self->all.uses_accumulators || is_split)
        use.agprs = gcn_register_limit(budget, waves, GCN_AGPR, use);
    uint32_t vectors =
        is_split ? use.vgprs : gcn_vector_count(budget->target, use.vgprs, use.agprs);
    regs limit = {.vector = (int32_t)vectors - self->whole_wave_vgprs - self->lane_vgprs,
                  .scalar = (int32_t)gcn_register_limit(budget, waves, GCN_SGPR, use),
                  .accumulator = is_split ? (int32_t)use.agprs : 0};
    return regs_min(limit, self->unreserved);
}

/* llc lengthens lives for its memory clauses, and its allocator leaves holes between tuples. */
regs plan_working_limit(const plan *self, uint32_t waves) {
    regs limit = plan_limit(self, waves);
    regs slack = {.scalar = 4};
    if (!self->tight)
        slack = (regs){.vector = 3 + limit.vector / 8, .scalar = 6};
    return regs_sub(limit, slack);
}

/* SGPRs beyond the budget are spilled to lanes, so they cost no more waves than the budget does. */
uint32_t plan_waves(const plan *self, regs pressure) {
    uint32_t least = self->budget->waves.min, waves = self->budget->waves.max;
    int32_t sgprs = plan_limit(self, least).scalar;
    pressure.scalar = pressure.scalar < sgprs ? pressure.scalar : sgprs;
    while (waves > least && !regs_fit(pressure, plan_limit(self, waves)))
        waves--;
    return waves;
}

static int by_falling_pressure(const void *a, const void *b) {
    const region_plan *first = *(region_plan *const *)a, *second = *(region_plan *const *)b;
    int32_t left = first->min_pressure.peak.vector, right = second->min_pressure.peak.vector;
    return left != right ? (left < right) - (left > right) : (first > second) - (first < second);
}

/* The search knows only weighted counts. Over the budget it matters which bank spills, and tuples
 * decide only between orders that spill equally much. */
static bool spills_no_more(const plan *self, const region_plan *region, const uint32_t *order,
                           uint32_t waves) {
    gcn_pressure old =
        order_peak(self->fn, region->graph, region->min_pressure.order, self->scratch);
    gcn_pressure new = order_peak(self->fn, region->graph, order, self->scratch);
    return gcn_pressure_compare(self->budget, waves, &new, &old) <= 0;
}

static void reduce_region(const plan *self, region_plan *region, uint32_t waves) {
    regs goal = plan_working_limit(self, waves), budget = plan_limit(self, self->budget->waves.min);
    if (region->keeps_order || regs_fit(region->min_pressure.peak, goal))
        return;
    uint32_t *order = order_copy(region->graph, region->min_pressure.order, self->arena);
    reduce_pressure(region->graph, order, goal, budget, self->effort, self->scratch);
    if (regs_fit(region->min_pressure.peak, budget) || spills_no_more(self, region, order, waves))
        region->min_pressure = region->chosen = plan_time(self, region->graph, order);
    gcn_arena_reset(self->scratch);
}

/* The fullest region goes first: what it cannot reach, the others need not try. */
uint32_t plan_reduce(plan *self, uint32_t most, uint32_t beyond) {
    region_plan **sorted = GCN_NEW(self->arena, region_plan *, self->all.count);
    for (uint32_t i = 0; i < self->all.count; i++)
        sorted[i] = &self->regions[i];
    qsort((void *)sorted, self->all.count, sizeof *sorted, by_falling_pressure);
    regs peak = self->all.boundary_peak;
    for (uint32_t i = 0; i < self->all.count; i++) {
        uint32_t waves = plan_waves(self, peak) + beyond;
        reduce_region(self, sorted[i], waves < most ? waves : most);
        peak = regs_max(peak, sorted[i]->min_pressure.peak);
    }
    return plan_waves(self, peak);
}

void plan_spill_less(plan *self) {
    for (region_plan *region = self->regions; region < self->regions + self->all.count; region++) {
        if (region->keeps_order ||
            region->min_pressure.peak.vector <= self->capacity + SPILLING_SLACK)
            continue;
        uint32_t *order = order_copy(region->graph, region->min_pressure.order, self->arena);
        reduce_spilling(region->graph, order, self->capacity, self->effort, self->scratch);
        region->min_pressure = region->chosen = plan_time(self, region->graph, order);
        gcn_arena_reset(self->scratch);
    }
}
