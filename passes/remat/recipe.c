/* Choosing how to compute a value again: each input is either kept alive or computed too. */
#include "move.h"
#include "rules.h"

#include <math.h>

enum {
    DEEPEST_CHAIN = 4,
    MOST_SHARERS = 16, /* readers looked at, when asking who else would gain from an input */
    MOST_WRITERS = 8   /* of an input that is not single-assignment */
};

typedef struct search {
    model *model;
    const shortage *need;
    uint32_t freed;
} search;

static bool has_node(const recipe *steps, uint32_t id) {
    for (uint32_t i = 0; i < steps->count; i++)
        if (steps->nodes[i] == id)
            return true;
    return false;
}

static bool is_live_at_point(const search *self, uint32_t id) {
    return range_contains(range_of(self->model, id), self->need->point);
}

/* How many values that are live at the point could be computed again from this piece. */
static uint32_t count_sharers(const search *self, uint32_t input) {
    model *m = self->model;
    uint32_t sharers = 0, seen = 0;
    FOR_EACH_NODE (m, id, m->pieces.items[input].readers) {
        if (seen++ == MOST_SHARERS)
            break;
        const gcn_operand *result = m->nodes.items[id].instr->operands;
        sharers += (traits_of(m, id) & TRAIT_PURE) && writes_virtual(result) &&
                   sole_writer(m, result->piece) && is_live_at_point(self, result->piece);
    }
    m->steps += seen;
    return sharers ? sharers : 1;
}

/* In the other bank a longer life is free while there is room, and else it means a reload. */
static void keep_input(const search *self, recipe *steps, const gcn_operand *input) {
    model *m = self->model;
    gcn_bank bank = bank_of(m, input->vreg);
    bool has_room = m->pressure[bank][self->need->point] + input->count <= self->need->limits[bank];
    FOR_EACH_PIECE (id, input) {
        if (!m->pieces.items[id].num_writers || is_live_at_point(self, id))
            continue;
        if (bank == self->need->bank)
            steps->growth += 1.0 / count_sharers(self, id);
        else if (bank == GCN_VGPR)
            steps->growth += self->freed; /* never give a VGPR for an SGPR */
        else if (!has_room)
            steps->cycles += m->target->issue_cycles;
    }
}

/* Cycles per register gained. */
static double price_of(const search *self, const recipe *steps) {
    double gain = self->freed - steps->growth;
    return gain > 0 ? (steps->cycles + 1) / gain : INFINITY;
}

static bool add_node(const search *self, recipe *steps, uint32_t id, uint32_t depth);

static bool compute_input(const search *self, recipe *steps, uint32_t reader,
                          const gcn_operand *input, uint32_t depth) {
    model *m = self->model;
    const node *user = &m->nodes.items[reader];
    FOR_EACH_PIECE (id, input) {
        uint32_t writer = sole_writer(m, id);
        if (!m->pieces.items[id].num_writers)
            continue;
        if (!writer || !copy_serves(m, writer, reader, input))
            return false;
        bool beside = user->is_copy && m->nodes.items[writer].point == user->point;
        if (!(beside ? m->nodes.items[writer].is_copy : node_dominates(m, writer, user->point)) ||
            !add_node(self, steps, writer, depth))
            return false;
    }
    return true;
}

static void add_input(const search *self, recipe *steps, uint32_t reader, const gcn_operand *input,
                      uint32_t depth) {
    recipe longer = *steps;
    keep_input(self, steps, input);
    /* A carry would take two SGPRs for as long as the value that it helps to free. */
    uint32_t writer = sole_writer(self->model, input->piece);
    bool is_carry = writer && bank_of(self->model, input->vreg) == GCN_SGPR &&
                    (traits_of(self->model, writer) & TRAIT_VECTOR) &&
                    !is_live_at_point(self, input->piece);
    if (is_carry)
        steps->growth += self->freed;
    bool is_free = steps->growth == longer.growth && steps->cycles == longer.cycles;
    if (!is_free && depth < DEEPEST_CHAIN &&
        compute_input(self, &longer, reader, input, depth + 1) &&
        price_of(self, &longer) <= price_of(self, steps))
        *steps = longer;
}

static bool reads_same_before(const gcn_instr *instr, const gcn_operand *input) {
    for (const gcn_operand *other = instr->operands; other < input; other++)
        if (reads_virtual(other) && other->piece == input->piece && other->count == input->count)
            return true;
    return false;
}

static bool add_node(const search *self, recipe *steps, uint32_t id, uint32_t depth) {
    if (has_node(steps, id))
        return true;
    const gcn_instr *instr = self->model->nodes.items[id].instr;
    self->model->steps += instr->num_operands;
    steps->cycles += node_cycles(self->model, id);
    FOR_EACH_OPERAND (operand, instr) {
        if (reads_virtual(operand) && !reads_same_before(instr, operand))
            add_input(self, steps, id, operand, depth);
        if (steps->growth >= self->freed)
            return false;
    }
    if (steps->count == LONGEST_RECIPE)
        return false;
    steps->nodes[steps->count++] = id;
    return true;
}

bool recipe_add(model *self, const shortage *need, recipe *steps, uint32_t id, uint32_t freed) {
    return add_node(&(search){self, need, freed}, steps, sole_writer(self, id), 0);
}

/* Whether `writer` can run between an instruction of the recipe and a reader of its result. */
static bool runs_while_live(model *self, const recipe *steps, uint32_t writer) {
    uint32_t at = self->nodes.items[writer].point;
    for (uint32_t i = 0; i < steps->count; i++)
        FOR_EACH_OPERAND (result, self->nodes.items[steps->nodes[i]].instr) {
            if (!writes_virtual(result))
                continue;
            FOR_EACH_PIECE (id, result) {
                live_range range = range_of(self, id);
                if (range_contains(range, at) || range_contains(range, at + 1))
                    return true;
            }
        }
    return false;
}

static bool input_holds(model *self, const recipe *steps, uint32_t reader, uint32_t input) {
    const node *user = &self->nodes.items[reader];
    uint32_t writer = sole_writer(self, input);
    if (writer && (self->nodes.items[writer].is_copy || node_dominates(self, writer, user->point)))
        return true;
    if (self->pieces.items[input].num_writers > MOST_WRITERS)
        return false;
    FOR_EACH_NODE (self, id, self->pieces.items[input].writers)
        if (runs_while_live(self, steps, id))
            return false;
    return true;
}

bool recipe_inputs_hold(model *self, const recipe *steps) {
    for (uint32_t i = 0; i < steps->count; i++)
        FOR_EACH_OPERAND (input, self->nodes.items[steps->nodes[i]].instr) {
            if (!reads_virtual(input))
                continue;
            FOR_EACH_PIECE (id, input)
                if (!input_holds(self, steps, steps->nodes[i], id))
                    return false;
        }
    return true;
}
