#include "run/results.h"

#include "program.h"
#include "support/text.h"

#include <stddef.h>
#include <stdlib.h>

json_t *results_text(gcn_arena *arena, const char *bytes) {
    text_buffer text = {.arena = arena};
    for (const uint8_t *at = (const uint8_t *)bytes; *at; at++) {
        if (*at >= 0x80)
            text_add_char(&text, (char)(0xc0 | *at >> 6));
        text_add_char(&text, (char)(*at & (*at >= 0x80 ? 0xbf : 0x7f)));
    }
    return json_string(text_string(&text));
}

const char *results_read_text(gcn_arena *arena, const json_t *text) {
    text_buffer bytes = {.arena = arena};
    const uint8_t *at = (const uint8_t *)json_string_value(text);
    for (; at && *at; at += *at >= 0x80 ? 2 : 1)
        text_add_char(&bytes, (char)(*at >= 0x80 ? *at << 6 | (at[1] & 0x3f) : *at));
    return at ? text_string(&bytes) : NULL;
}

#define FIELD(name) \
    { #name, offsetof(call_node, name) }

static const struct {
    const char *key;
    size_t offset; /* of a uint32_t */
} counts[] = {
    FIELD(usage.vgprs),
    FIELD(usage.agprs),
    FIELD(usage.sgprs),
    FIELD(usage.vgpr_spills),
    FIELD(usage.lds_spills),
    FIELD(usage.sgpr_spills),
    FIELD(usage.scratch),
    FIELD(usage.lds),
    FIELD(usage.instructions),
    FIELD(usage.occupancy.waves.min),
    FIELD(usage.occupancy.waves.max),
    FIELD(usage.occupancy.limited_by),
    FIELD(limits.workgroup.min),
    FIELD(limits.workgroup.max),
    FIELD(limits.max_waves),
};

json_t *results_of_code(const call_node *node) {
    if (!node)
        return NULL;
    json_t *code = json_pack("{sf sb sb}", "cycles", node->cost.cycles, "is_entry", node->is_entry,
                             "lds_at_launch", node->usage.lds_at_launch);
    for (size_t i = 0; i < GCN_COUNT_OF(counts); i++)
        json_object_set_new(
            code, counts[i].key,
            json_integer(*(const uint32_t *)((const char *)node + counts[i].offset)));
    return code;
}

call_node *results_read_code(gcn_arena *arena, const json_t *code) {
    if (!code)
        return NULL;
    call_node *node = GCN_NEW(arena, call_node, 1);
    node->cost.cycles = json_number_value(json_object_get(code, "cycles"));
    node->is_entry = json_is_true(json_object_get(code, "is_entry"));
    node->usage.lds_at_launch = json_is_true(json_object_get(code, "lds_at_launch"));
    for (size_t i = 0; i < GCN_COUNT_OF(counts); i++)
        *(uint32_t *)((char *)node + counts[i].offset) =
            json_integer_value(json_object_get(code, counts[i].key));
    return node;
}

static json_t *setting_of(uint32_t value) {
    return value == GCN_NONE ? NULL : json_integer(value);
}

static const char *take_as_line(gcn_arena *arena, const char *prefix, json_t *note) {
    char *text = json_dumps(note, JSON_COMPACT);
    const char *line = gcn_arena_format(arena, "%s%s", prefix, text ? text : "{}");
    free(text);
    json_decref(note);
    return line;
}

const char *results_note(gcn_arena *arena, const char *name, const char *reason,
                         const kernel_settings *settings, uint32_t lds_spills,
                         const call_node *llcs) {
    const gcn_usage *usage = llcs ? &llcs->usage : NULL;
    json_t *note = json_pack("{so so* so* so* so* so* so*}", "name", results_text(arena, name),
                             "reason", reason ? results_text(arena, reason) : NULL, "lds",
                             setting_of(settings->launch_lds), "workgroup",
                             setting_of(settings->launch_workgroup), "max_waves",
                             setting_of(settings->max_waves), "lds_spills",
                             lds_spills ? json_integer(lds_spills) : NULL, "llc",
                             usage ? json_pack("{si si}", "waves", usage->occupancy.waves.max,
                                               "spills", usage->vgpr_spills)
                                   : NULL);
    const bool says_anything = json_object_size(note) > 1;
    const char *line = take_as_line(arena, RESULTS_NOTE_PREFIX, note);
    return says_anything ? line : NULL;
}

const char *results_glob_note(gcn_arena *arena, const char *glob, const char *const *symbols) {
    return take_as_line(arena, RESULTS_GLOB_PREFIX,
                        json_pack("{so sb}", "glob", results_text(arena, glob), "matches",
                                  glob_matches_any(glob, symbols)));
}

static void add_numbers(json_t *sum, json_t *more) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(sum, key, value) {
        const json_t *other = json_object_get(more, key);
        if (json_is_integer(value))
            json_integer_set(value, json_integer_value(value) + json_integer_value(other));
        else if (json_is_real(value))
            json_real_set(value, json_real_value(value) + json_number_value(other));
    }
}

