/* Matches a pattern from its last instruction backwards, along the values that join them. */
#include "rules/matcher.h"

#include <inttypes.h>

/* Each symmetric instruction doubles the ways in which a pattern may fit. */
enum { MOST_ATTEMPTS = 1024 };

bool reject(matcher *self, const char *format, ...) {
    if (!self->explains || (self->reason && self->progress <= self->furthest))
        return false;
    text_buffer reason = {.arena = self->values.arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&reason, format, arguments);
    va_end(arguments);
    self->reason = text_string(&reason);
    self->furthest = self->progress;
    return false;
}

evaluation evaluation_of(matcher *self) {
    return (evaluation){
        .target = self->values.target, .immediates = self->immediates, .match = self};
}

/* Variables */

static void remember(matcher *self, uint32_t variable_index, uint32_t piece) {
    GCN_PUSH(self->values.function_arena, &self->trail, (choice){variable_index, piece});
}

static void forget_since(matcher *self, uint32_t mark) {
    while (self->trail.count > mark) {
        choice made = self->trail.items[--self->trail.count];
        if (made.piece == GCN_NONE)
            self->bindings[made.variable].is_bound = false;
        else
            self->bindings[made.variable].values[made.piece] = NULL;
    }
}

static bool bind_whole(matcher *self, uint32_t index, draft_operand found) {
    binding *bound = &self->bindings[index];
    if (!bound->is_bound) {
        bound->is_bound = true;
        bound->whole = found;
        self->immediates[index] = found.immediate;
        remember(self, index, GCN_NONE);
    }
    return bound->whole.pieces.first == found.pieces.first &&
           bound->whole.pieces.count == found.pieces.count &&
           bound->whole.immediate == found.immediate;
}

/* Finds the register of which the operand is the part that the term names. */
static bool locate(matcher *self, const term *named, const gcn_operand *operand,
                   draft_operand *whole) {
    const variable *known = &self->rule->variables.items[named->variable];
    const uint32_t count = named->count ? named->count : known->pieces;
    const gcn_vreg *holder =
        operand->vreg == GCN_NONE ? NULL : gcn_function_vreg(self->values.fn, operand->vreg);
    gcn_span bounds =
        holder ? (gcn_span){holder->piece, holder->count} : (gcn_span){0, GCN_UNIT_LIMIT};
    if ((count && count != operand->count) || operand->count > WIDEST_REGISTER ||
        operand->piece < bounds.first + named->offset || (holder && !holder->reg_class))
        return false;
    gcn_span pieces = {operand->piece - named->offset, count ? known->pieces : operand->count};
    *whole = (draft_operand){.pieces = pieces,
                             .reg_class = holder ? holder->reg_class : NULL,
                             .offset = pieces.first - bounds.first};
    return pieces.first + pieces.count <= bounds.first + bounds.count &&
           (!known->fixed.count || known->fixed.first == pieces.first) &&
           (!known->reg_class || operand_fits(whole, known->reg_class));
}

static bool bind_register(matcher *self, const term *named, const node *at, uint32_t index) {
    const gcn_operand *operand = &at->instr->operands[index];
    const value_link *links = operand_links(at, index);
    const char *name = self->rule->variables.items[named->variable].name;
    draft_operand whole;
    if (!operand->count || links->role != (named->writes ? LINK_WRITE : LINK_READ) ||
        (operand->flags & (GCN_REG_LO16 | GCN_REG_HI16)) || !locate(self, named, operand, &whole))
        return reject(self, "an operand of %s cannot be %s", at->instr->opcode->name, name);
    /* A COPY to or from scc converts a truth value, which a rule on any register does not expect.
     */
    if (name[0] == '%' && gcn_spans_overlap(whole.pieces, self->values.target->scc))
        return reject(self, "%s cannot stand for $scc", name);
    if (!bind_whole(self, named->variable, whole))
        return reject(self, "%s would stand for two different operands", name);
    value **values = &self->bindings[named->variable].values[named->offset];
    for (uint32_t k = 0; k < operand->count; k++) {
        if (!values[k]) {
            values[k] = links[k].held;
            remember(self, named->variable, named->offset + k);
        } else if (values[k] != links[k].held) {
            return reject(self, "%s is redefined between its uses", name);
        }
    }
    return true;
}

static bool bind_immediate(matcher *self, const term *named, const gcn_instr *instr,
                           uint32_t index) {
    const gcn_operand *operand = &instr->operands[index];
    if (operand->kind != GCN_OPERAND_IMM)
        return reject(self, "%s has no immediate where the pattern wants one", instr->opcode->name);
    int64_t number = wrap_immediate(operand->imm, &instr->opcode->operands[index]);
    if (named->kind == TERM_CONSTANT)
        return number == named->constant ||
               reject(self, "%s has %" PRId64 " where the pattern wants %" PRId64,
                      instr->opcode->name, number, named->constant);
    return bind_whole(self, named->variable, (draft_operand){.immediate = number}) ||
           reject(self, "%s would stand for two different operands",
                  self->rule->variables.items[named->variable].name);
}

/* Instructions */

