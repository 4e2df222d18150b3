/* The values of one block: which instruction defines each 32-bit piece, and which ones use that
 * definition. MIR is not in SSA form, so a register alone does not say which value it holds, and
 * the shared def-use lists, which are by register, do not either.
 *
 * A block is first linked as a whole, which counts every use. It is then walked, as often as
 * needed, and each instruction is either passed or replaced; the links follow the replacements. */
#ifndef GCN_DSL_RULES_VALUES_H
#define GCN_DSL_RULES_VALUES_H

#include <gcnpipe/gcnpipe.h>

typedef struct value {
    struct node *writer;    /* NULL if it comes from another block */
    struct value *previous; /* what its piece held before */
    uint32_t piece;
    uint32_t reads;    /* in the block */
    uint32_t passed;   /* those of them that the walk has passed */
    bool escapes;      /* it is needed in some way that `reads` does not count */
    bool is_discarded; /* by the `undef` of its writer */
} value;

typedef enum link_role { LINK_NONE, LINK_READ, LINK_WRITE, LINK_DISCARD } link_role;

typedef struct value_link {
    value *held;
    link_role role;
} value_link;

typedef struct node {
    const gcn_instr *instr;
    value_link *links; /* for each piece of each operand, then for each that `undef` discards */
    uint32_t num_links;
    uint32_t slot; /* its own, or that of the instruction which it replaces */
    bool is_new;
    uint32_t segment;  /* equal for instructions with no boundary between them */
    uint32_t position; /* among those passed */
    bool is_plain;     /* in no bundle, and with just the operands of its opcode */
    bool is_removed;
} node;

typedef GCN_VECTOR(node *) node_list;

typedef struct block_values {
    gcn_function *fn;
    const gcn_target *target;
    const uint64_t *reserved;
    const gcn_numbering *numbering;
    const gcn_liveness *liveness; /* of the input: a rewrite only ever makes less live */
    uint32_t block;
    gcn_editor *editor;
    gcn_arena *function_arena;
    gcn_arena *arena;             /* for one block */
    GCN_VECTOR(value *) current;  /* per piece */
    GCN_VECTOR(value *) incoming; /* what the block finds in the pieces that have an entry there */
    value *spare, *spare_end;     /* allocated, and not yet in use */
    node_list ahead;              /* the next one is the last */
    node_list behind;
    uint32_t after_barrier; /* the position that follows the last memory barrier passed */
} block_values;

void values_init(block_values *self, gcn_function *fn, gcn_arena *arena);
/* Links a block, and starts a walk of it. */
void values_begin(block_values *self, uint32_t block);
/* Takes the next instruction off the walk; NULL at the end. Pass it or remove it. */
node *values_next(block_values *self);
void values_pass(block_values *self, node *next);
/* Removes the next instruction, or one that has been passed. */
void values_remove(block_values *self, node *removed, bool is_passed);
/* Puts instructions ahead of the walk, in the place of `root`. Their last writes to the pieces of
 * `redefined` take over those values, and so their uses, from writers that have been removed. */
void values_insert(block_values *self, const gcn_instr_vector *instrs, const node *root,
                   value *const *redefined, uint32_t num_redefined);
/* Starts another walk of the block, as the last has left it. */
void values_restart(block_values *self);
/* Hands the new instructions of a finished walk to the editor. */
void values_end(block_values *self);

/* For qsort and bsearch on uint32_t. */
int compare_ids(const void *left, const void *right);

/* What a piece holds where the walk stands. */
value *value_at(block_values *self, uint32_t piece);
/* False for a piece of a tuple that has not been given a value. */
bool value_is_defined(const block_values *self, const value *held);
/* The links of an operand's pieces. */
const value_link *operand_links(const node *self, uint32_t operand);

#endif
