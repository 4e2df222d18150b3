/* What memory operands can be believed to say.
 *
 * LLVM keeps a fact true only as far as its own passes rely on it, so this believes no more than
 * its scheduler does (MachineInstr::mayAlias and isDereferenceableInvariantLoad), and less where
 * that is known to be wrong. docs/analyses.md lists the facts that are left out, and why. */
#include "analysis/alias.h"

/* SILoadStoreOptimizer merges neighbouring loads of a dword or more, and gives the result the
 * flags of the first. Beyond one dword, only the address space speaks for all of the bytes. A
 * stack argument is marked invariant although a tail call overwrites it. */
static bool is_invariant(const gcn_access *access) {
    const uint32_t wanted = GCN_ACCESS_INVARIANT | GCN_ACCESS_DEREFERENCEABLE;
    const uint32_t unwanted = GCN_ACCESS_STORE | GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED;
    if ((access->flags & (wanted | unwanted)) != wanted || access->space == GCN_SPACE_PRIVATE)
        return false;
    return access->space == GCN_SPACE_CONSTANT || access->space == GCN_SPACE_CONSTANT_32 ||
           (access->bytes && access->bytes <= sizeof(uint32_t));
}

/* LLVM believes the same of such an argument, in BasicAAResult::getModRefInfoMask. */
static bool is_repeatable(const gcn_access *access) {
    const uint32_t unwanted = GCN_ACCESS_STORE | GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED;
    return is_invariant(access) ||
           ((access->flags & (GCN_ACCESS_READ_ONLY | unwanted)) == GCN_ACCESS_READ_ONLY &&
            (access->space == GCN_SPACE_GLOBAL || access->space == GCN_SPACE_CONSTANT));
}

static bool is_load_of(const gcn_instr *instr, bool (*is_wanted)(const gcn_access *access)) {
    const uint64_t effects = GCN_OP_LOAD | GCN_OP_STORE | GCN_OP_SIDE_EFFECTS;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        if (!is_wanted(instr->accesses[i]))
            return false;
    return instr->num_accesses && (gcn_instr_properties(instr) & effects) == GCN_OP_LOAD;
}

bool gcn_instr_is_invariant_load(const gcn_instr *instr) {
    return is_load_of(instr, is_invariant);
}

bool gcn_instr_is_repeatable_load(const gcn_instr *instr) {
    return is_load_of(instr, is_repeatable);
}

bool gcn_instr_is_memory_barrier(const gcn_instr *instr) {
    uint64_t properties = gcn_instr_properties(instr);
    if (properties & (GCN_OP_SIDE_EFFECTS | GCN_OP_CALL))
        return true;
    if (!(properties & (GCN_OP_LOAD | GCN_OP_STORE)))
        return false;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        if (instr->accesses[i]->flags & (GCN_ACCESS_VOLATILE | GCN_ACCESS_ORDERED))
            return true;
    return !instr->num_accesses;
}

/* Space 0 is also what an operand has when LLVM has lost track of its address. */
static uint32_t memories_of_space(uint32_t space) {
    static const uint32_t known[] = {
        [GCN_SPACE_FLAT] = ALL_MEMORIES,
        [GCN_SPACE_GLOBAL] = 1 << MEMORY_GLOBAL,
        [GCN_SPACE_REGION] = 1 << MEMORY_GDS,
        [GCN_SPACE_LOCAL] = 1 << MEMORY_LDS,
        [GCN_SPACE_CONSTANT] = 1 << MEMORY_GLOBAL,
        [GCN_SPACE_PRIVATE] = 1 << MEMORY_PRIVATE,
        [GCN_SPACE_CONSTANT_32] = 1 << MEMORY_GLOBAL,
    };
    return space < GCN_COUNT_OF(known) ? known[space] : ALL_MEMORIES;
}

/* A transfer needs one operand for each of its ends. */
static bool is_described(const gcn_instr *instr) {
    return !is_lds_transfer(instr) ||
           (instr->num_accesses == 2 && (instr->accesses[0]->space == GCN_SPACE_LOCAL) !=
                                            (instr->accesses[1]->space == GCN_SPACE_LOCAL));
}

