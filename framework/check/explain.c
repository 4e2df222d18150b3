/* Puts a failed proof into words: the block, the instruction, and the two values. */
#include "check/proof.h"

static uint32_t block_number(const proof *self, uint32_t vertex) {
    if (vertex >= trace_num_segments(&self->before))
        vertex = self->lanes.origins.items[vertex - self->lanes.first_wait];
    return gcn_function_block(self->before.fn, self->before.segments.items[vertex].block)->number;
}

static const char *quote(const trace *side, uint32_t id) {
    return quote_instr(side->fn, side->nodes.items[id].instr, side->arena);
}

static const char *result_name(const trace *side, const node *producer, uint32_t index) {
    for (uint32_t i = 0;; i++) {
        const gcn_operand *operand = &producer->instr->operands[i];
        if (!gcn_operand_writes(operand) || is_marker(side->target, producer->instr, operand))
            continue;
        if (index < operand->count)
            return location_name(side, operand->piece + index);
        index -= operand->count;
    }
}

static const char *input_name(const trace *side, const node *reader, uint32_t index) {
    for (const gcn_operand *operand = reader->instr->operands;; operand++) {
        if (index < inputs_of_operand(side->target, operand))
            return location_name(side, operand->piece + index);
        index -= inputs_of_operand(side->target, operand);
    }
}

static const char *describe(const proof *self, trace *side, uint32_t id) {
    id = value_source(side, id);
    value item = side->values.items[id];
    uint32_t block = block_number(self, item.segment);
    switch (item.kind) {
    case VALUE_CLOBBERED:
        return "what a call or a write to another lane or register has clobbered";
    case VALUE_CONSTANT:
        return gcn_arena_format(self->arena, "the constant %d", (int32_t)item.ref);
    case VALUE_ENTRY:
        return gcn_arena_format(self->arena, "what %s held on entry",
                                location_name(side, item.ref));
    case VALUE_WAVE_OFFSET:
        return "the wave's offset in LDS";
    case VALUE_RESULT:
        return gcn_arena_format(self->arena, "%s of '%s' in bb.%u",
                                result_name(side, &side->nodes.items[item.ref],
                                            id - side->nodes.items[item.ref].results),
                                quote(side, item.ref), block);
    case VALUE_BROADCAST:
        return describe(self, side, item.ref);
    case VALUE_MERGE:
        return gcn_arena_format(self->arena, "what the paths into bb.%u bring in %s", block,
                                location_name(side, item.ref));
    case VALUE_OVERWRITTEN:
        return gcn_arena_format(self->arena, "%s after whole-wave code has written it",
                                location_name(side, item.ref));
    default:
        return "an undefined value";
    }
}

static uint32_t earlier_lookalikes(const trace *side, uint32_t id) {
    const node *subject = &side->nodes.items[id];
    uint64_t shape = shape_hash(subject->instr);
    uint32_t count = 0;
    for (uint32_t i = side->segments.items[subject->segment].first_node; i < id; i++)
        count += shape_hash(side->nodes.items[i].instr) == shape;
    return count;
}

/* A guess at whether a pairing is of an instruction with itself. It only chooses whom to blame. */
static bool is_same_instruction(const proof *self, const pairing *pair) {
    const node *before = &self->before.nodes.items[pair->before],
               *after = &self->after.nodes.items[pair->after];
    if (shares_ids(self))
        return before->instr->origin == after->instr->origin;
    const gcn_operand *old = before->instr->operands, *new = after->instr->operands;
    if (before->instr->num_operands && old->vreg != GCN_NONE &&
        new->vreg != GCN_NONE &&gcn_function_vreg(self->before.fn, old->vreg)->number ==
            gcn_function_vreg(self->after.fn, new->vreg)->number)
        return true;
    return before->segment != after->segment || earlier_lookalikes(&self->before, pair->before) ==
                                                    earlier_lookalikes(&self->after, pair->after);
}

/* A wrong register may hold the result of a similar instruction, and the proof then fails further
 * down. The fault is at the first such step from the effect. */
