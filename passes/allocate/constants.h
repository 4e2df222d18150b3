/* Values that need no slot, since an instruction can make them from nothing. */
#ifndef ALLOCATE_CONSTANTS_H
#define ALLOCATE_CONSTANTS_H

#include "listing.h"

/* Whether the instruction sets a register to a constant that each piece can be given again. */
bool makes_constant(const listing *code, const gcn_instr *instr);
/* What such an instruction gives one of its variables. */
gcn_operand constant_of(const listing *code, const gcn_instr *instr, uint32_t variable);

#endif
