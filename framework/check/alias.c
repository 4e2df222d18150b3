/* What the checker believes of memory: only what `before` says, and no more of that than
 * docs/analyses.md lists. It shares no code with the scheduler's alias analysis. */
#include "check/proof.h"

#include <gcnpipe/info.h>

#include <string.h>

bool reads_constant_memory(const gcn_instr *load) {
    for (uint32_t i = 0; i < load->num_accesses; i++) {
        const gcn_access *access = load->accesses[i];
        bool is_constant =
            access->space == GCN_SPACE_CONSTANT || access->space == GCN_SPACE_CONSTANT_32;
        bool may_be_merged = !access->bytes || access->bytes > sizeof(uint32_t);
        if (!(access->flags & GCN_ACCESS_INVARIANT) ||
            !(access->flags & GCN_ACCESS_DEREFERENCEABLE) || access->space == GCN_SPACE_PRIVATE ||
            (may_be_merged && !is_constant))
            return false;
    }
    return true;
}

bool may_repeat_later(const node *computed) {
    const gcn_instr *instr = computed->instr;
    if (computed->role != ROLE_LOAD)
        return computed->role == ROLE_PURE;
    for (uint32_t i = 0; i < instr->num_accesses; i++) {
        const gcn_access *access = instr->accesses[i];
        if (!(access->flags & GCN_ACCESS_READ_ONLY) ||
            (access->space != GCN_SPACE_GLOBAL && access->space != GCN_SPACE_CONSTANT))
            return false;
    }
    return true;
}

static bool is_launch_pointer(const trace *code, value input) {
    gcn_span unit = {input.ref, 1};
    return input.kind == VALUE_ENTRY && gcn_function_is_entry(code->fn) &&
           (gcn_spans_overlap(unit, gcn_info_reg(code->fn, "argumentInfo.kernargSegmentPtr.reg")) ||
            gcn_spans_overlap(unit, gcn_info_reg(code->fn, "argumentInfo.dispatchPtr.reg")));
}

/* `dereferenceable` may hold only under a branch, or only for the first part of a merged load.
 * The kernel's arguments and its dispatch packet are there from start to end. */
bool may_fault(trace *code, const node *computed) {
    const gcn_instr *instr = computed->instr;
    uint32_t next = computed->inputs;
    for (uint32_t i = 0; instr->num_accesses && i < instr->num_operands; i++)
        for (uint32_t k = inputs_of_operand(code->target, &instr->operands[i]); k > 0; k--) {
            uint32_t source = value_source(code, code->inputs.items[next++]);
            if (!is_launch_pointer(code, code->values.items[source]))
                return true;
        }
    return instr->num_accesses && next == computed->inputs;
}

static uint32_t memory_of(uint32_t space) {
    return space == GCN_SPACE_CONSTANT || space > GCN_SPACE_PRIVATE ? GCN_SPACE_GLOBAL : space;
}

static bool spaces_differ(uint32_t a, uint32_t b) {
    return a != GCN_SPACE_FLAT && b != GCN_SPACE_FLAT && memory_of(a) != memory_of(b);
}

static bool ranges_differ(int64_t a, uint64_t a_bytes, int64_t b, uint64_t b_bytes) {
    if (!a_bytes || !b_bytes)
        return false;
    return a < b ? (uint64_t)b - (uint64_t)a >= a_bytes : (uint64_t)a - (uint64_t)b >= b_bytes;
}

static bool is_in_own_frame(const gcn_function *fn, const gcn_access *access) {
    return access->frame != GCN_NONE &&
           !(gcn_function_frame_object(fn, access->frame)->flags & GCN_FRAME_FIXED);
}

