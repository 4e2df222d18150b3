/* Filling a report from the metadata of assembly, a code object, or a file that embeds some. */
#include "executor/loader/embedded.h"
#include "report/report.h"
#include "run/results.h"
#include "support/text.h"
#include "llvm/mark.h"
#include "llvm/metadata.h"

#include <string.h>

static uint32_t number_in(const json_t *object, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

/* What the bridge has noted of a kernel; see results_note. */
static void take_note(function_report *out, const json_t *note) {
    out->reason = results_read_text(out->arena, json_object_get(note, "reason"));
    out->fallback = out->reason != NULL;
    out->usage.lds_spills = number_in(note, "lds_spills");
    out->usage.lds += number_in(note, "lds");
    out->usage.lds_at_launch &= !json_object_get(note, "lds");
    const uint32_t size = number_in(note, "workgroup");
    if (size >= out->limits.workgroup.min && size <= out->limits.workgroup.max)
        out->limits.workgroup = (gcn_range){size, size};
    const uint32_t cap = number_in(note, "max_waves");
    if (cap == occupancy_within(out->target, out->limits, &out->usage).waves.max)
        out->limits.max_waves = cap;
    const json_t *llc = json_object_get(note, "llc");
    const gcn_usage figures = {.occupancy.waves.max = number_in(llc, "waves"),
                               .vgpr_spills = number_in(llc, "spills")};
    out->llc = llc ? gcn_arena_copy(out->arena, &figures, 1, sizeof figures) : NULL;
}

/* An object with a key for each kernel that has a note. */
static json_t *notes_in(gcn_arena *arena, blob code) {
    json_t *notes = json_object();
    const word_list lines = mark_notes(arena, code, RESULTS_NOTE_PREFIX);
    for (uint32_t i = 0; i < lines.count; i++) {
        json_t *note = json_loads(lines.items[i], 0, NULL);
        const char *name = results_read_text(arena, json_object_get(note, "name"));
        if (name)
            json_object_set_nocheck(notes, name, note);
        json_decref(note);
    }
    return notes;
}

/* See results_glob_note. */
static void take_globs(report *self, gcn_arena *scratch, blob code) {
    const word_list lines = mark_notes(scratch, code, RESULTS_GLOB_PREFIX);
    for (uint32_t i = 0; i < lines.count; i++) {
        json_t *note = json_loads(lines.items[i], 0, NULL);
        const char *text = results_read_text(scratch, json_object_get(note, "glob"));
        const bool matches = json_is_true(json_object_get(note, "matches"));
        json_decref(note);
        if (!text)
            continue;
        noted_glob *glob = name_map_get(&self->globs_by_text, text, strlen(text));
        if (!glob) {
            glob = GCN_NEW(self->arena, noted_glob, 1);
            glob->text = gcn_arena_string(self->arena, text, strlen(text));
            name_map_put(&self->globs_by_text, self->arena, glob->text, strlen(text), glob);
            GCN_PUSH(self->arena, &self->globs, glob);
        }
        glob->matches |= matches;
    }
}

static void add_kernel(report *self, const gcn_target *target, const kernel_metadata *kernel,
                       const char *mark, const json_t *note) {
    function_report *out = report_add_function(self, kernel->name, target);
    if (!out)
        return;
    out->is_kernel = out->is_finished = true;
    out->made_by = mark ? gcn_arena_format(out->arena, "%s", mark) : NULL;
    out->limits = metadata_limits(kernel, target);
    out->usage = metadata_usage(kernel, target);
    take_note(out, note);
    out->usage.occupancy = occupancy_within(target, out->limits, &out->usage);
}

static bool is_shipped(const report *self, const char *processor) {
    for (const char *const *name = gcn_target_names(self->context, self->arena); *name; name++)
        if (strcmp(*name, processor) == 0)
            return true;
    return false;
}

static gcn_status load_target(const gcn_target **out, report *self, const char *id) {
    if ((*out = name_map_get(&self->targets, id, strlen(id))))
        return GCN_OK;
    if (gcn_target_load(out, self->context, id) != GCN_OK)
        return GCN_FAILED;
    name_map_put(&self->targets, self->arena, id, strlen(id), *out);
    return GCN_OK;
}

static gcn_status add_code(report *self, gcn_arena *scratch, blob code, const gcn_target *wanted,
                           uint32_t *taken) {
    const kernel_list kernels = metadata_read(scratch, code);
    const char *id = kernels.count ? metadata_target(self->arena, code) : NULL;
    if (!id)
        return GCN_OK;
    const char *processor = gcn_arena_string(self->arena, id, strcspn(id, ":"));
    const gcn_target *target = wanted;
    if (wanted && strcmp(wanted->name, processor) != 0)
        return GCN_OK;
    if (!wanted && !is_shipped(self, processor)) {
        if (words_have(&self->foreign_processors, processor))
            return GCN_OK;
        GCN_PUSH(self->arena, &self->foreign_processors, processor);
        gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                   "leaving out the code for %s, which is not one of gcnpipe's targets", processor);
        return GCN_OK;
    }
    if (!wanted && load_target(&target, self, processor) != GCN_OK)
        return GCN_FAILED;
    ++*taken;
    const char *mark = mark_find(scratch, code);
    take_globs(self, scratch, code);
    json_t *notes = notes_in(scratch, code);
    for (uint32_t i = 0; i < kernels.count; i++)
        add_kernel(self, target, &kernels.items[i], mark,
                   json_object_get(notes, kernels.items[i].name));
    json_decref(notes);
    return GCN_OK;
}

static gcn_status add_file(report *self, gcn_arena *scratch, const char *path, uint32_t *taken) {
    const char *id = self->options->target;
    const gcn_target *wanted = NULL;
    blob file;
    embedded_list code;
    if ((id && load_target(&wanted, self, id) != GCN_OK) ||
        file_read(&file, self->context, scratch, path) != GCN_OK ||
        embedded_find(&code, self->context, scratch, path, file.bytes, file.length) != GCN_OK)
        return GCN_FAILED;
    if (file_kind_of(path) == FILE_ASSEMBLY) {
        const gcn_source *text = NULL;
        if (gcn_source_create(&text, self->context, scratch, path, file.bytes, file.length))
            return GCN_FAILED;
        GCN_PUSH(scratch, &code, (embedded_code){text->text, text->length});
    }
    for (uint32_t i = 0; i < code.count; i++)
        if (add_code(self, scratch, (blob){code.items[i].bytes, code.items[i].size}, wanted, taken))
            return GCN_FAILED;
    return GCN_OK;
}

gcn_status report_add_file(report *self, const char *path, uint32_t *taken) {
    gcn_arena *scratch = gcn_arena_create(self->arena);
    const gcn_status status = add_file(self, scratch, path, taken);
    gcn_arena_free(scratch);
    return status;
}

gcn_status report_require_kernels(const report *self, uint32_t taken) {
    const char *id = self->options->target;
    return taken ? GCN_OK
                 : gcn_fail(self->context, gcn_nowhere(), "'%s' has no kernels for %s",
                            self->options->input, id ? id : "any of gcnpipe's targets");
}

gcn_status report_read_finished(report *self) {
    uint32_t taken = 0;
    if (report_add_file(self, self->options->input, &taken) != GCN_OK)
        return GCN_FAILED;
    return report_require_kernels(self, taken);
}
