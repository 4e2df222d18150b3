/* The record of each function, by name. */
#include "compile/steps.h"

#include <string.h>

outcome *outcome_named(compilation *self, const char *name) {
    outcome *known = name_map_get(&self->outcomes_by_name, name, strlen(name));
    if (known)
        return known;
    outcome *added = GCN_NEW(self->arena, outcome, 1);
    added->name = gcn_arena_string(self->arena, name, strlen(name));
    added->fallback = self->is_all_llcs;
    added->given_up = pipeline_settings_of(self->pipeline, name)->is_left_to_llvm;
    const word_list *left = &self->options->left_to_llvm;
    for (uint32_t i = 0; i < left->count; i++)
        added->given_up |= name_matches(left->items[i], name);
    name_map_put(&self->outcomes_by_name, self->arena, added->name, strlen(name), added);
    GCN_PUSH(self->arena, &self->outcomes, added);
    return added;
}

outcome *outcome_of(compilation *self, const gcn_function *fn) {
    return outcome_named(self, gcn_function_name(fn));
}

const char *const *outcome_names(const compilation *self) {
    const char **names = GCN_NEW(self->arena, const char *, self->outcomes.count + 1);
    for (uint32_t i = 0; i < self->outcomes.count; i++)
        names[i] = self->outcomes.items[i]->name;
    return names;
}

void warn_of_idle_options(compilation *self) {
    const compile_options *options = self->options;
    for (uint32_t i = 0; i < options->print_after.count; i++) {
        const char *pass = options->print_after.items[i];
        if (strcmp(pass, "all") != 0 && !pipeline_has_pass(self->pipeline, pass))
            gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                       "--print-after: the pipeline has no pass '%s'", pass);
    }
    /* One file of a build has only some of the functions. */
    if (options->is_part_of_build || !runs_any_stage(self))
        return;
    const char *const *names = outcome_names(self);
    for (uint32_t i = 0; i < options->left_to_llvm.count; i++)
        if (!glob_matches_any(options->left_to_llvm.items[i], names))
            gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                       "--leave-to-llvm: no function matches '%s'", options->left_to_llvm.items[i]);
    if (!options->quiet)
        pipeline_warn_of_unmatched_globs(self->pipeline, names);
}
