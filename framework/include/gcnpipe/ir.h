/* The IR: LLVM's Machine IR, not in SSA form, with registers counted in 32-bit pieces.
 *
 * Instructions are immutable values that live as long as their function. To change one, make a
 * revision of it and give its block a new list. That is what makes a fork cheap.
 * Pointers returned here are borrowed from the function. Those to a block, a virtual register or a
 * frame object last until the next one of that kind is added. One thread at a time may use a
 * function. Structures that are only handed out by pointer may gain fields at their end. */
#ifndef GCNPIPE_IR_H
#define GCNPIPE_IR_H

#include <gcnpipe/diagnostic.h>
#include <gcnpipe/target.h>

/* Symbols: whatever the IR names but does not compute with. A context has one for each spelling,
 * so two are equal exactly if they are the same pointer. */

typedef enum gcn_symbol_kind {
    GCN_SYMBOL_OTHER,
    GCN_SYMBOL_GLOBAL, /* a function or variable: "@f", also with target flags and an offset */
    GCN_SYMBOL_METADATA
} gcn_symbol_kind;

typedef struct gcn_symbol {
    gcn_symbol_kind kind;
    uint32_t id;      /* from 1; it depends on the order of reading, so let it decide nothing */
    const char *text; /* as MIR spells it */
    const char *name; /* of a global, without quotes; else NULL */
} gcn_symbol;

/* Lives as long as the context. */
GCN_API const gcn_symbol *gcn_symbol_get(gcn_context *context, const char *text, size_t length);

/* Operands */

typedef enum gcn_operand_kind {
    GCN_OPERAND_REG, /* $noreg is one with no pieces */
    GCN_OPERAND_IMM,
    GCN_OPERAND_BLOCK,
    GCN_OPERAND_FRAME,
    GCN_OPERAND_REGMASK,
    GCN_OPERAND_TEXT /* anything else: see gcn_operand_symbol */
} gcn_operand_kind;

enum {
    GCN_REG_DEF = 1 << 0,
    GCN_REG_IMPLICIT = 1 << 1,
    GCN_REG_UNDEF = 1 << 2, /* a use reads nothing; a partial write discards the other pieces */
    GCN_REG_DEAD = 1 << 3,
    GCN_REG_KILLED = 1 << 4,
    GCN_REG_EARLY_CLOBBER = 1 << 5,
    GCN_REG_RENAMABLE = 1 << 6,
    GCN_REG_INTERNAL = 1 << 7, /* reads a value written inside its bundle */
    GCN_REG_DEBUG = 1 << 8,
    GCN_REG_LO16 = 1 << 9, /* one half of its piece; a write keeps the other half */
    GCN_REG_HI16 = 1 << 10,
    GCN_REG_TYPED = 1 << 11 /* printed with its register's type: %0(s32) */
};

typedef struct gcn_operand {
    uint8_t kind;   /* gcn_operand_kind */
    uint8_t count;  /* pieces named; 0 unless this is a register */
    uint16_t flags; /* GCN_REG_* */
    uint32_t piece; /* the first one named: a unit, or a piece of `vreg`. Of a symbol, its id. */
    uint32_t vreg;  /* GCN_NONE unless this is a virtual register */
    uint32_t tied;  /* index of the operand that must share its register, or GCN_NONE */
    union {
        int64_t imm;
        uint32_t block;
        uint32_t frame;
        const gcn_regmask *regmask;
        const char *text; /* must live as long as the function */
    };
} gcn_operand;

/* Memory operands */

enum {
    GCN_ACCESS_LOAD = 1 << 0,
    GCN_ACCESS_STORE = 1 << 1,
    GCN_ACCESS_VOLATILE = 1 << 2,
    GCN_ACCESS_ORDERED = 1 << 3, /* atomic, and stronger than `unordered` */
    GCN_ACCESS_INVARIANT = 1 << 4,
    GCN_ACCESS_DEREFERENCEABLE = 1 << 5,
    GCN_ACCESS_NO_CLOBBER = 1 << 6, /* no store that may reach it comes before it */
    GCN_ACCESS_READ_ONLY = 1 << 7   /* it lies in an argument that is `noalias` and `readonly` */
};

/* Address spaces, as AMDGPU's data layout numbers them. Higher ones are kinds of global memory. */
enum {
    GCN_SPACE_FLAT,
    GCN_SPACE_GLOBAL,
    GCN_SPACE_REGION,
    GCN_SPACE_LOCAL,
    GCN_SPACE_CONSTANT,
    GCN_SPACE_PRIVATE,
    GCN_SPACE_CONSTANT_32
};

