/* The dominator tree, by Lengauer and Tarjan's algorithm with path compression. */
#include "analysis/equal.h"

#include <gcnpipe/analysis.h>

/* A reachable block. Nodes are indexed, and refer to each other, by depth-first pre-order. */
typedef struct node {
    uint32_t block, next_edge;
    uint32_t parent;                 /* in the depth-first tree */
    uint32_t semi, dominator;        /* semi-dominator and immediate dominator */
    uint32_t ancestor, best;         /* the forest of finished nodes, and the least semi above */
    uint32_t bucket, next_in_bucket; /* the nodes of which this one is the semi-dominator */
} node;

typedef struct search {
    node *nodes;
    uint32_t count;
    uint32_t *node_of; /* per block, or GCN_NONE */
    uint32_t *path;
} search;

static uint32_t add_node(search *self, uint32_t block, uint32_t parent) {
    uint32_t id = self->count++;
    self->node_of[block] = id;
    self->nodes[id] = (node){.block = block,
                             .parent = parent,
                             .semi = id,
                             .ancestor = GCN_NONE,
                             .best = id,
                             .bucket = GCN_NONE};
    return id;
}

static void number_blocks(search *self, const gcn_function *fn) {
    uint32_t current = add_node(self, 0, GCN_NONE);
    while (current != GCN_NONE) {
        node *at = &self->nodes[current];
        const gcn_block *block = gcn_function_block(fn, at->block);
        if (at->next_edge == block->num_successors) {
            current = at->parent;
            continue;
        }
        uint32_t successor = block->successors[at->next_edge++].block;
        if (self->node_of[successor] == GCN_NONE)
            current = add_node(self, successor, current);
    }
}

/* The node with the least semi-dominator on the forest's path to `start`, its root excepted. */
static uint32_t least_above(search *self, uint32_t start) {
    node *nodes = self->nodes;
    uint32_t length = 0;
    for (uint32_t id = start;
         nodes[id].ancestor != GCN_NONE && nodes[nodes[id].ancestor].ancestor != GCN_NONE;
         id = nodes[id].ancestor)
        self->path[length++] = id;
    while (length) {
        node *below = &nodes[self->path[--length]];
        const node *above = &nodes[below->ancestor];
        if (nodes[above->best].semi < nodes[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return nodes[start].best;
}

static void finish_node(search *self, uint32_t id, gcn_ids predecessors) {
    node *nodes = self->nodes, *at = &nodes[id];
    for (uint32_t i = 0; i < predecessors.count; i++) {
        uint32_t from = self->node_of[predecessors.items[i]];
        uint32_t semi = from == GCN_NONE ? GCN_NONE : nodes[least_above(self, from)].semi;
        if (semi < at->semi)
            at->semi = semi;
    }
    at->next_in_bucket = nodes[at->semi].bucket;
    nodes[at->semi].bucket = id;
    at->ancestor = at->parent;
    for (uint32_t v = nodes[at->parent].bucket; v != GCN_NONE; v = nodes[v].next_in_bucket) {
        uint32_t least = least_above(self, v);
        nodes[v].dominator = nodes[least].semi < nodes[v].semi ? least : at->parent;
    }
    nodes[at->parent].bucket = GCN_NONE;
}

static const uint32_t *find_parents(gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    uint32_t *parent = GCN_NEW(arena, uint32_t, num_blocks);
    const gcn_cfg *cfg = gcn_cfg_of(fn);
    gcn_arena *scratch = gcn_arena_create(arena);
    search self = {.nodes = GCN_NEW(scratch, node, num_blocks),
                   .node_of = GCN_NEW(scratch, uint32_t, num_blocks),
                   .path = GCN_NEW(scratch, uint32_t, num_blocks)};
    for (uint32_t block = 0; block < num_blocks; block++)
        parent[block] = self.node_of[block] = GCN_NONE;
    if (num_blocks)
        number_blocks(&self, fn);
    for (uint32_t id = self.count; id-- > 1;)
        finish_node(&self, id, cfg->predecessors[self.nodes[id].block]);
    for (uint32_t id = 1; id < self.count; id++) {
        node *at = &self.nodes[id];
        if (at->dominator != at->semi)
            at->dominator = self.nodes[at->dominator].dominator;
        parent[at->block] = self.nodes[at->dominator].block;
    }
    gcn_arena_free(scratch);
    return parent;
}

/* Gives each subtree a run of times. An unreachable block dominates itself alone. */
static void time_tree(gcn_function *fn, gcn_dominators *tree, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    const gcn_cfg *cfg = gcn_cfg_of(fn);
    uint32_t *enter = GCN_NEW(arena, uint32_t, num_blocks);
    uint32_t *leave = GCN_NEW(arena, uint32_t, num_blocks);
    uint32_t *descendants = GCN_NEW(arena, uint32_t, num_blocks);
    for (uint32_t i = cfg->order.count; i-- > 1;) {
        uint32_t block = cfg->order.items[i];
        descendants[tree->parent[block]] += descendants[block] + 1;
    }
    for (uint32_t i = 1; i < cfg->order.count; i++) {
        uint32_t block = cfg->order.items[i], parent = tree->parent[block];
        enter[block] = leave[block] = leave[parent] + 1;
        leave[parent] += descendants[block] + 1;
    }
    for (uint32_t block = 0; block < num_blocks; block++)
        if (cfg->position[block] == GCN_NONE)
            enter[block] = leave[block] = num_blocks + block;
    tree->enter = enter;
    tree->leave = leave;
}

static const void *compute_dominators(gcn_function *fn, gcn_arena *arena) {
    gcn_dominators *tree = GCN_NEW(arena, gcn_dominators, 1);
    tree->parent = find_parents(fn, arena);
    time_tree(fn, tree, arena);
    return tree;
}

static bool same_dominators(const gcn_function *fn, const void *left, const void *right) {
    const gcn_dominators *a = left, *b = right;
    return SAME_ITEMS(a->parent, b->parent, gcn_function_num_blocks(fn));
}

const gcn_dominators *gcn_dominators_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, GCN_ANALYSIS_SHAPE_ONLY, "dominators",
                                          compute_dominators, same_dominators};
    return gcn_analysis_get(fn, &analysis);
}
