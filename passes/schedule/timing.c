/* Runs the cost model's clock through the nodes of a region. */
#include "timing.h"

wave_timer timer_start(const dag *graph, gcn_arena *arena) {
    return (wave_timer){graph, .clock.issue_cycles = graph->issue_cycles,
                        .results = GCN_NEW(arena, gcn_arrival, graph->count)};
}

static gcn_arrival arrival_of(const wave_timer *self, uint32_t value) {
    const uint32_t writer = self->graph->values[value].writer;
    return writer == GCN_NONE ? (gcn_arrival){0} : self->results[writer];
}

/* A wait can leave only so many LDS requests in flight. With more of them out, the wait for the
 * first would be for later ones too, so a further request is held back until one has arrived. */
static int64_t pipe_ready(const wave_timer *self, const dag_node *node) {
    const int64_t ready = gcn_clock_ready(&self->clock, node->pipe);
    if (node->pipe != GCN_PIPE_LDS)
        return ready;
    return gcn_later(ready, self->lds_arrivals[self->lds_requests % LDS_IN_FLIGHT]);
}

int64_t timer_ready(const wave_timer *self, uint32_t id) {
    const dag_node *node = &self->graph->nodes[id];
    int64_t ready = pipe_ready(self, node);
    FOR_EACH_ID (value, node->reads)
        ready = gcn_later(ready, gcn_clock_arrival(&self->clock, arrival_of(self, value)));
    for (gcn_counter_kind kind = 0; node->waits_for_memory && kind < GCN_COUNTERS; kind++)
        ready = gcn_later(ready, gcn_clock_newest(&self->clock, kind).cycle);
    return ready;
}

void timer_issue(wave_timer *self, uint32_t id) {
    const dag_node *node = &self->graph->nodes[id];
    FOR_EACH_ID (value, node->reads)
        gcn_clock_await(&self->clock, arrival_of(self, value));
    for (gcn_counter_kind kind = 0; node->waits_for_memory && kind < GCN_COUNTERS; kind++)
        gcn_clock_await(&self->clock, gcn_clock_newest(&self->clock, kind));
    self->clock.now = pipe_ready(self, node);
    self->results[id] = gcn_clock_issue(&self->clock, node->pipe, node->busy, node->latency);
    if (node->pipe == GCN_PIPE_LDS)
        self->lds_arrivals[self->lds_requests++ % LDS_IN_FLIGHT] = self->results[id].cycle;
    FOR_EACH_ID (value, node->writes)
        if (self->graph->values[value].live_out)
            self->last_result = gcn_later(self->last_result, self->results[id].cycle);
}

int64_t timer_cycles(const wave_timer *self) {
    return self->clock.now + gcn_later(0, self->last_result - self->clock.now) * 3 / 4;
}

int64_t order_cycles(const dag *graph, const uint32_t *order, gcn_arena *scratch) {
    wave_timer timer = timer_start(graph, scratch);
    for (uint32_t i = 0; i < graph->count; i++)
        timer_issue(&timer, order[i]);
    return timer_cycles(&timer);
}