/* One entry of an !alias.scope or !noalias list, by metadata number. */
typedef struct gcn_alias_scope {
    uint32_t scope;
    uint32_t domain;
} gcn_alias_scope;

typedef struct gcn_access {
    const char *text; /* as MIR spells it, without the outer parentheses */
    uint32_t flags;   /* GCN_ACCESS_* */
    uint32_t space;
    uint64_t bytes;   /* 0 if unknown */
    const char *base; /* "%ir.p", "%stack.2", "@lds", "constant-pool"; NULL if unknown */
    int64_t offset;   /* with the constant steps that the IR takes from `base` */
    const gcn_alias_scope *scopes, *noalias;
    uint32_t num_scopes, num_noalias;
    const char *variable; /* the name of the IR's alloca that it lies in; NULL if unknown */
    /* `base` as data: a stack object or a pointer, or neither if it is unknown. */
    uint32_t frame;            /* or GCN_NONE */
    const gcn_symbol *pointer; /* or NULL */
    /* The alloca, global variable or noalias argument that it lies in, or NULL if that is not
     * known. No two of these overlap. */
    const gcn_symbol *object;
    const void *origin; /* for the builder's own use; may be NULL */
} gcn_access;

/* Whether both add their offsets to one address. */
static inline bool gcn_accesses_share_base(const gcn_access *a, const gcn_access *b) {
    return a->frame == b->frame && a->pointer == b->pointer && (a->frame != GCN_NONE || a->pointer);
}

/* Whether the host compiler's alias analysis tells two accesses apart. That holds only for one run
 * through their block, not between trips of a loop. False without such a host, as for MIR files. */
GCN_API bool gcn_host_proves_disjoint(const gcn_function *fn, const gcn_access *a,
                                      const gcn_access *b);

/* Instructions */

enum {
    GCN_INSTR_BUNDLED = 1 << 0, /* in one bundle with the instruction before it */
    GCN_INSTR_NO_FP_EXCEPT = 1 << 1,
    GCN_INSTR_FRAME_SETUP = 1 << 2,
    GCN_INSTR_FRAME_DESTROY = 1 << 3,
    /* What LLVM's IR has promised of the result, under the names that it has there. */
    GCN_INSTR_NNAN = 1 << 4,
    GCN_INSTR_NINF = 1 << 5,
    GCN_INSTR_NSZ = 1 << 6,
    GCN_INSTR_ARCP = 1 << 7,
    GCN_INSTR_CONTRACT = 1 << 8,
    GCN_INSTR_AFN = 1 << 9,
    GCN_INSTR_REASSOC = 1 << 10,
    GCN_INSTR_NUW = 1 << 11,
    GCN_INSTR_NSW = 1 << 12,
    GCN_INSTR_EXACT = 1 << 13,
    GCN_INSTR_DISJOINT = 1 << 14,
    GCN_INSTR_VALUE_FLAGS = (GCN_INSTR_DISJOINT << 1) - GCN_INSTR_NNAN
};

/* The flag that MIR spells as `word`, or 0. */
GCN_API uint32_t gcn_instr_flag_named(const char *word, size_t length);

typedef struct gcn_instr {
    const gcn_opcode *opcode;
    gcn_operand *operands; /* explicit definitions, explicit uses, then the implicit ones */
    uint32_t num_operands;
    uint32_t id;     /* below gcn_function_num_ids; revisions share it; unique in a function */
    uint32_t origin; /* id of the instruction that this one is a duplicate of, else its own */
    uint32_t flags;  /* GCN_INSTR_* */
    const gcn_access *const *accesses;
    uint32_t num_accesses;
    uint32_t offset;     /* in the module's source, or GCN_NONE */
    const char *prefix;  /* how MIR spells the value flags and any others: "nuw nsw"; or NULL */
    const char *trailer; /* what follows the operands, as in "debug-location !7"; or NULL */
} gcn_instr;

typedef GCN_VECTOR(const gcn_instr *) gcn_instr_vector;

/* Blocks, virtual registers and stack objects, each with a dense id */

typedef struct gcn_edge {
    uint32_t block;
    uint32_t probability; /* out of 2^31, or GCN_NONE */
} gcn_edge;

typedef struct gcn_block {
    const gcn_instr *const *instrs;
    uint32_t num_instrs;
    uint32_t number;            /* the N of bb.N */
    const char *label;          /* what follows bb.N, as in ".exit" or " (%ir-block.3)"; or "" */
    const gcn_edge *successors; /* complete, also where MIR leaves them implicit */
    uint32_t num_successors;
    uint32_t num_liveins;
    const gcn_span *liveins;
} gcn_block;

enum { GCN_VREG_WHOLE_WAVE = 1 << 0 };

