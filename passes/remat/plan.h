/* A plan frees one register at one slot: the uses that can follow the slot get copies of the
 * instructions that compute it. */
#ifndef REMAT_PLAN_H
#define REMAT_PLAN_H

#include "draft.h"

enum { LONGEST_CHAIN = 8 };

/* The instructions that compute a value again, each after those that it reads. */
typedef struct chain {
    uint32_t nodes[LONGEST_CHAIN];
    uint32_t count;
    double cycles; /* modelled, for one run */
    /* The pieces that its inputs newly hold at the slot. One that n values could share counts as
     * 1/n. */
    double growth;
} chain;

/* A use of the value, and the slot at which the copy for it goes. */
typedef struct late_use {
    uint32_t node, slot, copy_slot;
} late_use;

/* A slot at which the pressure of a bank is over its limit. */
typedef struct excess {
    uint32_t slot;
    gcn_bank bank;
    const int32_t *limits; /* per bank */
    bool is_required;      /* to go, since the allocator is not to spill here */
} excess;

typedef struct remat_plan {
    uint32_t vreg;
    uint32_t freed; /* pieces, before the chain's growth */
    chain chain;
    GCN_VECTOR(late_use) uses; /* in order of slot; those that share a copy are adjacent */
    uint32_t copies;           /* of the chain */
    double cycles;             /* added, weighted by frequency; may be negative */
    double spill_cycles;       /* what reloading at the same slots would add */
} remat_plan;

/* chain.c */

/* Extends `steps` by what computes a piece, in a plan that frees `freed` of them. */
bool chain_add(draft *self, const excess *at, chain *steps, uint32_t piece, uint32_t freed);
/* Whether the chain's inputs hold the same values wherever its results are live. */
bool chain_inputs_hold(draft *self, const chain *steps);

/* plan.c: fills in `plan`, whose list of uses it reuses. False if the register cannot be freed. */
bool plan_remat(draft *self, const excess *at, uint32_t vreg, remat_plan *plan);

/* apply.c: adds the registers whose live range has changed to `changed`. */
void apply_plan(draft *self, const remat_plan *plan, gcn_id_vector *changed);

#endif
