/* What may be computed again, where, for which use, and at what cost. */
#ifndef REMAT_LEGALITY_H
#define REMAT_LEGALITY_H

#include "draft.h"

enum {
    TRAIT_KNOWN = 1 << 0,
    TRAIT_PURE = 1 << 1,       /* its results follow from its virtual inputs alone */
    TRAIT_VECTOR = 1 << 2,     /* it works on the active lanes */
    TRAIT_WRITES_SCC = 1 << 3, /* as a side effect that nothing reads */
    TRAIT_ALIAS = 1 << 4       /* a COPY whose source can stand in for its result */
};

uint32_t traits_of(draft *self, uint32_t id);

/* The one node that defines a piece, if that is pure; else GCN_NONE. */
static inline uint32_t pure_def(draft *self, uint32_t piece) {
    const uint32_t def = sole_def(self, piece);
    return def != GCN_NONE && (traits_of(self, def) & TRAIT_PURE) ? def : GCN_NONE;
}

/* The modelled cycles of a copy of the node. */
double node_cycles(draft *self, uint32_t id);
/* Those of them in which the wave waits for its result. */
double node_waiting(const draft *self, uint32_t id);

/* Whether the operand `read` of `user` gets all that it needs from a copy of `def` beside it. */
bool copy_serves(draft *self, uint32_t def, uint32_t user, const gcn_operand *read);

/* Whether a copy of a pure node at a slot computes the same, if its inputs are the same. */
bool may_copy_to(draft *self, uint32_t id, uint32_t slot);

#endif
