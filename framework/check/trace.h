/* One side of a comparison, run symbolically: which value each instruction reads.
 *
 * A block is cut into segments, each ending with a write to exec or with the block. A location
 * holds 32 bits: a piece of a register, a dword of a spill slot or one lane of a lane register.
 * Scalar locations are followed along the wave's control flow and vector locations along that of
 * one lane. */
#ifndef GCN_CHECK_TRACE_H
#define GCN_CHECK_TRACE_H

#include "check/graph.h"
#include "check/lds_slots.h"
#include "check/roles.h"
#include "support/map.h"

#include <assert.h>

typedef enum value_kind {
    VALUE_UNDEFINED,
    VALUE_CLOBBERED,   /* by a call, or by a write to a lane register */
    VALUE_CONSTANT,    /* `ref` is its bits */
    VALUE_ENTRY,       /* what unit `ref` held when the function began */
    VALUE_WAVE_OFFSET, /* in a row of spill slots in LDS */
    VALUE_RESULT,      /* of node `ref` */
    VALUE_BROADCAST,   /* the scalar value `ref` in each active lane */
    VALUE_MERGE,       /* whatever the predecessor of its segment left in location `ref` */
    VALUE_OVERWRITTEN, /* location `ref` in a waiting lane, after a write to all lanes */
    VALUE_COPY,        /* value `ref`, in those lanes only that are active in its segment */
    VALUE_INCOMING,    /* what location `ref` holds as its segment begins; not looked up yet */
    VALUE_LINK         /* the same, looked up: value `ref` */
} value_kind;

enum { UNDEFINED_VALUE, CLOBBERED_VALUE };

typedef struct value {
    uint8_t kind; /* value_kind */
    bool vector;
    uint32_t segment; /* 0, which comes before the entry block, if it is the same everywhere */
    uint32_t ref;
} value;

/* An instruction that computes something or has an effect. */
typedef struct node {
    const gcn_instr *instr;
    uint32_t segment;
    uint32_t inputs;  /* its first in trace.inputs: one per piece read, in the order of operands */
    uint32_t results; /* its first value; the others follow in the same way */
    uint32_t rank;    /* the number of effects before it */
    uint32_t partner; /* a node of the other side that it is known to equal, or GCN_NONE */
    uint8_t role;     /* instr_role */
    bool only_low_half;       /* is known to equal that of `partner`; see OPCODE_CARRIES_UP */
    bool selects_active_lane; /* a lane read or write that is proved to miss the waiting lanes */
} node;

typedef struct segment {
    uint32_t block;
    uint32_t first_node, first_effect, first_inactive_write;
    uint32_t exec_write; /* the node that ends it, or GCN_NONE */
    bool whole_wave;     /* every lane runs, waiting or not */
} segment;

typedef struct location {
    uint32_t value, segment; /* what it holds, if that is the segment being scanned */
    uint32_t last_write;     /* in trace.writes; 0 for none */
    uint32_t def_table;      /* in trace.def_tables, from 1; 0 until it is needed */
    bool vector;
    bool has_lanes; /* its lanes are locations too */
} location;

/* What a segment leaves in a location. */
typedef struct location_write {
    uint32_t segment, value, previous;
} location_write;

/* A write or a merge, and the times that it dominates; see ssa.c. */
typedef struct def_site {
    uint32_t begin, end, value;
} def_site;

/* From `time` on, in a walk of the dominator tree, a location holds `value`. */
typedef struct reaching_def {
    uint32_t time, value;
} reaching_def;

/* A write that may reach the inactive lanes of a vector location. */
typedef struct inactive_write {
    uint32_t location;
    uint32_t node; /* GCN_NONE for a move */
} inactive_write;

typedef struct def_table {
    uint32_t first, count; /* in trace.reaching_defs */
} def_table;

