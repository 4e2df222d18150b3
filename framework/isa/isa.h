/* What instructions compute: the description in targets/isa, loaded. docs/semantics.md explains
 * its language. This is no part of the plugin API.
 *
 * An instruction and the values of its modifiers give an isa_semantics: an expression graph on bit
 * vectors, for one lane. The executor evaluates that graph, and a prover can translate it. */
#ifndef GCN_ISA_H
#define GCN_ISA_H

#include <gcnpipe/diagnostic.h>
#include <gcnpipe/target.h>

#define ISA_LANES 64
#define ISA_MOST_NODES 512
#define ISA_MOST_MODIFIERS 96
#define ISA_NO_NODE UINT16_MAX

/* ---- Instructions (load.c) */

typedef enum isa_kind { ISA_UNSIGNED, ISA_SIGNED, ISA_FLOAT } isa_kind;

typedef struct isa_type {
    uint8_t kind;  /* isa_kind */
    uint8_t width; /* 1 to 64 bits */
} isa_type;

/* What an instruction can read and write: its operands, by position, and then the wave's state. */
typedef enum isa_place {
    ISA_MOST_OPERANDS = 6,
    ISA_SCC = ISA_MOST_OPERANDS,
    ISA_VCC,
    ISA_EXEC,
    ISA_ACTIVE, /* this lane's bit of exec */
    ISA_LANE,   /* this lane's number */
    ISA_M0,
    ISA_MODE,
    ISA_PC,     /* the address of the next instruction */
    ISA_CLOCK,  /* some number that grows */
    ISA_MEMORY, /* the bytes at the address of a load, a store or an atomic operation */
    ISA_PLACES
} isa_place;

typedef struct isa_operand {
    const char *name;
    isa_type type;
    /* The width of the floating-point format in which a constant such as 1.0 is given. */
    uint8_t constant_width;
    /* A pair of SGPRs with a bit for each lane. The place is this lane's bit, and a result is
     * zero for the inactive lanes. Any other place is 32 or 64 bits wide, as its registers are. */
    bool is_mask;
} isa_operand;

/* The family of encodings. It says who runs the instruction, and where its address is. */
typedef enum isa_form {
    ISA_SALU,
    ISA_VALU,
    ISA_PACKED, /* a VALU instruction that applies its modifiers itself */
    ISA_MATRIX,
    ISA_SMEM,
    ISA_DS,
    ISA_FLAT,
    ISA_GLOBAL,
    ISA_SCRATCH,
    ISA_BUFFER,
    ISA_IMAGE,
    ISA_FORMS
} isa_form;

/* The modifiers that C code knows, as X(enumerator, name). The description declares further ones.
 * The first group comes with the encoded instruction, and the second with its description. */
