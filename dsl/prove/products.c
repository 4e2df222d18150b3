/* Products that the solver can compare.
 *
 * It cannot show that two multipliers of different shape agree, such as one of 32 bits and three of
 * 16. Long multiplication on bytes leaves it only the additions: both sides then add up the same
 * partial products, of which it needs to know no more than that a zero factor gives zero. */
#include "prove/prover.h"

enum { BYTE = 8 };

static uint32_t number_of(solver *z3, formula_list *bytes, formula byte) {
    for (uint32_t i = 0; i < bytes->count; i++)
        if (bytes->items[i] == byte)
            return i;
    GCN_PUSH(z3->arena, bytes, byte);
    return bytes->count - 1;
}

static formula product_of_bytes(solver *z3, formula_list *bytes, formula a, formula b) {
    a = Z3(z3, simplify, a);
    b = Z3(z3, simplify, b);
    const uint32_t i = number_of(z3, bytes, a), k = number_of(z3, bytes, b);
    const char *name = gcn_arena_format(z3->arena, "product %u %u", i < k ? i : k, i < k ? k : i);
    formula zero = constant(z3, 0, BYTE);
    formula vanishes = either(z3, Z3(z3, mk_eq, a, zero), Z3(z3, mk_eq, b, zero));
    return Z3(z3, mk_ite, vanishes, constant(z3, 0, 2 * BYTE), unknown(z3, name, 2 * BYTE));
}

/* The low `width` bits of the product of two factors of one size, which is a power of two. Halving
 * them makes the product of the low halves a term of its own, as it is in a narrower instruction.
 */
static formula product(solver *z3, formula_list *bytes, formula a, formula b, uint32_t width) {
    const uint32_t half = width_of(z3, a) / 2;
    if (half < BYTE)
        return resize(z3, product_of_bytes(z3, bytes, a, b), width);
    formula sum = constant(z3, 0, width);
    for (uint32_t part = 0; part < 4; part++) {
        const uint32_t in_a = part % 2 * half, in_b = part / 2 * half, shift = in_a + in_b;
        if (shift >= width)
            continue;
        const uint32_t kept = width - shift < 2 * half ? width - shift : 2 * half;
        formula partial =
            product(z3, bytes, slice(z3, a, in_a, half), slice(z3, b, in_b, half), kept);
        partial = Z3(z3, mk_bvshl, resize(z3, partial, width), constant(z3, shift, width));
        sum = Z3(z3, mk_bvadd, sum, partial);
    }
    return sum;
}

formula split_product(solver *z3, formula_list *bytes, formula a, formula b) {
    return product(z3, bytes, resize(z3, a, 64), resize(z3, b, 64), width_of(z3, a));
}
