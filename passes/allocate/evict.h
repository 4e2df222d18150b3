/* Makes room for a web by taking the places of others. */
#ifndef ALLOCATE_EVICT_H
#define ALLOCATE_EVICT_H

#include "webs.h"

typedef struct occupant {
    uint32_t span;
    uint32_t next; /* 0 ends the list */
} occupant;

/* All zeroes at first: most functions never need it. */
typedef struct evictor {
    uint32_t *lists; /* per run of positions and register, the spans that are or once were there */
    GCN_VECTOR(occupant) occupants;
    uint32_t indexed; /* how many of the colouring's placements are in them */
    timeline fixed;
    uint32_t visit; /* stamps the webs that have been counted */
    uint64_t steps; /* spans looked at so far */
} evictor;

/* Clears the cheapest of `places`, adds the webs that were there to `homeless`, and returns the
 * place. GCN_NONE if physical registers block them all. */
uint32_t evict_for(evictor *self, colouring *colours, const web *subject, regset places,
                   gcn_id_vector *homeless);

#endif
