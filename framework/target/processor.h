/* The inside of a target, for the framework alone. */
#ifndef GCN_TARGET_PROCESSOR_H
#define GCN_TARGET_PROCESSOR_H

#include "support/map.h"

#include <gcnpipe/target.h>

enum {
    WIDEST_REGISTER = 32, /* pieces */
    BANK_SETS = GCN_BANK_BIT(GCN_SPECIAL),
    UNIT_WORDS = GCN_UNIT_LIMIT / 64
};

/* Numbered registers, of which neighbours form tuples: sgpr0, sgpr1 and so on. */
typedef struct register_sequence {
    const char *prefix;
    gcn_span units;
} register_sequence;

typedef struct special_register {
    const char *name;
    gcn_span units;
} special_register;

typedef struct versioned_regmask {
    gcn_regmask mask;
    uint32_t until; /* the last version of LLVM that it holds for */
} versioned_regmask;

typedef struct inline_float {
    uint32_t bits;
    uint64_t pattern;
} inline_float;

/* What the checker must know of an opcode beyond its properties; see targets/llvm.roles. */
typedef enum opcode_role {
    OPCODE_ORDINARY,
    OPCODE_IMPLICIT_DEF,
    OPCODE_BUNDLE,
    OPCODE_PHI,
    OPCODE_END_PROGRAM,
    OPCODE_HINT,
    OPCODE_SCHED_BARRIER,
    OPCODE_CARRIES_UP,
    OPCODE_PACKED,
    OPCODE_PACKED_MOVE,
    OPCODE_LANE_SPILL,
    OPCODE_LANE_RELOAD,
    OPCODE_WRITE_LANE,
    OPCODE_READ_LANE,
    OPCODE_READ_FIRST_LANE,
    OPCODE_FIRST_SET_BIT,
    OPCODE_WHOLE_WAVE_MOVE,
    OPCODE_MASK_GATE,
    OPCODE_SAVE_EXEC,
    OPCODE_MASK_COPY,
    OPCODE_CLEAR_BIT,
    OPCODE_ENTER_WHOLE_WAVE,
    OPCODE_LDS_BY_LANE,
    OPCODE_SETS_INDEX,
    OPCODE_ROLES
} opcode_role;

typedef struct opcode_entry {
    gcn_opcode opcode;
    uint32_t data;                    /* the operand that holds what it loads or stores */
    uint32_t until;                   /* the last version of LLVM that describes it so */
    const struct opcode_entry *older; /* the same name in earlier versions, or NULL */
    opcode_role role;
    uint32_t truth_table; /* of an operation on masks */
} opcode_entry;

typedef GCN_VECTOR(opcode_entry *) opcode_vector;

/* What serves the values of one width in one set of banks. */
typedef struct register_kind {
    const gcn_class *ordinary;
    const gcn_opcode *save, *restore;
} register_kind;

typedef struct processor {
    gcn_target target;
    GCN_VECTOR(const char *) features;

    uint32_t agpr_granule; /* AGPRs begin at a multiple of it; 0 if they have a file of their own */
    uint32_t agpr_copy_vgprs;          /* that a copy or spill of an AGPR goes through */
    uint32_t vmcnt_bits, lgkmcnt_bits; /* masks of S_WAITCNT's operand */
    uint32_t scratch_l2_cycles, scratch_memory_cycles, l2_share_bytes;
    uint32_t sgpr_file, sgpr_granule, trap_handler_sgprs;
    uint32_t vcc_sgprs, xnack_sgprs, flat_scratch_sgprs;
    uint32_t first_step_waves; /* what `sgpr_steps[0]` allows; each further step is one fewer */
    gcn_id_vector sgpr_steps;

    name_map callee_saved; /* from a convention other than the ordinary to the name of its mask */
    gcn_span base_pointer;
    uint32_t stack_alignment;

    int64_t least_inline, most_inline;
    GCN_VECTOR(inline_float) inline_floats;

    uint32_t num_units;
    GCN_VECTOR(register_sequence) sequences;
    GCN_VECTOR(const special_register *) specials;
    name_map specials_by_name;
    uint64_t tuple_starts[WIDEST_REGISTER + 1][UNIT_WORDS]; /* per width, over all classes */
    name_map classes;
    GCN_VECTOR(versioned_regmask) regmasks;

    opcode_vector opcodes;
    GCN_VECTOR(uint64_t) opcode_pairs; /* letter_pairs of each, so that a pattern is tried on few */
    name_map opcodes_by_name;
    register_kind kinds[BANK_SETS][WIDEST_REGISTER + 1];
} processor;

static inline const processor *processor_of(const gcn_target *target) {
    return (const processor *)target;
}

/* An unknown opcode belongs to its module, and has no entry. */
static inline opcode_role opcode_role_of(const gcn_opcode *opcode) {
    return opcode->flags & GCN_OP_UNKNOWN ? OPCODE_ORDINARY : ((const opcode_entry *)opcode)->role;
}

/* A Bloom filter of the neighbouring characters in a name, or in a pattern outside its wildcards.
 * The start counts as a character. */
static inline uint64_t letter_pairs(const char *text) {
    uint64_t pairs = 0;
    for (unsigned last = 1, next; (next = (unsigned char)*text); last = next, text++)
        if (last != '*' && last != '?' && next != '*' && next != '?')
            pairs |= UINT64_C(1) << (last * 37 + next) % 64;
    return pairs;
}

/* The sequence that `name` begins with, followed by a digit; or NULL. */
const register_sequence *sequence_named(const processor *cpu, const char *name);

#endif
