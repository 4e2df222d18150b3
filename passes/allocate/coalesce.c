/* Each copy votes for the place that would remove it, with the frequency of its block. */
#include "coalesce.h"

enum { MAX_CANDIDATES = 8, PASSES = 2 };

typedef struct ballot {
    const colouring *colours;
    const web *subject;
    const regset *places;
    uint32_t count;
    uint32_t regs[MAX_CANDIDATES];
    double votes[MAX_CANDIDATES];
} ballot;

static void vote(ballot *self, const span *part, uint32_t partner, uint32_t position) {
    if (partner == GCN_NONE)
        return;
    uint32_t there = span_register(self->colours, &self->colours->spans.items[partner]);
    uint32_t reg = there - (part->variable - self->subject->base), i = 0;
    if (there == GCN_NONE || !regset_has(self->places, reg))
        return;
    while (i < self->count && self->regs[i] != reg)
        i++;
    if (i == MAX_CANDIDATES)
        return;
    self->count += i == self->count;
    self->regs[i] = reg;
    self->votes[i] += block_at(&self->colours->code->layout, position)->frequency;
}

uint32_t coalesce_choose(const colouring *self, const web *subject, const regset *places) {
    if (!subject->has_copies)
        return GCN_NONE;
    ballot tally = {.colours = self, .subject = subject, .places = places};
    for (uint32_t i = 0; i < subject->count; i++) {
        const span *part = web_span(self, subject, i);
        vote(&tally, part, part->before, part->start);
        vote(&tally, part, part->after, part->end - 1);
        for (uint32_t k = part->first_touch; k < part->end_touch; k++) {
            const touch *at = sorted_touch(self->ranges, k);
            if (at->flags & TOUCH_COPY)
                vote(&tally, part, self->span_of[self->ranges->sorted[k] + at->partner],
                     at->position);
        }
    }
    uint32_t best = 0;
    for (uint32_t i = 1; i < tally.count; i++)
        if (tally.votes[i] > tally.votes[best])
            best = i;
    return tally.count ? tally.regs[best] : GCN_NONE;
}

static bool move_to_partner(colouring *self, web *subject) {
    uint32_t old = subject->reg;
    regset places = web_places(self, subject);
    uint32_t wanted = coalesce_choose(self, subject, &places);
    if (wanted == GCN_NONE || wanted == old)
        return false;
    web_unassign(self, subject);
    places = web_fits(self, &self->taken, subject, places, GCN_NONE);
    wanted = coalesce_choose(self, subject, &places);
    web_assign(self, subject, wanted == GCN_NONE ? old : wanted);
    return subject->reg != old;
}

void coalesce_placed(colouring *self) {
    bool changed = true;
    for (uint32_t pass = 0; pass < PASSES && changed; pass++) {
        changed = false;
        for (uint32_t id = 0; id < self->webs.count; id++)
            if (self->webs.items[id].has_copies && self->webs.items[id].count)
                changed |= move_to_partner(self, &self->webs.items[id]);
    }
}

double coalesce_moves_left(const colouring *self) {
    double moves = 0;
    for (uint32_t i = self->ranges->segments.count; i < self->spans.count; i++) {
        const span *part = &self->spans.items[i];
        if (span_register(self, part) != span_register(self, &self->spans.items[part->before]))
            moves += block_at(&self->code->layout, part->start)->frequency;
    }
    return moves;
}

double coalesce_copies_left(const colouring *self) {
    double copies = coalesce_moves_left(self);
    for (uint32_t i = 0; i < self->ranges->num_touches; i++) {
        const touch *at = &self->ranges->touches[i];
        if (!(at->flags & TOUCH_COPY) || at->partner < 0 || self->span_of[i] == GCN_NONE ||
            self->span_of[i + at->partner] == GCN_NONE)
            continue;
        if (touch_register(self, i) != touch_register(self, i + at->partner))
            copies += block_at(&self->code->layout, at->position)->frequency;
    }
    return copies;
}
