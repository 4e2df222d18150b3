/* Lists the registers that are live into each block. */
#ifndef ALLOCATE_LIVEINS_H
#define ALLOCATE_LIVEINS_H

#include "attempt.h"

/* Liveness of the finished code would list too much: it cannot tell the undefined pieces of a
 * tuple from the others. */
void liveins_update(const allocation *result);

#endif
