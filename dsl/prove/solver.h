/* Z3, loaded at run time, and shorthands for its bit-vector formulas. */
#ifndef GCN_DSL_PROVE_SOLVER_H
#define GCN_DSL_PROVE_SOLVER_H

#include <gcnpipe/diagnostic.h>

#include <z3.h>

/* clang-format off */
#define Z3_FUNCTIONS(X) \
    X(mk_config) X(del_config) X(mk_context) X(del_context) X(get_full_version) \
    X(mk_tactic) X(tactic_and_then) X(tactic_inc_ref) X(tactic_dec_ref) \
    X(mk_params) X(params_set_uint) X(params_inc_ref) X(params_dec_ref) \
    X(mk_solver_from_tactic) X(solver_inc_ref) X(solver_dec_ref) X(solver_set_params) \
    X(solver_assert) X(solver_check) X(solver_get_model) X(solver_get_statistics) \
    X(stats_inc_ref) X(stats_dec_ref) X(stats_size) X(stats_get_key) X(stats_get_uint_value) \
    X(model_inc_ref) X(model_dec_ref) X(model_eval) X(simplify) X(get_numeral_uint64) \
    X(get_ast_id) X(get_sort) X(get_bv_sort_size) X(mk_string_symbol) X(mk_const) X(mk_bv_sort) \
    X(mk_func_decl) X(mk_app) X(mk_unsigned_int64) X(mk_true) X(mk_false) X(mk_not) X(mk_and) \
    X(mk_or) X(mk_eq) X(mk_ite) X(mk_concat) X(mk_extract) X(mk_zero_ext) X(mk_sign_ext) \
    X(mk_bvneg) X(mk_bvnot) X(mk_bvadd) X(mk_bvsub) X(mk_bvmul) X(mk_bvsdiv) X(mk_bvsrem) \
    X(mk_bvand) X(mk_bvor) X(mk_bvxor) X(mk_bvshl) X(mk_bvlshr) X(mk_bvashr) X(mk_bvult) \
    X(mk_bvslt) X(mk_bvsle) X(mk_fpa_sort) X(mk_fpa_to_fp_bv) X(mk_fpa_to_ieee_bv) X(mk_fpa_rne) \
    X(mk_fpa_rtp) X(mk_fpa_rtn) X(mk_fpa_rtz) X(mk_fpa_add) X(mk_fpa_mul) X(mk_fpa_eq) \
    X(mk_fpa_lt) X(mk_fpa_leq) X(mk_fpa_is_nan) X(mk_fpa_is_subnormal)
/* clang-format on */

#define Z3_POINTER(name) __typeof__(Z3_##name) *name;
typedef struct z3_library {
    Z3_FUNCTIONS(Z3_POINTER)
} z3_library;

/* A truth value or a bit vector. Equal formulas are one pointer, and last as long as the solver. */
typedef Z3_ast formula;

typedef struct solver {
    const z3_library *library;
    Z3_context context;
    Z3_tactic tactic;
    uint32_t step_limit, steps; /* of all questions together */
    GCN_VECTOR(Z3_model) models;
    gcn_arena *arena;
} solver;

/* Z3(z3, mk_bvadd, a, b) is Z3_mk_bvadd(context, a, b). */
#define Z3(z3, name, ...) (z3)->library->name((z3)->context __VA_OPT__(, ) __VA_ARGS__)

/* NULL after a message. */
const z3_library *z3_load(gcn_context *context, gcn_severity severity);
solver solver_open(const z3_library *library, gcn_arena *arena, uint32_t step_limit);
void solver_close(solver *z3);

/* Whether a truth value can hold, and if so for which unknowns. Z3_L_UNDEF: the steps are spent. */
Z3_lbool satisfy(solver *z3, formula wanted, Z3_model *example);
/* A bit vector of up to 64 bits in an example; with NULL, one that has no unknowns. */
uint64_t value_in(solver *z3, Z3_model example, formula bits);

formula constant(solver *z3, uint64_t value, uint32_t width);
/* One name is one unknown. */
formula unknown(solver *z3, const char *name, uint32_t width);
uint32_t width_of(solver *z3, formula bits);
formula slice(solver *z3, formula bits, uint32_t first, uint32_t width);
/* Cuts, or extends with zeros. */
formula resize(solver *z3, formula bits, uint32_t width);
/* The low `kept` bits, extended with their sign to the old width. */
formula sign_extend_from(solver *z3, formula bits, uint32_t kept);
formula count_ones(solver *z3, formula bits);
/* From the top or from the bottom; the width for 0. */
formula count_zeros(solver *z3, formula bits, bool leading);
/* For the arguments of a commutative operation, so that both orders give one formula. */
void put_in_order(solver *z3, formula *a, formula *b);

formula bit_of_truth(solver *z3, formula truth);
formula is_set(solver *z3, formula bit);
formula differs(solver *z3, formula a, formula b);
/* For a signed number of 64 bits. */
formula lies_within(solver *z3, formula number, int64_t least, int64_t most);
formula both(solver *z3, formula a, formula b);
formula either(solver *z3, formula a, formula b);

#endif
