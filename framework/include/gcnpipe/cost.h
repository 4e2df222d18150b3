/* What a pass needs to weigh its choices as all others do: the prices of the cost model, and the
 * policy. The model of a function as it stands is the analysis "cost". */
#ifndef GCNPIPE_COST_H
#define GCNPIPE_COST_H

#include <gcnpipe/analysis.h>

/* The dwords that an instruction moves to or from scratch memory, for each lane. */
GCN_API uint32_t gcn_scratch_dwords(const gcn_instr *instr);
/* The cycles for which each of them holds the vector memory pipe, at `waves` and with a frame that
 * has grown by `more_dwords`. It is bandwidth, so neither an order nor more waves can hide it. */
GCN_API uint32_t gcn_scratch_cycles(gcn_function *fn, uint32_t waves, uint32_t more_dwords);

/* The VALU instructions in the text of inline assembly, each taken at full rate; else 0. */
GCN_API uint32_t gcn_assembly_valu_instrs(const gcn_instr *instr);

/* Of the `waves` that the registers allow, those that whole work-groups and whole granules of LDS
 * leave. Only `lds` and `workgroup` of the demand count. */
GCN_API uint32_t gcn_resident_waves(const gcn_target *target, const gcn_demand *demand,
                                    uint32_t waves);
/* How many work-groups of `size` waves and `lds` bytes a compute unit holds, if the registers allow
 * `waves`. At least 1. */
GCN_API uint32_t gcn_resident_groups(const gcn_target *target, uint32_t size, uint32_t lds,
                                     uint32_t waves);

/* Code that a pass has in mind to add. All but `frame_dwords` are weighted by frequency. */
typedef struct gcn_cost_change {
    double busy[GCN_PIPE_COUNT]; /* cycles, in which the wave does nothing else */
    double waiting;              /* further cycles for which it is held up */
    double scratch_dwords;       /* stored or loaded */
    uint32_t frame_dwords;
} gcn_cost_change;

/* The function's modelled cycles per wave after the change, if its registers then allow `waves`.
 * The change stands in for the spills that "cost" expects of code that is over its budget. */
GCN_API double gcn_cost_with(gcn_function *fn, const gcn_cost_change *change, uint32_t waves);

/* The LDS behind a kernel's own that may hold spills, in rows of one dword for each lane. */
typedef struct gcn_lds_room {
    uint32_t start, row_bytes;
    uint32_t rows; /* that cost no work-group of the largest size that is used */
} gcn_lds_room;

/* For registers that allow `waves`. It has no rows if the launch or a callee may use that LDS. */
GCN_API gcn_lds_room gcn_lds_room_at(gcn_function *fn, uint32_t waves);
/* The price of so many stores and reloads there, weighted by frequency, with that of setting up. */
GCN_API gcn_cost_change gcn_lds_spill_cost(gcn_function *fn, const gcn_lds_room *room,
                                           double stores, double reloads);

/* How far modelled cycles are trusted, as shares of them. It may gain fields at its end. */
typedef struct gcn_policy {
    double noise;           /* a smaller difference is none */
    double tolerance;       /* what code may lose for a wave, or for fewer spills */
    double margin;          /* what it must gain to be allowed fewer waves, or more spills */
    double scratch_margin;  /* the same for the first scratch memory of a function */
    double forecast_margin; /* the same to be sure of beating code that is not yet allocated */
} gcn_policy;
GCN_API const gcn_policy *gcn_policy_get(void);

#endif
