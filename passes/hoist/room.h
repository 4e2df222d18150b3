/* The registers of one bank that each block can spare without costing a wave. */
#ifndef HOIST_ROOM_H
#define HOIST_ROOM_H

#include "survey.h"

typedef struct room {
    const survey *facts;
    gcn_arena *arena;
    int32_t *spare;   /* per block */
    uint32_t *stamps; /* per block, the last claim that took it in */
    uint32_t stamp;
    gcn_id_vector claimed;
    int32_t wanted;
    int64_t steps_left;
} room;

/* The most that a block may hold. */
int32_t room_limit(const survey *facts, gcn_bank bank);
room room_create(const survey *facts, gcn_bank bank, gcn_arena *arena);

/* A claim is for `count` registers in `top`, and on every path from there to the blocks added.
 * Each step says whether the claim still fits; one that fits may be committed. */
bool room_claim(room *self, uint32_t top, uint32_t count);
bool room_extend(room *self, uint32_t block);
void room_commit(room *self);

static inline bool room_holds(const room *self, uint32_t block) {
    return self->stamps[block] == self->stamp;
}

#endif
