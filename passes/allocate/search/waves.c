/* Starts at the most waves that the peak pressure allows without spilling. It tries fewer if
 * their moves cost too much, and more while the cost model finds a wave worth its spill code. */
#include "search/search.h"

#include <gcnpipe/cost.h>

#include <math.h>

static const double MOST_EXCESS = 0.25; /* as a share of a limit, for it to be tried */

typedef struct wave_search {
    problem *problem;
    wave_limits limits;
    allocation *best;
    uint32_t waves; /* of the best */
    double to_beat; /* the modelled cycles that the next attempt must stay below */
    uint32_t culprit;
} wave_search;

static bool is_scalar(const wave_search *self) {
    return self->problem->code.file.kind == KIND_SCALAR;
}

static double cycles_with(wave_search *self, const overhead *extra, uint32_t waves) {
    const linear_code *code = &self->problem->code;
    const gcn_cost_change change = {
        .busy[GCN_PIPE_VALU] = (extra->instructions - extra->accesses) * code->target->issue_cycles,
        .waiting = extra->waiting + extra->accesses * code->target->issue_cycles,
        .scratch_dwords = extra->accesses,
        .frame_dwords = is_scalar(self) ? 0 : extra->stores};
    return gcn_cost_with(code->fn, &change, waves);
}

static double penalised_cycles(wave_search *self, const overhead *extra, uint32_t waves) {
    const double cycles = cycles_with(self, extra, waves);
    const bool adds_scratch =
        extra->stores && !is_scalar(self) && !gcn_cost_of(self->problem->code.fn)->scratch_dwords;
    return adds_scratch ? cycles / (1 - gcn_policy_get()->scratch_margin) : cycles;
}

/* Spilled SGPRs take a VGPR, and spilled VGPRs take SGPRs for the scratch descriptor. */
static bool other_bank_allows(const wave_search *self, const overhead *extra, uint32_t waves) {
    if (!is_scalar(self))
        return !extra->stores || waves_by_sgprs(&self->limits, true) >= waves;
    gcn_pressure peak = gcn_pressures_of(self->problem->code.fn)->peak;
    peak.pieces[GCN_SGPR] = 0;
    peak.pieces[GCN_VGPR] += extra->stores > 0;
    return gcn_pressure_waves(self->limits.budget, &peak) >= waves;
}

static bool is_affordable(const register_limit *limit, const overhead *extra) {
    wave_search *self = limit->data;
    return other_bank_allows(self, extra, limit->waves) &&
           penalised_cycles(self, extra, limit->waves) < self->to_beat;
}

static bool is_free(const overhead *extra) {
    return extra->instructions == 0;
}

/* Makes the result the best if it takes fewer cycles than `to_beat`. */
static bool try_limit(wave_search *self, register_limit limit) {
    limit.is_affordable = is_affordable;
    limit.data = self;
    allocation *found = attempt(self->problem, &limit, &self->culprit);
    if (!found)
        return false;
    if (self->best && penalised_cycles(self, &found->cost, limit.waves) >= self->to_beat) {
        gcn_arena_free(found->arena);
        return false;
    }
    if (self->best)
        gcn_arena_free(self->best->arena);
    self->best = found;
    self->waves = limit.waves;
    return true;
}

/* Where AGPRs have a file of their own, spilling to them can buy waves. */
static bool spills_to_split_file(const wave_search *self, const register_limit *limit) {
    return self->limits.budget->target->split_vector_files && !regset_empty(limit->agprs) &&
           problem_excess(self->problem, limit->usable) > 0;
}

/* VGPRs may yet spill, so SGPRs are left for the scratch descriptor unless they are scarce. */
static register_limit limit_for(const wave_search *self, uint32_t waves) {
    enum { SLACK = 4 };
    register_limit limit = limit_at(&self->limits, waves, true);
    if (is_scalar(self) && problem_excess(self->problem, limit.usable) > -SLACK)
        return limit_at(&self->limits, waves, false);
    if (!spills_to_split_file(self, &limit))
        return limit;
    /* LLVM may fold a reload and a store into a copy between AGPRs, which needs a VGPR. */
    wave_limits with_agprs = self->limits;
    with_agprs.named[GCN_AGPR] = max_of(1, with_agprs.named[GCN_AGPR]);
    return limit_at(&with_agprs, waves, true);
}

static int32_t excess_at(const wave_search *self, const register_limit *limit) {
    return problem_excess(self->problem, limit->usable) - (int32_t)regset_count(limit->agprs);
}

/* SGPRs need not allow more waves than the vector registers will. */
static void cap_by_vector_pressure(wave_search *self) {
    enum { SLACK = 8 };
    register_limit top = limit_at(&self->limits, self->limits.waves.max, true);
    if (excess_at(self, &top) <= -SLACK)
        return;
    gcn_pressure peak = gcn_pressures_of(self->problem->code.fn)->peak;
    peak.pieces[GCN_SGPR] = 0;
    self->limits.waves.max = gcn_pressure_waves(self->limits.budget, &peak);
    self->limits.waves.max = max_of(self->limits.waves.max, self->limits.waves.min);
}

/* The cycles below which `waves`, fewer than the best has, are preferred. Where LDS comes at launch
 * the best may not get its waves, so they are worth no spill and next to no other code. */
