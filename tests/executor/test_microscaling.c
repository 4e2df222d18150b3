/* gfx950's small formats, its deep MFMAs and its transposing loads, against the host. */
#include "executor/snippet.h"

#include <math.h>

/* In the order of cbsz and blgp, and then halves. */
enum { FP8, BF8, FP6, BF6, FP4, F16 };
static const struct {
    uint32_t width;
    int fraction, bias;
} formats[] = {{8, 3, 7}, {8, 2, 15}, {6, 3, 1}, {6, 2, 3}, {4, 1, 1}, {16, 10, 15}};

/* Of a code that is a number. */
static float value_of(uint32_t code, int format) {
    const int fraction = formats[format].fraction, bias = formats[format].bias;
    const uint32_t sign = 1U << (formats[format].width - 1);
    const int field = (int)(code & (sign - 1)) >> fraction;
    const float rest = ldexpf((float)(code & ((1U << fraction) - 1)), -fraction);
    const float size = field ? ldexpf(1 + rest, field - bias) : ldexpf(rest, 1 - bias);
    return code & sign ? -size : size;
}

/* a0 to a15 get bits that are no NaN in any format, and v3 and v4 four scales near 1 each. */
#define NOISE \
    "s_mov_b32 s8, 0x9e3779b1;" \
    ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15;" \
    "v_lshl_or_b32 v2, v0, 4, \\r; v_mul_lo_u32 v2, v2, s8; v_and_b32 v2, 0xbfbfbfbf, v2;" \
    "v_accvgpr_write_b32 a\\r, v2; .endr;" \
    "v_accvgpr_read_b32 v3, a1; v_and_b32 v3, 0x07070707, v3; v_or_b32 v3, 0x78787878, v3;" \
    "v_accvgpr_read_b32 v4, a2; v_and_b32 v4, 0x07070707, v4; v_or_b32 v4, 0x80808080, v4;"

static uint32_t noise(uint32_t lane, uint32_t reg) {
    return (lane * 16 + reg) * 0x9e3779b1 & 0xbfbfbfbf;
}

static float element(uint32_t lane, uint32_t first_register, uint32_t index, int format) {
    const uint32_t bit = index * formats[format].width, reg = first_register + bit / 32;
    return value_of((noise(lane, reg) | (uint64_t)noise(lane, reg + 1) << 32) >> bit % 32, format);
}

/* A matrix of eight registers has the first half of k in the first four. */
static float factor(uint32_t first_register, int format, uint32_t rows, uint32_t line, uint32_t k) {
    const uint32_t width = formats[format].width, run = width < 8 ? 32 : 128 / width;
    const uint32_t half = run * 64 / rows;
    return element(line + rows * (k % half / run), first_register, k / half * run + k % run,
                   format);
}

/* Of the sixth register of a 32 by 32 result, or the second of a 16 by 16 one. */
static uint32_t row_of_result(uint32_t rows, uint32_t lane) {
    return (rows == 32 ? 8 : 0) + lane / rows * 4 + 1;
}

/* If it `is_scaled`, then by byte 1 of v3 and byte 2 of v4. */
static uint32_t product(uint32_t lane, uint32_t rows, int a_format, int b_format, bool is_scaled) {
    const uint32_t row = row_of_result(rows, lane), column = lane % rows;
    float sum = 1;
    for (uint32_t k = 0; k < 2048 / rows; k++) {
        const int a_scale = (int)(noise(row + rows * (k / 32), 1) >> 8 & 7) - 7;
        const int b_scale = (int)(noise(column + rows * (k / 32), 2) >> 16 & 7) + 1;
        sum = fmaf(ldexpf(factor(0, a_format, rows, row, k), is_scaled ? a_scale + b_scale : 0),
                   factor(8, b_format, rows, column, k), sum);
    }
    return float_bits(sum);
}

