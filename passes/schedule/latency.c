/* List scheduling that hides latency inside a register limit.
 *
 * The guide is an order that fits. As in the banker's algorithm, a node may go ahead of its turn
 * only if the rest of the guide still fits afterwards, so the scheduler never runs into a corner.
 * Nodes are tried by deadline: the guide's own time for them, or earlier if a load depends on them
 * or they are one. */
#include "latency.h"

#include "clock.h"
#include "heap.h"
#include "order.h"
#include "profile.h"

/* How many nodes one step may find too costly before it settles for the guide's next one. */
enum { MAX_REFUSALS = 12 };
/* Loads from one base that lie this near in the guide share a deadline, up to this many dwords. */
enum { CLUSTER_REACH = 16, CLUSTER_DWORDS = 8 };

typedef struct scheduler {
    const dag *graph;
    const latency_options *options;
    gcn_arena *arena;
    const uint32_t *guide, *ranks;
    uint32_t front; /* the guide's first step that is not issued */
    profile rest;   /* the pressure if the guide were followed from here */
    int64_t *deadlines;
    uint32_t *waiting; /* per node, for how many predecessors; GCN_NONE once issued */
    uint32_t *unread;  /* per value, by how many readers */
    uint32_t *last;    /* per value, the one of those that is last in the guide */
    heap ready;        /* by deadline */
    heap stalled;      /* by the time at which they can start */
    wave_clock clock;
    bool held_back;
} scheduler;

static int64_t earlier_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static bool same_base(const dag_node *a, const dag_node *b) {
    if (a->pipe != b->pipe || a->reads.count != b->reads.count)
        return false;
    for (uint32_t i = 0; i < a->reads.count; i++)
        if (a->reads.items[i] != b->reads.items[i])
            return false;
    return true;
}

/* Neighbouring loads hit the same cache lines, so the later one follows the earlier closely. */
static void cluster_loads(scheduler *self) {
    const dag_node *nodes = self->graph->nodes;
    uint32_t previous[GCN_PIPE_COUNT] = {0}; /* the step of the last load, plus one */
    int32_t dwords[GCN_PIPE_COUNT] = {0};
    for (uint32_t step = 0; step < self->graph->count; step++) {
        uint32_t id = self->guide[step], pipe = nodes[id].pipe;
        if (!node_is_load(&nodes[id]) || pipe == GCN_PIPE_LDS)
            continue;
        int32_t size = nodes[id].born.vector + nodes[id].born.scalar;
        uint32_t mate = previous[pipe] ? self->guide[previous[pipe] - 1] : GCN_NONE;
        if (mate != GCN_NONE && step - previous[pipe] < CLUSTER_REACH &&
            dwords[pipe] + size <= CLUSTER_DWORDS && same_base(&nodes[mate], &nodes[id])) {
            self->deadlines[id] = earlier_of(self->deadlines[id], self->deadlines[mate]);
            dwords[pipe] += size;
        } else {
            dwords[pipe] = size;
        }
        previous[pipe] = step + 1;
    }
}

static void set_deadlines(scheduler *self) {
    const dag *graph = self->graph;
    int64_t end = 0, time = 0;
    for (uint32_t step = graph->count; step-- > 0;) {
        uint32_t id = self->guide[step];
        const dag_node *node = &graph->nodes[id];
        int64_t cycles = node_cycles(graph, node);
        int64_t deadline = time -= cycles;
        FOR_EACH_ID (next, node->successors)
            deadline = earlier_of(deadline, self->deadlines[next] - cycles);
        int64_t lead = (int64_t)(node->busy + node->latency) * self->options->lead / 100;
        for (uint32_t i = 0; node_overlaps(node) && i < node->writes.count; i++) {
            const dag_value *value = &graph->values[node->writes.items[i]];
            if (value->live_out)
                deadline = earlier_of(deadline, end - lead);
            FOR_EACH_ID (reader, value->readers)
                deadline = earlier_of(deadline, self->deadlines[reader] - lead);
        }
        self->deadlines[id] = deadline;
    }
    cluster_loads(self);
}

static void offer(scheduler *self, uint32_t id) {
    heap_push(self->arena, &self->ready, self->deadlines[id] * self->graph->count + self->ranks[id],
              id);
}

static regs freed_by(const scheduler *self, const dag_node *node) {
    regs freed = {0};
    FOR_EACH_ID (value, node->reads)
        if (self->unread[value] == 1 && !self->graph->values[value].live_out)
            freed = regs_add(freed, self->graph->values[value].size);
    return freed;
}

