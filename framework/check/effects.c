/* Pairs the effects of each segment, and checks that those which conflict keep their order.
 *
 * Two effects of one shape always conflict, so the n-th of a shape can only be the n-th again.
 * Only a store may leave its segment, for a later one that is equivalent. */
#include "check/proof.h"

#include <gcnpipe/lanes.h>

static void pair_up(proof *self, uint32_t before, uint32_t after) {
    node *old = &self->before.nodes.items[before], *new = &self->after.nodes.items[after];
    old->partner = after;
    new->partner = before;
    self->match[new->rank] = old->rank;
}

static const gcn_instr *effect_at(const trace *side, uint32_t rank) {
    return side->nodes.items[side->effects.items[rank]].instr;
}

static bool has_sunk_stores(const proof *self) {
    return self->first_unpaired < self->sunk_stores.count;
}

/* The first store of its shape that is still missing from an earlier segment, or GCN_NONE. */
static uint32_t find_sunk_store(const proof *self, uint32_t after) {
    for (uint32_t i = self->first_unpaired; i < self->sunk_stores.count; i++) {
        const node *store = &self->before.nodes.items[self->sunk_stores.items[i]];
        if (store->partner == GCN_NONE &&
            same_shape(self, store->instr, self->after.nodes.items[after].instr))
            return self->sunk_stores.items[i];
    }
    return GCN_NONE;
}

static gcn_status note_missing(proof *self, uint32_t before) {
    const node *effect = &self->before.nodes.items[before];
    if (effect->role != ROLE_STORE || gcn_instr_reads_other_lanes(effect->instr))
        return explain_unmatched(self, &self->before, before);
    GCN_PUSH(self->arena, &self->sunk_stores, before);
    return GCN_OK;
}

static gcn_status match_segment(proof *self, shape_index *index, uint32_t where) {
    const uint32_t *before = self->before.effects.items, *after = self->after.effects.items;
    const segment *old = &self->before.segments.items[where];
    const segment *new = &self->after.segments.items[where];
    uint32_t was = old->first_effect, now = new->first_effect;
    for (; !has_sunk_stores(self) && was < old[1].first_effect &&
           now < new[1].first_effect &&same_shape(self, effect_at(&self->before, was),
                                                  effect_at(&self->after, now));
         was++, now++)
        pair_up(self, before[was], after[now]);
    for (uint32_t rank = old[1].first_effect; rank-- > was;)
        shape_index_add(self, index, before[rank]);
    for (; now < new[1].first_effect; now++) {
        uint32_t partner = find_sunk_store(self, after[now]);
        if (partner == GCN_NONE)
            partner = shape_index_take(self, index, after[now], NULL);
        if (partner == GCN_NONE)
            return explain_unmatched(self, &self->after, after[now]);
        pair_up(self, partner, after[now]);
    }
    for (; was < old[1].first_effect; was++)
        if (self->before.nodes.items[before[was]].partner == GCN_NONE &&
            note_missing(self, before[was]))
            return GCN_FAILED;
    while (has_sunk_stores(self) &&
           self->before.nodes.items[self->sunk_stores.items[self->first_unpaired]].partner !=
               GCN_NONE)
        self->first_unpaired++;
    return GCN_OK;
}

gcn_status check_sunk_stores(proof *self) {
    for (uint32_t i = 0; i < self->sunk_stores.count; i++) {
        const node *store = &self->before.nodes.items[self->sunk_stores.items[i]];
        if (!segments_are_equivalent(self, store->segment,
                                     self->after.nodes.items[store->partner].segment))
            return explain_unmatched(self, &self->after, store->partner);
    }
    return GCN_OK;
}

/* Whether `second` only steers the wave or its lanes, on the way to where `first` has sunk. */
static bool is_passed_branch(const proof *self, const node *first, const node *second) {
    const uint64_t flags = second->instr->opcode->flags;
    const uint64_t opaque = GCN_OP_INLINE_ASM | GCN_OP_CALL | GCN_OP_UNKNOWN;
    const bool ends_segment = self->before.segments.items[second->segment].exec_write ==
                              (uint32_t)(second - self->before.nodes.items);
    return first->role == ROLE_STORE && !(flags & opaque) &&
           ((flags & GCN_OP_BRANCH) || (ends_segment && (flags & GCN_OP_SALU))) &&
           second->segment < self->after.nodes.items[first->partner].segment;
}

static bool allows_swap(proof *self, uint32_t first, uint32_t second) {
    const node *nodes = self->before.nodes.items;
    self->crossed[0] = first;
    self->crossed[1] = second;
    return is_passed_branch(self, &nodes[first], &nodes[second]) ||
           may_swap(self, &nodes[first], &nodes[second]);
}

/* The running extremes end each search at the farthest effect that has changed sides. */
bool keeps_order(proof *self, uint32_t before, uint32_t after) {
    const uint32_t *effects = self->before.effects.items;
    uint32_t was = self->before.nodes.items[before].rank, now = self->after.nodes.items[after].rank;
    const bool repeatable = may_repeat_later(&self->before.nodes.items[before]);
    if (repeatable &&
        self->before.nodes.items[before].segment != self->after.nodes.items[after].segment)
        return true; /* the old place dominates the new one */
    for (uint32_t rank = now; !repeatable && rank-- > 0 && self->latest_until[rank] >= was;)
        if (self->match[rank] >= was && !allows_swap(self, before, effects[self->match[rank]]))
            return false;
    for (uint32_t rank = now; rank < self->after.effects.count && self->earliest_from[rank] < was;
         rank++)
        if (self->match[rank] < was && !allows_swap(self, effects[self->match[rank]], before))
            return false;
    return true;
}

static void find_extremes(proof *self) {
    uint32_t count = self->after.effects.count, latest = 0, earliest = UINT32_MAX;
    self->latest_until = GCN_NEW(self->arena, uint32_t, count);
    self->earliest_from = GCN_NEW(self->arena, uint32_t, count);
    for (uint32_t up = 0, down = count - 1; up < count; up++, down--) {
        latest = self->match[up] > latest ? self->match[up] : latest;
        earliest = self->match[down] < earliest ? self->match[down] : earliest;
        self->latest_until[up] = latest;
        self->earliest_from[down] = earliest;
    }
}

gcn_status match_effects(proof *self) {
    shape_index index = {0};
    self->match = GCN_NEW(self->arena, uint32_t, self->after.effects.count);
    /* A write to exec is an effect, so blocks that differ in their segments fail here. */
    for (uint32_t where = 1; where < trace_num_segments(&self->before); where++)
        if (match_segment(self, &index, where))
            return GCN_FAILED;
    if (has_sunk_stores(self))
        return explain_unmatched(self, &self->before,
                                 self->sunk_stores.items[self->first_unpaired]);
    find_extremes(self);
    return GCN_OK;
}