static double cycles_to_give_up_waves(wave_search *self, uint32_t waves) {
    enum { STALLS_PER_MOVE = 2 }; /* to or from an AGPR: hazards, and waits for loads */
    overhead cost = self->best->cost, *extra = &cost;
    const register_limit held = limit_for(self, self->waves);
    if (spills_to_split_file(self, &held))
        cost.waiting +=
            STALLS_PER_MOVE * cost.instructions * self->limits.budget->target->issue_cycles;
    if (!self->limits.budget->lds_at_launch)
        return penalised_cycles(self, extra, self->waves) * (1 - gcn_policy_get()->margin);
    return penalised_cycles(self, extra, waves) * (extra->stores ? 1 : 1 - gcn_policy_get()->noise);
}

/* Goes down from the most waves that need no spills, as long as fewer could be clearly faster. */
static void search_fewer_waves(wave_search *self) {
    static const overhead none = {0};
    for (uint32_t waves = self->limits.waves.max; waves; waves--) {
        register_limit limit = limit_for(self, waves);
        if (self->best) {
            self->to_beat = cycles_to_give_up_waves(self, waves);
            if (cycles_with(self, &none, waves) >= self->to_beat)
                return;
        }
        if (limit.must_fit || excess_at(self, &limit) <= 0)
            try_limit(self, limit);
        if (limit.must_fit || (self->best && is_free(&self->best->cost)))
            return;
    }
}

static void search_more_waves(wave_search *self) {
    for (uint32_t waves = self->waves + 1; waves <= self->limits.waves.max; waves++) {
        register_limit limit = limit_for(self, waves);
        int32_t excess = excess_at(self, &limit);
        if (excess <= 0 || excess > MOST_EXCESS * regset_count(limit.usable))
            return;
        self->to_beat = penalised_cycles(self, &self->best->cost, self->waves);
        overhead least = {.instructions = excess};
        if (cycles_with(self, &least, waves) >= self->to_beat || !try_limit(self, limit))
            return;
    }
}

static const gcn_instr *instr_at(const linear_code *code, uint32_t n) {
    return code->layout.nodes[n].instrs ? code->layout.nodes[n].instrs[0] : NULL;
}

static void spill_for(wave_search *self, uint32_t waves) {
    const linear_code *code = &self->problem->code;
    register_limit limit = limit_for(self, waves);
    if (is_scalar(self) && excess_at(self, &limit) > 0)
        limit = limit_at(&self->limits, waves, true);
    limit.must_fit = true;
    if (!try_limit(self, limit))
        gcn_function_report(code->fn, GCN_WARNING, instr_at(code, self->culprit),
                            "%u waves leave %u %s, too few for this instruction", waves,
                            regset_count(limit.usable), file_name(&code->file));
}

/* If the pressure allows the waves that the user asks for, the search may still find more.
 * Otherwise it spills for exactly those. */
static void meet_request(wave_search *self, uint32_t waves) {
    gcn_range *range = &self->limits.waves;
    if (waves > range->max && !is_scalar(self))
        gcn_function_report(self->problem->code.fn, GCN_WARNING, NULL,
                            "%u waves are asked for, but %s %u", waves,
                            range->max < self->limits.budget->waves.max
                                ? "its SGPRs allow"
                                : "its LDS, work-group size and attributes allow",
                            range->max);
    waves = min_of(waves, range->max);
    if (waves <= range->min)
        return;
    register_limit limit = limit_for(self, waves);
    if (excess_at(self, &limit) < 0)
        range->min = waves;
    else
        spill_for(self, waves);
}

static allocation *search_waves(problem *of, uint32_t waves, uint32_t *culprit) {
    wave_search self = {.problem = of, .limits = limits_of(&of->code), .to_beat = INFINITY};
    if (waves)
        meet_request(&self, waves);
    else if (is_scalar(&self))
        cap_by_vector_pressure(&self);
    if (!self.best)
        search_fewer_waves(&self);
    if (self.best && !waves && gcn_function_is_entry(of->code.fn) && !of->code.calls.count &&
        !self.limits.budget->lds_at_launch)
        search_more_waves(&self);
    *culprit = self.culprit;
    return self.best;
}

/* For the AGPRs: each one in use is one VGPR less, so the lowest limit that works is best. */
static allocation *search_fewest(problem *self, uint32_t *culprit) {
    const register_file *file = &self->code.file;
    int32_t count = (int32_t)regset_count(file->available);
    int32_t limit = count + problem_excess(self, file->available);
    for (int32_t step = 2;; limit += step, step *= 2) {
        register_limit given = {file_below(file, (uint32_t)limit), .waves = 1,
                                .must_fit = limit >= count};
        allocation *found = attempt(self, &given, culprit);
        if (found || given.must_fit)
            return found;
    }
}

allocation *search(problem *self, uint32_t waves) {
    const linear_code *code = &self->code;
    register_limit own = {regset_minus(code->file.available, code->named), .waves = 1};
    /* LLVM parks exec in this register while it spills all lanes of another. */
    own.must_fit = gcn_info_reg(code->fn, "sgprForEXECCopy").count;
    uint32_t culprit = 0;
    allocation *found = NULL;
    if (code->file.kind == KIND_WHOLE_WAVE)
        found = attempt(self, &own, &culprit);
    else if (code->file.kind == KIND_ACCUMULATOR)
        found = search_fewest(self, &culprit);
    else
        found = search_waves(self, waves, &culprit);
    if (found)
        return found;
    const gcn_instr *blamed = instr_at(code, culprit);
    gcn_function_fail(code->fn, blamed,
                      "%s needs more %s than the %u that the function's budget leaves",
                      blamed ? blamed->opcode->name : "the code", file_name(&code->file),
                      regset_count(code->file.available));
    return NULL;
}
