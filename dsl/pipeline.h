/* Pipeline files: loading and checking one, and running its stages on a module. */
#ifndef GCN_DSL_PIPELINE_H
#define GCN_DSL_PIPELINE_H

#include <gcnpipe/host.h>
#include <gcnpipe/module.h>

typedef enum stage_kind {
    STAGE_PRE_RA,
    STAGE_SGPR_SPILLS,
    STAGE_REGALLOC,
    STAGE_PRE_EMIT,
    STAGE_COUNT
} stage_kind;

const char *stage_name(stage_kind kind);
/* The GCN_STATE_* bits of a function that llc hands to the stage. */
uint32_t stage_entry_state(stage_kind kind);

typedef struct pipeline pipeline;

typedef struct pipeline_settings {
    const char *const *defines; /* "NAME=VALUE", ending in NULL; may be NULL */
} pipeline_settings;

/* Parses a file or a shipped pipeline, with what it includes. */
gcn_status pipeline_open(pipeline **out, gcn_context *context, const char *name,
                         const pipeline_settings *settings);
/* The same for a source that outlives the pipeline. */
gcn_status pipeline_parse(pipeline **out, gcn_context *context, const gcn_source *source,
                          const pipeline_settings *settings);
void pipeline_free(pipeline *self); /* accepts NULL; run no pass of the context afterwards */

const gcn_source *pipeline_source(const pipeline *self);
/* What the file says outside any `if`, or NULL. Paths are already relative to the caller. */
const char *pipeline_target(const pipeline *self);
const char *pipeline_input(const pipeline *self);
/* Whether the file is the pipeline's own, or one that it includes in any branch. */
bool pipeline_includes(const pipeline *self, const char *path);

/* Elaborates the top level for a target, loads the modules and checks the whole file. A pipeline is
 * bound once; what follows needs it. */
gcn_status pipeline_bind(pipeline *self, const gcn_target *target);

const char *pipeline_output(const pipeline *self);
bool pipeline_has_stage(const pipeline *self, stage_kind kind);
bool pipeline_stage_is_empty(const pipeline *self, stage_kind kind);
/* Whether the name is that of a loaded pass, a rule or a set of rules. */
bool pipeline_has_pass(const pipeline *self, const char *name);
/* At -O0 LLVM has no scheduler and no allocator whose place we could take. Clears those stages in
 * `runs`, and warns if there were any. */
void pipeline_drop_optimising_stages(const pipeline *self, bool runs[STAGE_COUNT]);
bool pipeline_wants_fallback(const pipeline *self);
bool pipeline_has_expectations(const pipeline *self);
/* Whether one of them reads `llc.METRIC` of this function, or with NULL of any. */
bool pipeline_expects_against_llc(const pipeline *self, const char *symbol);
/* The pipeline, its includes and its modules, ending in NULL. */
const char *const *pipeline_files(const pipeline *self);

/* What the top level's `for`s say of a function, apart from its stages. */
typedef struct kernel_settings {
    uint32_t launch_lds, launch_workgroup, max_waves; /* or GCN_NONE */
    bool is_left_to_llvm, forbids_new_spills, keeps_ours;
} kernel_settings;

const kernel_settings *pipeline_settings_of(pipeline *self, const char *symbol);
/* Gives a kernel the attributes by which the analyses know its launch and its cap on waves. */
void pipeline_apply_settings(pipeline *self, gcn_function *fn);

/* A glob of a `for` or an `expect`; NULL past the last. */
const char *pipeline_glob(const pipeline *self, uint32_t index);
/* One warning for all those that match none of the symbols, which end in NULL. */
void pipeline_warn_of_unmatched_globs(pipeline *self, const char *const *symbols);

typedef struct stage_options {
    uint32_t jobs;
    uint32_t run_flags;   /* GCN_RUN_* */
    uint32_t extra_state; /* GCN_STATE_* beyond stage_entry_state */
    /* Per function, or NULL. One that is set on entry is skipped. With this array a function that
     * fails is set in it and gets warnings, and the stage succeeds. */
    bool *given_up;
    /* Per function, or NULL. With this array a function that fails gets its first error put here
     * and no message printed, and the stage succeeds. */
    const char **failures;
    uint32_t
        *asked_waves;  /* per function, or NULL: raised to the `waves` of each pass that is kept */
    const char *place; /* in the source, of a module's only function, for messages; or NULL */
    /* Called after each pass whose result is kept, in order for one function, on any thread. A fork
     * of `fn` lasts as long as the function. */
    void (*after_pass)(gcn_function *fn, uint32_t index, const char *pass, void *data);
    void (*function_done)(uint32_t index, void *data); /* on any thread */
    void *data;
} stage_options;

/* Runs a stage on every function, and prints their messages in the module's order. */
gcn_status pipeline_run_stage(pipeline *self, stage_kind kind, gcn_module *module,
                              const stage_options *options);

typedef struct final_code {
    gcn_module *module;
    /* If not NULL, for each function the figures of the emitted code, which count callees. They
     * take the place of gcn_usage_of. */
    const gcn_usage *usage;
} final_code;

/* Judges the top-level `expect`s. `llcs` is LLVM's own code, or has no module. */
gcn_status pipeline_check_expectations(pipeline *self, final_code emitted, final_code llcs,
                                       bool each_must_match);

/* A pass whose kept results are not proved equivalent; NULL past the last. */
const char *pipeline_unproved_pass(const pipeline *self, uint32_t index);

/* A function's readable name: demangled, or the symbol itself. */
const char *demangle(gcn_arena *arena, const char *symbol);
/* For a message: that name in quotes, and then its `place` in the source unless that is NULL. */
const char *function_title(gcn_arena *arena, const char *symbol, const char *place);
/* Whether a glob matches the symbol or its demangled name, with or without the return type. */
bool name_matches(const char *pattern, const char *symbol);
bool glob_matches_any(const char *glob, const char *const *symbols); /* which end in NULL */

#endif
