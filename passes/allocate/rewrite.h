/* Writes an allocation into the function. */
#ifndef ALLOCATE_REWRITE_H
#define ALLOCATE_REWRITE_H

#include "attempt.h"

void rewrite(const allocation *result);

#endif
