/* Printing an instruction as llc does. */
#include "mir/printer.h"

/* For text whose length the compiler knows. */
#define ADD(self, literal) text_append((self)->out, literal, sizeof(literal) - 1)

const char *physical_name(printer *self, gcn_span units) {
    uint64_t key = (uint64_t)units.first << 32 | units.count;
    uint32_t id = id_map_get(&self->register_ids, key);
    if (id != GCN_NONE)
        return self->register_names.items[id];
    const gcn_target *target = gcn_function_target(self->fn);
    const char *name = gcn_register_name(target, units, self->arena);
    if (name && gcn_register_find(target, name).count != units.count)
        name = NULL;
    id_map_put(&self->register_ids, self->arena, key, self->register_names.count);
    GCN_PUSH(self->arena, &self->register_names, name);
    return name;
}

const char *class_name(const printer *self, uint32_t vreg) {
    const gcn_class *reg_class = self->fn->body.vregs.items[vreg].reg_class;
    if (reg_class)
        return reg_class->name;
    return vreg < self->document->num_vregs ? self->document->vregs[vreg].bank : "_";
}

/* Units that make no register can come from a faulty pass; its messages must still name them. */
static void print_physical(printer *self, gcn_span units, uint16_t flags) {
    const char *name = units.count ? physical_name(self, units) : "noreg";
    ADD(self, "$");
    if (name)
        text_add(self->out, name);
    for (uint32_t i = 0; !name && i < units.count; i++) {
        const char *part = physical_name(self, (gcn_span){units.first + i, 1});
        text_format(self->out, "%s%s", i ? "_" : "", part ? part : "unknown");
    }
    if (flags & (GCN_REG_LO16 | GCN_REG_HI16))
        text_add(self->out, flags & GCN_REG_LO16 ? "_lo16" : "_hi16");
}

static void print_virtual(printer *self, uint32_t id, gcn_span pieces, uint16_t flags) {
    const gcn_vreg *vreg = &self->fn->body.vregs.items[id];
    ADD(self, "%");
    if (vreg->name)
        text_add(self->out, vreg->name);
    else
        text_add_int(self->out, vreg->number);

    uint32_t first = pieces.first - vreg->piece;
    bool half = flags & (GCN_REG_LO16 | GCN_REG_HI16);
    bool names_pieces = half ? first != 0 : pieces.count != vreg->count;
    for (uint32_t i = 0; names_pieces && i < pieces.count; i++) {
        text_append(self->out, i ? "_sub" : ".sub", 4);
        text_add_int(self->out, first + i);
    }
    if (half) {
        text_add_char(self->out, names_pieces ? '_' : '.');
        text_add(self->out, flags & GCN_REG_LO16 ? "lo16" : "hi16");
    }
}

static void print_register_flags(printer *self, uint16_t flags, bool leading) {
    if (flags & GCN_REG_IMPLICIT)
        text_add(self->out, flags & GCN_REG_DEF ? "implicit-def " : "implicit ");
    else if ((flags & GCN_REG_DEF) && !leading)
        ADD(self, "def ");
    if (flags & GCN_REG_INTERNAL)
        ADD(self, "internal ");
    if (flags & GCN_REG_DEAD)
        ADD(self, "dead ");
    if (flags & GCN_REG_KILLED)
        ADD(self, "killed ");
    if (flags & GCN_REG_UNDEF)
        ADD(self, "undef ");
    if (flags & GCN_REG_EARLY_CLOBBER)
        ADD(self, "early-clobber ");
    if (flags & GCN_REG_RENAMABLE)
        ADD(self, "renamable ");
    if (flags & GCN_REG_DEBUG)
        ADD(self, "debug-use ");
}

/* llc repeats the class on the uses of a register that nothing defines. One that has neither a
 * leading definition nor a line in the list needs that too. */
static bool use_shows_class(const printer *self, uint32_t vreg) {
    if (!self->vreg_uses)
        return false;
    uint8_t uses = self->vreg_uses[vreg];
    return !(uses & VREG_DEFINED) || !(uses & (VREG_DECLARED | VREG_LISTED));
}

static void print_register(printer *self, const gcn_instr *instr, const gcn_operand *operand,
                           bool leading, bool with_ties) {
    uint16_t flags = operand->flags;
    if (instr->opcode->flags & GCN_OP_DEBUG)
        flags &= (uint16_t)~GCN_REG_DEBUG;
    if (operand->vreg != GCN_NONE || !operand->count)
        flags &= (uint16_t)~GCN_REG_RENAMABLE;
    if (flags)
        print_register_flags(self, flags, leading);

    if (operand->vreg == GCN_NONE) {
        print_physical(self, gcn_operand_span(operand), flags);
    } else {
        print_virtual(self, operand->vreg, gcn_operand_span(operand), flags);
        if (leading || use_shows_class(self, operand->vreg)) {
            ADD(self, ":");
            text_add(self->out, class_name(self, operand->vreg));
        }
    }
    if (with_ties && operand->tied != GCN_NONE && !(flags & GCN_REG_DEF))
        text_format(self->out, "(tied-def %u)", operand->tied);
    if ((flags & GCN_REG_TYPED) && operand->vreg != GCN_NONE &&
        self->fn->body.vregs.items[operand->vreg].type)
        text_format(self->out, "(%s)", self->fn->body.vregs.items[operand->vreg].type);
}

