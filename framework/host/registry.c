/* The passes, metrics and analyses that a context knows by name. */
#include "host/context.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_identifier(const char *name) {
    if (!name || !*name || isdigit((unsigned char)*name))
        return false;
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return !*name;
}

/* `least` is the descriptor's size in the first version of the ABI. */
static gcn_status check_descriptor(gcn_context *context, const char *kind, uint32_t size,
                                   size_t least) {
    if (size < least)
        return gcn_fail(context, context->loading,
                        "a module's %s has the size %u: set .size = sizeof(gcn_%s)", kind, size,
                        kind);
    return GCN_OK;
}

static gcn_status check_name(gcn_context *context, const char *kind, const char *name,
                             bool complete) {
    if (!is_identifier(name))
        return gcn_fail(context, context->loading,
                        "a module's %s needs a name of letters, digits and '_'", kind);
    if (!complete)
        return gcn_fail(context, context->loading, "the %s '%s' lacks its function or its words",
                        kind, name);
    return GCN_OK;
}

static gcn_status refuse_name(gcn_context *context, const char *kind, const char *name) {
    return gcn_fail(context, context->loading, "the %s name '%s' is already taken", kind, name);
}

static bool parse_integer(const gcn_option *option, const char *text, gcn_value *value) {
    char *end = NULL;
    errno = 0;
    value->integer = strtoll(text, &end, 10);
    bool bounded = option->min || option->max;
    return *text && !*end && !errno &&
           (!bounded || (value->integer >= option->min && value->integer <= option->max));
}

bool gcn_option_parse(const gcn_option *option, const char *text, gcn_value *value) {
    switch (option->type) {
    case GCN_TYPE_BOOL:
        value->integer = !strcmp(text, "true");
        return value->integer || !strcmp(text, "false");
    case GCN_TYPE_INT:
        return parse_integer(option, text, value);
    case GCN_TYPE_WORD:
        for (const char *const *word = option->words; word && *word; word++)
            if (!strcmp(value->text = *word, text))
                return true;
        return false;
    case GCN_TYPE_STRING:
        value->text = text;
        return true;
    }
    return false;
}

static gcn_status check_options(gcn_context *context, const gcn_pass *pass) {
    for (uint32_t i = 0; i < pass->num_options; i++) {
        const gcn_option *option = &pass->options[i];
        gcn_value value;
        if (check_name(context, "option", option->name,
                       option->type != GCN_TYPE_WORD || option->words))
            return GCN_FAILED;
        if (option->preset && !gcn_option_parse(option, option->preset, &value))
            return gcn_fail(context, context->loading,
                            "'%s' is no valid default for the option '%s' of the pass '%s'",
                            option->preset, option->name, pass->name);
    }
    return GCN_OK;
}

gcn_status gcn_register_pass(gcn_context *context, const gcn_pass *pass) {
    if (check_descriptor(context, "pass", pass->size, sizeof *pass) ||
        check_name(context, "pass", pass->name, pass->run) || check_options(context, pass))
        return GCN_FAILED;
    if (gcn_pass_find(context, pass->name))
        return refuse_name(context, "pass", pass->name);
    name_map_put(&context->passes_by_name, context->arena, pass->name, strlen(pass->name), pass);
    GCN_PUSH(context->arena, &context->passes, pass);
    return GCN_OK;
}

gcn_status gcn_register_metric(gcn_context *context, const gcn_metric *metric) {
    if (check_descriptor(context, "metric", metric->size, sizeof *metric) ||
        check_name(context, "metric", metric->name,
                   metric->measure && (metric->type != GCN_TYPE_WORD || metric->words)))
        return GCN_FAILED;
    if (gcn_metric_find(context, metric->name))
        return refuse_name(context, "metric", metric->name);
    GCN_PUSH(context->arena, &context->metrics, metric);
    return GCN_OK;
}

gcn_status gcn_register_analysis(gcn_context *context, const gcn_analysis *analysis) {
    if (check_descriptor(context, "analysis", analysis->size, sizeof *analysis) ||
        check_name(context, "analysis", analysis->name, analysis->compute))
        return GCN_FAILED;
    for (uint32_t i = 0; i < context->analysis_names.count; i++)
        if (!strcmp(context->analysis_names.items[i], analysis->name))
            return refuse_name(context, "analysis", analysis->name);
    GCN_PUSH(context->arena, &context->analysis_names, analysis->name);
    return GCN_OK;
}

const gcn_pass *gcn_pass_find(const gcn_context *context, const char *name) {
    return name_map_get(&context->passes_by_name, name, strlen(name));
}

const gcn_pass *gcn_pass_at(const gcn_context *context, uint32_t index) {
    return index < context->passes.count ? context->passes.items[index] : NULL;
}

const gcn_metric *gcn_metric_find(const gcn_context *context, const char *name) {
    for (uint32_t i = 0; i < context->metrics.count; i++)
        if (!strcmp(context->metrics.items[i]->name, name))
            return context->metrics.items[i];
    return NULL;
}

const gcn_metric *gcn_metric_at(const gcn_context *context, uint32_t index) {
    return index < context->metrics.count ? context->metrics.items[index] : NULL;
}
