/* lower_sgpr_spills. Every run is also proved by the checker. */
#include "common/fixture.h"

#include <string.h>

typedef struct program {
    fixture *fixture;
    text_buffer slots, body;
    uint32_t num_slots;
} program;

static program new_program(fixture *self) {
    return (program){.fixture = self, .slots.arena = self->arena, .body.arena = self->arena};
}

static uint32_t add_slot(program *self, uint32_t pieces) {
    text_format(&self->slots,
                "  - { id: %u, type: spill-slot, size: %u, alignment: 4, stack-id: sgpr-spill }\n",
                self->num_slots, 4 * pieces);
    return self->num_slots++;
}

static const char *tuple(const program *self, uint32_t pieces) {
    const gcn_target *target = fixture_target(self->fixture, "gfx906");
    return gcn_register_name(target, (gcn_span){target->banks[GCN_SGPR].first + 40, pieces},
                             self->fixture->arena);
}

/* Saves a new value. */
static void save(program *self, uint32_t slot, uint32_t pieces) {
    const char *reg = tuple(self, pieces);
    text_format(&self->body, "    S_NOP 0, implicit-def $%s\n", reg);
    text_format(&self->body, "    SI_SPILL_S%u_SAVE killed $%s, %%stack.%u, implicit $exec\n",
                32 * pieces, reg, slot);
}

static void restore(program *self, uint32_t slot, uint32_t pieces) {
    const char *reg = tuple(self, pieces);
    text_format(&self->body, "    $%s = SI_SPILL_S%u_RESTORE %%stack.%u, implicit $exec\n", reg,
                32 * pieces, slot);
    text_format(&self->body, "    S_NOP 0, implicit $%s\n", reg);
}

static gcn_function *finish(program *self, bool is_entry) {
    const char *mir = gcn_arena_format(
        self->fixture->arena,
        "---\nname: f\ntracksRegLiveness: true\nstack:\n%smachineFunctionInfo:\n"
        "  isEntryFunction: %s\n  stackPtrOffsetReg: '$sgpr32'\n  frameOffsetReg: '$sgpr33'\n"
        "body: |\n  bb.0:\n%s    %s\n...\n",
        text_string(&self->slots), is_entry ? "true" : "false", text_string(&self->body),
        is_entry ? "S_ENDPGM 0" : "SI_RETURN");
    gcn_module *module = fixture_module(self->fixture, "gfx906", mir);
    if (!module)
        fail_msg("%s", fixture_messages(self->fixture, NULL));
    gcn_function *fn = gcn_module_function(module, 0);
    gcn_function_set_state(fn, GCN_STATE_EXEC_LOWERED | GCN_STATE_SGPRS_ASSIGNED);
    return fn;
}

static gcn_function *lower(program *self, bool is_entry) {
    gcn_function *fn = finish(self, is_entry);
    if (fixture_run(self->fixture, fn, "lower_sgpr_spills", NULL) != GCN_OK)
        fail_msg("%s%s", fixture_messages(self->fixture, fn), fixture_print(self->fixture, fn));
    return fn;
}

