/* What a place holds between segments: SSA form, built for one place at a time when it is asked.
 *
 * Merges stand on the iterated dominance frontier of the place's writes. Walking the dominator
 * tree, vertex v begins at time 2 * enter[v] and ends one later; the walk leaves it at 2 *
 * leave[v]. */
#include "check/trace.h"

#include <stdlib.h>

static uint32_t initial_value(trace *self, uint32_t id) {
    if (id >= GCN_UNIT_LIMIT)
        return UNDEFINED_VALUE;
    return trace_add_value(self, VALUE_ENTRY, self->places.items[id].vector, 0, id);
}

static void add_site(trace *self, const flow_graph *graph, uint32_t vertex, bool at_end,
                     uint32_t held) {
    site made = {2 * graph->enter[vertex] + at_end, 2 * graph->leave[vertex], held};
    GCN_PUSH(self->arena, &self->sites, made);
    GCN_PUSH(self->arena, &self->pending, vertex);
}

static void collect_sites(trace *self, uint32_t id, const flow_graph *graph) {
    place subject = self->places.items[id];
    uint32_t *merged_in = self->merged_in[subject.vector];
    self->sites.count = self->pending.count = 0;
    add_site(self, graph, 0, false, initial_value(self, id));
    for (uint32_t i = subject.last_write; i; i = self->writes.items[i].previous)
        if (flow_reaches(graph, self->writes.items[i].segment))
            add_site(self, graph, self->writes.items[i].segment, true, self->writes.items[i].value);
    while (self->pending.count) {
        gcn_ids frontier = graph->frontier[self->pending.items[--self->pending.count]];
        for (uint32_t i = 0; i < frontier.count; i++) {
            uint32_t join = frontier.items[i];
            if (merged_in[join] == subject.history)
                continue;
            merged_in[join] = subject.history;
            add_site(self, graph, join, false,
                     trace_add_value(self, VALUE_MERGE, subject.vector, join, id));
        }
    }
}

static int by_beginning(const void *a, const void *b) {
    uint32_t first = ((const site *)a)->begin, second = ((const site *)b)->begin;
    return (first > second) - (first < second);
}

/* The sites nest. Those still open are kept as a stack at the front of their own list. */
static void flatten_sites(trace *self) {
    site *sites = self->sites.items;
    qsort(sites, self->sites.count, sizeof *sites, by_beginning);
    uint32_t open = 0;
    for (uint32_t i = 0; i <= self->sites.count; i++) {
        uint32_t now = i < self->sites.count ? sites[i].begin : UINT32_MAX;
        for (; open > 1 && sites[open - 1].end <= now; open--)
            GCN_PUSH(self->arena, &self->moments,
                     (moment){sites[open - 1].end, sites[open - 2].value});
        if (i < self->sites.count) {
            GCN_PUSH(self->arena, &self->moments, (moment){now, sites[i].value});
            sites[open++] = sites[i];
        }
    }
}

static history history_of(trace *self, uint32_t id) {
    place *subject = &self->places.items[id];
    if (!subject->history) {
        const flow_graph *graph = self->graphs[subject->vector];
        if (!self->merged_in[subject->vector])
            self->merged_in[subject->vector] = GCN_NEW(self->arena, uint32_t, graph->count);
        uint32_t first = self->moments.count;
        subject->history = self->histories.count + 1;
        collect_sites(self, id, graph);
        flatten_sites(self);
        GCN_PUSH(self->arena, &self->histories, (history){first, self->moments.count - first});
    }
    return self->histories.items[subject->history - 1];
}

static uint32_t value_at(trace *self, uint32_t id, uint32_t where, bool at_end) {
    const place *subject = &self->places.items[id];
    const flow_graph *graph = self->graphs[subject->vector];
    place_write last = self->writes.items[subject->last_write];
    if (subject->last_write && !last.previous && (at_end || last.segment != where) &&
        flow_dominates(graph, last.segment, where))
        return last.value;
    history known = history_of(self, id);
    const moment *found = self->moments.items + known.first;
    uint32_t time = 2 * graph->enter[where] + at_end;
    for (uint32_t count = known.count; count > 1; count -= count / 2)
        if (found[count / 2].time <= time)
            found += count / 2;
    return found->value;
}

uint32_t value_look_up(trace *self, uint32_t id) {
    uint32_t found = id;
    for (value step = self->values.items[id]; step.kind >= VALUE_INCOMING;
         step = self->values.items[found]) {
        uint32_t next =
            step.kind == VALUE_LINK ? step.ref : value_at(self, step.ref, step.segment, false);
        self->values.items[found] = (value){VALUE_LINK, step.vector, step.segment, next};
        found = next;
    }
    while (id != found) {
        value *link = &self->values.items[id];
        id = link->ref;
        link->ref = found;
    }
    return found;
}

uint32_t value_entering(trace *self, uint32_t id, uint32_t where) {
    return value_resolve(self, value_at(self, id, where, false));
}

uint32_t value_leaving(trace *self, uint32_t id, uint32_t where) {
    return value_resolve(self, value_at(self, id, where, true));
}

uint32_t value_behind_merges(trace *self, uint32_t id) {
    uint32_t only = GCN_NONE;
    id_map seen = {0};
    gcn_id_vector merges = {0};
    if (self->values.items[id].kind != VALUE_MERGE)
        return id;
    id_map_put(&seen, self->arena, id, 0);
    GCN_PUSH(self->arena, &merges, id);
    while (merges.count) {
        value merge = self->values.items[merges.items[--merges.count]];
        gcn_ids predecessors = self->graphs[merge.vector]->predecessors[merge.segment];
        for (uint32_t i = 0; i < predecessors.count; i++) {
            uint32_t brought =
                value_source(self, value_leaving(self, merge.ref, predecessors.items[i]));
            if (self->values.items[brought].kind != VALUE_MERGE) {
                if (only != GCN_NONE && only != brought)
                    return id;
                only = brought;
            } else if (id_map_get(&seen, brought) == GCN_NONE) {
                id_map_put(&seen, self->arena, brought, 0);
                GCN_PUSH(self->arena, &merges, brought);
            }
        }
    }
    return only;
}
