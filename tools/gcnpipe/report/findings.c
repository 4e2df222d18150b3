/* Putting a report into words. */
#include "report/findings.h"

#include "support/text.h"

enum { MAX_VALUES = 12, MAX_SPILL_SITES = 12 };

const char advice_on_lines[] =
    "For variables and source lines, compile with -g: end a report on source with `-- -g`.";

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

static const char *name_of_kind(const function_report *function, register_kind kind) {
    return kind == SCALARS ? "SGPRs" : function->usage.agprs ? "VGPRs and AGPRs" : "VGPRs";
}

/* For a count that gcn_vector_count has given. */
static const char *name_of_vectors(const function_report *function) {
    return function->usage.agprs && function->target->split_vector_files
               ? "VGPRs or AGPRs"
               : name_of_kind(function, VECTORS);
}

static uint32_t vectors_of(const function_report *function, const gcn_usage *usage) {
    return gcn_vector_count(function->target, usage->vgprs, usage->agprs);
}

bool function_next_wave(next_wave *out, gcn_demand *demand, const function_report *function) {
    const gcn_usage *usage = &function->usage;
    *demand = (gcn_demand){usage->vgprs,
                           usage->agprs,
                           usage->sgprs,
                           usage->lds,
                           function->limits.workgroup,
                           function->limits.max_waves};
    *out = next_wave_plan(function->target, demand, false);
    return usage->occupancy.limited_by != GCN_LIMIT_NONE;
}

static const char *next_wave_sentence(gcn_arena *arena, const function_report *function) {
    next_wave next;
    gcn_demand demand;
    if (!function_next_wave(&next, &demand, function))
        return NULL;
    word_list needs = next_wave_needs(arena, function->target, &demand, &next);
    if (demand.max_waves && demand.max_waves < next.waves)
        ADD_WORDS(arena, &needs, "a higher maximum in amdgpu-waves-per-eu");
    text_buffer sentence = {.arena = arena};
    text_format(&sentence, "%u waves would take", next.waves);
    for (uint32_t i = 0; i < needs.count; i++)
        text_format(&sentence, "%s %s", i ? " and" : "", needs.items[i]);
    text_add_char(&sentence, '.');
    return text_string(&sentence);
}

static const char *lds_sentence(gcn_arena *arena, const function_report *function) {
    if (function->usage.lds_at_launch)
        return "The launch adds LDS of its own, which may leave fewer waves.";
    next_wave next;
    gcn_demand demand;
    function_next_wave(&next, &demand, function);
    return lds_granule_note(arena, function->target, &demand, false);
}

static const char *budget_sentence(gcn_arena *arena, const function_report *function) {
    if (!function->budget)
        return NULL;
    const char *source = function->budget_source;
    if (!source)
        source = gcn_arena_format(arena, "the default work-group size of up to %u",
                                  function->limits.workgroup.max);
    return gcn_arena_format(arena, "The budget is %u vector registers, set by %s.",
                            function->budget, source);
}

static const char *llc_sentence(gcn_arena *arena, const function_report *function) {
    if (function->is_finished)
        return NULL;
    if (function->fallback)
        return gcn_arena_format(arena, "This is llc's code: %s. A peak is that of gcnpipe's.",
                                function->reason ? function->reason : "ours is no better");
    if (!function->llc)
        return NULL;
    const uint32_t waves = function->llc->occupancy.waves.max;
    return gcn_arena_format(arena, "llc alone gives %s%u wave%s, with %u %s and %u VGPR spills.",
                            waves_qualifier(function->llc), waves, plural(waves),
                            vectors_of(function, function->llc), name_of_vectors(function),
                            function->llc->vgpr_spills);
}

static const char *callee_sentence(gcn_arena *arena, const function_report *function) {
    if (!function->budget || function->own_vectors >= vectors_of(function, &function->usage))
        return NULL;
    return gcn_arena_format(arena, "Its own code uses %u %s; a function that it calls needs more.",
                            function->own_vectors, name_of_vectors(function));
}

