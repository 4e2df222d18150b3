/* What the executor stops at, beside the nearest code that it must let pass; and how it launches.
 */
#include "executor/snippet.h"

#include <stdatomic.h>
#include <string.h>

#define LOAD_1 "global_load_dword v1, v0, s[4:5];"
#define LOAD_2 "global_load_dword v2, v0, s[4:5];"
#define READ_3 "ds_read_u8 v3, v0;"
#define USE_1 "global_load_ubyte v2, v1, s[4:5]"
/* Fills 256 bytes of LDS, from that offset on. */
#define TO_LDS(offset) "s_mov_b32 m0, " #offset "; global_load_dword v0, s[4:5] lds;"
#define WAIT "s_waitcnt vmcnt(0) lgkmcnt(0);"

static const struct {
    const char *text;
    exec_fault_kind kind;
    const char *reason;
    uint32_t lane;
} cases[] = {
#define PASSES(text) \
    { text, EXEC_NO_FAULT, "", 0 }
    PASSES("v_mov_b32 v15, 0; v_accvgpr_write_b32 a31, 0; s_mov_b32 s17, 0"),
    {"v_mov_b32 v16, 0", EXEC_BAD_REGISTER, "v16 is beyond the 16 VGPRs", GCN_NONE},
    {"v_accvgpr_write_b32 a32, 0", EXEC_BAD_REGISTER, "a32 is beyond the 32 AGPRs", GCN_NONE},
    {"s_mov_b32 s24, 0", EXEC_BAD_REGISTER, "s24 is beyond the 24 SGPRs", GCN_NONE},
    {"s_mov_b32 s18, 0", EXEC_BAD_REGISTER, "s18 and the 6 SGPRs for vcc", GCN_NONE},
    PASSES("s_set_gpr_idx_on 20, gpr_idx(SRC0); v_mov_b32 v1, v0"),
    {"s_set_gpr_idx_on 15, gpr_idx(DST); v_mov_b32 v1, v0", EXEC_BAD_REGISTER, "index 15",
     GCN_NONE},

    PASSES("buffer_store_dword v0, off, s[0:3], 0 offset:28; ds_write_b8 v0, v0 offset:960"),
    {"buffer_store_dword v0, off, s[0:3], 0 offset:29", EXEC_BAD_SCRATCH,
     "offset 29 are outside the 32", 0},
    {"v_mov_b32 v1, -8; buffer_store_dword v0, v1, s[0:3], 0 offen offset:4", EXEC_BAD_SCRATCH,
     "offset -4", 0},
    {"buffer_store_dword v0, off, s[0:3], 4", EXEC_BAD_SCRATCH, "other lanes", GCN_NONE},
    {"ds_write_b8 v0, v0 offset:962", EXEC_BAD_LDS, "offset 1024 are outside the 1024", 62},
    {"v_add_u32 v1, 8130, v0; global_load_dword v1, v1, s[4:5]", EXEC_BAD_ADDRESS,
     "a load of 4 bytes at offset 8189 is outside the 8192 bytes of the buffer", 59},
    {"global_store_byte v0, v0, s[4:5] offset:-1", EXEC_BAD_ADDRESS, "offset -1", 0},
    {"s_mov_b64 s[8:9], 0; s_load_dword s8, s[8:9], 0", EXEC_BAD_ADDRESS, "at 0x0 is in no buffer",
     GCN_NONE},
    {"s_getpc_b64 s[8:9]; global_store_byte v0, v0, s[8:9]", EXEC_BAD_ADDRESS, "read-only", 0},
    PASSES("s_mov_b64 exec, 0; global_store_byte v9, v0, s[8:9]"),

    /* Lane 18 of B is never written. It has a part of column 2, and so of lanes 2, 18 and so on. */
    {"s_bitset0_b32 exec_lo, 18; v_mov_b32 v1, 0; s_mov_b64 exec, -1;"
     "v_mov_b32 v2, 1; v_mfma_i32_16x16x16i8 v[4:7], v2, v1, 0; ds_write_b8 v5, v0",
     EXEC_POISON, "", 2},

    PASSES(LOAD_1 LOAD_2 "s_waitcnt vmcnt(1); v_mov_b32 v3, v1"),
    {LOAD_1 LOAD_2 "s_waitcnt vmcnt(1); v_mov_b32 v3, v2", EXEC_MISSING_WAIT,
     "v2 is still being loaded: an s_waitcnt vmcnt", GCN_NONE},
    {LOAD_1 "s_waitcnt lgkmcnt(0); v_mov_b32 v1, 0", EXEC_MISSING_WAIT, "v1", GCN_NONE},
    PASSES(LOAD_1 LOAD_1 READ_3 READ_3),
    {LOAD_1 "ds_read_u8 v1, v0", EXEC_MISSING_WAIT, "v1", GCN_NONE},
    PASSES(READ_3
           "ds_read_u8 v4, v0; s_load_dword s8, s[4:5], 0; s_waitcnt lgkmcnt(1); v_mov_b32 v1, v3"),
    {READ_3 "s_load_dword s8, s[4:5], 0; s_waitcnt lgkmcnt(1); v_mov_b32 v1, v3", EXEC_MISSING_WAIT,
     "lgkmcnt", GCN_NONE},
    {"s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 0; s_waitcnt lgkmcnt(1); v_mov_b32 v1, "
     "s8",
     EXEC_MISSING_WAIT, "s8", GCN_NONE},
    PASSES(LOAD_1 ".rept 63;" LOAD_2 ".endr; v_mov_b32 v3, v1"),
    {TO_LDS(8) "s_waitcnt lgkmcnt(0);" READ_3, EXEC_MISSING_WAIT,
     "offset 8 of LDS is still being loaded", 8},
    {TO_LDS(0) "ds_write_b8 v0, v0 offset:255", EXEC_MISSING_WAIT, "offset 252 of LDS", 0},
    {TO_LDS(256) TO_LDS(0) "s_waitcnt vmcnt(1);" READ_3, EXEC_MISSING_WAIT, "offset 0 of LDS", 0},
    PASSES(TO_LDS(0) TO_LDS(256) "s_waitcnt vmcnt(1);" READ_3),
    PASSES(TO_LDS(64) TO_LDS(64) READ_3),

    {"v_and_b32 v1, 4, v9;" USE_1, EXEC_POISON,
     "the address in v1 depends on a value that was never set", 0},
    PASSES("v_lshlrev_b32 v1, 16, v9; v_or_b32 v1, v1, v0; v_and_b32 v1, 0xffff, v1;" USE_1),
    {"v_cmp_gt_u32 vcc, 9, v0; v_cndmask_b32 v1, v9, v0, vcc;" USE_1, EXEC_POISON, "v1", 9},
    PASSES("v_cmp_gt_u32 vcc, 9, v0; v_cndmask_b32 v1, v9, v0, vcc; s_mov_b64 exec, vcc;" USE_1),
    {"s_bitcmp1_b32 s12, 0; s_cbranch_scc1 1; s_nop 0", EXEC_POISON, "the branch depends",
     GCN_NONE},
    {"v_cmp_gt_i32 vcc, 0, v9; s_and_saveexec_b64 s[8:9], vcc", EXEC_POISON,
     "whether the lane runs", 0},
    PASSES(
        "s_mov_b64 exec, 15; s_andn2_b64 s[8:9], s[8:9], exec; s_and_saveexec_b64 s[8:9], s[8:9]"),
    {"buffer_load_ubyte v1, off, s[0:3], 0;" WAIT USE_1, EXEC_POISON, "v1", 0},
    {"v_writelane_b32 v9, 0, 0; ds_write_b8 v0, v9; ds_read_u8 v1, v0;" WAIT USE_1, EXEC_POISON,
     "v1", 1},
    PASSES("v_writelane_b32 v9, 0, 7; buffer_store_dword v9, off, s[0:3], 0; buffer_load_dword v8, "
           "off, s[0:3], 0;" WAIT "v_readlane_b32 s8, v8, 7; v_mov_b32 v1, s8;" USE_1),

    {"s_branch -1", EXEC_STEP_LIMIT, "after 1000 steps", GCN_NONE},
    {"s_trap 2", EXEC_TRAP, "trapped", GCN_NONE},
    {"s_setpc_b64 s[4:5]", EXEC_BAD_INSTRUCTION, "has left the code", GCN_NONE},
    {".long -1", EXEC_BAD_INSTRUCTION, "no instruction", GCN_NONE},
    {".long 0x7e0002f9, 0x00070600", EXEC_BAD_INSTRUCTION, "no instruction", GCN_NONE},
    {".long 0xd2890000 + 255, 0x100", EXEC_BAD_INSTRUCTION, "no instruction", GCN_NONE},
    {"s_setvskip 0, 0", EXEC_NOT_COVERED, "does not cover 's_setvskip'", GCN_NONE},
    {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_add_f16 v1, v0, v0", EXEC_NOT_COVERED,
     "FP16_OVFL", GCN_NONE},
    PASSES("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_add_f32 v1, v0, v0"),
    {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1;" READ_3, EXEC_NOT_COVERED, "VSKIP",
     GCN_NONE},
    {"ds_gws_init v0 gds", EXEC_NOT_COVERED, "does not cover 'ds_gws_init'", GCN_NONE},
};

