/* Proves that a pass has kept a function's meaning: translation validation.
 *
 * Both versions are run symbolically (trace.c), so that each input of each instruction is a
 * value and no longer a register. Their effects are paired (effects.c), and each pair must read
 * equal values (prove.c). Copies and spills only carry values, so these are equivalent:
 *
 *   %0 = V_NOT_B32 %a          $vgpr1 = V_NOT_B32 $vgpr0
 *                              SI_SPILL_V32_SAVE $vgpr1, %stack.0
 *                              $vgpr2 = SI_SPILL_V32_RESTORE %stack.0
 *   store %0                   store $vgpr2
 *
 * Vector values follow the control flow of one lane (lanes.c), which skips what exec turns it
 * off for. docs/checker.md gives the reasoning. */
#include "check/proof.h"

#include <gcnpipe/host.h>

static bool leads_to(const gcn_block *block, uint32_t successor) {
    for (uint32_t i = 0; i < block->num_successors; i++)
        if (block->successors[i].block == successor)
            return true;
    return false;
}

static bool has_edges_of(const gcn_block *block, const gcn_block *other) {
    for (uint32_t i = 0; i < other->num_successors; i++) {
        uint32_t successor = other->successors[i].block;
        bool in_place = i < block->num_successors && block->successors[i].block == successor;
        if (!in_place && !leads_to(block, successor))
            return false;
    }
    return true;
}

static gcn_status compare_control_flow(const gcn_function *before, gcn_function *after) {
    uint32_t count = gcn_function_num_blocks(before);
    if (count != gcn_function_num_blocks(after))
        return gcn_function_fail(
            after, NULL,
            "expected %u blocks, but found %u; a change of control flow cannot be followed", count,
            gcn_function_num_blocks(after));
    for (uint32_t id = 0; id < count; id++) {
        const gcn_block *old = gcn_function_block(before, id), *new = gcn_function_block(after, id);
        if (!has_edges_of(old, new) || !has_edges_of(new, old))
            return gcn_function_fail(after, NULL,
                                     "bb.%u has other successors than before; a change of control "
                                     "flow cannot be followed",
                                     new->number);
    }
    return GCN_OK;
}

static flow_edges wave_edges(const trace *code) {
    flow_edges edges = {0};
    GCN_PUSH(code->arena, &edges, (flow_edge){0, 1});
    for (uint32_t id = 0; id < gcn_function_num_blocks(code->fn); id++) {
        const gcn_block *block = gcn_function_block(code->fn, id);
        uint32_t last = code->first_segment[id + 1] - 1;
        for (uint32_t where = code->first_segment[id]; where < last; where++)
            GCN_PUSH(code->arena, &edges, (flow_edge){where, where + 1});
        for (uint32_t i = 0; i < block->num_successors; i++)
            GCN_PUSH(code->arena, &edges,
                     (flow_edge){last, code->first_segment[block->successors[i].block]});
    }
    return edges;
}

static gcn_status follow_control_flow(proof *self) {
    flow_edges edges = wave_edges(&self->before);
    const flow_graph *wave =
        flow_graph_build(self->arena, trace_num_segments(&self->before), &edges);
    self->before.graphs[false] = self->after.graphs[false] = wave;
    if (!lane_flow_build(&self->lanes, &self->before, &edges) ||
        !lane_flow_mark_selections(&self->after))
        return gcn_function_fail(
            self->subject, NULL,
            "the writes to exec are too deeply nested or too irregular to follow");
    lane_flow_apply(&self->lanes, &self->before);
    lane_flow_apply(&self->lanes, &self->after);
    return GCN_OK;
}

static gcn_status prove_effects(proof *self, uint32_t where) {
    const segment *run = &self->after.segments.items[where];
    for (uint32_t rank = run->first_effect; rank < run[1].first_effect; rank++) {
        uint32_t id = self->after.effects.items[rank];
        if (!keeps_order(self, self->after.nodes.items[id].partner, id))
            return explain_reordering(self);
        if (!prove_effect(self, id))
            return explain_failed_goal(self, where);
    }
    return GCN_OK;
}

/* Callee-saved registers */

