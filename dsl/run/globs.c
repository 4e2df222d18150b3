/* The globs by which a pipeline selects functions. One that is mistyped would do nothing, without a
 * word, so the pipeline keeps a list of them. */
#include "program.h"
#include "run/names.h"

bool matches_any(const word_list *patterns, const char *symbol) {
    for (uint32_t i = 0; i < patterns->count; i++)
        if (name_matches(patterns->items[i].text, symbol))
            return true;
    return patterns->count == 0;
}

void remember_globs(pipeline *self, const statement *node) {
    for (uint32_t i = 0; i < node->words.count; i++)
        GCN_PUSH(self->arena, &self->globs, node->words.items[i]);
}

const char *pipeline_glob(const pipeline *self, uint32_t index) {
    return index < self->globs.count ? self->globs.items[index].text : NULL;
}

bool glob_matches_any(const char *glob, const char *const *symbols) {
    while (*symbols && !name_matches(glob, *symbols))
        symbols++;
    return *symbols != NULL;
}

static const char *hint_for(gcn_arena *arena, const char *glob, const char *const *symbols) {
    nearest_name nearest = {.wanted = glob};
    for (; *symbols; symbols++)
        nearest_offer(&nearest, name_split(arena, demangle(arena, *symbols)).base);
    return nearest_hint(&nearest, arena);
}

void pipeline_warn_of_unmatched_globs(pipeline *self, const char *const *symbols) {
    const word *first = NULL;
    uint32_t others = 0;
    for (uint32_t i = 0; i < self->globs.count; i++) {
        if (glob_matches_any(self->globs.items[i].text, symbols))
            continue;
        others += first != NULL;
        first = first ? first : &self->globs.items[i];
    }
    if (!first)
        return;
    const char *more =
        others ? gcn_arena_format(self->arena, " or %u more of the pipeline's globs", others) : "";
    gcn_report(self->errors.context, GCN_WARNING, first->at, "no function matches '%s'%s%s",
               first->text, more, hint_for(self->arena, first->text, symbols));
}
