/* Proves that two values are equal, by taking them apart until both are known.
 *
 * Both values of a goal dominate their reader, so one comes after the other. If the later one is a
 * merge, the goal must hold on each edge into it. Otherwise both must be the same computation of
 * equal inputs. A goal that comes up again inside its own proof holds by induction over time. */
#include "check/proof.h"

typedef enum claim_kind { CLAIM_OF_NODES, CLAIM_OF_VALUES, CLAIM_OF_ALL_LANES } claim_kind;

/* Records an induction hypothesis. Returns whether it is new, and so still needs its proof. */
static bool claim(proof *self, claim_kind kind, uint32_t before, uint32_t after) {
    uint64_t key = (uint64_t)kind << 62 | (uint64_t)before << 31 | after;
    uint32_t attempt = id_map_get(&self->claims, key);
    if (attempt != GCN_NONE && self->attempts.items[attempt])
        return false;
    id_map_put(&self->claims, self->arena, key, self->attempts.count - 1);
    return true;
}

static bool fail_with(proof *self, failure_reason reason) {
    self->reason = reason;
    return false;
}

static void add_goal(proof *self, goal parent, uint32_t expected, uint32_t found) {
    parent.expected = expected;
    parent.found = found;
    GCN_PUSH(self->arena, &self->goals, parent);
}

/* Looks through copies, and through the broadcast of a constant or of an undefined value. */
static uint32_t strip_copies(trace *side, uint32_t id) {
    id = value_source(side, id);
    if (side->values.items[id].kind != VALUE_BROADCAST)
        return id;
    uint32_t scalar = value_resolve(side, side->values.items[id].ref);
    return side->values.items[scalar].kind <= VALUE_CONSTANT ? scalar : id;
}

/* Lanes that wait */

static bool runs_whole_wave(const proof *self, uint32_t where) {
    return where < self->lanes.first_wait && self->before.segments.items[where].whole_wave;
}

/* Whether each lane that is active in `narrow` is so in `wide`. */
static bool lanes_cover(const proof *self, uint32_t wide, uint32_t narrow) {
    if (runs_whole_wave(self, wide) || runs_whole_wave(self, narrow))
        return runs_whole_wave(self, wide);
    gcn_ids waits = self->lanes.waits[wide];
    for (uint32_t i = 0; i < waits.count; i++)
        if (!lane_flow_waits_through(&self->lanes, waits.items[i], narrow))
            return false;
    return true;
}

/* Whether `expected` itself has come through a segment with no more lanes than `where`. */
static bool needs_no_more_than(proof *self, uint32_t expected, uint32_t where) {
    for (;;) {
        value step = self->before.values.items[value_resolve(&self->before, expected)];
        if (lanes_cover(self, where, step.segment))
            return true;
        if (step.kind != VALUE_COPY)
            return false;
        expected = step.ref;
    }
}

/* A reader of other lanes relies on those that were active wherever its input has passed. */
static bool keeps_lanes(proof *self, uint32_t expected, uint32_t found) {
    for (;;) {
        value step = self->after.values.items[value_resolve(&self->after, found)];
        bool masks =
            step.kind == VALUE_COPY || step.kind == VALUE_RESULT || step.kind == VALUE_BROADCAST;
        if (masks && !needs_no_more_than(self, expected, step.segment))
            return false;
        if (step.kind != VALUE_COPY)
            return true;
        found = step.ref;
    }
}

/* A lane reads a scalar in one segment or in another. Between the two it must not wait outside a
 * loop that goes on changing the scalar. */
static bool scalar_is_unchanged(proof *self, goal inputs, uint32_t before, uint32_t after) {
    bool sunk = flow_dominates(self->lanes.graph, before, after);
    trace *earlier = sunk ? &self->before : &self->after;
    uint32_t scalar = value_resolve(earlier, sunk ? inputs.expected : inputs.found);
    gcn_ids waits = self->lanes.waits[earlier->values.items[scalar].segment];
    for (uint32_t i = 0; !earlier->values.items[scalar].vector && i < waits.count; i++)
        if (lane_flow_waits_through(&self->lanes, waits.items[i], sunk ? before : after) &&
            !lane_flow_waits_through(&self->lanes, waits.items[i], sunk ? after : before))
            return false;
    return true;
}

