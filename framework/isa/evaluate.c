/* Evaluates a graph a node at a time, each in a loop over the lanes that the compiler vectorises.
 */
#include "isa/floats.h"
#include "isa/vectorise.h"

static inline uint64_t reverse(uint64_t bits) {
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
    for (uint32_t step = 0; step < GCN_COUNT_OF(masks); step++)
        bits = (bits >> (1U << step) & masks[step]) | (bits & masks[step]) << (1U << step);
    return __builtin_bswap64(bits);
}

/* `sign` is the value's sign bit. */
static inline uint64_t shift_signed(uint64_t bits, uint64_t distance, uint64_t sign) {
    return ((bits ^ sign) >> distance) - (sign >> distance);
}

/* All ones if a shift by `distance` keeps any bit, without a branch. */
static inline uint64_t within(uint64_t distance) {
    return 0 - (uint64_t)(distance >> 6 == 0);
}

static inline void scatter(uint64_t *restrict out, const uint64_t *sent, const uint64_t *targets,
                           const uint64_t *enabled, uint32_t lanes) {
    for (uint32_t i = 0; i < lanes; i++)
        out[i] = 0;
    for (uint32_t i = 0; i < lanes; i++)
        if (enabled[i])
            out[targets[i]] = sent[i];
}

#define EACH_LANE(expression) \
    for (uint32_t i = 0; i < lanes; i++) \
        out[i] = (expression); \
    return

static inline void evaluate_node(const isa_node *node, uint64_t *restrict out, isa_values *values,
                                 uint32_t lanes) {
    const uint64_t *a = values[node->args[0]], *b = values[node->args[1]];
    const uint64_t *c = values[node->args[2]];
    const uint64_t width = node->width, mask = isa_mask(node->width), value = node->value;
    const uint64_t sign = UINT64_C(1) << ((node->source_width - 1) & 63);
    switch (node->op) {
    case ISA_CONSTANT:
        EACH_LANE(value);
    case ISA_ADD:
        EACH_LANE((a[i] + b[i]) & mask);
    case ISA_SUB:
        EACH_LANE((a[i] - b[i]) & mask);
    case ISA_MUL:
        EACH_LANE((a[i] * b[i]) & mask);
    case ISA_AND:
        EACH_LANE(a[i] & b[i]);
    case ISA_OR:
        EACH_LANE(a[i] | b[i]);
    case ISA_XOR:
        EACH_LANE(a[i] ^ b[i]);
    case ISA_SHL:
        EACH_LANE((a[i] << (b[i] & 63)) & mask & within(b[i]));
    case ISA_LSHR:
        EACH_LANE((a[i] >> (b[i] & 63)) & within(b[i]));
    case ISA_ASHR:
        EACH_LANE(shift_signed(a[i], b[i] < width ? b[i] : width - 1, sign) & mask);
    case ISA_EQ:
        EACH_LANE(a[i] == b[i]);
    case ISA_ULT:
        EACH_LANE(a[i] < b[i]);
    case ISA_SLT:
        EACH_LANE((a[i] ^ sign) < (b[i] ^ sign));
    case ISA_SELECT:
        EACH_LANE(c[i] ^ ((b[i] ^ c[i]) & (0 - a[i])));
    case ISA_ZEXT:
        EACH_LANE(a[i]);
    case ISA_SEXT:
        EACH_LANE(((a[i] ^ sign) - sign) & mask);
    case ISA_EXTRACT:
        EACH_LANE((a[i] >> value) & mask);
    case ISA_JOIN:
        EACH_LANE((a[i] << value & mask) | b[i]);
    case ISA_POPCOUNT:
        EACH_LANE((uint64_t)__builtin_popcountll(a[i]));
    case ISA_CLZ:
        EACH_LANE(a[i] ? (uint64_t)__builtin_clzll(a[i]) - (64 - width) : width);
    case ISA_CTZ:
        EACH_LANE(a[i] ? (uint64_t)__builtin_ctzll(a[i]) : width);
    case ISA_REVERSE:
        EACH_LANE(reverse(a[i]) >> (64 - width));
    case ISA_FROM_LANE:
        EACH_LANE(a[b[i] % lanes]);
    case ISA_TO_LANE:
        scatter(out, a, b, c, lanes);
        return;
    default:
        isa_evaluate_float(node, out, values, lanes);
    }
}

VECTORISED void isa_evaluate_wave(const isa_semantics *semantics, isa_values *values) {
    for (uint32_t i = 0; i < semantics->num_steps; i++)
        evaluate_node(&semantics->steps[i].node, values[semantics->steps[i].row], values,
                      ISA_LANES);
}

VECTORISED void isa_evaluate_lane(const isa_semantics *semantics, isa_values *values) {
    for (uint32_t i = 0; i < semantics->num_steps; i++)
        evaluate_node(&semantics->steps[i].node, values[semantics->steps[i].row], values, 1);
}
