/* Carrying a move out: copying its recipe to each site, and removing what has lost its readers. */
#include "move.h"
#include "rules.h"

/* The copies for one site. A piece that bears `stamp` has been computed there, as its stand-in. */
typedef struct batch {
    model *model;
    uint32_t stamp;
    const gcn_instr *copies[LONGEST_RECIPE];
    uint32_t count;
} batch;

static void rename_operand(model *self, gcn_operand *operand, uint32_t first) {
    operand->piece = first;
    operand->vreg = gcn_function_piece_owners(self->fn)[first];
    operand->flags &= ~(GCN_REG_TYPED | GCN_REG_KILLED);
}

/* The piece that stands in for the first of a read, if all that it reads has been computed. */
static uint32_t stand_in_for(const batch *self, const gcn_operand *read) {
    uint32_t first = GCN_NONE;
    FOR_EACH_PIECE (id, read) {
        const piece *value = &self->model->pieces.items[id];
        if (value->stamp == self->stamp)
            first = value->stand_in - (id - read->piece);
        else if (value->num_writers)
            return GCN_NONE;
    }
    return first;
}

static void rename_reads(const batch *self, gcn_instr *instr, uint32_t only_vreg) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        gcn_operand *read = &instr->operands[i];
        if (!reads_virtual(read) || (only_vreg != GCN_NONE && read->vreg != only_vreg))
            continue;
        uint32_t first = stand_in_for(self, read);
        if (first != GCN_NONE)
            rename_operand(self->model, read, first);
    }
}

static void set_stand_in(const batch *self, const gcn_operand *write, uint32_t first) {
    FOR_EACH_PIECE (id, write) {
        self->model->pieces.items[id].stamp = self->stamp;
        self->model->pieces.items[id].stand_in = first + (id - write->piece);
    }
}

/* The parts of a tuple go into one new register, whose first write discards the rest. */
static void rename_write(const batch *self, gcn_operand *write) {
    model *m = self->model;
    gcn_vreg whole = *gcn_function_vreg(m->fn, write->vreg);
    uint32_t base = GCN_NONE;
    FOR_EACH_PIECE (id, &whole)
        if (m->pieces.items[id].stamp == self->stamp)
            base = m->pieces.items[id].stand_in - (id - whole.piece);
    write->flags &= ~(GCN_REG_UNDEF | GCN_REG_DEAD);
    if (base == GCN_NONE) {
        base = gcn_function_vreg(m->fn, model_add_vreg(m, write->vreg))->piece;
        write->flags |= write->count < whole.count ? GCN_REG_UNDEF : 0;
    }
    set_stand_in(self, write, base + (write->piece - whole.piece));
    rename_operand(m, write, base + (write->piece - whole.piece));
}

static void copy_node(batch *self, const gcn_instr *original, uint32_t traits) {
    if (traits & TRAIT_ALIAS) {
        uint32_t source = stand_in_for(self, &original->operands[1]);
        set_stand_in(self, original->operands,
                     source != GCN_NONE ? source : original->operands[1].piece);
        return;
    }
    gcn_instr *copy = gcn_instr_duplicate(self->model->fn, original);
    rename_reads(self, copy, GCN_NONE);
    for (uint32_t i = 0; i < copy->num_operands; i++)
        if (writes_virtual(&copy->operands[i]))
            rename_write(self, &copy->operands[i]);
    self->copies[self->count++] = copy;
}

static bool is_unread(const model *self, const gcn_instr *instr) {
    FOR_EACH_OPERAND (write, instr)
        if (writes_virtual(write))
            FOR_EACH_PIECE (id, write)
                if (self->pieces.items[id].readers)
                    return false;
    return true;
}

static void count_cycles(model *self, uint32_t id, double sign) {
    gcn_pipe pipe = traits_of(self, id) & TRAIT_VECTOR ? GCN_PIPE_VALU : GCN_PIPE_SALU;
    self->added[pipe] += sign * self->loops->frequency[block_of(self, id)] * node_cycles(self, id);
}

static void remove_if_unread(model *self, uint32_t id) {
    const gcn_instr *instr = self->nodes.items[id].instr;
    if (!instr || !is_unread(self, instr))
        return;
    count_cycles(self, id, -1);
    model_replace(self, id, NULL);
}

/* Serves the customers of one site, from `first` on, and returns the index of the next. */
static uint32_t serve_site(model *self, const move *plan, uint32_t first) {
    const customer *users = plan->customers.items;
    batch site = {.model = self, .stamp = ++self->stamp};
    for (uint32_t i = 0; i < plan->recipe.count; i++) {
        uint32_t id = plan->recipe.nodes[i];
        copy_node(&site, self->nodes.items[id].instr, traits_of(self, id));
    }
    uint32_t first_copy = self->nodes.count, next = first;
    model_insert(self, users[first].site, site.copies, site.count);
    for (; next < plan->customers.count && users[next].site == users[first].site; next++) {
        gcn_instr *reader = gcn_instr_revise(self->fn, self->nodes.items[users[next].node].instr);
        rename_reads(&site, reader, plan->vreg);
        model_replace(self, users[next].node, reader);
    }
    for (uint32_t id = first_copy; id < self->nodes.count; id++) {
        count_cycles(self, id, 1);
        remove_if_unread(self, id);
    }
    return next;
}

void move_apply(model *self, const move *plan, gcn_id_vector *changed) {
    for (uint32_t next = 0; next < plan->customers.count;)
        next = serve_site(self, plan, next);
    for (uint32_t i = plan->recipe.count; i-- > 0;)
        remove_if_unread(self, plan->recipe.nodes[i]);
    model_settle(self, changed);
}
