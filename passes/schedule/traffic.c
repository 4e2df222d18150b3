/* Follows an order with a fixed number of registers, and evicts as Belady's rule does: the value
 * that is needed last, with a preference for one that is already stored. */
#include "traffic.h"

typedef struct tenant {
    uint32_t next_use; /* a step; GCN_NONE if there is none */
    uint32_t busy_at;  /* the last step that named it, plus one */
    uint32_t slot;     /* its index among the residents plus one, or 0 */
    uint32_t stay;
    bool stored;
} tenant;

typedef struct stay {
    dag_value value;
    gcn_id_vector readers;
} stay;

typedef struct simulation {
    const dag *graph;
    gcn_arena *arena;
    int32_t free;       /* registers; negative until room is made */
    int32_t bystanders; /* registers of the values that the region does not name */
    uint32_t step;
    tenant *tenants;
    gcn_id_vector residents;
    gcn_id_vector later_uses; /* a stack: per read, the step of the next one */
    traffic total;
    bool from_memory; /* what enters the region is loaded when needed, and what leaves is stored */
    int32_t least_free;
    bool records;
    GCN_VECTOR(stay) stays;
} simulation;

static void admit(simulation *self, uint32_t value, uint32_t writer) {
    tenant *who = &self->tenants[value];
    GCN_PUSH(self->arena, &self->residents, value);
    who->slot = self->residents.count;
    who->stay = self->stays.count;
    self->free -= self->graph->values[value].size.vector;
    if (self->records)
        GCN_PUSH(self->arena, &self->stays,
                 (stay){.value = {.size = self->graph->values[value].size, .writer = writer}});
}

static void dismiss(simulation *self, uint32_t value) {
    uint32_t last = self->residents.items[--self->residents.count];
    self->residents.items[self->tenants[value].slot - 1] = last;
    self->tenants[last].slot = self->tenants[value].slot;
    self->tenants[value].slot = 0;
    self->free += self->graph->values[value].size.vector;
}

static void evict(simulation *self, uint32_t victim) {
    const dag_value *value = &self->graph->values[victim];
    if (!self->tenants[victim].stored)
        *(value->writer == GCN_NONE ? &self->total.parked : &self->total.stores) +=
            value->size.vector;
    self->tenants[victim].stored = true;
    dismiss(self, victim);
}

static void release_finished(simulation *self, gcn_ids values) {
    FOR_EACH_ID (value, values) {
        const tenant *who = &self->tenants[value];
        if (who->slot && who->next_use == GCN_NONE)
            dismiss(self, value);
        else if (who->slot && self->from_memory && who->next_use >= self->graph->count)
            evict(self, value);
    }
}

/* A value that needs no store counts as this many times further from its next use. */
enum { NO_STORE_BONUS = 4 };

static uint32_t choose_victim(const simulation *self) {
    uint32_t victim = GCN_NONE;
    uint64_t best = 0;
    FOR_EACH_ID (value, self->residents) {
        const tenant *who = &self->tenants[value];
        bool cheap = who->stored || self->graph->values[value].writer == GCN_NONE;
        uint64_t score = (uint64_t)(who->next_use - self->step + 1) * (cheap ? NO_STORE_BONUS : 1);
        if (score > best && who->busy_at != self->step + 1) {
            best = score;
            victim = value;
        }
    }
    return victim;
}

static void make_room(simulation *self) {
    for (; self->free < 0 && self->bystanders > 0; self->free++, self->bystanders--)
        self->total.parked++;
    while (self->free < 0) {
        uint32_t victim = choose_victim(self);
        if (victim == GCN_NONE)
            break;
        evict(self, victim);
    }
    self->least_free = self->free < self->least_free ? self->free : self->least_free;
}

static bool is_vector(const simulation *self, uint32_t value) {
    return self->graph->values[value].size.vector != 0;
}

static void read_value(simulation *self, uint32_t value, uint32_t id) {
    tenant *who = &self->tenants[value];
    who->next_use = self->later_uses.items[--self->later_uses.count];
    who->busy_at = self->step + 1;
    if (!who->slot) {
        self->total.reloads += self->graph->values[value].size.vector;
        admit(self, value, id);
    } else if (self->records) {
        GCN_PUSH(self->arena, &self->stays.items[who->stay].readers, id);
    }
}

static void run_node(simulation *self, uint32_t id) {
    const dag_node *node = &self->graph->nodes[id];
    FOR_EACH_ID (value, node->reads)
        if (is_vector(self, value))
            read_value(self, value, id);
    make_room(self);
    release_finished(self, node->reads);
    FOR_EACH_ID (value, node->writes)
        if (is_vector(self, value)) {
            self->tenants[value].busy_at = self->step + 1;
            admit(self, value, id);
        }
    make_room(self);
    release_finished(self, node->writes);
}

