/* Decides how many registers a family gets, by weighing waves against moves and spills. */
#ifndef ALLOCATE_SEARCH_H
#define ALLOCATE_SEARCH_H

#include "attempt.h"

/* `waves` is what the user asks for, or 0. Reports an error and returns NULL if nothing fits. */
allocation *search(problem *self, uint32_t waves);

#endif
