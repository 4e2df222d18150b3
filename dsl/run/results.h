/* The results of a pipeline as JSON, in which they pass from one process to another. */
#ifndef GCN_DSL_RESULTS_H
#define GCN_DSL_RESULTS_H

#include "pipeline.h"
#include "run/call_graph.h"

#include <jansson.h>

/* Symbols and paths are any bytes, and JSON is UTF-8, so each byte goes as one character. */
json_t *results_text(gcn_arena *arena, const char *bytes);
const char *results_read_text(gcn_arena *arena, const json_t *text); /* NULL for NULL */

/* The figures of a node, but not its name and calls. Both give NULL for NULL. */
json_t *results_of_code(const call_node *node);
call_node *results_read_code(gcn_arena *arena, const json_t *code);

/* A kernel's line in the .comment section of its code object: this prefix, then
 * {name, reason, lds, workgroup, max_waves, lds_spills, llc: {waves, spills}} without the keys that
 * do not apply. NULL if there is nothing to say. `reason` and `llcs` may be NULL. */
#define RESULTS_NOTE_PREFIX "gcnpipe kernel "
const char *results_note(gcn_arena *arena, const char *name, const char *reason,
                         const kernel_settings *settings, uint32_t lds_spills,
                         const call_node *llcs);
/* A line for a glob of the pipeline, since only a whole build shows that it is mistyped: this
 * prefix, then {glob, matches}. `symbols` are the module's functions, and end in NULL. */
#define RESULTS_GLOB_PREFIX "gcnpipe glob "
const char *results_glob_note(gcn_arena *arena, const char *glob, const char *const *symbols);

/* {"passes": [{name, seconds, runs}], "analyses": [{name, computed, reused}],
 *  "rules": [{name, hits, called_alone, shipped}], "unproved": [{name}]} */
json_t *results_of_pipeline(const pipeline *self, gcn_context *context);
/* Adds those of another module to `*sum`, which is NULL at first and the caller's to release. */
void results_add_totals(json_t **sum, json_t *more);

#endif