/* Until SGPR spills are lowered, saving them is still to come. A file does not say how far it is,
 * so there it takes a lane register or a finished allocation to show it. */
static bool must_restore_sgprs(const proof *self, const trace *side) {
    uint32_t state = gcn_function_state(side->fn);
    bool certain = shares_ids(self) || side->lanes.count || (state & GCN_STATE_VGPRS_ASSIGNED);
    return (state & GCN_STATE_SPILLS_LOWERED) && certain;
}

static bool is_operand_of(const gcn_instr *instr, uint32_t unit) {
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (gcn_spans_overlap(gcn_operand_span(&instr->operands[i]), (gcn_span){unit, 1}))
            return true;
    return false;
}

/* A register comes back as it was on entry, or else as `before` had already left it. */
static bool restores(proof *self, uint32_t unit, uint32_t where) {
    uint32_t found = value_leaving(&self->after, unit, where);
    bool was_restored =
        must_restore_sgprs(self, &self->before) || gcn_bits_test(self->before.kept_by_calls, unit);
    goal as_on_entry = {
        value_entering(&self->before, unit, 0), found, GCN_NONE, unit, GCN_NONE, OWN_LANE};
    goal as_before = as_on_entry;
    as_before.expected = value_leaving(&self->before, unit, where);
    return try_goal(self, as_on_entry) || (was_restored && try_goal(self, as_before));
}

static gcn_status prove_return(proof *self, uint32_t where) {
    const segment *run = &self->after.segments.items[where];
    if (run->first_effect == run[1].first_effect)
        return GCN_OK;
    const gcn_instr *last =
        self->after.nodes.items[self->after.effects.items[run[1].first_effect - 1]].instr;
    if (!(last->opcode->flags & GCN_OP_RETURN) || has_role(last, OPCODE_END_PROGRAM))
        return GCN_OK;
    const uint64_t *saved = gcn_budget_of(self->subject)->callee_saved;
    gcn_span sgprs = self->after.target->banks[GCN_SGPR];
    for (uint32_t unit = sgprs.first; unit < sgprs.first + sgprs.count; unit++)
        if (gcn_bits_test(saved, unit) && self->after.locations.items[unit].last_write &&
            !is_operand_of(last, unit) && !restores(self, unit, where))
            return explain_failed_goal(self, where);
    return GCN_OK;
}

static gcn_status prove(proof *self) {
    if (lds_slots_find(self))
        return GCN_FAILED;
    trace_scan(&self->before);
    trace_scan(&self->after);
    if (match_effects(self) || follow_control_flow(self) || check_sunk_stores(self) ||
        lds_slots_prove(self))
        return GCN_FAILED;
    GCN_PUSH(self->arena, &self->attempts, true);
    gcn_ids order = self->before.graphs[false]->order;
    for (uint32_t i = 0; i < order.count; i++)
        if (prove_effects(self, order.items[i]))
            return GCN_FAILED;
    if (!gcn_function_is_entry(self->after.fn) && must_restore_sgprs(self, &self->after))
        for (uint32_t i = 0; i < order.count; i++)
            if (prove_return(self, order.items[i]))
                return GCN_FAILED;
    compare_padding(self);
    return prove_unused(self);
}

gcn_status gcn_check_equivalence(const gcn_function *before, gcn_function *after) {
    const gcn_target *target = gcn_function_target(before);
    if (target != gcn_function_target(after))
        return gcn_function_fail(after, NULL, "expected code for %s, but found code for %s",
                                 target->name, gcn_function_target(after)->name);
    if (compare_control_flow(before, after))
        return GCN_FAILED;
    if (!gcn_function_num_blocks(before))
        return GCN_OK;
    gcn_arena *arena = gcn_arena_create(after->private);
    trace side = {.fn = before,
                  .target = target,
                  .arena = arena,
                  .kept_by_calls = frame_registers(before, gcn_budget_of(after), arena),
                  .final = gcn_function_state(before) & GCN_STATE_FINAL};
    proof self = {.before = side, .after = side, .subject = after, .arena = arena};
    self.after.fn = after;
    gcn_status status = prove(&self);
    gcn_arena_free(arena);
    return status;
}
