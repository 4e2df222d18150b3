/* Gives every web a place among a set of registers. */
#ifndef ALLOCATE_COLOUR_H
#define ALLOCATE_COLOUR_H

#include "webs.h"

enum { COLOUR_STYLES = 9 };

typedef struct colour_options {
    regset usable;
    regset shunned; /* taken only when nothing else is free */
    uint32_t effort;
    bool lead_loads;
    bool may_split;
    uint32_t style; /* the order of the webs, and how soon one is split */
} colour_options;

/* Returns a node of a web that finds no place, or GCN_NONE. `spare` must last as long. */
uint32_t colour(colouring *out, const listing *code, const ranges *live, const int32_t *spare,
                const colour_options *options, gcn_arena *arena);

#endif
