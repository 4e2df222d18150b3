/* YAML as a tree: read with libyaml, and written in the layout of LLVM's own writer. */
#ifndef GCN_MIR_TREE_H
#define GCN_MIR_TREE_H

#include "mir/scanner.h"
#include "support/text.h"

#include <stdio.h>

enum { TREE_DEPTH_LIMIT = 32, TREE_KEY_LIMIT = 256 };

typedef enum tree_kind {
    TREE_SCALAR,
    TREE_SEQUENCE,
    TREE_MAPPING,
    TREE_LINES /* entries of a sequence as finished text, without a NUL */
} tree_kind;

typedef struct tree_node {
    uint8_t kind; /* tree_kind */
    bool flow;    /* in brackets or braces */
    bool quoted;  /* a scalar that is a string, whatever it looks like */
    union {
        uint32_t offset; /* in the source */
        uint32_t length; /* of TREE_LINES */
    };
    const char *key;        /* in a mapping */
    const char *text;       /* a scalar's; else "" */
    struct tree_node *next; /* its sibling */
    struct tree_node *first, *last;
} tree_node;

tree_node *tree_new(gcn_arena *arena, tree_kind kind, const char *key);
/* These return the child. `tree_add_copy` shares the children of `original`. */
tree_node *tree_add(tree_node *parent, tree_node *child);
tree_node *tree_add_copy(gcn_arena *arena, tree_node *parent, const tree_node *original);
tree_node *tree_add_scalar(gcn_arena *arena, tree_node *parent, const char *key, const char *text,
                           bool quoted);

/* These accept NULL for the parent. */
tree_node *tree_first(const tree_node *parent);
tree_node *tree_find(const tree_node *mapping, const char *key);  /* or NULL */
const char *tree_text(const tree_node *mapping, const char *key); /* or "" */

/* A key with nothing after it. */
static inline bool tree_is_null(const tree_node *node) {
    return node->kind == TREE_SCALAR && !node->quoted && !*node->text;
}

/* Adds the keys of the YAML mapping in `lines`, a part of the scanner's source, to `mapping`. */
void tree_read(scanner *scan, slice lines, tree_node *mapping);

/* Where a node is in the source, for messages. */
static inline const char *tree_place(const scanner *scan, const tree_node *node) {
    return scan->source->text + node->offset;
}

/* Typed values. They fail on a node of another type; NULL reads as empty, false or zero. */
tree_node *tree_children(scanner *scan, const tree_node *node, tree_kind kind);
bool tree_bool(scanner *scan, const tree_node *node);
uint64_t tree_number(scanner *scan, const tree_node *node, uint64_t limit);
/* The value of a key that must be there; else fails and returns NULL. */
const tree_node *tree_require(scanner *scan, const tree_node *mapping, const char *key);

/* Writes the keys of a mapping at the left margin. */
void tree_write(FILE *stream, const tree_node *mapping, gcn_arena *scratch);

#endif
