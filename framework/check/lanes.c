/* Finds where a lane that exec turns off is turned on again, by following its bit in each mask. */
#include "check/lanes.h"

#include <stdlib.h>

enum {
    DEDUCTION_DEPTH = 3,
    STEP_LIMIT = 1 << 26 /* reached by branches nested several thousand deep */
};

/* What is known of a mask during one wait. */
typedef struct mask_facts {
    uint32_t wait;  /* facts of an earlier one are void */
    lane_bit old;   /* as the wait begins; 0 until asked for */
    lane_bit fresh; /* over all the times that it is computed during the wait */
    lane_bit trial; /* scratch of `holds_active_lane` */
} mask_facts;

typedef struct segment_facts {
    uint32_t wait;
    /* Each path here has passed a segment this early in the wave's order. So a mask that dominates
     * this segment and is not earlier still has been computed anew. */
    uint32_t renewed_from;
    bool wakes;
} segment_facts;

typedef struct search {
    trace *code;
    const flow_graph *wave;
    circuit circuit;
    mask_facts *masks;
    segment_facts *segments;
    uint32_t origin;      /* the segment whose end is being followed; it also stamps the facts */
    gcn_id_vector passed; /* the segments that the wait lasts through */
    gcn_id_vector cone;   /* scratch of `holds_active_lane` */
    bool changed;
    uint64_t steps;
} search;

static mask_facts *facts_of(search *self, uint32_t id) {
    mask_facts *facts = &self->masks[id];
    if (facts->wait != self->origin) {
        static const lane_bit fixed[] = {BIT_CLEAR, BIT_SET, BIT_ANY};
        *facts = (mask_facts){self->origin, id < FIRST_COMPUTED_MASK ? fixed[id] : 0, 0, 0};
    }
    return facts;
}

static gcn_ids inputs_of(const search *self, uint32_t id) {
    const mask *item = &self->circuit.masks.items[id];
    uint32_t count = item->kind == MASK_GATE ? 2 : 0;
    if (item->kind == MASK_MERGE)
        count = self->wave->predecessors[item->segment].count;
    return (gcn_ids){count ? self->circuit.inputs.items + item->inputs : NULL, count};
}

/* As the wait begins */

