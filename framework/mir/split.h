/* Cutting a MIR file into its documents, and a document into its keys and its body. */
#ifndef GCN_MIR_SPLIT_H
#define GCN_MIR_SPLIT_H

#include "mir/scanner.h"

typedef struct mir_parts {
    slice ir; /* the lines of the IR section; `text` is NULL if there is none */
    GCN_VECTOR(slice) functions;
} mir_parts;

typedef struct document_parts {
    slice yaml[3];   /* what lies around the other two */
    slice registers; /* the entries, if each is a register_line */
    uint32_t num_registers;
    slice body; /* `text` is NULL if there is none */
} document_parts;

mir_parts split_file(scanner *scan);
document_parts split_document(scanner *scan, slice document);

#endif
