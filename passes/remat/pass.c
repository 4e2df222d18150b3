/* remat: frees registers by computing values again where they are used.
 *
 * Rematerialisation is that of Briggs, Cooper and Torczon ("Rematerialization", 1992), but ahead of
 * allocation and driven by occupancy, as in LLVM's PreRARematStage. A value may take a chain of
 * instructions, and have uses in any number of blocks.
 *
 *     %1 = V_ADD_U32 64, %0
 *     ... over the limit ...        ---->      ... one register fewer ...
 *                                              %2 = V_ADD_U32 64, %0
 *     use %0, %1                               use %0, %2
 *
 * The pass first lowers the pressure that would spill. It then aims for one more wave at a time,
 * for as long as that can be reached and the cost model agrees. Each aim is one sweep (sweep.c)
 * over a draft of the function (draft.h), which plans (plan.c, chain.c, legality.c) and applies
 * (apply.c) copies. The result is measured by the real analyses before it is kept. */
#include "sweep.h"

#include <math.h>

enum { OPTION_WAVES, OPTION_TOLERANCE, OPTION_MARGIN };

static const gcn_option options[] = {
    [OPTION_WAVES] = {.name = "waves",
                      .type = GCN_TYPE_INT,
                      .preset = "0",
                      .max = 64,
                      .help =
                          "reach this many waves at any cost, or say why not; 0: as many as pay"},
    [OPTION_TOLERANCE] =
        {.name = "tolerance",
         .type = GCN_TYPE_INT,
         .preset = "-1",
         .min = -1,
         .max = 1000,
         .help = "percent of modelled cycles that more waves may cost; -1: the policy's"},
    [OPTION_MARGIN] = {.name = "margin",
                       .type = GCN_TYPE_INT,
                       .preset = "0",
                       .max = 64,
                       .help = "VGPRs to leave free below a limit, for the allocator"},
};

enum { MOST_EXTRA_ROUNDS = 2 };

typedef struct search {
    gcn_arena *scratch;
    gcn_budget budget;
    uint32_t wanted; /* waves, or 0 */
    double tolerance;
    int32_t margin;
    int32_t lane_vgprs;      /* for the SGPRs that will spill all the same */
    uint32_t most;           /* the waves at which to stop */
    uint32_t agprs;          /* at their peak */
    sweep_result last_sweep; /* which tells what stands in the way of more waves */
} search;

static uint32_t waves_of(const search *self, gcn_function *fn) {
    gcn_pressure peak = gcn_pressures_of(fn)->peak;
    peak.pieces[GCN_VGPR] += gcn_lane_vgprs(&self->budget, peak.pieces[GCN_SGPR]);
    return gcn_pressure_waves(&self->budget, &peak);
}

/* Goals */

static int32_t limit_at(const search *self, uint32_t waves, gcn_bank bank) {
    gcn_register_use beside = {.agprs = self->agprs};
    return (int32_t)gcn_register_limit(&self->budget, waves, bank, beside);
}

static pressure_goal goal_of_budget(const search *self) {
    return (pressure_goal){.limits = {[GCN_SGPR] = limit_at(self, 1, GCN_SGPR),
                                      [GCN_VGPR] = limit_at(self, 1, GCN_VGPR) - self->margin}};
}

static pressure_goal goal_of_waves(const search *self, uint32_t waves) {
    int32_t sgprs = limit_at(self, waves, GCN_SGPR);
    int32_t vgprs = limit_at(self, waves, GCN_VGPR) - self->margin - self->lane_vgprs;
    return (pressure_goal){
        .limits = {[GCN_SGPR] = sgprs, [GCN_VGPR] = vgprs},
        .required = {[GCN_SGPR] = sgprs < limit_at(self, 1, GCN_SGPR), [GCN_VGPR] = true}};
}

static bool is_over_budget(const search *self, gcn_function *fn) {
    return gcn_pressure_excess(&self->budget, &gcn_pressures_of(fn)->peak) ||
           gcn_pressures_of(fn)->peak.pieces[GCN_SGPR] > self->budget.registers[GCN_SGPR];
}

/* The search for waves */

/* Work-groups come whole, so a large one may need several more waves before another fits. */
static bool adds_resident_wave(const search *self, gcn_function *fn, uint32_t waves) {
    const gcn_demand groups = {.lds = gcn_usage_of(fn)->lds, .workgroup = self->budget.workgroup};
    return gcn_resident_waves(self->budget.target, &groups, waves) >
           gcn_resident_waves(self->budget.target, &groups, waves - 1);
}

/* The model runs all guarded code, so the waves may only be hiding the latency of code that hardly
 * ever runs, such as a search's on a hit. The arithmetic must not be a clear loss without that. */
