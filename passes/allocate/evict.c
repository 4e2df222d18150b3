/* A web costs more to evict each time, so a quarrel over one place spreads until it finds room. */
#include "evict.h"

#include "util.h"

#include <math.h>

enum { BUCKET = 64 };

typedef struct search {
    evictor *index;
    colouring *colours;
    const web *subject;
    gcn_id_vector *homeless;
    uint32_t chosen; /* GCN_NONE while costs are being added up */
    float costs[MAX_REGISTERS];
    uint32_t last_counted[MAX_REGISTERS];
} search;

static void update_index(evictor *self, const colouring *colours) {
    if (!self->buckets) {
        uint32_t positions = read_position(colours->code->layout.num_nodes);
        self->buckets = GCN_NEW(colours->arena, gcn_id_vector, positions / BUCKET + 1);
        self->indexed = colours->ranges->first_segment[MAX_REGISTERS];
        self->fixed = fixed_timeline(colours);
    }
    for (; self->indexed < colours->spans.count; self->indexed++) {
        const span *part = &colours->spans.items[self->indexed];
        for (uint32_t bucket = part->start / BUCKET; bucket * BUCKET < part->end; bucket++)
            GCN_PUSH(colours->arena, &self->buckets[bucket], self->indexed);
    }
}

static float cost_of(const web *occupant) {
    return sqrtf((float)occupant->length + 8) * (float)(1 + occupant->evictions) *
           (float)(1 + occupant->evictions);
}

/* `occupant` is in the way of `place` up to the position `until`. */
static void meet(search *s, span *occupant, uint32_t place, uint32_t until) {
    colouring *colours = s->colours;
    web *owner = &colours->webs.items[occupant->web];
    bool only_lead = until <= occupant->needed;
    if (s->chosen == GCN_NONE) {
        if (only_lead) {
            s->costs[place] += 1;
        } else if (s->last_counted[place] != occupant->web + 1) {
            s->costs[place] += cost_of(owner);
            s->last_counted[place] = occupant->web + 1;
        }
    } else if (place == s->chosen && only_lead) {
        timeline_release(&colours->taken, span_register(colours, occupant), occupant->start, until);
        occupant->start = until;
    } else if (place == s->chosen) {
        web_unassign(colours, owner);
        owner->evictions++;
        GCN_PUSH(colours->arena, s->homeless, occupant->web);
    }
}

static void meet_overlapping(search *s, const span *part) {
    uint32_t offset = part->variable - s->subject->base;
    for (uint32_t bucket = part->start / BUCKET; bucket * BUCKET < part->end; bucket++) {
        const gcn_id_vector *ids = &s->index->buckets[bucket];
        s->index->steps += ids->count;
        for (uint32_t i = 0; i < ids->count; i++) {
            span *other = &s->colours->spans.items[ids->items[i]];
            uint32_t first = max_of(part->start, other->start);
            if (first >= min_of(part->end, other->end) || first / BUCKET != bucket)
                continue;
            uint32_t reg = span_register(s->colours, other);
            if (reg != GCN_NONE && reg >= offset)
                meet(s, other, reg - offset, part->end);
        }
    }
}

static void meet_all(search *s) {
    for (uint32_t i = 0; i < s->subject->count; i++)
        meet_overlapping(s, web_span(s->colours, s->subject, i));
}

uint32_t evict_for(evictor *self, colouring *colours, const web *subject, regset places,
                   gcn_id_vector *homeless) {
    update_index(self, colours);
    places = web_fits(colours, &self->fixed, subject, places, GCN_NONE);
    if (regset_empty(places))
        return GCN_NONE;

    search s = {self, colours, subject, homeless, .chosen = GCN_NONE};
    meet_all(&s);
    REGSET_EACH(place, &places) {
        if (s.chosen == GCN_NONE || s.costs[place] < s.costs[s.chosen])
            s.chosen = place;
    }
    meet_all(&s);
    return s.chosen;
}
