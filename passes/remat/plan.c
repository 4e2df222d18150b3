/* Planning to free one register: which uses get copies, where those go, and what they cost. */
#include "plan.h"
#include "legality.h"

#include <stdlib.h>

/* A slot, with the position of its block in reverse post-order. */
typedef struct rpo_slot {
    uint32_t position, slot;
} rpo_slot;

/* The earliest slot that control can reach from `slot` without passing `def`: the slot itself, or
 * the header of the outermost loop around it that does not hold `def`. Uses from there on keep the
 * value live at `slot`. Reverse post-order may take in others too, which only costs copies. */
static rpo_slot earliest_reachable(const draft *self, uint32_t slot, uint32_t def) {
    const gcn_loops *loops = self->loops;
    uint32_t block = block_at(self, slot);
    rpo_slot from = {self->cfg->position[block], slot};
    for (uint32_t loop = loops->innermost[block];
         loop != GCN_NONE && !gcn_loop_contains(loops, loop, block_of(self, def));
         loop = loops->loops[loop].parent)
        from = (rpo_slot){self->cfg->position[loops->loops[loop].header], 0};
    return from;
}

static bool comes_after(const draft *self, uint32_t user, rpo_slot from) {
    uint32_t position = self->cfg->position[block_of(self, user)];
    return position != from.position ? position > from.position
                                     : slot_after(self, user) > from.slot;
}

static int by_slot(const void *left, const void *right) {
    const late_use *a = left, *b = right;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void sort_uses(remat_plan *plan) {
    late_use *list = plan->uses.items;
    if (plan->uses.count < 2)
        return;
    qsort(list, plan->uses.count, sizeof *list, by_slot);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < plan->uses.count; i++)
        if (list[i].node != list[kept - 1].node)
            list[kept++] = list[i];
    plan->uses.count = kept;
}

/* Returns whether these are all uses of the register's pure pieces, so that the original can go. */
static bool find_late_uses(draft *self, const excess *at, remat_plan *plan) {
    bool all = true;
    GCN_FOR_EACH_PIECE (piece, gcn_function_vreg(self->fn, plan->vreg)) {
        const uint32_t def = pure_def(self, piece);
        if (def == GCN_NONE)
            continue;
        if (!is_live_at(self, piece, at->slot)) {
            all &= !self->pieces.items[piece].uses.count;
            continue;
        }
        plan->freed++;
        const rpo_slot from = earliest_reachable(self, at->slot, def);
        FOR_EACH_NODE (user, self->pieces.items[piece].uses) {
            if (comes_after(self, user, from))
                GCN_PUSH(self->arena, &plan->uses, (late_use){user, slot_of(self, user), 0});
            else
                all = false;
            self->steps++;
        }
    }
    sort_uses(plan);
    return all;
}

/* Extends the chain by what one use reads of the register. */
static bool extend_chain(draft *self, const excess *at, remat_plan *plan, const late_use *user) {
    const gcn_instr *instr = instr_of(self, user->node);
    GCN_FOR_EACH_OPERAND (read, instr) {
        if (!read->count || read->vreg != plan->vreg)
            continue;
        GCN_FOR_EACH_PIECE (id, read) {
            uint32_t def = sole_def(self, id);
            if (!is_defined(self, id))
                continue;
            if (def == GCN_NONE || !copy_serves(self, def, user->node, read) ||
                !node_dominates(self, def, user->slot) ||
                !chain_add(self, at, &plan->chain, id, plan->freed))
                return false;
        }
    }
    return true;
}

static uint32_t traits_of_chain(draft *self, const chain *steps) {
    uint32_t traits = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        traits |= traits_of(self, steps->nodes[i]);
    return traits;
}

/* Nothing may go inside a bundle, or after a terminator. */
static bool may_insert_at(const draft *self, uint32_t slot) {
    const gcn_instr *next = self->numbering->slots[slot].instr;
    const gcn_instr *previous = slot ? self->numbering->slots[slot - 1].instr : NULL;
    return !(next && (next->flags & GCN_INSTR_BUNDLED)) &&
           !(previous && (previous->opcode->flags & GCN_OP_TERMINATOR));
}

