/* Reading machineFunctionInfo by its schema. Keys that it lacks stay in the tree. */
#include "mir/reader.h"

#include "ir/info.h"

static void refuse(reader *self, const info_key *key, const tree_node *value, const char *wanted) {
    if (wanted)
        scan_fail(&self->scan, tree_place(&self->scan, value), "'%s' takes %s, not '%s'", key->name,
                  wanted, value->text);
}

static gcn_span read_reg(reader *self, const info_key *key, const tree_node *value) {
    gcn_span reg = read_physical_value(self, value);
    refuse(self, key, value, info_check_reg(self->fn, key, reg, self->scratch));
    return reg;
}

static info_value read_reg_list(reader *self, const info_key *key, const tree_node *list) {
    GCN_VECTOR(gcn_span) regs = {0};
    for (const tree_node *value = tree_children(&self->scan, list, TREE_SEQUENCE); value;
         value = value->next)
        GCN_PUSH(self->scan.arena, &regs, read_reg(self, key, value));
    return (info_value){.present = true, .regs = regs.items, .num_regs = regs.count};
}

/* llc prints the object's id, but reads the number as a position in the list of objects. They
 * differ when ids have gaps, and then the position is tried too. */
static int64_t read_frame_index(reader *self, const info_key *key, const tree_node *value) {
    bool fixed = false;
    uint64_t number = 0;
    const char *end = after_frame_name(value->text, &fixed, &number);
    const uint32_t named = end ? find_frame_object(self, fixed, number) : GCN_NONE;
    if (named != GCN_NONE)
        return named;
    uint64_t position = 0;
    for (uint32_t id = 0; end && id < gcn_function_num_frame_objects(self->fn); id++) {
        bool is_fixed = gcn_function_frame_object(self->fn, id)->flags & GCN_FRAME_FIXED;
        if (is_fixed == fixed && position++ == number)
            return id;
    }
    refuse(self, key, value, "a stack object that exists");
    return GCN_NONE;
}

static info_value read_value(reader *self, const info_key *key, const tree_node *value) {
    int64_t number = 0;
    switch (key->type) {
    case INFO_REG:
        return (info_value){.present = true, .reg = read_reg(self, key, value)};
    case INFO_REG_LIST:
        return read_reg_list(self, key, value);
    case INFO_FRAME:
        return (info_value){.present = true, .number = read_frame_index(self, key, value)};
    case INFO_BOOL:
        return (info_value){.present = true, .number = tree_bool(&self->scan, value)};
    default:
        number = (int64_t)tree_number(&self->scan, value,
                                      key->type == INFO_SIZE ? INT64_MAX : UINT32_MAX);
        refuse(self, key, value, info_check_number(self->fn, key, number));
        return (info_value){.present = true, .number = number};
    }
}

/* The node at a dotted path, or NULL; `*parent` is the mapping that would hold it. */
static const tree_node *find_path(reader *self, const char *path, const tree_node **parent) {
    const char *dot = strchrnul(path, '.');
    slice name = slice_between(path, dot);
    const tree_node *child = tree_children(&self->scan, *parent, TREE_MAPPING);
    while (child && !slice_is(name, child->key))
        child = child->next;
    if (!*dot)
        return child;
    *parent = child;
    return find_path(self, dot + 1, parent);
}

static void check_argument(reader *self, const tree_node *entry) {
    if (entry && !tree_find(entry, "reg") == !tree_find(entry, "offset"))
        scan_fail(&self->scan, tree_place(&self->scan, entry),
                  "'%s' takes either 'reg' or 'offset'", entry->key);
}

void read_info(reader *self) {
    const tree_node *root = tree_find(self->document->keys, "machineFunctionInfo");
    if (!root)
        return;
    gcn_info *info = info_edit(self->fn);
    for (uint32_t i = 0; i < info_num_keys && !self->scan.failed; i++) {
        const tree_node *parent = root;
        const tree_node *value = find_path(self, info_keys[i].name, &parent);
        if (info_keys[i].role == INFO_ARGUMENT_REG)
            check_argument(self, parent);
        if (value)
            info->values[i] = read_value(self, &info_keys[i], value);
    }
}