static void print_frame(printer *self, const gcn_instr *instr, uint32_t frame) {
    const gcn_frame_object *object = gcn_function_frame_object(self->fn, frame);
    if ((object->flags & GCN_FRAME_REMOVED) && (instr->opcode->flags & GCN_OP_DEBUG)) {
        ADD(self, "$noreg");
        return;
    }
    text_add(self->out, object->flags & GCN_FRAME_FIXED ? "%fixed-stack." : "%stack.");
    text_add_int(self->out, object->number);
    if (object->name && !*slice_end(word_at(object->name)))
        text_format(self->out, ".%s", object->name);
}

static void print_operand(printer *self, const gcn_instr *instr, const gcn_operand *operand,
                          bool with_ties) {
    switch ((gcn_operand_kind)operand->kind) {
    case GCN_OPERAND_REG:
        print_register(self, instr, operand, false, with_ties);
        break;
    case GCN_OPERAND_IMM:
        text_add_int(self->out, operand->imm);
        break;
    case GCN_OPERAND_BLOCK:
        ADD(self, "%bb.");
        text_add_int(self->out, gcn_function_block(self->fn, operand->block)->number);
        break;
    case GCN_OPERAND_FRAME:
        print_frame(self, instr, operand->frame);
        break;
    case GCN_OPERAND_REGMASK:
        text_add(self->out, operand->regmask->name);
        break;
    case GCN_OPERAND_TEXT:
        text_add(self->out, operand->text);
        break;
    }
}

/* Ties are spelt out only if the descriptor does not give them all. */
static bool has_own_ties(const gcn_instr *instr) {
    const gcn_opcode *opcode = instr->opcode;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->kind != GCN_OPERAND_REG || operand->tied == GCN_NONE ||
            (operand->flags & GCN_REG_DEF))
            continue;
        if (i >= opcode->num_operands || (uint32_t)opcode->operands[i].tied_to != operand->tied)
            return true;
    }
    return false;
}

static void print_opcode(printer *self, const gcn_instr *instr) {
    if (instr->flags & GCN_INSTR_FRAME_SETUP)
        ADD(self, "frame-setup ");
    if (instr->flags & GCN_INSTR_FRAME_DESTROY)
        ADD(self, "frame-destroy ");
    if (instr->prefix) {
        text_add(self->out, instr->prefix);
        ADD(self, " ");
    }
    if (instr->flags & GCN_INSTR_NO_FP_EXCEPT)
        ADD(self, "nofpexcept ");
    text_add(self->out, instr->opcode->name);
}

void print_instr(printer *self, const gcn_instr *instr) {
    uint32_t num_defs = 0;
    for (; num_defs < instr->num_operands && is_leading_def(&instr->operands[num_defs]);
         num_defs++) {
        if (num_defs)
            ADD(self, ", ");
        print_register(self, instr, &instr->operands[num_defs], true, false);
    }
    if (num_defs)
        ADD(self, " = ");
    print_opcode(self, instr);

    bool with_ties = has_own_ties(instr);
    for (uint32_t i = num_defs; i < instr->num_operands; i++) {
        if (i > num_defs)
            ADD(self, ", ");
        else
            ADD(self, " ");
        print_operand(self, instr, &instr->operands[i], with_ties);
    }
    if (instr->trailer) {
        text_add(self->out, instr->num_operands > num_defs ? ", " : " ");
        text_add(self->out, instr->trailer);
    }
    for (uint32_t i = 0; i < instr->num_accesses; i++) {
        text_add(self->out, i ? ", (" : " :: (");
        text_add(self->out, instr->accesses[i]->text);
        ADD(self, ")");
    }
}

char *gcn_instr_format(const gcn_function *fn, const gcn_instr *instr, gcn_arena *arena) {
    text_buffer out = {.arena = arena};
    printer self = printer_for(fn, &out);
    print_instr(&self, instr);
    return text_string(&out);
}

char *gcn_pieces_format(const gcn_function *fn, gcn_span pieces, gcn_arena *arena) {
    text_buffer out = {.arena = arena};
    printer self = printer_for(fn, &out);
    if (pieces.count && pieces.first >= GCN_UNIT_LIMIT)
        print_virtual(&self, gcn_function_piece_owners(fn)[pieces.first], pieces, 0);
    else
        print_physical(&self, pieces, 0);
    return text_string(&out);
}
