/* A web costs more to evict each time, so a quarrel over one place spreads until it finds room. */
#include "evict.h"

#include "util.h"

#include <math.h>

enum { RUN = 256 }; /* positions */

typedef struct visitor {
    evictor *index;
    colouring *colours;
    gcn_id_vector *homeless; /* NULL while costs are being added up */
    float cost, bound;
} visitor;

static uint32_t *list_at(const evictor *self, uint32_t run, uint32_t reg) {
    return &self->lists[(size_t)run * self->fixed.registers + reg];
}

static void index_span(evictor *self, const colouring *colours, uint32_t id) {
    const span *part = &colours->spans.items[id];
    for (uint32_t run = part->start / RUN; run * RUN < part->end; run++) {
        uint32_t *list = list_at(self, run, span_register(colours, part));
        GCN_PUSH(colours->arena, &self->occupants, (occupant){id, *list});
        *list = self->occupants.count - 1;
    }
}

static void update_index(evictor *self, const colouring *colours) {
    if (!self->lists) {
        size_t runs = read_position(colours->code->layout.num_nodes) / RUN + 1;
        self->fixed = fixed_timeline(colours);
        self->lists = GCN_NEW(colours->arena, uint32_t, runs * self->fixed.registers);
        GCN_PUSH(colours->arena, &self->occupants, (occupant){0});
    }
    for (; self->indexed < colours->placements.count; self->indexed++) {
        const web *placed = &colours->webs.items[colours->placements.items[self->indexed]];
        for (uint32_t i = 0; placed->reg != GCN_NONE && i < placed->count; i++)
            index_span(self, colours, colours->members.items[placed->first + i]);
    }
}

static float cost_of(const web *owner) {
    float attempts = (float)(1 + owner->evictions);
    return sqrtf((float)owner->length + 8) * attempts * attempts;
}

/* `other` is in the way up to the position `until`. */
static void meet(visitor *self, span *other, uint32_t until) {
    colouring *colours = self->colours;
    web *owner = &colours->webs.items[other->web];
    bool only_lead = until <= other->needed;
    if (only_lead && !self->homeless) {
        self->cost += 1;
    } else if (only_lead) {
        timeline_release(&colours->taken, span_register(colours, other), other->start, until);
        other->start = until;
    } else if (self->homeless) {
        web_unassign(colours, owner);
        owner->evictions++;
        GCN_PUSH(colours->arena, self->homeless, other->web);
    } else if (owner->visit != self->index->visit) {
        owner->visit = self->index->visit;
        self->cost += cost_of(owner);
    }
}

/* Also unlinks the spans that have left. */
static void meet_list(visitor *self, uint32_t *link, const span *part, uint32_t reg) {
    while (*link && self->cost < self->bound) {
        occupant *entry = &self->index->occupants.items[*link];
        span *other = &self->colours->spans.items[entry->span];
        self->index->steps++;
        if (span_register(self->colours, other) != reg) {
            *link = entry->next;
            continue;
        }
        if (other->start < part->end && part->start < other->end)
            meet(self, other, part->end);
        link = &entry->next;
    }
}

static void meet_all(visitor *self, const web *subject, uint32_t place) {
    self->index->visit++;
    self->cost = 0;
    for (uint32_t i = 0; i < subject->count && self->cost < self->bound; i++) {
        const span *part = web_span(self->colours, subject, i);
        uint32_t reg = place + part->variable - subject->base;
        for (uint32_t run = part->start / RUN; run * RUN < part->end && self->cost < self->bound;
             run++)
            meet_list(self, list_at(self->index, run, reg), part, reg);
    }
}

uint32_t evict_for(evictor *self, colouring *colours, const web *subject, regset places,
                   gcn_id_vector *homeless) {
    update_index(self, colours);
    places = web_fits(colours, &self->fixed, subject, places, GCN_NONE);
    visitor survey = {self, colours, NULL, 0, INFINITY};
    uint32_t best = GCN_NONE;
    REGSET_EACH(place, &places) {
        meet_all(&survey, subject, place);
        if (survey.cost < survey.bound) {
            survey.bound = survey.cost;
            best = place;
        }
    }
    if (best != GCN_NONE)
        meet_all(&(visitor){self, colours, homeless, 0, INFINITY}, subject, best);
    return best;
}
