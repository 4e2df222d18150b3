/* Makes copies vanish by giving both sides one register. Webs are never merged for it, so it cannot
 * cost a register. */
#ifndef ALLOCATE_COALESCE_H
#define ALLOCATE_COALESCE_H

#include "webs.h"

/* The one of `places` that saves the most copying, or GCN_NONE if none saves any. */
uint32_t coalesce_choose(const colouring *self, const web *subject, const regset *places);
/* Moves placed webs to their partners where there is room. */
void coalesce_placed(colouring *self);
/* The moves that cuts have left, weighted by frequency. */
double coalesce_moves_left(const colouring *self);
/* The same, with the program's own copies that remain. */
double coalesce_copies_left(const colouring *self);

#endif
