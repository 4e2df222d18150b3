/* MIR as text, a document at a time: for what is done to it only to please llc. */
#ifndef GCN_CLI_DOCUMENTS_H
#define GCN_CLI_DOCUMENTS_H

#include <gcnpipe/memory.h>

#include <stdio.h>

typedef struct document {
    const char *begin, *end;
} document;

typedef struct mir_text {
    document ir; /* empty if there is none */
    GCN_VECTOR(document) functions;
} mir_text;

/* Splits MIR that llc or gcnpipe has printed. */
mir_text mir_text_split(gcn_arena *arena, const char *text);
/* Whether the functions of one can stand under the IR section of the other. */
bool mir_text_metadata_agrees(const mir_text *a, const mir_text *b);

bool document_has_long_branch(document function);

/* These mend what llc would lose or refuse of its own print. */
void document_print_ir(document ir, gcn_arena *arena, FILE *stream);
void document_print_function(document function, FILE *stream);
/* For a function whose frame is laid out. */
void document_print_late(document function, FILE *stream);
/* An empty function of the same name, which llc takes at any cut. */
void document_print_stub(document function, FILE *stream);

/* From `name`, or from `"na\6De"` and whatever follows it. */
const char *ir_unquoted(gcn_arena *arena, const char *text);

#endif
