/* Runs both sides of a rule on one wave: which values each instruction reads, and where its results
 * go. What it computes comes from the description of instructions. */
#include "prove/prover.h"

#include <string.h>

static solver *solver_of(const wave *self) {
    return self->prover->z3;
}

static lane_values new_lanes(wave *self) {
    return GCN_NEW(self->arena, formula, self->shown.num_lanes);
}

static lane_values in_every_lane(wave *self, formula value) {
    lane_values lanes = new_lanes(self);
    for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++)
        lanes[lane] = value;
    return lanes;
}

/* An unknown, or its value in the sample. */
static formula input(wave *self, const char *name, uint32_t width) {
    solver *z3 = solver_of(self);
    const sample *inputs = self->inputs;
    if (!inputs)
        return unknown(z3, name, width);
    const uint64_t random = hash_mix(hash_mix(hash_bytes(name, strlen(name)), inputs->seed), 0);
    return constant(z3,
                    inputs->seed ? random & isa_mask(width)
                                 : value_in(z3, inputs->model, unknown(z3, name, width)),
                    width);
}

static lane_values unknown_lanes(wave *self, const char *name, uint32_t width, bool is_scalar) {
    const bool is_uniform = is_scalar || (self->inputs && self->inputs->is_uniform);
    lane_values lanes = new_lanes(self);
    for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++) {
        const char *in_lane = gcn_arena_format(self->arena, "%s in lane %u", name, lane);
        lanes[lane] = lane && is_uniform ? lanes[0] : input(self, in_lane, width);
    }
    return lanes;
}

static formula own_bit(wave *self, formula mask, uint32_t lane) {
    solver *z3 = solver_of(self);
    if (self->shown.num_lanes > 1)
        return slice(z3, mask, lane, 1);
    return slice(z3, Z3(z3, mk_bvlshr, mask, resize(z3, self->lane_numbers[0], 64)), 0, 1);
}

/* Variables */

static const variable *variable_of(const wave *self, const term *named) {
    return &self->prover->rule->variables.items[named->variable];
}

static uint32_t pieces_of(const wave *self, const term *named) {
    return (uint32_t)__builtin_popcount(term_mask(self->prover->rule, named));
}

static lane_values initial_value(wave *self, uint32_t index, uint32_t piece) {
    const gcn_target *target = self->prover->target;
    const variable *known = &self->prover->rule->variables.items[index];
    const uint32_t unit = known->fixed.first + piece;
    if (gcn_spans_overlap(known->fixed, target->exec))
        return in_every_lane(
            self, slice(solver_of(self), self->exec, 32 * (unit - target->exec.first), 32));
    const char *name = gcn_arena_format(self->arena, "%s %u.%u", known->name, index, piece);
    if (!gcn_spans_overlap(known->fixed, target->scc))
        return unknown_lanes(self, name, 32, self->prover->is_scalar[index]);
    return in_every_lane(self, resize(solver_of(self), *unknown_lanes(self, name, 1, true), 32));
}

static lane_values read_variable(wave *self, const term *named) {
    lane_values whole = new_lanes(self);
    for (uint32_t k = 0; k < pieces_of(self, named); k++) {
        lane_values *piece = &self->held[named->variable][named->offset + k];
        if (!*piece)
            *piece = initial_value(self, named->variable, named->offset + k);
        for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++)
            whole[lane] =
                k ? Z3(solver_of(self), mk_concat, (*piece)[lane], whole[lane]) : (*piece)[lane];
    }
    return whole;
}

/* What a piece held before the rule wrote it, for the lanes that keep that. */
static lane_values leftover(wave *self, const term *named, uint32_t piece) {
    const char *name = gcn_arena_format(self->arena, "leftover %u.%u", named->variable, piece);
    return unknown_lanes(self, name, 32, self->prover->is_scalar[named->variable]);
}

