/* An MFMA instruction as it is decoded: D = A B + C for each of `blocks` matrices. */
#ifndef GCN_EXECUTOR_MATRIX_H
#define GCN_EXECUTOR_MATRIX_H

#include "executor/instruction.h"

/* Of A or B, in all lanes together. */
enum { MOST_MATRIX_ELEMENTS = 2048 };

typedef struct matrix_factor {
    operand registers;
    operand scales;    /* one for each 32 successive elements, or none */
    uint32_t width;    /* of an element, in bits */
    uint32_t per_lane; /* elements */
    /* The nodes of the description that read only this factor, such as a conversion to f32. They
     * run once for each element, and not for each product. */
    isa_semantics preparation;
    uint16_t element_node, scale_node, prepared_node;
} matrix_factor;

struct matrix_operands {
    uint32_t rows, blocks;
    uint32_t sum_registers; /* of an element of C or D */
    matrix_factor a, b;
    operand c, d;
    operand indices; /* of a sparse A: which two of each four elements it has */
    uint32_t cbsz, abid, blgp;
    isa_semantics step; /* all other nodes */
    uint16_t addend_node, sum_node;
};

/* Divides the description's graph into the two preparations and the step. False if the step needs
 * anything but the addend and one value of each factor. */
bool matrix_split_graph(matrix_operands *out, gcn_arena *arena, const isa_semantics *graph);

#endif
