/* `fallback llvm`, and --leave-to-llvm. The output is then that of one llc run on the input, for
 * the whole module: llc allocates across calls, and two runs' MIR files do not mix. */
#include "run/fallback.h"
#include "compile/mir_path/parts.h"

static bool may_fall_back(const compilation *job) {
    return job->output_kind != FILE_MIR && runs_any_stage(job);
}

gcn_status fall_back(mir_path *self, const char *reason) {
    self->falls_back = true;
    self->fallback_reason = reason;
    return GCN_FAILED;
}

void begin_attempt(mir_path *self) {
    *self->job->held = (held_errors){.is_holding = self->job->compares};
}

gcn_status end_attempt(mir_path *self, gcn_status status) {
    held_errors *held = self->job->held;
    if (status != GCN_OK && held->is_holding && !self->falls_back)
        fall_back(self, gcn_arena_format(self->job->arena, "%s", held->first));
    *held = (held_errors){0};
    return status;
}

gcn_status heed_left_functions(mir_path *self) {
    compilation *job = self->job;
    const outcome *left = NULL;
    bool affects_others = false;
    for (uint32_t i = 0; may_fall_back(job) && i < job->outcomes.count; i++) {
        const outcome *function = job->outcomes.items[i];
        left = !left && function->given_up ? function : left;
        affects_others |= !function->given_up;
    }
    if (!left)
        return GCN_OK;
    const char *reason = gcn_arena_format(
        job->arena, "'%s' is left to LLVM, which through MIR files takes a whole module",
        demangle(job->arena, left->name));
    return fall_back(self, affects_others ? reason : NULL);
}

static gcn_status launch_baseline(mir_path *self, uint32_t flags) {
    return llc_start(&self->baseline_run, &self->job->llc,
                     self->named.path ? self->named : self->job->original, CUT_FINAL,
                     LLC_UNCUT | LLC_SILENT | flags);
}

gcn_status start_baseline(mir_path *self) {
    const compilation *job = self->job;
    return job->compares && job->options->jobs > 1 ? launch_baseline(self, LLC_DISPENSABLE)
                                                   : GCN_OK;
}

gcn_status measure_baseline(mir_path *self, uint32_t flags) {
    if (self->baseline.nodes)
        return GCN_OK;
    if ((!self->baseline_run.process.id && launch_baseline(self, flags) != GCN_OK) ||
        program_receive(self, &self->baseline, &self->baseline_run) != GCN_OK)
        return GCN_FAILED;
    for (uint32_t i = 0; i < gcn_module_num_functions(self->baseline.module); i++)
        outcome_named(self->job, self->baseline.nodes[i]->name)->baseline = self->baseline.nodes[i];
    return GCN_OK;
}

static rivals rivals_of(const compilation *job, const outcome *function) {
    return (rivals){.ours = function->ours,
                    .llvms = function->baseline,
                    .settings = pipeline_settings_of(job->pipeline, function->name),
                    .asked_waves = function->asked_waves};
}

bool ours_is_better(const compilation *job) {
    verdict all = VERDICT_SAME;
    for (uint32_t i = 0; i < job->outcomes.count; i++) {
        const outcome *function = job->outcomes.items[i];
        if (!function->ours || !function->baseline)
            continue;
        const rivals sides = rivals_of(job, function);
        const verdict own = fallback_judge(&sides);
        /* A callee's figures count in those of its callers. */
        if (own > all && (!function->baseline->is_called || own == VERDICT_NEEDED))
            all = own;
    }
    return verdict_keeps_ours(all);
}

const char *reason_for_llcs(const mir_path *self, const outcome *function) {
    if (self->fallback_reason)
        return self->fallback_reason;
    if (!function->ours || !function->baseline)
        return "it is left to LLVM";
    const rivals sides = rivals_of(self->job, function);
    const char *reason = fallback_reason(self->job->arena, &sides);
    return reason ? reason : "ours is worse elsewhere in the module";
}
