/* The proof that two traces agree: their effects pair up, and each pair reads equal values. */
#ifndef GCN_CHECK_PROOF_H
#define GCN_CHECK_PROOF_H

#include "check/lanes.h"
#include "ir/function.h"

/* Which lanes a reader depends on. */
typedef enum lanes_read {
    OWN_LANE,  /* each lane reads its own; or the value is scalar */
    OWN_BIT,   /* each lane reads its own bit of a mask that it has just computed */
    EVERY_LANE /* whole-wave code: also those that wait or have never run */
} lanes_read;

/* A claim: wherever both values dominate, their latest instances are equal. */
typedef struct goal {
    uint32_t expected, found; /* a value of `before`, and one of `after` */
    uint32_t pairing;         /* whose input this is; GCN_NONE for a callee-saved register */
    uint32_t input;           /* which one; or the unit of that register */
    uint32_t via;             /* for messages: a wait or else a segment on its path, or GCN_NONE */
    lanes_read lanes;
} goal;

typedef GCN_VECTOR(goal) goal_vector;

/* Two nodes that are claimed to do the same, and the goal that needs it. */
typedef struct pairing {
    uint32_t before, after;
    goal cause;         /* an effect has none: `cause.expected` is GCN_NONE */
    bool only_low_half; /* of the first result is needed, so the high halves of inputs are not */
} pairing;

typedef enum failure_reason {
    OTHER_VALUE,
    OTHER_SEGMENT, /* the right computation, in a place where it may give something else */
    LANES_LOST,
    SCALAR_CHANGED, /* a lane left a loop, and a scalar input changed while it waited */
    ACCESS_REORDERED
} failure_reason;

typedef struct proof {
    trace before, after;
    gcn_function *subject; /* `after`, which takes the messages */
    gcn_arena *arena;
    lane_flow lanes;

    goal_vector goals;   /* still open */
    goal_vector padding; /* that may fail */
    GCN_VECTOR(pairing) pairings;
    id_map claims;             /* from a pair of values or nodes to the attempt that claimed it */
    GCN_VECTOR(bool) attempts; /* whether each still stands */

    /* Per effect of `after`, as indices into the effects of `before`: */
    uint32_t *match;
    uint32_t *latest_until;  /* the largest match up to here */
    uint32_t *earliest_from; /* the smallest from here on */

    gcn_id_vector sunk_stores;  /* of `before`, that were missing from their segments */
    uint32_t first_unpaired;    /* among those */
    id_map equivalent_segments; /* what is known of a pair */

    uint32_t tried; /* lookalikes of the unused node at hand */
    goal failed;
    failure_reason reason;
    uint32_t crossed[2]; /* ACCESS_REORDERED: the nodes of `before` that changed places */
} proof;

/* Whether the two are stages of one function in memory, and not read from two files. */
static inline bool shares_ids(const proof *self) {
    return self->before.fn->root == self->after.fn->root;
}

/* shapes.c: all of an instruction but the registers that an allocator may choose */

bool same_shape(const proof *self, const gcn_instr *before, const gcn_instr *after);
uint64_t shape_hash(const gcn_instr *instr);
/* The piece of an operand that its instruction takes for the one of this number. The two differ
 * only in a packed operation, whose choice of halves is therefore no part of its shape. */
uint32_t selected_piece(const gcn_instr *instr, uint32_t operand, uint32_t piece);

/* Finds the nodes of one segment of `before` by their shape, each once. */
typedef struct shape_index {
    id_map first;
    uint32_t *next; /* per node */
} shape_index;

/* A node comes out before those that were added earlier. */
void shape_index_add(proof *self, shape_index *index, uint32_t id);
/* Removes and returns the first node of the same shape and segment as node `after` that `accept`
 * (which may be NULL) agrees to; GCN_NONE if there is none. */
uint32_t shape_index_take(proof *self, shape_index *index, uint32_t after,
                          bool (*accept)(proof *self, uint32_t before, uint32_t after));

/* effects.c */

/* Pairs the effects, and checks their order. */
gcn_status match_effects(proof *self);
/* Whether a load or an effect is on the same side as before of all that it conflicts with. */
bool keeps_order(proof *self, uint32_t before, uint32_t after);

/* Checks that the stores which have left their segments still run as often, in the same lanes. */
gcn_status check_sunk_stores(proof *self);

/* equivalent_segments.c */

/* Whether `last` runs exactly when `first` has, and under the same exec mask. */
bool segments_are_equivalent(proof *self, uint32_t first, uint32_t last);

/* alias.c */

/* Whether a computation gives the same anywhere later: it is pure, or a load from an argument that
 * nothing writes. */
bool may_repeat_later(const node *computed);
/* Whether a computation is a load that could fault on a path that did not run it. */
bool may_fault(trace *code, const node *computed);
/* Whether two nodes of one segment, or of equivalent ones and those between, may change places;
 * `first` comes first. */
bool may_swap(proof *self, const node *first, const node *second);

/* prove.c */

/* These return false with `failed` and `objection` set. */
bool prove_effect(proof *self, uint32_t after);
/* The failure of these two leaves no claim behind. */
bool try_goal(proof *self, goal wanted);
bool try_nodes(proof *self, uint32_t before, uint32_t after);

/* padding.c */

/* `inputs` are the values of the operand's pieces. */
bool may_be_padding(proof *self, const node *reader, uint32_t operand, const uint32_t *inputs,
                    uint32_t piece);
void compare_padding(proof *self);

/* unused.c */

gcn_status prove_unused(proof *self);

/* explain.c: these report an error and return GCN_FAILED */

gcn_status explain_failed_goal(proof *self, uint32_t where);
gcn_status explain_reordering(proof *self);
gcn_status explain_unmatched(proof *self, const trace *side, uint32_t id);
/* This one only warns. */
void explain_padding(proof *self, goal differs);

#endif
