/* For programs that host passes: contexts, module loading, the pass manager and the checker.
 *
 * Set a context up on one thread. After that, any number of threads may run passes with it, each
 * on a function of its own. */
#ifndef GCNPIPE_HOST_H
#define GCNPIPE_HOST_H

#include <gcnpipe/pass.h>

/* Contexts */

/* Never called by two threads at once. */
typedef void gcn_diagnostic_handler(const gcn_diagnostic *diagnostic, void *data);

GCN_API gcn_context *gcn_context_create(gcn_diagnostic_handler *handler, void *data);
GCN_API void gcn_context_free(gcn_context *context); /* accepts NULL; free its modules first */
/* The folder with the shipped targets/ and pipelines/, found from the library's own place. */
GCN_API const char *gcn_context_data_dir(const gcn_context *context);

/* Plugins */

/* Searched in the order given, before the shipped modules. */
GCN_API void gcn_context_add_plugin_dir(gcn_context *context, const char *dir);
/* A name with a '/' is a path; any other is looked for as NAME.so. Loading twice is harmless.
 * `path`, if not NULL, receives the file that was loaded. */
GCN_API gcn_status gcn_plugin_load(const char **path, gcn_context *context, const char *name,
                                   gcn_location blame);
/* The names that gcn_plugin_load would find, sorted and ending in NULL. */
GCN_API const char *const *gcn_plugin_names(gcn_context *context, gcn_arena *arena);

/* These return NULL for an unknown name, or past the last index. */
GCN_API const gcn_pass *gcn_pass_find(const gcn_context *context, const char *name);
GCN_API const gcn_pass *gcn_pass_at(const gcn_context *context, uint32_t index);
GCN_API const gcn_metric *gcn_metric_find(const gcn_context *context, const char *name);
GCN_API const gcn_metric *gcn_metric_at(const gcn_context *context, uint32_t index);

/* The pass manager */

/* Reads an option's value from text. Reports nothing. */
GCN_API bool gcn_option_parse(const gcn_option *option, const char *text, gcn_value *value);
GCN_API gcn_contract gcn_pass_contract(const gcn_pass *pass, const gcn_value *options);
GCN_API void gcn_function_set_state(gcn_function *fn, uint32_t state);

enum {
    GCN_RUN_CHECK = 1 << 0,          /* check the result's structure and prove it equivalent */
    GCN_RUN_VERIFY_ANALYSES = 1 << 1 /* recompute what the pass preserves, and compare */
};

/* `options` has one value per declared option, or is NULL for the defaults. If the pass fails or
 * the checker objects, the function is as it was and holds the messages. */
GCN_API gcn_status gcn_run_pass(gcn_function *fn, const gcn_pass *pass, const gcn_value *options,
                                uint32_t flags);
/* What this thread is running, or false. Safe in a signal handler. */
GCN_API bool gcn_running_pass(const char **pass, const char **function);

/* Totals over all threads, in order of name. The checker is listed as the pass "check". */
typedef struct gcn_statistic {
    const char *name;
    bool is_analysis;
    double seconds;    /* passes: processor time */
    uint64_t computed; /* runs of a pass; computations of an analysis */
    uint64_t reused;
} gcn_statistic;
GCN_API uint32_t gcn_context_statistics(gcn_context *context, gcn_arena *arena,
                                        const gcn_statistic **statistics);

/* The messages kept with a function, remarks included. Returns their number. */
GCN_API uint32_t gcn_function_messages(const gcn_function *fn, const gcn_diagnostic **messages);
/* Hands the messages that it has not handed on yet to the context's handler, remarks excepted.
 * With `demote`, errors go as warnings. */
GCN_API void gcn_function_flush_messages(gcn_function *fn, bool demote);

/* The checker. It reports on the function last named. */

GCN_API gcn_status gcn_check_structure(gcn_function *fn);
/* The same, but it excuses the kinds of fault that `before` has too. */
GCN_API gcn_status gcn_check_structure_since(const gcn_function *before, gcn_function *after);
/* Succeeds only if it has proved that `after` computes what `before` does. */
GCN_API gcn_status gcn_check_equivalence(const gcn_function *before, gcn_function *after);

#endif
