/* A compilation by one llc, with the bridge loaded into it. */
#include "compile/bridge.h"
#include "compile/steps.h"
#include "system/output.h"

#include <string.h>

typedef struct bridge_run {
    compilation *job;
    llc_setup llc;
    llc_run run;
    const char *trace; /* a folder, or NULL */
    json_t *results;
} bridge_run;

/* A pipeline that has come from a pipe cannot be read a second time. */
static gcn_status add_pipeline_copy(compilation *job, word_list *flags) {
    const gcn_source *source = pipeline_source(job->pipeline);
    if (file_is_regular(source->path) && strcmp(job->options->pipeline, "-") != 0)
        return GCN_OK;
    const char *copy = workspace_path(&job->work, "pipeline.dsl");
    if (!copy)
        return GCN_FAILED;
    GCN_PUSH(job->arena, flags, gcn_arena_format(job->arena, "-gcnpipe-pipeline-copy=%s", copy));
    return output_write(job->context, copy, source->text, source->length);
}

static gcn_status add_flags(bridge_run *self, const char *bridge) {
    compilation *job = self->job;
    gcn_arena *arena = job->arena;
    const compile_options *options = job->options;
    uint32_t stages = 0;
    for (stage_kind stage = 0; stage < STAGE_COUNT; stage++)
        stages |= (uint32_t)job->runs[stage] << stage;
    word_list *flags = &self->llc.flags;
    const word_list shared = bridge_options(arena, options, pipeline_source(job->pipeline)->path);
    words_add_list(arena, flags, &job->llc.flags);
    ADD_WORDS(arena, flags, gcn_arena_format(arena, "-load=%s", bridge));
    words_add_list(arena, flags, &shared);
    ADD_WORDS(arena, flags, "-gcnpipe-watched",
              gcn_arena_format(arena, "-gcnpipe-stages=%u", stages),
              gcn_arena_format(arena, "-gcnpipe-target=%s", job->target_source),
              options->ignores_expectations ? "-gcnpipe-expect=none"
              : options->is_part_of_build   ? NULL
                                            : "-gcnpipe-expect=all",
              options->is_part_of_build ? "-gcnpipe-in-build" : NULL,
              cli_wants_colour(stderr) ? "-gcnpipe-colour" : NULL,
              self->trace ? gcn_arena_format(arena, "-gcnpipe-trace=%s", self->trace) : NULL);
    return add_pipeline_copy(job, flags);
}

static gcn_status run_llc(bridge_run *self) {
    compilation *job = self->job;
    process host = {0};
    const char *results = bridge_prepare_host(&job->work, &host);
    self->llc.settings = host.settings;
    const cut to = job->output_kind == FILE_ASSEMBLY ? CUT_ASSEMBLY : CUT_OBJECT;
    if (!results || llc_start(&self->run, &self->llc, job->original, to, LLC_UNCUT) != GCN_OK ||
        process_wait(&job->work, &self->run.process) != GCN_OK)
        return GCN_FAILED;
    json_decref(self->results);
    self->results = bridge_read_results(results);
    return GCN_OK;
}

/* As another build of LLVM says, which has not been able to load it. */
static bool lacks_bridge(process *llc) {
    return !process_succeeded(llc) &&
           strstr(text_string(&llc->messages), "Unknown command line argument '-gcnpipe-");
}

/* A crash takes the whole module with it. The warning comes last: if llc fails on its own too, the
 * input is at fault, and llc says why. */
static gcn_status fall_back_entirely(bridge_run *self) {
    compilation *job = self->job;
    llc_run failed = self->run;
    const llc_setup setup = self->llc;
    ADD_WORDS(job->arena, &self->llc.flags, "-gcnpipe-leave-to-llvm=*");
    if (run_llc(self) != GCN_OK || llc_conclude(&self->run, &self->llc) != GCN_OK)
        return GCN_FAILED;
    const char *reason = bridge_crash_message(job->arena, &failed.process);
    gcn_report(job->context, GCN_WARNING, gcn_nowhere(),
               "all functions fall back to LLVM's code: %s",
               reason ? reason : llc_failure(&failed, &setup));
    return GCN_OK;
}

static gcn_status conclude(bridge_run *self) {
    compilation *job = self->job;
    process *llc = &self->run.process;
    const bool has_ended_early = !json_array_size(self->results);
    const char *crash = bridge_crash_message(job->arena, llc);
    if (has_ended_early && job->compares)
        return fall_back_entirely(self);
    if (crash)
        return gcn_fail(job->context, gcn_nowhere(), "%s", crash);
    return llc_conclude(&self->run, &self->llc);
}