/* `written` says in which lanes; NULL is all. `tied` is the source that shares the register. */
static void write_variable(wave *self, const term *named, lane_values value, lane_values written,
                           lane_values tied) {
    solver *z3 = solver_of(self);
    for (uint32_t k = 0; named->kind == TERM_VARIABLE && k < pieces_of(self, named); k++) {
        const uint32_t piece = named->offset + k;
        lane_values old = self->inactive[named->variable][piece], now = new_lanes(self);
        const bool is_first = !old;
        if (is_first)
            old = self->inactive[named->variable][piece] = leftover(self, named, piece);
        for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++) {
            if (is_first && tied)
                old[lane] = slice(z3, tied[lane], 32 * k, 32);
            now[lane] = slice(z3, value[lane], 32 * k, 32);
            if (written)
                now[lane] = Z3(z3, mk_ite, is_set(z3, written[lane]), now[lane], old[lane]);
        }
        self->held[named->variable][piece] = now;
        self->uniform[named->variable] &= ~(UINT32_C(1) << piece);
        if (!written && self->in_replacement)
            self->inactive[named->variable][piece] = now;
    }
}

/* Operands */

static const term *term_at(const chosen_instr *instr, int operand) {
    return &instr->source->terms.items[operand];
}

static const char *operand_name(wave *self, const chosen_instr *instr, int operand) {
    return gcn_arena_format(self->arena, "operand %td.%d", instr - self->prover->instrs, operand);
}

/* The index of the term for an implicit register, or ISA_NOT_IN_MIR. */
static int implicit_term(const wave *self, const chosen_instr *instr, gcn_span units, bool writes) {
    for (int i = instr->opcode->num_operands; i < (int)instr->source->terms.count; i++) {
        gcn_span fixed = variable_of(self, term_at(instr, i))->fixed;
        if (term_at(instr, i)->writes == writes && fixed.first == units.first &&
            fixed.count == units.count)
            return i;
    }
    return ISA_NOT_IN_MIR;
}

static int term_of_place(const wave *self, const chosen_instr *instr, uint32_t place, bool writes) {
    const gcn_target *target = self->prover->target;
    if (place == ISA_SCC || place == ISA_M0)
        return implicit_term(self, instr, place == ISA_SCC ? target->scc : target->m0, writes);
    if (place == ISA_VCC ||
        (place < ISA_MOST_OPERANDS && instr->binding.operands[place] == ISA_IN_VCC))
        return implicit_term(self, instr, target->vcc, writes);
    return place < ISA_MOST_OPERANDS ? instr->binding.operands[place] : ISA_NOT_IN_MIR;
}

static lane_values not_described(wave *self, const chosen_instr *instr, uint32_t width) {
    give_up(self->prover, "the description of %s does not cover all that it reads and writes",
            instr->opcode->name);
    return in_every_lane(self, constant(solver_of(self), 0, width));
}

/* What the rest of the register holds beside a narrow immediate depends on its encoding. */
static lane_values read_immediate(wave *self, const chosen_instr *instr, int operand,
                                  uint32_t width) {
    solver *z3 = solver_of(self);
    const gcn_operand_info *info = &instr->opcode->operands[operand];
    formula value = resize(z3, instr->numbers[operand], width);
    if (self->inputs)
        value = constant(z3, value_in(z3, self->inputs->model, value), width);
    if (info->bits && info->bits < width && info->immediates != GCN_IMMEDIATES_FIELD) {
        formula rest =
            *unknown_lanes(self, operand_name(self, instr, operand), width - info->bits, true);
        value = Z3(z3, mk_concat, rest, slice(z3, value, 0, info->bits));
    }
    return in_every_lane(self, value);
}

