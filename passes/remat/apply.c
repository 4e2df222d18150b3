/* Carrying a plan out: copying its chain ahead of the uses, and erasing what is then unused. */
#include "legality.h"
#include "plan.h"

#include <assert.h>

/* The copies for one slot. Each piece that they compute has `renamed_in` equal to `id`, and its
 * `new_name` is the piece that holds its value from there on. */
typedef struct renaming {
    draft *code;
    uint32_t id;
    const gcn_instr *copies[LONGEST_CHAIN];
    uint32_t count;
} renaming;

static void rename_operand(draft *self, gcn_operand *operand, uint32_t first) {
    operand->piece = first;
    operand->vreg = gcn_function_piece_owners(self->fn)[first];
    operand->flags &= ~(GCN_REG_TYPED | GCN_REG_KILLED);
}

/* The new name of the first piece of a use; GCN_NONE unless all that it reads has been computed. */
static uint32_t new_name_of(const renaming *self, const gcn_operand *read) {
    uint32_t first = GCN_NONE;
    GCN_FOR_EACH_PIECE (id, read) {
        const piece_state *value = &self->code->pieces.items[id];
        if (value->renamed_in == self->id)
            first = value->new_name - (id - read->piece);
        else if (value->defs.count)
            return GCN_NONE;
    }
    return first;
}

static void rename_reads(const renaming *self, gcn_instr *instr, uint32_t only_vreg) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        gcn_operand *read = &instr->operands[i];
        if (!reads_virtual(read) || (only_vreg != GCN_NONE && read->vreg != only_vreg))
            continue;
        uint32_t first = new_name_of(self, read);
        if (first != GCN_NONE)
            rename_operand(self->code, read, first);
    }
}

static void set_new_name(const renaming *self, const gcn_operand *write, uint32_t first) {
    GCN_FOR_EACH_PIECE (id, write) {
        self->code->pieces.items[id].renamed_in = self->id;
        self->code->pieces.items[id].new_name = first + (id - write->piece);
    }
}

/* The parts of a tuple go into one new register, whose first write discards the rest. */
static void rename_write(const renaming *self, gcn_operand *write) {
    draft *code = self->code;
    gcn_vreg whole = *gcn_function_vreg(code->fn, write->vreg);
    uint32_t base = GCN_NONE;
    GCN_FOR_EACH_PIECE (id, &whole)
        if (code->pieces.items[id].renamed_in == self->id)
            base = code->pieces.items[id].new_name - (id - whole.piece);
    write->flags &= ~(GCN_REG_UNDEF | GCN_REG_DEAD);
    if (base == GCN_NONE) {
        base = gcn_function_vreg(code->fn, draft_add_vreg(code, write->vreg))->piece;
        write->flags |= write->count < whole.count ? GCN_REG_UNDEF : 0;
    }
    set_new_name(self, write, base + (write->piece - whole.piece));
    rename_operand(code, write, base + (write->piece - whole.piece));
}

static void copy_node(renaming *self, const gcn_instr *original, uint32_t traits) {
    if (traits & TRAIT_ALIAS) {
        uint32_t source = new_name_of(self, &original->operands[1]);
        set_new_name(self, original->operands,
                     source != GCN_NONE ? source : original->operands[1].piece);
        return;
    }
    gcn_instr *copy = gcn_instr_duplicate(self->code->fn, original);
    rename_reads(self, copy, GCN_NONE);
    for (uint32_t i = 0; i < copy->num_operands; i++)
        if (writes_virtual(&copy->operands[i]))
            rename_write(self, &copy->operands[i]);
    self->copies[self->count++] = copy;
}

static bool is_unused(const draft *self, const gcn_instr *instr) {
    GCN_FOR_EACH_OPERAND (write, instr)
        if (writes_virtual(write))
            GCN_FOR_EACH_PIECE (id, write)
                if (self->pieces.items[id].uses.count)
                    return false;
    return true;
}

static void count_cycles(draft *self, uint32_t id, double sign) {
    const double runs = sign * self->loops->frequency[block_of(self, id)];
    const double waiting = node_waiting(self, id);
    gcn_pipe pipe = traits_of(self, id) & TRAIT_VECTOR ? GCN_PIPE_VALU : GCN_PIPE_SALU;
    if (instr_of(self, id)->opcode->flags & GCN_OP_VMEM)
        pipe = GCN_PIPE_VMEM;
    self->has_copied_load |= pipe == GCN_PIPE_VMEM;
    self->added.busy[pipe] += runs * (node_cycles(self, id) - waiting);
    self->added.waiting += runs * waiting;
}

static void erase_if_unused(draft *self, uint32_t id) {
    const gcn_instr *instr = instr_of(self, id);
    if (!instr || !is_unused(self, instr))
        return;
    count_cycles(self, id, -1);
    draft_replace(self, id, NULL);
}

/* Makes the copy for the uses that share one with number `first`, and returns the next number. */
static uint32_t insert_copy(draft *self, const remat_plan *plan, uint32_t first) {
    const late_use *uses = plan->uses.items;
    renaming names = {.code = self, .id = ++self->renamings};
    for (uint32_t i = 0; i < plan->chain.count; i++) {
        uint32_t id = plan->chain.nodes[i];
        copy_node(&names, instr_of(self, id), traits_of(self, id));
    }
    uint32_t first_copy = self->nodes.count, next = first;
    draft_insert(self, uses[first].copy_slot, names.copies, names.count);
    for (; next < plan->uses.count && uses[next].copy_slot == uses[first].copy_slot; next++) {
        assert(uses[next].copy_slot <= uses[next].slot);
        gcn_instr *user = gcn_instr_revise(self->fn, instr_of(self, uses[next].node));
        rename_reads(&names, user, plan->vreg);
        draft_replace(self, uses[next].node, user);
    }
    for (uint32_t id = first_copy; id < self->nodes.count; id++) {
        count_cycles(self, id, 1);
        erase_if_unused(self, id);
    }
    return next;
}

void apply_plan(draft *self, const remat_plan *plan, gcn_id_vector *changed) {
    for (uint32_t next = 0; next < plan->uses.count;)
        next = insert_copy(self, plan, next);
    for (uint32_t i = plan->chain.count; i-- > 0;)
        erase_if_unused(self, plan->chain.nodes[i]);
    draft_update_pressure(self, changed);
}
