/* The operations of the description of instructions, as formulas. */
#include "prove/prover.h"

#include <stdio.h>

/* Floating point */

static uint32_t exponent_width(uint32_t width) {
    return width == 16 ? 5 : width == 32 ? 8 : 11;
}

static formula as_float(solver *z3, formula bits) {
    const uint32_t width = width_of(z3, bits), exponent = exponent_width(width);
    return Z3(z3, mk_fpa_to_fp_bv, bits, Z3(z3, mk_fpa_sort, exponent, width - exponent));
}

static formula quiet_nan(solver *z3, uint32_t width) {
    return constant(z3, isa_float_bits(__builtin_nan(""), width), width);
}

static formula float_bits(solver *z3, formula number, uint32_t width) {
    formula is_nan = Z3(z3, mk_fpa_is_nan, number), nan = quiet_nan(z3, width);
    return Z3(z3, mk_ite, is_nan, nan, Z3(z3, mk_fpa_to_ieee_bv, number));
}

static formula rounding_of(solver *z3, const isa_node *node) {
    return node->value == ISA_UP        ? Z3(z3, mk_fpa_rtp)
           : node->value == ISA_DOWN    ? Z3(z3, mk_fpa_rtn)
           : node->value == ISA_TO_ZERO ? Z3(z3, mk_fpa_rtz)
                                        : Z3(z3, mk_fpa_rne);
}

static formula sum_or_product(solver *z3, const isa_node *node, formula a, formula b) {
    formula rounding = rounding_of(z3, node), x = as_float(z3, a), y = as_float(z3, b);
    return float_bits(z3,
                      node->op == ISA_FADD ? Z3(z3, mk_fpa_add, rounding, x, y)
                                           : Z3(z3, mk_fpa_mul, rounding, x, y),
                      node->width);
}

static formula float_comparison(solver *z3, isa_op op, formula a, formula b) {
    formula x = as_float(z3, a), y = as_float(z3, b);
    return op == ISA_FEQ   ? Z3(z3, mk_fpa_eq, x, y)
           : op == ISA_FLT ? Z3(z3, mk_fpa_lt, x, y)
                           : Z3(z3, mk_fpa_leq, x, y);
}

/* Of two that compare equal, which may be -0 and +0, the minimum has the sign of either. */
static formula float_extreme(solver *z3, const isa_node *node, formula a, formula b) {
    const bool is_min = node->op == ISA_FMIN;
    formula tied = is_min ? Z3(z3, mk_bvor, a, b) : Z3(z3, mk_bvand, a, b);
    formula takes_a = either(z3, float_comparison(z3, ISA_FLT, is_min ? a : b, is_min ? b : a),
                             Z3(z3, mk_fpa_is_nan, as_float(z3, b)));
    formula chosen = Z3(z3, mk_ite, takes_a, a, b);
    chosen = Z3(z3, mk_ite, float_comparison(z3, ISA_FEQ, a, b), tied, chosen);
    formula is_nan = Z3(z3, mk_fpa_is_nan, as_float(z3, chosen));
    return Z3(z3, mk_ite, is_nan, quiet_nan(z3, node->width), chosen);
}

static formula flush(solver *z3, formula bits, uint32_t width) {
    formula zero = Z3(z3, mk_bvand, bits, constant(z3, UINT64_C(1) << (width - 1), width));
    return Z3(z3, mk_ite, Z3(z3, mk_fpa_is_subnormal, as_float(z3, bits)), zero, bits);
}

/* All that the solver learns is that equal arguments give equal results. */
static formula uninterpreted(solver *z3, const isa_node *node, const formula *arguments) {
    Z3_sort sorts[GCN_COUNT_OF(node->args)];
    for (uint32_t i = 0; i < node->num_args; i++)
        sorts[i] = Z3(z3, get_sort, arguments[i]);
    char name[32];
    (void)snprintf(name, sizeof name, "operation %u.%u", node->op, (uint32_t)node->value);
    Z3_symbol symbol = Z3(z3, mk_string_symbol, name);
    Z3_func_decl function =
        Z3(z3, mk_func_decl, symbol, node->num_args, sorts, Z3(z3, mk_bv_sort, node->width));
    return Z3(z3, mk_app, function, node->num_args, arguments);
}

