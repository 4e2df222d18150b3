/* Belady's rule with prices: where registers run out, the pause that relieves the most crowded
 * positions for its cost gives way. Inner loops choose first; what proves needless is undone. */
#include "spill.h"

#include "util.h"

enum { DEEPEST = 4 }; /* loops below this depth choose together */

static const float NEARLY_FREE = 0.01F, LAST_RESORT = 1e9F;

typedef struct candidate {
    float worth;
    uint32_t id;
} candidate;

typedef struct spiller {
    const pause_graph *graph;
    const layout *layout;
    const spill_options *options;
    gcn_arena *arena;
    spill_choice choice;
    int32_t *excess;   /* per position */
    uint32_t *crowded; /* per position, how many before it have an excess */
    uint32_t *relief;  /* per lapse, the crowded positions in its pause's later lapses */
    interval *wanted;  /* per lapse, what it frees if it keeps its leads */
    float *reloads;    /* per pause, how many spilling it adds, weighted by frequency */
    uint32_t *sharers; /* per value, its spilled pauses */
    gcn_id_vector active, chosen;
    GCN_VECTOR(candidate) candidates;
} spiller;

static interval without_leads(const spiller *self, const lapse *at) {
    interval part = {at->start, at->end};
    uint32_t lead = self->options->lead;
    if (!lead || at->start == at->end || value_of(self->graph, at->pause)->constant != GCN_NONE)
        return part;
    if (at->follows_load)
        part.start = min_of(at->end, read_position(gap_later(self->layout, at->start / 2, lead)));
    if (at->precedes_read)
        part.end = max_of(part.start, read_position(gap_earlier(self->layout, at->end / 2, lead)));
    return part;
}

static void add_excess(spiller *self, uint32_t start, uint32_t end, int32_t change) {
    for (uint32_t position = start; position < end; position++)
        self->excess[position] += change;
}

static float cost_of(const spiller *self, uint32_t id) {
    const value *held = value_of(self->graph, id);
    const spill_options *prices = self->options;
    bool is_cheap = held->constant != GCN_NONE || !held->writers;
    float cost = self->reloads[id] * (is_cheap ? prices->remat : prices->reload);
    if (!is_cheap && self->sharers[self->graph->pauses.items[id].value] == self->choice.spilled[id])
        cost += held->stores * prices->store;
    return (cost > NEARLY_FREE ? cost : NEARLY_FREE) + (held->fragile ? LAST_RESORT : 0);
}

/* An anchor between two spilled pauses reloads nothing. */
static void reprice_neighbours(spiller *self, const pause *changed, float sign) {
    const pause_graph *graph = self->graph;
    const stop *stops = graph->stops.items;
    for (uint32_t i = changed->first_entry; i != GCN_NONE; i = stops[i].next_entry)
        if (stops[i].flags & STOP_ANCHOR)
            self->reloads[pause_of(graph, stops[i].before)] +=
                sign * gap_frequency(self->layout, stops[i].reload_gap);
    for (uint32_t i = changed->first_exit; i != GCN_NONE; i = stops[i].next_exit)
        if (stops[i].flags & STOP_ANCHOR)
            self->reloads[pause_of(graph, stops[i].after)] +=
                sign * gap_frequency(self->layout, stops[i].reload_gap);
}

static void set_spilled(spiller *self, uint32_t id, bool spilled) {
    const pause *changed = &self->graph->pauses.items[id];
    int32_t change = spilled ? -1 : 1;
    self->choice.spilled[id] = spilled;
    self->sharers[changed->value] -= (uint32_t)change;
    reprice_neighbours(self, changed, (float)change);
    for (uint32_t i = changed->first_lapse; i != GCN_NONE; i = self->graph->lapses.items[i].next) {
        interval *freed = &self->choice.freed[i];
        if (spilled)
            *freed = self->wanted[i];
        add_excess(self, freed->start, freed->end, change);
    }
}

static bool covers(interval part, uint32_t position) {
    return part.start <= position && position < part.end;
}

/* Makes a lapse give up its register at `position`, at the price of a lead if need be. */
static void give_way(spiller *self, uint32_t id, uint32_t position) {
    const lapse *at = &self->graph->lapses.items[id];
    if (!self->choice.spilled[at->pause]) {
        set_spilled(self, at->pause, true);
        GCN_PUSH(self->arena, &self->chosen, at->pause);
    }
    interval *freed = &self->choice.freed[id];
    if (position < freed->start) {
        add_excess(self, position, freed->start, -1);
        freed->start = position;
    } else if (position >= freed->end) {
        add_excess(self, freed->end, at->end, -1);
        freed->end = at->end;
    }
}

/* Crowded positions relieved per unit of cost; 0 if the lapse is out of the way already. */
static float worth_of(const spiller *self, uint32_t id, uint32_t position) {
    const lapse *at = &self->graph->lapses.items[id];
    bool spilled = self->choice.spilled[at->pause];
    interval freed = spilled ? self->choice.freed[id] : self->wanted[id];
    if (covers(freed, position) && spilled)
        return 0;
    uint32_t end = position >= freed.end ? at->end : spilled ? freed.start : freed.end;
    if (position < freed.start && end < freed.start)
        end = freed.start;
    uint32_t relief = self->crowded[end] - self->crowded[position];
    float cost = spilled ? NEARLY_FREE : cost_of(self, at->pause);
    if (!covers(freed, position))
        cost += self->options->wait * gap_frequency(self->layout, position / 2);
    return (float)(1 + relief + (spilled ? 0 : self->relief[id])) / cost;
}

