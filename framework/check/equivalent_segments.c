/* Control equivalence: two segments that always run together, and with the same lanes. What one
 * computes or stores, the other may, since nothing tells the two places apart.
 *
 * The layout must show it: all that can run between the two lies between them, and has no loop.
 * That makes the layout's order of effects the order in which they run. */
#include "check/proof.h"

/* Whether the lanes that begin to wait at the end of `origin` are all on again in `last`. */
static bool wait_ends_by(const lane_flow *lanes, uint32_t wait, uint32_t origin, uint32_t last) {
    const gcn_ids wakes = lanes->graph->successors[wait];
    for (uint32_t i = 0; i < wakes.count; i++)
        if (wakes.items[i] <= origin || wakes.items[i] > last)
            return false;
    return !lane_flow_waits_through(lanes, wait, last);
}

static bool only_leads_on(const lane_flow *lanes, uint32_t where, uint32_t last) {
    const gcn_ids successors = lanes->graph->successors[where];
    for (uint32_t i = 0; i < successors.count; i++) {
        const uint32_t next = successors.items[i];
        if (next >= lanes->first_wait ? !wait_ends_by(lanes, next, where, last)
                                      : next <= where || next > last)
            return false;
    }
    return successors.count;
}

static bool is_entered_only_from(const lane_flow *lanes, uint32_t where, uint32_t first) {
    const gcn_ids predecessors = lanes->graph->predecessors[where];
    for (uint32_t i = 0; i < predecessors.count; i++) {
        uint32_t from = predecessors.items[i];
        from = from >= lanes->first_wait ? lanes->origins.items[from - lanes->first_wait] : from;
        if (from < first || from >= where)
            return false;
    }
    return true;
}

static bool is_closed(const proof *self, uint32_t first, uint32_t last) {
    const lane_flow *lanes = &self->lanes;
    for (uint32_t where = first; where <= last; where++) {
        if (where > first && !flow_reaches(lanes->graph, where))
            continue;
        if (self->before.segments.items[where].whole_wave ||
            (where < last && !only_leads_on(lanes, where, last)) ||
            (where > first && !is_entered_only_from(lanes, where, first)))
            return false;
    }
    return true;
}

/* A lane that is off in `first`, followed through the masks from there on. */
typedef struct inactive_lane {
    const circuit *wires;
    uint32_t first;
    id_map bits; /* per mask computed since */
} inactive_lane;

static lane_bit bit_of(const inactive_lane *self, uint32_t id) {
    if (id == NO_LANES || (id == self->wires->exec[self->first] && id != SOME_LANES))
        return BIT_CLEAR;
    const uint32_t known = id_map_get(&self->bits, id);
    return known == GCN_NONE ? BIT_ANY : known;
}

static lane_bit compute_bit(const inactive_lane *self, const mask *item) {
    const gcn_id_vector *inputs = &self->wires->inputs;
    if (item->kind == MASK_GATE)
        return gate_result(item->table, bit_of(self, inputs->items[item->inputs]),
                           bit_of(self, inputs->items[item->inputs + 1]));
    if (item->kind == MASK_OPAQUE || item->segment == self->first)
        return BIT_ANY;
    lane_bit bit = 0;
    for (uint32_t i = self->wires->code->graphs[false]->predecessors[item->segment].count; i-- > 0;)
        bit |= bit_of(self, inputs->items[item->inputs + i]);
    return bit;
}

/* The waits do not tell this of a lane that the launch has left off. */
static bool turns_no_lane_on(const proof *self, uint32_t first, uint32_t last) {
    const circuit *wires = &self->lanes.circuit;
    inactive_lane lane = {wires, first, {0}};
    if (!wires->exec) /* nothing writes it */
        return true;
    for (uint32_t where = first; where <= last; where++)
        for (uint32_t i = 0; i < wires->within[where].count; i++) {
            const uint32_t id = wires->within[where].items[i];
            id_map_put(&lane.bits, self->arena, id, compute_bit(&lane, &wires->masks.items[id]));
        }
    return bit_of(&lane, wires->exec[last]) == BIT_CLEAR;
}

bool segments_are_equivalent(proof *self, uint32_t first, uint32_t last) {
    const uint64_t key = (uint64_t)first << 32 | last;
    uint32_t known = id_map_get(&self->equivalent_segments, key);
    if (known == GCN_NONE) {
        known =
            first <= last && is_closed(self, first, last) && turns_no_lane_on(self, first, last);
        id_map_put(&self->equivalent_segments, self->arena, key, known);
    }
    return known;
}