static void find_uses(simulation *self, const uint32_t *order) {
    const dag *graph = self->graph;
    for (uint32_t value = 0; value < graph->num_values; value++)
        self->tenants[value].next_use = graph->values[value].live_out ? 2 * graph->count : GCN_NONE;
    for (uint32_t step = graph->count; step-- > 0;) {
        gcn_ids reads = graph->nodes[order[step]].reads;
        for (uint32_t i = reads.count; i-- > 0;)
            if (is_vector(self, reads.items[i])) {
                GCN_PUSH(self->arena, &self->later_uses, self->tenants[reads.items[i]].next_use);
                self->tenants[reads.items[i]].next_use = step;
            }
    }
}

static simulation simulate(const dag *graph, const uint32_t *order, int32_t capacity, bool records,
                           gcn_arena *arena) {
    simulation self = {.graph = graph,
                       .arena = arena,
                       .free = capacity,
                       .tenants = GCN_NEW(arena, tenant, graph->num_values),
                       .from_memory = graph->live_in.vector > capacity,
                       .least_free = capacity,
                       .records = records};
    find_uses(&self, order);
    for (uint32_t value = 0; value < graph->num_values; value++)
        if (graph->values[value].writer == GCN_NONE && is_vector(&self, value))
            admit(&self, value, GCN_NONE);
    self.bystanders = graph->live_in.vector - (capacity - self.free);
    self.free -= self.bystanders;
    if (self.from_memory) {
        while (self.residents.count)
            evict(&self, self.residents.items[0]);
        self.total.parked += self.bystanders;
        self.free = capacity;
        self.bystanders = 0;
    }
    for (; self.step < graph->count; self.step++)
        run_node(&self, order[self.step]);
    return self;
}

static int64_t reduced(int64_t count, int64_t by) {
    return count > by ? count - by : 0;
}

/* If more enters a region than fits, the same values must be in registers at both ends of a loop.
 * So all are taken to be in memory, but for as many as there are registers that nothing uses. */
traffic traffic_of(const dag *graph, const uint32_t *order, int32_t capacity, gcn_arena *scratch) {
    simulation run = simulate(graph, order, capacity, false, scratch);
    int64_t unused = run.from_memory && run.least_free > 0 ? run.least_free : 0;
    return (traffic){reduced(run.total.stores, unused), reduced(run.total.reloads, unused),
                     reduced(run.total.parked, unused)};
}

static gcn_ids ids_of(gcn_id_vector list) {
    return (gcn_ids){list.items, list.count};
}

/* The lists of one node of the view, while they grow. */
typedef struct node_lists {
    gcn_id_vector predecessors, successors, reads, writes;
} node_lists;

static void add_edge(node_lists *lists, uint32_t from, uint32_t to, gcn_arena *arena) {
    GCN_PUSH(arena, &lists[to].predecessors, from);
    GCN_PUSH(arena, &lists[from].successors, to);
}

static void add_stay(dag *view, node_lists *lists, dag_value value, gcn_arena *arena) {
    if (!value.readers.count && !value.live_out)
        return;
    uint32_t id = view->num_values++;
    value.size.scalar = 0;
    view->values[id] = value;
    if (value.live_out)
        view->live_out.vector += value.size.vector;
    FOR_EACH_ID (reader, value.readers) {
        GCN_PUSH(arena, &lists[reader].reads, id);
        if (value.writer != GCN_NONE)
            add_edge(lists, value.writer, reader, arena);
    }
    if (value.writer == GCN_NONE) {
        view->live_in.vector += value.size.vector;
    } else {
        GCN_PUSH(arena, &lists[value.writer].writes, id);
        view->nodes[value.writer].born.vector += value.size.vector;
    }
}

dag traffic_view(const dag *graph, const uint32_t *order, int32_t capacity, gcn_arena *arena) {
    simulation run = simulate(graph, order, capacity, true, arena);
    FOR_EACH_ID (value, run.residents)
        run.stays.items[run.tenants[value].stay].value.live_out = true;
    dag view = {.nodes = GCN_NEW(arena, dag_node, graph->count),
                .values = GCN_NEW(arena, dag_value, run.stays.count),
                .count = graph->count,
                .live_in.vector = run.bystanders,
                .live_out.vector = run.bystanders};
    node_lists *lists = GCN_NEW(arena, node_lists, graph->count);
    for (uint32_t id = 0; id < graph->count; id++)
        FOR_EACH_ID (earlier, graph->nodes[id].predecessors)
            add_edge(lists, earlier, id, arena);
    for (stay *next = run.stays.items; next < run.stays.items + run.stays.count; next++) {
        next->value.readers = ids_of(next->readers);
        add_stay(&view, lists, next->value, arena);
    }
    for (uint32_t id = 0; id < graph->count; id++) {
        view.nodes[id].predecessors = ids_of(lists[id].predecessors);
        view.nodes[id].successors = ids_of(lists[id].successors);
        view.nodes[id].reads = ids_of(lists[id].reads);
        view.nodes[id].writes = ids_of(lists[id].writes);
    }
    return view;
}