/* The same for an operation whose first two arguments commute: the smaller goes first. */
static formula uninterpreted_commutative(solver *z3, const isa_node *node, const formula *given) {
    formula a = Z3(z3, simplify, given[0]), b = Z3(z3, simplify, given[1]);
    put_in_order(z3, &a, &b);
    formula in_order = Z3(z3, mk_bvult, a, b);
    formula first = Z3(z3, mk_ite, in_order, a, b), second = Z3(z3, mk_ite, in_order, b, a);
    return uninterpreted(z3, node, (formula[]){first, second, given[2], given[3]});
}

static formula translate_float(solver *z3, const isa_node *node, const formula *arguments,
                               bool exact_floats) {
    switch (node->op) {
    case ISA_FADD:
    case ISA_FMUL:
        return exact_floats ? sum_or_product(z3, node, arguments[0], arguments[1])
                            : uninterpreted_commutative(z3, node, arguments);
    case ISA_FMA:
        return uninterpreted_commutative(z3, node, arguments);
    case ISA_FEQ:
    case ISA_FLT:
    case ISA_FLE:
        return bit_of_truth(z3, float_comparison(z3, node->op, arguments[0], arguments[1]));
    case ISA_FMIN:
    case ISA_FMAX:
        return exact_floats ? float_extreme(z3, node, arguments[0], arguments[1])
                            : uninterpreted_commutative(z3, node, arguments);
    case ISA_FFLUSH:
        return flush(z3, arguments[0], node->width);
    default:
        return uninterpreted(z3, node, arguments);
    }
}

/* Integers */

static formula reverse(solver *z3, formula bits, uint32_t width) {
    formula reversed = slice(z3, bits, 0, 1);
    for (uint32_t i = 1; i < width; i++)
        reversed = Z3(z3, mk_concat, reversed, slice(z3, bits, i, 1));
    return reversed;
}

formula translate_node(solver *z3, const isa_node *node, const formula *arguments,
                       bool exact_floats) {
    formula a = arguments[0], b = arguments[1];
    switch (node->op) {
    case ISA_CONSTANT:
        return constant(z3, node->value, node->width);
    case ISA_ADD:
        return Z3(z3, mk_bvadd, a, b);
    case ISA_SUB:
        return Z3(z3, mk_bvsub, a, b);
    case ISA_MUL:
        return Z3(z3, mk_bvmul, a, b);
    case ISA_AND:
        return Z3(z3, mk_bvand, a, b);
    case ISA_OR:
        return Z3(z3, mk_bvor, a, b);
    case ISA_XOR:
        return Z3(z3, mk_bvxor, a, b);
    case ISA_SHL:
        return Z3(z3, mk_bvshl, a, b);
    case ISA_LSHR:
        return Z3(z3, mk_bvlshr, a, b);
    case ISA_ASHR:
        return Z3(z3, mk_bvashr, a, b);
    case ISA_EQ:
        return bit_of_truth(z3, Z3(z3, mk_eq, a, b));
    case ISA_ULT:
        return bit_of_truth(z3, Z3(z3, mk_bvult, a, b));
    case ISA_SLT:
        return bit_of_truth(z3, Z3(z3, mk_bvslt, a, b));
    case ISA_SELECT:
        return Z3(z3, mk_ite, is_set(z3, a), b, arguments[2]);
    case ISA_ZEXT:
        return resize(z3, a, node->width);
    case ISA_SEXT:
        return Z3(z3, mk_sign_ext, node->width - node->source_width, a);
    case ISA_EXTRACT:
        return slice(z3, a, (uint32_t)node->value, node->width);
    case ISA_POPCOUNT:
        return count_ones(z3, a);
    case ISA_CLZ:
    case ISA_CTZ:
        return count_zeros(z3, a, node->op == ISA_CLZ);
    case ISA_REVERSE:
        return reverse(z3, a, node->width);
    default:
        return translate_float(z3, node, arguments, exact_floats);
    }
}