/* Nodes */

/* Whether an instruction can take a value from a lane that exec has off. DPP and the permutes of
 * the LDS unit cannot. An MFMA is meant to run with all lanes on: LLVM copies and spills its inputs
 * under exec, so no program can rely on their inactive lanes. */
static bool reads_inactive_lanes(const proof *self, const node *reader) {
    const gcn_instr *instr = reader->instr;
    const uint64_t flags = instr->opcode->flags;
    const uint64_t wide = GCN_OP_CROSS_LANE | GCN_OP_WHOLE_WAVE | GCN_OP_UNKNOWN;
    if (!runs_whole_wave(self, reader->segment) &&
        (!(flags & wide) || (flags & (GCN_OP_DPP | GCN_OP_DS | GCN_OP_MFMA)) ||
         reader->selects_active_lane))
        return false;
    return !has_role(instr, OPCODE_READ_FIRST_LANE) && gcn_instr_hidden_read(instr) == GCN_NONE;
}

/* Whether some path brings `expected` from where the lanes of a wait were still on. If none does,
 * those lanes hold nothing that a program may rely on. */
static bool predates_wait(proof *self, uint32_t expected, uint32_t wait) {
    enum { MOST_VALUES = 64 };
    uint32_t values[MOST_VALUES] = {value_resolve(&self->before, expected)}, count = 1;
    for (uint32_t i = 0; i < count; i++) {
        value made = self->before.values.items[values[i]];
        if (made.kind > VALUE_CLOBBERED &&
            !lane_flow_waits_through(&self->lanes, wait, made.segment))
            return true;
        gcn_ids predecessors = self->lanes.graph->predecessors[made.segment];
        for (uint32_t k = 0; made.kind == VALUE_MERGE && k < predecessors.count; k++) {
            uint32_t brought = value_leaving(&self->before, made.ref, predecessors.items[k]),
                     at = 0;
            while (at < count && values[at] != brought)
                at++;
            if (at == MOST_VALUES)
                return true;
            values[at] = brought;
            count += at == count;
        }
    }
    return false;
}

/* A waiting lane shows its reader what the register held when the wait began. */
static void add_waiting_lanes(proof *self, goal *input, uint32_t where, uint32_t expected_location,
                              uint32_t found_location) {
    if (!self->before.locations.items[expected_location].vector)
        return;
    uint32_t source = value_resolve(&self->before, input->expected);
    if (runs_whole_wave(self, where) ||
        runs_whole_wave(self, self->before.values.items[source].segment)) {
        input->lanes = EVERY_LANE;
        return;
    }
    goal waiting = *input;
    gcn_ids waits = self->lanes.waits[where];
    for (uint32_t i = 0; i < waits.count; i++) {
        waiting.via = waits.items[i];
        if (predates_wait(self, source, waiting.via))
            add_goal(self, waiting, value_leaving(&self->before, expected_location, waiting.via),
                     value_leaving(&self->after, found_location, waiting.via));
    }
}

/* Whether a vector instruction takes one bit per lane from the operand: a carry or a selector. */
static bool is_lane_selector(const gcn_target *target, const gcn_instr *instr, uint32_t index) {
    const gcn_opcode *opcode = instr->opcode;
    const gcn_operand *operand = &instr->operands[index];
    if (!(opcode->flags & GCN_OP_VALU) || operand->count != 2)
        return false;
    if (index >= opcode->num_operands)
        return operand->piece == target->vcc.first;
    const gcn_class *allowed = opcode->operands[index].reg_class;
    return allowed && allowed->banks == GCN_BANK_BIT(GCN_SGPR);
}

static bool is_computed_in(trace *side, uint32_t id, uint32_t where) {
    value computed = side->values.items[value_resolve(side, id)];
    return computed.kind == VALUE_RESULT && computed.segment == where;
}