static const char *uniform_sentence(gcn_arena *arena, const function_report *function) {
    const peak *top = &function->peaks[VECTORS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < top->values.count; i++)
        count += top->values.items[i].is_uniform ? top->values.items[i].registers : 0;
    if (count < function->target->vector_granule)
        return NULL;
    return gcn_arena_format(
        arena,
        "%u VGPRs at the peak are uniform: as kernel arguments or from constant "
        "memory, they could be SGPRs.",
        count);
}

/* The allocator spares itself copies where that costs no wave, so a gap alone means nothing. */
static const char *gap_sentence(gcn_arena *arena, const function_report *function) {
    const uint32_t live = function->peaks[VECTORS].registers;
    if (function->own_vectors <= live ||
        gcn_waves_by_vectors(function->target, live) ==
            gcn_waves_by_vectors(function->target, function->own_vectors))
        return NULL;
    return gcn_arena_format(arena,
                            "Allocation takes %u more than are live at the peak: for copies, "
                            "and gaps between tuples.",
                            function->own_vectors - live);
}

static void add_count(table *rows, uint32_t count) {
    table_add_number(rows, gcn_arena_format(rows->arena, "%u", count));
}

static table table_of_values(gcn_arena *arena, const peak *top, const char *registers) {
    static const char *const roles[] = {
        [LOOP_IGNORES] = "unused", [LOOP_READS] = "only read", [LOOP_WRITES] = "changed"};
    const bool in_loop = top->loop.block != GCN_NONE;
    table rows = {.arena = arena};
    table_add_number(&rows, registers);
    table_add_text(&rows, "hold");
    table_add_text(&rows, "set at");
    table_add_text(&rows, "used at");
    table_add_text(&rows, in_loop ? "in the loop" : "");
    table_end_row(&rows);
    uint32_t rest = top->registers;
    for (uint32_t i = 0; i < top->values.count && i < MAX_VALUES; i++) {
        const live_value *value = &top->values.items[i];
        rest -= value->registers;
        add_count(&rows, value->registers);
        table_add_text(&rows, gcn_arena_format(arena, value->is_variable ? "`%s`%s" : "%s%s",
                                               value->what, value->is_uniform ? " (uniform)" : ""));
        table_add_text(&rows, location_format(arena, value->set));
        table_add_text(&rows, location_format(arena, value->used));
        table_add_text(&rows, in_loop ? roles[value->role] : "");
    }
    if (rest) {
        add_count(&rows, rest);
        table_add_text(&rows, gcn_arena_format(arena, "%u more", top->values.count - MAX_VALUES));
        while (rows.cells.count % rows.columns)
            table_add_text(&rows, "");
    }
    return rows;
}

static void tell_peak(narrator *self, findings *out, const function_report *function,
                      register_kind kind, location_list *cited) {
    gcn_arena *arena = self->arena;
    const peak *top = &function->peaks[kind];
    if (!top->registers)
        return;
    text_buffer heading = {.arena = arena};
    text_format(&heading, "Peak: %u %s live at %s", top->registers, name_of_kind(function, kind),
                location_format(arena, top->where));
    if (top->loop.block != GCN_NONE)
        text_format(&heading, ", in the loop at %s", location_format(arena, top->loop));
    GCN_PUSH(arena, &out->sections,
             (section){text_string(&heading),
                       table_of_values(arena, top, kind == SCALARS ? "SGPRs" : "VGPRs"), false});
    GCN_PUSH(arena, cited, top->where);
    GCN_PUSH(arena, cited, top->loop);
    for (uint32_t i = 0; i < top->values.count && i < MAX_VALUES; i++) {
        GCN_PUSH(arena, cited, top->values.items[i].set);
        GCN_PUSH(arena, cited, top->values.items[i].used);
    }
}

