/* Liveness, pressure and flag repair, against a plain solver and the checker on random code. */
#include "common/fixture.h"

#include <string.h>

enum { MOST_BLOCKS = 7, MOST_INSTRS = 9, VREGS = 6, PROGRAMS = 600, SWAPS = 40 };

/* Random functions. The filler makes the other registers straddle a word of the solver's. */

static void add_operand(text_buffer *out, uint64_t *seed, bool is_write) {
    static const char *const classes[] = {"vreg_64", "vreg_128"};
    uint32_t vreg = random_below(seed, VREGS), width = 2U << vreg % 2;
    if (is_write && !random_below(seed, 3))
        text_add(out, "undef ");
    text_format(out, "%%%u.sub%u:%s", vreg + 2, random_below(seed, width), classes[vreg % 2]);
}

static void add_instr(text_buffer *out, uint64_t *seed) {
    uint32_t kind = random_below(seed, 6), pair = 2 + 2 * random_below(seed, VREGS / 2);
    if (kind == 0) {
        text_format(out, "  %%%u:vreg_64 = V_MOV_B64_PSEUDO %u, implicit $exec\n", pair,
                    random_below(seed, 60));
    } else if (kind == 1) {
        text_format(out, "  S_NOP 0, implicit %%%u:vreg_64\n", pair);
    } else if (kind == 2) {
        text_add(out, "  S_NOP 0, implicit ");
        add_operand(out, seed, false);
        text_add(out, "\n");
    } else {
        text_add(out, "  ");
        add_operand(out, seed, true);
        text_format(out, " = V_ADD_U32_e32 %u, ", random_below(seed, 60));
        add_operand(out, seed, false);
        text_add(out, ", implicit $exec\n");
    }
}

static gcn_function *random_function(fixture *self, uint64_t seed) {
    text_buffer out = {.arena = self->arena};
    uint32_t num_blocks = 2 + random_below(&seed, MOST_BLOCKS - 1);
    text_add(&out, "bb.0:\n  %0:vreg_1024 = IMPLICIT_DEF\n  %1:vreg_512 = IMPLICIT_DEF\n");
    for (uint32_t block = 1; block < num_blocks; block++) {
        text_format(&out, "bb.%u:\n", block);
        for (uint32_t count = random_below(&seed, MOST_INSTRS); count; count--)
            add_instr(&out, &seed);
        if (block + 1 == num_blocks)
            text_add(&out, "  S_ENDPGM 0\n");
        else if (random_below(&seed, 3))
            text_format(&out, "  S_CBRANCH_SCC1 %%bb.%u, implicit undef $scc\n",
                        1 + random_below(&seed, num_blocks - 1));
    }
    return fixture_function(self, "gfx906", text_string(&out));
}

/* The plain solver */

typedef unsigned __int128 piece_set;

typedef struct touched {
    piece_set read, written, ended;
} touched;

/* Per block and point. A piece is live where it is both needed and defined. */
typedef struct solution {
    piece_set needed[MOST_BLOCKS][MOST_INSTRS + 2], defined[MOST_BLOCKS][MOST_INSTRS + 2];
} solution;

static piece_set set_of(uint32_t first, uint32_t count) {
    return (((piece_set)1 << count) - 1) << (first - GCN_UNIT_LIMIT);
}

static uint32_t size_of(piece_set set) {
    return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}

static touched touched_by(const gcn_function *fn, const gcn_instr *instr) {
    touched result = {0};
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (!operand->count || operand->vreg == GCN_NONE)
            continue;
        const gcn_vreg *whole = gcn_function_vreg(fn, operand->vreg);
        piece_set named = set_of(operand->piece, operand->count);
        if (!(operand->flags & GCN_REG_DEF)) {
            result.read |= named;
            continue;
        }
        result.written |= named;
        result.ended |= operand->flags & GCN_REG_UNDEF ? set_of(whole->piece, whole->count) : named;
    }
    return result;
}

static void solve_block(const gcn_function *fn, uint32_t id, solution *facts) {
    const gcn_block *block = gcn_function_block(fn, id);
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        touched by = touched_by(fn, block->instrs[i]);
        facts->needed[id][i] = by.read | (facts->needed[id][i + 1] & ~by.ended);
        facts->defined[id][i + 1] = by.written | (facts->defined[id][i] & ~by.ended);
    }
    for (uint32_t i = 0; i < block->num_successors; i++) {
        facts->needed[id][block->num_instrs] |= facts->needed[block->successors[i].block][0];
        facts->defined[block->successors[i].block][0] |= facts->defined[id][block->num_instrs];
    }
}

static void solve(const gcn_function *fn, solution *facts) {
    solution before;
    memset(facts, 0, sizeof *facts);
    do {
        before = *facts;
        for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
            solve_block(fn, id, facts);
    } while (memcmp(&before, facts, sizeof before) != 0);
}

static piece_set live_at(const solution *facts, uint32_t block, uint32_t point) {
    return facts->needed[block][point] & facts->defined[block][point];
}