/* The goal of one input of a vector computation that has moved. */
static bool adapt_to_move(proof *self, goal *input, const node *before, const node *after,
                          uint32_t operand) {
    if (is_lane_selector(self->before.target, before->instr, operand) &&
        is_computed_in(&self->before, input->expected, before->segment) &&
        is_computed_in(&self->after, input->found, after->segment)) {
        input->lanes = OWN_BIT;
        return true;
    }
    return scalar_is_unchanged(self, *input, before->segment, after->segment);
}

/* The commonest goal by far, which is answered without being queued. */
static bool is_known_result(const proof *self, goal input) {
    const value *expected = &self->before.values.items[input.expected];
    const value *found = &self->after.values.items[input.found];
    if (expected->kind != VALUE_RESULT || found->kind != VALUE_RESULT ||
        expected->segment != found->segment)
        return false;
    const node *producer = &self->after.nodes.items[found->ref];
    return producer->partner == expected->ref && !producer->only_low_half &&
           input.found - producer->results ==
               input.expected - self->before.nodes.items[expected->ref].results;
}

static bool add_input_goals(proof *self, pairing pair, bool per_lane) {
    const node *before = &self->before.nodes.items[pair.before],
               *after = &self->after.nodes.items[pair.after];
    bool moved = per_lane && before->segment != after->segment;
    bool wide = reads_inactive_lanes(self, before);
    uint32_t next = 0, id = self->pairings.count;
    GCN_PUSH(self->arena, &self->pairings, pair);
    for (uint32_t i = 0; i < before->instr->num_operands; i++) {
        const gcn_operand *old = &before->instr->operands[i], *new = &after->instr->operands[i];
        for (uint32_t k = 0; k < inputs_of_operand(self->before.target, old); k++, next++) {
            const uint32_t was = next - k + selected_piece(before->instr, i, k);
            const uint32_t now = next - k + selected_piece(after->instr, i, k);
            goal input = {self->before.inputs.items[before->inputs + was],
                          self->after.inputs.items[after->inputs + now],
                          id,
                          now,
                          GCN_NONE,
                          OWN_LANE};
            if (pair.only_low_half && k == 1)
                continue;
            if (moved && !adapt_to_move(self, &input, before, after, i))
                return fail_with(self, SCALAR_CHANGED);
            if (is_known_result(self, input))
                continue;
            if (wide)
                add_waiting_lanes(self, &input, before->segment, old->piece + k, new->piece + k);
            const uint32_t *inputs = self->before.inputs.items + before->inputs + next - k;
            bool is_padding = is_effect(before->role) && may_be_padding(self, before, i, inputs, k);
            GCN_PUSH(self->arena, is_padding ? &self->padding : &self->goals, input);
        }
    }
    return true;
}

static bool reads_lanes(const trace *side, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->count && (side->locations.items[operand->piece].vector ||
                               is_implicit_exec(side->target, operand)))
            return true;
    }
    return false;
}

static bool may_move(proof *self, const node *before, const node *after, bool per_lane) {
    if (!may_repeat_later(before) || after->role != before->role)
        return false;
    if (may_fault(&self->before, before) &&
        !flow_dominates(self->before.graphs[per_lane], before->segment, after->segment))
        return false;
    if (!per_lane)
        return !reads_lanes(&self->before, before->instr) ||
               segments_are_equivalent(self, before->segment, after->segment);
    return !runs_whole_wave(self, before->segment) && !runs_whole_wave(self, after->segment);
}

