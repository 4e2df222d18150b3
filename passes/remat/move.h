/* A move frees a register at one point: the readers that can follow that point get copies. */
#ifndef REMAT_MOVE_H
#define REMAT_MOVE_H

#include "model.h"

enum { LONGEST_RECIPE = 8 };

/* The instructions that compute a value again, each after those that it reads. */
typedef struct recipe {
    uint32_t nodes[LONGEST_RECIPE];
    uint32_t count;
    double cycles; /* modelled, for one run */
    double growth; /* pieces that its inputs newly hold at the point, shared among their users */
} recipe;

/* A reader of the value, and the point at which its copy goes. */
typedef struct customer {
    uint32_t node, point, site;
} customer;

/* Where registers are short, and by what measure. */
typedef struct shortage {
    uint32_t point;
    gcn_bank bank;
    const int32_t *limits; /* per bank */
} shortage;

typedef struct move {
    uint32_t vreg;
    uint32_t freed; /* pieces, before the recipe's growth */
    recipe recipe;
    GCN_VECTOR(customer) customers; /* in order of point; those of one site are adjacent */
    double cycles;                  /* added, weighted by frequency; may be negative */
    double spill_cycles;            /* what reloading at the same sites would add */
    uint32_t sites;
} move;

/* Adds to `steps` what computes the piece `id`, of which `freed` like it are given up. */
bool recipe_add(model *self, const shortage *need, recipe *steps, uint32_t id, uint32_t freed);
/* Whether the inputs that the recipe keeps hold the same values wherever its results are live. */
bool recipe_inputs_hold(model *self, const recipe *steps);

/* Fills in `plan`, whose list of customers it reuses. False if the register cannot be freed. */
bool move_plan(model *self, const shortage *need, uint32_t vreg, move *plan);
/* Adds the registers whose life has changed to `changed`. */
void move_apply(model *self, const move *plan, gcn_id_vector *changed);

#endif
