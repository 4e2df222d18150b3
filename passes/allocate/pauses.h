/* The parts of live ranges in which a value could do without its register.
 *
 * A stop is a place where a variable is touched. A lapse runs between two stops or ends of one
 * block, and the lapses that edges connect form a pause. A pause is spilled as a whole: the stops
 * that end it reload. So spill code never has to stand on an edge.
 *
 * Anchors are further stops, just outside the loops that touch a variable. They let it be spilled
 * around a loop and kept inside, or the other way round. */
#ifndef ALLOCATE_PAUSES_H
#define ALLOCATE_PAUSES_H

#include "ranges.h"

enum {
    STOP_WRITES = 1 << 0,
    STOP_BLANK = 1 << 1, /* what it writes is undefined */
    STOP_LOADS = 1 << 2,
    STOP_ANCHOR = 1 << 3,
    STOP_SAVES = 1 << 4, /* an anchor that stores what the code before it has written */
    STOP_ALL_LANES = 1 << 5
};

typedef struct stop {
    uint32_t variable;
    uint32_t reload_gap, store_gap; /* the latter is GCN_NONE after a terminator */
    uint32_t before, after;         /* lapses; GCN_NONE where the variable is dead */
    uint32_t next_entry, next_exit; /* of the pauses after and before it */
    uint32_t flags;
} stop;

typedef struct lapse {
    uint32_t start, end; /* positions */
    uint32_t pause;
    uint32_t next; /* of its pause */
    bool follows_load, precedes_read;
} lapse;

typedef struct pause {
    uint32_t first_lapse, first_entry, first_exit;
    uint32_t value;
} pause;

/* The pauses that the same stores would serve. */
typedef struct value {
    float stores;      /* weighted by frequency */
    uint32_t writers;  /* stops */
    uint32_t constant; /* the node that makes it from nothing, or GCN_NONE */
    bool pinned;       /* it cannot be stored */
    bool fragile;      /* a reader may see its inactive lanes, which a spill loses */
} value;

typedef struct pause_graph {
    const listing *code;
    GCN_VECTOR(stop) stops;
    GCN_VECTOR(lapse) lapses;
    GCN_VECTOR(pause) pauses;
    GCN_VECTOR(value) values;
    gcn_id_vector by_start; /* the lapses that could free a register */
} pause_graph;

pause_graph pauses_build(const listing *code, const ranges *live, gcn_arena *arena);

static inline uint32_t pause_of(const pause_graph *self, uint32_t lapse_id) {
    return lapse_id == GCN_NONE ? GCN_NONE : self->lapses.items[lapse_id].pause;
}

static inline const value *value_of(const pause_graph *self, uint32_t pause_id) {
    return &self->values.items[self->pauses.items[pause_id].value];
}

static inline float gap_frequency(const layout *code, uint32_t gap) {
    return (float)code->blocks[code->nodes[gap].block].frequency;
}

#endif
