/* Moves stand only in gaps, so the parts of a web that an edge connects stay one web. */
#include "split.h"

#include "util.h"

enum { CUT_SEARCH = 256 }; /* nodes */

/* A spare register is needed to break a cycle of moves. */
static bool can_cut(const colouring *colours, uint32_t n) {
    return colours->code->layout.nodes[n].movable && colours->spare[read_position(n)] > 0;
}

/* The coldest gap from `from` to `to`, in either direction; the nearest among equals. */
static uint32_t find_gap(const colouring *colours, uint32_t from, uint32_t to, int32_t step) {
    const layout *code = &colours->code->layout;
    uint32_t best = GCN_NONE;
    if (step > 0 ? from > to : from < to)
        return GCN_NONE;
    for (uint32_t n = from, tried = 0; n != to + step && tried < CUT_SEARCH; n += step, tried++) {
        if (best != GCN_NONE && block_at(code, read_position(n))->frequency >=
                                    block_at(code, read_position(best))->frequency)
            continue;
        if (can_cut(colours, n))
            best = n;
    }
    return best;
}

/* Adds the span to the list. If it reaches across the gap, that is its front, and its back is
 * returned; otherwise nothing is added and the span itself is returned. */
static uint32_t cut(splitter *self, colouring *colours, uint32_t id, uint32_t gap) {
    span back = colours->spans.items[id];
    if (gap == GCN_NONE || read_position(gap) <= back.needed || read_position(gap) >= back.end)
        return id;
    uint32_t back_id = colours->spans.count;
    back.start = back.needed = read_position(gap);
    back.first_touch = ranges_seek(colours->ranges, back.variable, back.start);
    back.before = id;
    for (uint32_t i = back.first_touch; i < back.end_touch; i++)
        colours->span_of[colours->ranges->sorted[i]] = back_id;
    if (back.after != GCN_NONE)
        colours->spans.items[back.after].before = back_id;
    GCN_PUSH(colours->arena, &colours->spans, back);

    span *front = &colours->spans.items[id];
    front->end = back.start;
    front->end_touch = back.first_touch;
    front->after = back_id;
    GCN_PUSH(colours->arena, &self->spans, id);
    return back_id;
}

static void cut_twice(splitter *self, colouring *colours, uint32_t id, uint32_t first,
                      uint32_t second) {
    id = cut(self, colours, cut(self, colours, id, first), second);
    GCN_PUSH(colours->arena, &self->spans, id);
}

static void join_at_junction(splitter *self, uint32_t junction, uint32_t index) {
    junction_mark *mark = &self->junctions[junction];
    if (mark->stamp == self->stamp)
        sets_join(self->sets.items, mark->index, index);
    *mark = (junction_mark){self->stamp, index};
}

static void join_neighbours(splitter *self, const colouring *colours, uint32_t index) {
    const layout *code = &colours->code->layout;
    const span *part = &colours->spans.items[self->spans.items[index]];
    const layout_block *last = block_at(code, part->end - 1);
    for (const layout_block *block = block_at(code, part->needed); block <= last; block++) {
        if (part->needed <= block_start(block))
            join_at_junction(self, block->entry_junction, index);
        if (part->end >= block_end(block))
            join_at_junction(self, block->exit_junction, index);
    }
    for (uint32_t i = part->first_touch; i < part->end_touch; i++) {
        uint32_t below = span_below(colours, colours->ranges->sorted[i]);
        if (below != GCN_NONE)
            sets_join(self->sets.items, self->index_of.items[below], index);
    }
}

/* Replaces the web by the connected parts of the listed spans. Returns whether there are several.
 */
static bool regroup(splitter *self, colouring *colours, uint32_t *id) {
    while (self->index_of.count < colours->spans.count)
        GCN_PUSH(colours->arena, &self->index_of, 0);
    self->sets.count = 0;
    for (uint32_t i = 0, variable = GCN_NONE; i < self->spans.count; i++) {
        self->stamp += variable != colours->spans.items[self->spans.items[i]].variable;
        variable = colours->spans.items[self->spans.items[i]].variable;
        self->index_of.items[self->spans.items[i]] = i;
        GCN_PUSH(colours->arena, &self->sets, i);
        join_neighbours(self, colours, i);
    }
    colours->webs.items[*id].count = 0;
    *id = colours->webs.count;
    webs_add(colours, self->spans.items, self->sets.items, self->spans.count);
    self->spans.count = 0;
    return colours->webs.count > *id + 1;
}