/* A is in a0 to a3, and its indices are the bits of a4 from `first_bit` on. */
static uint32_t sparse_product(uint32_t lane, uint32_t rows, int format, uint32_t first_bit) {
    const uint32_t per_lane = 128 / formats[format].width;
    float sum = 0;
    for (uint32_t i = 0; i < per_lane * 64 / rows; i++) {
        const uint32_t holder = row_of_result(rows, lane) + rows * (i / per_lane);
        const uint32_t place = noise(holder, 4) >> (first_bit + i % per_lane * 2) & 3;
        sum = fmaf(element(holder, 0, i % per_lane, format),
                   factor(8, format, rows, lane % rows, i / 2 * 4 + place), sum);
    }
    return float_bits(sum);
}
#define SPARSE \
    NOISE "v_accvgpr_read_b32 v2, a4; .irp r,16,17,18,19,21; v_accvgpr_write_b32 a\\r, 0; .endr;"
#define SCALES "1.0, v3, v4 op_sel:[1,0] op_sel_hi:[0,1]"
#define RESULT16 "; v_accvgpr_read_b32 v1, a17"
#define RESULT32 "; v_accvgpr_read_b32 v1, a21"

/* Byte i of LDS is i modulo 251, and each lane reads the eight at 8 times its number. */
#define TRANSPOSED(bits, reg) \
    ".irp n,0,1,2,3,4,5,6,7; v_lshl_add_u32 v2, v0, 3, \\n; v_add_u32 v3, -251, v2;" \
    "v_min_u32 v3, v2, v3; v_add_u32 v4, -251, v3; v_min_u32 v3, v4, v3; ds_write_b8 v2, v3;" \
    ".endr; v_lshlrev_b32 v2, 3, v0; ds_read_b64_tr_b" #bits " v[4:5], v2;" \
    "s_waitcnt lgkmcnt(0); v_mov_b32 v1, " #reg

/* A dword of the lane's column, in a matrix that has 16 elements in a row. */
static uint32_t column_part(uint32_t lane, uint32_t bytes, uint32_t dword) {
    uint32_t part = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t row = (4 * dword + i) / bytes;
        part |= (lane / 16 * 128 + (row * 16 + lane % 16) * bytes + i % bytes) % 251 << 8 * i;
    }
    return part;
}

/* v2 has the lane's number in each byte but the first, and v1 is all ones. */
#define CODES "v_mov_b32 v1, -1; s_mov_b32 s8, 0x01010100; v_mul_lo_u32 v2, v0, s8;"
#define WITH(first, second) "v_mov_b32 v1, -1; v_mov_b32 v2, " #first "; v_mov_b32 v3, " #second ";"
#define ROUND_TRIP(wide, small, selection) \
    CODES "v_cvt_scalef32_pk_" wide "_" small " v3, v2, 4.0 op_sel:[1,0,0];" \
          "v_cvt_scalef32_pk_" small "_" wide " v1, v3, 4.0 op_sel:" selection
/* The random number is the lane's, in 64ths of the last place. */
#define RANDOM(number) "v_mov_b32 v1, -1; v_mov_b32 v2, " #number "; v_lshlrev_b32 v3, 26, v0;"

