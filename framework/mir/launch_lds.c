/* LDS comes at launch in two ways: OpenCL passes a pointer to it as an argument, and HIP's
 * `extern __shared__` is a variable of no size.
 *
 *     define amdgpu_kernel void @k(ptr addrspace(3) %tile)
 *     @tile = external addrspace(3) global [0 x float]
 *
 * Where only a callee of `k` names such a variable, LLVM declares @llvm.amdgcn.k.dynlds. Older
 * HIP asks where the static LDS ends, by @llvm.amdgcn.groupstaticsize. */
#include "mir/launch_lds.h"

#include <gcnpipe/occupancy.h>

static bool contains(slice text, const char *part) {
    return text.text && memmem(text.text, text.length, part, strlen(part));
}

enum { TYPE_DEPTH_LIMIT = 64 };

/* A named type, and what is known of its size. */
typedef struct named_type {
    slice definition;
    bool is_visited, is_empty;
} named_type;

static bool takes_empty_type(slice *rest, const name_map *types, uint32_t depth);

static bool is_empty_named_type(slice name, const name_map *types, uint32_t depth) {
    named_type *type = name_map_get(types, name.text, name.length);
    if (type && !type->is_visited) {
        type->is_visited = true;
        type->is_empty = takes_empty_type(&type->definition, types, depth + 1);
    }
    return type && type->is_empty;
}

/* FIELD, ... } */
static bool takes_empty_fields(slice *rest, const name_map *types, uint32_t depth) {
    slice ahead = *rest;
    for (slice token = ir_take_token(&ahead); !slice_is(token, "}");
         ahead = *rest, token = ir_take_token(&ahead)) {
        if (slice_is(token, ","))
            *rest = ahead;
        if (!takes_empty_type(rest, types, depth + 1))
            return false;
    }
    *rest = ahead;
    return true;
}

/* Whether the next type has no size. Only then is all of it taken. */
static bool takes_empty_type(slice *rest, const name_map *types, uint32_t depth) {
    const slice first = ir_take_token(rest);
    if (!first.length || depth > TYPE_DEPTH_LIMIT)
        return false;
    if (*first.text == '%')
        return is_empty_named_type(first, types, depth);
    if (slice_is(first, "{"))
        return takes_empty_fields(rest, types, depth);
    bool is_empty = false;
    if (slice_is(first, "<")) { /* a packed structure, or else a vector */
        is_empty = takes_empty_type(rest, types, depth + 1);
    } else if (slice_is(first, "[")) {
        is_empty = slice_is(ir_take_token(rest), "0") ||
                   (slice_is(ir_take_token(rest), "x") && takes_empty_type(rest, types, depth + 1));
    }
    if (is_empty)
        ir_take_group(rest);
    return is_empty;
}

/* What follows "@NAME =": WORD... addrspace(3) WORD... global TYPE */
static bool is_dynamic_lds(slice line, const name_map *types) {
    bool is_lds = false;
    for (slice token; (token = ir_take_token(&line)).length;) {
        if (slice_is(token, "addrspace") && slice_is(ir_take_token(&line), "("))
            is_lds = slice_is(ir_take_token(&line), "3");
        else if (slice_is(token, "internal") || slice_is(token, "private"))
            return false;
        else if (slice_is(token, "global") || slice_is(token, "constant"))
            return is_lds && takes_empty_type(&line, types, 0);
    }
    return false;
}

/* LLVM prints types before variables, and variables before functions. */
name_map dynamic_lds_variables(slice lines, gcn_arena *arena) {
    name_map types = {0};
    name_map found = {0};
    const char *end = slice_end(lines);
    for (const char *at = lines.text; at < end; at = next_line(at, end)) {
        if (*(at = skip_spaces(at)) != '@' && *at != '%')
            continue;
        slice line = slice_between(at, next_line(at, end));
        const slice name = ir_take_token(&line);
        if (!slice_is(ir_take_token(&line), "="))
            continue;
        if (*at == '@' && is_dynamic_lds(line, &types)) {
            const char *plain = ir_token_name(arena, name);
            name_map_put(&found, arena, plain, strlen(plain), plain);
        } else if (*at == '%' && slice_is(ir_take_token(&line), "type")) {
            named_type *type = GCN_NEW(arena, named_type, 1);
            type->definition = line;
            name_map_put(&types, arena, name.text, name.length, type);
        }
    }
    return found;
}

bool names_dynamic_lds(const ir_function *function, const name_map *variables, gcn_arena *scratch) {
    slice rest = function->body;
    for (slice token; variables->count && (token = ir_take_token(&rest)).length;) {
        const char *name = *token.text == '@' ? ir_token_name(scratch, token) : NULL;
        if (name && name_map_get(variables, name, strlen(name)))
            return true;
    }
    return false;
}

bool has_dynamic_lds_marker(const ir_function *function, const name_map *variables,
                            gcn_arena *scratch) {
    const char *marker = gcn_arena_format(scratch, DYNAMIC_LDS_MARKER, function->name);
    return name_map_get(variables, marker, strlen(marker)) != NULL;
}

static bool asks_for_lds(const gcn_function *fn, const ir_section *section,
                         const name_map *variables, gcn_arena *scratch) {
    const char *name = gcn_function_name(fn);
    const ir_function *source = name_map_get(&section->functions, name, strlen(name));
    return (*source->convention && contains(source->parameters, "addrspace(3)")) ||
           contains(source->body, "@llvm.amdgcn.groupstaticsize(") ||
           has_dynamic_lds_marker(source, variables, scratch) ||
           names_dynamic_lds(source, variables, scratch);
}

/* A callable function is marked if any function is, since any kernel may call it. */
void mark_launch_lds(gcn_module *module, const ir_section *section, slice lines,
                     gcn_arena *scratch) {
    const name_map variables = dynamic_lds_variables(lines, scratch);
    const uint32_t count = gcn_module_num_functions(module);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        gcn_function *fn = gcn_module_function(module, i);
        if (asks_for_lds(fn, section, &variables, scratch)) {
            gcn_function_set_attribute(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH, "");
            any = true;
        }
    }
    for (uint32_t i = 0; any && i < count; i++) {
        gcn_function *fn = gcn_module_function(module, i);
        if (!gcn_function_is_entry(fn))
            gcn_function_set_attribute(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH, "");
    }
}
