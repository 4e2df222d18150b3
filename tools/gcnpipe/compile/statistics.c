/* The JSON of --stats. */
#include "compile/compilation.h"
#include "printable.h"
#include "run/results.h"
#include "system/output.h"

#include <stdlib.h>
#include <string.h>

static json_t *figures_of(const gcn_usage *usage) {
    return json_pack("{si si si si si si si}", "occupancy", usage->occupancy.waves.max, "vgprs",
                     usage->vgprs, "agprs", usage->agprs, "sgprs", usage->sgprs, "vgpr_spills",
                     usage->vgpr_spills, "sgpr_spills", usage->sgpr_spills, "lds_spills",
                     usage->lds_spills);
}

static json_t *contender_of(const call_node *side) {
    json_t *figures = side ? figures_of(&side->usage) : NULL;
    if (figures)
        json_object_set_new(figures, "modelled_cycles", json_real(side->cost.cycles));
    return figures;
}

static json_t *entry_of(const compilation *self, const outcome *function) {
    return json_pack("{so ss sb so* so* so* so*}", "name", json_text(self->arena, function->name),
                     "target", self->target->name, "fallback",
                     function->fallback || function->given_up, "reason",
                     json_text(self->arena, function->reason), "emitted",
                     function->is_emitted ? figures_of(&function->emitted) : NULL, "ours",
                     contender_of(function->ours), "llc", contender_of(function->baseline));
}

json_t *statistics_create(void) {
    return json_pack("{s[] s[] s[] s[]}", "functions", "passes", "analyses", "rules");
}

void statistics_add(json_t *statistics, const compilation *self) {
    for (uint32_t i = 0; i < self->outcomes.count; i++)
        json_array_append_new(json_object_get(statistics, "functions"),
                              entry_of(self, self->outcomes.items[i]));
    static const char *const lists[] = {"passes", "analyses", "rules"};
    for (size_t i = 0; i < GCN_COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(self->totals, lists[i]);
        for (size_t k = 0; k < json_array_size(list); k++) {
            json_t *entry = json_copy(json_array_get(list, k));
            const char *name = results_read_text(self->arena, json_object_get(entry, "name"));
            json_object_set_new(entry, "name", json_text(self->arena, name));
            json_object_del(entry, "called_alone");
            json_array_append_new(json_object_get(statistics, lists[i]), entry);
        }
    }
}

/* Of this process alone: getrusage would count what its parent had before the exec. */
static json_int_t peak_bytes(void) {
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    json_int_t kibibytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (text_starts_with(line, key))
            kibibytes = strtoll(line + strlen(key), NULL, 10);
    if (status)
        fclose(status);
    return kibibytes * 1024;
}

gcn_status statistics_write(json_t *statistics, gcn_context *context, const char *path) {
    gcn_arena *arena = gcn_arena_create(NULL);
    json_object_set_new(statistics, "peak_bytes", json_integer(peak_bytes()));
    output_file file;
    gcn_status status = output_open(&file, context, arena, path);
    if (status == GCN_OK) {
        json_dumpf(statistics, file.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        fputc('\n', file.stream);
        status = output_commit(&file);
    }
    gcn_arena_free(arena);
    return status;
}