static piece_set set_of_list(gcn_ids pieces) {
    piece_set set = 0;
    for (uint32_t i = 0; i < pieces.count; i++) {
        assert_true(!i || pieces.items[i - 1] < pieces.items[i]);
        set |= pieces.items[i] >= GCN_UNIT_LIMIT ? set_of(pieces.items[i], 1) : 0;
    }
    return set;
}

static uint32_t weight_of(const gcn_function *fn, piece_set live) {
    uint32_t weight = 0;
    for (uint32_t id = 0; id < gcn_function_num_vregs(fn); id++) {
        const gcn_vreg *vreg = gcn_function_vreg(fn, id);
        weight += live & set_of(vreg->piece, vreg->count) ? vreg->count : 0;
    }
    return weight;
}

static void liveness_and_pressure_agree_with_a_plain_solver(void **state) {
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        gcn_function *fn = random_function(*state, seed);
        solution facts;
        solve(fn, &facts);
        const gcn_liveness *liveness = gcn_liveness_of(fn);
        const gcn_pressures *pressures = gcn_pressures_of(fn);
        for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
            const gcn_block *block = gcn_function_block(fn, id);
            assert_true(set_of_list(liveness->live_in[id]) == live_at(&facts, id, 0));
            assert_true(set_of_list(liveness->live_out[id]) ==
                        live_at(&facts, id, block->num_instrs));
            for (uint32_t i = 0; i < block->num_instrs; i++) {
                piece_set before = live_at(&facts, id, i);
                uint32_t after =
                    size_of(live_at(&facts, id, i + 1) | touched_by(fn, block->instrs[i]).written);
                assert_int_equal(pressures->before[id][i].pieces[GCN_VGPR], size_of(before));
                assert_int_equal(pressures->before[id][i].tuple_weight[GCN_VGPR],
                                 weight_of(fn, before));
                assert_int_equal(pressures->at[id][i].pieces[GCN_VGPR],
                                 after > size_of(before) ? after : size_of(before));
            }
        }
    }
}

/* Flag repair */

/* A scheduler's view: only the pieces that operands name make a dependence. */
static bool are_independent(const gcn_function *fn, const gcn_instr *a, const gcn_instr *b) {
    touched first = touched_by(fn, a), second = touched_by(fn, b);
    return (first.written || second.written) && !(b->opcode->flags & GCN_OP_TERMINATOR) &&
           !(first.written & (second.read | second.written)) && !(second.written & first.read);
}

static void shuffle(fixture *self, gcn_function *fn, uint64_t seed) {
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        const gcn_instr **list =
            gcn_arena_copy(self->arena, block->instrs, block->num_instrs, sizeof *list);
        for (uint32_t swap = 0; block->num_instrs > 1 && swap < SWAPS; swap++) {
            uint32_t at = random_below(&seed, block->num_instrs - 1);
            const gcn_instr *first = list[at];
            if (are_independent(fn, first, list[at + 1])) {
                list[at] = list[at + 1];
                list[at + 1] = first;
            }
        }
        gcn_block_set_instrs(fn, id, list, block->num_instrs);
    }
}

static void repair_keeps_every_value_after_a_shuffle(void **state) {
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        gcn_function *fn = random_function(*state, seed);
        gcn_function *shuffled = gcn_function_fork(fn);
        shuffle(*state, shuffled, seed);
        gcn_repair_flags(shuffled);
        if (gcn_check_equivalence(fn, shuffled) != GCN_OK)
            fail_msg("seed %u: %s%s%s", (unsigned)seed, fixture_messages(*state, shuffled),
                     strstr(fixture_print(*state, fn), "body:"),
                     strstr(fixture_print(*state, shuffled), "body:"));
    }
}

static const char *repaired(void **state, const char *body) {
    gcn_function *fn = fixture_function(*state, "gfx906", body);
    gcn_repair_flags(fn);
    uint64_t revision = gcn_function_revision(fn);
    gcn_repair_flags(fn);
    assert_int_equal(gcn_function_revision(fn), revision);
    return fixture_print(*state, fn);
}

static void undef_moves_to_the_first_write(void **state) {
    const char *text = repaired(state, "bb.0:\n"
                                       "  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec\n"
                                       "  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec\n"
                                       "  S_ENDPGM 0, implicit %0\n");
    assert_contains(text, "  undef %0.sub1:vreg_64 =");
    assert_contains(text, "  %0.sub0:vreg_64 =");
}

static void dead_and_killed_follow_the_last_reader(void **state) {
    const char *text = repaired(state, "bb.0:\n"
                                       "  dead %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n"
                                       "  %1:vgpr_32 = V_MOV_B32_e32 killed %0, implicit $exec\n"
                                       "  S_ENDPGM 0, implicit killed %0\n");
    assert_contains(text, "  %0:vgpr_32 =");
    assert_contains(text, "dead %1:vgpr_32 = V_MOV_B32_e32 %0");
    assert_contains(text, "implicit killed %0");
}

