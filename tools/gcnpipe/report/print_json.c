/* The report as JSON. docs/report.md lists the keys. */
#include "report/findings.h"

#include "printable.h"
#include "timing/timed_kernel.h"

static json_t *location_json(gcn_arena *arena, source_location where) {
    if (where.block == GCN_NONE)
        return NULL;
    return json_pack("{si so* so*}", "block", where.block, "file", json_text(arena, where.path),
                     "line", where.path ? json_integer(where.line) : NULL);
}

static json_t *peak_json(gcn_arena *arena, const peak *top) {
    static const char *const roles[] = {
        [LOOP_IGNORES] = "unused", [LOOP_READS] = "read", [LOOP_WRITES] = "changed"};
    if (!top->registers)
        return NULL;
    json_t *values = json_array();
    for (uint32_t i = 0; i < top->values.count; i++) {
        const live_value *value = &top->values.items[i];
        json_array_append_new(values,
                              json_pack("{si so sb so* so* ss*}", "registers", value->registers,
                                        value->is_variable ? "variable" : "kind",
                                        json_text(arena, value->what), "uniform", value->is_uniform,
                                        "set", location_json(arena, value->set), "used",
                                        location_json(arena, value->used), "in_loop",
                                        top->loop.block == GCN_NONE ? NULL : roles[value->role]));
    }
    return json_pack("{si so* so* so}", "registers", top->registers, "at",
                     location_json(arena, top->where), "loop", location_json(arena, top->loop),
                     "values", values);
}

static json_t *spills_json(gcn_arena *arena, const function_report *function) {
    json_t *sites = json_array();
    for (uint32_t i = 0; i < function->spills.count; i++) {
        const spill_site *site = &function->spills.items[i];
        json_array_append_new(
            sites, json_pack("{so* si si si si si}", "loop", location_json(arena, site->loop),
                             "depth", site->depth, "vgprs_stored", site->stored[VECTORS],
                             "vgprs_reloaded", site->reloaded[VECTORS], "sgprs_stored",
                             site->stored[SCALARS], "sgprs_reloaded", site->reloaded[SCALARS]));
    }
    return sites;
}

/* What only a function's code can tell. */
static json_t *details_json(gcn_arena *arena, const function_report *function) {
    json_t *remarks = json_array();
    for (uint32_t i = 0; i < function->remarks.count; i++)
        json_array_append_new(remarks, json_text(arena, function->remarks.items[i]));
    return json_pack("{sb s{si so*} so* so* so so}", "fallback", function->fallback, "budget",
                     "vgprs", function->budget, "set_by", json_text(arena, function->budget_source),
                     "vgpr_peak", peak_json(arena, &function->peaks[VECTORS]), "sgpr_peak",
                     peak_json(arena, &function->peaks[SCALARS]), "spills",
                     spills_json(arena, function), "remarks", remarks);
}

static json_t *function_json(gcn_arena *arena, const function_report *function) {
    const gcn_usage *usage = &function->usage;
    json_t *entry = json_pack(
        "{so so ss sb si si si s{si si} ss si si si si}", "name", json_text(arena, function->name),
        "demangled", json_text(arena, demangle(arena, function->name)), "target",
        function->target->name, "is_kernel", function->is_kernel, "vgprs", usage->vgprs, "agprs",
        usage->agprs, "sgprs", usage->sgprs, "occupancy", "min", usage->occupancy.waves.min, "max",
        usage->occupancy.waves.max, "limited_by", gcn_limit_name(usage->occupancy.limited_by),
        "lds", usage->lds, "scratch", usage->scratch, "vgpr_spills", usage->vgpr_spills,
        "sgpr_spills", usage->sgpr_spills);
    if (usage->lds_spills)
        json_object_set_new(entry, "lds_spills", json_integer(usage->lds_spills));
    if (usage->lds_at_launch)
        json_object_set_new(entry, "lds_at_launch", json_true());
    if (function->is_finished)
        json_object_set_new(entry, "made_by_gcnpipe", json_boolean(function->made_by));
    if (function->timed)
        json_object_set_new(entry, "timing", timed_as_json(function->timed, arena));
    if (function->reason)
        json_object_set_new(entry, "reason", json_text(arena, function->reason));
    if (function->file)
        json_object_set_new(entry, "file", json_text(arena, function->file));
    next_wave next;
    gcn_demand demand;
    if (function_next_wave(&next, &demand, function))
        json_object_set_new(entry, "next_wave", next_wave_as_json(&next));
    if (function->budget)
        json_object_update_new(entry, details_json(arena, function));
    return entry;
}

static json_t *functions_json(const report *self) {
    json_t *functions = self ? json_array() : NULL;
    for (uint32_t i = 0; self && i < self->functions.count; i++)
        json_array_append_new(functions, function_json(self->arena, self->functions.items[i]));
    return functions;
}

void report_print_json(const report *self, const report *before, FILE *stream) {
    json_t *whole =
        json_pack("{so so*}", "functions", functions_json(self), "before", functions_json(before));
    json_dumpf(whole, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    fputc('\n', stream);
    json_decref(whole);
}
