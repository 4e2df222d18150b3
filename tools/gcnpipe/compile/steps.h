/* The steps that any compilation shares, by file. Between input and product come
 * bridge_path.c or mir_path/. */
#ifndef GCN_CLI_STEPS_H
#define GCN_CLI_STEPS_H

#include "compile/compilation.h"
#include "llvm/metadata.h"

/* plan.c */

cut stage_entry_cut(stage_kind stage);
cut stage_exit_cut(stage_kind stage);
bool runs_any_stage(const compilation *self);
/* Chooses the stages that run, and the cuts at both ends. */
gcn_status plan_stages(compilation *self);

/* input.c */

/* Sets `original`, with clang's help if the input is source. */
gcn_status prepare_ir(compilation *self);
/* That of --save-temps, if it is given. */
gcn_status create_temps_folder(const compilation *self);
/* Writes a file into that folder. */
gcn_status save_temporary(compilation *self, const char *name, blob content);

/* outcomes.c */

outcome *outcome_named(compilation *self, const char *name);
outcome *outcome_of(compilation *self, const gcn_function *fn);
const char *const *outcome_names(const compilation *self); /* ends in NULL */
/* Of --print-after, --leave-to-llvm and the pipeline's globs, once the functions are known. */
void warn_of_idle_options(compilation *self);

/* product.c */

/* Makes assembly or an object the product, and notes the figures of its `kernels`. Links it if a
 * code object is wanted. */
gcn_status take_product(compilation *self, blob code, const kernel_list *kernels);
bool wants_result(const compilation *self);
/* The figures of each function in final MIR. */
const call_node **measure_final_code(compilation *self, gcn_module *final);
/* Sets `result` and `result_usage` from the product's final MIR. */
void take_result(compilation *self, gcn_module *final, const call_node *const *nodes);

#endif
