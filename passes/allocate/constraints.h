/* Which registers a piece of an operand may be given.
 *
 * A constraint comes from the operand, not from its whole virtual register: a piece that is only
 * ever named alone is free of its tuple's alignment. */
#ifndef ALLOCATE_CONSTRAINTS_H
#define ALLOCATE_CONSTRAINTS_H

#include "file.h"

enum { RULE_ANY = 0, RULE_BUCKETS = 64 };

typedef struct rule {
    const gcn_class *reg_class;
    regset starts; /* of the operand */
    uint8_t offset, count;
    uint8_t index; /* of the piece in the operand */
    uint16_t next; /* in its bucket */
} rule;

typedef struct rule_table {
    const gcn_target *target;
    register_file file;
    gcn_arena *arena;
    GCN_VECTOR(rule) rules;
    uint16_t buckets[RULE_BUCKETS];
} rule_table;

void rules_init(rule_table *self, const gcn_target *target, const register_file *file,
                gcn_arena *arena);
/* The rule for the first of `count` pieces at `offset` in a class; the others' rules follow it. */
uint16_t rules_for(rule_table *self, const gcn_class *reg_class, uint32_t offset, uint32_t count);
/* Where such an operand may begin, without making a rule of it. */
regset rule_starts(const rule_table *self, const gcn_class *reg_class, uint32_t offset,
                   uint32_t count, regset usable);
/* The registers for a piece, such that all of its operand lies in `usable`. */
regset rule_registers(const rule *self, regset usable);

#endif
