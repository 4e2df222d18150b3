/* Arenas, vectors, maps, text and threads. */
#include "common/fixture.h"

#include "support/map.h"
#include "support/parallel.h"

#include <string.h>

static void allocations_are_zeroed_and_apart(void **state) {
    fixture *self = *state;
    uint64_t seed = 1;
    unsigned char *blocks[300];
    uint32_t sizes[300];
    for (int round = 0; round < 2; round++) {
        gcn_arena *arena = gcn_arena_create(self->arena);
        for (uint32_t i = 0; i < 300; i++) {
            sizes[i] = 1 + random_below(&seed, i % 10 ? 100 : 100000);
            blocks[i] = GCN_NEW(arena, unsigned char, sizes[i]);
            assert_int_equal(blocks[i][0] | blocks[i][sizes[i] - 1], 0);
            assert_int_equal((uintptr_t)blocks[i] % sizeof(uint64_t), 0);
            memset(blocks[i], (int)i, sizes[i]);
        }
        for (uint32_t i = 0; i < 300; i++)
            assert_true(blocks[i][0] == i % 256 && blocks[i][sizes[i] - 1] == i % 256);
        gcn_arena_free(arena);
    }
}

static gcn_status ask_for_too_much(void *arena) {
    gcn_arena_alloc(arena, SIZE_MAX / 2, 4);
    return GCN_OK;
}

static void running_out_of_memory_fails_the_guard(void **state) {
    fixture *self = *state;
    bool exhausted = false;
    assert_int_equal(gcn_memory_guard(ask_for_too_much, self->arena, &exhausted), GCN_FAILED);
    assert_true(exhausted);
    assert_string_equal(gcn_arena_format(self->arena, "%s %d", "still", 1), "still 1");
}

static void maps_keep_the_last_value_of_each_key(void **state) {
    fixture *self = *state;
    name_map names = {0};
    id_map ids = {0};
    const char *last[500];
    for (uint32_t i = 0; i < 1000; i++) {
        const char *key = last[i % 500] = gcn_arena_format(self->arena, "key %u", i % 500);
        name_map_put(&names, self->arena, key, strlen(key), key);
        id_map_put(&ids, self->arena, (uint64_t)(i % 500) << 40, i);
    }
    for (uint32_t i = 0; i < 500; i++) {
        assert_ptr_equal(name_map_get(&names, last[i], strlen(last[i])), last[i]);
        assert_int_equal(id_map_get(&ids, (uint64_t)i << 40), i + 500);
    }
    assert_null(name_map_get(&names, "key 1", 4));
    assert_int_equal(id_map_get(&ids, 1), GCN_NONE);
}

static void integers_print_to_their_extremes(void **state) {
    text_buffer text = {.arena = ((fixture *)*state)->arena};
    text_add_int(&text, 0);
    text_add_int(&text, INT64_MIN);
    assert_string_equal(text_string(&text), "0-9223372036854775808");
}

static void only_a_near_name_is_suggested(void **state) {
    fixture *self = *state;
    nearest_name near = {.wanted = "shedule"};
    nearest_name far = {.wanted = "banana"};
    const char *known[] = {"remat", "scheduler_x", "schedule"};
    for (size_t i = 0; i < GCN_COUNT_OF(known); i++) {
        nearest_offer(&near, known[i]);
        nearest_offer(&far, known[i]);
    }
    assert_string_equal(nearest_hint(&near, self->arena), "; did you mean 'schedule'?");
    assert_string_equal(nearest_hint(&far, self->arena), "");
}

static gcn_status count_visit(uint32_t index, void *visits) {
    ((uint32_t *)visits)[index]++;
    return index == 7 ? GCN_FAILED : GCN_OK;
}

static void every_job_runs_once_even_if_one_fails(void **state) {
    fixture *self = *state;
    uint32_t visits[100] = {0};
    assert_int_equal(parallel_for(self->context, 100, 8, count_visit, visits), GCN_FAILED);
    for (uint32_t i = 0; i < 100; i++)
        assert_int_equal(visits[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(allocations_are_zeroed_and_apart),
        FIXTURE_TEST(running_out_of_memory_fails_the_guard),
        FIXTURE_TEST(maps_keep_the_last_value_of_each_key),
        FIXTURE_TEST(integers_print_to_their_extremes),
        FIXTURE_TEST(only_a_near_name_is_suggested),
        FIXTURE_TEST(every_job_runs_once_even_if_one_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