typedef struct gcn_vreg {
    const gcn_class *reg_class; /* NULL if it has none yet; it is then as wide as its type */
    uint32_t piece;             /* its first */
    uint32_t count;
    uint32_t flags;   /* GCN_VREG_* */
    uint32_t number;  /* the N of %N; GCN_NONE if it has a name */
    const char *name; /* or NULL */
    const char *type; /* "s32", or NULL */
} gcn_vreg;

enum {
    GCN_FRAME_FIXED = 1 << 0,      /* %fixed-stack.N */
    GCN_FRAME_SPILL = 1 << 1,      /* type: spill-slot */
    GCN_FRAME_SGPR_SPILL = 1 << 2, /* stack-id: sgpr-spill */
    GCN_FRAME_REMOVED = 1 << 3
};

typedef struct gcn_frame_object {
    uint32_t number;  /* the N of %stack.N */
    uint32_t flags;   /* GCN_FRAME_* */
    const char *name; /* or NULL */
    uint64_t bytes;
    uint32_t alignment;
    int64_t offset; /* from the stack pointer on entry: of a fixed object, or any in final code */
} gcn_frame_object;

/* Reading a function */

GCN_API const char *gcn_function_name(const gcn_function *fn);
GCN_API const gcn_target *gcn_function_target(const gcn_function *fn);
GCN_API gcn_context *gcn_function_context(const gcn_function *fn);
/* The major version of the LLVM whose dialect the function is in. */
GCN_API uint32_t gcn_function_llvm_version(const gcn_function *fn);
/* From the IR section: "amdgpu_kernel" and so on, or "" for an ordinary function or none. */
GCN_API const char *gcn_function_convention(const gcn_function *fn);
/* Whether the hardware starts it: a kernel or a shader, by its convention or isEntryFunction. */
GCN_API bool gcn_function_is_entry(const gcn_function *fn);
/* The value of an IR attribute, "" for one without a value, or NULL. */
GCN_API const char *gcn_function_attribute(const gcn_function *fn, const char *name);
/* The text of metadata node !N after its '=', or NULL. */
GCN_API const char *gcn_function_metadata(const gcn_function *fn, uint32_t number);

GCN_API uint32_t gcn_function_num_blocks(const gcn_function *fn); /* in layout order; 0 is entry */
GCN_API uint32_t gcn_function_num_vregs(const gcn_function *fn);
GCN_API uint32_t gcn_function_num_pieces(const gcn_function *fn); /* units included */
GCN_API uint32_t gcn_function_num_frame_objects(const gcn_function *fn);
GCN_API uint32_t gcn_function_num_ids(const gcn_function *fn);
GCN_API const gcn_block *gcn_function_block(const gcn_function *fn, uint32_t block);
GCN_API const gcn_vreg *gcn_function_vreg(const gcn_function *fn, uint32_t vreg);
GCN_API const gcn_frame_object *gcn_function_frame_object(const gcn_function *fn, uint32_t frame);
/* For each piece, its virtual register or GCN_NONE; lasts until one is added. */
GCN_API const uint32_t *gcn_function_piece_owners(const gcn_function *fn);

/* What a GCN_OPERAND_TEXT names; NULL for any other operand. */
GCN_API const gcn_symbol *gcn_operand_symbol(const gcn_function *fn, const gcn_operand *operand);

/* The opcode's GCN_OP_* flags, with those that an inline asm's operands add. */
GCN_API uint64_t gcn_instr_properties(const gcn_instr *instr);
/* An instruction as MIR spells it. */
GCN_API char *gcn_instr_format(const gcn_function *fn, const gcn_instr *instr, gcn_arena *arena);
/* "%7.sub1", "$vgpr4_vgpr5". The pieces belong to one register. */
GCN_API char *gcn_pieces_format(const gcn_function *fn, gcn_span pieces, gcn_arena *arena);

static inline gcn_span gcn_operand_span(const gcn_operand *operand) {
    gcn_span span = {operand->piece, operand->count};
    return span;
}

static inline bool gcn_operand_writes(const gcn_operand *operand) {
    return operand->count && (operand->flags & GCN_REG_DEF);
}

/* Whether the operand needs the value that its own pieces hold before the instruction. The pieces
 * that a partial write leaves alone are not read: they just stay live. */
static inline bool gcn_operand_reads(const gcn_operand *operand) {
    if (!operand->count || (operand->flags & (GCN_REG_UNDEF | GCN_REG_DEBUG | GCN_REG_INTERNAL)))
        return false;
    return !(operand->flags & GCN_REG_DEF) || (operand->flags & (GCN_REG_LO16 | GCN_REG_HI16));
}