static lane_values read_operand(wave *self, const chosen_instr *instr, int operand,
                                uint32_t width) {
    if (operand < 0)
        return not_described(self, instr, width);
    const term *named = term_at(instr, operand);
    if (named->kind == TERM_VARIABLE)
        return 32 * pieces_of(self, named) == width ? read_variable(self, named)
                                                    : not_described(self, instr, width);
    if (instr->numbers[operand])
        return read_immediate(self, instr, operand, width);
    const gcn_class *reg_class = instr->opcode->operands[operand].reg_class;
    return unknown_lanes(self, operand_name(self, instr, operand), width,
                         reg_class && !(reg_class->banks & ~GCN_BANK_BIT(GCN_SGPR)));
}

/* Without a tied source, LLVM keeps nothing in the register for a partial write to leave. The two
 * sides' first writes find the same, and nothing is known of what a later one finds. */
static lane_values read_old_result(wave *self, const chosen_instr *instr, uint32_t place,
                                   uint32_t width) {
    if (instr->binding.old_values[place] >= 0)
        return read_operand(self, instr, instr->binding.old_values[place], width);
    const term *named = term_at(instr, (int)place);
    bool is_first = named->kind == TERM_VARIABLE;
    for (uint32_t k = named->offset; is_first && k < named->offset + width / 32; k++)
        is_first = self->held[named->variable][k] == self->matched[named->variable][k];
    const char *name =
        is_first ? gcn_arena_format(self->arena, "left in %u.%u", named->variable, named->offset)
                 : operand_name(self, instr, (int)place);
    return unknown_lanes(self, name, width, instr->binding.instruction->form == ISA_SALU);
}

static bool is_mask(const chosen_instr *instr, uint32_t place) {
    return place < ISA_MOST_OPERANDS && instr->binding.instruction->operands[place].is_mask;
}

static lane_values read_place(wave *self, const chosen_instr *instr, uint32_t place,
                              uint32_t width) {
    if (place == ISA_EXEC)
        return in_every_lane(self, self->exec);
    if (place == ISA_ACTIVE || place == ISA_LANE)
        return place == ISA_ACTIVE ? self->active : self->lane_numbers;
    if (place < instr->binding.instruction->num_results)
        return is_mask(instr, place) ? not_described(self, instr, width)
                                     : read_old_result(self, instr, place, width);
    const int operand = term_of_place(self, instr, place, false);
    if (width > 1)
        return read_operand(self, instr, operand, width);
    lane_values bits = read_operand(self, instr, operand, place == ISA_SCC ? 32 : 64);
    for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++)
        bits[lane] = place == ISA_SCC ? slice(solver_of(self), bits[lane], 0, 1)
                                      : own_bit(self, bits[lane], lane);
    return bits;
}

/* Each active lane gives its bit, and the others give 0. */
static formula gather_mask(wave *self, const char *name, lane_values bits) {
    solver *z3 = solver_of(self);
    formula mask = bits[0];
    for (uint32_t lane = 1; lane < self->shown.num_lanes; lane++)
        mask = Z3(z3, mk_concat, bits[lane], mask);
    if (self->shown.num_lanes == 1) {
        formula lane = resize(z3, self->lane_numbers[0], 64);
        formula others = Z3(z3, mk_bvnot, Z3(z3, mk_bvshl, constant(z3, 1, 64), lane));
        others = Z3(z3, mk_bvand, others, unknown(z3, name, 64));
        mask = Z3(z3, mk_bvor, others, Z3(z3, mk_bvshl, resize(z3, mask, 64), lane));
        self->lacks_other_lanes = true;
    }
    return Z3(z3, mk_bvand, mask, self->exec);
}

static void write_place(wave *self, const chosen_instr *instr, uint32_t place, lane_values value,
                        lane_values tied) {
    solver *z3 = solver_of(self);
    const isa_instruction *described = instr->binding.instruction;
    const int operand = term_of_place(self, instr, place, true);
    if (operand < 0 || !term_at(instr, operand)->writes) {
        not_described(self, instr, 1);
        return;
    }
    const term *named = term_at(instr, operand);
    if (named->kind != TERM_VARIABLE)
        return;
    const bool is_scalar = self->prover->is_scalar[named->variable];
    if (is_mask(instr, place))
        value = in_every_lane(self, gather_mask(self, operand_name(self, instr, operand), value));
    else if (is_scalar)
        value = in_every_lane(self, place == ISA_SCC ? resize(z3, *value, 32) : *value);
    if (width_of(z3, *value) != 32 * pieces_of(self, named))
        value = not_described(self, instr, 32 * pieces_of(self, named));
    const bool in_all = is_scalar || described->modifiers.values[ISA_ALL_LANES];
    write_variable(self, named, value, in_all ? NULL : self->active, tied);
}