uint32_t memories_of(const gcn_instr *instr) {
    uint32_t memories = 0;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        memories |= memories_of_space(instr->accesses[i]->space);
    return is_described(instr) ? memories : ALL_MEMORIES;
}

static bool ranges_disjoint(int64_t a, uint64_t a_bytes, int64_t b, uint64_t b_bytes) {
    if (!a_bytes || !b_bytes)
        return false;
    return a <= b ? (uint64_t)b - (uint64_t)a >= a_bytes : (uint64_t)a - (uint64_t)b >= b_bytes;
}

/* What the instructions themselves show */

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
           instr->accesses[0]->space == GCN_SPACE_PRIVATE;
}

/* Whether both add their immediate offsets to the same registers. */
static bool share_address(const gcn_instr *a, const gcn_instr *b) {
    if (!has_plain_address(a) || !has_plain_address(b) ||
        a->accesses[0]->space != b->accesses[0]->space ||
        ((a->opcode->flags ^ b->opcode->flags) & (GCN_OP_DS | GCN_OP_FLAT)))
        return false;
    uint32_t ours = a->opcode->address_operands, theirs = b->opcode->address_operands;
    for (; ours && theirs; ours &= ours - 1, theirs &= theirs - 1)
        if (!same_address_part(&a->operands[__builtin_ctz(ours)],
                               &b->operands[__builtin_ctz(theirs)]))
            return false;
    return ours == theirs;
}

/* What their memory operands say */

static bool lists_scope(const gcn_alias_scope *list, uint32_t count, uint32_t scope) {
    for (uint32_t i = 0; i < count; i++)
        if (list[i].scope == scope)
            return true;
    return false;
}

/* Whether, in some domain, the !noalias list of `a` holds every scope of `b`. */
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

/* Fixed objects may overlap: those of a tail call lie on top of the function's own arguments. */
static bool is_local_object(const gcn_function *fn, uint32_t frame) {
    return frame != GCN_NONE && !(gcn_function_frame_object(fn, frame)->flags & GCN_FRAME_FIXED);
}

/* A transfer's operands both start as copies of the one for its LDS pointer, so the other end has
 * only its address space right. An operand that names a buffer descriptor lacks the offset that
 * the instruction adds. */
static bool operands_disjoint(const gcn_function *fn, const gcn_access *a, const gcn_access *b,
                              bool has_transfer) {
    if (!(memories_of_space(a->space) & memories_of_space(b->space)))
        return true;
    if (has_transfer && (a->space != GCN_SPACE_LOCAL || b->space != GCN_SPACE_LOCAL))
        return false;
    if (gcn_accesses_share_base(a, b))
        return !has_transfer && a->space <= GCN_SPACE_CONSTANT_32 &&
               ranges_disjoint(a->offset, a->bytes, b->offset, b->bytes);
    if (a->object && b->object && a->object != b->object)
        return true;
    if (is_local_object(fn, a->frame) && is_local_object(fn, b->frame))
        return true;
    return scopes_exclude(a, b) || scopes_exclude(b, a) ||
           (!has_transfer && gcn_host_proves_disjoint(fn, a, b));
}

bool gcn_may_alias(const gcn_function *fn, const gcn_instr *a, const gcn_instr *b,
                   bool same_registers) {
    if (!is_described(a) || !is_described(b))
        return true;
    /* An overlap that can be seen overrules whatever the memory operands claim. */
    if (same_registers && share_address(a, b))
        return !ranges_disjoint(a->operands[a->opcode->offset_operand].imm, a->accesses[0]->bytes,
                                b->operands[b->opcode->offset_operand].imm, b->accesses[0]->bytes);
    bool has_transfer = is_lds_transfer(a) || is_lds_transfer(b);
    for (uint32_t i = 0; i < a->num_accesses; i++)
        for (uint32_t j = 0; j < b->num_accesses; j++)
            if (!operands_disjoint(fn, a->accesses[i], b->accesses[j], has_transfer))
                return true;
    return false;
}