/* Single cases */

static uint32_t peak_of(void **state, gcn_bank bank, const char *body) {
    return gcn_pressures_of(fixture_function(*state, "gfx90a", body))->peak.pieces[bank];
}

static void an_early_clobber_result_cannot_take_its_inputs_place(void **state) {
#define LOAD(flag) \
    "bb.0:\n  %0:sgpr_64 = IMPLICIT_DEF\n  " flag " %1:sgpr_128 = S_LOAD_DWORDX4_IMM %0, 0, 0\n"
    assert_int_equal(peak_of(state, GCN_SGPR, LOAD("")), 4);
    assert_int_equal(peak_of(state, GCN_SGPR, LOAD("early-clobber")), 6);
}

static void debug_and_undef_reads_keep_nothing_alive(void **state) {
    assert_int_equal(peak_of(state, GCN_VGPR,
                             "bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\n  %1:vgpr_32 = IMPLICIT_DEF\n"
                             "  DBG_VALUE %0, $noreg\n  S_ENDPGM 0, implicit undef %0\n"),
                     1);
}

static void each_bank_is_counted_apart_with_its_physical_registers(void **state) {
    const char *body = "bb.0:\n  liveins: $vgpr0, $sgpr8\n"
                       "  %0:areg_128_align2 = IMPLICIT_DEF\n  %1:av_64_align2 = IMPLICIT_DEF\n"
                       "  S_ENDPGM 0, implicit %0, implicit %1, implicit $vgpr0, implicit $sgpr8, "
                       "implicit $exec\n";
    assert_int_equal(peak_of(state, GCN_AGPR, body), 4);
    assert_int_equal(peak_of(state, GCN_VGPR, body), 3);
    assert_int_equal(peak_of(state, GCN_SGPR, body), 1);
}

static void a_phi_reads_at_the_end_of_its_predecessor(void **state) {
    gcn_function *fn = fixture_function(
        *state, "gfx906",
        "bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\n  S_CBRANCH_SCC1 %bb.2, implicit undef $scc\n"
        "bb.1:\n  %1:vgpr_32 = IMPLICIT_DEF\n"
        "bb.2:\n  %2:vgpr_32 = PHI %0, %bb.0, %1, %bb.1\n  S_ENDPGM 0, implicit %2\n");
    const gcn_liveness *liveness = gcn_liveness_of(fn);
    for (uint32_t block = 0; block < 2; block++)
        assert_true(set_of_list(liveness->live_out[block]) ==
                    set_of(gcn_function_vreg(fn, block)->piece, 1));
    assert_int_equal(liveness->live_in[1].count + liveness->live_in[2].count, 0);
}

static void liveins_list_what_later_blocks_read(void **state) {
    gcn_function *fn = fixture_function(*state, "gfx906",
                                        "bb.0:\n  liveins: $vgpr3, $vgpr7\n"
                                        "  $sgpr4_sgpr5 = S_MOV_B64 0\n"
                                        "bb.1:\n  liveins: $vgpr9\n"
                                        "  S_ENDPGM 0, implicit $sgpr4_sgpr5, implicit $vgpr3\n");
    gcn_repair_liveins(fn);
    assert_contains(fixture_print(*state, fn), "liveins: $vgpr3, $vgpr7\n");
    assert_contains(fixture_print(*state, fn), "liveins: $sgpr4_sgpr5, $vgpr3\n");
}

static void regions_end_where_exec_changes(void **state) {
    gcn_function *fn = fixture_function(*state, "gfx906",
                                        "bb.0:\n  S_NOP 0\n  SCHED_BARRIER 1\n"
                                        "  $exec = S_MOV_B64 -1\n  SCHED_BARRIER 0\n  S_NOP 0\n"
                                        "bb.1:\n  S_ENDPGM 0\n");
    const gcn_region expected[] = {{0, 0, 2}, {0, 4, 5}};
    assert_int_equal(gcn_regions_of(fn)->count, GCN_COUNT_OF(expected));
    assert_memory_equal(gcn_regions_of(fn)->regions, expected, sizeof expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(liveness_and_pressure_agree_with_a_plain_solver),
        FIXTURE_TEST(repair_keeps_every_value_after_a_shuffle),
        FIXTURE_TEST(undef_moves_to_the_first_write),
        FIXTURE_TEST(dead_and_killed_follow_the_last_reader),
        FIXTURE_TEST(an_early_clobber_result_cannot_take_its_inputs_place),
        FIXTURE_TEST(debug_and_undef_reads_keep_nothing_alive),
        FIXTURE_TEST(each_bank_is_counted_apart_with_its_physical_registers),
        FIXTURE_TEST(a_phi_reads_at_the_end_of_its_predecessor),
        FIXTURE_TEST(liveins_list_what_later_blocks_read),
        FIXTURE_TEST(regions_end_where_exec_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
