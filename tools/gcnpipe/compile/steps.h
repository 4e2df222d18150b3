/* The steps of a compilation, by file. */
#ifndef GCN_CLI_STEPS_H
#define GCN_CLI_STEPS_H

#include "compile/compilation.h"

/* plan.c */

cut stage_entry_cut(stage_kind stage);
cut stage_exit_cut(stage_kind stage);
bool runs_any_stage(const compilation *self);
/* Chooses the stages that run, and the cuts at both ends. */
gcn_status plan_stages(compilation *self);

/* program.c */

/* Reads the file, if that has not been done. */
gcn_status program_load(compilation *self, program *code);
/* Writes the module in the form that llc needs, if that has not been done. */
gcn_status program_store(compilation *self, program *code);
/* The same, for code that llc is to go on with: it must be fit for that. */
gcn_status program_hand_over(compilation *self, program *code);
/* Reads final code, and gives one node per function. */
gcn_status program_measure(call_node **nodes, compilation *self, program *code);
/* Has llc take it to a later cut, unless it has come so far. `flags` are LLC_*. */
gcn_status program_advance(compilation *self, program *code, cut to, uint32_t flags);
void program_release(program *code);
/* A stream that appends to `buffer`. */
FILE *buffer_stream(text_buffer *buffer);
blob module_text(gcn_arena *arena, const gcn_module *module, uint32_t print_flags);
/* Writes a file into the folder of --save-temps. */
gcn_status save_temporary(compilation *self, const char *name, blob content);
outcome *outcome_named(compilation *self, const char *name);
outcome *outcome_of(compilation *self, const gcn_function *fn);

/* input.c: sets `ours` and `original` */

gcn_status prepare_input(compilation *self);

/* stages.c */

gcn_status run_stages(compilation *self);

/* traps.c: what llc would silently get wrong */

/* Moves MIR input to the side of whole-wave lowering that its code is on. */
void settle_input_cut(compilation *self);
/* Settles the cut at which llc takes over after a stage. */
gcn_status settle_resumption(compilation *self, stage_kind stage);
/* For code that llc has just made from IR, and is to resume. */
gcn_status refuse_lost_preloads(compilation *self, const program *code);
gcn_status refuse_virtual_registers(compilation *self, const program *code);

/* fences.c */

/* For code that llc has just made from the IR file `origin`. */
gcn_status renumber_fences(compilation *self, program *code, const char *origin);
/* For MIR of the user's that llc is to finish. */
gcn_status mend_fences(compilation *self, program *code);

/* fallback.c */

gcn_status start_baseline(compilation *self);
bool needs_baseline(const compilation *self);
/* Writes the better of each function into `mixed`; if that gets no path, llc is to run uncut. */
gcn_status mix_with_baseline(compilation *self);
/* Leaves a function to LLVM with a warning, or fails if that cannot be. */
gcn_status give_up(compilation *self, const char *function, const char *reason);
void fall_back_entirely(compilation *self, const char *reason);

/* verdict.c */

/* Sets `fallback` in each outcome, from its `ours` and `baseline`. */
void choose_sides(compilation *self, const call_node *baseline, uint32_t count);

/* emit.c */

gcn_status emit_code(compilation *self);

#endif