#define ISA_KNOWN_MODIFIERS(X) \
    X(ISA_FLOAT_MODE, "float_mode") \
    X(ISA_MEMORY_BASES, "memory_bases") \
    X(ISA_NEG, "neg") \
    X(ISA_ABS, "abs") \
    X(ISA_SIGN_EXTEND, "sext") \
    X(ISA_FLOAT_CONSTANT, "float_constant") \
    X(ISA_CLAMP, "clamp") \
    X(ISA_MULTIPLY, "mul") \
    X(ISA_DIVIDE, "div") \
    X(ISA_OP_SEL, "op_sel") \
    X(ISA_OP_SEL_HI, "op_sel_hi") \
    X(ISA_NEG_LO, "neg_lo") \
    X(ISA_NEG_HI, "neg_hi") \
    X(ISA_DPP, "dpp") \
    X(ISA_SDWA, "sdwa") \
    X(ISA_OFFSET, "offset") \
    X(ISA_OFFSET0, "offset0") \
    X(ISA_OFFSET1, "offset1") \
    X(ISA_OFFEN, "offen") \
    X(ISA_IDXEN, "idxen") \
    X(ISA_GLC, "glc") \
    X(ISA_SC0, "sc0") \
    X(ISA_TO_LDS, "lds") \
    X(ISA_DMASK, "dmask") \
    X(ISA_A16, "a16") \
    X(ISA_D16, "d16") \
    X(ISA_CBSZ, "cbsz") \
    X(ISA_ABID, "abid") \
    X(ISA_BLGP, "blgp") \
    X(ISA_LOAD, "load") \
    X(ISA_STORE, "store") \
    X(ISA_ATOMIC, "atomic") \
    X(ISA_RETURNS, "returns") \
    X(ISA_PAIR, "pair") \
    X(ISA_ADDS_LANE, "adds_lane") \
    X(ISA_EXTRA_ADDRESSES, "extra_addresses") \
    X(ISA_GRADIENTS, "gradients") \
    X(ISA_GATHERS, "gathers") \
    X(ISA_ROWS, "rows") \
    X(ISA_DEPTH, "depth") \
    X(ISA_BLOCKS, "blocks") \
    X(ISA_SPARSE, "sparse") \
    X(ISA_FORMATS, "formats") \
    X(ISA_COMPARES, "compares") \
    X(ISA_ALL_LANES, "all_lanes") \
    X(ISA_RELATIVE_SOURCE, "relative_source") \
    X(ISA_RELATIVE_RESULT, "relative_result") \
    X(ISA_WAITS, "waits") \
    X(ISA_BARRIER, "barrier") \
    X(ISA_YIELDS, "yields") \
    X(ISA_TRAPS, "traps") \
    X(ISA_ENDS, "ends")

#define ISA_ENUMERATOR(enumerator, name) enumerator,
typedef enum isa_modifier { ISA_KNOWN_MODIFIERS(ISA_ENUMERATOR) ISA_KNOWN_COUNT } isa_modifier;

/* One with a bit for each source, such as `neg`, has the first source in bit 0. */
typedef struct isa_modifiers {
    int32_t values[ISA_MOST_MODIFIERS];
} isa_modifiers;

/* The bits of the mode register that `float_mode` holds: rounding, denormals, clamp and IEEE. */
#define ISA_FLOAT_MODE_BITS 0x3ffU

typedef struct isa_instruction {
    const char *name; /* the mnemonic, without _e32, _e64, _dpp or _sdwa */
    isa_form form;
    uint32_t num_operands, num_results; /* in the assembler's order, results first */
    isa_operand operands[ISA_MOST_OPERANDS];
    isa_modifiers modifiers;       /* where the encoded instruction says nothing */
    const struct isa_syntax *body; /* NULL if it computes nothing, as a plain load */
    gcn_location location;
} isa_instruction;

/* Read-only once loaded, so any thread may use it. */
typedef struct isa isa;

/* Loads the shipped description, or with `path` another, as far as the target's features select
 * it. The result lives in `arena`. */
gcn_status isa_load(const isa **out, gcn_context *context, gcn_arena *arena,
                    const gcn_target *target, const char *path);
const isa_instruction *isa_find(const isa *self, const char *name, size_t length); /* or NULL */
const isa_instruction *isa_at(const isa *self, uint32_t index); /* NULL past the last */
/* A modifier's index in isa_modifiers, or GCN_NONE. */
uint32_t isa_find_modifier(const isa *self, const char *name, size_t length);
/* For a modifier that is written as a list, the bits of each element. */
uint32_t isa_modifier_element_width(const isa *self, uint32_t modifier);
/* The value of a `def` that is a plain number, such as BYTE_0. */
bool isa_find_number(const isa *self, const char *name, size_t length, int32_t *out);

/* ---- Expression graphs (instantiate.c) */

/* The integer operations are SMT-LIB's: arguments have the width of the result, unless they are
 * compared, extended or extracted from, and a shift may pass the width. A truth value is one bit.
 *
 * Floating-point operations work on IEEE bit patterns, keep denormals, and give one NaN only.
 * Those that round have an isa_rounding as their `value`. */
