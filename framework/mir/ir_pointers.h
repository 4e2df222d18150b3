/* Where the pointers of one IR function lead, as far as `getelementptr` and `alloca` tell. */
#ifndef GCN_MIR_IR_POINTERS_H
#define GCN_MIR_IR_POINTERS_H

#include "mir/scanner.h"
#include "support/map.h"

typedef struct ir_pointers {
    slice body;     /* of the function in the IR section; may be empty */
    name_map lines; /* from a pointer's name to what follows its '=' */
    bool is_indexed;
} ir_pointers;

/* Names have no '%'. */
typedef struct pointer_origin {
    slice anchor; /* the pointer is this one plus `offset` bytes */
    int64_t offset;
    slice variable; /* the alloca that it points into; its text is NULL if that is not known */
} pointer_origin;

pointer_origin ir_pointer_origin(ir_pointers *self, gcn_arena *arena, slice name);

#endif
