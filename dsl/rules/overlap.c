/* Finds two rules of one rank whose patterns have one shape and fit the same code. */
#include "rules/encoding.h"

#include <string.h>

/* Where a term's value comes from: a result of the pattern, by instruction and operand. */
static uint32_t origin_of(const rule *self, const term *read) {
    for (uint32_t n = 0; read->kind == TERM_VARIABLE && n < self->pattern.count; n++) {
        const rule_instr *instr = &self->pattern.items[n];
        for (uint32_t i = 0; i < instr->terms.count; i++) {
            const term *result = &instr->terms.items[i];
            if (result->kind == TERM_VARIABLE && result->writes &&
                result->variable == read->variable &&
                (term_mask(self, result) & term_mask(self, read)))
                return n * MOST_TERMS + i;
        }
    }
    return GCN_NONE;
}

static bool needs_register(const rule *self, const term *named) {
    const variable *known =
        named->kind == TERM_VARIABLE ? &self->variables.items[named->variable] : NULL;
    return known && (known->has_parts || known->fixed.count);
}

static bool needs_immediate(const term *named) {
    return named->kind == TERM_CONSTANT || named->kind == TERM_NAME;
}

static bool terms_meet(const rule *a, const term *x, const rule *b, const term *y) {
    if (x->kind == TERM_CONSTANT && y->kind == TERM_CONSTANT)
        return x->constant == y->constant;
    if ((needs_immediate(x) && needs_register(b, y)) ||
        (needs_immediate(y) && needs_register(a, x)))
        return false;
    if (x->kind == TERM_VARIABLE && y->kind == TERM_VARIABLE) {
        const variable *left = &a->variables.items[x->variable];
        const variable *right = &b->variables.items[y->variable];
        if (left->reg_class != right->reg_class || left->fixed.first != right->fixed.first ||
            (left->written && x->offset != y->offset))
            return false;
    }
    return x->writes || origin_of(a, x) == origin_of(b, y);
}

/* `%x, 3` and `%x, 5` both fit an operation on 5 and 3, but no compiler leaves that unfolded. */
static bool operands_meet(const rule *a, const rule *b, uint32_t index, const gcn_opcode *opcode,
                          bool swap) {
    const rule_instr *left = &a->pattern.items[index], *right = &b->pattern.items[index];
    bool only_left = false, only_right = false; /* of the two sources, asks for an immediate */
    for (uint32_t i = 0; i < left->terms.count; i++) {
        const uint32_t other = opcode->flags & GCN_OP_SYMMETRIC ? swapped_operand(opcode, i) : i;
        const term *x = &left->terms.items[i], *y = &right->terms.items[swap ? other : i];
        if (!terms_meet(a, x, b, y))
            return false;
        only_left |= other != i && needs_immediate(x) && !needs_immediate(y);
        only_right |= other != i && needs_immediate(y) && !needs_immediate(x);
    }
    return !(only_left && only_right);
}

static bool instrs_meet(const rule *a, const rule *b, uint32_t index) {
    const rule_instr *left = &a->pattern.items[index], *right = &b->pattern.items[index];
    const gcn_opcode *shared = NULL;
    for (uint32_t i = 0; i < left->opcodes.count; i++)
        for (uint32_t k = 0; k < right->opcodes.count; k++)
            shared =
                left->opcodes.items[i] == right->opcodes.items[k] ? left->opcodes.items[i] : shared;
    const uint32_t orders = !shared ? 0 : shared->flags & GCN_OP_SYMMETRIC ? 2 : 1;
    for (uint32_t swap = 0; swap < orders; swap++)
        if (operands_meet(a, b, index, shared, swap))
            return true;
    return false;
}

static bool same_text(const expr *a, const expr *b) {
    uint32_t length = a->end - a->at.offset;
    return length == b->end - b->at.offset &&
           memcmp(a->at.source->text + a->at.offset, b->at.source->text + b->at.offset, length) ==
               0;
}

/* Guards that differ are taken to tell the rules apart. */
bool rules_overlap(const rule *a, const rule *b) {
    if (a->pattern.count != b->pattern.count || a->guards.count != b->guards.count)
        return false;
    for (uint32_t i = 0; i < a->guards.count; i++)
        if (!same_text(a->guards.items[i], b->guards.items[i]))
            return false;
    for (uint32_t i = a->pattern.count; i-- > 0;)
        if (!instrs_meet(a, b, i))
            return false;
    return true;
}
