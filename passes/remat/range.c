/* The points at which a piece is live, found on demand by walking back from its readers.
 *
 * A copy sits in a gap: its inputs are live up to the point before, its results from its own. */
#include "model.h"

#include <stdlib.h>

/* The first point after the last write that reaches `at` inside its block, or GCN_NONE. */
static uint32_t written_before(model *self, const piece *value, uint32_t at) {
    uint32_t latest = GCN_NONE, block_start = self->block_points[self->points[at].block];
    FOR_EACH_NODE (self, id, value->writers) {
        const node *writer = &self->nodes.items[id];
        uint32_t from = writer->point + !writer->is_copy;
        if (writer->point >= block_start && from <= at && (latest == GCN_NONE || from > latest))
            latest = from;
        self->steps++;
    }
    return latest;
}

static void queue_predecessors(model *self, uint32_t block) {
    gcn_ids predecessors = self->cfg->predecessors[block];
    for (uint32_t i = 0; i < predecessors.count; i++)
        if (self->block_stamps[predecessors.items[i]] != self->stamp) {
            self->block_stamps[predecessors.items[i]] = self->stamp;
            GCN_PUSH(self->arena, &self->block_queue, predecessors.items[i]);
        }
    self->steps += predecessors.count;
}

/* Adds the points from the write that reaches `at` up to `end`, which is excluded. */
static void reach_back(model *self, piece *value, uint32_t at, uint32_t end) {
    uint32_t first = written_before(self, value, at);
    if (first == GCN_NONE) {
        first = self->block_points[self->points[at].block];
        queue_predecessors(self, self->points[at].block);
    }
    interval *latest = value->range.count ? &value->range.items[value->range.count - 1] : NULL;
    if (first < end && value->range.count && latest->first == first)
        latest->last = latest->last < end ? end - 1 : latest->last;
    else if (first < end)
        GCN_PUSH(self->arena, &value->range, (interval){first, end - 1});
}

static int by_first_point(const void *left, const void *right) {
    const interval *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void merge_intervals(live_range *range) {
    if (range->count < 2)
        return;
    qsort(range->items, range->count, sizeof(interval), by_first_point);
    interval *open = range->items;
    for (uint32_t i = 1; i < range->count; i++) {
        if (range->items[i].first > open->last + 1)
            *++open = range->items[i];
        else if (range->items[i].last > open->last)
            open->last = range->items[i].last;
    }
    range->count = open - range->items + 1;
}

live_range range_of(model *self, uint32_t id) {
    piece *value = &self->pieces.items[id];
    if (value->has_range)
        return value->range;
    value->has_range = true;
    value->range = (live_range){0};
    if (!value->num_writers)
        return value->range;
    self->stamp++;
    FOR_EACH_NODE (self, reader, value->readers) {
        const node *user = &self->nodes.items[reader];
        reach_back(self, value, user->point, user->point + !user->is_copy);
    }
    while (self->block_queue.count) {
        uint32_t end = self->block_points[self->block_queue.items[--self->block_queue.count] + 1];
        reach_back(self, value, end - 1, end);
    }
    merge_intervals(&value->range);
    return value->range;
}

bool range_contains(live_range range, uint32_t at) {
    uint32_t low = 0, high = range.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (range.items[middle].last < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low < range.count && range.items[low].first <= at;
}