static gcn_status read_trace(gcn_module **out, bridge_run *self, gcn_arena *arena,
                             const char *name) {
    compilation *job = self->job;
    const char *path = gcn_arena_format(arena, "%s/%s.mir", self->trace, name);
    const gcn_read_options options = {sizeof options, job->options->jobs, job->target, LLVM_NEWEST};
    const gcn_source *source = NULL;
    *out = NULL;
    if (!file_exists(path))
        return GCN_OK;
    if (gcn_source_read(&source, job->context, arena, path, GCN_MIR_SIZE_LIMIT) != GCN_OK ||
        gcn_module_read(out, job->context, source, &options) != GCN_OK)
        return GCN_FAILED;
    for (uint32_t i = 0; i < gcn_module_num_functions(*out); i++)
        pipeline_apply_settings(job->pipeline, gcn_module_function(*out, i));
    return GCN_OK;
}

/* File N has the Nth state of each function that has so many. */
static gcn_status replay_trace(bridge_run *self) {
    compilation *job = self->job;
    const compile_observer *observer = &job->options->observer;
    gcn_status status = GCN_OK;
    for (uint32_t number = 0, count = 1; count && observer->show; number++) {
        gcn_arena *arena = gcn_arena_create(job->arena);
        gcn_module *module = NULL;
        status = read_trace(&module, self, arena, gcn_arena_format(arena, "%u", number));
        count = module ? gcn_module_num_functions(module) : 0;
        for (uint32_t i = 0; i < count; i++) {
            gcn_function *fn = gcn_module_function(module, i);
            const word_list *titles = &outcome_of(job, fn)->titles;
            observer->show(fn, number < titles->count ? titles->items[number] : "", observer->data);
        }
        gcn_module_free(module);
        gcn_arena_free(arena);
    }
    return status;
}

static gcn_status take_final_code(bridge_run *self) {
    compilation *job = self->job;
    if (replay_trace(self) != GCN_OK ||
        read_trace(&job->owned_result, self, job->arena, "final") != GCN_OK)
        return GCN_FAILED;
    if (!job->owned_result)
        job->owned_result = gcn_module_create(job->context, job->target, LLVM_NEWEST);
    take_result(job, job->owned_result, measure_final_code(job, job->owned_result));
    return GCN_OK;
}

static gcn_status take_output(bridge_run *self) {
    compilation *job = self->job;
    const json_t *module = json_array_get(self->results, 0);
    if (!module)
        return gcn_fail(job->context, gcn_nowhere(), "llc has ended without running the pipeline");
    if (json_is_true(json_object_get(module, "failed")))
        return GCN_FAILED; /* its messages have been passed on */
    bridge_take_results(job, module);
    for (uint32_t i = 0; i < job->outcomes.count; i++)
        job->outcomes.items[i]->is_emitted = false; /* the metadata has the last word */
    blob code;
    if (file_read(&code, job->context, job->arena, self->run.output.path) != GCN_OK)
        return GCN_FAILED;
    const kernel_list kernels = metadata_read(job->arena, code);
    if (take_product(job, code, &kernels) != GCN_OK)
        return GCN_FAILED;
    return self->trace ? take_final_code(self) : GCN_OK;
}

static gcn_status compile(bridge_run *self, const char *bridge, bool *is_served) {
    compilation *job = self->job;
    if (prepare_ir(job) != GCN_OK || create_temps_folder(job) != GCN_OK ||
        (job->options->wants_result && !(self->trace = workspace_path(&job->work, "trace"))) ||
        add_flags(self, bridge) != GCN_OK || run_llc(self) != GCN_OK)
        return GCN_FAILED;
    *is_served = !lacks_bridge(&self->run.process);
    if (!*is_served)
        return GCN_OK;
    return conclude(self) == GCN_OK ? take_output(self) : GCN_FAILED;
}

gcn_status bridge_compile(compilation *job, bool *is_served) {
    const char *bridge = bridge_path(job->context, job->arena);
    *is_served = false;
    if (!bridge || job->input_kind == FILE_MIR || job->output_kind == FILE_MIR)
        return GCN_OK;
    if (toolchain_find(&job->tools) != GCN_OK)
        return GCN_FAILED;
    if (job->tools.version != LLVM_NEWEST)
        return GCN_OK;
    bridge_run self = {job, .llc = {job->llc.tools, job->llc.target, job->llc.level}};
    const gcn_status status = compile(&self, bridge, is_served);
    json_decref(self.results);
    return status;
}
