/* Collects the moves across cuts and the spill code. */
#include "patches.h"

#include "lead.h"
#include "slots.h"
#include "util.h"

static int in_program_order(const void *left, const void *right) {
    const patch *a = left, *b = right;
    if (a->gap != b->gap)
        return COMPARE(a->gap, b->gap);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->index, b->index);
}

static patch_vector parallel_moves(const colouring *colours) {
    patch_vector all = {0};
    for (uint32_t i = colours->ranges->segments.count; i < colours->spans.count; i++) {
        const span *part = &colours->spans.items[i];
        move across = {(uint16_t)span_register(colours, part),
                       (uint16_t)span_register(colours, &colours->spans.items[part->before]), 1};
        GCN_PUSH(colours->arena, &all, (patch){part->needed / 2, PATCH_MOVE, i, across});
    }
    SORT(&all, in_program_order);
    return all;
}

static void add_moves(colouring *colours, patch_vector *out) {
    patch_vector all = parallel_moves(colours);
    move_vector parallel = {0}, ordered = {0};
    for (uint32_t i = 0; i < all.count;) {
        uint32_t gap = all.items[i].gap, position = read_position(gap);
        parallel.count = ordered.count = 0;
        for (; i < all.count && all.items[i].gap == gap; i++)
            GCN_PUSH(colours->arena, &parallel, all.items[i].registers);
        regset free = timeline_free(&colours->taken, colours->usable, position, position + 1);
        uint32_t spare = regset_next(&free, 0);
        if (moves_order(&parallel, spare, &ordered, colours->arena))
            timeline_take(&colours->taken, spare, position, position + 1);
        for (uint32_t k = 0; k < ordered.count; k++)
            GCN_PUSH(colours->arena, out, (patch){gap, PATCH_MOVE, k, ordered.items[k]});
    }
}

static bool needs_code(const ranges *live, uint32_t index) {
    const touch *at = &live->touches[index];
    if (at->flags & TOUCH_STORE)
        return at->slot != GCN_NONE;
    return (at->flags & TOUCH_INSERTED) && !live->is_last[index];
}

patch_vector patches_of(colouring *colours) {
    const ranges *live = colours->ranges;
    patch_vector out = {0};
    if (live->num_touches == colours->code->touches.count &&
        live->segments.count == colours->spans.count)
        return out;
    lead_release(colours);
    add_moves(colours, &out);
    for (uint32_t i = 0; i < live->num_touches; i++) {
        if (!needs_code(live, i))
            continue;
        uint16_t reg =
            live->touches[i].flags & TOUCH_BLANK ? 0 : (uint16_t)touch_register(colours, i);
        patch added = {(live->touches[i].position + 1) / 2, PATCH_STORE, i, {reg, reg, 1}};
        if (!(live->touches[i].flags & TOUCH_STORE))
            added = (patch){lead_reload(colours, i), PATCH_RELOAD, i, added.registers};
        GCN_PUSH(colours->arena, &out, added);
    }
    SORT(&out, in_program_order);
    return out;
}

overhead overhead_of_touches(const listing *code, const ranges *live) {
    overhead sum = {0};
    for (uint32_t i = 0; i < live->num_touches; i++) {
        const touch *at = &live->touches[i];
        if (!needs_code(live, i) || (at->flags & TOUCH_BLANK))
            continue;
        double frequency = block_at(&code->layout, at->position)->frequency;
        bool stores = (at->flags & TOUCH_STORE) && at->slot >= FIRST_FRAME_SLOT;
        sum.instructions += frequency;
        sum.stores += stores;
        if ((at->flags & TOUCH_LOADED) || (stores && code->file.family != FAMILY_SCALAR))
            sum.accesses += frequency;
    }
    return sum;
}

/* One wait also serves the reloads that were under way when it began. */
overhead overhead_of_patches(const colouring *colours, const patch_vector *patches,
                             uint32_t latency) {
    const layout *code = &colours->code->layout;
    overhead sum = overhead_of_touches(colours->code, colours->ranges);
    uint32_t last_wait = 0;
    for (const patch *at = patches->items; at < patches->items + patches->count; at++) {
        double frequency = block_at(code, read_position(at->gap))->frequency;
        if (at->kind == PATCH_MOVE)
            sum.instructions += frequency * at->registers.count;
        if (at->kind != PATCH_RELOAD || at->gap <= last_wait)
            continue;
        const touch *reload = &colours->ranges->touches[at->index];
        uint32_t lead = node_at(code, reload->position)->time - code->nodes[at->gap].time;
        if ((reload->flags & TOUCH_LOADED) && lead < latency) {
            sum.waiting += frequency * (latency - lead);
            last_wait = reload->position / 2;
        }
    }
    return sum;
}
