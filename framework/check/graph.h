/* A rooted graph with its dominator tree. The checker has its own, and trusts no shared one. */
#ifndef GCN_CHECK_GRAPH_H
#define GCN_CHECK_GRAPH_H

#include <gcnpipe/memory.h>

typedef struct flow_edge {
    uint32_t from, to;
} flow_edge;

typedef GCN_VECTOR(flow_edge) flow_edges;

/* Vertex 0 is the root, and no edge leads to it. */
typedef struct flow_graph {
    uint32_t count;
    gcn_ids *successors;
    gcn_ids *predecessors; /* the reachable ones, latest in `order` first */
    gcn_ids order;         /* the reachable vertices in reverse post-order */
    uint32_t *position;    /* in `order`, or GCN_NONE */
    uint32_t *enter;       /* a vertex dominates those whose `enter` is in [enter, leave) */
    uint32_t *leave;
    gcn_ids *frontier; /* where its dominance ends */
} flow_graph;

const flow_graph *flow_graph_build(gcn_arena *arena, uint32_t count, const flow_edges *edges);

static inline bool flow_reaches(const flow_graph *graph, uint32_t vertex) {
    return graph->position[vertex] != GCN_NONE;
}

static inline bool flow_dominates(const flow_graph *graph, uint32_t a, uint32_t b) {
    return graph->enter[a] <= graph->enter[b] && graph->enter[b] < graph->leave[a];
}

/* For each `from` below `count`, its `to`s in the order of the list. */
gcn_ids *flow_edges_group(gcn_arena *arena, uint32_t count, const flow_edges *edges);

#endif
