/* The state of one attempt at colouring: what must get a register, and what has one.
 *
 * A web is a set of strands that operands tie into one tuple. It gets one place for all its life,
 * but each piece takes its register only while that piece is live. */
#ifndef ALLOCATE_WEBS_H
#define ALLOCATE_WEBS_H

#include "ranges.h"
#include "timeline.h"

/* A segment, or a part of one between cuts. */
typedef struct span {
    uint32_t start, end;
    uint32_t needed; /* where the value is first needed; from `start` to here is a load's lead */
    uint32_t variable;
    uint32_t web;                    /* GCN_NONE for a physical register */
    uint32_t first_touch, end_touch; /* in ranges.sorted */
    uint32_t before, after;          /* the spans across a cut, or GCN_NONE */
} span;

typedef struct web {
    uint32_t first, count; /* its spans in `members`, by variable and then position */
    uint32_t base;         /* its lowest variable */
    uint32_t reg;          /* of that variable, or GCN_NONE */
    uint32_t length;       /* positions, summed over its spans */
    uint32_t visit;        /* for the evictor */
    uint16_t evictions;
    uint8_t width;
    bool has_copies;
    bool crosses_blocks;
} web;

typedef struct colouring {
    const listing *code;
    const ranges *ranges;
    gcn_arena *arena;
    regset usable;
    regset *rule_registers; /* per rule */
    const int32_t *spare;   /* per position, the usable registers that nothing needs */
    timeline taken;
    GCN_VECTOR(span) spans;
    GCN_VECTOR(web) webs; /* one that was split has no spans */
    gcn_id_vector members;
    gcn_id_vector placements; /* the webs in the order in which they were assigned */
    uint32_t *span_of;        /* per touch, or GCN_NONE */
} colouring;

void webs_build(colouring *self);
/* Makes one web of each set of `spans`, whose entries `sets` joins by their index. */
void webs_add(colouring *self, const uint32_t *spans, uint32_t *sets, uint32_t count);
/* The span that a touch's operand has just below it, or GCN_NONE. */
uint32_t span_below(const colouring *self, uint32_t touch);

/* A timeline that holds only physical operands and what calls clobber. */
timeline fixed_timeline(const colouring *self);
/* The places that the web's operands allow. */
regset web_places(const colouring *self, const web *subject);
/* Those of `places` that are free for all that the web needs before the position `until`. */
regset web_fits(const colouring *self, const timeline *taken, const web *subject, regset places,
                uint32_t until);
void web_assign(colouring *self, web *subject, uint32_t reg);
void web_unassign(colouring *self, web *subject);

static inline span *web_span(const colouring *self, const web *subject, uint32_t index) {
    return &self->spans.items[self->members.items[subject->first + index]];
}

/* GCN_NONE while its web has no place. */
static inline uint32_t span_register(const colouring *self, const span *part) {
    if (part->web == GCN_NONE)
        return part->variable;
    const web *owner = &self->webs.items[part->web];
    return owner->reg == GCN_NONE ? GCN_NONE : owner->reg + part->variable - owner->base;
}

static inline uint32_t touch_register(const colouring *self, uint32_t index) {
    return span_register(self, &self->spans.items[self->span_of[index]]);
}

#endif
