/* Gives the stores and reloads their slots. */
#ifndef ALLOCATE_SLOTS_H
#define ALLOCATE_SLOTS_H

#include "ranges.h"

/* A slot below this number is the AGPR of that number. The others are dwords of the frame. */
enum { FIRST_FRAME_SLOT = MAX_REGISTERS };

/* Sets `slot` in the touches that `live` was built from, and marks the reloads from memory as
 * loads. The busiest values get `agprs`. Returns how many frame slots are used. */
uint32_t slots_assign(const listing *code, const ranges *live, touch_vector *touches, regset agprs,
                      gcn_arena *arena);

#endif
