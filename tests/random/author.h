/* The state of writing one random function. */
#ifndef GCN_TESTS_AUTHOR_H
#define GCN_TESTS_AUTHOR_H

#include "common/fixture.h"

typedef enum bank { SCALAR, VECTOR } bank;

typedef struct variable {
    uint32_t number, width;
} variable;

typedef struct author {
    gcn_arena *arena;
    uint64_t random;
    text_buffer registers, body;
    bool has_matrix_cores; /* and so aligned tuples and AGPRs */
    bool may_call, may_run_whole_wave;
    uint32_t widest;       /* tuple */
    const char *arguments; /* the pointer to those of a kernel; NULL in a function */

    GCN_VECTOR(variable) in_scope[2]; /* per bank; each is defined on every path to here */
    uint32_t next_register, next_block;
    uint32_t divergence; /* how many divergent branches and loops are open */

    uint32_t needed[2];     /* per bank, the registers that the widest instruction takes */
    uint32_t scalar_pieces; /* of all registers */
    bool calls, runs_whole_wave;
} author;

static inline uint32_t roll(author *self, uint32_t bound) {
    return random_below(&self->random, bound);
}

/* operands.c: each returns an operand as MIR spells it. Choosing an input may emit the
 * instructions that make it, so inputs are chosen first, each in a statement of its own. */

/* Writes one line of the body. */
void emit(author *self, const char *format, ...) GCN_PRINTF(2, 3);
const char *input(author *self, bank kind, uint32_t width);
/* A register for the caller alone, to read and to write. */
const char *temporary(author *self, bank kind, uint32_t width);
const char *temporary_of_class(author *self, const char *reg_class); /* a vector one */
/* A new variable, which is in scope from now on. */
const char *new_variable(author *self, bank kind, uint32_t width);
/* The same, or else a part of an old one. */
const char *result(author *self, bank kind, uint32_t width);
/* Makes a variable piece by piece. */
void build_tuple(author *self, bank kind, uint32_t width);
const char *part_of(author *self, variable whole, uint32_t first, uint32_t width);

/* operations.c */

void write_operation(author *self);
/* A load from global memory, and perhaps instructions that have to wait for it. */
void write_load(author *self, bool with_readers);
/* Stores most of the variables from `first[bank]` on, which keeps them live until here. */
void publish(author *self, const uint32_t first[2]);

#endif