typedef enum isa_op {
    ISA_CONSTANT, /* `value` */
    ISA_INPUT,    /* what the isa_place `value` holds before the instruction */
    ISA_ADD,
    ISA_SUB,
    ISA_MUL,
    ISA_AND,
    ISA_OR,
    ISA_XOR,
    ISA_SHL,
    ISA_LSHR,
    ISA_ASHR,
    ISA_EQ,
    ISA_ULT,
    ISA_SLT,
    ISA_SELECT, /* a ? b : c */
    ISA_ZEXT,
    ISA_SEXT,
    ISA_EXTRACT, /* the bits from `value` up */
    ISA_POPCOUNT,
    ISA_CLZ, /* these two give the width for 0 */
    ISA_CTZ,
    ISA_REVERSE,

    ISA_FROM_LANE, /* a, as lane b has it */
    ISA_TO_LANE,   /* a of the highest lane whose c is set and whose b names this lane, or 0 */

    ISA_FADD,
    ISA_FMUL,
    ISA_FDIV,
    ISA_FMA,
    ISA_FMA_SCALED, /* (a * b + c) * 2^d, rounded once */
    ISA_FSQRT,
    ISA_FLDEXP,
    ISA_FMIN, /* these two prefer a number to a NaN, and order -0 below +0 */
    ISA_FMAX,
    ISA_FEQ,
    ISA_FLT,
    ISA_FLE,
    ISA_FFLUSH, /* a denormal becomes a zero of its sign; all else keeps its bits */
    ISA_FROUND, /* to an integer */
    ISA_FEXP2,
    ISA_FLOG2,
    ISA_FSIN, /* these two take turns, not radians */
    ISA_FCOS,
    ISA_FCONVERT,
    ISA_FFROM_SIGNED,
    ISA_FFROM_UNSIGNED,
    ISA_FTO_SIGNED, /* these two truncate and saturate, and give 0 for a NaN */
    ISA_FTO_UNSIGNED,

    ISA_JOIN /* a << `value` | b: only a step has it, for what concat() expands to */
} isa_op;

/* In the order of the mode register. */
typedef enum isa_rounding { ISA_NEAREST_EVEN, ISA_UP, ISA_DOWN, ISA_TO_ZERO } isa_rounding;

typedef struct isa_node {
    uint8_t op; /* isa_op */
    uint8_t width;
    uint8_t source_width; /* of the first argument */
    uint8_t num_args;
    uint16_t args[4]; /* earlier nodes */
    uint64_t value;
} isa_node;

typedef struct isa_step {
    isa_node node;
    uint16_t row; /* the node's own index */
} isa_step;

typedef struct isa_semantics {
    const isa_node *nodes; /* each is needed, and no two are equal */
    uint32_t num_nodes;
    /* What each place holds afterwards, or ISA_NO_NODE if it is not written. A partial write is
     * a result that uses the place's input. A vector register changes in the active lanes only,
     * unless the instruction has `all_lanes`. */
    uint16_t results[ISA_PLACES];
    uint16_t compared[2]; /* with `compares`: the two sources, after their modifiers */
    bool crosses_lanes;
    /* What the evaluator does, which is less: it skips the inputs, and reads past a zero extension.
     */
    const isa_step *steps;
    uint32_t num_steps;
} isa_semantics;

/* Fails, with a message, if the description has a type error. The result lives in `arena`. */
gcn_status isa_instantiate(const isa_semantics **out, gcn_context *context, gcn_arena *arena,
                           const isa *description, const isa_instruction *instruction,
                           const isa_modifiers *modifiers);

/* ---- Evaluation (evaluate.c) */

/* A node's value in each lane, with zeros above its width. */
typedef uint64_t isa_values[ISA_LANES];

/* `values` has a row for each node, and the caller has filled those of the inputs. Afterwards those
 * of the results and of the compared values are valid. */
void isa_evaluate_wave(const isa_semantics *semantics, isa_values *values);
/* The same for lane 0 alone. */
void isa_evaluate_lane(const isa_semantics *semantics, isa_values *values);

/* The pattern of 16, 32 or 64 bits that is nearest to `number`. */
uint64_t isa_float_bits(double number, uint32_t width);

static inline uint64_t isa_mask(uint32_t width) {
    return UINT64_MAX >> (64 - width);
}

#endif
