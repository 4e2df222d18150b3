/* Splits each rule into cases, and asks the solver about each. */
#include "prove/prove.h"

#include "program.h"
#include "prove/prover.h"

enum { MOST_CASES = 16384, RANDOM_WAVES = 16 };

/* The fields of the mode register for rounding and denormals, each with its clamp and IEEE bits. */
enum { SINGLE_MODE_BITS = 0x333, OTHER_MODE_BITS = 0x3cc };

typedef enum verdict { NEVER_FIRES, PROVED, UNDECIDED, REFUTED } verdict;

static verdict worse(verdict a, verdict b) {
    return a > b ? a : b;
}

bool give_up(prover *self, const char *format, ...) {
    text_buffer obstacle = {.arena = self->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&obstacle, format, arguments);
    va_end(arguments);
    self->obstacle = self->obstacle ? self->obstacle : text_string(&obstacle);
    return false;
}

static verdict out_of_steps(prover *self) {
    give_up(self, "the solver has not decided it in %u steps; --steps allows more",
            self->session->steps);
    return UNDECIDED;
}

/* One case */

/* A counterexample is easier to read if all lanes are on, and it happens in the first. */
static Z3_model simplest_example(wave *run, formula question, Z3_model found) {
    solver *z3 = run->prover->z3;
    formula all_on = Z3(z3, mk_eq, run->exec, constant(z3, UINT64_MAX, 64));
    formula first = Z3(z3, mk_eq, run->lane_numbers[0], constant(z3, 0, 6));
    satisfy(z3, both(z3, question, both(z3, all_on, first)), &found);
    return found;
}

static verdict judge(prover *self, wave *run, formula condition) {
    solver *z3 = self->z3;
    formula question = both(z3, condition, results_differ(run));
    Z3_model example = NULL;
    Z3_lbool answer = ask(self, question, &example);
    if (answer == Z3_L_FALSE)
        return PROVED;
    if (answer == Z3_L_UNDEF)
        return out_of_steps(self);
    const bool is_uniform = run->shown.num_lanes == 1;
    return refutes(self, (sample){simplest_example(run, question, example), is_uniform, 0}) ||
                   refutes(self, (sample){example, is_uniform, 0})
               ? REFUTED
               : UNDECIDED;
}

/* `*needs_wave` is set if the rule has more to it than a single lane sees. */
static verdict prove_abstraction(prover *self, formula condition, abstraction shown,
                                 bool *needs_wave) {
    gcn_arena *arena = gcn_arena_create(self->arena);
    wave *run = GCN_NEW(arena, wave, 1);
    verdict found = PROVED;
    /* With its bit of exec known, a lane's results simplify to plain arithmetic. */
    for (uint32_t is_off = 0; is_off <= (shown.num_lanes == 1) && found == PROVED; is_off++) {
        *run = (wave){self, arena, shown, .is_active = !is_off};
        found = run_rule(run) && !run->reads_other_lanes ? judge(self, run, condition) : UNDECIDED;
    }
    *needs_wave |= run->lacks_other_lanes || run->reads_other_lanes;
    gcn_arena_free(arena);
    return found;
}

static bool fails_on_random_inputs(prover *self) {
    for (uint32_t seed = 1; seed <= RANDOM_WAVES; seed++)
        if (refutes(self, (sample){.model = self->modifiers, .seed = seed}))
            return true;
    return false;
}

/* Where the solver gets no further, plain trials may still show the rule to be wrong. */
static verdict try_random_inputs(prover *self) {
    const char *obstacle = self->obstacle;
    self->obstacle = NULL;
    if (fails_on_random_inputs(self))
        return REFUTED;
    give_up(self, "%s",
            obstacle
                ? obstacle
                : "it depends on floating-point operations of which the solver knows too little");
    return UNDECIDED;
}

static bool may_help(const prover *self, abstraction shown, bool needs_wave) {
    return (!shown.splits_products || self->narrows_products) &&
           (!shown.exact_floats || self->float_mode_bits) && (shown.num_lanes == 1 || needs_wave);
}

