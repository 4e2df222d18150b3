#include "report/build_summary.h"

#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

/* Totals */

typedef enum total {
    KERNELS,
    OURS,
    KEPT,
    UNTOUCHED,
    GAINS,
    LOSSES,
    SPILLS_SAVED,
    SPILLS_ADDED,
    SPILLING,
    VGPR_SPILLS,
    LDS_SPILLS,
    SGPR_SPILLS,
    TOTAL_COUNT
} total;

static const char *const total_names[TOTAL_COUNT] = {
    [KERNELS] = "kernels",
    [OURS] = "  with gcnpipe's code",
    [KEPT] = "  with llc's code kept",
    [UNTOUCHED] = "  in objects that gcnpipe has not marked",
    [GAINS] = "known to have more waves than llc's code",
    [LOSSES] = "known to have fewer",
    [SPILLS_SAVED] = "VGPR spills known to be saved",
    [SPILLS_ADDED] = "VGPR spills known to be added",
    [SPILLING] = "kernels that spill VGPRs",
    [VGPR_SPILLS] = "VGPR spills",
    [LDS_SPILLS] = "LDS spills",
    [SGPR_SPILLS] = "SGPR spills"};

static uint32_t excess(uint32_t a, uint32_t b) {
    return a > b ? a - b : 0;
}

static void add_up(uint64_t *totals, const report *self) {
    for (uint32_t i = 0; self && i < self->functions.count; i++) {
        const function_report *kernel = self->functions.items[i];
        const gcn_usage *usage = &kernel->usage, *llc = kernel->llc ? kernel->llc : usage;
        totals[KERNELS]++;
        totals[kernel->fallback                          ? KEPT
               : kernel->made_by || !kernel->is_finished ? OURS
                                                         : UNTOUCHED]++;
        totals[GAINS] += usage->occupancy.waves.max > llc->occupancy.waves.max;
        totals[LOSSES] += usage->occupancy.waves.max < llc->occupancy.waves.max;
        totals[SPILLS_SAVED] += excess(llc->vgpr_spills, usage->vgpr_spills);
        totals[SPILLS_ADDED] += excess(usage->vgpr_spills, llc->vgpr_spills);
        totals[SPILLING] += usage->vgpr_spills != 0;
        totals[VGPR_SPILLS] += usage->vgpr_spills;
        totals[LDS_SPILLS] += usage->lds_spills;
        totals[SGPR_SPILLS] += usage->sgpr_spills;
    }
}

static table totals_of(const report *self, const report *before) {
    uint64_t now[TOTAL_COUNT] = {0}, then[TOTAL_COUNT] = {0};
    add_up(now, self);
    add_up(then, before);
    table rows = {.arena = self->arena};
    for (total i = 0; i < TOTAL_COUNT; i++) {
        if (!now[i] && !then[i] && i != KERNELS && (i < SPILLING || i == LDS_SPILLS))
            continue;
        table_add_text(&rows, total_names[i]);
        table_add_number(&rows, before ? gcn_arena_format(rows.arena, "%lu -> %lu", then[i], now[i])
                                       : gcn_arena_format(rows.arena, "%lu", now[i]));
        table_end_row(&rows);
    }
    return rows;
}

/* Kernels */

enum { RANK_KEYS = 7 };

typedef struct ranked_row {
    usage_row row;
    const function_report *source;
    int64_t badness[RANK_KEYS]; /* compared in order */
} ranked_row;

/* First by what has got worse, then by how bad it is. */
static ranked_row rank(usage_row row, const function_report *source, uint32_t index) {
    const gcn_usage *now = row.usage, *then = row.before ? row.before : now;
    const int64_t waves = now->occupancy.waves.max, spills = now->vgpr_spills;
    const int64_t lost_waves = then->occupancy.waves.max - waves;
    const int64_t new_spills = spills - then->vgpr_spills;
    return (ranked_row){row,
                        source,
                        {(lost_waves > 0 || new_spills > 0) * 2 + (lost_waves || new_spills),
                         labs(new_spills), labs(lost_waves), spills, -waves,
                         now->vgprs + now->agprs, -(int64_t)index}};
}

static int worst_first(const void *left, const void *right) {
    const ranked_row *a = left, *b = right;
    for (uint32_t i = 0; i < RANK_KEYS; i++)
        if (a->badness[i] != b->badness[i])
            return a->badness[i] > b->badness[i] ? -1 : 1;
    return 0;
}

static bool has_same_figures(const gcn_usage *a, const gcn_usage *b) {
    return a->occupancy.waves.max == b->occupancy.waves.max && a->vgprs == b->vgprs &&
           a->agprs == b->agprs && a->sgprs == b->sgprs && a->lds == b->lds &&
           a->scratch == b->scratch && a->vgpr_spills == b->vgpr_spills &&
           a->lds_spills == b->lds_spills && a->sgpr_spills == b->sgpr_spills;
}

static const char *note_against_llc(gcn_arena *arena, const char *note,
                                    const function_report *kernel) {
    const gcn_usage *llc = kernel->llc;
    if (llc && llc->occupancy.waves.max != kernel->usage.occupancy.waves.max)
        note = gcn_arena_format(arena, "%s; llc: %u wave%s", note, llc->occupancy.waves.max,
                                llc->occupancy.waves.max == 1 ? "" : "s");
    if (llc && llc->vgpr_spills != kernel->usage.vgpr_spills)
        note = gcn_arena_format(arena, "%s; llc: %u VGPR spills", note, llc->vgpr_spills);
    return note;
}

build_summary build_summary_of(const report *self, const report *before) {
    gcn_arena *arena = self->arena;
    const overview all = overview_of(arena, self, before);
    ranked_row *ranked = GCN_NEW(arena, ranked_row, all.rows.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.rows.count; i++) {
        usage_row row = all.rows.items[i];
        if (!before)
            row.note = note_against_llc(arena, row.note, all.sources.items[i]);
        if (!row.before || !has_same_figures(row.before, row.usage))
            ranked[count++] = rank(row, all.sources.items[i], i);
    }
    qsort(ranked, count, sizeof *ranked, worst_first);

    build_summary summary = {.totals = totals_of(self, before),
                             .count = count,
                             .sources = GCN_NEW(arena, const function_report *, count)};
    usage_rows rows = {0};
    for (uint32_t i = 0; i < count; i++) {
        GCN_PUSH(arena, &rows, ranked[i].row);
        summary.sources[i] = ranked[i].source;
    }
    summary.kernels = table_of_usage(arena, all.title, "limited by", &rows);
    summary.heading =
        !before ? "Most VGPR spills first, then fewest waves"
        : count
            ? gcn_arena_format(arena, "Kernels that differ: %u, those that got worse first", count)
            : "No kernel differs in its figures";
    return summary;
}
