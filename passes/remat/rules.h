/* What may be computed again, where, for whom, and at what cost. */
#ifndef REMAT_RULES_H
#define REMAT_RULES_H

#include "model.h"

enum {
    TRAIT_KNOWN = 1 << 0,
    TRAIT_PURE = 1 << 1,       /* its results follow from its virtual inputs alone */
    TRAIT_VECTOR = 1 << 2,     /* it works on the active lanes */
    TRAIT_WRITES_SCC = 1 << 3, /* as a side effect that nothing reads */
    TRAIT_ALIAS = 1 << 4       /* a COPY whose source can stand in for its result */
};

/* Finds what the function as a whole forbids. */
void rules_survey(model *self);

uint32_t traits_of(model *self, uint32_t id);

/* The modelled cycles of a copy of the node. */
double node_cycles(model *self, uint32_t id);

/* Whether `reader` gets all that it needs from `read` out of a copy of `writer` beside it. */
bool copy_serves(model *self, uint32_t writer, uint32_t reader, const gcn_operand *read);

/* Whether a copy of a pure node at the point `at` computes the same, if its inputs are the same. */
bool may_copy_to(model *self, uint32_t id, uint32_t at);

bool loop_contains(const gcn_loops *loops, uint32_t loop, uint32_t block);

#endif