static void add_entry(json_t *list, json_t *entry) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *known = json_array_get(list, i);
        if (json_equal(json_object_get(known, "name"), json_object_get(entry, "name"))) {
            add_numbers(known, entry);
            return;
        }
    }
    json_array_append_new(list, json_deep_copy(entry));
}

static void add_rules(json_t *rules, const pipeline *self, gcn_arena *arena) {
    for (uint32_t i = 0; i < self->rules.count; i++) {
        const rule *counted = self->rules.items[i];
        if (self->is_variant && !counted->is_shipped) /* the main pipeline lists it */
            continue;
        json_t *entry = json_pack("{so sI sb sb}", "name", results_text(arena, counted->name.text),
                                  "hits", (json_int_t)counted->hits, "called_alone",
                                  counted->is_called_alone, "shipped", counted->is_shipped);
        if (self->is_variant || self->variants.count)
            add_entry(rules, entry);
        else
            json_array_append(rules, entry);
        json_decref(entry);
    }
}

json_t *results_of_pipeline(const pipeline *self, gcn_context *context) {
    gcn_arena *arena = gcn_arena_create(NULL);
    json_t *passes = json_array(), *analyses = json_array();
    json_t *rules = json_array(), *unproved = json_array();
    const gcn_statistic *totals = NULL;
    const uint32_t count = gcn_context_statistics(context, arena, &totals);
    for (const gcn_statistic *total = totals; total < totals + count; total++) {
        json_t *name = results_text(arena, total->name);
        const json_int_t computed = (json_int_t)total->computed;
        if (total->is_analysis)
            json_array_append_new(analyses,
                                  json_pack("{so sI sI}", "name", name, "computed", computed,
                                            "reused", (json_int_t)total->reused));
        else
            json_array_append_new(passes, json_pack("{so sf sI}", "name", name, "seconds",
                                                    total->seconds, "runs", computed));
    }
    add_rules(rules, self, arena);
    for (uint32_t i = 0; i < self->variants.count; i++)
        add_rules(rules, self->variants.items[i], arena);
    const char *name = NULL;
    for (uint32_t i = 0; (name = pipeline_unproved_pass(self, i)); i++)
        json_array_append_new(unproved, json_pack("{so}", "name", results_text(arena, name)));
    gcn_arena_free(arena);
    return json_pack("{so so so so}", "passes", passes, "analyses", analyses, "rules", rules,
                     "unproved", unproved);
}

void results_add_totals(json_t **sum, json_t *more) {
    if (!*sum) {
        *sum = json_deep_copy(more);
        return;
    }
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach(more, key, list) for (size_t i = 0; i < json_array_size(list); i++)
        add_entry(json_object_get(*sum, key), json_array_get(list, i));
}
