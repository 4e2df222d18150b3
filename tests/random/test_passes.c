/* test_passes [COUNT [FIRST]]: random functions through every pass, checked and simulated. */
#include "random/history.h"
#include "random/simulate.h"

enum { USUAL_SEEDS = 600, RUNS = 2, RUNS_OF_REFUSED = 64 };

static seed_range seeds;

static bool is_right(fixture *self, history *past) {
    for (step next = SCHEDULED; next <= past->done; next++)
        if (!behave_alike(past->at[next - 1], past->at[next], RUNS)) {
            print_failure(self, NULL,
                          "seed %u: the checker accepts %s, whose result runs differently",
                          past->seed, step_name(next));
            return false;
        }
    if (past->done != VGPRS_GIVEN) {
        const gcn_function *refused = history_refused_result(self, past);
        bool confirmed = refused && !behave_alike(past->at[past->done], refused, RUNS_OF_REFUSED);
        print_failure(self, past->at[past->done + 1], "seed %u: %s fails%s", past->seed,
                      step_name(past->done + 1),
                      confirmed ? ", and its result runs differently" : "");
        return false;
    }
    if (gcn_check_equivalence(past->at[GENERATED], past->at[VGPRS_GIVEN])) {
        print_failure(self, past->at[VGPRS_GIVEN],
                      "seed %u: each step is proved, but not all at once", past->seed);
        return false;
    }
    return true;
}

static void try_seeds(void **state, budget_kind budget, step first_expected, step last_expected) {
    uint32_t failures = 0, changed[STEPS] = {0};
    for (uint32_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        history past = history_create(*state, seed, budget);
        failures += !is_right(*state, &past);
        for (step next = SCHEDULED; next <= past.done; next++)
            changed[next] += !gcn_function_same_code(past.at[next - 1], past.at[next]);
        history_free(&past);
    }
    assert_int_equal(failures, 0);
    /* A pass that finds nothing to do in these functions is not tested by them. */
    for (step next = first_expected; next <= last_expected; next++) {
        printf("%s changed %u of %u functions\n", step_name(next), changed[next], seeds.count);
        assert_true(changed[next] > 0 || seeds.count < USUAL_SEEDS);
    }
}

static void every_pass_keeps_the_meaning(void **state) {
    try_seeds(state, BUDGET_OF_SEED, SCHEDULED, VGPRS_GIVEN);
}

static void sink_and_hoist_keep_it_with_registers_to_spare(void **state) {
    try_seeds(state, BUDGET_AMPLE, SUNK, HOISTED);
}

int main(int argc, char **argv) {
    seeds = seeds_from(argc, argv, USUAL_SEEDS);
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_pass_keeps_the_meaning),
        FIXTURE_TEST(sink_and_hoist_keep_it_with_registers_to_spare)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