static bool loses_if_guards_skip(gcn_function *fn, const gcn_cost_change *added, uint32_t waves) {
    const gcn_cost *whole = gcn_cost_of(fn);
    gcn_cost skipping = *whole->by_guess;
    const double more = added->busy[GCN_PIPE_VALU] * skipping.busy[GCN_PIPE_VALU] /
                        fmax(1, whole->busy[GCN_PIPE_VALU]);
    skipping.busy[GCN_PIPE_VALU] += more;
    skipping.elapsed += more;
    return gcn_cost_cycles(&skipping, waves) > skipping.cycles * (1 + gcn_policy_get()->margin);
}

/* What is worth keeping of a draft's work. */
typedef struct best_result {
    gcn_function *snapshot; /* or NULL */
    uint32_t waves;         /* by the draft's count */
} best_result;

static void take_snapshot(best_result *best, draft *code, uint32_t waves) {
    gcn_function_discard(best->snapshot);
    *best = (best_result){draft_to_function(code), waves};
}

/* Each level starts from the one before. The search ends at the first that is out of reach, or that
 * is slower than the tolerance allows. */
static void gain_waves(search *self, gcn_function *fn, draft *code, best_result *best) {
    gcn_cost_change added = code->added; /* by the best so far */
    double fewest_cycles = INFINITY;
    for (uint32_t waves = best->waves + 1; waves <= self->most; waves++) {
        pressure_goal goal = goal_of_waves(self, waves);
        self->last_sweep = reduce_pressure(code, &goal);
        if (self->last_sweep.failed)
            return;
        if (!self->wanted && !adds_resident_wave(self, fn, waves))
            continue;
        if (!self->wanted) {
            /* A wave that the launch may rule out is taken only where it is free. */
            bool counts = !self->budget.lds_at_launch;
            fewest_cycles =
                fmin(fewest_cycles, gcn_cost_with(fn, &added, counts ? best->waves : 1));
            const double cycles = gcn_cost_with(fn, &code->added, counts ? waves : 1);
            if (cycles > fewest_cycles * (counts ? 1 + self->tolerance : 1) ||
                loses_if_guards_skip(fn, &code->added, waves))
                return;
            /* The model knows no caches, so more loads must gain beyond doubt. */
            if (code->added.busy[GCN_PIPE_VMEM] > added.busy[GCN_PIPE_VMEM] &&
                cycles > fewest_cycles * (1 - gcn_policy_get()->margin))
                continue;
        }
        take_snapshot(best, code, waves);
        added = code->added;
    }
}

static void adopt_snapshot(gcn_function *trial, gcn_function *snapshot) {
    gcn_function_adopt(trial, snapshot);
    gcn_repair_flags(trial);
}

/* The draft does not count the temporaries of a chain, so the real pressure may be higher. */
static void close_shortfall(search *self, gcn_function *trial, uint32_t waves, load_rule loads) {
    pressure_goal goal = goal_of_waves(self, waves);
    for (uint32_t round = 0; round < MOST_EXTRA_ROUNDS && waves_of(self, trial) < waves; round++) {
        draft *code = draft_create(trial, trial, self->scratch, loads);
        self->last_sweep = reduce_pressure(code, &goal);
        if (self->last_sweep.failed)
            return;
        adopt_snapshot(trial, draft_to_function(code));
    }
}

/* The allocator spills to free AGPRs first, for a move each way, and only then to scratch memory.
 * Returns whether any value is cheaper to compute again. */
static bool avoid_spills(const search *self, draft *code) {
    pressure_goal goal = goal_of_budget(self);
    const gcn_register_use beside = {.vgprs = goal.limits[GCN_VGPR]};
    const int32_t free_agprs =
        (int32_t)gcn_register_limit(&self->budget, 1, GCN_AGPR, beside) - (int32_t)self->agprs;
    uint32_t applied = 0;
    if (free_agprs > 0) {
        pressure_goal with_agprs = goal;
        with_agprs.limits[GCN_VGPR] += free_agprs;
        applied = reduce_pressure(code, &with_agprs).applied;
        code->scratch_cycles = 0;
    }
    return applied + reduce_pressure(code, &goal).applied;
}

/* Lowers what would spill, and then gains waves. Returns whether the draft's function is better for
 * it than `fn`. */
static bool improve(search *self, gcn_function *fn, draft *code) {
    gcn_function *trial = code->fn;
    uint32_t start = waves_of(self, fn);
    best_result best = {.waves = start};
    bool spills_less = is_over_budget(self, fn) && avoid_spills(self, code);
    if (spills_less)
        take_snapshot(&best, code, start);
    self->lane_vgprs = (int32_t)gcn_lane_vgprs(&self->budget, (uint32_t)draft_peak(code, GCN_SGPR));
    if (draft_peak(code, GCN_VGPR) <= limit_at(self, 1, GCN_VGPR) || self->wanted)
        gain_waves(self, fn, code, &best);
    if (!best.snapshot)
        return false;
    adopt_snapshot(trial, best.snapshot);
    if (best.waves > start)
        close_shortfall(self, trial, best.waves,
                        code->has_copied_load || self->wanted ? code->loads : LOADS_NEVER);
    return waves_of(self, trial) > start || (spills_less && waves_of(self, trial) == start);
}

