/* One input's way through a pipeline and LLVM: open, run, read the results, close. */
#ifndef GCN_CLI_COMPILATION_H
#define GCN_CLI_COMPILATION_H

#include "compile/options.h"
#include "run/call_graph.h"
#include "system/depfile.h"
#include "llvm/llc.h"

#include <jansson.h>

/* What has become of one function. */
typedef struct outcome {
    const char *name;
    bool given_up;        /* left to LLVM, by request or because a pass has failed */
    bool fallback;        /* the output has llc's own code for it */
    const char *reason;   /* for that, or NULL */
    bool is_emitted;      /* a kernel in the output's metadata, so `emitted` is known */
    uint32_t asked_waves; /* of any pass that has run on it, or 0 */
    gcn_usage emitted;
    const call_node *ours, *baseline; /* the two that were compared, or NULL */
    bool lds_at_launch;
    uint32_t lds_spills; /* which the metadata does not give */
    gcn_demand limits;   /* work-group size and attribute, for its occupancy */
    word_list remarks;   /* of the passes; only with an observer */
    word_list titles;    /* of its states in the bridge's trace */
} outcome;

typedef struct compilation {
    const compile_options *options;
    gcn_context *context;
    gcn_arena *arena;
    held_errors *held;

    /* Known once it is opened. */
    pipeline *pipeline;
    const gcn_target *target;
    const char *target_source; /* its name or file */
    target_id target_id;
    const char *input, *output; /* the output may be NULL if its kind is given */
    file_kind input_kind, output_kind;
    const gcn_source *source; /* of an input in MIR or IR text */
    cut start, end;           /* of the input, and of an output in MIR */
    bool runs[STAGE_COUNT];
    bool compares; /* with llc's own code, to keep the better */

    workspace work;
    toolchain tools;
    llc_setup llc;
    llc_file original;         /* the input as plain llc takes it; for MIR, only if llc is run */
    struct mir_path *mir_path; /* or NULL */

    /* Results. */
    blob product; /* the output's bytes, which the caller writes */
    GCN_VECTOR(outcome *) outcomes;
    name_map outcomes_by_name;
    bool is_all_llcs; /* every outcome has `fallback`, later ones too */
    json_t *totals;   /* as results_of_pipeline gives them; NULL if nothing has run */
    depfile dependencies;
    /* The output as a module: the MIR itself, or the final MIR of emitted code. The latter costs an
     * llc run, so it is NULL unless `wants_result` or an `expect` asks for it. */
    gcn_module *result;
    const gcn_usage *result_usage; /* per function of emitted code, callees counted; or NULL */
    gcn_module *owned_result;      /* `result`, unless the path through MIR files owns that */
} compilation;

/* Reads and checks the pipeline, and chooses input, output and target. Close it whatever this
 * returns. `options` must outlive it, and the context serves no other pipeline. */
exit_status compilation_open(compilation *out, const cli *self, gcn_context *context,
                             const compile_options *options);
/* The same for the pipeline and `options->target` alone, where another program compiles. */
gcn_status compilation_open_pipeline(compilation *out, const cli *self, gcn_context *context,
                                     const compile_options *options);
/* Compiles, and judges the top-level `expect`s. */
gcn_status compilation_run(compilation *self);
void compilation_close(compilation *self);

/* On standard error: what the options ask for of the closing table and the times. */
void compilation_print_summary(const compilation *self);

/* The object of --stats, to which each compilation adds. */
json_t *statistics_create(void);
void statistics_add(json_t *statistics, const compilation *self);
gcn_status statistics_write(json_t *statistics, gcn_context *context, const char *path);

#endif
