/* What an instruction can encode: classes, immediates, ties and the constant bus. */
#include "rules/encoding.h"

/* Whether the wanted starts include the held ones, moved up by `offset`. */
bool class_fits(const gcn_class *held, uint32_t offset, const gcn_class *wanted_class) {
    if (held == wanted_class && !offset)
        return true;
    uint64_t carried = 0;
    for (size_t i = 0; i < gcn_bits_words(GCN_UNIT_LIMIT); i++) {
        if ((held->starts[i] << offset | carried) & ~wanted_class->starts[i])
            return false;
        carried = offset ? held->starts[i] >> (64 - offset) : 0;
    }
    return !carried;
}

bool operand_fits(const draft_operand *operand, const gcn_class *wanted_class) {
    if (operand->pieces.count != wanted_class->pieces)
        return false;
    if (operand->reg_class)
        return class_fits(operand->reg_class, operand->offset, wanted_class);
    return operand->pieces.first < GCN_UNIT_LIMIT &&
           gcn_bits_test(wanted_class->starts, operand->pieces.first);
}

/* A source that has modifiers follows them, and takes them along. */
uint32_t swapped_operand(const gcn_opcode *opcode, uint32_t index) {
    uint32_t first = opcode->num_defs;
    uint32_t stride = opcode->operands[first].immediates == GCN_IMMEDIATES_FIELD ? 2 : 1;
    if (index < first || index >= first + 2 * stride)
        return index;
    return index < first + stride ? index + stride : index - stride;
}

static bool is_scalar(const gcn_target *target, const draft_operand *operand) {
    if (operand->reg_class)
        return !(operand->reg_class->banks & ~GCN_BANK_BIT(GCN_SGPR));
    gcn_bank bank = gcn_unit_bank(target, operand->pieces.first);
    return operand->pieces.count && (bank == GCN_SGPR || bank == GCN_SPECIAL);
}

static bool is_literal(const gcn_target *target, const draft *instr, uint32_t index) {
    if (instr->operands[index].pieces.count)
        return false;
    const gcn_operand_info *info = &instr->opcode->operands[index];
    if (info->immediates == GCN_IMMEDIATES_FIELD)
        return (instr->opcode->flags & GCN_OP_LITERAL) != 0;
    return !gcn_is_inline_source(target, instr->operands[index].immediate, info);
}

/* A literal has 32 bits, which a wider source extends or shifts in ways of its own. */
static bool literal_fits(const gcn_opcode *opcode, const gcn_operand_info *info, int64_t number) {
    if (info->bits == 64)
        return (opcode->flags & GCN_OP_SALU) && number >= 0 && number <= INT32_MAX;
    return info->bits != 16 || (number >= INT16_MIN && number <= UINT16_MAX);
}

/* A %variable that is an immediate stands for a whole register. A long encoding can select the high
 * half of that, which a narrower source fills in as its constant is encoded: with the sign of an
 * integer, or else with zeros. */
static bool keeps_high_half(const gcn_target *target, const gcn_opcode *opcode,
                            const gcn_operand_info *info, int64_t number) {
    const uint32_t width = info->reg_class ? 32 * info->reg_class->pieces : 0;
    if (!(opcode->flags & (GCN_OP_VOP3 | GCN_OP_SDWA)) || !info->bits || info->bits >= width)
        return true;
    const int64_t low = info->bits == 16 ? (int16_t)number : (int32_t)number;
    const bool is_integer = gcn_is_inline_constant(target, low, 64);
    return is_integer ? number == low : number >= 0;
}

