/* Following live pieces from a point to where they are set, and to where they are used. */
#ifndef GCN_CLI_TRAIL_H
#define GCN_CLI_TRAIL_H

#include <gcnpipe/analysis.h>

/* Just ahead of an instruction, or at the end of the block. */
typedef struct point {
    uint32_t block, index;
} point;

typedef struct trail_end {
    const gcn_instr *instr; /* NULL if there is none */
    uint32_t block, operand;
    const gcn_instr *naming; /* the last debug instruction on the way that names it, or NULL */
} trail_end;

/* For each piece, the nearest instruction that sets it or, with `forwards`, reads it. Copies are
 * looked through, and the loop around `start` comes before all else. */
trail_end *trails_follow(gcn_arena *arena, gcn_function *fn, point start, gcn_ids pieces,
                         bool forwards);

/* Every block is in the loop GCN_NONE. */
bool block_is_in_loop(gcn_function *fn, uint32_t block, uint32_t loop);

#endif
