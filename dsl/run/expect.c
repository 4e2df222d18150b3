/* Judges `expect`, and says what was wanted and what was found. */
#include "program.h"

#include <string.h>

void report_all(gcn_context *context, const diagnostic_list *list) {
    for (uint32_t i = 0; i < list->count; i++)
        gcn_report(context, list->items[i].severity, list->items[i].location, "%s",
                   list->items[i].message);
}

gcn_diagnostic evaluation_error(const evaluation *failed, gcn_arena *arena) {
    const char *message =
        gcn_arena_format(arena, "'%s' %s for '%s'", expr_text(failed->failed, arena), failed->why,
                         demangle(arena, gcn_function_name(failed->function)));
    return (gcn_diagnostic){GCN_ERROR, failed->failed->at, message};
}

static void list_metrics(const expr *node, evaluation *facts, id_map *seen, text_buffer *found) {
    const bool is_llcs = node->kind == EXPR_LLC_METRIC;
    const uintptr_t key = (uintptr_t)node->metric + is_llcs;
    if ((node->kind == EXPR_METRIC || is_llcs) && id_map_get(seen, key) == GCN_NONE) {
        id_map_put(seen, found->arena, key, 0);
        text_format(found, "%s%s%s = %s", found->length ? ", " : "", is_llcs ? "llc." : "",
                    node->metric->name, format_value(evaluate(facts, node), found->arena));
    }
    for (uint32_t i = 0; i < node->operands.count; i++)
        list_metrics(node->operands.items[i], facts, seen, found);
}

static void judge(const expr *node, evaluation facts, diagnostic_list *unmet, gcn_arena *arena) {
    if (node->kind == EXPR_AND) {
        judge(node->operands.items[0], facts, unmet, arena);
        judge(node->operands.items[1], facts, unmet, arena);
        return;
    }
    bool holds = evaluate(&facts, node).integer != 0;
    if (facts.failed)
        GCN_PUSH(arena, unmet, evaluation_error(&facts, arena));
    if (holds || facts.failed)
        return;
    text_buffer found = {.arena = arena};
    list_metrics(node, &facts, &(id_map){0}, &found);
    if (!found.length)
        text_format(&found, "that it is false on %s", facts.target->name);
    const char *message =
        gcn_arena_format(arena, "expectation failed for '%s': wanted %s, found %s",
                         demangle(arena, gcn_function_name(facts.function)), expr_text(node, arena),
                         text_string(&found));
    GCN_PUSH(arena, unmet, (gcn_diagnostic){GCN_ERROR, node->at, message});
}

static bool reads_llc(const expr *node) {
    for (uint32_t i = 0; i < node->operands.count; i++)
        if (reads_llc(node->operands.items[i]))
            return true;
    return node->kind == EXPR_LLC_METRIC;
}

void judge_expectation(const statement *expectation, evaluation facts, diagnostic_list *unmet,
                       gcn_arena *arena) {
    const char *symbol = gcn_function_name(facts.function);
    if (!matches_any(&expectation->words, symbol))
        return;
    if (facts.llc || !reads_llc(expectation->expr)) {
        judge(expectation->expr, facts, unmet, arena);
        return;
    }
    const char *message = gcn_arena_format(
        arena, "there is no final code of llc's for '%s' to compare with, as with a .mir output",
        demangle(arena, symbol));
    GCN_PUSH(arena, unmet, (gcn_diagnostic){GCN_ERROR, expectation->at, message});
}

static void require_match(const word *pattern, gcn_module *module, diagnostic_list *unmet,
                          gcn_arena *arena) {
    nearest_name nearest = {.wanted = pattern->text};
    for (uint32_t i = 0; i < gcn_module_num_functions(module); i++) {
        const char *symbol = gcn_function_name(gcn_module_function(module, i));
        if (name_matches(pattern->text, symbol))
            return;
        nearest_offer(&nearest, symbol);
    }
    const char *message = gcn_arena_format(arena, "expectation failed: no function matches '%s'%s",
                                           pattern->text, nearest_hint(&nearest, arena));
    GCN_PUSH(arena, unmet, (gcn_diagnostic){GCN_ERROR, pattern->at, message});
}

bool pipeline_expects_against_llc(const pipeline *self, const char *symbol) {
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        const statement *expectation = self->expectations.items[i];
        if (reads_llc(expectation->expr) && (!symbol || matches_any(&expectation->words, symbol)))
            return true;
    }
    return false;
}

/* The facts about each function of the emitted code. */
static evaluation *gather_facts(const pipeline *self, final_code emitted, final_code llcs,
                                gcn_arena *arena) {
    const uint32_t count = gcn_module_num_functions(emitted.module);
    evaluation *facts = GCN_NEW(arena, evaluation, count);
    name_map by_name = {0};
    for (uint32_t i = 0; i < count; i++) {
        facts[i] = (evaluation){.target = self->target,
                                .function = gcn_module_function(emitted.module, i),
                                .final = emitted.usage ? &emitted.usage[i] : NULL};
        const char *name = gcn_function_name(facts[i].function);
        name_map_put(&by_name, arena, name, strlen(name), &facts[i]);
    }
    for (uint32_t i = 0; llcs.module && i < gcn_module_num_functions(llcs.module); i++) {
        gcn_function *fn = gcn_module_function(llcs.module, i);
        const char *name = gcn_function_name(fn);
        evaluation *same = name_map_get(&by_name, name, strlen(name));
        if (same) {
            same->llc = fn;
            same->llc_final = llcs.usage ? &llcs.usage[i] : NULL;
        }
    }
    return facts;
}

gcn_status pipeline_check_expectations(pipeline *self, final_code emitted, final_code llcs,
                                       bool each_must_match) {
    gcn_arena *arena = gcn_arena_create(self->arena);
    const evaluation *facts = gather_facts(self, emitted, llcs, arena);
    diagnostic_list unmet = {0};
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        const statement *expectation = self->expectations.items[i];
        for (uint32_t j = 0; j < expectation->words.count && each_must_match; j++)
            require_match(&expectation->words.items[j], emitted.module, &unmet, arena);
        for (uint32_t j = 0; j < gcn_module_num_functions(emitted.module); j++)
            judge_expectation(expectation, facts[j], &unmet, arena);
    }
    report_all(self->errors.context, &unmet);
    gcn_arena_free(arena);
    return unmet.count ? GCN_FAILED : GCN_OK;
}
