/* What hoisting must know of a function: where values are made, and how far exec masks reach. */
#ifndef HOIST_SURVEY_H
#define HOIST_SURVEY_H

#include <gcnpipe/analysis.h>

/* Ahead of an instruction. */
typedef struct place {
    uint32_t block, index;
} place;

typedef struct piece_facts {
    place after_write;
    uint32_t writers;
    bool has_constant;
    bool stays; /* a reader needs this very write, or may run before it */
} piece_facts;

/* A scope is the deepest block whose settled exec mask holds all of some lanes, or GCN_NONE. */
typedef struct block_facts {
    uint32_t settled;     /* the index from which exec is the same up to the terminators */
    uint32_t entry_scope; /* of the lanes that it turns on before that */
    uint32_t exit_scope;  /* of those that its terminators turn on */
    bool calls;
} block_facts;

typedef struct survey {
    gcn_function *fn;
    const gcn_cfg *cfg;
    const gcn_dominators *tree;
    const gcn_pressures *pressures;
    piece_facts *pieces;
    block_facts *blocks;
    bool *set_twice;   /* per VGPR: a piece of it is given a constant more than once */
    bool vectors_stay; /* whole-wave code or register indexing changes what a move does */
} survey;

survey survey_function(gcn_function *fn, gcn_arena *arena);

uint32_t common_dominator(const survey *self, uint32_t a, uint32_t b);
bool place_dominates(const survey *self, place a, place b);
/* Whether every lane that runs `block` was active in the settled part of its dominator `top`. */
bool lanes_come_from(const survey *self, uint32_t top, uint32_t block);

#endif