/* Uniform values */

static bool is_uniform_place(const wave *self, const chosen_instr *instr, uint32_t place) {
    if (place == ISA_EXEC || place == ISA_ACTIVE)
        return true;
    const int operand = term_of_place(self, instr, place, false);
    if (operand < 0 || place < instr->binding.instruction->num_results || is_mask(instr, place))
        return false;
    const term *named = term_at(instr, operand);
    if (named->kind != TERM_VARIABLE)
        return instr->numbers[operand] != NULL;
    return self->prover->is_scalar[named->variable] ||
           !(term_mask(self->prover->rule, named) & ~self->uniform[named->variable]);
}

static bool has_uniform_inputs(const wave *self, const chosen_instr *instr,
                               const isa_semantics *semantics) {
    for (uint32_t i = 0; i < semantics->num_nodes; i++)
        if (semantics->nodes[i].op == ISA_INPUT &&
            !is_uniform_place(self, instr, semantics->nodes[i].value))
            return false;
    return true;
}

static void mark_uniform_results(wave *self, const chosen_instr *instr) {
    for (int i = 0; i < (int)instr->source->terms.count; i++) {
        const term *named = term_at(instr, i);
        if (named->writes && named->kind == TERM_VARIABLE)
            self->uniform[named->variable] |= term_mask(self->prover->rule, named);
    }
}

/* Whether `lane` is active whenever the single lane that is shown is. */
static bool is_active_too(wave *self, formula lane) {
    solver *z3 = solver_of(self);
    formula its_bit = slice(z3, Z3(z3, mk_bvlshr, self->exec, resize(z3, lane, 64)), 0, 1);
    formula is_off =
        both(z3, is_set(z3, own_bit(self, self->exec, 0)), Z3(z3, mk_not, is_set(z3, its_bit)));
    return ask(self->prover, is_off, &(Z3_model){0}) == Z3_L_FALSE;
}

/* What a single lane knows of a uniform value in another: if both are active, that it is its own.
 */
static formula from_uniform_lane(wave *self, formula own, formula lane) {
    solver *z3 = solver_of(self);
    self->lacks_other_lanes = true;
    if (self->is_active && is_active_too(self, lane))
        return own;
    const char *name = gcn_arena_format(self->arena, "other lane %u", self->unknown_reads++);
    return unknown(z3, name, width_of(z3, own));
}

/* Instructions */

static formula from_lane(wave *self, lane_values sources, formula lane) {
    solver *z3 = solver_of(self);
    formula found = sources[0];
    lane = resize(z3, lane, 6);
    if (self->shown.num_lanes == 1)
        return from_uniform_lane(self, found, lane);
    for (uint32_t i = 1; i < self->shown.num_lanes; i++)
        found = Z3(z3, mk_ite, Z3(z3, mk_eq, lane, self->lane_numbers[i]), sources[i], found);
    return found;
}

static formula translate_in_lane(wave *self, const isa_node *node, const formula *arguments) {
    solver *z3 = solver_of(self);
    return node->op == ISA_MUL && self->shown.splits_products
               ? split_product(z3, arguments[0], arguments[1])
               : translate_node(z3, node, arguments, self->shown.exact_floats);
}

