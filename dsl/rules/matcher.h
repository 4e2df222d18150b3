/* One rule tried at one instruction: matching, judging whether it is safe, and replacing. */
#ifndef GCN_DSL_RULES_MATCHER_H
#define GCN_DSL_RULES_MATCHER_H

#include "rules/encoding.h"
#include "rules/values.h"

typedef struct binding {
    bool is_bound;
    draft_operand whole;            /* the register, all of it, or the immediate */
    value *values[WIDEST_REGISTER]; /* of the pieces that the pattern has met */
} binding;

/* A binding to undo on backtracking: a piece of a variable or, with GCN_NONE, the variable. */
typedef struct choice {
    uint32_t variable, piece;
} choice;

typedef struct matcher {
    block_values values;
    const rule *rule;
    node *nodes[LONGEST_CLAUSE];           /* for each instruction of the pattern */
    uint32_t alternatives[LONGEST_CLAUSE]; /* which of its opcodes that has */
    bool is_swapped[LONGEST_CLAUSE];       /* whether its sources match in the other order */
    binding bindings[MOST_VARIABLES];
    int64_t immediates[MOST_VARIABLES];
    GCN_VECTOR(choice) trail;
    uint32_t attempts; /* that are left for this rule here */
    bool only_probes;  /* the pattern and the guards decide, and no plan is made */

    /* The plan for a match. */
    draft drafts[LONGEST_CLAUSE];
    bool is_erased[LONGEST_CLAUSE]; /* per instruction of the pattern */
    GCN_VECTOR(value *) redefined;  /* results of the pattern that the replacement computes */

    /* Why the attempt that came furthest has failed. */
    bool explains;
    uint32_t progress, furthest;
    const char *reason;
} matcher;

/* match.c: whether the rule can fire at the walk's next instruction. The plan is then made. */
bool match_rule(matcher *self, const rule *tried, node *root);
/* Keeps the reason if it is wanted, and returns false. */
bool reject(matcher *self, const char *format, ...) GCN_PRINTF(2, 3);
evaluation evaluation_of(matcher *self);
/* The index of an implicit operand, or GCN_NONE. */
uint32_t find_implicit(const gcn_instr *instr, gcn_span units, bool writes);

/* plan.c: fills in the drafts */
bool draft_replacement(matcher *self);
/* safety.c: fills in `is_erased` and `redefined`; false if a needed value would be lost */
bool keeps_values(matcher *self);
/* replace.c */
void apply_match(matcher *self);
/* record.c: `made` are the instructions of the drafts */
void record_match(matcher *self, const gcn_instr *const *made);

#endif
