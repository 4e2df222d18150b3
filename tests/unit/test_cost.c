/* The cost model, on cases small enough to work out on paper. */
#include "common/fixture.h"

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

static void more_waves_approach_the_busiest_pipe(void **state) {
    (void)state;
    assert_float_equal(gcn_cost_at_waves(300, 100, 1), 300, 1e-3);
    assert_float_equal(gcn_cost_at_waves(200, 100, 2), 125, 1e-3);
    assert_float_equal(gcn_cost_at_waves(200, 100, 10), 100, 1e-3);
    assert_float_equal(gcn_cost_at_waves(100, 100, 4), 100, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(work_between_a_load_and_its_use_is_free),
        FIXTURE_TEST(final_code_waits_as_its_counts_say),
        FIXTURE_TEST(a_loop_meets_the_load_of_its_previous_trip),
        FIXTURE_TEST(more_waves_approach_the_busiest_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