static void translate_nodes(wave *self, const isa_semantics *semantics, lane_values *values) {
    for (uint32_t i = 0; i < semantics->num_nodes; i++) {
        const isa_node *node = &semantics->nodes[i];
        for (uint32_t lane = 0; node->op != ISA_INPUT && lane < self->shown.num_lanes; lane++) {
            formula arguments[GCN_COUNT_OF(node->args)] = {0};
            for (uint32_t k = 0; k < node->num_args; k++)
                arguments[k] = values[node->args[k]][lane];
            values[i][lane] = node->op == ISA_FROM_LANE
                                  ? from_lane(self, values[node->args[0]], arguments[1])
                                  : translate_in_lane(self, node, arguments);
        }
    }
}

static void evaluate_nodes(wave *self, const isa_semantics *semantics, lane_values *values) {
    isa_values *numbers = GCN_NEW(self->arena, isa_values, semantics->num_nodes);
    for (uint32_t i = 0; i < semantics->num_nodes; i++)
        for (uint32_t lane = 0; semantics->nodes[i].op == ISA_INPUT && lane < ISA_LANES; lane++)
            numbers[i][lane] = value_in(solver_of(self), NULL, values[i][lane]);
    isa_evaluate_wave(semantics, numbers);
    for (uint32_t i = 0; i < semantics->num_nodes; i++)
        for (uint32_t lane = 0; semantics->nodes[i].op != ISA_INPUT && lane < ISA_LANES; lane++)
            values[i][lane] =
                constant(solver_of(self), numbers[i][lane], semantics->nodes[i].width);
}

static const isa_semantics *semantics_of(wave *self, const chosen_instr *instr) {
    prover *proof = self->prover;
    int64_t fields[MOST_TERMS] = {0};
    for (uint32_t i = 0; i < instr->opcode->num_operands; i++)
        if (is_modifier(instr, i))
            fields[i] = (int64_t)value_in(proof->z3, proof->modifiers, instr->numbers[i]);
    isa_modifiers modifiers;
    const isa_semantics *semantics = NULL;
    if (!isa_bound_modifiers(&modifiers, proof->description, &instr->binding, fields)) {
        give_up(proof, "%s may get a modifier that it does not have", instr->opcode->name);
        return NULL;
    }
    modifiers.values[ISA_FLOAT_MODE] = (int32_t)proof->float_mode;
    if (isa_instantiate(&semantics, proof->context, self->arena, proof->description,
                        instr->binding.instruction, &modifiers))
        give_up(proof, "the description of %s has an error", instr->opcode->name);
    return semantics;
}

static void run_described(wave *self, const chosen_instr *instr) {
    const isa_semantics *semantics = semantics_of(self, instr);
    if (!semantics)
        return;
    const bool is_uniform = has_uniform_inputs(self, instr, semantics);
    self->reads_other_lanes |=
        semantics->crosses_lanes && self->shown.num_lanes == 1 && !is_uniform;
    lane_values *values = GCN_NEW(self->arena, lane_values, semantics->num_nodes);
    for (uint32_t i = 0; i < semantics->num_nodes; i++) {
        const isa_node *node = &semantics->nodes[i];
        values[i] = node->op == ISA_INPUT ? read_place(self, instr, node->value, node->width)
                                          : new_lanes(self);
        if (node->op == ISA_TO_LANE)
            not_described(self, instr, 1);
    }
    lane_values tied = NULL;
    if (instr->in_pattern && instr->binding.old_values[0] >= 0)
        tied = read_operand(self, instr, instr->binding.old_values[0],
                            32 * instr->opcode->operands[0].reg_class->pieces);
    (self->inputs ? evaluate_nodes : translate_nodes)(self, semantics, values);

    uint32_t results = 0, writes = 0;
    for (uint32_t place = 0; place < ISA_PLACES; place++) {
        if (semantics->results[place] == ISA_NO_NODE)
            continue;
        write_place(self, instr, place, values[semantics->results[place]], place ? NULL : tied);
        results++;
    }
    for (uint32_t i = 0; i < instr->source->terms.count; i++)
        writes += term_at(instr, (int)i)->writes;
    if (writes != results)
        not_described(self, instr, 1);
    if (is_uniform && !semantics->crosses_lanes)
        mark_uniform_results(self, instr);
}

