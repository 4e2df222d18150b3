/* Walks each variable's segments block by block, then groups what it has found. */
#include "pauses.h"

#include "anchors.h"
#include "constants.h"
#include "util.h"

typedef struct block_lapses {
    uint32_t variable; /* for which `last` holds */
    uint32_t first, last;
} block_lapses;

typedef struct builder {
    pause_graph *out;
    const layout *layout;
    const ranges *live;
    gcn_arena *arena;
    const gcn_opcode *implicit_def;
    anchor_finder anchors;
    uint32_t next_anchor;
    block_lapses *ends;    /* per block */
    gcn_id_vector entered; /* the blocks that the variable is live into */
    gcn_id_vector sets;    /* of lapses */
    uint32_t variable;
    uint32_t open; /* the lapse that has no end yet, or GCN_NONE */
} builder;

static uint32_t open_lapse(builder *b, uint32_t start) {
    b->open = b->out->lapses.count;
    GCN_PUSH(b->arena, &b->sets, b->open);
    GCN_PUSH(b->arena, &b->out->lapses, (lapse){.start = start, .end = start});
    return b->open;
}

static uint32_t close_lapse(builder *b, uint32_t end) {
    uint32_t id = b->open;
    if (id != GCN_NONE)
        b->out->lapses.items[id].end = max_of(b->out->lapses.items[id].start, end);
    b->open = GCN_NONE;
    return id;
}

/* Cuts the open lapse at the anchors up to the gap `until`. */
static void add_anchors(builder *b, uint32_t until) {
    for (; b->next_anchor < b->anchors.found.count; b->next_anchor++) {
        const anchor *at = &b->anchors.found.items[b->next_anchor];
        if (at->gap > until)
            return;
        if (b->open == GCN_NONE || read_position(at->gap) < b->out->lapses.items[b->open].start ||
            (b->next_anchor && at[-1].gap == at->gap))
            continue;
        stop added = {b->variable, at->gap, at->gap, .flags = STOP_ANCHOR};
        added.flags |= at->saves ? STOP_SAVES : 0;
        added.before = close_lapse(b, read_position(at->gap));
        added.after = open_lapse(b, read_position(at->gap));
        GCN_PUSH(b->arena, &b->out->stops, added);
    }
}

static uint32_t stop_flags(const builder *b, const touch *at) {
    uint32_t flags = at->flags & TOUCH_ALL_LANES ? STOP_ALL_LANES : 0;
    if (at->flags & TOUCH_READ)
        return flags;
    if ((at->flags & TOUCH_DISCARD) ||
        node_at(b->layout, at->position)->instrs[0]->opcode == b->implicit_def)
        flags |= STOP_BLANK;
    return flags | STOP_WRITES | (at->flags & TOUCH_LOADED ? STOP_LOADS : 0);
}

/* Makes one stop of the touches that share a gap, and returns where they end. */
static uint32_t add_stop(builder *b, uint32_t index, uint32_t end) {
    const touch *at = sorted_touch(b->live, index);
    stop added = {b->variable, node_at(b->layout, at->position)->gap, .after = GCN_NONE};
    add_anchors(b, added.reload_gap);
    added.before = close_lapse(b, read_position(added.reload_gap));
    if (added.before != GCN_NONE)
        b->out->lapses.items[added.before].precedes_read = true;
    for (; index < end; index++) {
        if (node_at(b->layout, sorted_touch(b->live, index)->position)->gap != added.reload_gap)
            break;
        at = sorted_touch(b->live, index);
        added.flags = (added.flags & ~STOP_BLANK) | stop_flags(b, at);
    }
    added.store_gap = gap_after(b->layout, at->position / 2);
    if (!b->live->is_last[b->live->sorted[index - 1]]) {
        bool stores = (added.flags & STOP_WRITES) && added.store_gap != GCN_NONE;
        added.after = open_lapse(b, stores ? read_position(added.store_gap) : (at->position | 1));
        b->out->lapses.items[added.after].follows_load = stores && (added.flags & STOP_LOADS);
    }
    /* A reload here may miss lanes that later readers have on, so it must not serve them. */
    if (added.before != GCN_NONE && added.after != GCN_NONE &&
        !b->layout->nodes[added.reload_gap].movable)
        sets_join(b->sets.items, added.before, added.after);
    GCN_PUSH(b->arena, &b->out->stops, added);
    return index;
}

static bool is_live_in(const builder *b, const segment *range, const layout_block *block,
                       uint32_t index) {
    const touch *next = index < range->end_touch ? sorted_touch(b->live, index) : NULL;
    return range->start <= block_start(block) &&
           (!next || next->position >= block_end(block) || (next->flags & TOUCH_READ));
}

static void add_segment(builder *b, const segment *range) {
    uint32_t index = range->first_touch;
    const layout_block *last = block_at(b->layout, range->end - 1);
    for (const layout_block *block = block_at(b->layout, range->start); block <= last; block++) {
        uint32_t number = (uint32_t)(block - b->layout->blocks);
        if (is_live_in(b, range, block, index)) {
            b->ends[number].first = open_lapse(b, block_start(block));
            GCN_PUSH(b->arena, &b->entered, number);
        }
        while (index < range->end_touch &&
               sorted_touch(b->live, index)->position < block_end(block))
            index = add_stop(b, index, range->end_touch);
        if (b->open == GCN_NONE)
            continue;
        add_anchors(b, block->exit);
        b->ends[number].variable = b->variable;
        b->ends[number].last = close_lapse(b, block_end(block));
    }
}