/* `per_lane`: only a lane's own part of the result is wanted. */
static bool pair_nodes(proof *self, pairing pair, bool per_lane) {
    node *before = &self->before.nodes.items[pair.before],
         *after = &self->after.nodes.items[pair.after];
    bool known = after->partner == pair.before;
    if (!known && (is_effect(before->role) || is_effect(after->role) ||
                   !same_shape(self, before->instr, after->instr)))
        return fail_with(self, OTHER_VALUE);
    if (before->segment != after->segment && !may_move(self, before, after, per_lane))
        return fail_with(self, OTHER_SEGMENT);
    if (known && (pair.only_low_half || !after->only_low_half))
        return true;
    bool is_first = known || after->partner == GCN_NONE;
    pair.only_low_half &= is_first;
    if (!is_first && !claim(self, CLAIM_OF_NODES, pair.before, pair.after))
        return true;
    if ((before->role == ROLE_LOAD || before->role == ROLE_RAISING) &&
        !keeps_order(self, pair.before, pair.after))
        return fail_with(self, ACCESS_REORDERED);
    if (is_first) {
        after->partner = pair.before;
        after->only_low_half = pair.only_low_half;
    }
    if (before->partner == GCN_NONE)
        before->partner = pair.after;
    return add_input_goals(self, pair, per_lane);
}

/* Values */

static void split_at_merge(proof *self, goal whole, value expected, value found, uint32_t time) {
    bool splits_expected =
        expected.kind == VALUE_MERGE && value_def_time(&self->before, expected) == time;
    bool splits_found = found.kind == VALUE_MERGE && value_def_time(&self->after, found) == time;
    value merge = splits_expected ? expected : found;
    bool waited = whole.via != GCN_NONE && whole.via >= self->lanes.first_wait;
    gcn_ids predecessors = self->before.graphs[merge.vector]->predecessors[merge.segment];
    for (uint32_t i = 0; i < predecessors.count; i++) {
        uint32_t from = predecessors.items[i];
        whole.via = waited ? whole.via : from;
        add_goal(self, whole,
                 splits_expected ? value_leaving(&self->before, expected.ref, from)
                                 : whole.expected,
                 splits_found ? value_leaving(&self->after, found.ref, from) : whole.found);
    }
}

/* A computation after a merge can only equal it if all paths bring the merge one value. */
static bool bypass_merge(proof *self, goal whole, uint32_t expected, uint32_t found) {
    uint32_t older_expected = value_behind_merges(&self->before, expected);
    uint32_t older_found = value_behind_merges(&self->after, found);
    if (older_expected == expected && older_found == found)
        return fail_with(self, OTHER_VALUE);
    add_goal(self, whole, older_expected, older_found);
    return true;
}

static bool prove_merge(proof *self, goal whole, uint32_t expected_id, uint32_t found_id) {
    value expected = self->before.values.items[expected_id],
          found = self->after.values.items[found_id];
    bool fresh = whole.lanes == EVERY_LANE
                     ? claim(self, CLAIM_OF_ALL_LANES, whole.expected, whole.found)
                     : claim(self, CLAIM_OF_VALUES, expected_id, found_id);
    if (!fresh)
        return true;
    uint32_t expected_time = value_def_time(&self->before, expected),
             found_time = value_def_time(&self->after, found);
    uint32_t time = expected_time > found_time ? expected_time : found_time;
    if (time % 2)
        return bypass_merge(self, whole, expected_id, found_id);
    split_at_merge(self, whole, expected, found, time);
    return true;
}

static bool reduce_to_scalars(proof *self, goal whole, uint32_t expected, uint32_t found) {
    whole.lanes = OWN_LANE;
    add_goal(self, whole, expected, found);
    return true;
}

static bool prove_broadcast(proof *self, goal whole, value expected, value found) {
    goal scalars = {.expected = expected.ref, .found = found.ref};
    if (expected.segment != found.segment &&
        !scalar_is_unchanged(self, scalars, expected.segment, found.segment))
        return fail_with(self, SCALAR_CHANGED);
    return reduce_to_scalars(self, whole, expected.ref, found.ref);
}

static bool prove_result(proof *self, goal whole, uint32_t expected_id, uint32_t found_id) {
    value expected = self->before.values.items[expected_id],
          found = self->after.values.items[found_id];
    const node *producer = &self->before.nodes.items[expected.ref];
    uint32_t index = expected_id - producer->results;
    if (index != found_id - self->after.nodes.items[found.ref].results)
        return fail_with(self, OTHER_VALUE);
    pairing pair = {expected.ref, found.ref, whole,
                    index == 0 && has_role(producer->instr, OPCODE_CARRIES_UP)};
    return pair_nodes(self, pair, expected.vector || whole.lanes == OWN_BIT);
}