static void faults_are_found_and_nothing_else(void **state) {
    const char *texts[GCN_COUNT_OF(cases)];
    for (size_t i = 0; i < GCN_COUNT_OF(cases); i++)
        texts[i] = cases[i].text;
    snippets *all = snippets_assemble(*state, "gfx90a", texts, GCN_COUNT_OF(texts), "");
    for (size_t i = 0; i < GCN_COUNT_OF(cases); i++) {
        exec_launch launch = snippet_launch(all, i);
        exec_fault fault = snippet_run(&launch).fault;
        if (fault.kind != cases[i].kind || fault.lane != cases[i].lane ||
            !strstr(fault.reason, cases[i].reason))
            fail_msg("%s\n  %s, lane %d: %s", texts[i], fault.instruction, (int)fault.lane,
                     fault.reason);
    }
    snippets_free(all);
}

static snippets *assemble_one(fixture *self, const char *text) {
    return snippets_assemble(self, "gfx906", &text, 1, "");
}

static void poison_follows_its_seed_and_can_be_allowed(void **state) {
    snippets *code =
        assemble_one(*state, "v_and_b32 v1, 0xff0, v9; global_store_dword v1, v8, s[4:5]");
    uint8_t first[SNIPPET_BUFFER];
    for (uint64_t run = 0; run < 3; run++) {
        exec_launch launch = snippet_launch(code, 0);
        launch.allow_poison = true;
        launch.poison_seed = run / 2;
        assert_int_equal(snippet_run(&launch).fault.kind, EXEC_NO_FAULT);
        if (run == 0)
            memcpy(first, code->buffer, sizeof first);
        assert_int_equal(!memcmp(first, code->buffer, sizeof first), run < 2);
    }
    snippets_free(code);
}