/* The index of an operand that is marked `undef` and is read all the same (the saved mask of
 * V_SET_INACTIVE_B32 in whole-wave code), or GCN_NONE. */
GCN_API uint32_t gcn_instr_hidden_read(const gcn_instr *instr);

/* Building and editing */

/* Holds text and arrays that instructions point to. */
GCN_API gcn_arena *gcn_function_arena(gcn_function *fn);

GCN_API gcn_operand gcn_operand_imm(int64_t value);
GCN_API gcn_operand gcn_operand_frame(uint32_t frame);
GCN_API gcn_operand gcn_operand_from_symbol(const gcn_symbol *symbol);
/* Names physical or virtual pieces; those of a virtual register may be a part of it. */
GCN_API gcn_operand gcn_operand_reg(const gcn_function *fn, gcn_span pieces, uint16_t flags);
GCN_API gcn_operand gcn_operand_vreg(const gcn_function *fn, uint32_t vreg, uint16_t flags);

/* These return an instruction that is yours to fill in until you put it in a block. */

/* Takes exactly these operands, and sets the ties that the opcode prescribes. */
GCN_API gcn_instr *gcn_instr_create(gcn_function *fn, const gcn_opcode *opcode,
                                    const gcn_operand *operands, uint32_t count);
/* The same, and adds the opcode's implicit operands and early-clobber marks. */
GCN_API gcn_instr *gcn_instr_build(gcn_function *fn, const gcn_opcode *opcode,
                                   const gcn_operand *operands, uint32_t count);
/* A copy with the same id, to take the place of `instr`. */
GCN_API gcn_instr *gcn_instr_revise(gcn_function *fn, const gcn_instr *instr);
/* A copy with a new id, to stand beside `instr`. */
GCN_API gcn_instr *gcn_instr_duplicate(gcn_function *fn, const gcn_instr *instr);
GCN_API void gcn_instr_add_operand(gcn_function *fn, gcn_instr *instr, gcn_operand operand);
/* Copies a memory operand, and spells its `base` and, if that is NULL, its `text`. */
GCN_API const gcn_access *gcn_access_create(gcn_function *fn, const gcn_access *description);
/* Gives a spill its memory operand: a load or store of `bytes` at `offset` in a stack object. */
GCN_API void gcn_instr_set_frame_access(gcn_function *fn, gcn_instr *instr, uint32_t frame,
                                        uint32_t offset, uint32_t bytes);

/* The setters copy the list. The old one stays readable. */
GCN_API void gcn_block_set_instrs(gcn_function *fn, uint32_t block, const gcn_instr *const *instrs,
                                  uint32_t count);
GCN_API void gcn_block_set_liveins(gcn_function *fn, uint32_t block, const gcn_span *liveins,
                                   uint32_t count);

GCN_API uint32_t gcn_function_add_vreg(gcn_function *fn, const gcn_class *reg_class,
                                       uint32_t flags);
/* The class must be as wide as the register. */
GCN_API void gcn_vreg_set_class(gcn_function *fn, uint32_t vreg, const gcn_class *reg_class);
GCN_API uint32_t gcn_function_add_frame_object(gcn_function *fn, uint64_t bytes, uint32_t alignment,
                                               uint32_t flags);
GCN_API void gcn_function_remove_frame_object(gcn_function *fn, uint32_t frame);

/* Forks: try something, then keep it or forget it */

/* A copy that shares the instructions and starts with no analyses and no messages. It is freed
 * with `fn` at the latest. Forks of one function may be used on different threads. */
GCN_API gcn_function *gcn_function_fork(gcn_function *fn);
/* Makes `fn` what its fork has become, messages included, and releases the fork. */
GCN_API void gcn_function_adopt(gcn_function *fn, gcn_function *fork);
GCN_API void gcn_function_discard(gcn_function *fork); /* accepts NULL */
/* Grows with every edit that changes something. */
GCN_API uint64_t gcn_function_revision(const gcn_function *fn);
/* Whether a function and a fork of it hold the same instructions. */
GCN_API bool gcn_function_same_code(const gcn_function *a, const gcn_function *b);

/* Messages */

/* Keeps a message with the function until the host prints it, after the function's name.
 * `instr` gives its place, and may be NULL. */
GCN_API void gcn_function_report(gcn_function *fn, gcn_severity severity, const gcn_instr *instr,
                                 const char *format, ...) GCN_PRINTF(4, 5);
/* Reports an error and returns GCN_FAILED. */
GCN_API gcn_status gcn_function_fail(gcn_function *fn, const gcn_instr *instr, const char *format,
                                     ...) GCN_PRINTF(3, 4);

#endif