static uint32_t count_of(const char *text, const char *part) {
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void a_tuple_takes_a_lane_for_each_dword(void **state) {
    program code = new_program(*state);
    save(&code, add_slot(&code, 2), 2);
    text_add(&code.body, "    DBG_VALUE %stack.0, 0\n");
    restore(&code, 0, 2);
    gcn_function *fn = lower(&code, true);
    const char *text = fixture_print(*state, fn);
    assert_contains(
        text,
        "    %0:vgpr_32 = IMPLICIT_DEF\n"
        "    S_NOP 0, implicit-def $sgpr40_sgpr41\n"
        "    %0:vgpr_32 = SI_SPILL_S32_TO_VGPR $sgpr40, 0, %0, implicit $sgpr40_sgpr41\n"
        "    %0:vgpr_32 = SI_SPILL_S32_TO_VGPR $sgpr41, 1, %0, implicit killed $sgpr40_sgpr41\n"
        "    DBG_VALUE $noreg, 0\n"
        "    $sgpr40 = SI_RESTORE_S32_FROM_VGPR %0, 0, implicit-def $sgpr40_sgpr41\n"
        "    $sgpr41 = SI_RESTORE_S32_FROM_VGPR %0, 1\n"
        "    S_NOP 0, implicit $sgpr40_sgpr41\n"
        "    KILL %0\n"
        "    S_ENDPGM 0\n");
    assert_null(strstr(text, "sgpr-spill"));
    assert_true(gcn_function_vreg(fn, 0)->flags & GCN_VREG_WHOLE_WAVE);
}

static uint32_t registers_for(fixture *self, uint32_t last_width, bool live_together) {
    const uint32_t widths[] = {32, 16, 3, 5, 7, last_width};
    program code = new_program(self);
    for (uint32_t i = 0; i < GCN_COUNT_OF(widths); i++) {
        save(&code, add_slot(&code, widths[i]), widths[i]);
        if (!live_together)
            restore(&code, i, widths[i]);
    }
    for (uint32_t i = 0; live_together && i < GCN_COUNT_OF(widths); i++)
        restore(&code, i, widths[i]);
    return gcn_function_num_vregs(lower(&code, true));
}

static void the_65th_lane_takes_another_register(void **state) {
    assert_int_equal(registers_for(*state, 1, true), 1);
    assert_int_equal(registers_for(*state, 2, true), 2);
    assert_int_equal(registers_for(*state, 12, false), 1);
}

static void a_slot_fits_in_a_hole_of_another_but_not_around_a_loop(void **state) {
    for (uint32_t loops = 0; loops < 2; loops++) {
        program code = new_program(*state);
        uint32_t outer = add_slot(&code, 1), inner = add_slot(&code, 1);
        save(&code, outer, 1);
        text_add(&code.body, "  bb.1:\n");
        restore(&code, outer, 1);
        save(&code, inner, 1);
        restore(&code, inner, 1);
        if (loops)
            text_add(&code.body, "    S_CBRANCH_SCC1 %bb.1, implicit undef $scc\n  bb.2:\n");
        save(&code, outer, 1);
        restore(&code, outer, 1);
        const char *text = fixture_print(*state, lower(&code, true));
        assert_int_equal(count_of(text, "FROM_VGPR %0, 1"), loops);
    }
}

static void random_spills_keep_their_values(void **state) {
    enum { SLOTS = 12, BLOCKS = 6 };
    static const uint32_t choices[] = {1, 1, 2, 3, 4, 6, 8, 9, 10, 11, 12, 16, 32};
    for (uint64_t round = 0, seed = 5; round < 60; round++) {
        program code = new_program(*state);
        uint32_t widths[SLOTS];
        for (uint32_t slot = 0; slot < SLOTS; slot++) {
            widths[slot] = choices[random_below(&seed, GCN_COUNT_OF(choices))];
            save(&code, add_slot(&code, widths[slot]), widths[slot]);
        }
        for (uint32_t block = 1; block <= BLOCKS; block++) {
            text_format(&code.body, "  bb.%u:\n", block);
            for (uint32_t steps = random_below(&seed, 6); steps > 0; steps--) {
                uint32_t slot = random_below(&seed, SLOTS);
                uint32_t pieces = random_below(&seed, 4) ? widths[slot] : 1;
                (random_below(&seed, 2) ? save : restore)(&code, slot, pieces);
            }
            if (block < BLOCKS)
                text_format(&code.body, "    S_CBRANCH_SCC1 %%bb.%u, implicit undef $scc\n",
                            1 + random_below(&seed, BLOCKS));
        }
        assert_null(strstr(fixture_print(*state, lower(&code, round % 2)), "%stack"));
    }
}

static void callee_saved_registers_come_back_at_each_return(void **state) {
    program code = new_program(*state);
    text_add(&code.body, "    $sgpr36 = S_MOV_B32 1\n    $sgpr40 = S_MOV_B32 1\n"
                         "    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu\n"
                         "    S_CBRANCH_SCC1 %bb.2, implicit undef $scc\n"
                         "  bb.1:\n    SI_RETURN\n  bb.2:\n");
    const char *text = fixture_print(*state, lower(&code, false));
    assert_contains(text, "liveins: $sgpr30, $sgpr31, $sgpr36\n");
    assert_int_equal(count_of(text, "SI_SPILL_S32_TO_VGPR"), 3);
    assert_int_equal(count_of(text, "$sgpr36 = SI_RESTORE_S32_FROM_VGPR %0, 2\n"
                                    "    KILL %0\n    SI_RETURN"),
                     2);
    assert_null(strstr(fixture_print(*state, lower(&code, true)), "_VGPR "));
}

static void the_frame_pointer_is_saved_if_the_code_itself_writes_it(void **state) {
    program code = new_program(*state);
    text_add(&code.body, "    $sgpr32 = S_MOV_B32 1\n    $sgpr33 = S_MOV_B32 1\n");
    const char *text = fixture_print(*state, lower(&code, false));
    assert_int_equal(count_of(text, "SI_SPILL_S32_TO_VGPR"), 1);
    assert_contains(text, "$sgpr33 = SI_RESTORE_S32_FROM_VGPR");
}

static void what_cannot_be_lowered_is_an_error(void **state) {
    static const char *const cases[][2] = {
        {"    $sgpr4 = S_MOV_B32 %stack.0\n", "only SGPR spills may use an sgpr-spill slot"},
        {"    SI_SPILL_S32_SAVE $sgpr4, 0, implicit $exec\n", "needs a slot with stack-id"},
        {"    SI_SPILL_S32_SAVE $noreg, %stack.0, implicit $exec\n", "only a physical register"},
        {"    SI_SPILL_S32_SAVE $sgpr4, %stack.0, implicit $exec\n    S_BRANCH %bb.0\n  bb.1:\n",
         "lead back"},
    };
    for (size_t i = 0; i < GCN_COUNT_OF(cases); i++) {
        program code = new_program(*state);
        add_slot(&code, 1);
        text_add(&code.body, cases[i][0]);
        gcn_function *fn = finish(&code, true);
        assert_int_equal(fixture_run(*state, fn, "lower_sgpr_spills", NULL), GCN_FAILED);
        assert_contains(fixture_messages(*state, fn), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_tuple_takes_a_lane_for_each_dword),
        FIXTURE_TEST(the_65th_lane_takes_another_register),
        FIXTURE_TEST(a_slot_fits_in_a_hole_of_another_but_not_around_a_loop),
        FIXTURE_TEST(random_spills_keep_their_values),
        FIXTURE_TEST(callee_saved_registers_come_back_at_each_return),
        FIXTURE_TEST(the_frame_pointer_is_saved_if_the_code_itself_writes_it),
        FIXTURE_TEST(what_cannot_be_lowered_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