/* The smallest question comes first. */
static verdict prove_case(prover *self, formula condition) {
    static const abstraction refinements[] = {{.num_lanes = 1, .splits_products = true},
                                              {.num_lanes = 1},
                                              {.num_lanes = 1, .exact_floats = true},
                                              {.num_lanes = ISA_LANES}};
    if (++self->cases > MOST_CASES) {
        give_up(self, "its opcodes, modifiers and modes make more than %d cases", MOST_CASES);
        return UNDECIDED;
    }
    verdict found = UNDECIDED;
    bool needs_wave = false;
    for (size_t i = 0; i < GCN_COUNT_OF(refinements) && found == UNDECIDED && !self->obstacle;
         i++) {
        const abstraction shown = refinements[i];
        /* Floating point across lanes is the solver's hardest question, so trials go first. */
        if (needs_wave && shown.exact_floats && self->float_mode_bits &&
            fails_on_random_inputs(self))
            return REFUTED;
        if (may_help(self, shown, needs_wave))
            found = prove_abstraction(self, condition, shown, &needs_wave);
    }
    return found == UNDECIDED ? try_random_inputs(self) : found;
}

/* Floating-point modes */

static uint32_t mode_bits_of(const prover *self, const chosen_instr *instr) {
    if (instr->is_copy)
        return 0;
    const isa_instruction *described = instr->binding.instruction;
    uint32_t bits = 0;
    bool has_integers = false;
    for (uint32_t i = 0; i < described->num_operands; i++) {
        isa_type type = described->operands[i].type;
        if (type.kind == ISA_FLOAT)
            bits |= type.width == 32 ? SINGLE_MODE_BITS : OTHER_MODE_BITS;
        else
            has_integers |= !described->operands[i].is_mask;
    }
    /* Its integers may be floats of any format, packed together. */
    for (uint32_t i = 0; has_integers && i < instr->opcode->num_implicit_uses; i++)
        if (gcn_spans_overlap(instr->opcode->implicit_uses[i], self->target->mode))
            return ISA_FLOAT_MODE_BITS;
    return bits;
}

/* From the mode in which kernels usually run: all denormals kept, and IEEE. */
static verdict prove_each_mode(prover *self, formula condition) {
    enum { USUAL_MODE = 0x3f0 };
    verdict found = PROVED;
    for (uint32_t flips = 0; flips <= ISA_FLOAT_MODE_BITS && found == PROVED; flips++) {
        self->float_mode = USUAL_MODE ^ flips;
        if (!(flips & ~self->float_mode_bits))
            found = prove_case(self, condition);
    }
    return found;
}

/* Modifiers */

static formula has_modifiers_of(prover *self, Z3_model example) {
    solver *z3 = self->z3;
    formula same = Z3(z3, mk_true);
    for (const chosen_instr *instr = self->instrs; instr < self->instrs + self->num_instrs; instr++)
        for (uint32_t i = 0; i < instr->opcode->num_operands; i++) {
            formula number = instr->numbers[i];
            if (!is_modifier(instr, i))
                continue;
            formula value = constant(z3, value_in(z3, example, number), 64);
            same = both(z3, same, Z3(z3, mk_eq, number, value));
        }
    return same;
}

static verdict prove_each_modifier(prover *self, formula condition) {
    solver *z3 = self->z3;
    verdict found = NEVER_FIRES;
    for (formula remaining = condition; found <= PROVED;) {
        Z3_lbool answer = ask(self, remaining, &self->modifiers);
        if (answer != Z3_L_TRUE)
            return answer == Z3_L_FALSE ? found : out_of_steps(self);
        formula chosen = has_modifiers_of(self, self->modifiers);
        found = prove_each_mode(self, both(z3, condition, chosen));
        remaining = both(z3, remaining, Z3(z3, mk_not, chosen));
    }
    return found;
}

/* Opcodes */

static bool copies_scc(const prover *self, const rule_instr *copy) {
    for (const term *named = copy->terms.items; named < copy->terms.items + 2; named++)
        if (named->kind == TERM_VARIABLE &&
            gcn_spans_overlap(self->rule->variables.items[named->variable].fixed,
                              self->target->scc))
            return true;
    return false;
}

