#include "executor/matrix.h"

/* The description's operands, and as bits what a node depends on. */
enum { PLACE_D, PLACE_A, PLACE_B, PLACE_C, PLACE_A_SCALE, PLACE_B_SCALE };
enum { READS_A = 1, READS_B = 2, READS_C = 4 };

/* Returns the bit, or 0 for any other place. */
static uint8_t bind_input(matrix_operands *out, uint64_t place, uint16_t node) {
    switch (place) {
    case PLACE_A:
    case PLACE_A_SCALE:
        *(place == PLACE_A ? &out->a.element_node : &out->a.scale_node) = node;
        return READS_A;
    case PLACE_B:
    case PLACE_B_SCALE:
        *(place == PLACE_B ? &out->b.element_node : &out->b.scale_node) = node;
        return READS_B;
    case PLACE_C:
        out->addend_node = node;
        return READS_C;
    default:
        return 0;
    }
}

static bool find_dependences(uint8_t *reads, matrix_operands *out, const isa_semantics *graph) {
    for (uint16_t i = 0; i < graph->num_nodes; i++) {
        const isa_node *node = &graph->nodes[i];
        if (node->op == ISA_INPUT && !(reads[i] = bind_input(out, node->value, i)))
            return false;
        for (uint32_t arg = 0; arg < node->num_args; arg++)
            reads[i] |= reads[node->args[arg]];
    }
    return true;
}

static bool take_prepared(matrix_operands *out, const uint8_t *reads, uint16_t node) {
    if (reads[node] != READS_A && reads[node] != READS_B)
        return true;
    uint16_t *prepared = reads[node] == READS_A ? &out->a.prepared_node : &out->b.prepared_node;
    const bool is_only = *prepared == ISA_NO_NODE || *prepared == node;
    *prepared = node;
    return is_only;
}

bool matrix_split_graph(matrix_operands *out, gcn_arena *arena, const isa_semantics *graph) {
    uint8_t reads[ISA_MOST_NODES] = {0};
    out->a.scale_node = out->a.prepared_node = out->addend_node = ISA_NO_NODE;
    out->b.scale_node = out->b.prepared_node = ISA_NO_NODE;
    out->sum_node = graph->results[PLACE_D];
    if (!find_dependences(reads, out, graph))
        return false;
    /* A is prepared first, so the constants go with it. */
    GCN_VECTOR(isa_step) parts[3] = {{0}};
    for (const isa_step *step = graph->steps; step < graph->steps + graph->num_steps; step++) {
        const uint32_t part = reads[step->row] <= READS_A ? 0 : reads[step->row] == READS_B ? 1 : 2;
        GCN_PUSH(arena, &parts[part], *step);
        for (uint32_t arg = 0; part == 2 && arg < step->node.num_args; arg++)
            if (!take_prepared(out, reads, step->node.args[arg]))
                return false;
    }
    isa_semantics *graphs[] = {&out->a.preparation, &out->b.preparation, &out->step};
    for (size_t i = 0; i < GCN_COUNT_OF(parts); i++)
        *graphs[i] = (isa_semantics){.steps = parts[i].items, .num_steps = parts[i].count};
    return out->a.prepared_node != ISA_NO_NODE && out->b.prepared_node != ISA_NO_NODE &&
           out->addend_node != ISA_NO_NODE;
}