/* Tries other rules for vector loads. Returns that result if it takes less than `share` of the
 * modelled cycles of `best`, and else `best`. Either may be `fn` itself, and the loser is freed. */
static gcn_function *challenge(search *self, gcn_function *fn, gcn_function *best, load_rule loads,
                               double share) {
    draft *code = draft_create(gcn_function_fork(fn), fn, self->scratch, loads);
    gcn_function *other = improve(self, fn, code) ? code->fn : fn;
    gcn_function *winner =
        gcn_cost_of(other)->cycles < gcn_cost_of(best)->cycles * share ? other : best;
    gcn_function_discard(winner == code->fn ? NULL : code->fn);
    gcn_function_discard(winner == best || best == fn ? NULL : best);
    return winner;
}

/* A draft only guesses how long a load is waited for, so the cost model judges those with loads.
 * Even loads that are waited for in full beat spills, where scratch traffic bounds a function. */
static void keep_best_draft(search *self, gcn_function *fn) {
    draft *code = draft_create(gcn_function_fork(fn), fn, self->scratch, LOADS_IN_TIME);
    gcn_function *best = improve(self, fn, code) ? code->fn : fn;
    gcn_function_discard(best == fn ? code->fn : NULL);
    if (code->has_copied_load && !self->wanted)
        best = challenge(self, fn, best, LOADS_NEVER, 1);
    if (code->has_refused_load && is_over_budget(self, best))
        best = challenge(self, fn, best, LOADS_ANYWHERE, 1 - gcn_policy_get()->margin);
    if (best != fn)
        gcn_function_adopt(fn, best);
}

static void explain_shortfall(const search *self, gcn_function *fn) {
    uint32_t waves = waves_of(self, fn);
    const sweep_result *last_sweep = &self->last_sweep;
    const char *reason;
    if (waves == self->budget.waves.max) {
        gcn_demand demand = {.lds = gcn_usage_of(fn)->lds,
                             .workgroup = self->budget.workgroup,
                             .max_waves = self->budget.attribute_waves};
        gcn_limit limit = gcn_occupancy_of(self->budget.target, &demand, false).limited_by;
        reason = gcn_arena_format(self->scratch, "whatever the registers, the limit is '%s'",
                                  limit == GCN_LIMIT_NONE ? "hardware" : gcn_limit_name(limit));
    } else if (last_sweep->failed) {
        reason = gcn_arena_format(
            self->scratch,
            "bb.%u keeps %d %s live that cannot be computed again, and %u waves allow %d",
            gcn_function_block(fn, last_sweep->block)->number, last_sweep->pressure,
            last_sweep->bank == GCN_VGPR ? "VGPRs" : "SGPRs", waves + 1,
            goal_of_waves(self, waves + 1).limits[last_sweep->bank]);
    } else {
        reason = "computing its values again takes as many registers as it frees";
    }
    gcn_function_report(fn, GCN_WARNING, NULL, "remat reaches %u of %u waves: %s", waves,
                        self->wanted, reason);
}

static gcn_status run_remat(const gcn_run *run) {
    gcn_function *fn = run->function;
    const int64_t percent = run->options[OPTION_TOLERANCE].integer;
    search self = {.scratch = run->scratch,
                   .budget = *gcn_budget_of(fn),
                   .wanted = run->options[OPTION_WAVES].integer,
                   .tolerance = percent < 0 ? gcn_policy_get()->tolerance : (double)percent / 100,
                   .margin = run->options[OPTION_MARGIN].integer};
    if (gcn_numbering_of(fn)->has_phis) {
        gcn_function_report(fn, GCN_WARNING, NULL, "remat leaves code with PHIs as it is");
        return GCN_OK;
    }
    uint32_t waves_before = waves_of(&self, fn);
    self.agprs = gcn_pressures_of(fn)->peak.pieces[GCN_AGPR];
    self.most =
        self.wanted && self.wanted < self.budget.waves.max ? self.wanted : self.budget.waves.max;
    if (waves_before < self.most || is_over_budget(&self, fn))
        keep_best_draft(&self, fn);
    uint32_t waves = waves_of(&self, fn);
    if (waves < self.wanted)
        explain_shortfall(&self, fn);
    if (waves == waves_before)
        return GCN_OK;
    gcn_function_report(fn, GCN_REMARK, NULL, "remat went from %u to %u waves", waves_before,
                        waves);
    return gcn_info_set_int(fn, "occupancy", waves);
}

static const gcn_pass remat = {
    .size = sizeof(gcn_pass),
    .flags = GCN_PASS_ASKS_FOR_WAVES,
    .name = "remat",
    .help = "compute cheap values again where they are read, to gain waves or avoid spills",
    .run = run_remat,
    .options = options,
    .num_options = GCN_COUNT_OF(options),
    .contract = {.forbids = GCN_STATE_SGPRS_ASSIGNED | GCN_STATE_VGPRS_ASSIGNED},
    .preserves = (const char *const[]){"budget", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &remat);
}

GCN_PLUGIN("remat", install);