/* Whether a node can go now and leave `reserve` for a more urgent one that could not. */
static bool is_affordable(const scheduler *self, uint32_t id, regs *reserve) {
    if (self->ranks[id] == self->front)
        return true;
    const dag_node *node = &self->graph->nodes[id];
    regs freed = freed_by(self, node);
    regs growth = regs_add(regs_sub(node->born, freed), node_transient(node, freed));
    if (regs_fit(growth, (regs){0}))
        return true;
    regs room = regs_sub(self->options->limit, profile_peak(&self->rest, self->ranks[id]));
    if (regs_fit(growth, regs_max(regs_sub(room, *reserve), (regs){0})))
        return true;
    *reserve = regs_max(*reserve, growth);
    return false;
}

/* Returns the most urgent node that can start now, or GCN_NONE. */
static uint32_t pick_ready(scheduler *self) {
    uint32_t refused[MAX_REFUSALS], count = 0, choice = GCN_NONE;
    regs reserve = {0};
    while (choice == GCN_NONE && self->ready.count && count < MAX_REFUSALS) {
        uint32_t id = heap_pop(&self->ready).node;
        if (self->waiting[id] == GCN_NONE)
            continue;
        int64_t start = clock_ready(&self->clock, id);
        if (start > self->clock.now)
            heap_push(self->arena, &self->stalled, start, id);
        else if (is_affordable(self, id, &reserve))
            choice = id;
        else
            refused[count++] = id;
    }
    self->held_back |= count > 0;
    while (count)
        offer(self, refused[--count]);
    return choice;
}

static uint32_t pick(scheduler *self) {
    for (;;) {
        while (self->stalled.count && self->stalled.items[0].key <= self->clock.now)
            offer(self, heap_pop(&self->stalled).node);
        uint32_t id = pick_ready(self);
        if (id != GCN_NONE)
            return id;
        id = self->guide[self->front];
        if (!self->stalled.count || self->stalled.items[0].key >= clock_ready(&self->clock, id))
            return id;
        self->clock.now = self->stalled.items[0].key;
    }
}

/* A value that loses its last reader dies with the one before it in the guide. */
static void shorten_life(scheduler *self, uint32_t value, uint32_t step) {
    const dag_value *read = &self->graph->values[value];
    uint32_t end = 0;
    FOR_EACH_ID (reader, read->readers)
        if (self->waiting[reader] != GCN_NONE && self->ranks[reader] >= end) {
            end = self->ranks[reader] + 1;
            self->last[value] = reader;
        }
    profile_add(&self->rest, step, regs_sub((regs){0}, read->size));
    if (end)
        profile_add(&self->rest, end, read->size);
}

static void issue(scheduler *self, uint32_t id) {
    const dag_node *node = &self->graph->nodes[id];
    uint32_t step = self->ranks[id];
    self->waiting[id] = GCN_NONE;
    if (step != self->front) {
        profile_add(&self->rest, step, regs_sub(node->born, freed_by(self, node)));
        FOR_EACH_ID (value, node->reads)
            if (self->last[value] == id && self->unread[value] > 1)
                shorten_life(self, value, step);
    }
    profile_remove(&self->rest, step);
    FOR_EACH_ID (value, node->reads)
        self->unread[value]--;
    while (self->front < self->graph->count && self->waiting[self->guide[self->front]] == GCN_NONE)
        self->front++;
    clock_issue(&self->clock, id);
    FOR_EACH_ID (next, node->successors)
        if (!--self->waiting[next])
            offer(self, next);
}

static profile guide_profile(const scheduler *self) {
    regs *steps = GCN_NEW(self->arena, regs, self->graph->count);
    regs ceiling = regs_sub(self->options->limit, self->options->allowance);
    order_pressure(self->graph, self->guide, steps, self->arena);
    for (uint32_t i = 0; i < self->graph->count; i++)
        steps[i] = regs_min(steps[i], ceiling);
    return profile_create(steps, self->graph->count, self->arena);
}

latency_result hide_latency(const dag *graph, const uint32_t *guide, const latency_options *options,
                            gcn_arena *arena) {
    scheduler self = {.graph = graph,
                      .options = options,
                      .arena = arena,
                      .guide = guide,
                      .ranks = order_ranks(graph, guide, arena),
                      .deadlines = GCN_NEW(arena, int64_t, graph->count),
                      .waiting = GCN_NEW(arena, uint32_t, graph->count),
                      .unread = GCN_NEW(arena, uint32_t, graph->num_values),
                      .last = order_last_readers(graph, guide, arena),
                      .clock = clock_start(graph, arena)};
    self.rest = guide_profile(&self);
    set_deadlines(&self);
    for (uint32_t value = 0; value < graph->num_values; value++)
        self.unread[value] = graph->values[value].readers.count;
    for (uint32_t id = 0; id < graph->count; id++) {
        self.waiting[id] = graph->nodes[id].predecessors.count;
        if (!self.waiting[id])
            offer(&self, id);
    }
    uint32_t *order = GCN_NEW(arena, uint32_t, graph->count);
    for (uint32_t step = 0; step < graph->count; step++)
        issue(&self, order[step] = pick(&self));
    return (latency_result){order, clock_cycles(&self.clock), self.held_back};
}
