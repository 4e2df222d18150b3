/* The state of the path through MIR files, and its parts, by file. */
#ifndef GCN_CLI_MIR_PATH_PARTS_H
#define GCN_CLI_MIR_PATH_PARTS_H

#include "compile/steps.h"

/* A module at some cut: in a file, in memory, or both. */
typedef struct program {
    llc_file file;      /* its path is NULL if the module has changed since */
    gcn_module *module; /* NULL if the file has not been read */
    const gcn_source *source;
    gcn_arena *arena;        /* holds the source */
    bool is_resumable;       /* what MIR loses has been put back */
    const call_node **nodes; /* of final code: the figures of each function */
} program;

typedef struct mir_path {
    compilation *job;
    llc_file named; /* the IR with names for its unnamed functions, if it has any */
    program ours;   /* as the last stage or llc run has left it */
    program our_final, baseline;
    llc_run baseline_run;
    bool falls_back;             /* the output is to be llc's own */
    const char *fallback_reason; /* for the warning; NULL if llc's code is just no worse */
} mir_path;

/* program.c. `flags` are LLC_*. */

/* Parses its source. */
gcn_status program_load(mir_path *self, program *code);
/* Writes the module for llc to go on with, if that has not been done. */
gcn_status program_store(mir_path *self, program *code);
/* Waits for an llc run that ends in MIR, and reads that. */
gcn_status program_receive(mir_path *self, program *code, llc_run *run);
/* Has llc take a file to a later cut, and reads the result. */
gcn_status program_translate(mir_path *self, program *out, llc_file input, cut to, uint32_t flags);
/* Has llc take our code to a later cut, unless it has come so far. */
gcn_status advance_ours(mir_path *self, cut to, uint32_t flags);
void program_release(program *code);

/* stages.c */

gcn_status run_stages(mir_path *self);

/* handover.c: code that llc would resume without a word, and miscompile */

/* Moves MIR input to the side of whole-wave lowering that its code is on. */
void choose_input_cut(mir_path *self);
/* Chooses the cut at which llc takes over after a stage, or refuses the code. */
gcn_status choose_resume_cut(mir_path *self, stage_kind stage);
/* Checks and stores our code. */
gcn_status hand_over(mir_path *self);

/* declared_registers.c */

/* Whether llc may declare too few registers for a kernel of this module. */
bool must_declare_registers(gcn_arena *arena, gcn_module *module);
/* Prevents that, in code whose frames are laid out. */
void declare_reachable_registers(gcn_arena *arena, gcn_module *module);

/* fallback.c */

/* Around a step of ours. Under `fallback llvm`, its errors become the reason to fall back. */
void begin_attempt(mir_path *self);
gcn_status end_attempt(mir_path *self, gcn_status status);
/* Decides for llc's code, and returns GCN_FAILED to end our work. */
gcn_status fall_back(mir_path *self, const char *reason);
/* Falls back if --leave-to-llvm names one of our functions. */
gcn_status heed_left_functions(mir_path *self);
/* With a second core, llc's own compile runs beside ours. */
gcn_status start_baseline(mir_path *self);
gcn_status measure_baseline(mir_path *self, uint32_t flags);
/* By each outcome's `ours` and `baseline`. One kernel that is worse decides for llc. */
bool ours_is_better(const compilation *job);
const char *reason_for_llcs(const mir_path *self, const outcome *function);

/* emit.c */

/* Falls back if llc's code is no worse. */
gcn_status emit_ours(mir_path *self);
gcn_status emit_llcs(mir_path *self);

#endif