static bool has_narrow_integers(const chosen_instr *instr) {
    const isa_instruction *described = instr->binding.instruction;
    for (uint32_t i = described->num_results; i < described->num_operands; i++) {
        const isa_type type = described->operands[i].type;
        if (type.kind != ISA_FLOAT && !described->operands[i].is_mask && type.width < 32)
            return true;
    }
    return false;
}

static bool choose_opcode(prover *self, const rule_instr *source, uint32_t alternative) {
    chosen_instr *instr = &self->instrs[self->num_instrs];
    const gcn_opcode *opcode = source->opcodes.items[alternative];
    *instr = (chosen_instr){source, opcode, self->num_instrs++ < self->rule->pattern.count,
                            .is_copy = opcode == gcn_opcode_find(self->target, "COPY")};
    if (opcode->flags & (GCN_OP_LOAD | GCN_OP_STORE))
        return give_up(self, "%s accesses memory", opcode->name);
    if (instr->is_copy)
        return !copies_scc(self, source) || give_up(self, "a COPY converts the value of $scc");
    if (!isa_bind(&instr->binding, self->description, opcode))
        return give_up(self, "the description of instructions does not cover %s", opcode->name);
    self->float_mode_bits |= mode_bits_of(self, instr);
    self->narrows_products |= !instr->in_pattern && has_narrow_integers(instr);
    return true;
}

static verdict prove_alternatives(prover *self, const uint32_t *alternatives) {
    const rule_instrs *pattern = &self->rule->pattern, *replacement = &self->rule->replacement;
    self->num_instrs = self->float_mode_bits = 0;
    self->narrows_products = false;
    for (uint32_t i = 0; i < pattern->count; i++)
        choose_opcode(self, &pattern->items[i], alternatives[i]);
    for (uint32_t i = 0; i < replacement->count; i++) {
        const uint32_t chooser = replacement->items[i].follows;
        choose_opcode(self, &replacement->items[i],
                      chooser == GCN_NONE ? 0 : alternatives[chooser]);
    }
    if (self->obstacle)
        return UNDECIDED;
    find_scalars(self);
    formula condition = firing_condition(self);
    return self->obstacle ? UNDECIDED : prove_each_modifier(self, condition);
}

/* Counts up, with a digit for each instruction. False after the last choice. */
static bool next_alternatives(const rule_instrs *pattern, uint32_t *alternatives) {
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (++alternatives[i] < pattern->items[i].opcodes.count)
            return true;
        alternatives[i] = 0;
    }
    return false;
}

static bool prove_rule(prover *self) {
    const word *name = &self->rule->name;
    uint32_t alternatives[LONGEST_CLAUSE] = {0};
    verdict found = NEVER_FIRES;
    do
        found = worse(found, prove_alternatives(self, alternatives));
    while (found <= PROVED && next_alternatives(&self->rule->pattern, alternatives));
    if (found == NEVER_FIRES)
        gcn_report(self->context, GCN_WARNING, name->at,
                   "rule '%s' never fires on %s: no immediates that can be encoded pass its guards",
                   name->text, self->target->name);
    if (found == UNDECIDED)
        gcn_fail(self->context, name->at, "rule '%s' cannot be proved on %s: %s", name->text,
                 self->target->name, self->obstacle);
    return found <= PROVED;
}

gcn_status prove_rules(proof_tally *out, proof_session *session, const pipeline *bound) {
    gcn_context *context = bound->errors.context;
    const isa *description = NULL;
    if (isa_load(&description, context, bound->arena, bound->target, NULL))
        return GCN_FAILED;
    *out = (proof_tally){0};
    for (uint32_t i = 0; i < bound->rules.count; i++) {
        if (bound->rules.items[i]->is_disabled)
            continue;
        gcn_arena *arena = gcn_arena_create(bound->arena);
        prover self = {session_solver(session), context,     arena,
                       bound->target,           description, bound->rules.items[i],
                       .session = session};
        out->rules++;
        session->has_failed = !prove_rule(&self);
        out->proved += !session->has_failed;
        gcn_arena_free(arena);
    }
    return GCN_OK;
}
