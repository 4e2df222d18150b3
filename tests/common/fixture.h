/* What unit tests share: a context that records its messages, and MIR from a string. */
#ifndef GCN_TESTS_FIXTURE_H
#define GCN_TESTS_FIXTURE_H

#include "support/text.h"

#include <gcnpipe/gcnpipe.h>
#include <gcnpipe/host.h>
#include <gcnpipe/module.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct fixture {
    gcn_arena *arena;
    gcn_context *context;
    text_buffer messages;
    GCN_VECTOR(gcn_module *) modules;
} fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);
/* A test whose `*state` is a fresh fixture. */
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

const gcn_target *fixture_target(fixture *self, const char *cpu);
/* Reads a whole MIR file; NULL if it is refused. */
gcn_module *fixture_module(fixture *self, const char *cpu, const char *mir);
/* Reads one function named "f" from its blocks, which need no indentation. */
gcn_function *fixture_function(fixture *self, const char *cpu, const char *body);
/* Loads a shipped pass and runs it with the checker on. `options` may be NULL. */
gcn_status fixture_run(fixture *self, gcn_function *fn, const char *pass, const gcn_value *options);

/* All that has been reported, the messages kept with `fn` (which may be NULL) included. */
const char *fixture_messages(fixture *self, gcn_function *fn);
const char *fixture_print(fixture *self, const gcn_function *fn);

void assert_contains(const char *text, const char *part);

/* A seeded generator of numbers below `bound`. */
uint32_t random_below(uint64_t *state, uint32_t bound);

#endif
