/* The cost model, on cases small enough to work out on paper. */
#include "common/fixture.h"

#include <gcnpipe/cost.h>

enum { ALU = 4, LOAD_BUSY = 16, LOAD_LATENCY = 320 };

#define LOAD(result) "  " result " = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n"
#define MOVE(result, input) "  " result " = V_MOV_B32_e32 " input ", implicit $exec\n"

static uint64_t elapsed(void **state, uint32_t stage, const char *body) {
    gcn_function *fn = fixture_function(*state, "gfx906", body);
    gcn_function_set_state(fn, stage);
    return (uint64_t)gcn_cost_of(fn)->elapsed;
}

static void work_between_a_load_and_its_use_is_free(void **state) {
    assert_int_equal(
        elapsed(state, 0, "bb.0:\n" LOAD("$vgpr2") MOVE("$vgpr3", "0") MOVE("$vgpr4", "$vgpr2")),
        LOAD_BUSY + LOAD_LATENCY + ALU);
    assert_int_equal(
        elapsed(state, 0, "bb.0:\n" LOAD("$vgpr2") MOVE("$vgpr4", "$vgpr2") MOVE("$vgpr3", "0")),
        LOAD_BUSY + LOAD_LATENCY + 2 * ALU);
}

static void final_code_waits_as_its_counts_say(void **state) {
    const uint32_t final = GCN_STATE_VGPRS_ASSIGNED | GCN_STATE_FINAL;
    assert_int_equal(
        elapsed(state, final, "bb.0:\n" LOAD("$vgpr2") LOAD("$vgpr3") "  S_WAITCNT 3953\n"),
        LOAD_BUSY + LOAD_LATENCY);
    assert_int_equal(
        elapsed(state, final, "bb.0:\n" LOAD("$vgpr2") LOAD("$vgpr3") "  S_WAITCNT 3952\n"),
        2 * LOAD_BUSY + LOAD_LATENCY);
}

static void a_loop_meets_the_load_of_its_previous_trip(void **state) {
    uint64_t cycles = elapsed(state, 0,
                              "bb.0:\n" MOVE("$vgpr2", "0") "bb.1:\n" MOVE("$vgpr3", "$vgpr2")
                                  LOAD("$vgpr2") "  S_CBRANCH_SCC1 %bb.1, implicit undef $scc\n"
                                                 "bb.2:\n");
    assert_int_equal(cycles, ALU + 8 * (LOAD_BUSY + LOAD_LATENCY + ALU));
}

static void assembly_takes_the_time_of_its_vector_instructions(void **state) {
    const char *body = "bb.0:\n  INLINEASM &\"v_subrev_u32 v0, v1, v2\\0A\\09v_mov_b32 v1, 0\\0A"
                       "s_mov_b32 s0, 0\", 1\n";
    assert_int_equal(elapsed(state, 0, body), 2 * ALU);
}

static void more_waves_approach_the_busiest_pipe(void **state) {
    (void)state;
    assert_float_equal(gcn_cost_at_waves(300, 100, 1), 300, 1e-3);
    assert_float_equal(gcn_cost_at_waves(200, 100, 2), 125, 1e-3);
    assert_float_equal(gcn_cost_at_waves(200, 100, 10), 100, 1e-3);
    assert_float_equal(gcn_cost_at_waves(100, 100, 4), 100, 1e-3);
}

static const gcn_loops *counted_loop(void **state, const char *start, const char *step,
                                     const char *bound, const char *inside) {
    const char *body =
        gcn_arena_format(((fixture *)*state)->arena,
                         "bb.0:\n  %%0:sreg_32 = %s\n"
                         "bb.1:\n%s"
                         "  %%0:sreg_32 = S_ADD_I32 %%0, %s, implicit-def dead $scc\n"
                         "  S_CMP_LG_U32 %%0, %s, implicit-def $scc\n"
                         "  S_CBRANCH_SCC1 %%bb.1, implicit $scc\n"
                         "bb.3:\n  S_ENDPGM 0\n",
                         start, inside, step, bound);
    return gcn_loops_of(fixture_function(*state, "gfx906", body));
}

static void constant_trips_weigh_a_loop(void **state) {
    const char *early_exit = "  S_CBRANCH_VCCZ %bb.3, implicit undef $vcc\nbb.2:\n";
    const gcn_loops *rising = counted_loop(state, "S_MOV_B32 0", "4", "400", "");
    assert_int_equal(rising->frequency[1], 100);
    assert_int_equal(rising->frequency_by_depth[1], 8);
    assert_int_equal(counted_loop(state, "S_MOV_B32 3", "-1", "0", "")->frequency[1], 3);
    assert_int_equal(counted_loop(state, "COPY $sgpr0", "4", "400", "")->frequency[1], 8);
    assert_int_equal(counted_loop(state, "S_MOV_B32 0", "4", "$sgpr0", "")->frequency[1], 8);
    assert_int_equal(counted_loop(state, "S_MOV_B32 0", "4", "400", early_exit)->frequency[1], 8);
}

