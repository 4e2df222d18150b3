/* A walk through a block that knows the live pieces, and their pressure, at every point.
 *
 *     live_walk_enter; for each step: live_walk_read, live_walk_write; live_walk_leave */
#ifndef GCN_ANALYSIS_LIVE_WALK_H
#define GCN_ANALYSIS_LIVE_WALK_H

#include "analysis/liveness.h"

typedef struct live_walk {
    const gcn_function *fn;
    gcn_arena *arena;
    const gcn_opcode *phi;
    const uint32_t *owners;
    uint8_t unit_banks[GCN_UNIT_LIMIT]; /* GCN_SPECIAL for the units that do not count */
    struct live_register *registers;    /* per virtual register */
    uint64_t *needed;                   /* going backwards: the pieces that a read waits for */
    uint64_t *live;
    GCN_VECTOR(struct live_event) events; /* a stack, with the block's first event on top */
    gcn_pressure pressure;
    gcn_pressure most; /* while the current step executes; complete after live_walk_write */
} live_walk;

/* `reserved` is the bit set of units to leave out of the pressure, or NULL. */
void live_walk_init(live_walk *walk, const gcn_function *fn, const uint64_t *reserved,
                    gcn_arena *arena);
/* Of `live_in`, what the block neither reads nor passes on is left out. */
void live_walk_enter(live_walk *walk, const gcn_block *block, gcn_ids live_in, gcn_ids live_out);
void live_walk_read(live_walk *walk);  /* ends the values that the next step reads last */
void live_walk_write(live_walk *walk); /* begins those that it writes */
void live_walk_leave(live_walk *walk, gcn_ids live_out);

bool live_walk_holds(const live_walk *walk, gcn_span pieces); /* any of them */
bool live_walk_holds_vreg(const live_walk *walk, uint32_t vreg);

/* The bank that a virtual register counts in; GCN_SPECIAL for none. */
gcn_bank pressure_bank(const gcn_vreg *vreg);

static inline void pressure_raise(gcn_pressure *most, const gcn_pressure *other) {
    for (uint32_t bank = 0; bank < GCN_SPECIAL; bank++) {
        if (most->pieces[bank] < other->pieces[bank])
            most->pieces[bank] = other->pieces[bank];
        if (most->tuple_weight[bank] < other->tuple_weight[bank])
            most->tuple_weight[bank] = other->tuple_weight[bank];
    }
}

#endif
