/* Where a variable's pauses are cut although nothing touches it. */
#ifndef ALLOCATE_ANCHORS_H
#define ALLOCATE_ANCHORS_H

#include "ranges.h"

typedef struct anchor {
    uint32_t gap;
    bool saves;
} anchor;

typedef struct loop_gates {
    uint32_t entry; /* a gap, or GCN_NONE */
    gcn_id_vector exits;
    uint32_t touched_by, written_by; /* the last variable that was */
} loop_gates;

typedef struct anchor_finder {
    const layout *code;
    const ranges *live;
    gcn_arena *arena;
    loop_gates *gates;        /* per loop */
    GCN_VECTOR(anchor) found; /* by gap; of several in one gap, the first counts */
} anchor_finder;

anchor_finder anchors_prepare(const layout *code, const ranges *live, gcn_arena *arena);
void anchors_find(anchor_finder *self, uint32_t variable);

#endif