static void move_blame_up(proof *self) {
    enum { STEPS = 256 };
    goal step = self->failed;
    for (uint32_t i = 0; i < STEPS && step.pairing != GCN_NONE; i++) {
        const pairing *pair = &self->pairings.items[step.pairing];
        step = pair->cause;
        if (step.expected == GCN_NONE)
            return;
        if (!is_same_instruction(self, pair)) {
            self->failed = step;
            self->reason = OTHER_VALUE;
        }
    }
}

static const char *circumstance(const proof *self, uint32_t via) {
    if (via == GCN_NONE)
        return "";
    return gcn_arena_format(self->arena,
                            via < self->lanes.first_wait ? " on the path through bb.%u"
                                                         : " in the lanes that bb.%u turns off",
                            block_number(self, via));
}

static const char *const remarks[] = {
    [OTHER_VALUE] = "",
    [OTHER_SEGMENT] = "; that instruction may not leave its block or cross a write to exec",
    [LANES_LOST] = "; it reads inactive lanes too, which a copy or definition under a narrower "
                   "exec has left out",
    [SCALAR_CHANGED] = "; a scalar input goes on changing after a lane has left its loop",
};

gcn_status explain_failed_goal(proof *self, uint32_t where) {
    if (self->reason == ACCESS_REORDERED && self->failed.expected == GCN_NONE)
        return explain_reordering(self);
    move_blame_up(self);
    if (self->reason == ACCESS_REORDERED)
        return explain_reordering(self);
    goal failed = self->failed;
    const char *found = describe(self, &self->after, failed.found);
    const char *expected = describe(self, &self->before, failed.expected);
    if (failed.pairing == GCN_NONE)
        return gcn_function_fail(
            self->subject, NULL,
            "bb.%u returns without restoring the callee-saved %s: expected %s, but found %s",
            block_number(self, where), location_name(&self->after, failed.input), expected, found);
    uint32_t id = self->pairings.items[failed.pairing].after;
    const node *reader = &self->after.nodes.items[id];
    return gcn_function_fail(self->subject, reader->instr,
                             "bb.%u: '%s' reads a wrong value in %s%s: expected %s, but found %s%s",
                             block_number(self, reader->segment), quote(&self->after, id),
                             input_name(&self->after, reader, failed.input),
                             circumstance(self, failed.via), expected, found,
                             remarks[self->reason]);
}

gcn_status explain_reordering(proof *self) {
    const node *first = &self->before.nodes.items[self->crossed[0]],
               *second = &self->before.nodes.items[self->crossed[1]];
    uint32_t blamed = second->partner != GCN_NONE ? second->partner : first->partner;
    bool ordered = first->role == ROLE_ORDERED || second->role == ROLE_ORDERED;
    return gcn_function_fail(
        self->subject, self->after.nodes.items[blamed].instr,
        "bb.%u: expected '%s' before '%s', but found it after; %s",
        block_number(self, first->segment), quote(&self->before, self->crossed[0]),
        quote(&self->before, self->crossed[1]),
        ordered ? "one of them is a barrier to the other" : "they may access the same memory");
}

gcn_status explain_unmatched(proof *self, const trace *side, uint32_t id) {
    const node *unpaired = &side->nodes.items[id];
    uint32_t block =
        gcn_function_block(side->fn, side->segments.items[unpaired->segment].block)->number;
    if (side == &self->after)
        return gcn_function_fail(self->subject, unpaired->instr,
                                 "bb.%u: found '%s', but expected no such instruction in this "
                                 "block under this exec mask",
                                 block, quote(side, id));
    bool same_source = self->before.fn->module == self->after.fn->module;
    return gcn_function_fail(
        self->subject, same_source ? unpaired->instr : NULL,
        "bb.%u: expected '%s', but found no such instruction in this block under this exec mask",
        block, quote(side, id));
}

void explain_padding(proof *self, goal differs) {
    uint32_t id = self->pairings.items[differs.pairing].after;
    const node *store = &self->after.nodes.items[id];
    gcn_function_report(self->subject, GCN_WARNING, store->instr,
                        "bb.%u: '%s' stores another value from %s, which is taken for padding "
                        "since it is undefined on a loop's first trip",
                        block_number(self, store->segment), quote(&self->after, id),
                        input_name(&self->after, store, differs.input));
}