/* Where the rule leaves it open, a copy of a scalar may go to an SGPR, and then ignores exec. */
static void run_copy(wave *self, const chosen_instr *instr) {
    const prover *proof = self->prover;
    const term *to = term_at(instr, 0), *from = term_at(instr, 1);
    if (to->kind != TERM_VARIABLE)
        return;
    lane_values value = read_operand(self, instr, 1, 32 * pieces_of(self, to));
    const bool of_scalar = from->kind == TERM_VARIABLE && proof->is_scalar[from->variable];
    lane_values written = self->active;
    if (proof->is_scalar[to->variable]) {
        value = in_every_lane(self, *value);
        written = NULL;
    } else if (of_scalar && proof->may_be_scalar[to->variable]) {
        const char *name = gcn_arena_format(self->arena, "is scalar %u", to->variable);
        written = unknown_lanes(self, name, 1, true);
        for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++)
            written[lane] = Z3(proof->z3, mk_bvor, written[lane], self->active[lane]);
    }
    write_variable(self, to, value, written, NULL);
}

static void begin_wave(wave *self) {
    solver *z3 = solver_of(self);
    const bool is_random = self->inputs && self->inputs->seed;
    self->exec = is_random ? constant(z3, UINT64_MAX, 64) : input(self, "exec", 64);
    self->lane_numbers = new_lanes(self);
    self->active = new_lanes(self);
    for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++) {
        self->lane_numbers[lane] =
            self->shown.num_lanes == 1 ? unknown(z3, "lane", 6) : constant(z3, lane, 6);
        self->active[lane] = self->shown.num_lanes == 1 ? constant(z3, self->is_active, 1)
                                                        : own_bit(self, self->exec, lane);
    }
}

bool run_rule(wave *self) {
    const prover *proof = self->prover;
    begin_wave(self);
    for (uint32_t i = 0; i < proof->num_instrs && !proof->obstacle; i++) {
        const chosen_instr *instr = &proof->instrs[i];
        self->in_replacement = !instr->in_pattern;
        (instr->is_copy ? run_copy : run_described)(self, instr);
        if (i + 1 == proof->rule->pattern.count)
            memcpy(self->matched, self->held, sizeof self->held);
    }
    return !proof->obstacle;
}

/* Results */

uint32_t compared_pieces(const variable *known) {
    return known->written & known->rewritten;
}

/* A single lane knows only its own bit of a mask. It stands for every lane, so that is enough. */
static formula own_bits_differ(wave *self, uint32_t index) {
    solver *z3 = solver_of(self);
    formula matched = Z3(z3, mk_concat, *self->matched[index][1], *self->matched[index][0]);
    formula replaced = Z3(z3, mk_concat, *self->held[index][1], *self->held[index][0]);
    return is_set(z3, own_bit(self, Z3(z3, mk_bvxor, matched, replaced), 0));
}

formula results_differ(wave *self) {
    solver *z3 = solver_of(self);
    const rule *proved = self->prover->rule;
    formula any = Z3(z3, mk_false);
    for (uint32_t i = 0; i < proved->variables.count; i++) {
        uint32_t pieces = compared_pieces(&proved->variables.items[i]);
        if (self->lacks_other_lanes && self->prover->is_scalar[i] && pieces == 3) {
            any = either(z3, any, own_bits_differ(self, i));
            continue;
        }
        for (; pieces; pieces &= pieces - 1) {
            const uint32_t k = (uint32_t)__builtin_ctz(pieces);
            for (uint32_t lane = 0; lane < self->shown.num_lanes; lane++)
                any =
                    either(z3, any, differs(z3, self->matched[i][k][lane], self->held[i][k][lane]));
        }
    }
    return both(z3, any, Z3(z3, mk_eq, *self->active, own_bit(self, self->exec, 0)));
}
