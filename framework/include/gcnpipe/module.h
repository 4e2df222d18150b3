/* Modules: building them, and reading and printing them as MIR. */
#ifndef GCNPIPE_MODULE_H
#define GCNPIPE_MODULE_H

#include <gcnpipe/ir.h>

#include <stdio.h>

/* The builder. The MIR reader is one of its clients. */

GCN_API gcn_module *gcn_module_create(gcn_context *context, const gcn_target *target,
                                      uint32_t llvm_version);
GCN_API void gcn_module_free(gcn_module *module); /* accepts NULL */
GCN_API gcn_function *gcn_module_add_function(gcn_module *module, const char *name);
GCN_API void gcn_function_set_convention(gcn_function *fn, const char *convention);
GCN_API void gcn_function_set_attribute(gcn_function *fn, const char *name, const char *value);
/* These two shape a new function. A pass must leave the control-flow graph as it is. */
GCN_API uint32_t gcn_function_add_block(gcn_function *fn, uint32_t number, const char *label);
GCN_API void gcn_block_set_successors(gcn_function *fn, uint32_t block, const gcn_edge *edges,
                                      uint32_t count);

GCN_API const gcn_target *gcn_module_target(const gcn_module *module);
GCN_API uint32_t gcn_module_num_functions(const gcn_module *module);
GCN_API gcn_function *gcn_module_function(const gcn_module *module, uint32_t index); /* borrowed */
GCN_API gcn_function *gcn_module_find(const gcn_module *module, const char *name);   /* or NULL */

/* MIR */

#define GCN_MIR_SIZE_LIMIT ((size_t)1 << 30)

typedef struct gcn_read_options {
    uint32_t size;            /* sizeof(gcn_read_options) */
    uint32_t jobs;            /* threads; 0 is one */
    const gcn_target *target; /* NULL: the input's target-cpu. A conflict with that is an error. */
    uint32_t llvm_version;    /* for input whose keys do not tell; 0 is the newest */
} gcn_read_options;

/* `source` must outlive the module. Each function's gcn_function_state is inferred from its code.
 */
GCN_API gcn_status gcn_module_read(gcn_module **out, gcn_context *context, const gcn_source *source,
                                   const gcn_read_options *options);

enum { GCN_PRINT_SIMPLIFY = 1 << 0 /* leave out defaults, as llc -simplify-mir does */ };

/* Errors of the stream are left for the caller to find with ferror. */
GCN_API void gcn_module_print(const gcn_module *module, FILE *stream, uint32_t flags);
/* One function's document, from "---" to "...". It may be a fork. */
GCN_API void gcn_function_print(const gcn_function *fn, FILE *stream, uint32_t flags);

#endif
