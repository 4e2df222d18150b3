/* Compares instructions without regard to the registers that they were given. */
#include "check/proof.h"

#include <string.h>

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* Printing renumbers metadata, which no instruction computes with. */
static bool same_symbol(const proof *self, const gcn_operand *before, const gcn_operand *after) {
    if (before->text == after->text)
        return true;
    const gcn_symbol *a = gcn_operand_symbol(self->before.fn, before);
    const gcn_symbol *b = gcn_operand_symbol(self->after.fn, after);
    return a == b || (a->kind == GCN_SYMBOL_METADATA && b->kind == GCN_SYMBOL_METADATA);
}

/* llc renumbers stack objects as it reads them: it closes gaps and reverses the fixed ones. */
static bool same_frame_object(const proof *self, uint32_t before, uint32_t after) {
    const gcn_frame_object *a = gcn_function_frame_object(self->before.fn, before);
    const gcn_frame_object *b = gcn_function_frame_object(self->after.fn, after);
    const uint32_t kind = GCN_FRAME_FIXED | GCN_FRAME_SPILL;
    if (a->bytes != b->bytes || a->alignment > b->alignment || ((a->flags ^ b->flags) & kind))
        return false;
    if (a->flags & GCN_FRAME_FIXED)
        return a->offset == b->offset;
    if (a->flags & GCN_FRAME_SPILL)
        return a->number == b->number;
    return self->before.variables[before] == self->after.variables[after];
}

static bool same_base(const proof *self, const gcn_access *before, const gcn_access *after) {
    if (before->frame == GCN_NONE || after->frame == GCN_NONE)
        return before->frame == after->frame && before->pointer == after->pointer;
    return same_frame_object(self, before->frame, after->frame);
}

/* Whether the hardware, a calling convention or the text of an inline asm names the register. */
static bool is_prescribed(const proof *self, const gcn_instr *instr, const gcn_operand *operand) {
    const gcn_target *target = self->before.target;
    if (operand->vreg != GCN_NONE)
        return false;
    if (self->before.final)
        return true;
    if (operand->flags & GCN_REG_RENAMABLE)
        return false;
    if (operand->flags & GCN_REG_IMPLICIT || instr->opcode->flags & GCN_OP_INLINE_ASM)
        return true;
    return (operand->flags & GCN_REG_DEF) &&
           ((instr->opcode->flags & GCN_OP_CALL) || is_wave_state(target, operand));
}

static bool same_register(const proof *self, const gcn_instr *instr, const gcn_operand *a,
                          const gcn_operand *b) {
    const uint16_t meaning = GCN_REG_DEF | GCN_REG_IMPLICIT | GCN_REG_LO16 | GCN_REG_HI16;
    const gcn_target *target = self->before.target;
    if (a->count != b->count || ((a->flags ^ b->flags) & meaning))
        return false;
    if (!a->count || a->piece == b->piece)
        return true;
    return !is_prescribed(self, instr, a) && !is_implicit_exec(target, b) &&
           !(gcn_operand_writes(b) && is_wave_state(target, b));
}

static bool selects_halves(const gcn_instr *instr, uint32_t modifier) {
    return has_role(instr, OPCODE_PACKED) && modifier + 1 < instr->opcode->num_operands &&
           instr->operands[modifier].kind == GCN_OPERAND_IMM &&
           instr->operands[modifier + 1].count == 2;
}

uint32_t selected_piece(const gcn_instr *instr, uint32_t operand, uint32_t piece) {
    if (!operand || !selects_halves(instr, operand - 1))
        return piece;
    return (instr->operands[operand - 1].imm & (piece ? OP_SEL_HI : OP_SEL)) != 0;
}

static int64_t shape_of_immediate(const gcn_instr *instr, uint32_t index) {
    return instr->operands[index].imm & ~(selects_halves(instr, index) ? OP_SEL | OP_SEL_HI : 0);
}

static bool same_operand(const proof *self, const gcn_instr *before, const gcn_instr *after,
                         uint32_t index) {
    const gcn_operand *a = &before->operands[index], *b = &after->operands[index];
    if (a->kind != b->kind)
        return false;
    switch ((gcn_operand_kind)a->kind) {
    case GCN_OPERAND_REG:
        return same_register(self, before, a, b);
    case GCN_OPERAND_IMM:
        return shape_of_immediate(before, index) == shape_of_immediate(after, index);
    case GCN_OPERAND_BLOCK:
        return a->block == b->block;
    case GCN_OPERAND_FRAME:
        return same_frame_object(self, a->frame, b->frame);
    case GCN_OPERAND_REGMASK:
        return same_text(a->regmask->name, b->regmask->name);
    case GCN_OPERAND_TEXT:
        return same_symbol(self, a, b);
    }
    return false;
}