static bool prove_same_kind(proof *self, goal whole, uint32_t expected_id, uint32_t found_id) {
    value expected = self->before.values.items[expected_id],
          found = self->after.values.items[found_id];
    switch (expected.kind) {
    case VALUE_RESULT:
        return prove_result(self, whole, expected_id, found_id);
    case VALUE_BROADCAST:
        return prove_broadcast(self, whole, expected, found);
    case VALUE_OVERWRITTEN:
        if (expected.segment != found.segment)
            return fail_with(self, OTHER_VALUE);
        add_goal(self, whole, value_entering(&self->before, expected.ref, expected.segment),
                 value_entering(&self->after, found.ref, found.segment));
        return true;
    default:
        return expected.ref == found.ref || fail_with(self, OTHER_VALUE);
    }
}

static bool prove_goal(proof *self, goal whole) {
    uint32_t expected_id = strip_copies(&self->before, whole.expected),
             found_id = strip_copies(&self->after, whole.found);
    value expected = self->before.values.items[expected_id],
          found = self->after.values.items[found_id];
    if (expected.kind <= VALUE_CLOBBERED)
        return true;
    if (expected.vector != found.vector && expected.kind > VALUE_CONSTANT &&
        found.kind > VALUE_CONSTANT)
        return fail_with(self, OTHER_VALUE);
    if (whole.lanes == EVERY_LANE && !keeps_lanes(self, whole.expected, whole.found))
        return fail_with(self, LANES_LOST);
    if (expected.kind == VALUE_MERGE || found.kind == VALUE_MERGE)
        return prove_merge(self, whole, expected_id, found_id);
    if (expected.kind == VALUE_CONSTANT && found.kind == VALUE_BROADCAST)
        return reduce_to_scalars(self, whole, expected_id, found.ref);
    if (expected.kind == VALUE_BROADCAST && found.kind == VALUE_CONSTANT)
        return reduce_to_scalars(self, whole, expected.ref, found_id);
    if (expected.kind != found.kind)
        return fail_with(self, OTHER_VALUE);
    return prove_same_kind(self, whole, expected_id, found_id);
}

static bool prove_goals(proof *self) {
    while (self->goals.count) {
        goal next = self->goals.items[--self->goals.count];
        if (!prove_goal(self, next)) {
            self->failed = next;
            self->goals.count = 0;
            return false;
        }
    }
    return true;
}

bool prove_effect(proof *self, uint32_t after) {
    pairing pair = {self->after.nodes.items[after].partner, after, {.expected = GCN_NONE}, false};
    return add_input_goals(self, pair, false) && prove_goals(self);
}

/* Takes back what the last attempt has claimed, from pairing `first` on. */
static bool retract(proof *self, uint32_t first) {
    self->attempts.items[self->attempts.count - 1] = false;
    for (uint32_t i = first; i < self->pairings.count; i++) {
        node *old = &self->before.nodes.items[self->pairings.items[i].before];
        node *new = &self->after.nodes.items[self->pairings.items[i].after];
        if (old->partner == self->pairings.items[i].after)
            old->partner = GCN_NONE;
        if (new->partner == self->pairings.items[i].before)
            new->partner = GCN_NONE;
    }
    return false;
}

bool try_goal(proof *self, goal wanted) {
    uint32_t first = self->pairings.count;
    GCN_PUSH(self->arena, &self->attempts, true);
    GCN_PUSH(self->arena, &self->goals, wanted);
    return prove_goals(self) || retract(self, first);
}

bool try_nodes(proof *self, uint32_t before, uint32_t after) {
    uint32_t first = self->pairings.count;
    GCN_PUSH(self->arena, &self->attempts, true);
    self->failed = (goal){.expected = GCN_NONE};
    bool paired = pair_nodes(self, (pairing){before, after, self->failed, false}, false);
    return (paired && prove_goals(self)) || retract(self, first);
}