/* The second wave loads to LDS, and the first reads that behind a barrier. */
#define SECOND_WAVE_LOADS "v_cmp_le_u32 vcc, 64, v0; s_cbranch_vccz 1f;" TO_LDS(0)
#define FIRST_WAVE_READS "1: s_barrier;" READ_3

static void a_barrier_does_not_wait_for_a_load_to_lds(void **state) {
    const char *texts[] = {SECOND_WAVE_LOADS FIRST_WAVE_READS,
                           SECOND_WAVE_LOADS WAIT FIRST_WAVE_READS,
                           SECOND_WAVE_LOADS "s_endpgm;" FIRST_WAVE_READS};
    snippets *all = snippets_assemble(*state, "gfx90a", texts, GCN_COUNT_OF(texts), "");
    for (size_t i = 0; i < GCN_COUNT_OF(texts); i++) {
        exec_launch launch = snippet_launch(all, i);
        launch.groups[0] = 3;
        launch.workgroup[0] = 2 * EXEC_LANES;
        exec_fault fault = snippet_run(&launch).fault;
        assert_int_equal(fault.kind, i == 0 ? EXEC_MISSING_WAIT : EXEC_NO_FAULT);
        assert_true(i > 0 || (fault.wave == 0 && strstr(fault.reason, "missing in wave 1")));
    }
    snippets_free(all);
}

typedef struct tally {
    atomic_uint loads, stores, comparisons, groups, barriers;
} tally;

