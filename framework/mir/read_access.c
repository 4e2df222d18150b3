/* Reading a memory operand. Its text is kept, and what tells accesses apart is picked out:
 *
 *     (FLAG... load|store [SCOPE] [ORDERING] (TYPE) [from|into|on BASE [+ N]] [, DETAIL]...) */
#include "mir/ir_section.h"
#include "mir/reader.h"

typedef GCN_VECTOR(gcn_alias_scope) scope_list;

static const struct {
    const char *word;
    uint32_t flags;
} access_words[] = {
    {"load", GCN_ACCESS_LOAD},
    {"store", GCN_ACCESS_STORE},
    {"volatile", GCN_ACCESS_VOLATILE},
    {"invariant", GCN_ACCESS_INVARIANT},
    {"dereferenceable", GCN_ACCESS_DEREFERENCEABLE},
    {"\"amdgpu-noclobber\"", GCN_ACCESS_NO_CLOBBER},
    {"monotonic", GCN_ACCESS_ORDERED},
    {"acquire", GCN_ACCESS_ORDERED},
    {"release", GCN_ACCESS_ORDERED},
    {"acq_rel", GCN_ACCESS_ORDERED},
    {"seq_cst", GCN_ACCESS_ORDERED},
};

static uint64_t pointer_bits(uint64_t space) {
    static const uint16_t bits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
    return space < GCN_COUNT_OF(bits) ? bits[space] : 64;
}

static const char *after_element_type(const char *at, uint64_t *bits) {
    uint64_t number = 0;
    const char *end = *at && strchr("sifp", *at) ? after_number(at + 1, false, &number) : NULL;
    *bits = *at == 'p' ? pointer_bits(number) : number;
    return number <= UINT32_MAX ? end : NULL;
}

const char *after_type(const char *at, uint64_t *bits) {
    if (*at != '<')
        return after_element_type(at, bits);
    uint64_t count = 0;
    at = after_number(skip_spaces(at + 1), false, &count);
    at = at && count <= UINT32_MAX ? after_prefix(skip_spaces(at), "x") : NULL;
    at = at ? after_element_type(skip_spaces(at), bits) : NULL;
    *bits *= count;
    return at ? after_prefix(skip_spaces(at), ">") : NULL;
}

void read_local_metadata(reader *self) {
    const tree_node *list = tree_find(self->document->keys, "machineMetadataNodes");
    for (const tree_node *node = tree_children(&self->scan, list, TREE_SEQUENCE); node;
         node = node->next) {
        uint64_t number = 0;
        slice text = metadata_definition(node->text, &number);
        if (text.text && number <= MIR_NUMBER_LIMIT)
            metadata_put(&self->local_metadata, self->scratch, (uint32_t)number, text.text);
    }
}

/* The elements of node !N = [distinct] !{...}, or NULL. */
static const char *node_elements(const reader *self, uint64_t number) {
    const char *text = metadata_get(&self->local_metadata, number);
    text = text ? text : metadata_get(&self->fn->module->metadata, number);
    if (text && after_prefix(text, "distinct"))
        text = skip_spaces(after_prefix(text, "distinct"));
    return text ? after_prefix(text, "!{") : NULL;
}

static const char *after_node_name(const char *at, uint64_t *number) {
    at = after_prefix(skip_spaces(at), "!");
    at = at ? after_number(at, false, number) : NULL;
    return at && *number <= MIR_NUMBER_LIMIT ? skip_spaces(at) : NULL;
}

/* A scope is !{itself or its name, its domain, ...}. */
static bool find_domain(const reader *self, uint64_t scope, uint64_t *domain) {
    const char *at = node_elements(self, scope);
    while (at && *at != ',' && *at != '}')
        at = after_group(at);
    return at && *at == ',' && after_node_name(at + 1, domain);
}

