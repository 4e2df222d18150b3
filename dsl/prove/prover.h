/* The proof of one rule.
 *
 * A rule is split into cases, since the description of an instruction needs its opcode, its
 * modifiers and the floating-point mode as plain numbers. In each case both sides run on a wave
 * of unknowns, and the solver looks for a result in which they differ. */
#ifndef GCN_DSL_PROVE_PROVER_H
#define GCN_DSL_PROVE_PROVER_H

#include "isa/mir.h"
#include "prove/prove.h"
#include "prove/solver.h"
#include "rules/rule.h"

/* One of the rule's instructions, with its opcode chosen. */
typedef struct chosen_instr {
    const rule_instr *source;
    const gcn_opcode *opcode;
    bool in_pattern;
    bool is_copy; /* and so has no binding */
    isa_binding binding;
    formula numbers[MOST_TERMS]; /* 64 bits for each explicit operand that is an immediate */
} chosen_instr;

struct proof_session {
    solver z3;
    uint32_t steps;  /* for one rule */
    uint32_t rules;  /* that `z3` has seen */
    bool has_failed; /* at the last of them */
    id_map answered; /* its questions without a counterexample, by their id */
};

typedef struct prover {
    solver *z3;
    gcn_context *context;
    gcn_arena *arena;
    const gcn_target *target;
    const isa *description;
    const rule *rule;
    proof_session *session;

    /* The case at hand */
    chosen_instr instrs[2 * LONGEST_CLAUSE]; /* the pattern's, then the replacement's */
    uint32_t num_instrs;
    bool is_scalar[MOST_VARIABLES], may_be_scalar[MOST_VARIABLES];
    Z3_model modifiers;                   /* gives the `numbers` of the modifiers their values */
    uint32_t float_mode, float_mode_bits; /* the bits are those that may matter */
    bool narrows_products;                /* it may: the replacement has sources of under 32 bits */

    uint32_t cases;
    bool asks_for_flags;  /* a guard calls has_flag */
    const char *obstacle; /* why the rule cannot be proved, or NULL */
} prover;

/* Keeps the first obstacle, and returns false. */
bool give_up(prover *self, const char *format, ...) GCN_PRINTF(2, 3);

/* session.c */

/* The solver for the next rule, with the steps for it. */
solver *session_solver(proof_session *self);
/* As `satisfy`, but a question that has no example goes to the solver only once. */
Z3_lbool ask(prover *self, formula question, Z3_model *example);

/* banks.c */

/* Fills in `is_scalar` and `may_be_scalar`. */
void find_scalars(prover *self);

/* immediates.c */

/* Fills in the `numbers`, and returns what holds of them wherever the rule fires. */
formula firing_condition(prover *self);
/* Whether an operand says what its instruction does, and is no source: neg, clamp, dst_sel. */
bool is_modifier(const chosen_instr *instr, uint32_t operand);
/* The unknown that stands for a name of the pattern. */
formula named_immediate(prover *self, uint32_t index);

/* operations.c */

/* A node of a description, given its arguments. Not for an input, nor for one that crosses lanes.
 * Floating-point arithmetic is uninterpreted, except, with `exact_floats`, sums, products, minima
 * and maxima. */
formula translate_node(solver *z3, const isa_node *node, const formula *arguments,
                       bool exact_floats);

/* products.c */

/* a * b, as a sum of the products of their bytes, each of which is an unknown. */
formula split_product(solver *z3, formula a, formula b);

/* wave.c */

typedef formula *lane_values; /* one for each lane of the wave */
typedef lane_values variable_values[MOST_VARIABLES][WIDEST_REGISTER];

/* How much of a wave the solver is shown. What it proves of less holds of more, but a
 * counterexample need not. */
typedef struct abstraction {
    /* 64, or 1: a lane of unknown number, to which the other lanes' bits of a computed mask are
     * unknown too. */
    uint32_t num_lanes;
    bool exact_floats;
    bool splits_products;
} abstraction;

/* Values for the unknowns. */
typedef struct sample {
    Z3_model model;
    bool is_uniform; /* it was found for a single lane, whose values all lanes take */
    uint32_t seed;   /* unless 0: only the immediates are the model's, and the rest is random */
} sample;

typedef struct wave {
    prover *prover;
    gcn_arena *arena;
    abstraction shown;
    bool is_active;       /* of a single lane: whether exec has it on */
    const sample *inputs; /* or NULL. With these, the executor's evaluator computes. */

    formula exec;
    lane_values lane_numbers, active;
    variable_values held;     /* each piece of each variable; NULL until it is used */
    variable_values matched;  /* the same at the end of the pattern */
    variable_values inactive; /* what the register holds in the lanes that exec has off */
    uint32_t
        uniform[MOST_VARIABLES]; /* computed pieces, as bits, on which the active lanes agree */
    uint32_t unknown_reads;      /* of other lanes, each of which has an unknown */
    bool in_replacement;
    bool lacks_other_lanes; /* a single lane has computed a mask, or stood in for another */
    bool reads_other_lanes; /* a single lane has met an instruction that it cannot run at all */
} wave;

/* Runs the pattern and then the replacement. Takes the fields up to `inputs`. */
bool run_rule(wave *self);
/* The pieces of a variable, as bits, that both sides must agree on. */
uint32_t compared_pieces(const variable *known);
/* Whether the two sides differ in a result. */
formula results_differ(wave *self);

/* counterexample.c */

/* Runs the rule on a sample. If the two sides differ, reports it as wrong and returns true. */
bool refutes(prover *self, sample inputs);

#endif
