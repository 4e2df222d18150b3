/* Products that the solver can compare.
 *
 * It cannot show that two multipliers of different shape agree, such as one of 32 bits and three of
 * 16. Long multiplication on bytes leaves it only the additions: both sides then add up the same
 * partial products, of which it needs to know no more than that a zero factor gives zero. */
#include "prove/prover.h"

#include <stdio.h>

enum { BYTE = 8 };

static formula product_of_bytes(solver *z3, formula a, formula b) {
    a = Z3(z3, simplify, a);
    b = Z3(z3, simplify, b);
    put_in_order(z3, &a, &b);
    char name[32];
    (void)snprintf(name, sizeof name, "product %u %u", Z3(z3, get_ast_id, a),
                   Z3(z3, get_ast_id, b));
    formula zero = constant(z3, 0, BYTE);
    formula vanishes = either(z3, Z3(z3, mk_eq, a, zero), Z3(z3, mk_eq, b, zero));
    return Z3(z3, mk_ite, vanishes, constant(z3, 0, 2 * BYTE), unknown(z3, name, 2 * BYTE));
}

static formula product(solver *z3, formula a, formula b, uint32_t width);

/* What the parts of a and b at these bits give to a product of `width` bits. */
static formula partial_product(solver *z3, formula a, uint32_t in_a, formula b, uint32_t in_b,
                               uint32_t width) {
    const uint32_t half = width_of(z3, a) / 2, shift = in_a + in_b;
    if (shift >= width)
        return constant(z3, 0, width);
    const uint32_t kept = width - shift < 2 * half ? width - shift : 2 * half;
    formula partial = product(z3, slice(z3, a, in_a, half), slice(z3, b, in_b, half), kept);
    return Z3(z3, mk_bvshl, resize(z3, partial, width), constant(z3, shift, width));
}

/* The low `width` bits of the product of two factors of one size, which is a power of two. Halving
 * them makes the product of the low halves a term of its own, as in a narrower instruction. */
static formula product(solver *z3, formula a, formula b, uint32_t width) {
    const uint32_t half = width_of(z3, a) / 2;
    if (half < BYTE)
        return resize(z3, product_of_bytes(z3, a, b), width);
    formula cross = partial_product(z3, a, half, b, 0, width);
    formula other_cross = partial_product(z3, a, 0, b, half, width);
    put_in_order(z3, &cross, &other_cross);
    formula low = partial_product(z3, a, 0, b, 0, width);
    formula high = partial_product(z3, a, half, b, half, width);
    return Z3(z3, mk_bvadd, Z3(z3, mk_bvadd, Z3(z3, mk_bvadd, low, cross), other_cross), high);
}

formula split_product(solver *z3, formula a, formula b) {
    return product(z3, resize(z3, a, 64), resize(z3, b, 64), width_of(z3, a));
}
