/* remat: frees registers by computing values again where they are read.
 *
 * It first lowers what would spill, and then goes up one wave at a time for as long as the waves
 * can be had and the cost model agrees. Each try is made on a fork. */
#include "relieve.h"

#include <gcnpipe/gcnpipe.h>

#include <math.h>

enum { OPTION_WAVES, OPTION_TOLERANCE, OPTION_MARGIN };

static const gcn_option options[] = {
    [OPTION_WAVES] = {.name = "waves",
                      .type = GCN_TYPE_INT,
                      .preset = "0",
                      .max = 64,
                      .help =
                          "reach this many waves at any cost, or say why not; 0: as many as pay"},
    [OPTION_TOLERANCE] = {.name = "tolerance",
                          .type = GCN_TYPE_INT,
                          .preset = "25",
                          .max = 1000,
                          .help = "percent of modelled cycles that more waves may cost"},
    [OPTION_MARGIN] = {.name = "margin",
                       .type = GCN_TYPE_INT,
                       .preset = "0",
                       .max = 64,
                       .help = "VGPRs to leave free below a limit, for the allocator"},
};

/* The search does not count the temporaries of a chain, so its result may need another round. */
enum { MOST_ROUNDS = 3 };

typedef struct climb {
    gcn_arena *scratch;
    gcn_budget budget;
    uint32_t wanted; /* waves, or 0 */
    double tolerance;
    uint32_t margin;
    outcome obstacle; /* of the last try that failed */
} climb;

static gcn_pressure peak_of(gcn_function *fn) {
    return gcn_pressures_of(fn)->peak;
}

static uint32_t waves_of(const climb *self, gcn_function *fn) {
    return gcn_pressure_waves(&self->budget, &gcn_pressures_of(fn)->peak);
}

/* The most VGPRs that fit beside the function's AGPRs in `vectors` registers. */
static int32_t vgprs_within(const climb *self, uint32_t vectors, uint32_t agprs) {
    uint32_t vgprs = self->budget.registers[GCN_VGPR];
    while (vgprs && gcn_vector_count(self->budget.target, vgprs, agprs) > vectors)
        vgprs--;
    return (int32_t)vgprs;
}

static goal goal_of_budget(const climb *self, gcn_function *fn) {
    uint32_t agprs = peak_of(fn).pieces[GCN_AGPR];
    return (goal){.limits = {[GCN_SGPR] = (int32_t)self->budget.registers[GCN_SGPR],
                             [GCN_VGPR] = vgprs_within(self, self->budget.vectors, agprs)}};
}

static goal goal_of_waves(const climb *self, gcn_function *fn, uint32_t waves) {
    const gcn_target *target = self->budget.target;
    goal aim = goal_of_budget(self, fn);
    int32_t sgprs = (int32_t)(gcn_sgprs_for_waves(target, waves) - self->budget.extra_sgprs);
    aim.required[GCN_SGPR] = sgprs < aim.limits[GCN_SGPR];
    if (aim.required[GCN_SGPR])
        aim.limits[GCN_SGPR] = sgprs;
    aim.required[GCN_VGPR] = true;
    aim.limits[GCN_VGPR] =
        vgprs_within(self, gcn_vectors_for_waves(target, waves), peak_of(fn).pieces[GCN_AGPR]);
    return aim;
}

static bool meets(gcn_function *fn, const goal *aim, gcn_bank bank) {
    return (int32_t)peak_of(fn).pieces[bank] <= aim->limits[bank];
}

/* Lowers the pressure over the budget, if that is cheaper than spilling. */
static void cut_spills(const climb *self, gcn_function *fn) {
    goal aim = goal_of_budget(self, fn);
    if (meets(fn, &aim, GCN_VGPR) && meets(fn, &aim, GCN_SGPR))
        return;
    aim.limits[GCN_VGPR] -= (int32_t)self->margin;
    gcn_function *trial = gcn_function_fork(fn);
    gcn_pressure before = peak_of(fn);
    if (relieve(trial, &aim, self->scratch).moves) {
        gcn_pressure after = peak_of(trial);
        uint32_t old_excess = gcn_pressure_excess(&self->budget, &before);
        uint32_t excess = gcn_pressure_excess(&self->budget, &after);
        if (excess < old_excess ||
            (excess == old_excess && after.pieces[GCN_SGPR] < before.pieces[GCN_SGPR])) {
            gcn_function_adopt(fn, trial);
            return;
        }
    }
    gcn_function_discard(trial);
}

