/* Gives the operands of one node their registers. */
#ifndef ALLOCATE_OPERANDS_H
#define ALLOCATE_OPERANDS_H

#include "webs.h"

typedef struct place {
    uint32_t node; /* at which this holds */
    uint16_t reg;
    bool is_last;
} place;

typedef struct renamer {
    const colouring *colours;
    place *read, *written; /* per variable */
    uint32_t node;
    uint32_t first_touch, end_touch; /* the node's, with the spill code before it */
} renamer;

renamer renamer_for(const colouring *colours, gcn_arena *arena);
/* Nodes must come in rising order. */
void renamer_enter(renamer *self, uint32_t n);
/* NULL if the node does not touch the variable so, or if its value is undefined. */
const place *renamer_find(const renamer *self, uint32_t variable, bool written);

const gcn_instr *rename_instr(const renamer *self, const gcn_instr *instr);
/* A debug instruction that stands after the node `n`. */
const gcn_instr *rename_debug(const renamer *self, const gcn_instr *instr, uint32_t n);

#endif
