/* Where the pointers of one IR function lead, as far as `getelementptr`, `alloca` and `noalias`
 * tell. */
#ifndef GCN_MIR_IR_POINTERS_H
#define GCN_MIR_IR_POINTERS_H

#include "mir/scanner.h"
#include "support/map.h"

typedef struct ir_pointers {
    slice parameters, body; /* of the function in the IR section; may be empty */
    name_map lines;         /* from a pointer's name to what follows its '=', or to its `noalias` */
    name_map paired;        /* the names in instructions with scopes and two pointers to LDS */
    name_map read_only;     /* the parameters that are `noalias` and `readonly` */
    bool is_indexed;
} ir_pointers;

/* Names have no '%'. */
typedef struct pointer_origin {
    slice anchor; /* the pointer is this one plus `offset` bytes */
    int64_t offset;
    slice object; /* the alloca or noalias argument that it points into; else its text is NULL */
    bool is_alloca, is_read_only;
    bool is_paired; /* an instruction with alias scopes uses it, and has two pointers to LDS */
} pointer_origin;

pointer_origin ir_pointer_origin(ir_pointers *self, gcn_arena *arena, slice name);

#endif
