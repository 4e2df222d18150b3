/* Two things on which every proof of a rule rests. */
#include "common/fixture.h"
#include "prove/prove.h"
#include "rules/encoding.h"

#include <inttypes.h>
#include <string.h>

#ifdef Z3_LIBRARY
#include "prove/prover.h"
#endif

enum { STEPS = 50000000 };

/* The first source is negated and the second made absolute, where they have modifiers. */
static void add_instr(text_buffer *out, const gcn_target *target, const gcn_opcode *opcode,
                      bool swaps) {
    const char *separator = "";
    for (uint32_t i = 0; i < opcode->num_defs; i++, separator = ", ")
        text_format(out, "%s%%result%u", separator, i);
    for (uint32_t i = 0; i < opcode->num_implicit_defs; i++, separator = ", ")
        text_format(out, "%s$%s", separator,
                    gcn_register_name(target, opcode->implicit_defs[i], out->arena));
    text_format(out, " = %s", opcode->name);
    for (uint32_t i = opcode->num_defs; i < opcode->num_operands; i++) {
        const uint32_t from = swaps ? swapped_operand(opcode, i) : i;
        text_add(out, i == opcode->num_defs ? " " : ", ");
        if (opcode->operands[i].immediates != GCN_IMMEDIATES_FIELD)
            text_format(out, "%%source%u", from);
        else
            text_add_int(out, swapped_operand(opcode, i) == i ? 0
                              : from == opcode->num_defs      ? 1
                                                              : 2);
    }
}

static void prove_on(fixture *self, const gcn_target *target, name_map *seen) {
    text_buffer text = {.arena = self->arena};
    uint32_t count = 0;
    for (uint32_t i = 0; i < target->num_opcodes; i++) {
        const gcn_opcode *opcode = gcn_opcode_at(target, i);
        if ((opcode->flags & (GCN_OP_SYMMETRIC | GCN_OP_UNAVAILABLE)) != GCN_OP_SYMMETRIC ||
            name_map_get(seen, opcode->name, strlen(opcode->name)))
            continue;
        name_map_put(seen, self->arena, opcode->name, strlen(opcode->name), opcode);
        text_format(&text, "rule swap_%s { match { ", opcode->name);
        add_instr(&text, target, opcode, false);
        text_add(&text, "; } replace { ");
        add_instr(&text, target, opcode, true);
        text_add(&text, "; } }\n");
        count++;
    }
    const gcn_source *source = NULL;
    pipeline *rules = NULL;
    proof_tally tally = {0};
    proof_session *session = proof_session_open(self->context, self->arena, STEPS);
    if (!gcn_source_create(&source, self->context, self->arena, "p", text_string(&text),
                           text.length) &&
        !pipeline_parse(&rules, self->context, source, NULL) && !pipeline_bind(rules, target))
        prove_rules(&tally, session, rules);
    proof_session_close(session);
    pipeline_free(rules);
    assert_string_equal(fixture_messages(self, NULL), "");
    assert_int_equal(tally.proved, count);
}

/* A rule is proved as it is written, but also fires with the sources of a symmetric opcode
 * exchanged. So that is proved too, on the first target that has the opcode. */
static void symmetric_opcodes_are_so(void **state) {
    fixture *self = *state;
    if (!prover_version(self->context, GCN_NOTE))
        skip();
    name_map seen = {0};
    for (const char *const *cpu = gcn_target_names(self->context, self->arena); *cpu; cpu++)
        prove_on(self, fixture_target(self, *cpu), &seen);
    assert_int_not_equal(seen.count, 0);
}

#ifdef Z3_LIBRARY

