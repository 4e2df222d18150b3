/* What the function does to the values of one family, piece by piece.
 *
 * A variable is a 32-bit piece. Those below MAX_REGISTERS are the physical registers themselves;
 * the pieces of one virtual register are neighbours. */
#ifndef ALLOCATE_LISTING_H
#define ALLOCATE_LISTING_H

#include "constraints.h"
#include "layout.h"

enum {
    TOUCH_READ = 1 << 0,
    TOUCH_WRITE = 1 << 1,
    TOUCH_DISCARD = 1 << 2,   /* the variable is undefined from here on */
    TOUCH_TIED = 1 << 3,      /* a write to the register that the node read the variable from */
    TOUCH_JOINED = 1 << 4,    /* one register above the touch before it, in the same operand */
    TOUCH_COPY = 1 << 5,      /* best in the register of the touch `partner` */
    TOUCH_HELD = 1 << 6,      /* a read that takes a register even if the value is undefined */
    TOUCH_ALL_LANES = 1 << 7, /* by an instruction that may see inactive lanes */
    TOUCH_LOADED = 1 << 8,    /* a write that arrives from memory */
    /* Spill code, which stands in a gap. */
    TOUCH_STORE = 1 << 9,
    TOUCH_RELOAD = 1 << 10,
    TOUCH_REMAT = 1 << 11,
    TOUCH_BLANK = 1 << 12, /* a store of an undefined value */
    TOUCH_INSERTED = TOUCH_STORE | TOUCH_RELOAD | TOUCH_REMAT
};

typedef struct touch {
    uint32_t variable;
    uint32_t position;
    uint16_t flags;
    uint16_t rule;
    union {
        int32_t partner; /* distance in the list of touches */
        uint32_t slot;   /* of a store or reload; GCN_NONE if nothing is ever stored */
        uint32_t origin; /* the node that a rematerialisation repeats */
    };
} touch;

/* In program order; a node's reads come before its writes. */
typedef GCN_VECTOR(touch) touch_vector;

typedef struct call_site {
    uint32_t node;
    regset preserved;
} call_site;

typedef struct listing {
    gcn_function *fn;
    register_file file;
    layout layout;
    rule_table rules;
    touch_vector touches;
    GCN_VECTOR(call_site) calls;
    const uint8_t *families;  /* per virtual register */
    uint32_t *first_variable; /* per virtual register, or GCN_NONE */
    uint32_t num_variables;
    regset named; /* the physical registers that the code names, reserved ones too */
} listing;

/* Fails on operands that no allocation can satisfy. */
gcn_status listing_build(listing *out, gcn_function *fn, const uint8_t *families, family family,
                         gcn_arena *arena);

static inline bool is_physical(uint32_t variable) {
    return variable < MAX_REGISTERS;
}

/* The variable of an operand's first piece, or GCN_NONE unless it is virtual and of the family. */
static inline uint32_t listing_variable(const listing *self, const gcn_operand *operand) {
    if (!operand->count || operand->vreg == GCN_NONE ||
        self->first_variable[operand->vreg] == GCN_NONE)
        return GCN_NONE;
    return self->first_variable[operand->vreg] + operand->piece -
           gcn_function_vreg(self->fn, operand->vreg)->piece;
}

#endif
