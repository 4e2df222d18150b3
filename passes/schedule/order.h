/* Orders of a region's nodes, and the registers that they need. */
#ifndef SCHEDULE_ORDER_H
#define SCHEDULE_ORDER_H

#include "dag.h"

uint32_t *order_of_input(const dag *graph, gcn_arena *arena);
uint32_t *order_copy(const dag *graph, const uint32_t *order, gcn_arena *arena);
/* Per node, its index in the order. */
uint32_t *order_ranks(const dag *graph, const uint32_t *order, gcn_arena *arena);
/* Per value, the node at which it dies, or GCN_NONE if it outlives the region. */
uint32_t *order_last_readers(const dag *graph, const uint32_t *order, gcn_arena *arena);

/* Returns the peak pressure. `profile` may be NULL; it receives the most that is needed just before
 * or during each step. */
regs order_pressure(const dag *graph, const uint32_t *order, regs *profile, gcn_arena *scratch);

/* What a node needs while it runs, beyond what is live after it. */
static inline regs node_transient(const dag_node *node, regs freed) {
    return node->early_clobber ? regs_add(node->dead, freed) : node->dead;
}

/* Moves copies out of physical registers to the top and copies into them to the bottom, where they
 * leave the allocator the most freedom. */
void order_pin_copies(const dag *graph, uint32_t *order, gcn_arena *scratch);

#endif