static bool objects_differ(const gcn_function *fn, const gcn_access *a, const gcn_access *b) {
    return (a->object && b->object && a->object != b->object) ||
           (is_in_own_frame(fn, a) && is_in_own_frame(fn, b));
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

/* Of a transfer to or from LDS, only the LDS end is described, and its size is one lane's. */
static bool accesses_differ(const gcn_function *fn, const gcn_access *a, const gcn_access *b,
                            bool transfers) {
    if (spaces_differ(a->space, b->space))
        return true;
    if (transfers && !(a->space == GCN_SPACE_LOCAL && b->space == GCN_SPACE_LOCAL))
        return false;
    if (gcn_accesses_share_base(a, b))
        return !transfers && a->space <= GCN_SPACE_CONSTANT_32 &&
               ranges_differ(a->offset, a->bytes, b->offset, b->bytes);
    return objects_differ(fn, a, b) || scopes_exclude(a, b) || scopes_exclude(b, a) ||
           (!transfers && gcn_host_proves_disjoint(fn, a, b));
}

static bool is_transfer(const gcn_instr *instr) {
    uint64_t flags = instr->opcode->flags;
    return (flags & GCN_OP_VMEM) && (flags & GCN_OP_VALU) && !(flags & GCN_OP_SPILL);
}

static bool lacks_an_end(const gcn_instr *instr) {
    uint32_t in_lds = 0;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        in_lds += instr->accesses[i]->space == GCN_SPACE_LOCAL;
    return is_transfer(instr) && (!in_lds || in_lds == instr->num_accesses);
}

static bool annotations_differ(const gcn_function *fn, const gcn_instr *first,
                               const gcn_instr *second) {
    bool transfers = is_transfer(first) || is_transfer(second);
    for (uint32_t i = 0; i < first->num_accesses; i++)
        for (uint32_t k = 0; k < second->num_accesses; k++)
            if (!accesses_differ(fn, first->accesses[i], second->accesses[k], transfers))
                return false;
    return true;
}

enum { LONGEST_ADDRESS = 24 };

/* The values and immediates to which an access adds its offset. */
typedef struct address {
    uint64_t parts[LONGEST_ADDRESS];
    uint32_t count;
    bool is_undefined;
} address;

static bool find_address(trace *code, const node *access, address *out) {
    const gcn_instr *instr = access->instr;
    const gcn_opcode *opcode = instr->opcode;
    const uint32_t *inputs = code->inputs.items + access->inputs;
    if (!opcode->offset_operand || instr->num_accesses != 1 ||
        instr->num_operands < opcode->num_operands ||
        instr->operands[opcode->offset_operand].kind != GCN_OPERAND_IMM)
        return false;
    /* Outside scratch memory, the register of a buffer instruction may be an index. */
    if (!(opcode->flags & (GCN_OP_DS | GCN_OP_FLAT)) &&
        instr->accesses[0]->space != GCN_SPACE_PRIVATE)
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
            for (uint32_t k = 0; k < count; k++) {
                uint32_t source = value_source(code, inputs[k]);
                out->parts[out->count++] = source;
                out->is_undefined |= source == UNDEFINED_VALUE;
            }
        }
        inputs += count;
    }
    return true;
}

typedef enum relation { UNRELATED, DISJOINT, OVERLAPPING } relation;

static relation compare_addresses(trace *code, const node *first, const node *second) {
    const uint64_t unit = GCN_OP_SMEM | GCN_OP_VMEM | GCN_OP_FLAT | GCN_OP_DS;
    const gcn_instr *a = first->instr, *b = second->instr;
    address at[2] = {0};
    if (((a->opcode->flags ^ b->opcode->flags) & unit) || !find_address(code, first, &at[0]) ||
        !find_address(code, second, &at[1]) || at[0].count != at[1].count ||
        memcmp(at[0].parts, at[1].parts, sizeof at[0].parts) != 0 ||
        a->accesses[0]->space != b->accesses[0]->space)
        return UNRELATED;
    if (ranges_differ(a->operands[a->opcode->offset_operand].imm, a->accesses[0]->bytes,
                      b->operands[b->opcode->offset_operand].imm, b->accesses[0]->bytes))
        return DISJOINT;
    return at[0].is_undefined ? UNRELATED : OVERLAPPING;
}

bool may_swap(proof *self, const node *first, const node *second) {
    if (first->role == ROLE_UNORDERED || second->role == ROLE_UNORDERED)
        return !self->before.final || first->role == second->role;
    if (first->role == ROLE_ORDERED || second->role == ROLE_ORDERED)
        return false;
    if (first->role == ROLE_RAISING || second->role == ROLE_RAISING)
        return true;
    if (lacks_an_end(first->instr) || lacks_an_end(second->instr))
        return false;
    relation seen = compare_addresses(&self->before, first, second);
    return seen == UNRELATED ? annotations_differ(self->before.fn, first->instr, second->instr)
                             : seen == DISJOINT;
}
