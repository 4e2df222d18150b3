/* A pipeline at work on one module of LLVM's: all of the bridge that needs no LLVM.
 *
 * Running out of memory unwinds with longjmp, which must not cross C++ frames. So each of these
 * functions sets its own guard where it runs a pipeline, and none calls back into C++. */
#ifndef GCN_BRIDGE_SESSION_H
#define GCN_BRIDGE_SESSION_H

#ifdef __cplusplus
extern "C" {
#endif

#include "pipeline.h"
#include "run/fallback.h"

typedef enum expectations { EXPECT_NONE, EXPECT_OF_PRESENT, EXPECT_ALL } expectations;

/* The lists end in NULL. All must outlive the session. */
typedef struct session_settings {
    const char *pipeline;
    const char *pipeline_copy; /* a file to read in its place, or NULL */
    const char *target;        /* a name or a target file; NULL for the pipeline's own */
    const char *const *defines, *const *plugin_dirs, *const *left_to_llvm;
    const char *results; /* a file to add a line of JSON to, or NULL */
    uint32_t stages;     /* bit set of the stage_kinds that may run */
    uint32_t jobs;
    expectations expectations;
    bool check, fallback, colour;
    bool is_part_of_build; /* so the output is marked even if all its code is LLVM's */
    bool keeps_steps;      /* see function_record.steps */
} session_settings;

typedef struct step {
    const char *pass;
    gcn_function *state; /* a fork */
} step;

/* What has become of one function. */
typedef struct function_record {
    const char *name;
    const char *reason; /* why the output has LLVM's code for it; NULL if it has ours */
    bool is_left;       /* to LLVM, by request */
    const char *place;  /* "FILE:LINE", or NULL */
    const kernel_settings *settings;
    bool needs_llvms;        /* finished code, even if ours is sure to be kept */
    bool has_won;            /* before LLVM's side was finished */
    uint32_t asked_waves;    /* of any pass that has run on it, or 0 */
    call_node *ours, *llvms; /* or NULL */
    GCN_VECTOR(step) steps;  /* after each pass of the last stage */
    GCN_VECTOR(const char *) remarks;
    GCN_VECTOR(const char *) titles; /* of its documents in the trace */
} function_record;

typedef struct session {
    session_settings settings;
    gcn_arena *arena;
    gcn_context *context;
    pipeline *pipeline;
    const gcn_target *target; /* NULL if the processor is none of ours */
    bool runs[STAGE_COUNT];
    bool compares;
    bool is_opening;
    bool has_failed; /* an error has been printed */
    call_graph emitted;
    GCN_VECTOR(function_record *) functions;
} session;

/* `id` is a target id such as "gfx90a:xnack-". Without `optimises`, only pre_emit runs. */
session *session_open(const session_settings *settings, const char *id, bool optimises);
void session_close(session *self);

function_record *session_add_function(session *self, const char *name, const char *place);
/* Runs a stage on the one function of `module`. After a failure the record has its `reason`. */
gcn_status session_run_stage(session *self, function_record *record, stage_kind stage,
                             gcn_module *module, uint32_t extra_state);
/* Leaves a function to LLVM with a warning, or without `fallback llvm` reports an error. */
void session_give_up(session *self, function_record *record, const char *reason);

/* Takes the figures of code that stands at a stage; NULL if memory runs out. */
call_node *session_measure(session *self, gcn_function *fn, stage_kind at);
/* Sets `reason` unless our code is to be kept. Returns the figures of the side that is, or NULL. */
call_node *session_choose(session *self, function_record *record);

/* Judges the top-level `expect`s. `emitted` has the final code, and `llvms` LLVM's own of the
 * functions that need it; either is NULL if there is none. */
void session_check_expectations(session *self, gcn_module *emitted, gcn_module *llvms);

/* marks.c: each gives a line for the output's .comment section, or NULL */
const char *session_note_on(session *self, const function_record *record);
/* `symbols` are the module's functions, and end in NULL. */
const char *session_note_on_glob(session *self, uint32_t index, const char *const *symbols);

/* results.c */
void session_write_results(session *self);

#ifdef __cplusplus
}
#endif

#endif
