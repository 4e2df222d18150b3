/* Orders memory accesses and side effects.
 *
 * Each kind of memory keeps the accesses since its last fence. A load is compared with those
 * stores, and a store with all of them. Once there are STORE_WINDOW stores the next one becomes a
 * fence itself, which bounds the comparisons per access. */
#include "analysis/dependence_memory.h"

#include <string.h>

enum { STORE_WINDOW = 256 };
enum {
    FLAT_SPACE,
    GLOBAL_SPACE,
    REGION_SPACE,
    LOCAL_SPACE,
    CONSTANT_SPACE,
    PRIVATE_SPACE,
    CONSTANT_32_SPACE
};
enum { GLOBAL, REGION, LOCAL, PRIVATE, MEMORY_COUNT, ALL_MEMORIES = (1 << MEMORY_COUNT) - 1 };

typedef struct reference {
    const gcn_instr *instr;
    uint32_t node;
    uint32_t address_writes; /* how often its address registers had been written */
} reference;

typedef GCN_VECTOR(reference) reference_vector;

typedef struct memory {
    uint32_t fence; /* the node that all earlier accesses precede, or GCN_NONE */
    reference_vector loads, stores;
} memory;

struct memory_order {
    gcn_arena *arena;
    const uint32_t *writes;
    memory memories[MEMORY_COUNT];
    gcn_id_vector found;
};

static uint32_t memories_of_space(uint32_t space) {
    static const uint32_t known[] = {
        [FLAT_SPACE] = ALL_MEMORIES & ~(1 << REGION),
        [GLOBAL_SPACE] = 1 << GLOBAL,
        [REGION_SPACE] = 1 << REGION,
        [LOCAL_SPACE] = 1 << LOCAL,
        [CONSTANT_SPACE] = 1 << GLOBAL,
        [PRIVATE_SPACE] = 1 << PRIVATE,
        [CONSTANT_32_SPACE] = 1 << GLOBAL,
    };
    return space < GCN_COUNT_OF(known) ? known[space] : ALL_MEMORIES;
}

static bool lists_scope(const gcn_alias_scope *list, uint32_t count, uint32_t scope) {
    for (uint32_t i = 0; i < count; i++)
        if (list[i].scope == scope)
            return true;
    return false;
}

/* Whether, in some domain, `a` is declared apart from every scope of `b`. */
static bool scopes_exclude(const gcn_access *a, const gcn_access *b) {
    for (uint32_t i = 0; i < b->num_scopes; i++) {
        bool covered = true;
        for (uint32_t j = 0; j < b->num_scopes && covered; j++)
            covered = b->scopes[j].domain != b->scopes[i].domain ||
                      lists_scope(a->noalias, a->num_noalias, b->scopes[j].scope);
        if (covered)
            return true;
    }
    return false;
}

static bool ranges_apart(int64_t a, uint64_t a_bytes, int64_t b, uint64_t b_bytes) {
    if (!a_bytes || !b_bytes)
        return false;
    return a <= b ? (uint64_t)b - (uint64_t)a >= a_bytes : (uint64_t)a - (uint64_t)b >= b_bytes;
}

static bool is_stack_object(const char *base) {
    return strncmp(base, "%stack.", strlen("%stack.")) == 0;
}

/* `a` comes first. */
static bool accesses_apart(const gcn_access *a, const gcn_access *b) {
    if ((b->flags & (GCN_ACCESS_NO_CLOBBER | GCN_ACCESS_STORE)) == GCN_ACCESS_NO_CLOBBER)
        return true;
    if (!(memories_of_space(a->space) & memories_of_space(b->space)))
        return true;
    if (a->variable && b->variable && strcmp(a->variable, b->variable) != 0)
        return true;
    if (a->base && b->base) {
        bool same = strcmp(a->base, b->base) == 0;
        if (same ? ranges_apart(a->offset, a->bytes, b->offset, b->bytes)
                 : is_stack_object(a->base) && is_stack_object(b->base))
            return true;
    }
    return scopes_exclude(a, b) || scopes_exclude(b, a);
}

static bool same_address_part(const gcn_operand *a, const gcn_operand *b) {
    if (a->kind != b->kind)
        return false;
    if (a->kind == GCN_OPERAND_REG)
        return a->piece == b->piece && a->count == b->count && gcn_operand_reads(a) &&
               gcn_operand_reads(b);
    if (a->kind == GCN_OPERAND_FRAME)
        return a->frame == b->frame;
    return a->kind == GCN_OPERAND_IMM && a->imm == b->imm;
}

/* Outside scratch memory a buffer instruction's register may be an index rather than an offset. */
static bool has_plain_address(const gcn_instr *instr) {
    const gcn_opcode *opcode = instr->opcode;
    if (!opcode->address_operands || opcode->offset_operand >= instr->num_operands ||
        instr->num_accesses != 1 || instr->operands[opcode->offset_operand].kind != GCN_OPERAND_IMM)
        return false;
    return (opcode->flags & (GCN_OP_DS | GCN_OP_FLAT)) ||
           instr->accesses[0]->space == PRIVATE_SPACE;
}

