/* Follows chains of `getelementptr`. What is not spelt as LLVM prints it ends a chain. */
#include "mir/ir_pointers.h"

enum { LONGEST_CHAIN = 32, LARGEST_STEP = 1 << 24 /* so that no sum wraps a 32-bit pointer */ };

/* In "(ptr noalias captures(none) %in, i32 %n)", `in`. */
static void index_parameters(ir_pointers *self, gcn_arena *arena) {
    const char *end = slice_end(self->parameters), *noalias = NULL, *readonly = NULL;
    for (const char *at = self->parameters.text + 1; at && at < end; at = after_group(at)) {
        if (*at == ',')
            noalias = readonly = NULL;
        else if (at[-1] == ' ' && slice_is(word_at(at), "noalias"))
            noalias = at;
        else if (at[-1] == ' ' && slice_is(word_at(at), "readonly"))
            readonly = at;
        if (*at != '%' || !noalias || at[-1] != ' ' || !word_at(at + 1).length)
            continue;
        name_map_put(&self->lines, arena, at + 1, word_at(at + 1).length, noalias);
        if (readonly)
            name_map_put(&self->read_only, arena, at + 1, word_at(at + 1).length, readonly);
    }
}

/* A flat pointer may lead to LDS too. */
static uint32_t count_lds_pointers(slice line) {
    uint32_t count = 0;
    for (const char *at = line.text + 1; at < slice_end(line); at++) {
        const char *rest = is_word_char(at[-1]) ? NULL : after_prefix(at, "ptr ");
        count += rest && (!after_prefix(rest, "addrspace(") || after_prefix(rest, "addrspace(3)"));
    }
    return count;
}

static void index_pairs(ir_pointers *self, gcn_arena *arena, slice line) {
    const char *scopes = "!alias.scope";
    if (!memmem(line.text, line.length, scopes, strlen(scopes)) || count_lds_pointers(line) < 2)
        return;
    for (const char *at = line.text; at < slice_end(line); at++)
        if (*at == '%' && word_at(at + 1).length)
            name_map_put(&self->paired, arena, at + 1, word_at(at + 1).length, at);
}

static void index_lines(ir_pointers *self, gcn_arena *arena) {
    const char *end = slice_end(self->body);
    for (const char *at = self->body.text; at < end; at = next_line(at, end)) {
        index_pairs(self, arena, slice_between(at, next_line(at, end)));
        at = skip_spaces(at);
        if (*at != '%')
            continue;
        slice name = word_at(at + 1);
        const char *value = after_prefix(slice_end(name), " = ");
        if (value && (after_prefix(value, "getelementptr ") || after_prefix(value, "alloca ")))
            name_map_put(&self->lines, arena, name.text, name.length, value);
    }
}

/* One `getelementptr FLAG... TYPE, ptr [addrspace(N)] %POINTER, INDEX...`. */
typedef struct step {
    slice pointer; /* empty if it is not a local value */
    bool is_constant;
    int64_t bytes;
} step;

/* LLVM folds constant indices into one count of bytes. */
static bool read_bytes(const char *at, int64_t *bytes) {
    uint64_t size = 0;
    if (!after_prefix(at, ", i32 ") && !after_prefix(at, ", i64 "))
        return false;
    at += strlen(", i32 ");
    const char *end = after_number(at + (*at == '-'), false, &size);
    if (!end || size > LARGEST_STEP || (*end != '\n' && !after_prefix(end, ", !")))
        return false;
    *bytes = *at == '-' ? -(int64_t)size : (int64_t)size;
    return true;
}

static step read_step(const char *at) {
    step read = {0};
    while (at && *at != ',' && *at != '\n' && *at)
        at = after_group(at);
    const char *operand = at ? after_prefix(at, ", ptr ") : NULL;
    if (operand && after_prefix(operand, "addrspace("))
        operand = after_group(operand + strlen("addrspace"));
    if (!operand || *(operand = skip_spaces(operand)) != '%')
        return read;
    read.pointer = word_at(operand + 1);
    read.is_constant =
        after_prefix(at - strlen(" i8"), " i8") && read_bytes(slice_end(read.pointer), &read.bytes);
    return read;
}

pointer_origin ir_pointer_origin(ir_pointers *self, gcn_arena *arena, slice name) {
    if (!self->is_indexed && self->body.length) {
        index_parameters(self, arena);
        index_lines(self, arena);
    }
    self->is_indexed = true;
    pointer_origin origin = {.anchor = name,
                             .is_paired = name_map_get(&self->paired, name.text, name.length)};
    bool is_constant = true;
    for (uint32_t i = 0; i < LONGEST_CHAIN && name.length; i++) {
        const char *value = name_map_get(&self->lines, name.text, name.length);
        origin.is_alloca = value && after_prefix(value, "alloca ");
        if (origin.is_alloca || (value && after_prefix(value, "noalias")))
            origin.object = name;
        origin.is_read_only = name_map_get(&self->read_only, name.text, name.length);
        if (!value || origin.object.text)
            break;
        step back = read_step(value);
        name = back.pointer;
        is_constant &= back.is_constant && name.length;
        if (is_constant) {
            origin.anchor = name;
            origin.offset += back.bytes;
        }
    }
    return origin;
}
