/* Puts moves that happen at once into an order. */
#ifndef ALLOCATE_MOVES_H
#define ALLOCATE_MOVES_H

#include "regset.h"

#include <gcnpipe/memory.h>

typedef struct move {
    uint16_t to, from;
    uint16_t count; /* registers */
} move;

typedef GCN_VECTOR(move) move_vector;

/* Appends the ordered moves to `out`, with aligned neighbours as pairs. `spare` breaks cycles; it
 * is written only after it has been read. Returns whether it was needed. */
bool moves_order(const move_vector *parallel, uint32_t spare, move_vector *out, gcn_arena *arena);

#endif
