/* Taking from a function what the report will say of it. */
#include "report/peak.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* A peak is best explained just before allocation, when it is final and values have their own
 * registers still. */
void examine_peaks(function_report *out, gcn_function *fn) {
    static const uint32_t assigned[] = {
        [VECTORS] = GCN_STATE_VGPRS_ASSIGNED, [SCALARS] = GCN_STATE_SGPRS_ASSIGNED};
    debug_info debug = {.fn = fn, .arena = out->arena};
    for (register_kind kind = 0; kind < REGISTER_KINDS; kind++)
        if (!out->peaks[kind].registers || !(gcn_function_state(fn) & assigned[kind]))
            out->peaks[kind] = peak_find(&debug, fn, kind);
}

static int deepest_first(const void *left, const void *right) {
    const spill_site *a = left, *b = right;
    if (a->depth != b->depth)
        return a->depth > b->depth ? -1 : 1;
    return (a->loop.block > b->loop.block) - (a->loop.block < b->loop.block);
}

static void examine_spills(function_report *out, gcn_function *fn) {
    const gcn_spills *spills = gcn_spills_of(fn);
    const gcn_loops *loops = gcn_loops_of(fn);
    debug_info debug = {.fn = fn, .arena = out->arena};
    id_map sites = {0};
    for (uint32_t i = 0; i < spills->count; i++) {
        const gcn_spill *spill = &spills->spills[i];
        const uint32_t loop = loops->innermost[spill->block];
        if (id_map_get(&sites, loop) == GCN_NONE) {
            id_map_put(&sites, out->arena, loop, out->spills.count);
            GCN_PUSH(out->arena, &out->spills,
                     (spill_site){.loop = place_of_loop(&debug, fn, loop),
                                  .depth = loop == GCN_NONE ? 0 : loops->loops[loop].depth});
        }
        spill_site *site = &out->spills.items[id_map_get(&sites, loop)];
        (spill->is_reload ? site->reloaded : site->stored)[spill->is_scalar ? SCALARS : VECTORS] +=
            spill->dwords;
    }
    if (out->spills.count)
        qsort(out->spills.items, out->spills.count, sizeof(spill_site), deepest_first);
}

void examine_result(function_report *out, gcn_function *fn) {
    const gcn_budget *budget = gcn_budget_of(fn);
    out->is_kernel = gcn_function_is_entry(fn);
    out->usage = *gcn_usage_of(fn);
    out->limits =
        (gcn_demand){.workgroup = budget->workgroup, .max_waves = budget->attribute_waves};
    out->own_vectors = gcn_vector_count(out->target, out->usage.vgprs, out->usage.agprs);
    out->budget = budget->vectors;
    if (budget->set_by)
        out->budget_source = gcn_arena_format(out->arena, "%s=%s", budget->set_by,
                                              gcn_function_attribute(fn, budget->set_by));
    examine_peaks(out, fn);
    examine_spills(out, fn);
}

/* Without what nearly every instruction has, and what the listing shows in its own way. */
static const char *brief_text(gcn_arena *arena, gcn_arena *scratch, const gcn_function *fn,
                              const gcn_instr *instr) {
    static const char *const noise[] = {", implicit $exec", ", implicit $mode", "renamable ",
                                        "killed ", "nofpexcept "};
    gcn_instr bare = *instr;
    bare.num_accesses = 0;
    bare.prefix = bare.trailer = NULL;
    char *text = gcn_instr_format(fn, &bare, scratch);
    for (size_t i = 0; i < GCN_COUNT_OF(noise); i++) {
        const size_t length = strlen(noise[i]);
        for (char *at = text; (at = strstr(at, noise[i]));)
            if (at[length] == '_')
                at += length;
            else
                memmove(at, at + length, strlen(at + length) + 1);
    }
    return gcn_arena_string(arena, text, strlen(text));
}

static listed_line line_with(const gcn_pressure *pressure, const char *text, uint32_t depth) {
    return (listed_line){
        .text = text,
        .where = no_place,
        .live = {pressure_of_kind(pressure, VECTORS), pressure_of_kind(pressure, SCALARS)},
        .loop_depth = depth};
}

static void list_block(listing *out, debug_info *debug, gcn_function *fn, uint32_t id,
                       uint32_t *next_spill) {
    const gcn_block *block = gcn_function_block(fn, id);
    const gcn_pressures *pressures = gcn_pressures_of(fn);
    const gcn_spills *spills = gcn_spills_of(fn);
    const gcn_loops *loops = gcn_loops_of(fn);
    const uint32_t loop = loops->innermost[id];
    const uint32_t depth = loop == GCN_NONE ? 0 : loops->loops[loop].depth;
    gcn_arena *arena = debug->arena;
    gcn_arena *scratch = gcn_arena_create(arena);

    const char *label = depth ? gcn_arena_format(arena, "bb.%u: loop depth %u", block->number, depth)
                              : gcn_arena_format(arena, "bb.%u:", block->number);
    listed_line line = line_with(&pressures->before[id][0], label, depth);
    line.is_label = true;
    GCN_PUSH(arena, &out->lines, line);
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        if (block->instrs[i]->opcode->flags & GCN_OP_DEBUG)
            continue;
        line = line_with(&pressures->at[id][i], brief_text(arena, scratch, fn, block->instrs[i]),
                         depth);
        line.where = debug_place(debug, id, block->instrs[i]);
        line.is_spill = *next_spill < spills->count && spills->spills[*next_spill].block == id &&
                        spills->spills[*next_spill].index == i;
        *next_spill += line.is_spill;
        GCN_PUSH(arena, &out->lines, line);
    }
    gcn_arena_free(scratch);
}

static bool is_higher(const listed_line *a, const listed_line *b) {
    if (a->live[VECTORS] != b->live[VECTORS])
        return a->live[VECTORS] > b->live[VECTORS];
    return a->loop_depth != b->loop_depth ? a->loop_depth > b->loop_depth
                                          : b->is_label && !a->is_label;
}

static bool are_alike(const listing *a, const listing *b) {
    for (uint32_t i = 0; a->lines.count == b->lines.count && i < a->lines.count; i++)
        if (strcmp(a->lines.items[i].text, b->lines.items[i].text) != 0)
            return false;
    return a->lines.count == b->lines.count;
}

/* A pass that has changed no instruction gets none. */
void examine_listing(function_report *out, gcn_function *fn, const char *title) {
    listing made = {.title = gcn_arena_format(out->arena, "%s", title),
                    .usage = *gcn_usage_of(fn),
                    .cycles = gcn_cost_of(fn)->cycles};
    debug_info debug = {.fn = fn, .arena = out->arena};
    uint32_t next_spill = 0;
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
        list_block(&made, &debug, fn, id, &next_spill);
    for (uint32_t i = 0; i < made.lines.count; i++)
        if (is_higher(&made.lines.items[i], &made.lines.items[made.peak_line]))
            made.peak_line = i;
    const listing *last = out->listings.count ? &out->listings.items[out->listings.count - 1] : NULL;
    if (made.lines.count && !(last && are_alike(last, &made)))
        GCN_PUSH(out->arena, &out->listings, made);
}
