#include "isa/graph.h"

#include <string.h>

static bool is_constant(const graph *self, uint16_t index, uint64_t value) {
    return self->nodes[index].op == ISA_CONSTANT && self->nodes[index].value == value;
}

static bool can_fold(const graph *self, const isa_node *node) {
    for (uint32_t i = 0; i < node->num_args; i++)
        if (self->nodes[node->args[i]].op != ISA_CONSTANT)
            return false;
    return node->num_args && node->op != ISA_FROM_LANE && node->op != ISA_TO_LANE;
}

static uint64_t fold(const graph *self, const isa_node *node) {
    isa_values values[GCN_COUNT_OF(node->args) + 1];
    isa_step step = {*node, node->num_args};
    for (uint32_t i = 0; i < node->num_args; i++) {
        values[i][0] = self->nodes[node->args[i]].value;
        step.node.args[i] = (uint16_t)i;
    }
    isa_evaluate_lane(&(isa_semantics){.steps = &step, .num_steps = 1}, values);
    return values[step.row][0];
}

/* The argument that a node is equal to, or ISA_NO_NODE. */
static uint16_t identity(const graph *self, const isa_node *node) {
    uint16_t a = node->args[0], b = node->args[1];
    uint64_t neutral = node->op == ISA_AND ? isa_mask(node->width) : node->op == ISA_MUL;
    switch (node->op) {
    case ISA_ADD:
    case ISA_MUL:
    case ISA_AND:
    case ISA_OR:
    case ISA_XOR:
        return is_constant(self, a, neutral) ? b : is_constant(self, b, neutral) ? a : ISA_NO_NODE;
    case ISA_SUB:
    case ISA_SHL:
    case ISA_LSHR:
    case ISA_ASHR:
        return is_constant(self, b, 0) ? a : ISA_NO_NODE;
    case ISA_ZEXT:
    case ISA_SEXT:
    case ISA_EXTRACT:
        return node->width == node->source_width ? a : ISA_NO_NODE;
    case ISA_FFLUSH:
        return self->nodes[a].op == ISA_FFLUSH ? a : ISA_NO_NODE;
    default:
        return ISA_NO_NODE;
    }
}

static bool nodes_equal(const isa_node *a, const isa_node *b) {
    return a->op == b->op && a->width == b->width && a->value == b->value &&
           !memcmp(a->args, b->args, sizeof a->args);
}

uint16_t graph_add(graph *self, isa_node node) {
    node.source_width = node.num_args ? self->nodes[node.args[0]].width : 0;
    if (can_fold(self, &node))
        return graph_constant(self, node.width, fold(self, &node));
    uint16_t same = identity(self, &node);
    if (same != ISA_NO_NODE)
        return same;
    for (uint32_t i = 0; i < self->count; i++)
        if (nodes_equal(&self->nodes[i], &node))
            return i;
    if (self->count == ISA_MOST_NODES) {
        self->full = true;
        return 0;
    }
    self->nodes[self->count] = node;
    return (uint16_t)self->count++;
}

uint16_t graph_constant(graph *self, uint32_t width, uint64_t value) {
    return graph_add(
        self, (isa_node){.op = ISA_CONSTANT, .width = width, .value = value & isa_mask(width)});
}

uint16_t graph_unary(graph *self, isa_op op, uint32_t width, uint16_t a, uint64_t value) {
    return graph_add(
        self, (isa_node){.op = op, .width = width, .num_args = 1, .args = {a}, .value = value});
}

uint16_t graph_binary(graph *self, isa_op op, uint32_t width, uint16_t a, uint16_t b) {
    return graph_add(self, (isa_node){.op = op, .width = width, .num_args = 2, .args = {a, b}});
}

uint16_t graph_resize(graph *self, uint16_t a, uint32_t width, bool is_signed) {
    isa_op extension = is_signed ? ISA_SEXT : ISA_ZEXT;
    return graph_unary(self, width < self->nodes[a].width ? ISA_EXTRACT : extension, width, a, 0);
}

static bool is_root(const isa_semantics *semantics, uint32_t node) {
    for (uint32_t place = 0; place < ISA_PLACES; place++)
        if (semantics->results[place] == node)
            return true;
    return semantics->compared[0] == node || semantics->compared[1] == node;
}

/* Values have zeros above their width anyway, so a zero extension is its argument. */
static isa_node as_step(const isa_node *nodes, isa_node node) {
    const isa_node *first = &nodes[node.args[0]];
    if (node.op == ISA_OR && first->op == ISA_SHL && nodes[first->args[1]].op == ISA_CONSTANT &&
        nodes[first->args[1]].value < node.width) {
        node.op = ISA_JOIN;
        node.value = nodes[first->args[1]].value;
        node.args[0] = first->args[0];
    }
    for (uint32_t arg = 0; arg < node.num_args; arg++)
        while (nodes[node.args[arg]].op == ISA_ZEXT)
            node.args[arg] = nodes[node.args[arg]].args[0];
    return node;
}

/* From the last one back, which leaves out the nodes that no step reads. */
static void list_steps(gcn_arena *arena, isa_semantics *out) {
    isa_step *end = GCN_NEW(arena, isa_step, out->num_nodes) + out->num_nodes, *first = end;
    bool is_read[ISA_MOST_NODES] = {0};
    for (uint32_t i = out->num_nodes; i--;) {
        if (out->nodes[i].op == ISA_INPUT || !(is_read[i] || is_root(out, i)))
            continue;
        *--first = (isa_step){as_step(out->nodes, out->nodes[i]), (uint16_t)i};
        for (uint32_t arg = 0; arg < first->node.num_args; arg++)
            is_read[first->node.args[arg]] = true;
    }
    out->steps = first;
    out->num_steps = (uint32_t)(end - first);
}

void graph_finish(const graph *self, gcn_arena *arena, isa_semantics *out) {
    uint16_t *roots[ISA_PLACES + 2] = {&out->compared[0], &out->compared[1]};
    for (uint32_t place = 0; place < ISA_PLACES; place++)
        roots[2 + place] = &out->results[place];

    bool needed[ISA_MOST_NODES] = {0};
    for (size_t i = 0; i < GCN_COUNT_OF(roots); i++)
        if (*roots[i] != ISA_NO_NODE)
            needed[*roots[i]] = true;
    uint32_t count = 0;
    for (uint32_t i = self->count; i--; count += needed[i])
        for (uint32_t arg = 0; needed[i] && arg < self->nodes[i].num_args; arg++)
            needed[self->nodes[i].args[arg]] = true;

    isa_node *nodes = GCN_NEW(arena, isa_node, count);
    uint16_t renumbered[ISA_MOST_NODES] = {0};
    out->nodes = nodes;
    for (uint32_t i = 0; i < self->count; i++) {
        if (!needed[i])
            continue;
        isa_node node = self->nodes[i];
        for (uint32_t arg = 0; arg < node.num_args; arg++)
            node.args[arg] = renumbered[node.args[arg]];
        out->crosses_lanes |= node.op == ISA_FROM_LANE || node.op == ISA_TO_LANE;
        renumbered[i] = (uint16_t)out->num_nodes;
        nodes[out->num_nodes++] = node;
    }
    for (size_t i = 0; i < GCN_COUNT_OF(roots); i++)
        if (*roots[i] != ISA_NO_NODE)
            *roots[i] = renumbered[*roots[i]];
    list_steps(arena, out);
}