/* A fork of `from` that allows `waves`, or NULL. */
static gcn_function *reach(climb *self, gcn_function *from, uint32_t waves) {
    goal aim = goal_of_waves(self, from, waves);
    aim.limits[GCN_VGPR] -= (int32_t)self->margin;
    gcn_function *trial = gcn_function_fork(from);
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        self->obstacle = relieve(trial, &aim, self->scratch);
        if (waves_of(self, trial) >= waves)
            return trial;
        if (!self->obstacle.moves)
            break;
    }
    gcn_function_discard(trial);
    return NULL;
}

/* Each level starts from the one before, and the highest that is fast enough is kept. */
static void gain_waves(climb *self, gcn_function *fn) {
    uint32_t most = self->budget.waves.max;
    most = self->wanted && self->wanted < most ? self->wanted : most;
    double fewest_cycles = INFINITY;
    while (waves_of(self, fn) < most) {
        gcn_function *trial = reach(self, fn, waves_of(self, fn) + 1);
        if (!trial)
            return;
        if (!self->wanted) {
            fewest_cycles = fmin(fewest_cycles, gcn_cost_of(fn)->cycles);
            if (gcn_cost_of(trial)->cycles > fewest_cycles * (1 + self->tolerance)) {
                gcn_function_discard(trial);
                return;
            }
        }
        gcn_function_adopt(fn, trial);
    }
}

static void explain_shortfall(const climb *self, gcn_function *fn) {
    uint32_t waves = waves_of(self, fn);
    const outcome *obstacle = &self->obstacle;
    const char *reason;
    if (waves == self->budget.waves.max) {
        gcn_demand demand = {.lds = gcn_usage_of(fn)->lds,
                             .workgroup = self->budget.workgroup,
                             .max_waves = self->budget.attribute_waves};
        gcn_limit limit = gcn_occupancy_of(self->budget.target, &demand, false).limited_by;
        reason = gcn_arena_format(self->scratch, "whatever the registers, the limit is '%s'",
                                  limit == GCN_LIMIT_NONE ? "hardware" : gcn_limit_name(limit));
    } else if (obstacle->stuck) {
        reason = gcn_arena_format(
            self->scratch,
            "bb.%u keeps %d %s live that cannot be computed again, and %u waves allow %d",
            gcn_function_block(fn, obstacle->block)->number, obstacle->pressure,
            obstacle->bank == GCN_VGPR ? "VGPRs" : "SGPRs", waves + 1,
            goal_of_waves(self, fn, waves + 1).limits[obstacle->bank] -
                (obstacle->bank == GCN_VGPR ? (int32_t)self->margin : 0));
    } else {
        reason = "computing its values again takes as many registers as it frees";
    }
    gcn_function_report(fn, GCN_WARNING, NULL, "remat reaches %u of %u waves: %s", waves,
                        self->wanted, reason);
}

static bool has_phis(const gcn_function *fn) {
    const gcn_opcode *phi = gcn_opcode_find(gcn_function_target(fn), "PHI");
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        if (block->num_instrs && block->instrs[0]->opcode == phi)
            return true;
    }
    return false;
}

static gcn_status run_remat(const gcn_run *run) {
    gcn_function *fn = run->function;
    climb self = {.scratch = run->scratch,
                  .budget = *gcn_budget_of(fn),
                  .wanted = run->options[OPTION_WAVES].integer,
                  .tolerance = (double)run->options[OPTION_TOLERANCE].integer / 100,
                  .margin = run->options[OPTION_MARGIN].integer};
    if (has_phis(fn)) {
        gcn_function_report(fn, GCN_WARNING, NULL, "remat leaves code with PHIs as it is");
        return GCN_OK;
    }
    uint32_t waves_before = waves_of(&self, fn);
    cut_spills(&self, fn);
    gain_waves(&self, fn);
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
    .name = "remat",
    .help = "compute cheap values again where they are read, to gain waves or avoid spills",
    .run = run_remat,
    .options = options,
    .num_options = GCN_COUNT_OF(options),
    .contract = {.forbids = GCN_STATE_SGPRS_ASSIGNED | GCN_STATE_VGPRS_ASSIGNED},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &remat);
}

GCN_PLUGIN("remat", install);