static int by_worth(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->worth != b->worth ? COMPARE(b->worth, a->worth) : COMPARE(a->id, b->id);
}

/* Also retires the lapses that have ended, or that have nothing more to give. */
static void list_candidates(spiller *self, uint32_t position) {
    uint32_t kept = 0;
    self->candidates.count = 0;
    for (uint32_t i = 0; i < self->active.count; i++) {
        uint32_t id = self->active.items[i];
        const lapse *at = &self->graph->lapses.items[id];
        if (at->end <= position)
            continue;
        float worth = worth_of(self, id, position);
        if (worth > 0)
            GCN_PUSH(self->arena, &self->candidates, (candidate){worth, id});
        if (worth > 0 || self->choice.freed[id].end < at->end)
            self->active.items[kept++] = id;
    }
    self->active.count = kept;
}

static void relieve(spiller *self, uint32_t position) {
    enum { FEW = 4 };
    list_candidates(self, position);
    candidate *all = self->candidates.items;
    bool sorted = self->excess[position] > FEW;
    if (sorted)
        SORT(&self->candidates, by_worth);
    for (uint32_t i = 0; i < self->candidates.count && self->excess[position] > 0; i++) {
        uint32_t best = i;
        for (uint32_t k = i + 1; !sorted && k < self->candidates.count; k++)
            if (by_worth(&all[k], &all[best]) < 0)
                best = k;
        give_way(self, all[best].id, position);
        all[best] = all[i];
    }
    if (self->excess[position] > self->options->margin)
        self->choice.stuck = min_of(self->choice.stuck, position / 2);
}

static void measure_relief(spiller *self) {
    const pause_graph *graph = self->graph;
    for (uint32_t position = 0; position < read_position(self->layout->num_nodes); position++)
        self->crowded[position + 1] = self->crowded[position] + (self->excess[position] > 0);
    for (uint32_t id = 0; id < graph->pauses.count; id++) {
        uint32_t later = 0;
        for (uint32_t i = graph->pauses.items[id].first_lapse; i != GCN_NONE;
             i = graph->lapses.items[i].next) {
            self->relief[i] = later;
            later += self->crowded[self->wanted[i].end] - self->crowded[self->wanted[i].start];
        }
    }
}

static void sweep(spiller *self, uint32_t depth) {
    const pause_graph *graph = self->graph;
    uint32_t next = 0;
    self->active.count = 0;
    for (uint32_t b = 0; b < self->layout->num_blocks; b++) {
        const layout_block *block = &self->layout->blocks[b];
        if (min_of(block->depth, DEEPEST) != depth)
            continue;
        for (uint32_t position = block_start(block); position < block_end(block); position++) {
            if (self->excess[position] <= 0)
                continue;
            if (!next)
                measure_relief(self);
            for (; next < graph->by_start.count; next++) {
                if (graph->lapses.items[graph->by_start.items[next]].start > position)
                    break;
                GCN_PUSH(self->arena, &self->active, graph->by_start.items[next]);
            }
            relieve(self, position);
        }
    }
}

static bool is_needless(const spiller *self, uint32_t id) {
    const pause_graph *graph = self->graph;
    for (uint32_t i = graph->pauses.items[id].first_lapse; i != GCN_NONE;
         i = graph->lapses.items[i].next)
        for (uint32_t at = self->choice.freed[i].start; at < self->choice.freed[i].end; at++)
            if (self->excess[at] >= 0)
                return false;
    return true;
}

static void undo_needless(spiller *self) {
    self->candidates.count = 0;
    for (uint32_t i = 0; i < self->chosen.count; i++) {
        uint32_t id = self->chosen.items[i];
        GCN_PUSH(self->arena, &self->candidates, (candidate){cost_of(self, id), id});
    }
    SORT(&self->candidates, by_worth);
    for (uint32_t i = 0; i < self->candidates.count; i++) {
        uint32_t id = self->candidates.items[i].id;
        if (cost_of(self, id) > NEARLY_FREE && is_needless(self, id))
            set_spilled(self, id, false);
    }
}

spill_choice spill_choose(const pause_graph *graph, const int32_t *spare,
                          const spill_options *options, gcn_arena *arena) {
    spiller self = {graph, &graph->code->layout, options, arena, .choice.stuck = GCN_NONE};
    uint32_t positions = read_position(self.layout->num_nodes);
    self.choice.spilled = GCN_NEW(arena, bool, graph->pauses.count);
    self.choice.freed = GCN_NEW(arena, interval, graph->lapses.count);
    self.excess = GCN_NEW(arena, int32_t, positions);
    self.crowded = GCN_NEW(arena, uint32_t, positions + 1);
    self.relief = GCN_NEW(arena, uint32_t, graph->lapses.count);
    self.wanted = GCN_NEW(arena, interval, graph->lapses.count);
    self.reloads = GCN_NEW(arena, float, graph->pauses.count);
    self.sharers = GCN_NEW(arena, uint32_t, graph->values.count);

    for (uint32_t position = 0; position < positions; position++)
        self.excess[position] = options->margin - spare[position];
    for (uint32_t i = 0; i < graph->lapses.count; i++)
        self.wanted[i] = without_leads(&self, &graph->lapses.items[i]);
    for (const stop *at = graph->stops.items; at < graph->stops.items + graph->stops.count; at++)
        if (at->before != GCN_NONE)
            self.reloads[pause_of(graph, at->before)] += gap_frequency(self.layout, at->reload_gap);

    for (uint32_t depth = DEEPEST + 1; depth-- > 0;)
        sweep(&self, depth);
    undo_needless(&self);
    return self.choice;
}
