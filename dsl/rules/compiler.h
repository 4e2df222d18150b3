/* What the files that check a rule share. */
#ifndef GCN_DSL_RULES_COMPILER_H
#define GCN_DSL_RULES_COMPILER_H

#include "rules/rule.h"

typedef struct compiler {
    scope names; /* of the guards and of computed immediates */
    reporter *errors;
    gcn_arena *arena;
    const gcn_target *target;
    rule *made;
    bool in_pattern; /* else in the replacement */
} compiler;

/* Each of these reports what is wrong, and returns false. */

/* opcodes.c: finds the alternatives of an instruction, and counts its operands */
bool read_opcodes(compiler *self, rule_instr *instr);
/* terms.c */
bool read_terms(compiler *self, rule_instr *instr);
/* dataflow.c: these follow the values through a clause whose terms have been read */
bool check_pattern_flow(compiler *self);
bool check_replacement_flow(compiler *self);

#endif
