/* A function's identity: its name, target, calling convention, attributes and state. */
#include "ir/function.h"

#include <gcnpipe/host.h>
#include <gcnpipe/info.h>

#include <string.h>

static const char *const entry_conventions[] = {
    "amdgpu_kernel", "spir_kernel", "amdgpu_vs", "amdgpu_gs", "amdgpu_ps",
    "amdgpu_cs",     "amdgpu_hs",   "amdgpu_es", "amdgpu_ls",
};

const char *ir_keep_string(gcn_function *fn, const char *text) {
    return gcn_arena_string(fn->arena, text, strlen(text));
}

gcn_function *ir_create_function(gcn_module *module, const char *name) {
    gcn_arena *arena = gcn_arena_create(module->arena);
    gcn_arena *private = gcn_arena_create(arena);
    gcn_function *fn = GCN_NEW(private, gcn_function, 1);
    *fn = (gcn_function){.module = module,
                         .root = fn,
                         .convention = "",
                         .offset = GCN_NONE,
                         .arena = arena,
                         .private = private};
    fn->name = ir_keep_string(fn, name);
    uint32_t *owners = GCN_NEW(private, uint32_t, GCN_UNIT_LIMIT);
    for (uint32_t unit = 0; unit < GCN_UNIT_LIMIT; unit++)
        owners[unit] = GCN_NONE;
    fn->body.piece_owners = (gcn_id_vector){owners, GCN_UNIT_LIMIT, GCN_UNIT_LIMIT};
    return fn;
}

const char *gcn_function_name(const gcn_function *fn) {
    return fn->name;
}

const gcn_target *gcn_function_target(const gcn_function *fn) {
    return fn->module->target;
}

gcn_context *gcn_function_context(const gcn_function *fn) {
    return fn->module->context;
}

uint32_t gcn_function_llvm_version(const gcn_function *fn) {
    return fn->module->llvm_version;
}

gcn_arena *gcn_function_arena(gcn_function *fn) {
    return fn->arena;
}

uint64_t gcn_function_revision(const gcn_function *fn) {
    return fn->revision;
}

uint32_t gcn_function_state(const gcn_function *fn) {
    return fn->body.state;
}

void gcn_function_set_state(gcn_function *fn, uint32_t state) {
    fn->revision += state != fn->body.state;
    fn->body.state = state;
}

const char *gcn_function_convention(const gcn_function *fn) {
    return fn->convention;
}

void gcn_function_set_convention(gcn_function *fn, const char *convention) {
    fn->convention = ir_keep_string(fn, convention);
    fn->revision++;
}

bool gcn_function_is_entry(const gcn_function *fn) {
    for (size_t i = 0; i < GCN_COUNT_OF(entry_conventions); i++)
        if (!strcmp(fn->convention, entry_conventions[i]))
            return true;
    return gcn_info_int(fn, "isEntryFunction") != 0;
}

const char *gcn_function_attribute(const gcn_function *fn, const char *name) {
    for (uint32_t i = fn->attributes.count; i--;) /* the last one set wins */
        if (!strcmp(fn->attributes.items[i].name, name))
            return fn->attributes.items[i].value;
    return NULL;
}

void gcn_function_set_attribute(gcn_function *fn, const char *name, const char *value) {
    ir_attribute attribute = {ir_keep_string(fn, name), ir_keep_string(fn, value ? value : "")};
    GCN_PUSH(fn->arena, &fn->attributes, attribute);
    fn->revision++;
}

const char *gcn_function_metadata(const gcn_function *fn, uint32_t number) {
    return metadata_get(&fn->module->metadata, number);
}
