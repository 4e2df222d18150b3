/* The top level's `for "GLOB" { ... }`: checks each block, and finds what holds for a function.
 *
 * Checking folds constants into the tree. So a block that changes one, or names another pipeline,
 * gets a variant: the pipeline parsed and bound once more, as if -D had given the new values. */
#include "program.h"

#include <inttypes.h>
#include <string.h>

static const kernel_settings no_kernel_settings = {
    .launch_lds = GCN_NONE, .launch_workgroup = GCN_NONE, .max_waves = GCN_NONE};

/* Variants */

static bool runs_same_stages(const pipeline *self, const pipeline *variant) {
    for (stage_kind kind = 0; kind < STAGE_PRE_EMIT; kind++)
        if (pipeline_has_stage(self, kind) != pipeline_has_stage(variant, kind) ||
            pipeline_stage_is_empty(self, kind) != pipeline_stage_is_empty(variant, kind))
            return false;
    return true;
}

static void inherit_overrides(pipeline *variant, const pipeline *self, const for_block *block) {
    for (uint32_t i = 0; i < self->overrides.count; i++) {
        override given = self->overrides.items[i];
        given.has_let = true; /* another pipeline need not know it */
        GCN_PUSH(variant->arena, &variant->overrides, given);
    }
    for (uint32_t i = 0; i < block->lets.count; i++)
        GCN_PUSH(variant->arena, &variant->overrides, block->lets.items[i]);
}

static pipeline *bind_variant(pipeline *self, const for_block *block) {
    pipeline *variant = pipeline_create(self->errors.context, self->arena);
    variant->is_variant = true;
    inherit_overrides(variant, self, block);
    variant->root = block->use ? open_file(variant, block->use->name.text, block->use, 0)
                               : parse_file(variant, self->root->source, 0);
    if (!variant->root || variant->errors.errors || pipeline_bind(variant, self->target)) {
        complain(&self->errors, block->statement->at, "the pipeline fails with these settings");
        return NULL;
    }
    if (!runs_same_stages(self, variant)) {
        complain(&self->errors, block->statement->at,
                 "with these settings the pipeline takes over other stages than without; only "
                 "pre_emit may differ from kernel to kernel");
        return NULL;
    }
    GCN_PUSH(self->arena, &self->variants, variant);
    return variant;
}

static pipeline *variant_for(pipeline *self, const for_block *block) {
    if (!block->use && !block->lets.count)
        return self;
    text_buffer key = {.arena = self->arena};
    if (block->use)
        text_add(&key, path_beside(self->arena, block->use->at, block->use->name.text));
    for (uint32_t i = 0; i < block->lets.count; i++)
        text_format(&key, "\n%s=%s", block->lets.items[i].name, block->lets.items[i].text);
    pipeline *variant = name_map_get(&self->variants_by_key, key.bytes, key.length);
    if (!variant && (variant = bind_variant(self, block)))
        name_map_put(&self->variants_by_key, self->arena, key.bytes, key.length, variant);
    return variant;
}

/* A build depends on a variant's files too, and a proof must cover the user's rules with the
 * constants that they have there. */
static void adopt(pipeline *self, const pipeline *variant) {
    for (const char *const *path = pipeline_files(variant); *path; path++)
        GCN_PUSH(self->arena, &self->paths, *path);
    for (uint32_t i = 0; i < variant->rules.count; i++)
        if (!variant->rules.items[i]->is_shipped)
            GCN_PUSH(self->arena, &self->rules, variant->rules.items[i]);
    if (!self->stages[STAGE_PRE_EMIT].first)
        self->stages[STAGE_PRE_EMIT].first = variant->stages[STAGE_PRE_EMIT].first;
}

/* Checking a block */

static void read_let(pipeline *self, for_block *block, const statement *node) {
    const definition *known = find_definition(&self->constants, node->name.text);
    if (!block->use && (!known || known->statement->kind != STATEMENT_LET)) {
        nearest_name nearest = {.wanted = node->name.text};
        offer_definitions(&self->constants, &nearest);
        complain(&self->errors, node->name.at, "the pipeline has no 'let %s' to change%s",
                 node->name.text, nearest_hint(&nearest, self->arena));
        return;
    }
    const scope names = pipeline_scope(self, "a 'let'");
    const value_type type = known                            ? known->value.type
                            : is_bare_word(self, node->expr) ? TYPE_WORD
                                                             : TYPE_INVALID;
    datum value;
    if (!check_constant(&names, node->expr, (wanted){type, NULL}, &value))
        return;
    const char *text = value.type == TYPE_REAL ? gcn_arena_format(self->arena, "%.17g", value.real)
                                               : format_value(value, self->arena);
    GCN_PUSH(self->arena, &block->lets, (override){node->name.text, text, false});
}

typedef struct figure {
    const char *setting, *name;
    uint32_t least, most;
    uint32_t *value;
} figure;

static void read_figure(pipeline *self, for_block *block, const word *call, const argument *given) {
    const gcn_target *target = self->target;
    kernel_settings *settings = &block->settings;
    const figure figures[] = {
        {"launch", "lds", 0, target->lds_bytes, &settings->launch_lds},
        {"launch", "workgroup", 1, target->max_workgroup, &settings->launch_workgroup},
        {"limit", "waves", 1, UINT8_MAX, &settings->max_waves}};
    const char *choices[GCN_COUNT_OF(figures) + 1] = {NULL};
    const figure *found = NULL;
    for (size_t i = 0, count = 0; i < GCN_COUNT_OF(figures); i++) {
        if (strcmp(figures[i].setting, call->text) != 0)
            continue;
        choices[count++] = figures[i].name;
        found = strcmp(figures[i].name, given->name.text) == 0 ? &figures[i] : found;
    }
    if (!found) {
        complain(&self->errors, given->name.at, "'%s' has no option '%s'%s%s", call->text,
                 given->name.text, *choices ? "; expected " : "",
                 list_choices(self->arena, choices, ""));
        return;
    }
    const scope names = pipeline_scope(self, "an option");
    datum value;
    if (!check_constant(&names, given->value, (wanted){TYPE_INT, NULL}, &value))
        return;
    if (value.integer < found->least || value.integer > found->most)
        complain(&self->errors, given->value->at, "'%s' takes a number from %u to %u, not %" PRId64,
                 found->name, found->least, found->most, value.integer);
    *found->value = (uint32_t)value.integer;
}

