/* A region as the scheduler sees it: nodes, the edges between them, and the values they pass. */
#ifndef SCHEDULE_DAG_H
#define SCHEDULE_DAG_H

#include <gcnpipe/dependence.h>

/* A number of 32-bit registers. VGPRs and AGPRs share one file, so they are counted together. */
typedef struct regs {
    int32_t vector, scalar;
} regs;

static inline regs regs_add(regs a, regs b) {
    return (regs){a.vector + b.vector, a.scalar + b.scalar};
}

static inline regs regs_sub(regs a, regs b) {
    return (regs){a.vector - b.vector, a.scalar - b.scalar};
}

static inline regs regs_max(regs a, regs b) {
    return (regs){a.vector > b.vector ? a.vector : b.vector,
                  a.scalar > b.scalar ? a.scalar : b.scalar};
}

static inline regs regs_min(regs a, regs b) {
    return regs_sub(regs_add(a, b), regs_max(a, b));
}

static inline bool regs_fit(regs need, regs limit) {
    return need.vector <= limit.vector && need.scalar <= limit.scalar;
}

/* Pieces that are written together and read by the same nodes. */
typedef struct dag_value {
    regs size;
    uint32_t writer; /* GCN_NONE if it enters the region */
    bool live_out;
    gcn_ids readers; /* in input order */
} dag_value;

typedef struct dag_node {
    gcn_ids predecessors, successors;
    gcn_ids reads, writes; /* values */
    regs born;             /* the size of `writes` */
    regs dead;             /* written and never read */
    bool early_clobber;
    bool drains;  /* waits for all memory accesses, as a fence does */
    uint8_t pipe; /* gcn_pipe */
    uint16_t busy, latency;
    const gcn_instr *instr;
} dag_node;

/* Nodes are numbered in input order. An order is an array of all of their numbers. */
typedef struct dag {
    dag_node *nodes;
    dag_value *values;
    uint32_t count, num_values;
    regs live_in, live_out;
    uint32_t issue_cycles;
    const gcn_region *region;
    const uint32_t *position; /* per node, its index in the block */
} dag;

typedef struct function_dags {
    dag *dags; /* per region */
    uint32_t count;
    regs floor;             /* the pressure outside the regions and at their ends */
    uint32_t *fixed_instrs; /* per block, how many lie outside the regions and emit code */
    bool uses_accumulators; /* it has matrix instructions or AGPR values */
} function_dags;

function_dags dags_build(gcn_function *fn, gcn_arena *arena);
/* Gives each region whose entry of `orders` is not NULL that order. */
void dags_apply(gcn_function *fn, const function_dags *all, const uint32_t *const *orders,
                gcn_arena *arena);

#define FOR_EACH_ID(name, list) \
    for (uint32_t name##_at = 0, name; \
         name##_at < (list).count && (name = (list).items[name##_at], true); name##_at++)

#endif
