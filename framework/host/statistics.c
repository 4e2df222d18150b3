/* Totals per pass and per analysis, added up from all threads. */
#include "host/context.h"

#include <stdlib.h>
#include <string.h>

statistic_counter *context_counter(gcn_context *context, const char *name, bool is_analysis) {
    name_map *known = &context->counters_by_name[is_analysis];
    size_t length = strlen(name);
    pthread_mutex_lock(&context->lock);
    statistic_counter *counter = name_map_get(known, name, length);
    if (!counter) {
        counter = GCN_NEW(context->arena, statistic_counter, 1);
        counter->name = gcn_arena_string(context->arena, name, length);
        counter->is_analysis = is_analysis;
        name_map_put(known, context->arena, counter->name, length, counter);
        GCN_PUSH(context->arena, &context->counters, counter);
    }
    pthread_mutex_unlock(&context->lock);
    return counter;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const gcn_statistic *)a)->name, ((const gcn_statistic *)b)->name);
}

uint32_t gcn_context_statistics(gcn_context *context, gcn_arena *arena,
                                const gcn_statistic **statistics) {
    pthread_mutex_lock(&context->lock);
    uint32_t count = context->counters.count;
    gcn_statistic *totals = GCN_NEW(arena, gcn_statistic, count);
    for (uint32_t i = 0; i < count; i++) {
        const statistic_counter *counter = context->counters.items[i];
        totals[i] =
            (gcn_statistic){counter->name, counter->is_analysis, (double)counter->nanoseconds / 1e9,
                            counter->computed, counter->reused};
    }
    pthread_mutex_unlock(&context->lock);
    qsort(totals, count, sizeof *totals, by_name);
    *statistics = totals;
    return count;
}