typedef struct trace {
    const gcn_function *fn;
    const gcn_target *target;
    gcn_arena *arena;
    const uint64_t *kept_by_calls; /* units that no mask lists, but that every callee keeps */
    bool final;                    /* wait counts are placed */

    GCN_VECTOR(segment) segments; /* and one more, which only ends the lists of the last */
    uint32_t *first_segment;      /* per block, and one more */
    GCN_VECTOR(node) nodes;
    GCN_VECTOR(value) values;
    gcn_id_vector inputs;
    gcn_id_vector effects; /* nodes */
    GCN_VECTOR(inactive_write) inactive_writes;

    GCN_VECTOR(location) locations; /* the pieces come first */
    uint32_t *slots;     /* per frame object, its first location; 0 if it is plain memory */
    uint32_t *variables; /* per frame object, how many variables on the stack come before it */
    id_map lanes;        /* from a location that has lanes to the first of them */
    bool writes_lanes_by_name; /* has a V_WRITELANE */
    lds_slots lds;
    GCN_VECTOR(location_write) writes;

    const flow_graph *graphs[2]; /* of the wave and of a lane: index it with `vector` */
    GCN_VECTOR(def_table) def_tables;
    GCN_VECTOR(reaching_def) reaching_defs;
    GCN_VECTOR(def_site) def_sites; /* scratch */
    gcn_id_vector pending;          /* scratch */
    uint32_t *merged_in[2]; /* scratch: per graph and vertex, the last table with a merge there */
} trace;

/* locations.c */

/* Lays out the locations of `self->fn`. */
void locations_create(trace *self);
/* Whether a lane write or read is the spill of an SGPR, not a computation. */
bool locations_follow_lane(const trace *self, const gcn_instr *instr, instr_role role);
/* The first location that a spill or reload uses, or GCN_NONE if its slot is plain memory. */
uint32_t locations_of_spill(const trace *self, const gcn_instr *instr);
const char *location_name(const trace *self, uint32_t id);

/* trace.c */

/* Fills in all but the graphs, given the fields up to `final`. */
void trace_scan(trace *self);
uint32_t trace_add_value(trace *self, value_kind kind, bool vector, uint32_t where, uint32_t ref);
/* Notes what segment `where` leaves in a location. */
void trace_record_write(trace *self, uint32_t id, uint32_t where, uint32_t held);

/* How many inputs an operand adds to its node. The implicit exec adds none: it is the segment's. */
static inline uint32_t inputs_of_operand(const gcn_target *target, const gcn_operand *operand) {
    bool reads = !(operand->flags & GCN_REG_DEF) || is_half(operand);
    return reads && !is_implicit_exec(target, operand) ? operand->count : 0;
}

static inline uint32_t trace_num_segments(const trace *self) {
    return self->segments.count - 1;
}

/* ssa.c; these need the graph of the location or value, and may add values */

/* What a location holds as a segment begins or ends. */
uint32_t value_entering(trace *self, uint32_t id, uint32_t where);
uint32_t value_leaving(trace *self, uint32_t id, uint32_t where);
uint32_t value_look_up(trace *self, uint32_t id);
/* The one value that all paths bring to a merge; the merge itself if there are several. */
uint32_t value_behind_merges(trace *self, uint32_t id);

/* Where a value is made, as a time that grows down the dominator tree. */
static inline uint32_t value_def_time(const trace *side, value made) {
    return 2 * side->graphs[made.vector]->enter[made.segment] + (made.kind != VALUE_MERGE);
}

/* The same value, but never VALUE_INCOMING or VALUE_LINK. */
static inline uint32_t value_resolve(trace *self, uint32_t id) {
    return self->values.items[id].kind < VALUE_INCOMING ? id : value_look_up(self, id);
}

/* Nor VALUE_COPY. */
static inline uint32_t value_source(trace *self, uint32_t id) {
    for (id = value_resolve(self, id); self->values.items[id].kind == VALUE_COPY;)
        id = value_resolve(self, self->values.items[id].ref);
    return id;
}

#endif
