/* Comparisons that the `equal` callbacks of analyses share. */
#ifndef GCN_ANALYSIS_EQUAL_H
#define GCN_ANALYSIS_EQUAL_H

#include <gcnpipe/memory.h>

#include <string.h>

/* For arrays whose items have no padding. */
#define SAME_ITEMS(a, b, count) ((count) == 0 || memcmp(a, b, (count) * sizeof(*(a))) == 0)

static inline bool same_id_lists(const gcn_ids *a, const gcn_ids *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (a[i].count != b[i].count || !SAME_ITEMS(a[i].items, b[i].items, a[i].count))
            return false;
    return true;
}

#endif