/* Whether two accesses add disjoint offsets to one address. */
static bool offsets_apart(const reference *a, const reference *b) {
    const gcn_instr *first = a->instr, *second = b->instr;
    uint64_t family = GCN_OP_DS | GCN_OP_FLAT;
    if (a->address_writes != b->address_writes || !has_plain_address(first) ||
        !has_plain_address(second) || first->accesses[0]->space != second->accesses[0]->space ||
        ((first->opcode->flags ^ second->opcode->flags) & family))
        return false;
    uint32_t ours = first->opcode->address_operands, theirs = second->opcode->address_operands;
    for (; ours && theirs; ours &= ours - 1, theirs &= theirs - 1)
        if (!same_address_part(&first->operands[__builtin_ctz(ours)],
                               &second->operands[__builtin_ctz(theirs)]))
            return false;
    return ours == theirs && ranges_apart(first->operands[first->opcode->offset_operand].imm,
                                          first->accesses[0]->bytes,
                                          second->operands[second->opcode->offset_operand].imm,
                                          second->accesses[0]->bytes);
}

static uint32_t count_address_writes(const memory_order *self, const gcn_instr *instr) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < instr->num_operands && instr->opcode->address_operands >> i; i++)
        for (uint32_t k = 0; k < instr->operands[i].count; k++)
            if (instr->opcode->address_operands >> i & 1)
                total += self->writes[instr->operands[i].piece + k];
    return total;
}

static bool may_alias(const reference *a, const reference *b) {
    if (offsets_apart(a, b))
        return false;
    for (uint32_t i = 0; i < a->instr->num_accesses; i++)
        for (uint32_t j = 0; j < b->instr->num_accesses; j++)
            if (!accesses_apart(a->instr->accesses[i], b->instr->accesses[j]))
                return true;
    return false;
}

static void follow_aliases(memory_order *self, const reference_vector *earlier,
                           const reference *access) {
    for (uint32_t i = 0; i < earlier->count; i++)
        if (may_alias(&earlier->items[i], access))
            GCN_PUSH(self->arena, &self->found, earlier->items[i].node);
}

static void add_fence(memory_order *self, memory *place, uint32_t node) {
    for (uint32_t i = 0; i < place->loads.count; i++)
        GCN_PUSH(self->arena, &self->found, place->loads.items[i].node);
    for (uint32_t i = 0; i < place->stores.count; i++)
        GCN_PUSH(self->arena, &self->found, place->stores.items[i].node);
    place->loads.count = place->stores.count = 0;
    place->fence = node;
}

/* What an instruction does to memory, all of its accesses taken together. */
typedef struct effect {
    uint32_t memories;
    bool fences, stores;
} effect;

static effect effect_of(const gcn_instr *instr) {
    uint64_t properties = gcn_instr_properties(instr);
    effect fence = {.memories = ALL_MEMORIES, .fences = true};
    effect result = {.stores = (properties & GCN_OP_STORE) != 0};
    if (properties & GCN_OP_SIDE_EFFECTS)
        return fence;
    if (!(properties & (GCN_OP_LOAD | GCN_OP_STORE)))
        return result;
    if (!instr->num_accesses)
        return fence;
    for (uint32_t i = 0; i < instr->num_accesses; i++) {
        const gcn_access *access = instr->accesses[i];
        if (access->flags & (GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED))
            return fence;
        if (result.stores || !(access->flags & GCN_ACCESS_INVARIANT))
            result.memories |= memories_of_space(access->space);
    }
    return result;
}

memory_order *memory_order_create(gcn_arena *arena, const uint32_t *writes) {
    memory_order *self = GCN_NEW(arena, memory_order, 1);
    self->arena = arena;
    self->writes = writes;
    return self;
}

void memory_order_begin_region(memory_order *self) {
    for (memory *place = self->memories; place < self->memories + MEMORY_COUNT; place++) {
        place->fence = GCN_NONE;
        place->loads.count = place->stores.count = 0;
    }
}

gcn_ids memory_order_add(memory_order *self, const gcn_instr *instr, uint32_t node) {
    effect does = effect_of(instr);
    reference access = {instr, node, count_address_writes(self, instr)};
    self->found.count = 0;
    for (uint32_t kind = 0; does.memories >> kind; kind++) {
        memory *place = &self->memories[kind];
        if (!(does.memories >> kind & 1))
            continue;
        if (place->fence != GCN_NONE)
            GCN_PUSH(self->arena, &self->found, place->fence);
        if (does.fences || (does.stores && place->stores.count == STORE_WINDOW)) {
            add_fence(self, place, node);
            continue;
        }
        follow_aliases(self, &place->stores, &access);
        if (does.stores)
            follow_aliases(self, &place->loads, &access);
        GCN_PUSH(self->arena, does.stores ? &place->stores : &place->loads, access);
    }
    return (gcn_ids){self->found.items, self->found.count};
}