static const char *operand_fault(const gcn_target *target, const draft *instr, uint32_t index) {
    const gcn_operand_info *info = &instr->opcode->operands[index];
    const draft_operand *operand = &instr->operands[index];
    if (info->tied_to >= 0 &&
        (operand->pieces.first != instr->operands[info->tied_to].pieces.first ||
         !operand->pieces.count))
        return "needs one register for a result and the source that is tied to it";
    if (operand->pieces.count)
        return !info->reg_class || operand_fits(operand, info->reg_class)
                   ? NULL
                   : "cannot take a register of that class or alignment";
    /* The hardware has inline constants for SDWA, but LLVM's verifier refuses them. */
    if (info->immediates == GCN_IMMEDIATES_NONE ||
        (info->immediates != GCN_IMMEDIATES_FIELD && (instr->opcode->flags & GCN_OP_SDWA)))
        return "needs a register where it would have an immediate";
    if (operand->origin->kind == TERM_VARIABLE &&
        !keeps_high_half(target, instr->opcode, info, operand->immediate))
        return "would change the high half of that immediate";
    if (info->immediates == GCN_IMMEDIATES_FIELD || !is_literal(target, instr, index))
        return NULL;
    return info->immediates == GCN_IMMEDIATES_LITERAL &&
                   literal_fits(instr->opcode, info, operand->immediate)
               ? NULL
               : "cannot encode that literal";
}

static bool same_source(const draft_operand *a, const draft_operand *b) {
    return a->pieces.first == b->pieces.first && a->pieces.count == b->pieces.count &&
           a->immediate == b->immediate;
}

static const char *constant_fault(const gcn_target *target, const draft *instr) {
    uint32_t literals = 0, scalars = 0;
    for (uint32_t i = instr->opcode->num_defs; i < instr->count; i++) {
        const draft_operand *operand = &instr->operands[i];
        bool is_new = !operand->origin->writes;
        for (uint32_t k = instr->opcode->num_defs; k < i && is_new; k++)
            is_new = !same_source(&instr->operands[k], operand) ||
                     is_literal(target, instr, k) != is_literal(target, instr, i);
        literals += is_new && is_literal(target, instr, i);
        scalars += is_new && is_scalar(target, operand);
    }
    if (literals > 1)
        return "can encode only one literal";
    bool has_bus = (instr->opcode->flags & (GCN_OP_VALU | GCN_OP_VMEM)) == GCN_OP_VALU;
    return has_bus && literals + scalars > target->constant_bus
               ? "would read more SGPRs and literals than the constant bus carries"
               : NULL;
}

static const char *result_fault(const gcn_target *target, const draft *instr, uint32_t index) {
    const draft_operand *result = &instr->operands[index];
    const gcn_opcode *opcode = instr->opcode;
    for (uint32_t i = index + 1; i < instr->count; i++)
        if ((opcode->operands[index].early_clobber || instr->operands[i].origin->writes) &&
            gcn_spans_overlap(result->pieces, instr->operands[i].pieces) &&
            !(i < opcode->num_operands && opcode->operands[i].tied_to >= 0))
            return "would write a result over another of its operands";
    if (!(opcode->flags & GCN_OP_MOVE) || opcode->operands[0].reg_class)
        return NULL;
    const draft_operand *copied = &instr->operands[1];
    if (result->pieces.count != copied->pieces.count)
        return "needs two registers of one width";
    return is_scalar(target, result) && !is_scalar(target, copied)
               ? "cannot move a vector register to a scalar one"
               : NULL;
}

static const char *encoding_fault(const gcn_target *target, const draft *instr) {
    const char *fault = NULL;
    for (uint32_t i = 0; i < instr->opcode->num_operands && !fault; i++)
        fault = operand_fault(target, instr, i);
    for (uint32_t i = 0; i < instr->opcode->num_defs && !fault; i++)
        fault = result_fault(target, instr, i);
    return fault ? fault : constant_fault(target, instr);
}

const char *fit_encoding(const gcn_target *target, draft *instr) {
    const char *fault = encoding_fault(target, instr);
    if (!fault || !(instr->opcode->flags & GCN_OP_SYMMETRIC))
        return fault;
    draft swapped = *instr;
    for (uint32_t i = 0; i < instr->count; i++)
        swapped.operands[swapped_operand(instr->opcode, i)] = instr->operands[i];
    if (encoding_fault(target, &swapped))
        return fault;
    *instr = swapped;
    return NULL;
}
