/* Puts the instructions that a pattern names in its sequence.
 *
 * First the named nodes alone are lined up, with all others taken to be free of charge. Then the
 * others are put back: each before the first named node that needs it or that it came before. */
#include "heap.h"
#include "order.h"
#include "pattern.h"

/* The nodes of one class. Groups of the same class share it. */
typedef struct pool {
    const pattern_group *group;
    heap ready; /* by rank; may hold nodes that another pool has taken */
    uint32_t left;
} pool;

typedef struct lineup {
    const dag *graph;
    gcn_arena *arena;
    const uint32_t *ranks;
    GCN_VECTOR(pool) pools;
    gcn_id_vector *pools_of; /* per node */
    uint32_t *waiting;       /* per node; GCN_NONE once taken */
    gcn_id_vector free;      /* ready, and of no class */
    gcn_id_vector line;
} lineup;

static uint32_t pool_for(lineup *self, const pattern_group *group) {
    for (uint32_t i = 0; i < self->pools.count; i++) {
        const pattern_group *other = self->pools.items[i].group;
        if (other->kinds == group->kinds && !other->globs.count && !group->globs.count)
            return i;
    }
    pool fresh = {.group = group};
    for (uint32_t id = 0; id < self->graph->count; id++)
        if (pattern_group_takes(group, self->graph->nodes[id].instr)) {
            GCN_PUSH(self->arena, &self->pools_of[id], self->pools.count);
            fresh.left++;
        }
    GCN_PUSH(self->arena, &self->pools, fresh);
    return self->pools.count - 1;
}

static void make_ready(lineup *self, uint32_t id) {
    FOR_EACH_ID (index, self->pools_of[id])
        heap_push(self->arena, &self->pools.items[index].ready, self->ranks[id], id);
    if (!self->pools_of[id].count)
        GCN_PUSH(self->arena, &self->free, id);
}

static void release(lineup *self, uint32_t id) {
    self->waiting[id] = GCN_NONE;
    FOR_EACH_ID (index, self->pools_of[id])
        self->pools.items[index].left--;
    FOR_EACH_ID (next, self->graph->nodes[id].successors)
        if (!--self->waiting[next])
            make_ready(self, next);
}

static bool take_from(lineup *self, pool *from) {
    while (self->free.count)
        release(self, self->free.items[--self->free.count]);
    while (from->ready.count) {
        uint32_t id = heap_pop(&from->ready).node;
        if (self->waiting[id] == GCN_NONE)
            continue;
        GCN_PUSH(self->arena, &self->line, id);
        release(self, id);
        return true;
    }
    return false;
}

/* A group that cannot start yet is no miss in a repeating pattern: the pattern starts further on.
 */
static void fill_group(lineup *self, pattern_group *group, pool *from) {
    uint32_t placed = 0;
    while (placed < group->count && take_from(self, from))
        placed++;
    group->placed += placed;
    if (self->line.count && from->left)
        group->missed += group->count - placed < from->left ? group->count - placed : from->left;
}

static void line_up(lineup *self, pattern *rule) {
    uint32_t *pools = GCN_NEW(self->arena, uint32_t, rule->groups.count);
    for (uint32_t i = 0; i < rule->groups.count; i++)
        pools[i] = pool_for(self, &rule->groups.items[i]);
    for (uint32_t id = 0; id < self->graph->count; id++)
        self->waiting[id] = self->graph->nodes[id].predecessors.count;
    for (uint32_t id = 0; id < self->graph->count; id++)
        if (!self->waiting[id])
            make_ready(self, id);
    uint32_t before = 0;
    do {
        before = self->line.count;
        for (uint32_t i = 0; i < rule->groups.count; i++)
            fill_group(self, &rule->groups.items[i], &self->pools.items[pools[i]]);
    } while (rule->repeats && self->line.count > before);
}

/* Per node, the place in the line before which it must stand; the line's length for none. */
static uint32_t *find_slots(const lineup *self, const uint32_t *order) {
    const dag *graph = self->graph;
    uint32_t *slots = GCN_NEW(self->arena, uint32_t, graph->count);
    uint32_t named = 0;
    for (uint32_t step = 0; step < graph->count; step++) {
        uint32_t id = order[step];
        bool lined_up = self->pools_of[id].count && self->waiting[id] == GCN_NONE;
        slots[id] = self->pools_of[id].count ? self->line.count : named;
        named += lined_up;
    }
    for (uint32_t i = 0; i < self->line.count; i++)
        slots[self->line.items[i]] = i;
    for (uint32_t id = graph->count; id-- > 0;)
        FOR_EACH_ID (next, graph->nodes[id].successors)
            slots[id] = slots[next] < slots[id] ? slots[next] : slots[id];
    return slots;
}

/* A topological order by slot, in which a named node closes its slot. */
static void merge(const lineup *self, const uint32_t *slots, uint32_t *order) {
    const dag *graph = self->graph;
    int64_t *keys = GCN_NEW(self->arena, int64_t, graph->count);
    heap ready = {0};
    for (uint32_t id = 0; id < graph->count; id++) {
        int64_t place = 2 * (int64_t)slots[id] + (self->pools_of[id].count > 0);
        keys[id] = place * graph->count + self->ranks[id];
        self->waiting[id] = graph->nodes[id].predecessors.count;
        if (!self->waiting[id])
            heap_push(self->arena, &ready, keys[id], id);
    }
    while (ready.count) {
        uint32_t id = *order++ = heap_pop(&ready).node;
        FOR_EACH_ID (next, graph->nodes[id].successors)
            if (!--self->waiting[next])
                heap_push(self->arena, &ready, keys[next], next);
    }
}

void pattern_apply(pattern *rule, const dag *graph, uint32_t *order, gcn_arena *scratch) {
    lineup self = {.graph = graph,
                   .arena = scratch,
                   .ranks = order_ranks(graph, order, scratch),
                   .pools_of = GCN_NEW(scratch, gcn_id_vector, graph->count),
                   .waiting = GCN_NEW(scratch, uint32_t, graph->count)};
    line_up(&self, rule);
    if (self.line.count)
        merge(&self, find_slots(&self, order), order);
}
