/* Groups strands into webs, and keeps the timeline in step with their places. */
#include "webs.h"

#include "util.h"

uint32_t span_below(const colouring *self, uint32_t index) {
    while (self->ranges->touches[index].flags & TOUCH_JOINED)
        if (self->span_of[--index] != GCN_NONE)
            return self->span_of[index];
    return GCN_NONE;
}

static void describe(const colouring *self, web *subject, const span *part) {
    const layout_block *block = block_at(&self->code->layout, part->start);
    subject->width = (uint8_t)(part->variable - subject->base + 1);
    subject->length += part->end - part->needed;
    subject->crosses_blocks |= part->start == block_start(block) || part->end >= block_end(block);
    subject->has_copies |= part->before != GCN_NONE || part->after != GCN_NONE;
    for (uint32_t i = part->first_touch; i < part->end_touch && !subject->has_copies; i++)
        subject->has_copies = sorted_touch(self->ranges, i)->flags & TOUCH_COPY;
}

void webs_add(colouring *self, const uint32_t *spans, uint32_t *sets, uint32_t count) {
    uint32_t first_web = self->webs.count;
    for (uint32_t i = 0; i < count; i++) {
        span *part = &self->spans.items[spans[i]];
        uint32_t root = sets_find(sets, i);
        part->web = root == i ? self->webs.count : self->spans.items[spans[root]].web;
        if (root == i)
            GCN_PUSH(self->arena, &self->webs, (web){.base = part->variable, .reg = GCN_NONE});
        self->webs.items[part->web].count++;
    }
    uint32_t next = self->members.count;
    for (uint32_t id = first_web; id < self->webs.count; id++) {
        self->webs.items[id].first = next;
        next += self->webs.items[id].count;
        self->webs.items[id].count = 0;
    }
    while (self->members.count < next)
        GCN_PUSH(self->arena, &self->members, 0);
    for (uint32_t i = 0; i < count; i++) {
        const span *part = &self->spans.items[spans[i]];
        web *owner = &self->webs.items[part->web];
        self->members.items[owner->first + owner->count++] = spans[i];
        describe(self, owner, part);
    }
}

static void copy_segments(colouring *self) {
    const ranges *live = self->ranges;
    self->spans.count = self->spans.capacity = live->segments.count;
    self->spans.items = GCN_NEW(self->arena, span, live->segments.count);
    for (uint32_t i = 0; i < live->segments.count; i++) {
        const segment *from = &live->segments.items[i];
        self->spans.items[i] =
            (span){from->start,       from->end,       from->start, from->variable, GCN_NONE,
                   from->first_touch, from->end_touch, GCN_NONE,    GCN_NONE};
    }
    self->span_of =
        gcn_arena_copy(self->arena, live->segment_of, live->num_touches, sizeof(uint32_t));
}

void webs_build(colouring *self) {
    const ranges *live = self->ranges;
    uint32_t first = live->first_segment[MAX_REGISTERS], count = live->segments.count - first;
    copy_segments(self);

    uint32_t *ids = GCN_NEW(self->arena, uint32_t, count);
    uint32_t *sets = GCN_NEW(self->arena, uint32_t, count);
    uint32_t *first_of_strand = unset_ids(self->arena, live->num_strands);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *root = &first_of_strand[live->segments.items[first + i].strand];
        sets[i] = *root = min_of(*root, i);
        ids[i] = first + i;
    }
    for (uint32_t i = 0; i < live->num_touches; i++) {
        uint32_t below = span_below(self, i);
        if (below != GCN_NONE && self->span_of[i] != GCN_NONE)
            sets_join(sets, below - first, self->span_of[i] - first);
    }
    webs_add(self, ids, sets, count);

    const rule_table *table = &self->code->rules;
    self->rule_registers = GCN_NEW(self->arena, regset, table->rules.count);
    for (uint32_t i = 0; i < table->rules.count; i++)
        self->rule_registers[i] = rule_registers(&table->rules.items[i], self->usable);
    self->taken = fixed_timeline(self);
}

timeline fixed_timeline(const colouring *self) {
    const listing *code = self->code;
    uint32_t size = 0;
    REGSET_EACH(reg, &self->usable) {
        size = reg + 1;
    }
    timeline fixed = timeline_new(size, read_position(code->layout.num_nodes), self->arena);
    for (uint32_t i = 0; i < self->ranges->first_segment[size]; i++) {
        const segment *range = &self->ranges->segments.items[i];
        timeline_take(&fixed, range->variable, range->start, range->end);
    }
    for (uint32_t i = 0; i < code->calls.count; i++) {
        regset clobbered = regset_minus(self->usable, code->calls.items[i].preserved);
        uint32_t position = write_position(code->calls.items[i].node);
        REGSET_EACH(reg, &clobbered) {
            timeline_take(&fixed, reg, position, position + 1);
        }
    }
    return fixed;
}

regset web_places(const colouring *self, const web *subject) {
    regset places = self->usable;
    for (uint32_t i = 0; i < subject->count; i++) {
        const span *part = web_span(self, subject, i);
        regset allowed = self->usable;
        uint32_t applied = RULE_ANY;
        for (uint32_t k = part->first_touch; k < part->end_touch; k++) {
            uint32_t next = sorted_touch(self->ranges, k)->rule;
            if (next != applied)
                allowed = regset_and(allowed, self->rule_registers[next]);
            applied = next;
        }
        places = regset_and(places, regset_down(allowed, part->variable - subject->base));
    }
    return places;
}

regset web_fits(const colouring *self, const timeline *taken, const web *subject, regset places,
                uint32_t until) {
    for (uint32_t i = 0; i < subject->count && !regset_empty(places); i++) {
        const span *part = web_span(self, subject, i);
        uint32_t offset = part->variable - subject->base;
        if (part->start >= until)
            continue;
        places =
            timeline_free(taken, regset_up(places, offset), part->start, min_of(part->end, until));
        places = regset_down(places, offset);
    }
    return places;
}

void web_assign(colouring *self, web *subject, uint32_t reg) {
    subject->reg = reg;
    GCN_PUSH(self->arena, &self->placements, (uint32_t)(subject - self->webs.items));
    for (uint32_t i = 0; i < subject->count; i++) {
        const span *part = web_span(self, subject, i);
        timeline_take(&self->taken, reg + part->variable - subject->base, part->start, part->end);
    }
}

void web_unassign(colouring *self, web *subject) {
    for (uint32_t i = 0; i < subject->count; i++) {
        const span *part = web_span(self, subject, i);
        timeline_release(&self->taken, span_register(self, part), part->start, part->end);
    }
    subject->reg = GCN_NONE;
}
