/* A slot is live from its stores to its reloads, and is shared as a register is. */
#include "slots.h"

#include "timeline.h"
#include "util.h"

/* The stores and reloads that must agree on a slot. */
typedef struct tenant {
    uint32_t start, end;                 /* positions around all its segments */
    uint32_t first_segment, end_segment; /* its own, with other strands' among them */
    uint32_t strand;
    uint32_t slot;
    uint32_t length; /* of its segments */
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
        if (range->strand >= all.count)
            GCN_PUSH(arena, &all, (tenant){range->start, 0, i, i, range->strand, GCN_NONE, 0, 0});
        tenant *owner = &all.items[range->strand];
        owner->end = range->end;
        owner->end_segment = i + 1;
        owner->length += range->end - range->start;
        for (uint32_t k = range->first_touch; k < range->end_touch; k++)
            owner->traffic += block_at(code, sorted_touch(slots, k)->position)->frequency;
    }
    return all;
}

static int by_density(const void *left, const void *right) {
    const tenant *a = left, *b = right;
    double first = a->traffic * b->length, second = b->traffic * a->length;
    return first != second ? COMPARE(second, first) : COMPARE(a->strand, b->strand);
}

static int by_start(const void *left, const void *right) {
    const tenant *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->strand, b->strand);
}

static void give_agpr(const ranges *slots, tenant *to, regset agprs, timeline *taken) {
    const segment *all = slots->segments.items;
    for (uint32_t i = to->first_segment; i < to->end_segment; i++)
        if (all[i].strand == to->strand)
            agprs = timeline_free(taken, agprs, all[i].start, all[i].end);
    to->slot = regset_next(&agprs, 0);
    for (uint32_t i = to->first_segment; to->slot != GCN_NONE && i < to->end_segment; i++)
        if (all[i].strand == to->strand)
            timeline_take(taken, to->slot, all[i].start, all[i].end);
}

/* Returns the traffic that is left for memory. */
static double give_agprs(const layout *code, const ranges *slots, tenant_vector *all, regset agprs,
                         gcn_arena *arena) {
    timeline taken = timeline_new(MAX_REGISTERS, read_position(code->num_nodes), arena);
    double left = 0;
    for (tenant *next = all->items; next < all->items + all->count; next++) {
        give_agpr(slots, next, agprs, &taken);
        left += next->slot == GCN_NONE ? next->traffic : 0;
    }
    return left;
}

/* In program order the slots pack best; the busiest first may save more. */
static void share_agprs(const layout *code, const ranges *slots, tenant_vector *all, regset agprs,
                        gcn_arena *arena) {
    double left = give_agprs(code, slots, all, agprs, arena);
    if (left == 0)
        return;
    tenant_vector other = *all;
    other.items = gcn_arena_copy(arena, all->items, all->count, sizeof(tenant));
    SORT(&other, by_density);
    if (give_agprs(code, slots, &other, agprs, arena) >= left)
        return;
    SORT(&other, by_start);
    *all = other;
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
    if (!regset_empty(agprs))
        share_agprs(&code->layout, &slots, &all, agprs, arena);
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
