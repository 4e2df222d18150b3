/* Rewrite rules as they are checked and kept, and sets of them that run as one pass. */
#ifndef GCN_DSL_RULES_RULE_H
#define GCN_DSL_RULES_RULE_H

#include "expr/expr.h"
#include "support/map.h"

enum {
    LONGEST_CLAUSE = 16, /* instructions */
    MOST_TERMS = 24,     /* of an instruction */
    MOST_VARIABLES = 64,
    WIDEST_REGISTER = 32, /* pieces */
    MOST_RULES = 4096     /* of a set */
};

/* A variable stands for a value, not for a register: each write in a pattern has a new one. */
typedef struct variable {
    const char *name;           /* "%x", "$scc", or "k" for an immediate */
    gcn_span fixed;             /* the units of a $register */
    uint32_t pieces;            /* 0: as wide as what it meets */
    const gcn_class *reg_class; /* as declared, or as a temporary's operands need */
    bool has_parts;             /* it is named with a sub-register somewhere */
    bool is_temporary;          /* a new virtual register of the replacement */
    uint32_t read, written;     /* its pieces, as bits, that the pattern reads and writes */
    uint32_t rewritten;         /* those that the replacement writes */
} variable;

typedef enum term_kind {
    TERM_ANY,      /* _ in a pattern */
    TERM_VARIABLE, /* %x, %x.sub1 or $vcc */
    TERM_NAME,     /* an immediate that the pattern binds */
    TERM_CONSTANT,
    TERM_COMPUTED /* an immediate that the replacement works out */
} term_kind;

/* One operand of an instruction in a rule. */
typedef struct term {
    term_kind kind;
    bool writes;
    uint32_t variable;
    uint32_t offset, count; /* the pieces of a sub-register; count 0 is the whole */
    int64_t constant;
    const expr *source; /* NULL for an implicit operand that the rule does not spell out */
} term;

typedef struct rule_instr {
    const statement *source;
    GCN_VECTOR(const gcn_opcode *) opcodes; /* alternatives, whose operands are alike */
    GCN_VECTOR(term) terms; /* the explicit operands, then the implicit ones but exec and mode */
    uint32_t follows; /* in a replacement: the pattern's instruction that picks the alternative */
} rule_instr;

typedef GCN_VECTOR(rule_instr) rule_instrs;

typedef struct rule {
    word name;
    rule_instrs pattern; /* the last is the root, whose place the replacement takes */
    rule_instrs replacement;
    GCN_VECTOR(const expr *) guards; /* all must hold */
    GCN_VECTOR(variable) variables;
    word_list variable_names;
    bool is_disabled;     /* a guard rules this target out */
    bool is_shipped;      /* and so proved by the tests, on every target */
    uint32_t forbids;     /* GCN_STATE_* in which its replacement cannot be made */
    uint64_t hits;        /* in the results that have been kept */
    bool is_called_alone; /* so that the user is told if it never fires */
} rule;

typedef GCN_VECTOR(rule *) rule_list;

typedef struct rule_set {
    gcn_pass pass;   /* its data is a rule_run */
    rule_list rules; /* in the order in which they are tried; none is dormant */
    id_map bucket_of_key;
    GCN_VECTOR(gcn_id_vector) buckets; /* of positions in `rules` */
    uint64_t *root_opcodes;            /* bit set by gcn_opcode.index */
    uint8_t *first_walk;               /* per rule: the walk of a block from which on it fires */
} rule_set;

typedef struct rule_run {
    const rule_set *set;
    uint32_t *hits; /* per rule of the set */
} rule_run;

static inline const rule_instr *root_of(const rule *self) {
    return &self->pattern.items[self->pattern.count - 1];
}

/* The pieces that a term names, as bits of its variable. */
static inline uint32_t term_mask(const rule *self, const term *named) {
    uint32_t count = named->count ? named->count : self->variables.items[named->variable].pieces;
    return (uint32_t)(((UINT64_C(1) << (count ? count : 1)) - 1) << named->offset);
}

/* compile.c: NULL after errors. `names` gives the pipeline's constants. */
rule *compile_rule(const scope *names, const statement *definition);

/* overlap.c: whether both rules take the same code, and nothing says which goes first */
bool rules_overlap(const rule *a, const rule *b);

/* set.c */
rule_set *create_rule_set(const scope *names, const word *name, rule_list rules);

/* guards.c: the functions of a `where` */
extern const builtin guard_functions[];

/* rewrite.c: the pass of a set */
gcn_status rewrite_function(const gcn_run *run);

#endif