static bool same_accesses(const proof *self, const gcn_instr *before, const gcn_instr *after) {
    if (before->num_accesses != after->num_accesses)
        return false;
    for (uint32_t i = 0; i < before->num_accesses; i++) {
        const gcn_access *a = before->accesses[i], *b = after->accesses[i];
        if (a != b && (a->flags != b->flags || a->space != b->space || a->bytes != b->bytes ||
                       a->offset != b->offset || !same_base(self, a, b)))
            return false;
    }
    return true;
}

/* Unknown opcodes are made anew for each file. */
static bool same_operation(const gcn_opcode *a, const gcn_opcode *b) {
    return a == b || a->twin == b || ((a->flags & GCN_OP_UNKNOWN) && same_text(a->name, b->name));
}

/* An indexed access such as S_MOVRELS_B32 names its base, and the tuple around it implicitly. The
 * hardware counts from the base, so that must stay the same piece even if it holds no value. */
static bool same_bases(const gcn_instr *before, const gcn_instr *after) {
    const gcn_opcode *opcode = before->opcode;
    uint32_t described =
        opcode->num_operands + opcode->num_implicit_defs + opcode->num_implicit_uses;
    for (uint32_t i = described; i < before->num_operands; i++) {
        const gcn_operand *tuple = &before->operands[i];
        for (uint32_t k = opcode->num_defs; k < opcode->num_operands; k++) {
            uint32_t offset = before->operands[k].piece - tuple->piece;
            if (is_part_of(&before->operands[k], tuple) && (tuple->flags & GCN_REG_IMPLICIT) &&
                after->operands[k].piece - after->operands[i].piece != offset)
                return false;
        }
    }
    return true;
}

bool same_shape(const proof *self, const gcn_instr *before, const gcn_instr *after) {
    if (before == after)
        return true;
    if (!same_operation(before->opcode, after->opcode) ||
        before->num_operands > after->num_operands)
        return false;
    for (uint32_t i = 0; i < before->num_operands; i++)
        if (!same_operand(self, before, after, i))
            return false;
    /* An allocator may add implicit operands that keep the rest of a tuple live. */
    for (uint32_t i = before->num_operands; i < after->num_operands; i++) {
        const gcn_operand *added = &after->operands[i];
        if (added->kind != GCN_OPERAND_REG || !(added->flags & GCN_REG_IMPLICIT) ||
            (gcn_operand_writes(added) && !is_marker(self->after.target, after, added)))
            return false;
    }
    return same_bases(before, after) && same_accesses(self, before, after);
}

uint64_t shape_hash(const gcn_instr *instr) {
    const gcn_opcode *opcode = instr->opcode;
    uint64_t hash =
        opcode->twin && opcode->twin->index < opcode->index ? opcode->twin->index : opcode->index;
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (instr->operands[i].kind == GCN_OPERAND_IMM)
            hash = hash_mix(hash, (uint64_t)shape_of_immediate(instr, i) + i);
    for (uint32_t i = 0; i < instr->num_accesses; i++) {
        const gcn_access *access = instr->accesses[i];
        hash = hash_mix(hash, (uint64_t)access->offset);
        hash = hash_mix(hash, access->pointer ? access->pointer->id : 0);
    }
    return hash;
}

static uint64_t key_of(const node *item) {
    return hash_mix(shape_hash(item->instr), item->segment) >> 1;
}

void shape_index_add(proof *self, shape_index *index, uint32_t id) {
    uint64_t key = key_of(&self->before.nodes.items[id]);
    if (!index->next)
        index->next = GCN_NEW(self->arena, uint32_t, self->before.nodes.count);
    index->next[id] = id_map_get(&index->first, key);
    id_map_put(&index->first, self->arena, key, id);
}

uint32_t shape_index_take(proof *self, shape_index *index, uint32_t after,
                          bool (*accept)(proof *self, uint32_t before, uint32_t after)) {
    const node *wanted = &self->after.nodes.items[after];
    uint64_t key = key_of(wanted);
    uint32_t previous = GCN_NONE, id = id_map_get(&index->first, key);
    for (; id != GCN_NONE; previous = id, id = index->next[id]) {
        const node *offered = &self->before.nodes.items[id];
        if (offered->segment == wanted->segment &&
            same_shape(self, offered->instr, wanted->instr) && (!accept || accept(self, id, after)))
            break;
    }
    if (id != GCN_NONE && previous != GCN_NONE)
        index->next[previous] = index->next[id];
    else if (id != GCN_NONE)
        id_map_put(&index->first, self->arena, key, index->next[id]);
    return id;
}
