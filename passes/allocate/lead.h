/* Uses spare registers to let loads start early.
 *
 * A loaded value takes its register some way before its definition. A reload really moves up to
 * there. For the program's own loads it removes the false dependences that would hold LLVM's last
 * scheduler back, and keeps a result off the addresses of its clause. */
#ifndef ALLOCATE_LEAD_H
#define ALLOCATE_LEAD_H

#include "webs.h"

/* Before colouring: as far as pressure allows. */
void lead_plan(colouring *self);
/* Gives up a web's leads. Returns whether it had any. */
bool lead_drop(colouring *self, const web *subject);
/* After colouring: frees what the leads have held. */
void lead_release(colouring *self);
/* Then moves the reload with this touch up as far as its register is free. Returns its gap. */
uint32_t lead_reload(colouring *self, uint32_t index);

#endif