static void add_variable(builder *b) {
    const ranges *live = b->live;
    anchors_find(&b->anchors, b->variable);
    b->next_anchor = b->entered.count = 0;
    for (uint32_t i = live->first_segment[b->variable]; i < live->first_segment[b->variable + 1];
         i++)
        add_segment(b, &live->segments.items[i]);
    for (uint32_t i = 0; i < b->entered.count; i++) {
        uint32_t block = b->entered.items[i];
        gcn_ids from = b->layout->blocks[block].predecessors;
        for (uint32_t k = 0; k < from.count; k++)
            if (b->ends[from.items[k]].variable == b->variable)
                sets_join(b->sets.items, b->ends[block].first, b->ends[from.items[k]].last);
    }
}

/* A pause lists its lapses from the last to the first. */
static void form_pauses(builder *b) {
    pause_graph *out = b->out;
    for (uint32_t i = 0; i < out->lapses.count; i++) {
        uint32_t root = sets_find(b->sets.items, i);
        out->lapses.items[i].pause = root == i ? out->pauses.count : pause_of(out, root);
        if (root == i)
            GCN_PUSH(b->arena, &out->pauses, (pause){GCN_NONE, GCN_NONE, GCN_NONE, 0});
        pause *owner = &out->pauses.items[pause_of(out, i)];
        out->lapses.items[i].next = owner->first_lapse;
        owner->first_lapse = i;
    }
    for (uint32_t i = 0; i < out->stops.count; i++) {
        stop *at = &out->stops.items[i];
        if (at->after != GCN_NONE) {
            at->next_entry = out->pauses.items[pause_of(out, at->after)].first_entry;
            out->pauses.items[pause_of(out, at->after)].first_entry = i;
        }
        if (at->before != GCN_NONE) {
            at->next_exit = out->pauses.items[pause_of(out, at->before)].first_exit;
            out->pauses.items[pause_of(out, at->before)].first_exit = i;
        }
    }
}

static void note_writer(const builder *b, value *written, const stop *at) {
    const node *writer = &b->layout->nodes[at->reload_gap];
    bool is_constant = !(at->flags & STOP_ANCHOR) && writer->num_instrs == 1 &&
                       makes_constant(b->out->code, writer->instrs[0]);
    written->constant = is_constant && !written->writers++ ? at->reload_gap : GCN_NONE;
    written->writers += !is_constant;
    if (at->store_gap == GCN_NONE)
        written->pinned = true;
    else
        written->stores += gap_frequency(b->layout, at->store_gap);
}

static void form_values(builder *b) {
    pause_graph *out = b->out;
    uint32_t *sets = sets_new(b->arena, out->pauses.count);
    for (const stop *at = out->stops.items; at < out->stops.items + out->stops.count; at++)
        if (!(at->flags & (STOP_WRITES | STOP_SAVES)) && at->before != GCN_NONE &&
            at->after != GCN_NONE)
            sets_join(sets, pause_of(out, at->before), pause_of(out, at->after));
    pause *pauses = out->pauses.items;
    for (uint32_t i = 0; i < out->pauses.count; i++) {
        uint32_t root = sets_find(sets, i);
        pauses[i].value = root == i ? out->values.count : pauses[root].value;
        if (root == i)
            GCN_PUSH(b->arena, &out->values, (value){.constant = GCN_NONE});
    }
    for (const stop *at = out->stops.items; at < out->stops.items + out->stops.count; at++) {
        if ((at->flags & STOP_ALL_LANES) && at->before != GCN_NONE)
            out->values.items[pauses[pause_of(out, at->before)].value].fragile = true;
        if ((at->flags & (STOP_WRITES | STOP_SAVES)) && !(at->flags & STOP_BLANK) &&
            at->after != GCN_NONE)
            note_writer(b, &out->values.items[pauses[pause_of(out, at->after)].value], at);
    }
}

static void sort_lapses(builder *b) {
    pause_graph *out = b->out;
    uint32_t positions = read_position(b->layout->num_nodes);
    uint32_t *next = GCN_NEW(b->arena, uint32_t, positions + 1);
    gcn_id_vector useful = {0};
    for (uint32_t i = 0; i < out->lapses.count; i++) {
        const lapse *at = &out->lapses.items[i];
        if (at->start < at->end && !value_of(out, at->pause)->pinned) {
            next[at->start + 1]++;
            GCN_PUSH(b->arena, &useful, i);
        }
    }
    for (uint32_t position = 0; position < positions; position++)
        next[position + 1] += next[position];
    out->by_start = (gcn_id_vector){GCN_NEW(b->arena, uint32_t, useful.count), useful.count, 0};
    for (uint32_t i = 0; i < useful.count; i++)
        out->by_start.items[next[out->lapses.items[useful.items[i]].start]++] = useful.items[i];
}

pause_graph pauses_build(const listing *code, const ranges *live, gcn_arena *arena) {
    pause_graph out = {.code = code};
    builder b = {&out, &code->layout, live, arena, .open = GCN_NONE};
    b.implicit_def = gcn_opcode_find(gcn_function_target(code->fn), "IMPLICIT_DEF");
    b.anchors = anchors_prepare(&code->layout, live, arena);
    b.ends = GCN_NEW(arena, block_lapses, code->layout.num_blocks);
    for (b.variable = MAX_REGISTERS; b.variable < code->num_variables; b.variable++)
        add_variable(&b);
    form_pauses(&b);
    form_values(&b);
    sort_lapses(&b);
    return out;
}
