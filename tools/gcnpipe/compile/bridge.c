#include "compile/bridge.h"

#include "compile/steps.h"
#include "run/results.h"

#include <stdlib.h>
#include <string.h>

const char *bridge_path(const gcn_context *context, gcn_arena *arena) {
    return path_resolved(arena, gcn_arena_format(arena, "%s/../../lib/libgcnpipe-bridge.so",
                                                 gcn_context_data_dir(context)));
}

bool bridge_fits(gcn_arena *arena, const char *program) {
    const char *resolved = path_resolved(arena, program);
    const char *home = path_resolved(arena, GCNPIPE_LLVM_BINDIR);
    return resolved && home && strcmp(path_folder(arena, resolved), home) == 0;
}

static void add_option(gcn_arena *arena, word_list *list, const char *name, const char *value) {
    if (value)
        GCN_PUSH(arena, list, gcn_arena_format(arena, "-gcnpipe-%s=%s", name, value));
}

static void add_each(gcn_arena *arena, word_list *list, const char *name, const word_list *values) {
    for (uint32_t i = 0; i < values->count; i++)
        add_option(arena, list, name, values->items[i]);
}

word_list bridge_options(gcn_arena *arena, const compile_options *options,
                         const char *pipeline_file) {
    word_list list = {0};
    add_option(arena, &list, "pipeline", pipeline_file);
    add_each(arena, &list, "define", &options->defines);
    for (uint32_t i = 0; i < options->plugin_dirs.count; i++)
        add_option(arena, &list, "plugin-dir", path_absolute(arena, options->plugin_dirs.items[i]));
    add_each(arena, &list, "leave-to-llvm", &options->left_to_llvm);
    add_each(arena, &list, "print-after", &options->print_after);
    if (options->temps_dir)
        add_option(arena, &list, "save-temps", path_absolute(arena, options->temps_dir));
    if (options->jobs > 1)
        add_option(arena, &list, "jobs", gcn_arena_format(arena, "%u", options->jobs));
    ADD_WORDS(arena, &list, options->check ? NULL : "-gcnpipe-no-check",
              options->fallback ? NULL : "-gcnpipe-no-fallback",
              !options->quiet || options->stats || options->wants_result ? "-gcnpipe-all-figures"
                                                                         : NULL,
              options->simplify ? "-simplify-mir" : NULL);
    return list;
}

/* Which of a compile and a link generates the device code depends on other flags, so both get all.
 * The driver's own -mllvm would not do: the new offload driver passes it on as something else. */
word_list bridge_clang_flags(gcn_arena *arena, const char *bridge, const word_list *options,
                             bool link_only) {
    static const char to_linker[] = "-Xoffload-linker-amdgcn-amd-amdhsa";
    word_list flags = {0};
    ADD_WORDS(arena, &flags, "--start-no-unused-arguments",
              link_only ? NULL : gcn_arena_format(arena, "-fplugin=%s", bridge), to_linker,
              gcn_arena_format(arena, "-mllvm=-load=%s", bridge));
    for (uint32_t i = 0; i < options->count; i++) {
        if (!link_only)
            ADD_WORDS(arena, &flags, "-Xclang=-mllvm",
                      gcn_arena_format(arena, "-Xclang=%s", options->items[i]));
        ADD_WORDS(arena, &flags, to_linker,
                  gcn_arena_format(arena, "-mllvm=%s", options->items[i]));
    }
    ADD_WORDS(arena, &flags, "--end-no-unused-arguments");
    return flags;
}

/* The file's name differs from run to run, so among the flags it would defeat a compiler cache. */
const char *bridge_prepare_host(workspace *work, process *host) {
    const char *results = workspace_path(work, "results.json");
    if (results)
        ADD_WORDS(work->arena, &host->settings,
                  gcn_arena_format(work->arena, "GCNPIPE_RESULTS=%s",
                                   path_absolute(work->arena, results)));
#ifdef GCNPIPE_SANITIZER_RUNTIME /* which must be loaded first, and would report LLVM's leaks */
    ADD_WORDS(work->arena, &host->settings, "LD_PRELOAD=" GCNPIPE_SANITIZER_RUNTIME,
              "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0"
              ":handle_segv=0"); /* so that a crash stays a signal */
#endif
    return results;
}

json_t *bridge_read_results(const char *path) {
    json_t *modules = json_array();
    FILE *stream = fopen(path, "re");
    for (json_t *module; stream && (module = json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL));)
        json_array_append_new(modules, module);
    if (stream)
        fclose(stream);
    return modules;
}

static void take_texts(gcn_arena *arena, word_list *list, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++)
        GCN_PUSH(arena, list, results_read_text(arena, json_array_get(texts, i)));
}

static void take_function(compilation *job, const json_t *function) {
    gcn_arena *arena = job->arena;
    outcome *record =
        outcome_named(job, results_read_text(arena, json_object_get(function, "name")));
    record->reason = results_read_text(arena, json_object_get(function, "reason"));
    record->fallback = record->reason != NULL;
    record->ours = results_read_code(arena, json_object_get(function, "ours"));
    record->baseline = results_read_code(arena, json_object_get(function, "llvm"));
    take_texts(arena, &record->remarks, json_object_get(function, "remarks"));
    take_texts(arena, &record->titles, json_object_get(function, "titles"));
    const call_node *emitted = record->fallback ? record->baseline : record->ours;
    if (!emitted)
        return;
    record->is_emitted = emitted->is_entry;
    record->emitted = emitted->usage;
    record->limits = emitted->limits;
    record->lds_at_launch = emitted->usage.lds_at_launch;
    record->lds_spills = emitted->usage.lds_spills;
}

void bridge_take_results(compilation *job, const json_t *module) {
    const json_t *functions = json_object_get(module, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        take_function(job, json_array_get(functions, i));
    results_add_totals(&job->totals, json_object_get(module, "totals"));
}

const char *bridge_crash_message(gcn_arena *arena, process *host) {
    static const char start[] = "gcnpipe: error: ";
    const char *line = strstr(text_string(&host->messages), "gcnpipe: error: pass '");
    const char *crashed = line ? strstr(line, "' crashed on function '") : NULL;
    if (!crashed || crashed > strchrnul(line, '\n'))
        return NULL;
    return gcn_arena_string(arena, line + strlen(start), strcspn(line, "\n") - strlen(start));
}