static void count_load(const exec_access *access, void *data) {
    ((tally *)data)->loads += access->space == EXEC_LDS && access->addresses[1] % 64 == 62;
}

static void count_store(const exec_access *access, void *data) {
    ((tally *)data)->stores += access->data[0][5] == access->site.wave * 64 + 5;
    ((tally *)data)->barriers += access->site.barriers;
}

static void count_comparison(const exec_comparison *comparison, void *data) {
    ((tally *)data)->comparisons += comparison->left[3] == 0xbf800000 && comparison->poisoned;
}

static void count_group(uint64_t group, void *data) {
    ((tally *)data)->groups += (unsigned)group;
}

/* The two waves of each group exchange bytes, and keep their ids in scratch memory meanwhile. */
static void a_grid_is_counted_and_observed(void **state) {
    snippets *code = assemble_one(
        *state,
        "buffer_store_dword v0, off, s[0:3], 0; ds_write_b8 v0, v0;" WAIT "s_barrier;"
        "v_xor_b32 v1, 127, v0; ds_read_u8 v1, v1; buffer_load_dword v2, off, s[0:3], 0;" WAIT
        "v_cmp_lt_f32 vcc, -|1.0|, v9; s_branch 1; s_trap 2; global_store_byte v2, v1, s[4:5]");
    tally seen = {0};
    uint8_t coverage[512] = {0};
    exec_launch launch = snippet_launch(code, 0);
    launch.workgroup[0] = 128;
    launch.groups[0] = launch.groups[2] = 3;
    launch.first_group = 4;
    launch.observer =
        (exec_observer){count_load, count_store, count_comparison, count_group, &seen};
    launch.coverage = coverage;
    exec_result result = snippet_run(&launch);
    assert_string_equal(result.fault.reason, "");
    for (int i = 0; i < 128; i++)
        assert_int_equal(code->buffer[i], 127 - i);

    enum { WAVES = 10 };
    exec_counters expected = {.valu = 2 * WAVES,
                              .salu = 10 * WAVES,
                              .lds = 2 * WAVES,
                              .vmem = 3 * WAVES,
                              .smem = WAVES,
                              .scratch_dwords = 2 * WAVES,
                              .steps = 18 * WAVES};
    assert_memory_equal(&result.executed, &expected, sizeof expected);
    assert_int_equal(seen.loads, WAVES);
    assert_int_equal(seen.stores, 2 * WAVES);
    assert_int_equal(seen.barriers, WAVES);
    assert_int_equal(seen.comparisons, WAVES);
    assert_int_equal(seen.groups, 4 + 5 + 6 + 7 + 8);
    uint32_t covered = 0;
    for (size_t i = 0; i < sizeof coverage; i++)
        covered += coverage[i];
    assert_int_equal(covered, 18);
    snippets_free(code);
}

static void threads_agree_on_atomics_and_on_the_first_fault(void **state) {
    const char *texts[] = {"v_mov_b32 v1, 0; global_atomic_add v1, v0, s[4:5]", "s_trap 2"};
    snippets *code = snippets_assemble(*state, "gfx900", texts, 2, "");
    for (size_t i = 0; i < 2; i++) {
        exec_launch launch = snippet_launch(code, i);
        launch.groups[1] = 500;
        launch.first_group = 100;
        launch.threads = 4;
        exec_fault fault = snippet_run(&launch).fault;
        uint32_t sum;
        memcpy(&sum, code->buffer, sizeof sum);
        assert_int_equal(sum, 0x03020100 + (i ? 0 : 400 * 2016));
        assert_int_equal(fault.group[1], i ? 100 : 0);
    }
    snippets_free(code);
}

static void a_wave_that_sleeps_lets_another_go_on(void **state) {
    snippets *code =
        assemble_one(*state, "v_cmp_gt_u32 vcc, 64, v0; v_mov_b32 v2, 0; s_cbranch_vccnz 3; "
                             "global_store_byte v2, v0, s[4:5]; s_endpgm;"
                             "spin: s_sleep 1; global_load_ubyte v1, v2, s[4:5];" WAIT
                             "v_cmp_eq_u32 vcc, 0, v1; s_cbranch_vccnz spin");
    exec_launch launch = snippet_launch(code, 0);
    launch.workgroup[0] = 65;
    assert_string_equal(snippet_run(&launch).fault.reason, "");
    snippets_free(code);
}

