/* The changes that hoisting has chosen, which are all made at its end. */
#ifndef HOIST_EDITS_H
#define HOIST_EDITS_H

#include "survey.h"

typedef struct arrival {
    place at;
    uint32_t sequence;
    const gcn_instr *instr;
} arrival;

typedef struct edits {
    gcn_function *fn;
    gcn_arena *arena;
    GCN_VECTOR(arrival) arrivals;
    uint64_t *left;      /* bit set of the instructions that have left their place */
    uint32_t *stand_ins; /* per virtual register, the one that its readers now read, plus one */
    bool any;
} edits;

edits edits_create(gcn_function *fn, gcn_arena *arena);
void edits_move(edits *self, const gcn_instr *instr, place to);
/* Removes `instr`, whose readers get the result of `twin` or, if that is itself, what their
 * register held before. */
void edits_merge(edits *self, const gcn_instr *instr, const gcn_instr *twin);
void edits_apply(edits *self);

/* Each adds to `changes`. */
void drop_repeats(const survey *facts, edits *changes);
void share_moves(const survey *facts, edits *changes);
void advance_loads(const survey *facts, edits *changes);

#endif