static bool in_tuple(const colouring *colours, uint32_t index) {
    return colours->code->rules.rules.items[sorted_touch(colours->ranges, index)->rule].count > 1;
}

/* Frees each piece for the time before it is first, and after it is last, part of a tuple. */
static bool peel(splitter *self, colouring *colours, uint32_t *id) {
    web subject = colours->webs.items[*id];
    for (uint32_t i = 0; i < subject.count; i++) {
        span part = *web_span(colours, &subject, i);
        uint32_t first = GCN_NONE, last = 0, head = GCN_NONE, tail = GCN_NONE;
        for (uint32_t k = part.first_touch; k < part.end_touch; k++) {
            if (in_tuple(colours, k)) {
                last = sorted_touch(colours->ranges, k)->position / 2;
                first = min_of(first, last);
            }
        }
        if (first != GCN_NONE && first > part.needed / 2 + 4)
            head = find_gap(colours, first, part.needed / 2 + 4, -1);
        if (first != GCN_NONE && last + 4 < part.end / 2)
            tail = find_gap(colours, last + 1, part.end / 2 - 4, 1);
        cut_twice(self, colours, colours->members.items[subject.first + i], head, tail);
    }
    return regroup(self, colours, id);
}

static bool cut_across(splitter *self, colouring *colours, uint32_t *id, uint32_t gap) {
    web subject = colours->webs.items[*id];
    for (uint32_t i = 0; i < subject.count; i++)
        cut_twice(self, colours, colours->members.items[subject.first + i], gap, GCN_NONE);
    return regroup(self, colours, id);
}

/* The last position up to which the web has a free place. */
static uint32_t longest_fit(const colouring *colours, const web *subject, uint32_t low,
                            uint32_t high) {
    regset places = web_places(colours, subject);
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        regset left = web_fits(colours, &colours->taken, subject, places, middle);
        if (regset_empty(left)) {
            high = middle - 1;
        } else {
            low = middle;
            places = left;
        }
    }
    return low;
}

/* Cuts where the web stops fitting. If edges still hold it together, the rest of that block is cut
 * out as well. */
static bool cut_at_conflict(splitter *self, colouring *colours, uint32_t *id) {
    const web *subject = &colours->webs.items[*id];
    uint32_t start = GCN_NONE, end = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        start = min_of(start, web_span(colours, subject, i)->needed);
        end = max_of(end, web_span(colours, subject, i)->end);
    }
    uint32_t conflict = longest_fit(colours, subject, start, end - 1) / 2;
    uint32_t gap = find_gap(colours, conflict, start / 2 + 1, -1);
    if (gap == GCN_NONE)
        return false;
    if (cut_across(self, colours, id, gap))
        return true;
    const layout_block *block = block_at(&colours->code->layout, read_position(conflict));
    gap = find_gap(colours, conflict, block->entry, -1);
    if (gap != GCN_NONE && cut_across(self, colours, id, gap))
        return true;
    gap = find_gap(colours, block->exit, conflict + 1, -1);
    return gap != GCN_NONE && cut_across(self, colours, id, gap);
}

/* A move would leave the inactive lanes behind. */
static bool shows_inactive_lanes(const colouring *colours, const web *subject) {
    for (uint32_t i = 0; i < subject->count; i++) {
        const span *part = web_span(colours, subject, i);
        for (uint32_t k = part->first_touch; k < part->end_touch; k++)
            if (sorted_touch(colours->ranges, k)->flags & TOUCH_ALL_LANES)
                return true;
    }
    return false;
}

bool split_web(splitter *self, colouring *colours, uint32_t id) {
    if (!self->junctions)
        self->junctions =
            GCN_NEW(colours->arena, junction_mark, 2 * colours->code->layout.num_blocks);
    if (shows_inactive_lanes(colours, &colours->webs.items[id]))
        return false;
    if (colours->webs.items[id].width > 1 && peel(self, colours, &id))
        return true;
    return cut_at_conflict(self, colours, &id);
}