static void impossible_launches_are_refused(void **state) {
    snippets *code = assemble_one(*state, "");
    static const char *const reasons[] = {"at most 1024 work-items", "1 to 4294967295 work-items",
                                          "needs 66560 bytes of LDS",
                                          "descriptor is not in memory"};
    for (size_t i = 0; i < GCN_COUNT_OF(reasons); i++) {
        exec_launch launch = snippet_launch(code, 0);
        launch.workgroup[2] = i == 0 ? 17 : 1;
        launch.groups[1] = i != 1;
        launch.dynamic_lds = i == 2 ? 65536 : 0;
        launch.descriptor_address -= i == 3;
        exec_fault fault = snippet_run(&launch).fault;
        assert_int_equal(fault.kind, EXEC_BAD_LAUNCH);
        assert_contains(fault.reason, reasons[i]);
    }
    snippets_free(code);
}

/* Whatever the bytes are, the run ends with a result. The sanitizers' builds check the rest. */
static void random_code_harms_nothing(void **state) {
    static const uint32_t encodings[] = {0x00000000, 0x7c000000, 0x7e000000, 0x80000000,
                                         0xb0000000, 0xbe800000, 0xbf000000, 0xc0000000,
                                         0xd0000000, 0xd2000000, 0xd3800000, 0xd8000000,
                                         0xdc000000, 0xe0000000, 0xf0000000};
    enum { TRIALS = 4000 };
    fixture *self = *state;
    const char *text = "";
    snippets *code = snippets_assemble(self, "gfx90a", &text, 1, "");
    size_t size = EXEC_DESCRIPTOR_BYTES + 16 * TRIALS;
    uint32_t *image = GCN_NEW(self->arena, uint32_t, size / 4), ran = 0;
    memcpy(image, code->image, EXEC_DESCRIPTOR_BYTES);
    kernel_descriptor *descriptor = (kernel_descriptor *)image;
    descriptor->rsrc1 |= 0x3ff; /* all the registers */
    descriptor->rsrc3 |= 0x3f;
    uint64_t seed = 7;
    for (uint32_t i = 0, *at = image + EXEC_DESCRIPTOR_BYTES / 4; i < TRIALS; i++, at += 4) {
        uint32_t encoding = encodings[i % GCN_COUNT_OF(encodings)];
        for (int w = 0; w < 2; w++)
            at[w] = (random_below(&seed, 1 << 16) << 16 | random_below(&seed, 1 << 16)) &
                    (w ? ~0U : 0x01ffffff);
        at[0] |= encoding ? encoding : random_below(&seed, 62) << 25;
        at[2] = at[3] = 0xbf810000; /* s_endpgm */
    }
    snippets_free(code);
    code->image = (uint8_t *)image;
    code->size = size;
    assert_int_equal(exec_program_create(&code->program, self->context,
                                         fixture_target(self, "gfx90a"), code->image,
                                         CODE_OBJECT_BASE, size),
                     GCN_OK);
    for (uint64_t i = 0; i < TRIALS; i++) {
        descriptor->entry_offset = EXEC_DESCRIPTOR_BYTES + 16 * (int64_t)i;
        exec_launch launch = snippet_launch(code, 0);
        launch.allow_poison = true;
        ran += !snippet_run(&launch).fault.kind;
    }
    assert_true(ran > TRIALS / 20);
    assert_string_equal(fixture_messages(self, NULL), "");
    snippets_free(code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(faults_are_found_and_nothing_else),
        FIXTURE_TEST(poison_follows_its_seed_and_can_be_allowed),
        FIXTURE_TEST(a_barrier_does_not_wait_for_a_load_to_lds),
        FIXTURE_TEST(a_grid_is_counted_and_observed),
        FIXTURE_TEST(threads_agree_on_atomics_and_on_the_first_fault),
        FIXTURE_TEST(a_wave_that_sleeps_lets_another_go_on),
        FIXTURE_TEST(impossible_launches_are_refused),
        FIXTURE_TEST(random_code_harms_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