static int by_number(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static bool is_computed_after(const search *self, uint32_t id, uint32_t other) {
    const mask *masks = self->circuit.masks.items;
    return self->circuit.rank[id] > self->circuit.rank[other] &&
           (masks[id].kind != MASK_MERGE || masks[id].segment != masks[other].segment);
}

/* Lists the ranks of what `exec` has been computed from since `saved`. */
static void collect_cone(search *self, uint32_t exec, uint32_t saved) {
    const circuit *wires = &self->circuit;
    self->cone.count = 0;
    GCN_PUSH(self->code->arena, &self->cone, wires->rank[exec]);
    facts_of(self, exec)->trial = BIT_CLEAR;
    for (uint32_t i = 0; i < self->cone.count; i++) {
        gcn_ids inputs = inputs_of(self, wires->ranked[self->cone.items[i]]);
        for (uint32_t k = 0; k < inputs.count; k++) {
            uint32_t input = inputs.items[k];
            if (facts_of(self, input)->trial || !is_computed_after(self, input, saved))
                continue;
            facts_of(self, input)->trial = BIT_CLEAR;
            GCN_PUSH(self->code->arena, &self->cone, wires->rank[input]);
        }
    }
    qsort(self->cone.items, self->cone.count, sizeof(uint32_t), by_number);
}

static lane_bit trial_bit(search *self, uint32_t id, uint32_t saved) {
    if (id == saved || id == NO_LANES)
        return BIT_CLEAR;
    return facts_of(self, id)->trial ? facts_of(self, id)->trial : BIT_ANY;
}

static lane_bit try_mask(search *self, uint32_t id, uint32_t saved) {
    const mask *item = &self->circuit.masks.items[id];
    gcn_ids inputs = inputs_of(self, id);
    if (item->kind == MASK_GATE)
        return gate_result(item->table, trial_bit(self, inputs.items[0], saved),
                           trial_bit(self, inputs.items[1], saved));
    lane_bit bit = item->kind == MASK_OPAQUE ? BIT_ANY : 0;
    for (uint32_t i = 0; i < inputs.count; i++)
        bit |= trial_bit(self, inputs.items[i], saved);
    return bit;
}

/* Whether an earlier exec mask has every lane that is active at the origin: a lane that it lacks
 * would have stayed off. */
static bool holds_active_lane(search *self, uint32_t saved) {
    uint32_t exec = self->circuit.exec[self->origin];
    if (!self->circuit.masks.items[saved].is_exec || !is_computed_after(self, exec, saved))
        return false;
    collect_cone(self, exec, saved);
    for (bool changed = true; changed; self->steps += self->cone.count) {
        changed = false;
        for (uint32_t i = 0; i < self->cone.count; i++) {
            uint32_t id = self->circuit.ranked[self->cone.items[i]];
            lane_bit bit = facts_of(self, id)->trial | try_mask(self, id, saved);
            changed |= bit != facts_of(self, id)->trial;
            facts_of(self, id)->trial = bit;
        }
    }
    bool holds = facts_of(self, exec)->trial == BIT_CLEAR;
    for (uint32_t i = 0; i < self->cone.count; i++)
        facts_of(self, self->circuit.ranked[self->cone.items[i]])->trial = 0;
    return holds;
}

static lane_bit deduce(search *self, uint32_t id, uint32_t depth) {
    const mask *item = &self->circuit.masks.items[id];
    if (facts_of(self, id)->old)
        return facts_of(self, id)->old;
    if (item->kind != MASK_GATE || !depth)
        return BIT_ANY;
    gcn_ids inputs = inputs_of(self, id);
    return gate_result(item->table, deduce(self, inputs.items[0], depth - 1),
                       deduce(self, inputs.items[1], depth - 1));
}

/* Records a mask's bit, and what that implies for the inputs of its gate. */
static void assume(search *self, uint32_t id, lane_bit bit, uint32_t depth) {
    const mask *item = &self->circuit.masks.items[id];
    if (id < FIRST_COMPUTED_MASK)
        return;
    facts_of(self, id)->old = bit;
    for (uint32_t side = 0; item->kind == MASK_GATE && depth && side < 2; side++) {
        gcn_ids inputs = inputs_of(self, id);
        lane_bit other = deduce(self, inputs.items[!side], depth - 1), possible = 0;
        for (unsigned own = BIT_CLEAR; own <= BIT_SET; own++)
            if (gate_result(item->table, side ? other : own, side ? own : other) & bit)
                possible |= own;
        if (possible == BIT_CLEAR || possible == BIT_SET)
            assume(self, inputs.items[side], possible, depth - 1);
    }
}

static lane_bit old_bit(search *self, uint32_t id) {
    if (!facts_of(self, id)->old) {
        lane_bit bit = deduce(self, id, DEDUCTION_DEPTH);
        facts_of(self, id)->old = bit == BIT_ANY && holds_active_lane(self, id) ? BIT_SET : bit;
    }
    return facts_of(self, id)->old;
}

/* Whether the write that ends the origin can turn a lane off. If so, assumes that it has. */
static bool begin_wait(search *self) {
    uint32_t next = self->circuit.exec[self->origin + 1];
    assume(self, self->circuit.exec[self->origin], BIT_SET, DEDUCTION_DEPTH);
    if (old_bit(self, next) == BIT_SET)
        return false;
    assume(self, next, BIT_CLEAR, DEDUCTION_DEPTH);
    return true;
}

/* During the wait */

static lane_bit bit_in(search *self, uint32_t id, uint32_t where) {
    if (id == self->circuit.exec[where] && id != SOME_LANES)
        return BIT_CLEAR;
    uint32_t position = self->wave->position[self->circuit.masks.items[id].segment];
    bool renewed = position >= self->segments[where].renewed_from;
    return facts_of(self, id)->fresh | (renewed ? 0 : old_bit(self, id));
}

static void add_fresh(search *self, uint32_t id, lane_bit bit) {
    self->changed |= (bit & ~facts_of(self, id)->fresh) != 0;
    facts_of(self, id)->fresh |= bit;
}

static void enter(search *self, uint32_t where, uint32_t renewed_from) {
    segment_facts *facts = &self->segments[where];
    if (facts->wait != self->origin) {
        *facts = (segment_facts){.wait = self->origin};
        GCN_PUSH(self->code->arena, &self->passed, where);
    }
    if (renewed_from > self->wave->position[where])
        renewed_from = self->wave->position[where];
    if (renewed_from > facts->renewed_from) {
        facts->renewed_from = renewed_from;
        self->changed = true;
    }
}

static void follow_edge(search *self, uint32_t from, uint32_t to) {
    enter(self, to, self->segments[from].renewed_from);
    gcn_ids masks = self->circuit.within[to], predecessors = self->wave->predecessors[to];
    uint32_t edge = 0;
    while (masks.count && predecessors.items[edge] != from)
        edge++;
    for (uint32_t i = 0; i < masks.count; i++)
        if (self->circuit.masks.items[masks.items[i]].kind == MASK_MERGE)
            add_fresh(self, masks.items[i],
                      bit_in(self, inputs_of(self, masks.items[i]).items[edge], from));
}

static void pass_through(search *self, uint32_t where) {
    gcn_ids masks = self->circuit.within[where];
    for (uint32_t i = 0; i < masks.count; i++) {
        uint32_t id = masks.items[i];
        const mask *item = &self->circuit.masks.items[id];
        gcn_ids inputs = inputs_of(self, id);
        if (item->kind == MASK_OPAQUE)
            add_fresh(self, id, BIT_ANY);
        else if (item->kind == MASK_GATE)
            add_fresh(self, id,
                      gate_result(item->table, bit_in(self, inputs.items[0], where),
                                  bit_in(self, inputs.items[1], where)));
    }
    lane_bit next = BIT_CLEAR;
    if (self->code->segments.items[where].exec_write != GCN_NONE)
        next = bit_in(self, self->circuit.exec[where + 1], where);
    self->segments[where].wakes |= (next & BIT_SET) != 0;
    gcn_ids successors = self->wave->successors[where];
    for (uint32_t i = 0; (next & BIT_CLEAR) && i < successors.count; i++)
        follow_edge(self, where, successors.items[i]);
    self->steps += 1 + masks.count;
}

static void follow_wait(search *self) {
    self->passed.count = 0;
    enter(self, self->origin + 1, self->wave->position[self->origin] + 1);
    while (self->changed && self->steps < STEP_LIMIT) {
        self->changed = false;
        for (uint32_t i = 0; i < self->passed.count; i++)
            pass_through(self, self->passed.items[i]);
    }
}

static void add_wait(lane_flow *out, const search *self, flow_edges *edges, flow_edges *waits) {
    gcn_arena *arena = self->code->arena;
    uint32_t wait = out->first_wait + out->origins.count;
    GCN_PUSH(arena, &out->origins, self->origin);
    GCN_PUSH(arena, edges, (flow_edge){self->origin, wait});
    for (uint32_t i = 0; i < self->passed.count; i++) {
        uint32_t where = self->passed.items[i];
        GCN_PUSH(arena, waits, (flow_edge){where, wait});
        if (self->segments[where].wakes)
            GCN_PUSH(arena, edges, (flow_edge){wait, where + 1});
    }
}

/* A selection may hit the lane of the wait just followed, unless its mask lacks that lane. */
static void check_selections(search *self) {
    for (uint32_t i = 0; i < self->circuit.selections.count; i++) {
        selection chosen = self->circuit.selections.items[i];
        node *access = &self->code->nodes.items[chosen.node];
        if (self->segments[access->segment].wait == self->origin &&
            bit_in(self, chosen.mask, access->segment) != BIT_CLEAR)
            access->selects_active_lane = false;
    }
    self->steps += self->circuit.selections.count;
}

static bool find_waits(lane_flow *out, trace *code, flow_edges *edges, flow_edges *waits) {
    search self = {.code = code, .wave = code->graphs[false], .circuit = circuit_build(code)};
    out->circuit = self.circuit;
    self.masks = GCN_NEW(code->arena, mask_facts, self.circuit.masks.count);
    self.segments = GCN_NEW(code->arena, segment_facts, self.wave->count);
    for (uint32_t i = 0; i < self.circuit.selections.count; i++) {
        node *access = &code->nodes.items[self.circuit.selections.items[i].node];
        access->selects_active_lane = !code->segments.items[access->segment].whole_wave;
    }
    for (self.origin = 1; self.origin < self.wave->count && self.steps < STEP_LIMIT;
         self.origin++) {
        if (code->segments.items[self.origin].exec_write == GCN_NONE ||
            !flow_reaches(self.wave, self.origin) || !begin_wait(&self))
            continue;
        follow_wait(&self);
        check_selections(&self);
        add_wait(out, &self, edges, waits);
    }
    return self.steps < STEP_LIMIT;
}

bool lane_flow_build(lane_flow *out, trace *code, flow_edges *edges) {
    const flow_graph *wave = code->graphs[false];
    bool writes_exec = wave->count > gcn_function_num_blocks(code->fn) + 1;
    flow_edges waits = {0};
    *out = (lane_flow){.graph = wave, .first_wait = wave->count};
    if (writes_exec && !find_waits(out, code, edges, &waits))
        return false;
    if (out->origins.count)
        out->graph = flow_graph_build(code->arena, wave->count + out->origins.count, edges);
    out->waits = flow_edges_group(code->arena, out->graph->count, &waits);
    return true;
}

bool lane_flow_mark_selections(trace *code) {
    for (uint32_t id = 0; id < code->nodes.count; id++)
        if (selector_of(code, &code->nodes.items[id]))
            return find_waits(&(lane_flow){0}, code, &(flow_edges){0}, &(flow_edges){0});
    return true;
}

void lane_flow_apply(const lane_flow *self, trace *code) {
    code->graphs[true] = self->graph;
    flow_edges written = {0};
    for (uint32_t where = 1; code->inactive_writes.count && where < self->first_wait; where++) {
        const segment *run = &code->segments.items[where];
        for (uint32_t i = run->first_inactive_write; i < run[1].first_inactive_write; i++) {
            inactive_write write = code->inactive_writes.items[i];
            if (write.node != GCN_NONE && code->nodes.items[write.node].selects_active_lane)
                continue;
            for (uint32_t k = 0; k < self->waits[where].count; k++)
                GCN_PUSH(code->arena, &written,
                         (flow_edge){self->waits[where].items[k], write.location});
        }
    }
    if (!written.count)
        return;
    const gcn_ids *locations = flow_edges_group(code->arena, self->graph->count, &written);
    for (uint32_t wait = self->first_wait; wait < self->graph->count; wait++)
        for (uint32_t i = 0; i < locations[wait].count; i++) {
            uint32_t id = locations[wait].items[i];
            trace_record_write(code, id, wait,
                               trace_add_value(code, VALUE_OVERWRITTEN, true, wait, id));
        }
}

bool lane_flow_waits_through(const lane_flow *self, uint32_t wait, uint32_t where) {
    gcn_ids waits = self->waits[where];
    return waits.count && bsearch(&wait, waits.items, waits.count, sizeof wait, by_number);
}
