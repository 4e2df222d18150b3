/* Occupancy, register budgets and the comparison of register pressures. */
#ifndef GCNPIPE_OCCUPANCY_H
#define GCNPIPE_OCCUPANCY_H

#include <gcnpipe/target.h>

typedef struct gcn_range {
    uint32_t min, max;
} gcn_range;

/* In order of precedence. */
typedef enum gcn_limit {
    GCN_LIMIT_NONE,
    GCN_LIMIT_ATTRIBUTE,
    GCN_LIMIT_LDS,
    GCN_LIMIT_WORKGROUP,
    GCN_LIMIT_VGPRS,
    GCN_LIMIT_SGPRS
} gcn_limit;

/* Waves per execution unit. It is a range because the work-group size is one. */
typedef struct gcn_occupancy {
    gcn_range waves;
    gcn_limit limited_by; /* what sets the upper bound */
} gcn_occupancy;

/* What a function asks of a compute unit. */
typedef struct gcn_demand {
    uint32_t vgprs, agprs;
    uint32_t sgprs; /* extras included */
    uint32_t lds;
    gcn_range workgroup;
    uint32_t max_waves; /* from an attribute, or 0 */
} gcn_demand;

/* By LLVM's rule, or with `exact` by trying every work-group size, with LDS in whole granules. */
GCN_API gcn_occupancy gcn_occupancy_of(const gcn_target *target, const gcn_demand *demand,
                                       bool exact);
GCN_API const char *gcn_limit_name(gcn_limit limit);

/* What VGPRs and AGPRs take of the vector file together. */
GCN_API uint32_t gcn_vector_count(const gcn_target *target, uint32_t vgprs, uint32_t agprs);
GCN_API uint32_t gcn_waves_by_vectors(const gcn_target *target, uint32_t count);
GCN_API uint32_t gcn_waves_by_sgprs(const gcn_target *target, uint32_t count_with_extras);
/* The largest counts that still allow `waves`; that of SGPRs includes the extras. */
GCN_API uint32_t gcn_vectors_for_waves(const gcn_target *target, uint32_t waves);
GCN_API uint32_t gcn_sgprs_for_waves(const gcn_target *target, uint32_t waves);

/* What a function may use, from its attributes and its machineFunctionInfo. */
typedef struct gcn_budget {
    const gcn_target *target;
    gcn_range workgroup;
    gcn_range waves;       /* min: it cannot launch with fewer; max: what all but registers allow */
    uint32_t vectors;      /* limit on gcn_vector_count */
    uint32_t registers[3]; /* per gcn_bank, how many from its first; SGPRs without the extras */
    uint32_t extra_sgprs;  /* what the final count will add, at most */
    const char *set_by;    /* the attribute that sets the vector budget, or NULL for the default */
    const uint64_t *reserved; /* bit set of the units that no value may be given */
    uint32_t attribute_waves; /* the most waves, if an attribute lowers that; else 0 */
    /* The SGPRs of a scratch descriptor that LLVM will put behind the last SGPR in use, if the
     * function has scratch memory. 0 if the descriptor has a fixed place, or none is needed. */
    uint32_t descriptor_sgprs;
    /* The launch adds LDS of a size that is not known, so `waves.max` may be out of reach whatever
     * the registers. A pass must then not pay for a wave with spills or slower code. */
    bool lds_at_launch;
    const uint64_t *callee_saved; /* bit set of the units that it must return as it found them */
    uint32_t lds;                 /* in bytes, with what the launch is known to add */
    uint32_t largest_workgroup;   /* that a launch may have, whichever size is really used */
} gcn_budget;

/* The function attribute that gives the bytes of LDS that the launch adds. Without a value it sets
 * gcn_budget.lds_at_launch, and the MIR reader derives it so. */
#define GCN_ATTRIBUTE_LDS_AT_LAUNCH "gcnpipe-lds-at-launch"
/* The work-group size that is really used, and the most waves that are wanted. Both narrow the
 * range of waves, and leave the registers that a function may use as they are. */
#define GCN_ATTRIBUTE_WORKGROUP_AT_LAUNCH "gcnpipe-workgroup-at-launch"
#define GCN_ATTRIBUTE_MAX_WAVES "gcnpipe-max-waves"
/* Marks a function all of whose callers will be told which registers it really writes, as under
 * LLVM's inter-procedural allocation. It need save little more than its return address. */
#define GCN_ATTRIBUTE_NO_CALLEE_SAVES "gcnpipe-no-callee-saves"

/* What else competes with a bank for its file. */
typedef struct gcn_register_use {
    uint32_t vgprs, agprs; /* only those of the other vector bank count */
    bool scratch;          /* whether the function has scratch memory */
} gcn_register_use;

/* How many registers of `bank`, from its first, a function may use and still have `waves`; never
 * more than its budget, and 0 if the other bank alone rules them out. SGPRs are counted without the
 * extras. */
GCN_API uint32_t gcn_register_limit(const gcn_budget *budget, uint32_t waves, gcn_bank bank,
                                    gcn_register_use beside);

/* Live 32-bit pieces per gcn_bank; a class that takes both vector banks counts as VGPR. */
typedef struct gcn_pressure {
    uint32_t pieces[3];
    uint32_t tuple_weight[3]; /* full size of each multi-piece register with a live piece */
} gcn_pressure;

/* The waves that a pressure allows, extra SGPRs counted, at most `budget->waves.max`. */
GCN_API uint32_t gcn_pressure_waves(const gcn_budget *budget, const gcn_pressure *pressure);
/* Vector registers over the budget, with those that spilled SGPRs would take. */
GCN_API uint32_t gcn_pressure_excess(const gcn_budget *budget, const gcn_pressure *pressure);
/* The AGPRs that the budget leaves beside all of its VGPRs. They take spills before memory does. */
GCN_API uint32_t gcn_spare_agprs(const gcn_budget *budget);
/* The VGPRs in whose lanes the SGPRs beyond the budget will be kept. */
GCN_API uint32_t gcn_lane_vgprs(const gcn_budget *budget, uint32_t sgprs);
/* Negative if `a` is better, positive if `b` is: by waves up to `target_waves`, then excess over
 * the budget, then tuple weight, then count. */
GCN_API int gcn_pressure_compare(const gcn_budget *budget, uint32_t target_waves,
                                 const gcn_pressure *a, const gcn_pressure *b);

#endif
