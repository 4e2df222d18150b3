/* "dependences": which instructions of a region must stay in their order. */
#ifndef GCNPIPE_DEPENDENCE_H
#define GCNPIPE_DEPENDENCE_H

#include <gcnpipe/analysis.h>

/* The nodes are a region's instructions in order, without the debug ones. Any order that puts each
 * node after its predecessors computes the same, once gcn_repair_flags has run. An edge that
 * follows from others may be missing. */
typedef struct gcn_dependence_graph {
    uint32_t count;
    const uint32_t *position;    /* per node, its index in the block */
    const gcn_ids *predecessors; /* per node, earlier nodes, each once */
} gcn_dependence_graph;

typedef struct gcn_dependences {
    const gcn_dependence_graph *graphs; /* per region of gcn_regions_of */
    uint32_t count;
} gcn_dependences;
GCN_API const gcn_dependences *gcn_dependences_of(gcn_function *fn);

/* Whether it only loads, from memory that nothing writes while the function runs. Ask this, and
 * not the flags of a memory operand, which LLVM does not keep true. It may still fault on a path
 * that did not run it. */
GCN_API bool gcn_instr_is_invariant_load(const gcn_instr *instr);
/* Whether a load, once it has run, gives the same again for as long as the function runs: it is
 * invariant, or reads global memory through a read-only argument. */
GCN_API bool gcn_instr_is_repeatable_load(const gcn_instr *instr);
/* Whether it keeps its place among all other accesses and all that may raise: it has side effects,
 * or an access that is volatile, ordered or not described. */
GCN_API bool gcn_instr_is_memory_barrier(const gcn_instr *instr);

/* Whether two accesses that are no such barriers may touch the same bytes, on a path without a back
 * edge. Unless `same_registers` is set, an address register may have been written between them. */
GCN_API bool gcn_may_alias(const gcn_function *fn, const gcn_instr *a, const gcn_instr *b,
                           bool same_registers);

/* Whether it may set a floating-point exception flag that the program reads. */
static inline bool gcn_instr_may_raise(const gcn_instr *instr) {
    return (instr->opcode->flags & GCN_OP_FP_EXCEPTION) && !(instr->flags & GCN_INSTR_NO_FP_EXCEPT);
}

/* Kinds of instruction, with the bits of the masks of SCHED_BARRIER and SCHED_GROUP_BARRIER. */
enum {
    GCN_KIND_ALU = 1 << 0,
    GCN_KIND_VALU = 1 << 1,
    GCN_KIND_SALU = 1 << 2,
    GCN_KIND_MFMA = 1 << 3,
    GCN_KIND_VMEM = 1 << 4,
    GCN_KIND_VMEM_READ = 1 << 5,
    GCN_KIND_VMEM_WRITE = 1 << 6,
    GCN_KIND_DS = 1 << 7,
    GCN_KIND_DS_READ = 1 << 8,
    GCN_KIND_DS_WRITE = 1 << 9,
    GCN_KIND_TRANS = 1 << 10,
    GCN_KIND_SMEM = 1 << 16 /* which those masks have no bit for */
};
GCN_API uint32_t gcn_instr_kinds(const gcn_instr *instr);

#endif
