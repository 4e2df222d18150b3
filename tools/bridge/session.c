#include "session.h"

#include "support/text.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

static void print_diagnostic(const gcn_diagnostic *diagnostic, void *data) {
    session *self = data;
    /* The program that waits for results has opened the pipeline too, and shown its warnings. */
    if (self->is_opening && self->settings.results && !self->has_failed &&
        diagnostic->severity != GCN_ERROR)
        return;
    gcn_arena *arena = gcn_arena_create(NULL);
    self->has_failed |= diagnostic->severity == GCN_ERROR;
    fputs(gcn_diagnostic_format(arena, diagnostic, self->settings.colour), stderr);
    gcn_arena_free(arena);
}

typedef struct guarded_call {
    session *session;
    const char *id;
    function_record *record;
    stage_kind stage;
    uint32_t extra_state;
    gcn_module *module, *llvms;
    gcn_function *fn;
    call_node *node;
} guarded_call;

static gcn_status guard(gcn_status (*work)(void *data), guarded_call *request) {
    bool exhausted = false;
    const gcn_status status = gcn_memory_guard(work, request, &exhausted);
    if (exhausted) {
        fputs("gcnpipe: error: out of memory\n", stderr);
        request->session->has_failed = true;
    }
    return status;
}

static bool is_shipped(session *self, const char *id) {
    const size_t length = strcspn(id, ":");
    for (const char *const *name = gcn_target_names(self->context, self->arena); *name; name++)
        if (strlen(*name) == length && strncmp(*name, id, length) == 0)
            return true;
    return false;
}

/* A target file serves the processor that it names, and the shipped ones serve the others. */
static gcn_status load_target(session *self, const char *id) {
    const char *file =
        self->settings.target ? self->settings.target : pipeline_target(self->pipeline);
    const char *features = id + strcspn(id, ":");
    if (file && strpbrk(file, "/.")) {
        const char *with_features = gcn_arena_format(self->arena, "%s%s", file, features);
        if (gcn_target_load(&self->target, self->context, with_features) != GCN_OK)
            return GCN_FAILED;
        if (strcmp(gcn_arena_format(self->arena, "%s%s", self->target->name, features), id) == 0)
            return GCN_OK;
        self->target = NULL;
    }
    return is_shipped(self, id) ? gcn_target_load(&self->target, self->context, id) : GCN_OK;
}

static gcn_status read_pipeline(session *self) {
    const session_settings *settings = &self->settings;
    const pipeline_settings overrides = {settings->defines};
    const gcn_source *copy = NULL;
    if (!settings->pipeline_copy)
        return pipeline_open(&self->pipeline, self->context, settings->pipeline, &overrides);
    if (gcn_source_read(&copy, self->context, self->arena, settings->pipeline_copy, UINT32_MAX))
        return GCN_FAILED;
    gcn_source *renamed = gcn_arena_copy(self->arena, copy, 1, sizeof *copy);
    renamed->path = settings->pipeline;
    return pipeline_parse(&self->pipeline, self->context, renamed, &overrides);
}

static gcn_status open_pipeline(void *data) {
    const guarded_call *request = data;
    session *self = request->session;
    const session_settings *settings = &self->settings;
    for (const char *const *dir = settings->plugin_dirs; *dir; dir++)
        gcn_context_add_plugin_dir(self->context, *dir);
    if (read_pipeline(self) != GCN_OK || load_target(self, request->id) != GCN_OK)
        return GCN_FAILED;
    return self->target ? pipeline_bind(self->pipeline, self->target) : GCN_OK;
}

session *session_open(const session_settings *settings, const char *id, bool optimises) {
    gcn_arena *arena = gcn_arena_create(NULL);
    session *self = GCN_NEW(arena, session, 1);
    *self = (session){
        .settings = *settings, .arena = arena, .is_opening = true, .emitted = {.arena = arena}};
    self->context = gcn_context_create(print_diagnostic, self);
    if (guard(open_pipeline, &(guarded_call){.session = self, .id = id}) != GCN_OK)
        self->target = NULL;
    self->is_opening = false;
    if (!self->target)
        return self;
    for (stage_kind stage = 0; stage < STAGE_COUNT; stage++)
        self->runs[stage] =
            pipeline_has_stage(self->pipeline, stage) && settings->stages >> stage & 1;
    if (!optimises)
        pipeline_drop_optimising_stages(self->pipeline, self->runs);
    self->compares = settings->fallback && pipeline_wants_fallback(self->pipeline);
    return self;
}

void session_close(session *self) {
    pipeline_free(self->pipeline);
    gcn_context_free(self->context);
    gcn_arena_free(self->arena);
}

function_record *session_add_function(session *self, const char *name, const char *place) {
    function_record *record = GCN_NEW(self->arena, function_record, 1);
    record->name = gcn_arena_format(self->arena, "%s", name);
    record->place = place ? gcn_arena_format(self->arena, "%s", place) : NULL;
    record->settings = pipeline_settings_of(self->pipeline, name);
    record->needs_llvms = (self->compares && record->settings->forbids_new_spills) ||
                          (self->settings.expectations != EXPECT_NONE &&
                           pipeline_expects_against_llc(self->pipeline, name));
    record->is_left = record->settings->is_left_to_llvm;
    for (const char *const *pattern = self->settings.left_to_llvm; *pattern; pattern++)
        record->is_left |= name_matches(*pattern, name);
    record->reason = record->is_left ? "it is left to LLVM" : NULL;
    GCN_PUSH(self->arena, &self->functions, record);
    return record;
}

