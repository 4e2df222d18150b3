/* The sign that code has been through gcnpipe: an .ident, which an object keeps in .comment. */
#ifndef GCN_DRIVER_MARK_H
#define GCN_DRIVER_MARK_H

#include "system/files.h"
#include "system/words.h"

/* "gcnpipe VERSION" if assembly or an object has it, else NULL. */
const char *mark_find(gcn_arena *arena, blob code);
/* The lines of an object's .comment section that start with `prefix`, without it. */
word_list mark_notes(gcn_arena *arena, blob code, const char *prefix);

/* Puts the mark and the `notes` into the object or the assembly that is in the file `path`. */
gcn_status mark_add(gcn_context *context, gcn_arena *arena, const char *path, bool is_assembly,
                    const word_list *notes);

#endif
