/* The opcodes that a rule names: whether they exist, may be rewritten and have their operands. */
#include "rules/compiler.h"

#include <string.h>

static const gcn_opcode *find_opcode(compiler *self, const word *name) {
    const gcn_opcode *opcode = gcn_opcode_find(self->target, name->text);
    if (opcode || reporter_is_full(self->errors))
        return opcode;
    nearest_name nearest = {.wanted = name->text};
    for (uint32_t i = 0; i < self->target->num_opcodes; i++)
        nearest_offer(&nearest, gcn_opcode_at(self->target, i)->name);
    /* The assembler's name for an opcode lacks the encoding. */
    for (uint32_t bits = 64; bits >= 32; bits /= 2) {
        opcode = gcn_opcode_find(self->target,
                                 gcn_arena_format(self->arena, "%s_e%u", name->text, bits));
        nearest.best = opcode ? opcode->name : nearest.best;
    }
    complain(self->errors, name->at, "unknown opcode '%s'%s", name->text,
             nearest_hint(&nearest, self->arena));
    return NULL;
}

/* What an instruction does beyond computing values, or NULL. */
static const char *further_effect(const gcn_target *target, const gcn_opcode *opcode) {
    for (uint32_t i = 0; i < opcode->num_implicit_defs; i++)
        if (gcn_spans_overlap(opcode->implicit_defs[i], target->exec) ||
            gcn_spans_overlap(opcode->implicit_defs[i], target->mode))
            return "changes exec or mode";
    if (opcode->flags & (GCN_OP_TERMINATOR | GCN_OP_CALL))
        return "changes the flow of control";
    if (opcode->flags & (GCN_OP_SIDE_EFFECTS | GCN_OP_BOUNDARY | GCN_OP_WHOLE_WAVE | GCN_OP_SPILL))
        return "has side effects";
    if ((opcode->flags & (GCN_OP_VARIADIC | GCN_OP_DEBUG)) ||
        opcode->num_operands + opcode->num_implicit_defs + opcode->num_implicit_uses > MOST_TERMS)
        return "has no short, fixed list of operands";
    return NULL;
}

static bool same_spans(const gcn_span *a, const gcn_span *b, uint32_t count) {
    return !count || memcmp(a, b, count * sizeof *a) == 0;
}

static bool are_alike(const gcn_opcode *a, const gcn_opcode *b) {
    if (a->num_operands != b->num_operands || a->num_defs != b->num_defs ||
        a->num_implicit_defs != b->num_implicit_defs ||
        a->num_implicit_uses != b->num_implicit_uses ||
        ((a->flags ^ b->flags) & (GCN_OP_LOAD | GCN_OP_STORE)))
        return false;
    for (uint32_t i = 0; i < a->num_operands; i++) {
        const gcn_class *left = a->operands[i].reg_class, *right = b->operands[i].reg_class;
        if ((left ? left->pieces : 0) != (right ? right->pieces : 0))
            return false;
    }
    return same_spans(a->implicit_defs, b->implicit_defs, a->num_implicit_defs) &&
           same_spans(a->implicit_uses, b->implicit_uses, a->num_implicit_uses);
}

/* "vs_32, vgpr_32, a number" */
static const char *list_operands(compiler *self, const gcn_opcode *opcode) {
    text_buffer list = {.arena = self->arena};
    for (uint32_t i = opcode->num_defs; i < opcode->num_operands; i++) {
        const gcn_operand_info *info = &opcode->operands[i];
        text_format(&list, "%s%s", list.length ? ", " : "",
                    info->reg_class                            ? info->reg_class->name
                    : info->immediates == GCN_IMMEDIATES_FIELD ? "a number"
                                                               : "a register");
    }
    return text_string(&list);
}

static bool check_counts(compiler *self, const statement *source, const gcn_opcode *opcode) {
    gcn_location at = source->words.items[0].at;
    uint32_t sources = opcode->num_operands - opcode->num_defs;
    if (source->results.count < opcode->num_defs ||
        source->results.count > (uint32_t)opcode->num_defs + opcode->num_implicit_defs)
        return complain(self->errors, at, "%s has %u result%s, not %u", opcode->name,
                        opcode->num_defs, opcode->num_defs == 1 ? "" : "s", source->results.count);
    if (source->exprs.count != sources)
        return complain(self->errors, at, "%s takes %u operand%s (%s), not %u", opcode->name,
                        sources, sources == 1 ? "" : "s", list_operands(self, opcode),
                        source->exprs.count);
    return true;
}

static bool find_chooser(compiler *self, rule_instr *instr) {
    const rule_instrs *pattern = &self->made->pattern;
    uint32_t choosers = 0;
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (pattern->items[i].opcodes.count == instr->opcodes.count) {
            instr->follows = i;
            choosers++;
        }
    }
    return choosers == 1 ||
           complain(self->errors, instr->source->words.items[0].at,
                    "to choose among these %u opcodes, exactly one instruction of the pattern "
                    "must have as many",
                    instr->opcodes.count);
}

bool read_opcodes(compiler *self, rule_instr *instr) {
    const word_list *names = &instr->source->words;
    for (const word *name = names->items; name < names->items + names->count; name++) {
        const gcn_opcode *opcode = find_opcode(self, name);
        if (!opcode)
            return false;
        const char *effect = further_effect(self->target, opcode);
        if (effect)
            return complain(self->errors, name->at, "a rule cannot handle %s, which %s",
                            opcode->name, effect);
        if (instr->opcodes.count && !are_alike(instr->opcodes.items[0], opcode))
            return complain(self->errors, name->at,
                            "%s cannot be an alternative to %s, whose operands differ",
                            opcode->name, instr->opcodes.items[0]->name);
        GCN_PUSH(self->arena, &instr->opcodes, opcode);
    }
    return check_counts(self, instr->source, instr->opcodes.items[0]) &&
           (self->in_pattern || names->count == 1 || find_chooser(self, instr));
}
