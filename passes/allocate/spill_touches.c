/* Places the spill code of a choice. A reload stands before its reader. A store stands after each
 * write that a reload depends on, or after the loop of that write. */
#include "spill.h"

#include "constants.h"
#include "util.h"

typedef struct placer {
    const pause_graph *graph;
    const layout *layout;
    const spill_choice *choice;
    uint32_t lead;
    gcn_arena *arena;
    touch_vector added;
    bool *stores;          /* per stop */
    bool *backed;          /* per pause: its value is in the slot throughout */
    gcn_id_vector pending; /* backed pauses whose entries have yet to see to that */
} placer;

static bool is_spilled(const placer *self, uint32_t lapse_id) {
    return lapse_id != GCN_NONE && self->choice->spilled[pause_of(self->graph, lapse_id)];
}

static void require_backing(placer *self, uint32_t pause_id) {
    if (!self->backed[pause_id])
        GCN_PUSH(self->arena, &self->pending, pause_id);
    self->backed[pause_id] = true;
}

static void add_reload(placer *self, const stop *at) {
    uint32_t from = pause_of(self->graph, at->before);
    touch reload = {at->variable, read_position(at->reload_gap), .flags = TOUCH_WRITE};
    reload.origin = value_of(self->graph, from)->constant;
    reload.flags |= reload.origin == GCN_NONE ? TOUCH_RELOAD : TOUCH_REMAT;
    if (reload.flags & TOUCH_RELOAD)
        require_backing(self, from);
    GCN_PUSH(self->arena, &self->added, reload);
}

/* A loaded value is stored as late as its register allows, so that the store need not wait. */
static uint32_t store_gap_of(const placer *self, const stop *at) {
    const lapse *after = &self->graph->lapses.items[at->after];
    if (!after->follows_load)
        return at->store_gap;
    uint32_t limit =
        is_spilled(self, at->after) ? self->choice->freed[at->after].start : after->end;
    return self->layout
        ->nodes[min_of(limit / 2, gap_later(self->layout, at->store_gap, self->lead))]
        .gap;
}

static void back_entry(placer *self, uint32_t id) {
    const stop *at = &self->graph->stops.items[id];
    if ((at->flags & STOP_WRITES) || ((at->flags & STOP_SAVES) && !is_spilled(self, at->before)))
        self->stores[id] = at->store_gap != GCN_NONE;
    else if (at->before != GCN_NONE)
        require_backing(self, pause_of(self->graph, at->before));
}

static bool writes_number(const placer *self, const stop *at, int64_t *number) {
    const node *writer = &self->layout->nodes[at->reload_gap];
    if (!(at->flags & STOP_WRITES) || (at->flags & STOP_BLANK) || writer->num_instrs != 1 ||
        !makes_constant(self->graph->code, writer->instrs[0]))
        return false;
    gcn_operand constant = constant_of(self->graph->code, writer->instrs[0], at->variable);
    *number = constant.imm;
    return constant.kind == GCN_OPERAND_IMM;
}

/* Accumulators are often cleared twice: for the path that skips their loop, and again before it.
 * `earlier` is the store before this one in the layout. */
static bool is_in_slot(const placer *self, const stop *earlier, const stop *at) {
    const layout *code = self->layout;
    const layout_block *first = block_at(code, read_position(earlier->store_gap));
    const layout_block *second = block_at(code, read_position(at->store_gap));
    int64_t stored = 0, again = 0;
    return earlier->variable == at->variable && code->structured && code->reducible &&
           first->loop == second->loop && code->nodes[earlier->store_gap].movable &&
           writes_number(self, earlier, &stored) && writes_number(self, at, &again) &&
           stored == again &&
           gcn_dominates(gcn_dominators_of(self->graph->code->fn), first->id, second->id);
}

static void add_stores(placer *self) {
    const stop *earlier = NULL;
    for (uint32_t id = 0; id < self->graph->stops.count; id++) {
        const stop *at = &self->graph->stops.items[id];
        if (!self->stores[id] || (earlier && is_in_slot(self, earlier, at)))
            continue;
        touch store = {at->variable, read_position(store_gap_of(self, at)) - 1,
                       .flags = TOUCH_READ | TOUCH_STORE};
        store.flags |= at->flags & STOP_BLANK ? TOUCH_BLANK : 0;
        GCN_PUSH(self->arena, &self->added, store);
        earlier = at;
    }
}

static int by_position(const void *left, const void *right) {
    const touch *a = left, *b = right;
    return a->position != b->position ? COMPARE(a->position, b->position)
                                      : COMPARE(a->variable, b->variable);
}

static touch_vector merge(const touch_vector *program, const touch_vector *added,
                          gcn_arena *arena) {
    uint32_t count = program->count + added->count;
    touch_vector all = {GCN_NEW(arena, touch, count), count, count};
    for (uint32_t i = 0, k = 0; i + k < count;) {
        bool inserts = k < added->count &&
                       (i == program->count ||
                        (added->items[k].position + 1) / 2 <= program->items[i].position / 2);
        all.items[i + k] = inserts ? added->items[k] : program->items[i];
        k += inserts;
        i += !inserts;
    }
    return all;
}

touch_vector spill_touches(const pause_graph *graph, const spill_choice *choice, uint32_t lead,
                           gcn_arena *arena) {
    placer self = {graph,
                   &graph->code->layout,
                   choice,
                   lead,
                   arena,
                   .stores = GCN_NEW(arena, bool, graph->stops.count),
                   .backed = GCN_NEW(arena, bool, graph->pauses.count)};
    const stop *stops = graph->stops.items;
    for (const stop *at = stops; at < stops + graph->stops.count; at++)
        if (is_spilled(&self, at->before) &&
            !((at->flags & STOP_ANCHOR) && is_spilled(&self, at->after)))
            add_reload(&self, at);
    while (self.pending.count) {
        const pause *next = &graph->pauses.items[self.pending.items[--self.pending.count]];
        for (uint32_t i = next->first_entry; i != GCN_NONE; i = stops[i].next_entry)
            back_entry(&self, i);
    }
    add_stores(&self);
    SORT(&self.added, by_position);
    return merge(&graph->code->touches, &self.added, arena);
}