static void only_a_known_weight_makes_a_block_rare(void **state) {
    const char *const weights[] = {"%bb.1(0x00100000), %bb.2(0x7ff00000)",
                                   "%bb.1(0x30000000), %bb.2(0x50000000)"};
    for (size_t i = 0; i < GCN_COUNT_OF(weights); i++) {
        const char *body = gcn_arena_format(((fixture *)*state)->arena,
                                            "bb.0:\n  successors: %s\n"
                                            "  S_CBRANCH_SCC1 %%bb.2, implicit undef $scc\n"
                                            "bb.1:\n  S_NOP 0\nbb.2:\n  S_ENDPGM 0\n",
                                            weights[i]);
        const gcn_loops *loops = gcn_loops_of(fixture_function(*state, "gfx906", body));
        const double *frequency = loops->frequency;
        assert_float_equal(frequency[1], i ? 1 : 1.0 / 64, 1e-6);
        assert_float_equal(frequency[2], 1, 1e-6);
        assert_float_equal(loops->frequency_by_guess[1], i ? 3.0 / 8 : 1.0 / 2048, 1e-6);
        assert_float_equal(loops->frequency_by_guess[2], 1, 1e-6);
    }
}

static void scratch_is_bandwidth_that_no_wave_hides(void **state) {
    gcn_function *fn = fixture_function(*state, "gfx906", "bb.0:\n" MOVE("$vgpr2", "0"));
    assert_int_equal(gcn_scratch_cycles(fn, 4, 17), 68);      /* 16 frames fit into L2's share */
    assert_in_range(gcn_scratch_cycles(fn, 4, 34), 150, 153); /* half of them do */
    const gcn_cost_change spills = {.scratch_dwords = 10, .frame_dwords = 5};
    assert_float_equal(gcn_cost_with(fn, &spills, 10), 10 * 68, 1e-3);
    const gcn_cost_change many = {.scratch_dwords = 10, .frame_dwords = 30};
    assert_true(gcn_cost_with(fn, &many, 8) > gcn_cost_with(fn, &many, 4));
}

static void a_change_replaces_the_expected_spills(void **state) {
    text_buffer body = {.arena = ((fixture *)*state)->arena};
    text_add(&body, "bb.0:\n");
    for (int i = 0; i < 300; i++)
        text_format(&body, "  %%%d:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n", i);
    for (int i = 0; i < 300; i++)
        text_format(&body, "  S_NOP 0, implicit %%%d\n", i);
    gcn_function *fn = fixture_function(*state, "gfx906", text_string(&body));
    assert_true(gcn_cost_of(fn)->scratch_dwords >= 2 * (300 - 256));
    assert_float_equal(gcn_cost_with(fn, &(gcn_cost_change){0}, 1), 600 * ALU, 1e-3);
}

static void waves_come_in_whole_groups_and_granules(void **state) {
    const gcn_target *target = fixture_target(*state, "gfx906");
    assert_int_equal(gcn_resident_waves(target, &(gcn_demand){.workgroup = {1024, 1024}}, 7), 4);
    assert_int_equal(gcn_resident_waves(target, &(gcn_demand){.workgroup = {1, 1024}}, 7), 7);
    /* 13,000 bytes would fit five times, but they take 13,312. */
    const gcn_demand with_lds = {.lds = 13000, .workgroup = {256, 256}};
    assert_int_equal(gcn_resident_waves(target, &with_lds, 7), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(work_between_a_load_and_its_use_is_free),
        FIXTURE_TEST(final_code_waits_as_its_counts_say),
        FIXTURE_TEST(a_loop_meets_the_load_of_its_previous_trip),
        FIXTURE_TEST(assembly_takes_the_time_of_its_vector_instructions),
        FIXTURE_TEST(more_waves_approach_the_busiest_pipe),
        FIXTURE_TEST(constant_trips_weigh_a_loop),
        FIXTURE_TEST(only_a_known_weight_makes_a_block_rare),
        FIXTURE_TEST(scratch_is_bandwidth_that_no_wave_hides),
        FIXTURE_TEST(a_change_replaces_the_expected_spills),
        FIXTURE_TEST(waves_come_in_whole_groups_and_granules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