/* A domain is !{itself, its name} or !{its name}; the one that LDS lowering makes is !{itself}. */
static bool has_name(const reader *self, uint64_t domain) {
    const char *at = node_elements(self, domain);
    uint64_t itself = 0;
    at = at ? after_node_name(at, &itself) : NULL;
    return !at || *at != '}';
}

/* LDS lowering gives a variable's scope to every instruction that uses its address, and so to both
 * ends of a memcpy. What it says of the other end is false. */
static bool has_lds_scope(const reader *self, const gcn_alias_scope *scopes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!has_name(self, scopes[i].domain))
            return true;
    return false;
}

static void drop_lds_scopes(const reader *self, gcn_access *access) {
    if (has_lds_scope(self, access->scopes, access->num_scopes) ||
        has_lds_scope(self, access->noalias, access->num_noalias))
        access->num_scopes = access->num_noalias = 0;
}

/* A list with a gap would claim too much, so one that cannot be resolved counts as empty. */
static scope_list resolve_scopes(reader *self, uint64_t number) {
    scope_list list = {0};
    for (const char *at = node_elements(self, number); at; at = after_prefix(at, ",")) {
        uint64_t scope = 0;
        uint64_t domain = 0;
        at = after_node_name(at, &scope);
        if (!at || !find_domain(self, scope, &domain))
            return (scope_list){0};
        GCN_PUSH(self->scan.arena, &list, (gcn_alias_scope){(uint32_t)scope, (uint32_t)domain});
    }
    return list;
}

static uint32_t read_scopes(reader *self, const char *at, const gcn_alias_scope **scopes) {
    uint64_t number = 0;
    const char *end = after_node_name(at, &number);
    if (!end)
        return 0;
    scope_list *list = name_map_get(&self->scope_lists, at, (size_t)(end - at));
    if (!list) {
        list = GCN_NEW(self->scratch, scope_list, 1);
        *list = resolve_scopes(self, number);
        name_map_put(&self->scope_lists, self->scratch, at, (size_t)(end - at), list);
    }
    *scopes = list->items;
    return list->count;
}

/* All up to the next blank or comma outside quotes and brackets. The operand's own are balanced. */
static slice token_at(const char *at, const char *end) {
    const char *stop = at;
    while (stop && stop < end && *stop != ' ' && *stop != '\t' && *stop != ',')
        stop = after_group(stop);
    return slice_between(at, stop && stop < end ? stop : end);
}

static const gcn_symbol *local_value(reader *self, slice name) {
    return symbol_spelt(
        self, slice_of(gcn_arena_format(self->scratch, "%%ir.%.*s", (int)name.length, name.text)));
}

/* Restates an access to "%ir.NAME" from where that pointer comes. */
static void trace_pointer(reader *self, gcn_access *access) {
    const char *name = access->pointer ? after_prefix(access->pointer->text, "%ir.") : NULL;
    if (!name)
        return;
    pointer_origin origin = ir_pointer_origin(&self->pointers, self->scratch, slice_of(name));
    if (origin.is_paired)
        drop_lds_scopes(self, access);
    if (origin.object.text)
        access->object = local_value(self, origin.object);
    if (origin.is_read_only)
        access->flags |= GCN_ACCESS_READ_ONLY;
    if (origin.is_alloca)
        access->variable = slice_copy(self->scan.arena, origin.object);
    if (origin.anchor.text != name)
        access->pointer = local_value(self, origin.anchor);
    access->offset = (int64_t)((uint64_t)access->offset + (uint64_t)origin.offset);
}

