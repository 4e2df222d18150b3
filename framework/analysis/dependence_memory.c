/* Orders memory accesses, barriers, and instructions that may raise floating-point exceptions.
 *
 * Each memory keeps the accesses since its last barrier. A load is compared with the stores among
 * them, and a store with all. After STORE_WINDOW stores the next one acts as a barrier for that
 * memory, which bounds the comparisons per access. */
#include "analysis/dependence_memory.h"

#include "analysis/alias.h"

enum { STORE_WINDOW = 256 };

typedef struct reference {
    const gcn_instr *instr;
    uint32_t node;
    uint32_t address_writes; /* how often its address registers had been written */
} reference;

typedef GCN_VECTOR(reference) reference_vector;

typedef struct memory {
    uint32_t barrier; /* the node that all earlier accesses precede, or GCN_NONE */
    reference_vector loads, stores;
} memory;

/* The exception flags are one more memory. Setting a flag commutes with setting another, so an
 * instruction that may raise counts as a load of it: only barriers keep it in place. */
enum { EXCEPTION_FLAGS = MEMORY_COUNT, TRACKED };

struct memory_order {
    const gcn_function *fn;
    gcn_arena *arena;
    const uint32_t *writes;
    memory memories[TRACKED];
    gcn_id_vector found;
};

static uint32_t count_address_writes(const memory_order *self, const gcn_instr *instr) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < instr->num_operands && instr->opcode->address_operands >> i; i++)
        for (uint32_t k = 0; k < instr->operands[i].count; k++)
            if (instr->opcode->address_operands >> i & 1)
                total += self->writes[instr->operands[i].piece + k];
    return total;
}

static void follow_aliases(memory_order *self, const reference_vector *earlier,
                           const reference *access) {
    for (uint32_t i = 0; i < earlier->count; i++) {
        const reference *other = &earlier->items[i];
        if (gcn_may_alias(self->fn, other->instr, access->instr,
                          other->address_writes == access->address_writes))
            GCN_PUSH(self->arena, &self->found, other->node);
    }
}

static void add_barrier(memory_order *self, memory *touched, uint32_t node) {
    for (uint32_t i = 0; i < touched->loads.count; i++)
        GCN_PUSH(self->arena, &self->found, touched->loads.items[i].node);
    for (uint32_t i = 0; i < touched->stores.count; i++)
        GCN_PUSH(self->arena, &self->found, touched->stores.items[i].node);
    touched->loads.count = touched->stores.count = 0;
    touched->barrier = node;
}

static uint32_t touched_by(const gcn_instr *instr, uint64_t properties) {
    bool accesses =
        (properties & (GCN_OP_LOAD | GCN_OP_STORE)) && !gcn_instr_is_invariant_load(instr);
    return (accesses ? memories_of(instr) : 0) |
           (gcn_instr_may_raise(instr) ? 1U << EXCEPTION_FLAGS : 0);
}

memory_order *memory_order_create(const gcn_function *fn, gcn_arena *arena,
                                  const uint32_t *writes) {
    memory_order *self = GCN_NEW(arena, memory_order, 1);
    self->fn = fn;
    self->arena = arena;
    self->writes = writes;
    return self;
}

void memory_order_begin_region(memory_order *self) {
    for (memory *each = self->memories; each < self->memories + TRACKED; each++) {
        each->barrier = GCN_NONE;
        each->loads.count = each->stores.count = 0;
    }
}

gcn_ids memory_order_add(memory_order *self, const gcn_instr *instr, uint32_t node) {
    const uint64_t properties = gcn_instr_properties(instr);
    const bool is_barrier = gcn_instr_is_memory_barrier(instr);
    const uint32_t memories = is_barrier ? (1U << TRACKED) - 1 : touched_by(instr, properties);
    const reference access = {instr, node, count_address_writes(self, instr)};
    self->found.count = 0;
    for (uint32_t kind = 0; memories >> kind; kind++) {
        if (!(memories >> kind & 1))
            continue;
        memory *touched = &self->memories[kind];
        bool stores = (properties & GCN_OP_STORE) && kind != EXCEPTION_FLAGS;
        if (touched->barrier != GCN_NONE)
            GCN_PUSH(self->arena, &self->found, touched->barrier);
        if (is_barrier || (stores && touched->stores.count == STORE_WINDOW)) {
            add_barrier(self, touched, node);
            continue;
        }
        follow_aliases(self, &touched->stores, &access);
        if (stores)
            follow_aliases(self, &touched->loads, &access);
        GCN_PUSH(self->arena, stores ? &touched->stores : &touched->loads, access);
    }
    return (gcn_ids){self->found.items, self->found.count};
}