/* X(name, code, what v1 holds in lane L) */
#define CASES(X) \
    X(from_fp8, CODES "v_cvt_scalef32_f32_fp8 v1, v2, 4.0 op_sel:[0,1,0]", \
      float_bits(4 * value_of(L, FP8))) \
    X(first_byte, CODES "v_cvt_scalef32_f32_fp8 v1, v2, 4.0", 0) \
    X(from_bf8, \
      CODES "v_cvt_scalef32_pk_f32_bf8 v[4:5], v2, -0.5 op_sel:[1,0,0]; v_mov_b32 v1, v4", \
      float_bits(value_of(L, BF8) / 2)) \
    X(from_fp4, \
      CODES "v_cvt_scalef32_pk_f32_fp4 v[4:5], v2, 2.0 op_sel:[1,1,0]; v_add_f32 v1, v4, v5", \
      float_bits(2 * value_of(L % 16, FP4) + 2 * value_of(L / 16, FP4))) \
    X(to_high_half, WITH(0x3c00, 0x40400000) "v_cvt_scalef32_f16_bf8 v1, v2, v3 op_sel:[1,0,1]", \
      0x4000ffff) \
    X(to_bf16, WITH(0xf3, 0) "v_cvt_scalef32_pk_bf16_fp4 v1, v2, 0.5", 0xc0403f40) \
    X(nan_scale, WITH(0x38, 0x7f800000) "v_cvt_scalef32_f32_fp8 v1, v2, v3", 0x7fc00000) \
    X(fp8_back, ROUND_TRIP("f16", "fp8", "[0,0,1]"), 0x1010000 * L + 0xffff) \
    X(bf8_back, ROUND_TRIP("bf16", "bf8", "[0,0,0]"), 0xffff0000 + 0x101 * L) \
    X(fp4_back, ROUND_TRIP("f16", "fp4", "[0,0,1,0]"), 0xffff00ff + 0x100 * L) \
    X(fp4_ties, WITH(5.0, 7.0) "v_cvt_scalef32_pk_fp4_f32 v1, v2, -v3, 2.0 op_sel:[0,0,0,1]", \
      0xffe4ffff) \
    X(fp4_saturates, WITH(100.0, 0.25) "v_cvt_scalef32_pk_fp4_f32 v1, v2, v3, 1.0", 0xffffff07) \
    X(fp8_overflows, WITH(224.0, 256.0) "v_cvt_scalef32_pk_fp8_f32 v1, v2, v3, 0.5", 0xffff7f7e) \
    X(random_f16, RANDOM(0xbf800800) "v_cvt_sr_f16_f32 v1, v2, v3", L < 48 ? ~0x43ffU : ~0x43feU) \
    X(random_bf16, RANDOM(0x3fffc000) "v_cvt_sr_bf16_f32 v1, v2, v3 op_sel:[0,0,1]", \
      L < 16 ? 0x3fffffff : 0x4000ffff) \
    X(random_denormal, \
      RANDOM(0x3b000000) "v_cvt_scalef32_sr_fp8_f32 v1, v2, v3, 4.0 op_sel:[0,0,1,0]", \
      L < 48 ? 0xffff00ff : 0xffff01ff) \
    X(random_half, \
      RANDOM(0x3c400000) "v_cvt_scalef32_sr_bf8_f16 v1, v2, v3, 1.0 op_sel:[1,0,0,0]", \
      L < 48 ? 0xffffff3c : 0xffffff3d) \
    X(random_pair, RANDOM(0x3d003d00) "v_cvt_scalef32_sr_pk_fp4_f16 v1, v2, v3, 1.0", \
      0xffffff22 + L / 32 + (L & 16)) \
    X(mfma_fp8_bf6, \
      NOISE "v_mfma_f32_16x16x128_f8f6f4 a[16:19], a[0:7], a[8:13], 1.0 blgp:3" RESULT16, \
      product(L, 16, FP8, BF6, false)) \
    X(mfma_fp6_bf8, \
      NOISE "v_mfma_f32_32x32x64_f8f6f4 a[16:31], a[0:5], a[8:15], 1.0 cbsz:2 blgp:1" RESULT32, \
      product(L, 32, FP6, BF8, false)) \
    X(scaled_fp8_fp4, \
      NOISE "v_mfma_scale_f32_16x16x128_f8f6f4 a[16:19], a[0:7], a[8:11], " SCALES \
            " blgp:4" RESULT16, \
      product(L, 16, FP8, FP4, true)) \
    X(scaled_fp4_fp8, \
      NOISE "v_mfma_scale_f32_32x32x64_f8f6f4 a[16:31], a[0:3], a[8:15], " SCALES \
            " cbsz:4" RESULT32, \
      product(L, 32, FP4, FP8, true)) \
    X(sparse_f16, \
      SPARSE "v_smfmac_f32_16x16x64_f16 a[16:19], a[0:3], a[8:15], v2 abid:1" RESULT16, \
      sparse_product(L, 16, F16, 16)) \
    X(sparse_fp8, \
      SPARSE "v_smfmac_f32_32x32x64_fp8_fp8 a[16:31], a[0:3], a[8:15], v2 abid:1" RESULT32, \
      sparse_product(L, 32, FP8, 0)) \
    X(transposed_halves, TRANSPOSED(16, v5), column_part(L, 2, 1)) \
    X(transposed_bytes, TRANSPOSED(8, v4), column_part(L, 1, 0)) \
    X(transposed_high_bytes, TRANSPOSED(8, v5), column_part(L, 1, 1))

CASES(SNIPPET_EXPECTATION)

static void each_agrees_with_the_host(void **state) {
    static const snippet_case cases[] = {CASES(SNIPPET_CASE)};
    snippets_check(*state, "gfx950", cases, GCN_COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(each_agrees_with_the_host)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
