/* The last llc run, which gives assembly or an object: from our code, or from the input. */
#include "compile/mir_path/parts.h"
#include "run/results.h"
#include "llvm/mark.h"

#include <gcnpipe/info.h>

static bool correct(metadata_number *number, uint32_t value) {
    bool differs = number->value != value;
    number->value = value;
    return differs;
}

/* llc counts a spill as it lowers it, so a resumed one misses those that were lowered before. */
static bool restore_spill_counts(kernel_metadata *kernel, gcn_function *fn, cut resumed_at) {
    const gcn_usage *usage = gcn_usage_of(fn);
    /* A spill looks like a write to a lane that the kernel itself asks for. */
    uint32_t sgpr_spills = gcn_info_int(fn, "hasSpilledSGPRs") ? usage->sgpr_spills : 0;
    bool changed = correct(&kernel->numbers[METADATA_SGPR_SPILLS], sgpr_spills);
    if (resumed_at >= CUT_LATE)
        changed |= correct(&kernel->numbers[METADATA_VGPR_SPILLS], usage->vgpr_spills);
    return changed;
}

/* As in the bridge, llc's own code is marked only in a build, and only if ours was tried. */
static bool wants_mark(const compilation *job) {
    bool was_tried = false;
    for (uint32_t i = 0; i < job->outcomes.count; i++)
        was_tried |= !job->outcomes.items[i]->given_up;
    return runs_any_stage(job) &&
           (!job->is_all_llcs || (was_tried && job->options->is_part_of_build));
}

static gcn_status mark(compilation *job, const char *path) {
    word_list notes = {0};
    const char *const *names = outcome_names(job);
    const char *glob = NULL;
    for (uint32_t i = 0; (glob = pipeline_glob(job->pipeline, i)); i++)
        GCN_PUSH(job->arena, &notes, results_glob_note(job->arena, glob, names));
    for (uint32_t i = 0; i < job->outcomes.count; i++) {
        const outcome *function = job->outcomes.items[i];
        const bool has_rival = job->options->is_part_of_build && !function->fallback;
        ADD_WORDS(job->arena, &notes,
                  results_note(job->arena, function->name, function->reason,
                               pipeline_settings_of(job->pipeline, function->name),
                               function->lds_spills, has_rival ? function->baseline : NULL));
    }
    return mark_add(job->context, job->arena, path, job->output_kind == FILE_ASSEMBLY, &notes);
}

/* `code` is the module that `input` holds, or a later form of it. */
static gcn_status emit(mir_path *self, llc_file input, const gcn_module *code, uint32_t flags) {
    compilation *job = self->job;
    const cut to = job->output_kind == FILE_ASSEMBLY ? CUT_ASSEMBLY : CUT_OBJECT;
    llc_file output;
    blob bytes;
    for (uint32_t i = 0; input.at >= CUT_SPILLS_LOWERED && i < gcn_module_num_functions(code);
         i++) {
        gcn_function *fn = gcn_module_function(code, i);
        if (gcn_function_is_entry(fn))
            outcome_of(job, fn)->lds_spills = gcn_usage_of(fn)->lds_spills;
    }
    if (llc_translate(&output, &job->llc, input, to, flags) != GCN_OK ||
        (wants_mark(job) && mark(job, output.path) != GCN_OK) ||
        file_read(&bytes, job->context, job->arena, output.path) != GCN_OK)
        return GCN_FAILED;
    /* From here on a failure, as of the linker, would be the same with llc's own code. */
    end_attempt(self, GCN_OK);
    kernel_list kernels = metadata_read(job->arena, bytes);
    bool changed = false;
    for (uint32_t i = 0; input.at >= CUT_SPILLS_LOWERED && i < kernels.count; i++) {
        gcn_function *fn = gcn_module_find(code, kernels.items[i].name);
        changed |= fn && restore_spill_counts(&kernels.items[i], fn, input.at);
    }
    return take_product(job, changed ? metadata_write(job->arena, bytes, &kernels) : bytes,
                        &kernels);
}

static gcn_status measure_ours(mir_path *self, uint32_t flags) {
    program *final = &self->our_final;
    if (program_translate(self, final, self->ours.file, CUT_FINAL, flags | LLC_SILENT) != GCN_OK)
        return GCN_FAILED;
    const bool has_rival =
        self->job->compares || pipeline_expects_against_llc(self->job->pipeline, NULL);
    for (uint32_t i = 0; has_rival && i < gcn_module_num_functions(final->module); i++)
        outcome_named(self->job, final->nodes[i]->name)->ours = final->nodes[i];
    return GCN_OK;
}

/* Where llc would miscount a recursion's registers or miss a cap on waves, its own code is no
 * choice, however fast. */
static gcn_status try_ours(mir_path *self) {
    compilation *job = self->job;
    const bool declares =
        self->ours.module && must_declare_registers(job->arena, self->ours.module);
    const uint32_t flags = job->compares ? LLC_DISPENSABLE : runs_any_stage(job) ? 0 : LLC_UNCUT;
    if ((declares && advance_ours(self, CUT_LATE, 0) != GCN_OK) || hand_over(self) != GCN_OK ||
        ((job->compares || wants_result(job)) && measure_ours(self, flags) != GCN_OK) ||
        (job->compares && measure_baseline(self, flags) != GCN_OK))
        return GCN_FAILED;
    if (job->compares && !declares && !ours_is_better(job))
        return fall_back(self, NULL);
    return emit(self, self->ours.file, self->ours.module, flags);
}

gcn_status emit_ours(mir_path *self) {
    begin_attempt(self);
    if (end_attempt(self, try_ours(self)) != GCN_OK)
        return GCN_FAILED;
    if (wants_result(self->job))
        take_result(self->job, self->our_final.module, self->our_final.nodes);
    return GCN_OK;
}

/* The warning comes last: if llc fails on its own too, the input is at fault, and llc says why. */
gcn_status emit_llcs(mir_path *self) {
    compilation *job = self->job;
    job->is_all_llcs = true;
    for (uint32_t i = 0; i < job->outcomes.count; i++) {
        outcome *function = job->outcomes.items[i];
        function->fallback = true;
        function->reason = reason_for_llcs(self, function);
    }
    const bool needs_figures = wants_result(job) || job->original.at >= CUT_SPILLS_LOWERED;
    process_stop(&self->baseline_run.process);
    if ((needs_figures && measure_baseline(self, 0) != GCN_OK) ||
        emit(self, job->original, self->baseline.module, LLC_UNCUT) != GCN_OK)
        return GCN_FAILED;
    if (wants_result(job))
        take_result(job, self->baseline.module, self->baseline.nodes);
    if (self->fallback_reason)
        gcn_report(job->context, GCN_WARNING, gcn_nowhere(),
                   "all functions fall back to LLVM's code: %s", self->fallback_reason);
    return GCN_OK;
}
