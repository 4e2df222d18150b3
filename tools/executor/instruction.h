/* An instruction as it is decoded once and then run many times. */
#ifndef GCN_EXECUTOR_INSTRUCTION_H
#define GCN_EXECUTOR_INSTRUCTION_H

#include "executor/executor.h"
#include "isa/isa.h"

/* One numbering for all of a wave's registers. Up to exec it is that of the encodings. */
enum {
    REG_FLAT_SCRATCH = 102,
    REG_XNACK_MASK = 104,
    REG_VCC = 106,
    REG_TTMP = 108,
    REG_M0 = 124,
    REG_EXEC = 126,
    REG_SCC = 128,
    REG_MODE,
    REG_PC,
    REG_CLOCK = REG_PC + 2,
    REG_SCALAR_COUNT = REG_CLOCK + 2,

    BANK_SIZE = 256,
    REG_VGPR = REG_SCALAR_COUNT,
    REG_AGPR = REG_VGPR + BANK_SIZE,
    /* The executor's own, through which it hands values to the description and back. */
    REG_LANE = REG_AGPR + BANK_SIZE,
    REG_UNDEFINED,                  /* a pair that is always poison */
    REG_MEMORY = REG_UNDEFINED + 2, /* the description's `memory` */
    REG_STAGING = REG_MEMORY + 2,   /* results that wait until all sources have been read */
    STAGING_SIZE = 32,
    REG_COUNT = REG_STAGING + STAGING_SIZE
};

typedef enum operand_kind { OPERAND_NONE, OPERAND_CONSTANT, OPERAND_REGISTERS } operand_kind;

typedef struct operand {
    uint8_t kind; /* operand_kind; `off` is none */
    uint8_t count;
    uint16_t first;
    bool is_mask; /* each lane has one of its bits */
    uint64_t constant;
} operand;

static inline operand register_operand(uint32_t first, uint32_t count) {
    return (operand){.kind = OPERAND_REGISTERS, .count = (uint8_t)count, .first = (uint16_t)first};
}

static inline bool is_vector(const operand *self) {
    return self->kind == OPERAND_REGISTERS && self->first >= REG_VGPR;
}

/* Where an input of the graph comes from, or where a result goes. */
typedef struct binding {
    operand operand;
    uint16_t node;
    uint8_t place; /* isa_place */
} binding;

/* An instruction's graph, with its places bound to registers and constants. */
typedef struct computation {
    const isa_semantics *semantics; /* NULL if it computes nothing */
    const binding *bindings;        /* the inputs, then the results */
    uint8_t num_inputs, num_results;
    bool is_scalar;
} computation;

/* The operands of a memory instruction. Those that its form lacks are none. */
typedef struct memory_operands {
    operand loaded;        /* also what an atomic operation returns */
    operand stored[2];     /* an LDS instruction may have two */
    operand lane_address;  /* vaddr */
    operand base;          /* saddr, sbase, or the resource descriptor */
    operand scalar_offset; /* soffset, or an image's sampler */
    isa_modifiers modifiers;
} memory_operands;

typedef struct matrix_operands matrix_operands; /* matrix.h */

/* Who runs an instruction. */
typedef enum action {
    ACTION_COMPUTE,
    ACTION_INDEXED, /* the same, with m0 added to the number of an SGPR */
    ACTION_MEMORY,
    ACTION_IMAGE,
    ACTION_MATRIX,
    ACTION_WAIT,
    ACTION_BARRIER,
    ACTION_YIELD,
    ACTION_TRAP,
    ACTION_END,
    ACTION_REFUSE /* it is invalid, or not covered */
} action;

/* What an instruction adds to until it has finished. s_waitcnt's lgkmcnt is the sum of the last
 * two, but scalar loads finish in any order. */
typedef enum wait_counter { COUNTER_VMEM, COUNTER_LDS, COUNTER_SMEM, COUNTERS } wait_counter;

typedef struct register_range {
    uint16_t first, count;
} register_range;

enum { MOST_OPERANDS = 8 };

typedef struct instruction {
    const struct instruction *other_mode; /* the same bytes, decoded for another `float_mode` */
    uint16_t float_mode;
    uint8_t size;     /* in bytes */
    uint8_t action;   /* action */
    uint8_t pipe;     /* gcn_pipe */
    uint8_t counters; /* a bit for each wait_counter */
    bool all_lanes;   /* exec does not mask it */

    /* How many registers of each bank it takes for granted. `extra_sgprs` are vcc and its kin. */
    uint16_t sgprs, extra_sgprs, vgprs, agprs;
    /* The registers that it names. Those that it loads are in `loaded` alone. */
    uint8_t num_named;
    register_range named[MOST_OPERANDS + 1], loaded;

    computation computation;
    const isa_instruction *described; /* NULL if it is refused */
    union {
        const memory_operands *memory;
        const matrix_operands *matrix;
        struct {
            uint8_t vmcnt, lgkmcnt; /* how many may still be in flight */
        } wait;
        const char *refusal; /* why */
    };
} instruction;

#endif