uint32_t find_implicit(const gcn_instr *instr, gcn_span units, bool writes) {
    for (uint32_t i = instr->opcode->num_operands; i < instr->num_operands; i++)
        if (instr->operands[i].piece == units.first &&
            gcn_operand_writes(&instr->operands[i]) == writes)
            return i;
    return GCN_NONE;
}

static bool bind_term(matcher *self, const term *named, const node *at, uint32_t index) {
    if (named->kind == TERM_ANY)
        return true;
    if (named->kind != TERM_VARIABLE)
        return bind_immediate(self, named, at->instr, index);
    const variable *known = &self->rule->variables.items[named->variable];
    if (index >= at->instr->opcode->num_operands)
        index = find_implicit(at->instr, known->fixed, named->writes);
    if (index == GCN_NONE)
        return reject(self, "%s lacks its implicit %s", at->instr->opcode->name, known->name);
    bool takes_immediates = !known->has_parts && !known->fixed.count && !known->written;
    return at->instr->operands[index].kind == GCN_OPERAND_IMM && takes_immediates
               ? bind_immediate(self, named, at->instr, index)
               : bind_register(self, named, at, index);
}

/* The instruction that has written what a later one of the pattern reads. */
static node *find_writer(matcher *self, const rule_instr *wanted_instr) {
    for (uint32_t i = 0; i < wanted_instr->terms.count; i++) {
        const term *named = &wanted_instr->terms.items[i];
        if (named->kind != TERM_VARIABLE || !named->writes)
            continue;
        uint32_t mask = term_mask(self->rule, named);
        for (; mask; mask &= mask - 1) {
            const value *read = self->bindings[named->variable].values[__builtin_ctz(mask)];
            if (read && !read->writer)
                reject(self, "%s is not written in this block",
                       self->rule->variables.items[named->variable].name);
            if (read)
                return read->writer;
        }
    }
    return NULL;
}

static bool accept_node(matcher *self, uint32_t index, node *found) {
    const rule_instr *wanted_instr = &self->rule->pattern.items[index];
    const uint32_t last = self->rule->pattern.count - 1;
    const char *name = found->instr->opcode->name;
    uint32_t *which = &self->alternatives[index];
    for (*which = 0; wanted_instr->opcodes.items[*which] != found->instr->opcode;)
        if (++*which == wanted_instr->opcodes.count)
            return reject(self, "the code has %s where the pattern wants %s", name,
                          wanted_instr->opcodes.items[0]->name);
    self->nodes[index] = found;
    self->progress++;
    if (found->segment != self->nodes[last]->segment)
        return reject(self, "a change of exec or mode, a call or a wait lies between it and %s",
                      name);
    if (index != last && gcn_instr_may_raise(found->instr) &&
        found->position < self->values.after_barrier)
        return reject(self, "%s may raise an exception, and a side effect follows it", name);
    if (!found->is_plain || found->is_removed)
        return reject(self, "%s is in a bundle, writes exec or has further operands", name);
    for (uint32_t i = index + 1; i <= last; i++)
        if (self->nodes[i] == found)
            return reject(self, "one %s cannot be two instructions of the pattern", name);
    return true;
}

static bool guards_hold(matcher *self) {
    for (uint32_t i = 0; i < self->rule->guards.count; i++, self->progress++) {
        const expr *guard = self->rule->guards.items[i];
        evaluation facts = evaluation_of(self);
        if (evaluate(&facts, guard).integer && !facts.failed)
            continue;
        return self->explains &&
               reject(self, "'%s' %s",
                      expr_text(facts.failed ? facts.failed : guard, self->values.arena),
                      facts.failed ? facts.why : "does not hold");
    }
    return true;
}

static bool may_fire(matcher *self) {
    return guards_hold(self) &&
           (self->only_probes || (draft_replacement(self) && keeps_values(self)));
}

static bool match_from(matcher *self, uint32_t index, node *found) {
    if (!found || !accept_node(self, index, found))
        return false;
    const rule_instr *wanted_instr = &self->rule->pattern.items[index];
    const gcn_opcode *opcode = found->instr->opcode;
    const uint32_t mark = self->trail.count, progress = self->progress;
    const uint32_t orders = opcode->flags & GCN_OP_SYMMETRIC ? 2 : 1;
    for (uint32_t swap = 0; swap < orders && self->attempts; swap++) {
        self->attempts--;
        self->is_swapped[index] = swap;
        self->progress = progress;
        bool fits = true;
        for (uint32_t i = 0; i < wanted_instr->terms.count && fits; i++, self->progress++)
            fits = bind_term(self, &wanted_instr->terms.items[i], found,
                             swap ? swapped_operand(opcode, i) : i);
        if (fits && (index ? match_from(self, index - 1, find_writer(self, wanted_instr - 1))
                           : may_fire(self)))
            return true;
        forget_since(self, mark);
    }
    return false;
}

bool match_rule(matcher *self, const rule *tried, node *root) {
    forget_since(self, 0);
    self->rule = tried;
    self->attempts = MOST_ATTEMPTS;
    self->progress = 0;
    self->reason = NULL;
    return match_from(self, tried->pattern.count - 1, root);
}
