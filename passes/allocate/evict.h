/* Makes room for a web by taking the places of others. */
#ifndef ALLOCATE_EVICT_H
#define ALLOCATE_EVICT_H

#include "webs.h"

/* All zeroes at first: most functions never need it. */
typedef struct evictor {
    gcn_id_vector *buckets; /* per run of positions, the spans that overlap it */
    uint32_t indexed;       /* how many spans are in them */
    timeline fixed;
    uint64_t steps; /* spans looked at so far */
} evictor;

/* Clears the cheapest of `places`, adds the webs that were there to `homeless`, and returns the
 * place. GCN_NONE if physical registers block them all. */
uint32_t evict_for(evictor *self, colouring *colours, const web *subject, regset places,
                   gcn_id_vector *homeless);

#endif