/* Returns what follows the base and its offset. */
static const char *read_base(reader *self, gcn_access *access, const char *at, const char *end) {
    slice base = token_at(at, end);
    if (slice_is(base, "call-entry") || slice_is(base, "custom"))
        base = slice_between(at, slice_end(token_at(skip_spaces(slice_end(base)), end)));
    const char *rest = skip_spaces(slice_end(base));
    bool fixed = false;
    uint64_t number = 0;
    const char *name_end = after_frame_name(at, &fixed, &number);
    access->frame = name_end ? find_frame_object(self, fixed, number) : GCN_NONE;
    if (name_end && access->frame == GCN_NONE)
        scan_fail(&self->scan, at, "there is no stack object %.*s", SLICE_ARGS(base));
    if (name_end || slice_is(base, "stack"))
        access->space = GCN_SPACE_PRIVATE;
    if (slice_is(base, "constant-pool") || slice_is(base, "got") || slice_is(base, "jump-table"))
        access->space = GCN_SPACE_CONSTANT;
    if (!name_end && !slice_is(base, "unknown-address"))
        access->pointer = symbol_spelt(self, base);

    const char *offset_end =
        *rest == '+' || *rest == '-' ? after_number(skip_spaces(rest + 1), false, &number) : NULL;
    if (offset_end)
        access->offset = (int64_t)(*rest == '-' ? 0 - number : number);
    return offset_end ? offset_end : rest;
}

static void read_head_token(gcn_access *access, slice token) {
    uint64_t bits = 0;
    if (token.text[0] == '(' && after_type(skip_spaces(token.text + 1), &bits))
        access->bytes = bits / 8 + (bits % 8 != 0);
    if (is_digit(token.text[0]))
        after_number(token.text, false, &access->bytes);
    for (size_t i = 0; i < GCN_COUNT_OF(access_words); i++)
        if (token.text[0] == access_words[i].word[0] && slice_is(token, access_words[i].word))
            access->flags |= access_words[i].flags;
}

static void read_detail(reader *self, gcn_access *access, slice key, const char *value) {
    uint64_t space = 0;
    if (slice_is(key, "addrspace") && after_number(value, false, &space))
        access->space = (uint32_t)space;
    else if (slice_is(key, "!alias.scope"))
        access->num_scopes = read_scopes(self, value, &access->scopes);
    else if (slice_is(key, "!noalias"))
        access->num_noalias = read_scopes(self, value, &access->noalias);
}

static const gcn_access *parse_access(reader *self, slice text) {
    gcn_access *access =
        &(gcn_access){.text = slice_copy(self->scan.arena, text), .frame = GCN_NONE};
    const char *end = slice_end(text);
    bool in_details = false;
    for (const char *at = skip_spaces(text.text); at < end; at = skip_spaces(at)) {
        if (*at == ',') {
            in_details = true;
            at++;
            continue;
        }
        slice token = token_at(at, end);
        if (!in_details && is_letter(*at) && slice_end(word_at(at))[0] == '(' &&
            !slice_is(word_at(at), "syncscope"))
            token = word_at(at);
        at = skip_spaces(slice_end(token));
        if (in_details)
            read_detail(self, access, token, at);
        else if (slice_is(token, "from") || slice_is(token, "into") || slice_is(token, "on"))
            at = read_base(self, access, at, end);
        else
            read_head_token(access, token);
    }
    if (!(access->flags & (GCN_ACCESS_LOAD | GCN_ACCESS_STORE)))
        scan_fail(&self->scan, text.text, "a memory operand must be a 'load' or a 'store'");
    if (access->space != GCN_SPACE_LOCAL)
        drop_lds_scopes(self, access);
    trace_pointer(self, access);
    return gcn_access_create(self->fn, access);
}

const gcn_access *read_access(reader *self) {
    scanner *scan = &self->scan;
    const char *end = *scan->at == '(' ? after_group(scan->at) : NULL;
    if (!end || end[-1] != ')') {
        scan_fail_expecting(scan, "a memory operand in parentheses");
        return NULL;
    }
    slice text = slice_between(scan->at + 1, end - 1);
    const gcn_access *access = name_map_get(&self->known_accesses, text.text, text.length);
    if (!access) {
        access = parse_access(self, text);
        name_map_put(&self->known_accesses, self->scratch, text.text, text.length, access);
    }
    scan_move(scan, end);
    return access;
}