/* Often small, extreme or special as a float. */
static uint64_t random_bits(uint64_t *seed, uint32_t width) {
    const uint64_t sign = UINT64_C(1) << (width - 1),
                   infinity = isa_float_bits(__builtin_inf(), width);
    const uint64_t any =
        (uint64_t)random_below(seed, UINT32_MAX) << 32 | random_below(seed, UINT32_MAX);
    const uint64_t choices[] = {0,
                                1,
                                any % 70,
                                ~(any % 70),
                                infinity,
                                infinity - 1,
                                infinity + 1,
                                isa_float_bits(1.5, width) + any % 9,
                                any,
                                any >> 1};
    return (choices[random_below(seed, GCN_COUNT_OF(choices))] ^
            (random_below(seed, 2) ? sign : 0)) &
           isa_mask(width);
}

static void compare_node(solver *z3, uint64_t *seed, isa_node tested) {
    isa_values values[4] = {0};
    formula arguments[4] = {0};
    for (uint16_t i = 0; i < tested.num_args; i++) {
        const uint8_t width = i ? (tested.op == ISA_SELECT ? tested.width : tested.source_width)
                                : tested.source_width;
        *values[i] = random_bits(seed, width);
        arguments[i] = constant(z3, *values[i], width);
        tested.args[i] = i;
    }
    const isa_step step = {tested, tested.num_args};
    isa_evaluate_lane(&(isa_semantics){.steps = &step, .num_steps = 1}, values);
    if (value_in(z3, NULL, translate_node(z3, &tested, arguments, true)) !=
        *values[tested.num_args])
        fail_msg("operation %u differs at %#" PRIx64 ", %#" PRIx64, tested.op, *values[0],
                 *values[1]);
}

static void compare_operations(solver *z3, uint64_t *seed, uint8_t width) {
    static const isa_op unary[] = {ISA_POPCOUNT, ISA_CLZ, ISA_CTZ, ISA_REVERSE, ISA_FFLUSH};
    static const isa_op binary[] = {ISA_ADD, ISA_SUB,  ISA_MUL,  ISA_AND,  ISA_OR,  ISA_XOR,
                                    ISA_SHL, ISA_LSHR, ISA_ASHR, ISA_FMIN, ISA_FMAX};
    static const isa_op tests[] = {ISA_EQ, ISA_ULT, ISA_SLT, ISA_FEQ, ISA_FLT, ISA_FLE};
    for (size_t i = 0; i < GCN_COUNT_OF(unary); i++)
        compare_node(z3, seed, (isa_node){unary[i], width, width, .num_args = 1});
    for (size_t i = 0; i < GCN_COUNT_OF(binary); i++)
        compare_node(z3, seed, (isa_node){binary[i], width, width, .num_args = 2});
    for (size_t i = 0; i < GCN_COUNT_OF(tests); i++)
        compare_node(z3, seed, (isa_node){tests[i], 1, width, .num_args = 2});
    for (isa_op op = ISA_FADD; op <= ISA_FMUL; op++)
        for (isa_rounding rounding = ISA_NEAREST_EVEN; rounding <= ISA_TO_ZERO; rounding++)
            compare_node(z3, seed, (isa_node){op, width, width, 2, .value = rounding});
    compare_node(z3, seed, (isa_node){ISA_SELECT, width, 1, .num_args = 3});
    compare_node(z3, seed, (isa_node){ISA_ZEXT, 64, width, .num_args = 1});
    compare_node(z3, seed, (isa_node){ISA_SEXT, 64, width, .num_args = 1});
    compare_node(z3, seed, (isa_node){ISA_EXTRACT, 7, width, 1, .value = 5});
}

static void formulas_compute_what_the_executor_does(void **state) {
    enum { ROUNDS = 150 };
    fixture *self = *state;
    solver z3 = solver_open(z3_load(self->context, GCN_ERROR), self->arena, STEPS);
    uint64_t seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++)
        for (uint32_t width = 16; width <= 64; width *= 2)
            compare_operations(&z3, &seed, (uint8_t)width);
    solver_close(&z3);
}

#else

static void formulas_compute_what_the_executor_does(void **state) {
    (void)state;
    skip();
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(formulas_compute_what_the_executor_does),
                                       FIXTURE_TEST(symmetric_opcodes_are_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
