/* Source texts and the form of messages. */
#include "common/fixture.h"

#include <string.h>

static const gcn_source *source_of(fixture *self, const char *text) {
    const gcn_source *source = NULL;
    assert_int_equal(
        gcn_source_create(&source, self->context, self->arena, "a.dsl", text, strlen(text)),
        GCN_OK);
    return source;
}

static void marks_and_carriage_returns_vanish(void **state) {
    const gcn_source *source = source_of(*state, "\xef\xbb\xbfone\r\ntwo\rthree\r");
    assert_string_equal(source->text, "one\ntwo\nthree\n");
    assert_int_equal(source->length, 14);
}

static void the_caret_follows_tabs_and_wide_characters(void **state) {
    fixture *self = *state;
    gcn_fail(self->context, gcn_at(source_of(self, "first\n\t\xc3\xa9 bad\n"), 10), "no");
    assert_string_equal(fixture_messages(self, NULL),
                        "a.dsl:2:4: error: no\n\t\xc3\xa9 bad\n\t  ^\n");
}

static void control_characters_stay_text(void **state) {
    fixture *self = *state;
    gcn_fail(self->context, gcn_at(source_of(self, "\033[2J"), 0), "bad '%s'", "\033c");
    assert_string_equal(fixture_messages(self, NULL), "a.dsl:1:1: error: bad '?c'\n?[2J\n^\n");
}

static void a_long_line_is_cut_around_the_caret(void **state) {
    fixture *self = *state;
    const char *line = gcn_arena_format(self->arena, "%05000d!%05000d", 0, 0);
    gcn_fail(self->context, gcn_at(source_of(self, line), 5000), "no");
    assert_contains(fixture_messages(self, NULL), "a.dsl:1:5001: error");
    assert_contains(fixture_messages(self, NULL), "0!0");
    assert_in_range(strlen(fixture_messages(self, NULL)), 100, 600);
}

static void unreadable_binary_and_huge_files_are_refused(void **state) {
    fixture *self = *state;
    const gcn_source *source = NULL;
    const char *refusals[][2] = {{TESTS_DIR, "Is a directory"},
                                 {TESTS_DIR "/none", "No such file"},
                                 {"/dev/zero", "NUL bytes"}};
    for (size_t i = 0; i < GCN_COUNT_OF(refusals); i++) {
        assert_true(gcn_source_read(&source, self->context, self->arena, refusals[i][0], 1 << 30));
        assert_contains(fixture_messages(self, NULL), refusals[i][1]);
    }
    assert_true(
        gcn_source_read(&source, self->context, self->arena, TESTS_DIR "/CMakeLists.txt", 10));
    assert_contains(fixture_messages(self, NULL), "over the limit of 10 bytes");
    assert_null(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(marks_and_carriage_returns_vanish),
        FIXTURE_TEST(the_caret_follows_tabs_and_wide_characters),
        FIXTURE_TEST(control_characters_stay_text),
        FIXTURE_TEST(a_long_line_is_cut_around_the_caret),
        FIXTURE_TEST(unreadable_binary_and_huge_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
