/* Whether two accesses may touch the same bytes. Only what `before` says of them is believed. */
#include "check/proof.h"

#include <string.h>

enum { FLAT_SPACE, GLOBAL_SPACE, REGION_SPACE, LDS_SPACE, CONSTANT_SPACE, PRIVATE_SPACE };

/* Higher numbers are constant memory by a short pointer, and buffers: all of it global. */
static uint32_t memory_of(uint32_t space) {
    return space == CONSTANT_SPACE || space > PRIVATE_SPACE ? GLOBAL_SPACE : space;
}

static bool spaces_differ(uint32_t a, uint32_t b) {
    if (a == FLAT_SPACE || b == FLAT_SPACE)
        return a == REGION_SPACE || b == REGION_SPACE;
    return memory_of(a) != memory_of(b);
}

static bool ranges_differ(int64_t a, uint64_t a_bytes, int64_t b, uint64_t b_bytes) {
    if (!a_bytes || !b_bytes)
        return false;
    return a < b ? (uint64_t)b - (uint64_t)a >= a_bytes : (uint64_t)a - (uint64_t)b >= b_bytes;
}

static bool is_stack_object(const char *base) {
    return strncmp(base, "%stack.", strlen("%stack.")) == 0;
}

static bool bases_differ(const gcn_access *a, const gcn_access *b) {
    if (a->variable && b->variable && strcmp(a->variable, b->variable) != 0)
        return true;
    if (!a->base || !b->base)
        return false;
    if (strcmp(a->base, b->base) == 0)
        return ranges_differ(a->offset, a->bytes, b->offset, b->bytes);
    return is_stack_object(a->base) && is_stack_object(b->base);
}

static bool excludes_scope(const gcn_access *access, uint32_t scope) {
    for (uint32_t i = 0; i < access->num_noalias; i++)
        if (access->noalias[i].scope == scope)
            return true;
    return false;
}

/* Whether, in some domain, `a` is declared not to alias any of the scopes that `b` is in. */
static bool scopes_exclude(const gcn_access *a, const gcn_access *b) {
    for (uint32_t i = 0; i < b->num_scopes; i++) {
        bool all = true;
        for (uint32_t k = 0; all && k < b->num_scopes; k++)
            all =
                b->scopes[k].domain != b->scopes[i].domain || excludes_scope(a, b->scopes[k].scope);
        if (all)
            return true;
    }
    return false;
}

static bool accesses_differ(const gcn_access *first, const gcn_access *second) {
    if (!((first->flags | second->flags) & GCN_ACCESS_STORE))
        return true;
    if ((second->flags & (GCN_ACCESS_NO_CLOBBER | GCN_ACCESS_STORE)) == GCN_ACCESS_NO_CLOBBER)
        return true;
    return spaces_differ(first->space, second->space) || bases_differ(first, second) ||
           scopes_exclude(first, second) || scopes_exclude(second, first);
}

static bool annotations_differ(const gcn_instr *first, const gcn_instr *second) {
    for (uint32_t i = 0; i < first->num_accesses; i++)
        for (uint32_t k = 0; k < second->num_accesses; k++)
            if (!accesses_differ(first->accesses[i], second->accesses[k]))
                return false;
    return true;
}

enum { LONGEST_ADDRESS = 24 };

/* The values and immediates to which an access adds its offset. */
typedef struct address {
    uint64_t parts[LONGEST_ADDRESS];
    uint32_t count;
} address;

static bool find_address(trace *code, const node *access, address *out) {
    const gcn_instr *instr = access->instr;
    const gcn_opcode *opcode = instr->opcode;
    const uint32_t *inputs = code->inputs.items + access->inputs;
    if (!opcode->offset_operand || instr->num_accesses != 1 ||
        instr->num_operands < opcode->num_operands ||
        instr->operands[opcode->offset_operand].kind != GCN_OPERAND_IMM)
        return false;
    for (uint32_t i = 0; i < opcode->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        uint32_t count = inputs_of_operand(code->target, operand);
        if (opcode->address_operands >> i & 1) {
            if (out->count + count + 2 > LONGEST_ADDRESS || operand->kind == GCN_OPERAND_TEXT)
                return false;
            out->parts[out->count++] = operand->kind == GCN_OPERAND_IMM     ? (uint64_t)operand->imm
                                       : operand->kind == GCN_OPERAND_FRAME ? operand->frame
                                                                            : count;
            out->parts[out->count++] = operand->kind;
            for (uint32_t k = 0; k < count; k++)
                out->parts[out->count++] = value_source(code, inputs[k]);
        }
        inputs += count;
    }
    return true;
}

static bool offsets_differ(trace *code, const node *first, const node *second) {
    const uint64_t unit = GCN_OP_SMEM | GCN_OP_VMEM | GCN_OP_FLAT | GCN_OP_DS;
    const gcn_instr *a = first->instr, *b = second->instr;
    address at[2] = {0};
    if (((a->opcode->flags ^ b->opcode->flags) & unit) || !find_address(code, first, &at[0]) ||
        !find_address(code, second, &at[1]) || at[0].count != at[1].count ||
        memcmp(at[0].parts, at[1].parts, sizeof at[0].parts) != 0)
        return false;
    return ranges_differ(a->operands[a->opcode->offset_operand].imm, a->accesses[0]->bytes,
                         b->operands[b->opcode->offset_operand].imm, b->accesses[0]->bytes);
}

bool may_swap(proof *self, const node *first, const node *second) {
    if (first->role == ROLE_ANCHORED || second->role == ROLE_ANCHORED)
        return !self->before.final || first->role == second->role;
    if (first->role == ROLE_ORDERED || second->role == ROLE_ORDERED)
        return false;
    return annotations_differ(first->instr, second->instr) ||
           offsets_differ(&self->before, first, second);
}