void session_give_up(session *self, function_record *record, const char *reason) {
    const char *name = function_title(self->arena, record->name, record->place);
    record->reason = gcn_arena_format(self->arena, "%.*s", (int)strcspn(reason, "\n"), reason);
    if (self->compares)
        gcn_report(self->context, GCN_WARNING, gcn_nowhere(), "%s falls back to LLVM's code: %s",
                   name, record->reason);
    else
        gcn_report(self->context, GCN_ERROR, gcn_nowhere(), "in function %s: %s", name, reason);
}

static void keep_step(gcn_function *fn, uint32_t index, const char *pass, void *data) {
    (void)index;
    const guarded_call *request = data;
    gcn_arena *arena = request->session->arena;
    GCN_PUSH(arena, &request->record->steps,
             (step){gcn_arena_format(arena, "%s", pass), gcn_function_fork(fn)});
}

static void keep_remarks(session *self, function_record *record, const gcn_function *fn,
                         uint32_t first) {
    const gcn_diagnostic *messages = NULL;
    for (uint32_t i = first, count = gcn_function_messages(fn, &messages); i < count; i++)
        if (messages[i].severity == GCN_REMARK)
            GCN_PUSH(self->arena, &record->remarks,
                     gcn_arena_format(self->arena, "%s", messages[i].message));
}

static gcn_status run_stage(void *data) {
    guarded_call *request = data;
    session *self = request->session;
    function_record *record = request->record;
    const char *failure = NULL;
    const gcn_diagnostic *messages = NULL;
    const uint32_t old_messages = gcn_function_messages(request->fn, &messages);
    const stage_options options = {.jobs = self->settings.jobs,
                                   .run_flags = self->settings.check ? GCN_RUN_CHECK : 0,
                                   .extra_state = request->extra_state,
                                   .failures = self->compares ? &failure : NULL,
                                   .asked_waves = &record->asked_waves,
                                   .place = record->place,
                                   .after_pass = self->settings.keeps_steps ? keep_step : NULL,
                                   .data = request};
    record->steps.count = 0;
    const gcn_status status =
        pipeline_run_stage(self->pipeline, request->stage, request->module, &options);
    if (self->settings.keeps_steps)
        keep_remarks(self, record, request->fn, old_messages);
    if (failure)
        session_give_up(self, record, failure);
    return failure ? GCN_FAILED : status;
}

gcn_status session_run_stage(session *self, function_record *record, stage_kind stage,
                             gcn_module *module, uint32_t extra_state) {
    const gcn_status status =
        guard(run_stage, &(guarded_call){.session = self,
                                         .record = record,
                                         .stage = stage,
                                         .extra_state = extra_state,
                                         .module = module,
                                         .fn = gcn_module_function(module, 0)});
    if (status != GCN_OK && !record->reason)
        record->reason = "a stage has failed";
    return status;
}

static gcn_status measure(void *data) {
    guarded_call *request = data;
    gcn_function_set_state(request->fn, stage_entry_state(request->stage));
    request->node = call_graph_measure(&request->session->emitted, request->fn);
    return GCN_OK;
}

call_node *session_measure(session *self, gcn_function *fn, stage_kind at) {
    guarded_call request = {.session = self, .stage = at, .fn = fn};
    guard(measure, &request);
    return request.node;
}

call_node *session_choose(session *self, function_record *record) {
    if (!record->reason && self->compares && record->ours && record->llvms)
        record->reason =
            fallback_reason(self->arena, &(rivals){.ours = record->ours,
                                                   .llvms = record->llvms,
                                                   .settings = record->settings,
                                                   .asked_waves = record->asked_waves,
                                                   .awaits_callers = !record->ours->is_entry,
                                                   .has_won = record->has_won});
    call_node *chosen = record->reason ? record->llvms : record->ours;
    if (chosen)
        call_graph_add(&self->emitted, chosen);
    return chosen;
}

static const call_node *emitted_node(const session *self, const char *name) {
    return name_map_get(&self->emitted.by_name, name, strlen(name));
}

static final_code emitted_code(session *self, gcn_module *module) {
    const uint32_t count = gcn_module_num_functions(module);
    gcn_usage *usage = GCN_NEW(self->arena, gcn_usage, count);
    for (uint32_t i = 0; i < count; i++) {
        gcn_function *fn = gcn_module_function(module, i);
        const call_node *node = emitted_node(self, gcn_function_name(fn));
        gcn_function_set_state(fn, stage_entry_state(STAGE_PRE_EMIT));
        usage[i] = node ? node->usage : *gcn_usage_of(fn);
    }
    return (final_code){module, usage};
}

/* The module has some of the session's functions, in their order. */
static final_code llvms_code(session *self, gcn_module *module) {
    const uint32_t count = module ? gcn_module_num_functions(module) : 0;
    gcn_usage *usage = GCN_NEW(self->arena, gcn_usage, count);
    function_record **next = self->functions.items;
    for (uint32_t i = 0; i < count; i++) {
        gcn_function *fn = gcn_module_function(module, i);
        while (strcmp((*next)->name, gcn_function_name(fn)) != 0)
            next++;
        gcn_function_set_state(fn, stage_entry_state(STAGE_PRE_EMIT));
        usage[i] = (*next)->llvms->usage;
    }
    return (final_code){module, usage};
}

static gcn_status check_expectations(void *data) {
    guarded_call *request = data;
    session *self = request->session;
    return pipeline_check_expectations(self->pipeline, emitted_code(self, request->module),
                                       llvms_code(self, request->llvms),
                                       self->settings.expectations == EXPECT_ALL);
}

void session_check_expectations(session *self, gcn_module *emitted, gcn_module *llvms) {
    gcn_module *empty = gcn_module_create(self->context, self->target, LLVM_VERSION_MAJOR);
    guard(check_expectations,
          &(guarded_call){.session = self, .module = emitted ? emitted : empty, .llvms = llvms});
    gcn_module_free(empty);
}
