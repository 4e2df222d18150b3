/* For a clang that cannot load the bridge: its device jobs stop at bitcode, and go on as `run`. */
#include "launch/launcher.h"
#include "system/output.h"
#include "llvm/clang.h"

#include <string.h>

static bool serves_job(const launcher *self, const word_list *job) {
    return job_is_for_device(job) && job_generates_code(job) && launcher_target_of(self, job);
}

bool replay_serves(const launcher *self) {
    for (uint32_t i = 0; i < self->plan.jobs.count; i++)
        if (serves_job(self, &self->plan.jobs.items[i]))
            return true;
    return false;
}

static gcn_status run_job(launcher *self, word_list words) {
    gcn_arena *arena = self->cli->arena;
    process job = {.shares_output = true};
    words_add_list(arena, &job.words, &words);
    if (launcher_needs_depfile(self, &words)) {
        const word_list flags = launcher_depfile_flags(self, workspace_path(self->work, "job.d"));
        words_add_list(arena, &job.words, &flags);
    }
    return process_run(self->work, &job);
}

/* Our LLVM reads the bitcode of every older one. That of any other only its own llc surely reads.
 */
static const char *llvm_of(const launcher *self, const word_list *job) {
    gcn_arena *arena = self->cli->arena;
    const char *folder = path_folder(arena, job->items[0]);
    if (self->plan.clang_version && self->plan.clang_version < LLVM_NEWEST &&
        toolchain_has_newest(arena))
        return NULL;
    return file_is_program(gcn_arena_format(arena, "%s/llc", folder)) ? folder : NULL;
}

static compile_options options_for(const launcher *self, const word_list *job,
                                   const char *bitcode) {
    gcn_arena *arena = self->cli->arena;
    compile_options options = *self->options;
    const char *level = clang_level(job);
    const char *source = words_value(job, "-main-file-name");
    const target_id id = job_device_target(arena, job);
    options.input = bitcode;
    options.input_name = source ? source : "device code";
    options.output = words_value(job, "-o");
    options.output_kind = words_have(job, "-S") ? FILE_ASSEMBLY : FILE_OBJECT;
    options.target = launcher_target_of(self, job);
    options.level = level ? level : "0";
    options.llvm = options.llvm ? options.llvm : llvm_of(self, job);
    options.llc_flags = (word_list){0};
    /* Up to 15, clang's bitcode names its code object version only if that is not 4. */
    if (self->plan.clang_version && self->plan.clang_version <= 15)
        ADD_WORDS(arena, &options.llc_flags, "-amdhsa-code-object-version=4");
    clang_add_llc_flags(arena, &options.llc_flags, job);
    words_add_list(arena, &options.llc_flags, &self->options->llc_flags);
    if (options.temps_dir)
        options.temps_dir =
            gcn_arena_format(arena, "%s/%s", options.temps_dir, target_id_format(arena, &id));
    options.is_part_of_build = true;
    return options;
}

static gcn_status finish_device_code(launcher *self, compilation *job) {
    if (compilation_run(job) != GCN_OK ||
        output_write(job->context, job->output, job->product.bytes, job->product.length) != GCN_OK)
        return GCN_FAILED;
    launcher_note(self, job);
    return GCN_OK;
}

/* A pipeline is bound to one target, so each architecture has a context of its own. */
static gcn_status serve_job(launcher *self, const word_list *words) {
    const char *bitcode = workspace_path(self->work, "device.bc");
    if (run_job(self, job_emitting_bitcode(self->cli->arena, words, bitcode)) != GCN_OK)
        return GCN_FAILED;
    compile_options options = options_for(self, words, bitcode);
    gcn_context *context = gcn_context_create(cli_print_diagnostic, self->cli);
    compilation job;
    gcn_status status = compilation_open(&job, self->cli, context, &options) == EXIT_DONE
                            ? finish_device_code(self, &job)
                            : GCN_FAILED;
    compilation_close(&job);
    gcn_context_free(context);
    return status;
}

gcn_status replay_run(launcher *self) {
    fputs(self->plan.warnings, stderr);
    for (uint32_t i = 0; i < self->plan.jobs.count; i++) {
        const word_list *job = &self->plan.jobs.items[i];
        if ((serves_job(self, job) ? serve_job(self, job) : run_job(self, *job)) != GCN_OK)
            return GCN_FAILED;
    }
    return launcher_finish(self);
}
