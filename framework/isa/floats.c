/* Every format is computed in the host's double precision, and then rounded. For a sum, a product,
 * a quotient or a root of halves or singles, that equals rounding once. */
#include "isa/floats.h"
#include "isa/vectorise.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

static inline double double_of(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline float single_of(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float number;
    memcpy(&number, &low, sizeof number);
    return number;
}

static inline double power_of_two(int exponent) {
    return double_of((uint64_t)(exponent + 1023) << 52);
}

/* Its fields are moved to those of a double, whose bias is larger by 1008. */
static inline double half_of(uint64_t bits) {
    uint64_t moved = (bits & 0x8000) << 48 | (bits & 0x7fff) << 42;
    uint64_t special = (bits & 0x7c00) == 0x7c00 ? UINT64_C(0x7ff) << 52 : 0;
    return double_of(moved | special) * 0x1p1008;
}

static inline uint64_t host_bits(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* The host's NaNs differ from the GPU's, and depend on the order of the operands. */
static inline uint64_t double_bits(double number) {
    return number != number ? UINT64_C(0x7ff8000000000000) : host_bits(number);
}

static inline uint32_t single_bits(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return number != number ? 0x7fc00000U : bits;
}

/* Adding a power of two whose last place is the half's lets the host round, as it is set to. */
static inline uint64_t half_bits(double number) {
    /* Just below 2^16 rounds to infinity, or to the largest half, as all beyond it must. */
    double size = fabs(number) > 65535 ? 65535 : fabs(number);
    uint64_t sign = host_bits(number) >> 63;
    uint64_t exponent = host_bits(size < 0x1p-14 ? 0x1p-14 : size) >> 52;
    double sum = copysign(size, number) + double_of(sign << 63 | (exponent + 42) << 52);
    uint64_t finite = ((exponent - 1009) << 10) + (host_bits(sum) & 0xfff);
    return number != number ? 0x7e00 : sign << 15 | (fabs(number) > DBL_MAX ? 0x7c00 : finite);
}

static inline double decode(uint64_t bits, uint32_t width) {
    return width == 32 ? single_of(bits) : width == 64 ? double_of(bits) : half_of(bits);
}

static inline uint64_t encode(double number, uint32_t width) {
    return width == 32   ? single_bits((float)number)
           : width == 64 ? double_bits(number)
                         : half_bits(number);
}

uint64_t isa_float_bits(double number, uint32_t width) {
    return encode(number, width);
}

/* Rounds to odd: the last bit tells that the sum was inexact, so rounding it again to a narrower
 * format gives what one rounding would. */
static long double fma_to_odd(double a, double b, double c) {
    int rounding = fegetround();
    volatile long double x = a, y = b, z = c, below, above;
    fesetround(FE_DOWNWARD);
    below = fmal(x, y, z);
    fesetround(FE_UPWARD);
    above = fmal(x, y, z);
    fesetround(rounding);
    if (below == above)
        return fmal(x, y, z);
    int exponent;
    return fmodl(ldexpl(frexpl(below, &exponent), LDBL_MANT_DIG), 2) != 0 ? below : above;
}

static uint64_t scaled_fma(double a, double b, double c, int32_t exponent, uint32_t width) {
    if (!exponent && width == 64)
        return double_bits(fma(a, b, c));
    if (!exponent && width == 32)
        return single_bits(fmaf((float)a, (float)b, (float)c));
    long double scaled = ldexpl(fma_to_odd(a, b, c), exponent);
    return width == 32 ? single_bits((float)scaled) : encode((double)scaled, width);
}

/* Keeps a narrow format's result within the range of a double, where it is exact. */
static inline double scale(double number, int32_t exponent, uint32_t width) {
    if (width == 64)
        return ldexp(number, exponent);
    return number * power_of_two(exponent < -400 ? -400 : exponent > 400 ? 400 : exponent);
}

/* Exact at the multiples of a quarter turn. Only -0 gives -0. */
static double sin_turns(double turns) {
    double reduced = remainder(turns, 1);
    if (fabs(reduced) > 0.25)
        reduced = copysign(0.5, reduced) - reduced;
    return reduced == 0 && turns != 0 ? 0 : sin(2 * M_PI * reduced);
}

static inline double minimum(double a, double b) {
    return a < b || b != b || (a == b && copysign(1, a) < 0) ? a : b;
}

static inline double to_integer(double number, isa_rounding rounding) {
    return rounding == ISA_UP        ? ceil(number)
           : rounding == ISA_DOWN    ? floor(number)
           : rounding == ISA_TO_ZERO ? trunc(number)
                                     : nearbyint(number);
}

static inline uint64_t saturate(double number, uint32_t width, bool is_signed) {
    double limit = power_of_two((int)width - is_signed);
    uint64_t largest = isa_mask(width) >> is_signed;
    if (number >= limit)
        return largest;
    if (!is_signed)
        return number > 0 ? (uint64_t)number : 0;
    if (number <= -limit)
        return largest + 1;
    return number == number ? (uint64_t)(int64_t)number & isa_mask(width) : 0;
}

static inline uint64_t flush(uint64_t bits, uint32_t width) {
    uint64_t exponent = width == 32 ? 0x7f800000 : width == 64 ? UINT64_C(0x7ff) << 52 : 0x7c00;
    return bits & exponent ? bits : bits & UINT64_C(1) << (width - 1);
}

typedef struct lane_arguments {
    const uint64_t *a, *b, *c, *d;
    uint32_t count;
} lane_arguments;

#define A decode(in.a[i], width)
#define B decode(in.b[i], width)
#define C decode(in.c[i], width)
#define EACH_LANE(expression) \
    for (uint32_t i = 0; i < in.count; i++) \
        out[i] = (expression); \
    return

static inline void convert(uint64_t *restrict out, lane_arguments in, uint32_t width, uint32_t to) {
    switch (to) {
    case 16:
        EACH_LANE(encode(A, 16));
    case 32:
        EACH_LANE(encode(A, 32));
    default:
        EACH_LANE(encode(A, 64));
    }
}

static inline void arithmetic(const isa_node *node, uint64_t *restrict out, lane_arguments in,
                              uint32_t width) {
    switch (node->op) {
    case ISA_FADD:
        EACH_LANE(encode(A + B, width));
    case ISA_FMUL:
        EACH_LANE(encode(A * B, width));
    case ISA_FDIV:
        EACH_LANE(encode(A / B, width));
    case ISA_FMA:
        EACH_LANE(encode(fma(A, B, C), width));
    case ISA_FMA_SCALED:
        EACH_LANE(scaled_fma(A, B, C, (int32_t)in.d[i], width));
    case ISA_FSQRT:
        EACH_LANE(encode(sqrt(A), width));
    case ISA_FLDEXP:
        EACH_LANE(encode(scale(A, (int32_t)in.b[i], width), width));
    case ISA_FMIN:
        EACH_LANE(encode(minimum(A, B), width));
    case ISA_FMAX:
        EACH_LANE(encode(-minimum(-A, -B), width));
    case ISA_FEQ:
        EACH_LANE(A == B);
    case ISA_FLT:
        EACH_LANE(A < B);
    case ISA_FLE:
        EACH_LANE(A <= B);
    case ISA_FFLUSH:
        EACH_LANE(flush(in.a[i], width));
    case ISA_FROUND:
        EACH_LANE(encode(to_integer(A, (isa_rounding)node->value), width));
    case ISA_FEXP2:
        EACH_LANE(encode(exp2(A), width));
    case ISA_FLOG2:
        EACH_LANE(encode(log2(A), width));
    case ISA_FSIN:
        EACH_LANE(encode(sin_turns(A), width));
    case ISA_FCOS:
        EACH_LANE(encode(sin_turns(0.25 - fabs(remainder(A, 1))), width));
    case ISA_FCONVERT:
        convert(out, in, width, node->width);
        return;
    default:
        EACH_LANE(saturate(A, node->width, node->op == ISA_FTO_SIGNED));
    }
}

static inline void from_integer(const isa_node *node, uint64_t *restrict out, lane_arguments in) {
    uint64_t sign = UINT64_C(1) << (node->source_width - 1);
    if (node->op == ISA_FFROM_SIGNED) {
        EACH_LANE(encode((double)(int64_t)((in.a[i] ^ sign) - sign), node->width));
    }
    EACH_LANE(encode((double)in.a[i], node->width));
}

/* A lane's 64 bits are a single and a zero. The commonest operations treat both as singles, which
 * spares them all shuffling, and leaves the zero a zero. */
static inline void on_singles(isa_op op, uint64_t *restrict wide, lane_arguments in) {
    typedef float __attribute__((may_alias)) single;
    typedef uint32_t __attribute__((may_alias)) pattern;
    const single *a = (const single *)in.a, *b = (const single *)in.b, *c = (const single *)in.c;
    pattern *restrict out = (pattern *)wide;
    in.count *= 2;
    switch (op) {
    case ISA_FADD:
        EACH_LANE(single_bits(a[i] + b[i]));
    case ISA_FMUL:
        EACH_LANE(single_bits(a[i] * b[i]));
    default:
        EACH_LANE(single_bits(fmaf(a[i], b[i], c[i])));
    }
}

VECTORISED static void compute(const isa_node *shared, uint64_t *restrict out, isa_values *values,
                               uint32_t lanes) {
    const isa_node node = *shared;
    lane_arguments in = {values[node.args[0]], values[node.args[1]], values[node.args[2]],
                         values[node.args[3]], lanes};
    if (node.op == ISA_FFROM_SIGNED || node.op == ISA_FFROM_UNSIGNED)
        from_integer(&node, out, in);
    else if (node.width == 32 && (node.op == ISA_FADD || node.op == ISA_FMUL || node.op == ISA_FMA))
        on_singles(node.op, out, in);
    else if (node.source_width == 32)
        arithmetic(&node, out, in, 32);
    else if (node.source_width == 64)
        arithmetic(&node, out, in, 64);
    else
        arithmetic(&node, out, in, 16);
}

void isa_evaluate_float(const isa_node *node, uint64_t *out, isa_values *values, uint32_t lanes) {
    static const int host_rounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (node->value == ISA_NEAREST_EVEN || node->op == ISA_FROUND) {
        compute(node, out, values, lanes);
        return;
    }
    fesetround(host_rounding[node->value]);
    compute(node, out, values, lanes);
    fesetround(FE_TONEAREST);
}
