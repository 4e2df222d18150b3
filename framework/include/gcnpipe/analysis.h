/* The analysis cache, and the analyses that come with it.
 *
 * A result is computed when first asked for and is borrowed from the function. An edit makes it
 * stale: it stays readable until the pass ends, and asking again gives a fresh one. */
#ifndef GCNPIPE_ANALYSIS_H
#define GCNPIPE_ANALYSIS_H

#include <gcnpipe/ir.h>
#include <gcnpipe/occupancy.h>

/* For walks over operands. The second also takes a gcn_vreg. */
#define GCN_FOR_EACH_OPERAND(name, instr) \
    for (const gcn_operand *name = (instr)->operands, *name##_end = name + (instr)->num_operands; \
         name < name##_end; name++)
#define GCN_FOR_EACH_PIECE(name, operand) \
    for (uint32_t name = (operand)->piece, name##_end = name + (operand)->count; \
         name < name##_end; name++)

static inline bool gcn_operand_is_virtual(const gcn_operand *operand) {
    return operand->count && operand->vreg != GCN_NONE;
}

/* Whether an operand needs a value: gcn_operand_reads, with hidden reads and without those of debug
 * instructions. */
static inline bool gcn_instr_reads_operand(const gcn_instr *instr, uint32_t index) {
    const gcn_operand *operand = &instr->operands[index];
    if (!operand->count || (instr->opcode->flags & GCN_OP_DEBUG))
        return false;
    if ((operand->flags & (GCN_REG_UNDEF | GCN_REG_DEF)) == GCN_REG_UNDEF)
        return gcn_instr_hidden_read(instr) == index;
    return gcn_operand_reads(operand);
}

enum {
    GCN_ANALYSIS_SHAPE_ONLY = 1 << 0 /* reads only the control-flow graph, which no pass changes */
};

/* The address of this descriptor is the cache's key. */
typedef struct gcn_analysis {
    uint32_t size;  /* sizeof(gcn_analysis) */
    uint32_t flags; /* GCN_ANALYSIS_* */
    const char *name;
    /* Allocates the result in `arena`. It may ask for other analyses, but may keep pointers only
     * into those that are shape-only. */
    const void *(*compute)(gcn_function *fn, gcn_arena *arena);
    /* Lets the host verify a result that a pass claims to preserve; may be NULL. */
    bool (*equal)(const gcn_function *fn, const void *a, const void *b);
} gcn_analysis;

GCN_API const void *gcn_analysis_get(gcn_function *fn, const gcn_analysis *analysis);

/* "cfg" */
typedef struct gcn_cfg {
    const gcn_ids *predecessors; /* per block */
    gcn_ids order;               /* the reachable blocks in reverse post-order */
    const uint32_t *position;    /* per block, its index in `order` or GCN_NONE */
} gcn_cfg;
GCN_API const gcn_cfg *gcn_cfg_of(gcn_function *fn);

/* "dominators" */
typedef struct gcn_dominators {
    const uint32_t *parent;        /* per block; GCN_NONE for the entry and unreachable ones */
    const uint32_t *enter, *leave; /* times of a walk of the tree */
} gcn_dominators;
GCN_API const gcn_dominators *gcn_dominators_of(gcn_function *fn);

static inline bool gcn_dominates(const gcn_dominators *tree, uint32_t a, uint32_t b) {
    return tree->enter[a] <= tree->enter[b] && tree->leave[b] <= tree->leave[a];
}

/* The nearest block that dominates both; GCN_NONE if there is none, or if either is GCN_NONE. */
static inline uint32_t gcn_common_dominator(const gcn_dominators *tree, uint32_t a, uint32_t b) {
    while (a != GCN_NONE && (b == GCN_NONE || !gcn_dominates(tree, a, b)))
        a = tree->parent[a];
    return a;
}

/* "loops" */
typedef struct gcn_loop {
    uint32_t header;
    uint32_t parent; /* loop, or GCN_NONE */
    uint32_t depth;  /* 1 for an outermost loop */
} gcn_loop;

typedef struct gcn_loops {
    const gcn_loop *loops; /* a parent comes before its children */
    uint32_t count;
    const uint32_t *innermost; /* per block, a loop or GCN_NONE */
    const double *frequency;   /* per block, modelled runs for one run of the entry */
    bool is_irreducible; /* there is a cycle with several entries, which is not among the loops */
    /* `frequency` without trip counts and branch weights, which LLVM's passes may hide. */
    const double *frequency_by_depth;
    /* `frequency` if a wave skipped guarded code as often as LLVM guesses that a lane does. */
    const double *frequency_by_guess;
} gcn_loops;
GCN_API const gcn_loops *gcn_loops_of(gcn_function *fn);

/* GCN_NONE stands for the whole function. */
static inline bool gcn_loop_contains(const gcn_loops *loops, uint32_t loop, uint32_t block) {
    uint32_t around = loops->innermost[block];
    while (around != GCN_NONE && around > loop)
        around = loops->loops[around].parent;
    return loop == GCN_NONE || around == loop;
}

/* "liveness": per piece, physical ones included, along the wave's control flow. Debug instructions
 * do not count, and a hidden read does. A virtual piece is live only where some path has written
 * it, so one that a block reads may be missing from its live_in, and a live-in one from a
 * predecessor's live_out. The input of a PHI is read at the end of its predecessor. */
typedef struct gcn_liveness {
    const gcn_ids *live_in, *live_out; /* per block, sorted pieces */
} gcn_liveness;
GCN_API const gcn_liveness *gcn_liveness_of(gcn_function *fn);

/* "regions": the runs of instructions under one exec mask and mode, which may be reordered. */
typedef struct gcn_region {
    uint32_t block;
    uint32_t begin, end; /* instruction indices; boundaries, bundles and PHIs lie between regions */
} gcn_region;

typedef struct gcn_regions {
    const gcn_region *regions; /* in layout order, none empty */
    uint32_t count;
    const uint32_t *first_of_block; /* per block and one more, an index into `regions` */
} gcn_regions;
GCN_API const gcn_regions *gcn_regions_of(gcn_function *fn);
GCN_API bool gcn_instr_is_boundary(const gcn_function *fn, const gcn_instr *instr);
GCN_API bool gcn_instr_writes(const gcn_instr *instr, gcn_span pieces); /* by operand or mask */

/* "budget" */
GCN_API const gcn_budget *gcn_budget_of(gcn_function *fn);

/* "pressure": of virtual registers, and of the physical ones that are not reserved. */
typedef struct gcn_pressures {
    gcn_pressure peak;                 /* each field's own maximum */
    const gcn_pressure *of_block;      /* the same per block */
    const gcn_pressure *const *at;     /* per block and instruction: the most while it executes */
    const gcn_pressure *const *before; /* the same just ahead of it, and one more for the end */
} gcn_pressures;
GCN_API const gcn_pressures *gcn_pressures_of(gcn_function *fn);

/* "spills": the instructions that store to or load from a spill slot or lane, in layout order. */
typedef struct gcn_spill {
    uint32_t block, index;
    uint32_t dwords;
    bool is_scalar, is_reload;
} gcn_spill;

typedef struct gcn_spills {
    const gcn_spill *spills;
    uint32_t count;
} gcn_spills;
GCN_API const gcn_spills *gcn_spills_of(gcn_function *fn);

/* "usage": the highest register of a bank plus one, or its peak pressure while it is virtual. */
typedef struct gcn_usage {
    uint32_t vgprs, agprs;
    uint32_t sgprs;       /* extras included */
    uint32_t vgpr_spills; /* dwords stored to spill slots */
    uint32_t sgpr_spills; /* dwords stored to spill slots or lanes */
    uint32_t scratch;     /* bytes per lane */
    uint32_t lds;
    uint32_t instructions; /* those that emit code */
    gcn_occupancy occupancy;
    uint32_t lds_at_launch; /* 1 if the launch adds LDS, which may leave fewer waves; else 0 */
    uint32_t lds_spills;    /* dwords stored to slots in LDS, which `vgpr_spills` leaves out */
} gcn_usage;
GCN_API const gcn_usage *gcn_usage_of(gcn_function *fn);

/* "cost": the one model that weighs waves, exposed latency and spill traffic. Before allocation
 * it assumes the waits that LLVM will add; in final code it follows the S_WAITCNTs. */
typedef struct gcn_cost {
    double cycles;  /* modelled cycles per wave, at `waves` */
    double elapsed; /* the same for a wave that runs alone */
    double busy[GCN_PIPE_COUNT];
    const double *elapsed_in_block; /* per block, weighted by frequency */
    uint32_t waves; /* the occupancy; where LDS comes at launch, that of one work-group */
    /* The dwords that go to and from scratch memory, and their part of `busy`. */
    double scratch_dwords, scratch_cycles;
    /* The same by `frequency_by_depth`: for comparing the code of two stages, or two compilers. */
    const struct gcn_cost *by_depth;
    const struct gcn_cost *by_guess; /* by `frequency_by_guess` */
} gcn_cost;
GCN_API const gcn_cost *gcn_cost_of(gcn_function *fn);
/* Its modelled cycles per wave at another number of waves. */
GCN_API double gcn_cost_cycles(const gcn_cost *cost, uint32_t waves);
/* Modelled cycles per wave when `waves` overlap, of which each would take `elapsed` alone and
 * holds the busiest pipe for `busiest`. */
GCN_API double gcn_cost_at_waves(double elapsed, double busiest, uint32_t waves);

/* Makes `undef` on partial writes and `dead` true again after instructions have moved, and drops
 * `killed` from what is not the last use. A pass that moves a partial write to another block must
 * clear its `undef` first. */
GCN_API void gcn_repair_flags(gcn_function *fn);
/* Sets each block's list of live physical registers from liveness. */
GCN_API void gcn_repair_liveins(gcn_function *fn);

#endif