/* The last slot, from `slot` back to `first`, at which the chain can go; or GCN_NONE. */
static uint32_t last_slot_for(draft *self, const chain *steps, uint32_t first, uint32_t slot) {
    bool writes_scc = traits_of_chain(self, steps) & TRAIT_WRITES_SCC;
    while (!may_insert_at(self, slot) || (writes_scc && self->is_scc_live[slot])) {
        if (slot-- <= first)
            return GCN_NONE;
        self->steps++;
    }
    for (uint32_t i = 0; i < steps->count; i++)
        if (!node_dominates(self, steps->nodes[i], slot) ||
            !may_copy_to(self, steps->nodes[i], slot))
            return GCN_NONE;
    return slot < first ? GCN_NONE : slot;
}

/* How many instructions of each wave it takes to hide the latency of the chain's vector loads. */
static uint32_t load_distance(const draft *self, const chain *steps) {
    uint32_t latency = 0;
    for (uint32_t i = 0; i < steps->count; i++) {
        const gcn_opcode *opcode = instr_of(self, steps->nodes[i])->opcode;
        latency += opcode->flags & GCN_OP_VMEM ? opcode->latency : 0;
    }
    return latency / (self->target->issue_cycles * self->fewest_waves);
}

/* Uses under one exec mask share a copy, unless the excess lies between them. A load that is to
 * be in time starts at a distance from its use, and a value that is needed sooner is left alone. */
static bool place_copies(draft *self, const excess *at, remat_plan *plan) {
    const uint32_t distance =
        at->is_required || self->loads != LOADS_IN_TIME ? 0 : load_distance(self, &plan->chain);
    uint32_t previous = GCN_NONE;
    for (uint32_t i = 0; i < plan->uses.count; i++) {
        late_use *user = &plan->uses.items[i];
        uint32_t first = self->scopes->segment_start[user->slot];
        const uint32_t last = user->slot > first + distance ? user->slot - distance : first;
        if (slot_after(self, user->node) > at->slot && first <= at->slot)
            first = at->slot + 1 + distance;
        if (previous == GCN_NONE || previous < first)
            previous = last_slot_for(self, &plan->chain, first, last);
        self->has_refused_load |= previous == GCN_NONE && distance;
        if (previous == GCN_NONE)
            return false;
        user->copy_slot = previous;
    }
    return true;
}

static void count_cycles(draft *self, const excess *at, remat_plan *plan, bool replaces_original) {
    const double *frequency = self->loops->frequency;
    double runs = 0;
    for (uint32_t i = 0; i < plan->uses.count; i++) {
        uint32_t copy_slot = plan->uses.items[i].copy_slot;
        if (i && copy_slot == plan->uses.items[i - 1].copy_slot)
            continue;
        runs += frequency[block_at(self, copy_slot)];
        plan->copies++;
    }
    uint32_t root = plan->chain.nodes[plan->chain.count - 1];
    double original_runs = frequency[block_of(self, root)];
    plan->cycles = runs * plan->chain.cycles -
                   (replaces_original ? original_runs * node_cycles(self, root) : 0);
    double traffic = self->target->issue_cycles + (at->bank == GCN_VGPR ? self->scratch_cycles : 0);
    plan->spill_cycles = (runs + original_runs) * traffic * (plan->freed - plan->chain.growth);
}

bool plan_remat(draft *self, const excess *at, uint32_t vreg, remat_plan *plan) {
    *plan = (remat_plan){.vreg = vreg, .uses = plan->uses};
    plan->uses.count = 0;
    bool replaces_original = find_late_uses(self, at, plan);
    for (uint32_t i = 0; i < plan->uses.count; i++)
        if (!extend_chain(self, at, plan, &plan->uses.items[i]))
            return false;
    if (!plan->chain.count || !place_copies(self, at, plan) ||
        !chain_inputs_hold(self, &plan->chain))
        return false;
    count_cycles(self, at, plan, replaces_original);
    return true;
}
