/* Matches   - { id: 7, class: vgpr_32, preferred-register: '', flags: [  ] }   and no more. */
#include "mir/register_line.h"

/* What follows ", KEY", where llc may have broken the line; NULL if `at` is. */
static const char *after_field(const char *at, const char *key) {
    at = at ? after_prefix(at, ", ") : NULL;
    if (at && *at == '\n')
        at = after_prefix(at + 1, "      ");
    return at ? after_prefix(at, key) : NULL;
}

static const char *take_name(const char *at, slice *name) {
    if (!at)
        return NULL;
    *name = name_at(at);
    return slice_end(*name);
}

register_line register_line_parse(const char *at) {
    register_line line = {0};
    const char *start = at;
    at = take_name(after_prefix(at, "  - { id: "), &line.id);
    at = take_name(after_field(at, "class: "), &line.reg_class);
    at = after_field(at, "preferred-register: '");
    if (!at)
        return line;
    line.preferred = slice_between(at, slice_end(name_at(at + (*at == '%'))));
    at = after_prefix(slice_end(line.preferred), "'");

    const char *flags = after_field(at, "flags: [ ");
    if (flags) {
        const char *after_flag = after_prefix(flags, "WWM_REG");
        line.has_flags = true;
        line.whole_wave = after_flag != NULL;
        at = after_prefix(after_flag ? after_flag : flags, " ]");
    }
    at = at ? after_prefix(at, " }\n") : NULL;
    if (at)
        line.text = slice_between(start, at);
    return line;
}

tree_node *register_line_tree(gcn_arena *arena, const register_line *line) {
    tree_node *entry = tree_new(arena, TREE_MAPPING, NULL);
    tree_add_scalar(arena, entry, "id", slice_copy(arena, line->id), false);
    tree_add_scalar(arena, entry, "class", slice_copy(arena, line->reg_class), false);
    tree_add_scalar(arena, entry, "preferred-register", slice_copy(arena, line->preferred), true);
    if (line->has_flags) {
        tree_node *flags = tree_add(entry, tree_new(arena, TREE_SEQUENCE, "flags"));
        if (line->whole_wave)
            tree_add_scalar(arena, flags, NULL, "WWM_REG", false);
    }
    return entry;
}
