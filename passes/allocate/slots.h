/* Gives the stores and reloads their slots. */
#ifndef ALLOCATE_SLOTS_H
#define ALLOCATE_SLOTS_H

#include "ranges.h"

/* A slot below this number is the AGPR of that number. The others are dwords of the frame. */
enum { FIRST_FRAME_SLOT = MAX_REGISTERS };

static inline uint32_t slot_unit(const listing *code, uint32_t slot) {
    return code->rules.target->banks[GCN_AGPR].first + slot;
}

typedef struct slot_plan {
    ranges live;         /* of the slots: from stores to reloads */
    uint32_t *of_strand; /* of those ranges */
    uint32_t in_frame;   /* how many there are */
} slot_plan;

/* Sets `slot` in the touches that `live` was built from, and marks the reloads from memory as
 * loads. The busiest values get `agprs`. */
slot_plan slots_assign(const listing *code, const ranges *live, touch_vector *touches, regset agprs,
                       gcn_arena *arena);

#endif
