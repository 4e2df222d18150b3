/* The course of a compilation through MIR files. */
#include "compile/mir_path/mir_path.h"

#include "compile/mir_path/parts.h"
#include "mir/module_text.h"
#include "run/results.h"

static bool needs_llc(const compilation *job, cut at) {
    for (stage_kind stage = 0; stage < STAGE_COUNT; stage++) {
        if (job->runs[stage] && at < stage_entry_cut(stage))
            return true;
        if (job->runs[stage] && at < stage_exit_cut(stage))
            at = stage_exit_cut(stage);
    }
    return job->output_kind != FILE_MIR || at < job->end;
}

/* Without --llvm, MIR goes to the version whose dialect it is in. */
static gcn_status take_mir(mir_path *self) {
    compilation *job = self->job;
    self->ours = (program){.file.at = job->start, .source = job->source};
    if (program_load(self, &self->ours) != GCN_OK)
        return GCN_FAILED;
    choose_input_cut(self);
    gcn_module *module = self->ours.module;
    if (!job->tools.request && gcn_module_num_functions(module) &&
        gcn_function_llvm_version(gcn_module_function(module, 0)) == LLVM_OLDEST)
        job->tools.request = gcn_arena_format(job->arena, "%d", LLVM_OLDEST);
    /* This makes it resumable, before a pass believes a call's mask that llc will not keep to. */
    return needs_llc(job, self->ours.file.at) ? program_store(self, &self->ours) : GCN_OK;
}

static gcn_status refuse_unsupported_stage(compilation *job) {
    const bool needs_no_llc =
        job->start == CUT_UNALLOCATED && job->end == CUT_ALLOCATED && job->output_kind == FILE_MIR;
    if (!job->runs[STAGE_REGALLOC] || needs_no_llc)
        return GCN_OK;
    if (toolchain_find(&job->tools) != GCN_OK)
        return GCN_FAILED;
    if (job->tools.version > LLVM_OLDEST)
        return GCN_OK;
    return gcn_fail(job->context, gcn_nowhere(),
                    "stage regalloc needs LLVM %d, and %s is LLVM %u; '--to pre_ra' leaves that "
                    "stage to LLVM",
                    LLVM_NEWEST, job->tools.llc, job->tools.version);
}

static gcn_status take_input(mir_path *self) {
    compilation *job = self->job;
    const bool is_mir = job->input_kind == FILE_MIR;
    if ((is_mir && take_mir(self) != GCN_OK) || refuse_unsupported_stage(job) != GCN_OK ||
        (!is_mir && prepare_ir(job) != GCN_OK))
        return GCN_FAILED;
    if (is_mir)
        job->original = self->ours.file;
    else
        self->ours.file = job->original;
    return GCN_OK;
}

static gcn_status emit_mir(mir_path *self) {
    compilation *job = self->job;
    if (advance_ours(self, job->end, 0) != GCN_OK)
        return GCN_FAILED;
    job->result = self->ours.module;
    job->product =
        module_text(job->arena, job->result, job->options->simplify ? GCN_PRINT_SIMPLIFY : 0);
    return GCN_OK;
}

/* The scratch memory that LLVM sets aside for unknown callees is in the metadata alone. It is the
 * same for either side's code. */
static gcn_status take_llcs_code(mir_path *self, final_code *out) {
    compilation *job = self->job;
    if (measure_baseline(self, 0) != GCN_OK)
        return GCN_FAILED;
    const uint32_t count = gcn_module_num_functions(self->baseline.module);
    gcn_usage *usage = GCN_NEW(job->arena, gcn_usage, count);
    for (uint32_t i = 0; i < count; i++) {
        const outcome *function = outcome_named(job, self->baseline.nodes[i]->name);
        usage[i] = self->baseline.nodes[i]->usage;
        if (function->ours && function->emitted.scratch > function->ours->usage.scratch)
            usage[i].scratch += function->emitted.scratch - function->ours->usage.scratch;
    }
    *out = (final_code){self->baseline.module, usage};
    return GCN_OK;
}

gcn_status mir_path_compile(compilation *job) {
    mir_path *self = job->mir_path = GCN_NEW(job->arena, mir_path, 1);
    self->job = job;
    if (take_input(self) != GCN_OK || start_baseline(self) != GCN_OK)
        return GCN_FAILED;
    gcn_status status = run_stages(self);
    if (status == GCN_OK)
        status = job->output_kind == FILE_MIR ? emit_mir(self) : emit_ours(self);
    if (self->falls_back)
        status = emit_llcs(self);
    job->totals = results_of_pipeline(job->pipeline, job->context);
    if (status != GCN_OK || job->options->ignores_expectations ||
        !pipeline_has_expectations(job->pipeline))
        return status;
    const final_code emitted = {job->result, job->result_usage};
    final_code llcs = self->falls_back ? emitted : (final_code){0};
    if (!self->falls_back && job->output_kind != FILE_MIR &&
        pipeline_expects_against_llc(job->pipeline, NULL) && take_llcs_code(self, &llcs) != GCN_OK)
        return GCN_FAILED;
    return pipeline_check_expectations(job->pipeline, emitted, llcs,
                                       !job->options->is_part_of_build);
}

void mir_path_close(mir_path *self) {
    if (!self)
        return;
    process_stop(&self->baseline_run.process);
    program_release(&self->ours);
    program_release(&self->our_final);
    program_release(&self->baseline);
}
