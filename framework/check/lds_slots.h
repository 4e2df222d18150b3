/* Spill slots in the LDS that a pass has added behind a kernel's own.
 *
 * That LDS is cut into rows, with a dword for each lane of the largest work-group. An add-TID
 * access to the start of a row reaches a dword that no other lane has, if M0 is the wave's offset
 * in a row. A row is then a vector location like any other slot. */
#ifndef GCN_CHECK_LDS_SLOTS_H
#define GCN_CHECK_LDS_SLOTS_H

#include <gcnpipe/ir.h>

struct proof;
struct trace;

/* An access, and the value that M0 has there. */
typedef struct lds_access {
    const gcn_instr *instr;
    uint32_t segment, m0;
} lds_access;

/* All zeroes if the pass has added none. */
typedef struct lds_slots {
    uint32_t start, row_bytes, rows;
    uint32_t first_location;
    /* How many instructions of the entry block draw the wave's offset; 0 if each work-group is one
     * wave, whose offset is 0. */
    uint32_t setup_length;
    GCN_VECTOR(lds_access) accesses;
} lds_slots;

/* Before the scan: fills in `after.lds`, or refuses LDS that cannot be added safely. */
gcn_status lds_slots_find(struct proof *self);
/* The location that an instruction stores to or reloads from, or GCN_NONE. */
uint32_t lds_slot_of(const struct trace *side, const gcn_instr *instr);
/* After the scan: proves that M0 is the wave's offset at each access. */
gcn_status lds_slots_prove(struct proof *self);

#endif
