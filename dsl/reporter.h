/* Counts the errors of a pipeline, so that one run can report several. */
#ifndef GCN_DSL_REPORTER_H
#define GCN_DSL_REPORTER_H

#include <gcnpipe/diagnostic.h>

typedef struct reporter {
    gcn_context *context;
    gcn_arena *arena; /* the pipeline's */
    uint32_t errors;
} reporter;

/* Returns false, so that a check can end in `return complain(...)`. */
bool complain(reporter *self, gcn_location location, const char *format, ...) GCN_PRINTF(3, 4);
/* Points at a second place that the last error involves. */
void add_note(reporter *self, gcn_location location, const char *text);
/* Whether further errors would go unprinted. */
bool reporter_is_full(const reporter *self);

uint32_t line_of(gcn_location location);
/* "a", "a or b", "a, b or c"; each item is put between `quote`s. */
const char *list_choices(gcn_arena *arena, const char *const *items, const char *quote);

#endif
