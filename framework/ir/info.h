/* The schema of machineFunctionInfo and the storage of its values. */
#ifndef GCN_IR_INFO_H
#define GCN_IR_INFO_H

#include "ir/function.h"

typedef enum info_type {
    INFO_BOOL,
    INFO_NUMBER,    /* 32 bits, unsigned */
    INFO_SIZE,      /* 64 bits */
    INFO_ALIGNMENT, /* a power of two */
    INFO_FRAME,     /* the id of a stack object */
    INFO_REG,
    INFO_REG_LIST
} info_type;

/* An entry of argumentInfo is three keys in a row. */
typedef enum info_role {
    INFO_PLAIN,
    INFO_ARGUMENT_REG,
    INFO_ARGUMENT_OFFSET,
    INFO_ARGUMENT_MASK
} info_role;

typedef struct info_key {
    const char *name; /* with dots for nesting */
    info_type type;
    info_role role;
    uint32_t since; /* the first LLVM version that knows it, or 0 */
    bool kept;      /* printed even when simplifying */
    int64_t preset;
    const char *preset_reg; /* a placeholder, or an argument's place in the callable ABI */
    const char *reg_class;  /* NULL: any vector register */
} info_key;

typedef struct info_value {
    bool present;
    uint32_t num_regs;
    int64_t number;
    gcn_span reg;
    const gcn_span *regs;
} info_value;

struct gcn_info {
    bool complete;       /* defaults have been filled in, so MIR is printed with all its keys */
    info_value values[]; /* one per key */
};

/* In the order of printing. */
extern const info_key info_keys[];
extern const uint32_t info_num_keys;

const info_key *info_key_find(const char *name); /* or NULL */

/* Makes a copy of the function's values its own, and returns it for editing. */
gcn_info *info_edit(gcn_function *fn);
/* What the input or a pass gave; all zeroes if none did. */
info_value info_given(const gcn_function *fn, const info_key *key);
/* What llc assumes for a key that is left out; `present` if llc then prints it. */
info_value info_default(const gcn_function *fn, const info_key *key);

/* These return what the key takes instead, as in "a power of two", or NULL if the value is fine. */
const char *info_check_number(const gcn_function *fn, const info_key *key, int64_t number);
const char *info_check_reg(const gcn_function *fn, const info_key *key, gcn_span reg,
                           gcn_arena *arena);

#endif