static section spill_section(gcn_arena *arena, const function_report *function,
                             location_list *cited) {
    static const char *const headings[] = {"depth", "VGPRs stored", "reloaded", "SGPRs stored",
                                           "reloaded"};
    const uint32_t count = function->spills.count;
    section out = {"Spills", {.arena = arena}, false};
    if (count > MAX_SPILL_SITES)
        out.heading = gcn_arena_format(arena, "Spills, in the deepest %d of %u places",
                                       MAX_SPILL_SITES, count);
    table_add_text(&out.rows, "where");
    for (size_t i = 0; i < GCN_COUNT_OF(headings); i++)
        table_add_number(&out.rows, headings[i]);
    table_end_row(&out.rows);
    for (uint32_t i = 0; i < count && i < MAX_SPILL_SITES; i++) {
        const spill_site *site = &function->spills.items[i];
        table_add_text(&out.rows, site->depth ? gcn_arena_format(arena, "the loop at %s",
                                                                 location_format(arena, site->loop))
                                              : "outside loops");
        add_count(&out.rows, site->depth);
        for (register_kind kind = 0; kind < REGISTER_KINDS; kind++) {
            add_count(&out.rows, site->stored[kind]);
            add_count(&out.rows, site->reloaded[kind]);
        }
        GCN_PUSH(arena, cited, site->loop);
    }
    return out;
}

static bool lacks_vectors(const function_report *function) {
    next_wave next;
    gcn_demand demand;
    return function->peaks[VECTORS].registers &&
           ((function_next_wave(&next, &demand, function) && next.vectors != GCN_NONE) ||
            function->usage.vgpr_spills || function->usage.lds_spills ||
            function->peaks[VECTORS].registers > function->budget);
}

/* Only what stands in the way is gone into. */
static void add_sections(narrator *self, findings *out, const function_report *function) {
    next_wave next;
    gcn_demand demand;
    const bool can_gain = function_next_wave(&next, &demand, function);
    location_list cited = {0};
    if (lacks_vectors(function))
        tell_peak(self, out, function, VECTORS, &cited);
    if ((can_gain && next.sgprs != GCN_NONE) || function->usage.sgpr_spills)
        tell_peak(self, out, function, SCALARS, &cited);
    if (function->spills.count)
        GCN_PUSH(self->arena, &out->sections, spill_section(self->arena, function, &cited));
    const excerpt_list excerpts = excerpts_of(&self->sources, &cited);
    for (uint32_t i = 0; i < excerpts.count; i++)
        GCN_PUSH(self->arena, &out->sections,
                 (section){excerpts.items[i].name, excerpts.items[i].lines, true});
    self->lacks_lines |= cited.count && !cited.items[0].path;
}

findings findings_on(narrator *self, const function_report *function) {
    gcn_arena *arena = self->arena;
    const gcn_occupancy occupancy = function->usage.occupancy;
    const uint32_t waves = occupancy.waves.max;
    findings out = {.name = demangle(arena, function->name)};
    const char *reason =
        occupancy.limited_by == GCN_LIMIT_NONE
            ? "the most that the hardware holds"
            : gcn_arena_format(arena, "limited by %s", gcn_limit_name(occupancy.limited_by));
    out.verdict = gcn_arena_format(arena, "%s%u wave%s, %s", waves_qualifier(&function->usage),
                                   waves, plural(waves), reason);
    add_sections(self, &out, function);
    ADD_WORDS(arena, &out.sentences, lds_sentence(arena, function),
              next_wave_sentence(arena, function));
    if (lacks_vectors(function))
        ADD_WORDS(arena, &out.sentences, uniform_sentence(arena, function),
                  gap_sentence(arena, function));
    if (out.sentences.count || out.sections.count)
        ADD_WORDS(arena, &out.sentences, callee_sentence(arena, function),
                  budget_sentence(arena, function), llc_sentence(arena, function));
    for (uint32_t i = 0; i < function->remarks.count; i++)
        GCN_PUSH(arena, &out.sentences,
                 gcn_arena_format(arena, "Remark: %s.", function->remarks.items[i]));
    return out;
}
