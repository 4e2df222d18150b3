/* What the parts of spill_to_lds share. */
#ifndef SPILL_TO_LDS_H
#define SPILL_TO_LDS_H

#include <gcnpipe/cost.h>
#include <gcnpipe/def_use.h>

enum { DWORD = 4 };

/* The operands of a spill pseudo. */
enum { SPILL_REGISTER, SPILL_SLOT, SPILL_BASE, SPILL_OFFSET };

/* m0.c */

typedef struct m0_use {
    bool is_written; /* anywhere in the function */
    bool *is_live;   /* per slot of the numbering: it holds a value that the code will read */
} m0_use;

m0_use m0_use_of(gcn_function *fn, gcn_arena *arena);

/* choose.c */

/* The stack objects that should move to LDS, in the order of their rows. */
gcn_id_vector choose_slots(gcn_function *fn, const gcn_lds_room *room, const m0_use *m0,
                           gcn_arena *arena);

/* rewrite.c */

/* Returns false, and changes nothing, if no register is left for the wave's address. */
bool move_slots(gcn_function *fn, const gcn_lds_room *room, const m0_use *m0, gcn_id_vector slots,
                gcn_arena *arena);

#endif
