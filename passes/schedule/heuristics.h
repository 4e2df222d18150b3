/* Quick ways to an order that needs few registers. No one of them wins on all kinds of code. */
#ifndef SCHEDULE_HEURISTICS_H
#define SCHEDULE_HEURISTICS_H

#include "dag.h"

typedef enum direction { TOP_DOWN, BOTTOM_UP } direction;

/* Each takes at once any node that adds no pressure. They differ in what they take otherwise. */
typedef enum greed {
    FOLLOW_GUIDE, /* the guide's next node; the result is never worse than the guide */
    LEAST_GROWTH, /* the node that adds least, by the guide among equals */
    MOST_RECENT   /* the one nearest to the work just done */
} greed;

/* `weights` is what one register of each bank counts. */
uint32_t *order_greedily(const dag *graph, const uint32_t *guide, direction way, greed rule,
                         regs weights, gcn_arena *arena);

/* Which operand a depth-first order computes first. */
typedef enum operand_rule {
    DEEPEST_FIRST,
    NEEDIEST_FIRST,
    EARLIEST_FIRST,
    OPERAND_RULES
} operand_rule;

/* Finishes one result after the other, and computes nothing before it is needed. */
uint32_t *order_depth_first(const dag *graph, operand_rule rule, gcn_arena *arena);

/* Goes on with a reader of the live value that has the fewest. On a matrix product this holds the
 * shorter side in registers, streams the longer one, and visits each sum once. */
uint32_t *order_to_finish_values(const dag *graph, gcn_arena *arena);

#endif
