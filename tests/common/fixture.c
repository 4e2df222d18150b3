#include "common/fixture.h"

#include <stdlib.h>
#include <string.h>

static void record(const gcn_diagnostic *diagnostic, void *data) {
    fixture *self = data;
    text_add(&self->messages, gcn_diagnostic_format(self->messages.arena, diagnostic, false));
}

int fixture_setup(void **state) {
    gcn_arena *arena = gcn_arena_create(NULL);
    fixture *self = GCN_NEW(arena, fixture, 1);
    self->arena = arena;
    self->messages.arena = gcn_arena_create(arena);
    self->context = gcn_context_create(record, self);
    *state = self;
    return 0;
}

int fixture_teardown(void **state) {
    fixture *self = *state;
    for (uint32_t i = 0; i < self->modules.count; i++)
        gcn_module_free(self->modules.items[i]);
    gcn_context_free(self->context);
    gcn_arena_free(self->arena);
    return 0;
}

const gcn_target *fixture_target(fixture *self, const char *cpu) {
    const gcn_target *target = NULL;
    if (gcn_target_load(&target, self->context, cpu) != GCN_OK)
        fail_msg("%s", fixture_messages(self, NULL));
    return target;
}

gcn_module *fixture_module(fixture *self, const char *cpu, const char *mir) {
    gcn_read_options options = {.size = sizeof options, .target = fixture_target(self, cpu)};
    const gcn_source *source = NULL;
    gcn_module *module = NULL;
    if (gcn_source_create(&source, self->context, self->arena, "test.mir", mir, strlen(mir)) ||
        gcn_module_read(&module, self->context, source, &options))
        return NULL;
    GCN_PUSH(self->arena, &self->modules, module);
    return module;
}

gcn_function *fixture_function(fixture *self, const char *cpu, const char *body) {
    text_buffer mir = {.arena = self->arena};
    text_add(&mir, "---\nname: f\ntracksRegLiveness: true\nbody: |\n  ");
    for (const char *next = body + strspn(body, " \n"); *next; next++) {
        text_add_char(&mir, *next);
        if (*next == '\n')
            text_add(&mir, "  ");
    }
    text_add(&mir, "\n...\n");
    gcn_module *module = fixture_module(self, cpu, text_string(&mir));
    if (!module)
        fail_msg("%s", fixture_messages(self, NULL));
    return gcn_module_function(module, 0);
}

gcn_status fixture_run(fixture *self, gcn_function *fn, const char *pass,
                       const gcn_value *options) {
    if (gcn_plugin_load(NULL, self->context, pass, gcn_nowhere()) != GCN_OK)
        fail_msg("%s", fixture_messages(self, NULL));
    return gcn_run_pass(fn, gcn_pass_find(self->context, pass), options,
                        GCN_RUN_CHECK | GCN_RUN_VERIFY_ANALYSES);
}

const char *fixture_messages(fixture *self, gcn_function *fn) {
    if (fn)
        gcn_function_flush_messages(fn, false);
    return text_string(&self->messages);
}

const char *fixture_print(fixture *self, const gcn_function *fn) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    gcn_function_print(fn, stream, GCN_PRINT_SIMPLIFY);
    assert_int_equal(fclose(stream), 0);
    const char *text = gcn_arena_string(self->arena, bytes, length);
    free(bytes);
    return text;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) * bound >> 32);
}
