/* A slot is live from its stores to its reloads, and is shared as a register is. */
#include "slots.h"

#include "timeline.h"
#include "util.h"

/* The stores and reloads that must agree on a slot. */
typedef struct tenant {
    uint32_t start, end; /* positions around all its segments */
    uint32_t variable;
    uint32_t strand;
    uint32_t slot;
    double traffic;
} tenant;

typedef GCN_VECTOR(tenant) tenant_vector;

/* As the slot sees them: a store writes it and a reload reads it. `source` gets their indices. */
static touch_vector slot_touches(const ranges *live, gcn_id_vector *source, gcn_arena *arena) {
    touch_vector seen = {0};
    for (uint32_t i = 0; i < live->num_touches; i++) {
        touch at = live->touches[i];
        if ((at.flags & TOUCH_RELOAD) && !live->is_last[i])
            at.flags = TOUCH_READ;
        else if ((at.flags & TOUCH_STORE) && live->segment_of[i] != GCN_NONE)
            at.flags = at.flags & TOUCH_BLANK ? TOUCH_DISCARD : TOUCH_WRITE;
        else if (at.flags & TOUCH_STORE)
            at.flags = TOUCH_DISCARD;
        else
            continue;
        GCN_PUSH(arena, &seen, at);
        GCN_PUSH(arena, source, i);
    }
    return seen;
}

static tenant_vector find_tenants(const layout *code, const ranges *slots, gcn_arena *arena) {
    tenant_vector all = {0};
    for (uint32_t i = 0; i < slots->segments.count; i++) {
        const segment *range = &slots->segments.items[i];
        if (range->strand == all.count)
            GCN_PUSH(arena, &all,
                     (tenant){range->start, 0, range->variable, range->strand, GCN_NONE, 0});
        tenant *owner = &all.items[range->strand];
        owner->end = range->end;
        for (uint32_t k = range->first_touch; k < range->end_touch; k++)
            owner->traffic += block_at(code, sorted_touch(slots, k)->position)->frequency;
    }
    return all;
}

static int by_density(const void *left, const void *right) {
    const tenant *a = left, *b = right;
    double first = a->traffic * (b->end - b->start), second = b->traffic * (a->end - a->start);
    return first != second ? COMPARE(second, first) : COMPARE(a->strand, b->strand);
}

static int by_start(const void *left, const void *right) {
    const tenant *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->strand, b->strand);
}

/* Returns whether all tenants have one. */
static bool give_agprs(const layout *code, tenant_vector *all, regset agprs, gcn_arena *arena) {
    timeline taken = timeline_new(MAX_REGISTERS, read_position(code->num_nodes), arena);
    bool complete = true;
    for (tenant *next = all->items; next < all->items + all->count; next++) {
        regset free = timeline_free(&taken, agprs, next->start, next->end);
        next->slot = regset_next(&free, 0);
        if (next->slot != GCN_NONE)
            timeline_take(&taken, next->slot, next->start, next->end);
        complete = complete && next->slot != GCN_NONE;
    }
    return complete;
}

/* First fit. The search resumes where it last ended, since slots mostly fall free in turn. */
static uint32_t give_frame_slots(tenant_vector *all, gcn_arena *arena) {
    gcn_id_vector free_from = {0};
    uint32_t slot = 0, none_before = 0;
    for (tenant *next = all->items; next < all->items + all->count; next++) {
        if (next->slot != GCN_NONE)
            continue;
        uint32_t tried = next->start < none_before ? free_from.count : 0, soonest = GCN_NONE;
        for (; tried < free_from.count && free_from.items[slot] > next->start; tried++) {
            soonest = min_of(soonest, free_from.items[slot]);
            slot = (slot + 1) % free_from.count;
        }
        if (tried == free_from.count) {
            none_before = min_of(next->start < none_before ? none_before : soonest, next->end);
            slot = free_from.count;
            GCN_PUSH(arena, &free_from, 0);
        }
        free_from.items[slot] = next->end;
        next->slot = FIRST_FRAME_SLOT + slot;
    }
    return free_from.count;
}

slot_plan slots_assign(const listing *code, const ranges *live, touch_vector *touches, regset agprs,
                      gcn_arena *arena) {
    gcn_id_vector source = {0};
    touch_vector seen = slot_touches(live, &source, arena);
    ranges slots = ranges_build(code, &seen, arena);
    tenant_vector all = find_tenants(&code->layout, &slots, arena);
    SORT(&all, by_start);
    if (!regset_empty(agprs) && !give_agprs(&code->layout, &all, agprs, arena)) {
        SORT(&all, by_density);
        give_agprs(&code->layout, &all, agprs, arena);
        SORT(&all, by_start);
    }
    uint32_t count = give_frame_slots(&all, arena);

    uint32_t *slot_of = GCN_NEW(arena, uint32_t, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        slot_of[all.items[i].strand] = all.items[i].slot;
    for (uint32_t i = 0; i < seen.count; i++) {
        touch *at = &touches->items[source.items[i]];
        bool is_idle =
            slots.segment_of[i] == GCN_NONE || ((at->flags & TOUCH_STORE) && slots.is_last[i]);
        at->slot = is_idle ? GCN_NONE : slot_of[slots.segments.items[slots.segment_of[i]].strand];
        if (seen.items[i].flags & TOUCH_DISCARD) {
            at->flags |= TOUCH_BLANK;
            at->slot = at->slot < FIRST_FRAME_SLOT ? at->slot : GCN_NONE;
        }
        if (!is_idle && (at->flags & TOUCH_RELOAD) && at->slot >= FIRST_FRAME_SLOT &&
            code->file.family != FAMILY_SCALAR)
            at->flags |= TOUCH_LOADED;
    }
    return (slot_plan){slots, slot_of, count};
}