static void read_call(pipeline *self, for_block *block, const statement *node) {
    const char *name = node->name.text;
    if (strcmp(name, "leave_to_llvm") == 0) {
        block->settings.is_left_to_llvm = true;
    } else if (strcmp(name, "keep_ours") == 0) {
        block->settings.keeps_ours = true;
    } else if (strcmp(name, "no_new_spills") == 0) {
        block->settings.forbids_new_spills = true;
        if (!pipeline_wants_fallback(self))
            complain(&self->errors, node->at, "'no_new_spills' needs 'fallback llvm;'");
    } else if (strcmp(name, "launch") != 0 && strcmp(name, "limit") != 0) {
        complain(&self->errors, node->at,
                 "expected let, use, launch, limit, no_new_spills, keep_ours or leave_to_llvm, "
                 "found '%s'; "
                 "passes run in a stage",
                 name);
        return;
    } else if (!node->arguments.count) {
        complain(&self->errors, node->at, "'%s' needs an option", name);
    }
    for (uint32_t i = 0; i < node->arguments.count; i++)
        read_figure(self, block, &node->name, &node->arguments.items[i]);
}

static void read_block(pipeline *self, for_block *block) {
    const statement_list *body = &block->statement->body;
    block->settings = no_kernel_settings;
    remember_globs(self, block->statement);
    for (uint32_t i = 0; i < body->count; i++)
        if (body->items[i]->kind == STATEMENT_USE)
            block->use = body->items[i];
    for (uint32_t i = 0; i < body->count; i++) {
        if (body->items[i]->kind == STATEMENT_LET)
            read_let(self, block, body->items[i]);
        else if (body->items[i]->kind == STATEMENT_CALL)
            read_call(self, block, body->items[i]);
    }
}

void resolve_settings(pipeline *self) {
    for (uint32_t i = 0; i < self->for_blocks.count; i++)
        read_block(self, &self->for_blocks.items[i]);
    for (uint32_t i = 0; i < self->for_blocks.count && !self->errors.errors; i++)
        variant_for(self, &self->for_blocks.items[i]);
    for (uint32_t i = 0; i < self->variants.count; i++)
        adopt(self, self->variants.items[i]);
}

/* What holds for a function */

static void overlay_figure(uint32_t *value, uint32_t later) {
    *value = later == GCN_NONE ? *value : later;
}

static void overlay(pipeline *self, for_block *all, const for_block *later) {
    all->statement = later->statement;
    all->use = later->use ? later->use : all->use;
    for (uint32_t i = 0; i < later->lets.count; i++) {
        override let = later->lets.items[i];
        let.has_let = true; /* checked with its own block; another's `use` need not know it */
        GCN_PUSH(self->arena, &all->lets, let);
    }
    all->settings.is_left_to_llvm |= later->settings.is_left_to_llvm;
    all->settings.keeps_ours |= later->settings.keeps_ours;
    all->settings.forbids_new_spills |= later->settings.forbids_new_spills;
    overlay_figure(&all->settings.launch_lds, later->settings.launch_lds);
    overlay_figure(&all->settings.launch_workgroup, later->settings.launch_workgroup);
    overlay_figure(&all->settings.max_waves, later->settings.max_waves);
}

/* A file's blocks override those of the files that it includes, wherever they stand. */
static const for_block *merged_blocks(pipeline *self, const char *symbol) {
    for_block *all = name_map_get(&self->blocks_by_symbol, symbol, strlen(symbol));
    if (all)
        return all;
    all = GCN_NEW(self->arena, for_block, 1);
    all->settings = no_kernel_settings;
    for (uint32_t depth = DEEPEST_INCLUDE + 1; depth-- > 0;) {
        for (uint32_t i = 0; i < self->for_blocks.count; i++) {
            const for_block *block = &self->for_blocks.items[i];
            if (block->depth == depth && matches_any(&block->statement->words, symbol))
                overlay(self, all, block);
        }
    }
    name_map_put(&self->blocks_by_symbol, self->arena, gcn_arena_format(self->arena, "%s", symbol),
                 strlen(symbol), all);
    return all;
}

const kernel_settings *pipeline_settings_of(pipeline *self, const char *symbol) {
    return &merged_blocks(self, symbol)->settings;
}

const pipeline *variant_of(pipeline *self, const char *symbol) {
    return variant_for(self, merged_blocks(self, symbol));
}

static void set_number(gcn_function *fn, const char *attribute, uint32_t value) {
    if (value != GCN_NONE)
        gcn_function_set_attribute(fn, attribute,
                                   gcn_arena_format(gcn_function_arena(fn), "%u", value));
}

void pipeline_apply_settings(pipeline *self, gcn_function *fn) {
    if (!gcn_function_is_entry(fn))
        return;
    const kernel_settings *settings = pipeline_settings_of(self, gcn_function_name(fn));
    set_number(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH, settings->launch_lds);
    set_number(fn, GCN_ATTRIBUTE_WORKGROUP_AT_LAUNCH, settings->launch_workgroup);
    set_number(fn, GCN_ATTRIBUTE_MAX_WAVES, settings->max_waves);
}
