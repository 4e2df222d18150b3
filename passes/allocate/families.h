/* Sorts the virtual registers into families. */
#ifndef ALLOCATE_FAMILIES_H
#define ALLOCATE_FAMILIES_H

#include "webs.h"

typedef struct family_map {
    uint8_t *of;      /* per virtual register; FAMILY_NONE if no instruction names it */
    uint32_t present; /* a bit for each family that has a member */
} family_map;

/* Fails on a register that has no class to allocate from, and on code in SSA form. */
gcn_status families_find(family_map *out, gcn_function *fn, gcn_arena *arena);
/* Lists the registers of whole-wave values in wwmReservedRegs, so that nothing else uses them. */
void families_reserve_whole_wave(const colouring *colours);

#endif
