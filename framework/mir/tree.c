/* Building YAML trees and taking typed values from them. */
#include "mir/tree.h"

#include <inttypes.h>
#include <strings.h>

tree_node *tree_new(gcn_arena *arena, tree_kind kind, const char *key) {
    tree_node *node = GCN_NEW(arena, tree_node, 1);
    node->kind = (uint8_t)kind;
    node->key = key;
    node->text = "";
    return node;
}

tree_node *tree_add(tree_node *parent, tree_node *child) {
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    return child;
}

tree_node *tree_add_copy(gcn_arena *arena, tree_node *parent, const tree_node *original) {
    tree_node *copy = gcn_arena_copy(arena, original, 1, sizeof *original);
    copy->next = NULL;
    return tree_add(parent, copy);
}

tree_node *tree_add_scalar(gcn_arena *arena, tree_node *parent, const char *key, const char *text,
                           bool quoted) {
    tree_node *node = tree_new(arena, TREE_SCALAR, key);
    node->text = text;
    node->quoted = quoted;
    return tree_add(parent, node);
}

tree_node *tree_first(const tree_node *parent) {
    return parent ? parent->first : NULL;
}

tree_node *tree_find(const tree_node *mapping, const char *key) {
    if (!mapping || mapping->kind != TREE_MAPPING)
        return NULL;
    for (tree_node *child = mapping->first; child; child = child->next)
        if (child->key[0] == key[0] && strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

const char *tree_text(const tree_node *mapping, const char *key) {
    const tree_node *value = tree_find(mapping, key);
    return value ? value->text : "";
}

static void fail_type(scanner *scan, const tree_node *node, const char *wanted) {
    if (node->key)
        scan_fail(scan, tree_place(scan, node), "'%s' takes %s", node->key, wanted);
    else
        scan_fail(scan, tree_place(scan, node), "expected %s", wanted);
}

tree_node *tree_children(scanner *scan, const tree_node *node, tree_kind kind) {
    if (!node || tree_is_null(node))
        return NULL;
    if (node->kind == kind)
        return node->first;
    fail_type(scan, node, kind == TREE_MAPPING ? "keys and values" : "a list");
    return NULL;
}

bool tree_bool(scanner *scan, const tree_node *node) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "n", "y", "off", "on"};
    if (!node)
        return false;
    for (size_t i = 0; i < GCN_COUNT_OF(spellings); i++)
        if (strcasecmp(node->text, spellings[i]) == 0)
            return i % 2 == 1;
    fail_type(scan, node, "true or false");
    return false;
}

uint64_t tree_number(scanner *scan, const tree_node *node, uint64_t limit) {
    if (!node)
        return 0;
    uint64_t value = 0;
    const char *end = after_number(node->text, true, &value);
    if (end && !*end && value <= limit)
        return value;
    fail_type(scan, node, gcn_arena_format(scan->arena, "a number from 0 to %" PRIu64, limit));
    return 0;
}

const tree_node *tree_require(scanner *scan, const tree_node *mapping, const char *key) {
    const tree_node *value = tree_find(mapping, key);
    if (!value)
        scan_fail(scan, tree_place(scan, mapping), "the key '%s' is missing", key);
    return value;
}
