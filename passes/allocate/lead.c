/* Leads are handed out in program order, so that reloads form a queue. */
#include "lead.h"

#include "util.h"

enum { RELOAD_LEAD = 400 }; /* cycles */
/* The registers that leads must leave free, so that tuples still find places. */
enum { KEPT_BY_RELOADS = 1, KEPT_BY_LOADS = 2 };

static uint32_t latency_of(const colouring *self, const touch *write) {
    if (write->flags & TOUCH_RELOAD)
        return RELOAD_LEAD;
    return node_at(&self->code->layout, write->position)->instrs[0]->opcode->latency;
}

/* The earliest position worth starting at: under the same exec, and after the variable's last
 * value is stored and gone. */
static uint32_t earliest(const colouring *self, const touch *write, uint32_t id) {
    uint32_t low = gap_earlier(&self->code->layout, write->position / 2, latency_of(self, write));
    const segment *segments = self->ranges->segments.items;
    bool has_earlier = id > self->ranges->first_segment[write->variable];
    return max_of(read_position(low), has_earlier ? segments[id - 1].end : 0);
}

static bool starts_segment(const colouring *self, uint32_t index) {
    const ranges *live = self->ranges;
    return !is_physical(live->touches[index].variable) &&
           live->segments.items[live->segment_of[index]].start == live->touches[index].position;
}

/* Leads the `count` pieces of one operand by the same distance. */
static void lead_operand(colouring *self, int32_t *spare, uint32_t first, uint32_t count,
                         int32_t reserve) {
    const touch *write = &self->ranges->touches[first];
    uint32_t floor = 0, start = write->position;
    for (uint32_t i = first; i < first + count; i++) {
        if (!starts_segment(self, i))
            return;
        floor = max_of(floor, earliest(self, &self->ranges->touches[i], self->span_of[i]));
    }
    while (start > floor && spare[start - 1] >= (int32_t)count + reserve)
        spare[--start] -= (int32_t)count;
    for (uint32_t i = first; i < first + count; i++)
        self->spans.items[self->span_of[i]].start = start;
}

static void lead_all(colouring *self, int32_t *spare, uint16_t kind, int32_t reserve) {
    const ranges *live = self->ranges;
    for (uint32_t i = 0; i < live->num_touches; i++) {
        const touch *at = &live->touches[i];
        if ((at->flags & (TOUCH_LOADED | TOUCH_RELOAD | TOUCH_JOINED)) == kind)
            lead_operand(self, spare, i, self->code->rules.rules.items[at->rule].count, reserve);
    }
}

void lead_plan(colouring *self) {
    uint32_t positions = read_position(self->code->layout.num_nodes);
    int32_t *spare = gcn_arena_copy(self->arena, self->spare, positions, sizeof(*spare));
    if (self->ranges->num_touches > self->code->touches.count)
        lead_all(self, spare, TOUCH_LOADED | TOUCH_RELOAD, KEPT_BY_RELOADS);
    lead_all(self, spare, TOUCH_LOADED, KEPT_BY_LOADS);
}

bool lead_drop(colouring *self, const web *subject) {
    bool dropped = false;
    for (uint32_t i = 0; i < subject->count; i++) {
        span *part = web_span(self, subject, i);
        dropped |= part->start != part->needed;
        part->start = part->needed;
    }
    return dropped;
}

void lead_release(colouring *self) {
    for (uint32_t i = 0; i < self->spans.count; i++) {
        span *part = &self->spans.items[i];
        if (part->start != part->needed)
            timeline_release(&self->taken, span_register(self, part), part->start, part->needed);
        part->start = part->needed;
    }
}

uint32_t lead_reload(colouring *self, uint32_t index) {
    const touch *at = &self->ranges->touches[index];
    if (!(at->flags & TOUCH_LOADED) || !starts_segment(self, index))
        return at->position / 2;
    const span *part = &self->spans.items[self->span_of[index]];
    uint32_t reg = span_register(self, part);
    uint32_t floor = earliest(self, at, self->ranges->segment_of[index]);
    uint32_t n = (timeline_free_since(&self->taken, reg, floor, at->position) + 1) / 2;
    while (self->code->layout.nodes[n].gap != n)
        n++;
    timeline_take(&self->taken, reg, read_position(n), at->position);
    return n;
}
