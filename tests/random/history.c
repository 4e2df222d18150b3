#include "random/history.h"

#include <stdlib.h>
#include <string.h>

/* Each pass runs with one of the choices for one option, and its defaults for the others. */
static const struct {
    const char *name, *pass, *option, *choices[4];
} steps[STEPS] = {
    [GENERATED] = {"the generator"},
    [SCHEDULED] = {"schedule", "schedule", "goal", {"balanced", "latency", "pressure", "latency"}},
    [REMATERIALISED] = {"remat", "remat", "waves", {"0", "0", "8", "0"}},
    [SUNK] = {"sink", "sink", ""},
    [HOISTED] = {"hoist", "hoist", ""},
    [SGPRS_GIVEN] = {"allocate(bank: sgpr)", "allocate", "bank", {"sgpr", "sgpr", "sgpr", "sgpr"}},
    [LOWERED] = {"lower_sgpr_spills", "lower_sgpr_spills", ""},
    [VGPRS_GIVEN] = {"allocate(bank: vgpr)", "allocate", "bank", {"vgpr", "vgpr", "vgpr", "vgpr"}},
};

const char *step_name(step which) {
    return steps[which].name;
}

/* A claim to preserve an analysis is verified only if that is in the cache. */
static void fill_cache(gcn_function *fn) {
    gcn_pressures_of(fn);
    gcn_dependences_of(fn);
    gcn_exec_scopes_of(fn);
    gcn_uniformity_of(fn);
}

static gcn_status take_step(fixture *self, gcn_function *fn, step next, uint32_t seed,
                            uint32_t flags) {
    enum { MOST_OPTIONS = 16 };
    if (gcn_plugin_load(NULL, self->context, steps[next].pass, gcn_nowhere()))
        return GCN_FAILED;
    const gcn_pass *pass = gcn_pass_find(self->context, steps[next].pass);
    gcn_value values[MOST_OPTIONS];
    assert_in_range(pass->num_options, 0, MOST_OPTIONS);
    for (uint32_t i = 0; i < pass->num_options; i++) {
        const gcn_option *option = &pass->options[i];
        bool chosen = strcmp(option->name, steps[next].option) == 0;
        assert_true(gcn_option_parse(
            option, chosen ? steps[next].choices[seed % 4] : option->preset, &values[i]));
    }
    fill_cache(fn);
    return gcn_run_pass(fn, pass, values, flags);
}

history history_create(fixture *self, uint32_t seed, budget_kind budget) {
    history past = {.seed = seed, .arena = gcn_arena_create(self->arena)};
    const char *mir = random_mir(past.arena, seed, budget);
    gcn_read_options options = {.size = sizeof options};
    const gcn_source *source = NULL;
    if (gcn_source_create(&source, self->context, past.arena, "random.mir", mir, strlen(mir)) ||
        gcn_module_read(&past.module, self->context, source, &options))
        fail_msg("seed %u: %s", seed, fixture_messages(self, NULL));
    gcn_function *fn = past.at[GENERATED] = gcn_module_function(past.module, 0);
    if (gcn_check_structure(fn))
        fail_msg("seed %u: %s", seed, fixture_messages(self, fn));
    gcn_function_set_state(fn, GCN_STATE_EXEC_LOWERED);
    for (step next = SCHEDULED; next < STEPS; past.done = next++) {
        past.at[next] = gcn_function_fork(past.at[past.done]);
        if (take_step(self, past.at[next], next, seed, GCN_RUN_CHECK | GCN_RUN_VERIFY_ANALYSES))
            break;
    }
    return past;
}

gcn_function *history_refused_result(fixture *self, const history *past) {
    gcn_function *fn = gcn_function_fork(past->at[past->done]);
    return take_step(self, fn, past->done + 1, past->seed, 0) ? NULL : fn;
}

void history_free(history *past) {
    gcn_module_free(past->module);
    gcn_arena_free(past->arena);
}

void print_failure(fixture *self, gcn_function *fn, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n%s", fixture_messages(self, fn));
    self->messages.length = 0;
}

seed_range seeds_from(int argc, char **argv, uint32_t usual_count) {
    return (seed_range){argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1,
                        argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : usual_count};
}
