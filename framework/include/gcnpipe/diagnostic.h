/* Source texts, places in them, and messages about them. */
#ifndef GCNPIPE_DIAGNOSTIC_H
#define GCNPIPE_DIAGNOSTIC_H

#include <gcnpipe/memory.h>

/* A text without a byte-order mark, whose lines end in '\n' alone, followed by a NUL. */
typedef struct gcn_source {
    const char *path;
    const char *text;
    uint32_t length;
} gcn_source;

/* No source: the message has no place. Offset GCN_NONE: it is about the whole file. */
typedef struct gcn_location {
    const gcn_source *source;
    uint32_t offset;
} gcn_location;

typedef enum gcn_severity {
    GCN_ERROR,
    GCN_WARNING,
    GCN_NOTE,  /* adds to the message before it */
    GCN_REMARK /* a line for the report; not printed */
} gcn_severity;

typedef struct gcn_diagnostic {
    gcn_severity severity;
    gcn_location location;
    const char *message;
} gcn_diagnostic;

static inline gcn_location gcn_at(const gcn_source *source, uint32_t offset) {
    gcn_location location = {source, offset};
    return location;
}

static inline gcn_location gcn_nowhere(void) {
    return gcn_at(NULL, GCN_NONE);
}

/* Reads a file ("-" is standard input) into `arena`. One of over `limit` bytes is refused. */
GCN_API gcn_status gcn_source_read(const gcn_source **out, gcn_context *context, gcn_arena *arena,
                                   const char *path, size_t limit);
/* The same for text in memory, which is copied; `path` names it in messages. */
GCN_API gcn_status gcn_source_create(const gcn_source **out, gcn_context *context, gcn_arena *arena,
                                     const char *path, const char *text, size_t length);

/* Both count from 1; columns count characters. */
GCN_API void gcn_location_resolve(gcn_location location, uint32_t *line, uint32_t *column);

/* Hands a message to the context's handler at once, from any thread. A pass uses
 * gcn_function_report instead, whose order does not depend on threads. */
GCN_API void gcn_report(gcn_context *context, gcn_severity severity, gcn_location location,
                        const char *format, ...) GCN_PRINTF(4, 5);
/* Reports an error and returns GCN_FAILED. */
GCN_API gcn_status gcn_fail(gcn_context *context, gcn_location location, const char *format, ...)
    GCN_PRINTF(3, 4);

/* "file:line:column: error: message", then the line and a caret; ends in a newline. */
GCN_API char *gcn_diagnostic_format(gcn_arena *arena, const gcn_diagnostic *diagnostic,
                                    bool colour);

#endif
