/* The CFG, dominators and loops, against their definitions on random graphs. */
#include "common/fixture.h"

enum { MOST_BLOCKS = 14, GRAPHS = 1500, LONG_CHAIN = 20000 };

typedef uint32_t block_set;

static gcn_function *empty_function(fixture *self, uint32_t num_blocks) {
    gcn_module *module = gcn_module_create(self->context, fixture_target(self, "gfx906"), 22);
    GCN_PUSH(self->arena, &self->modules, module);
    gcn_function *fn = gcn_module_add_function(module, "f");
    for (uint32_t block = 0; block < num_blocks; block++)
        gcn_function_add_block(fn, block, "");
    return fn;
}

/* Self-loops, repeated edges, unreachable blocks and cycles with several entries all occur. */
static gcn_function *random_graph(fixture *self, uint64_t seed) {
    uint32_t num_blocks = 1 + random_below(&seed, MOST_BLOCKS);
    gcn_function *fn = empty_function(self, num_blocks);
    for (uint32_t block = 0; block < num_blocks; block++) {
        gcn_edge edges[3] = {{block + 1, GCN_NONE}};
        uint32_t count = block + 1 < num_blocks && random_below(&seed, 8);
        for (uint32_t more = random_below(&seed, 3); more; more--)
            edges[count++] = (gcn_edge){random_below(&seed, num_blocks), GCN_NONE};
        gcn_block_set_successors(fn, block, edges, count);
    }
    return fn;
}

static bool has(block_set set, uint32_t block) {
    return set >> block & 1;
}

static block_set successors_of(const gcn_function *fn, uint32_t id) {
    const gcn_block *block = gcn_function_block(fn, id);
    block_set set = 0;
    for (uint32_t i = 0; i < block->num_successors; i++)
        set |= 1U << block->successors[i].block;
    return set;
}

static block_set reach(const gcn_function *fn, uint32_t from, block_set avoided) {
    block_set seen = 1U << from & ~avoided;
    for (block_set before = 0; before != seen;) {
        before = seen;
        for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++)
            seen |= has(before, block) ? successors_of(fn, block) & ~avoided : 0;
    }
    return seen;
}

static block_set dominated_by(const gcn_function *fn, uint32_t block) {
    return (reach(fn, 0, 0) & ~reach(fn, 0, 1U << block)) | 1U << block;
}

/* The natural loop of `header`; empty if it heads none. */
static block_set loop_of(const gcn_function *fn, uint32_t header) {
    block_set inside = dominated_by(fn, header) & reach(fn, 0, 0), latches = 0, body = 0;
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++)
        if (has(inside, block) && has(successors_of(fn, block), header))
            latches |= 1U << block;
    for (uint32_t block = 0; latches && block < gcn_function_num_blocks(fn); block++)
        if (has(inside, block) && (block == header || (reach(fn, block, 1U << header) & latches)))
            body |= 1U << block;
    return body;
}

static void the_order_holds_the_reachable_blocks_and_only_cycles_go_back(void **state) {
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        gcn_function *fn = random_graph(*state, seed);
        const gcn_cfg *cfg = gcn_cfg_of(fn);
        assert_int_equal(cfg->order.count, __builtin_popcount(reach(fn, 0, 0)));
        for (uint32_t to = 0; to < gcn_function_num_blocks(fn); to++) {
            assert_int_equal(cfg->position[to] != GCN_NONE, has(reach(fn, 0, 0), to));
            uint32_t listed = 0;
            for (uint32_t from = 0; from < gcn_function_num_blocks(fn); from++) {
                if (!has(successors_of(fn, from), to))
                    continue;
                assert_int_equal(cfg->predecessors[to].items[listed++], from);
                if (cfg->position[from] != GCN_NONE && cfg->position[to] <= cfg->position[from])
                    assert_true(has(reach(fn, to, 0), from));
            }
            assert_int_equal(cfg->predecessors[to].count, listed);
        }
    }
}

static void a_block_dominates_what_is_unreachable_without_it(void **state) {
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        gcn_function *fn = random_graph(*state, seed);
        const gcn_dominators *tree = gcn_dominators_of(fn);
        for (uint32_t a = 0; a < gcn_function_num_blocks(fn); a++) {
            block_set expected = dominated_by(fn, a);
            for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++) {
                assert_int_equal(gcn_dominates(tree, a, b), has(expected, b));
                if (a != b && has(expected, b))
                    assert_true(has(expected, tree->parent[b]));
            }
        }
    }
}

static void loops_are_the_natural_ones(void **state) {
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        gcn_function *fn = random_graph(*state, seed);
        const gcn_loops *loops = gcn_loops_of(fn);
        block_set bodies[MOST_BLOCKS] = {0};
        for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
            uint32_t depth = 0, innermost = loops->innermost[block];
            for (uint32_t id = innermost; id != GCN_NONE; id = loops->loops[id].parent, depth++)
                bodies[loops->loops[id].header] |= 1U << block;
            assert_int_equal(innermost == GCN_NONE ? 0 : loops->loops[innermost].depth, depth);
            assert_int_equal(loops->frequency[block], 1U << 3 * (depth < 4 ? depth : 4));
        }
        for (uint32_t header = 0; header < gcn_function_num_blocks(fn); header++)
            assert_int_equal(bodies[header], loop_of(fn, header));
    }
}

static void a_deep_nest_needs_no_recursion(void **state) {
    gcn_function *fn = empty_function(*state, LONG_CHAIN);
    for (uint32_t block = 0; block < LONG_CHAIN; block++) {
        gcn_edge edges[] = {{LONG_CHAIN - 1 - block, GCN_NONE}, {block + 1, GCN_NONE}};
        bool is_latch = block >= LONG_CHAIN / 2;
        gcn_block_set_successors(fn, block, edges + !is_latch, is_latch + (block + 1 < LONG_CHAIN));
    }
    const gcn_loops *loops = gcn_loops_of(fn);
    assert_int_equal(loops->count, LONG_CHAIN / 2);
    assert_int_equal(loops->loops[loops->innermost[LONG_CHAIN / 2]].depth, LONG_CHAIN / 2);
    assert_int_equal(gcn_dominators_of(fn)->parent[LONG_CHAIN - 1], LONG_CHAIN - 2);
}

static void a_function_may_have_no_blocks(void **state) {
    gcn_function *fn = empty_function(*state, 0);
    assert_int_equal(gcn_cfg_of(fn)->order.count, 0);
    assert_int_equal(gcn_loops_of(fn)->count, 0);
    assert_int_equal(gcn_regions_of(fn)->count, 0);
    assert_int_equal(gcn_pressures_of(fn)->peak.pieces[GCN_VGPR], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_order_holds_the_reachable_blocks_and_only_cycles_go_back),
        FIXTURE_TEST(a_block_dominates_what_is_unreachable_without_it),
        FIXTURE_TEST(loops_are_the_natural_ones),
        FIXTURE_TEST(a_deep_nest_needs_no_recursion),
        FIXTURE_TEST(a_function_may_have_no_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
