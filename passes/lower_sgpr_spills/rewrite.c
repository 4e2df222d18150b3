/* Emits the lane accesses, and what keeps the lane registers live. */
#include "lowering.h"

typedef struct rewriter {
    gcn_function *fn;
    gcn_arena *scratch;
    const lane_plan *plan;
    const gcn_opcode *write_lane, *read_lane;
    uint32_t first_vreg, num_vregs; /* the lane registers */
    gcn_instr_vector out;
} rewriter;

void insert_instrs(gcn_function *fn, uint32_t block, uint32_t index, const gcn_instr_vector *added,
                   gcn_arena *scratch) {
    const gcn_block *old = gcn_function_block(fn, block);
    const gcn_instr **instrs = GCN_NEW(scratch, const gcn_instr *, old->num_instrs + added->count);
    for (uint32_t i = 0; i < old->num_instrs; i++)
        instrs[i < index ? i : i + added->count] = old->instrs[i];
    for (uint32_t i = 0; i < added->count; i++)
        instrs[index + i] = added->items[i];
    gcn_block_set_instrs(fn, block, instrs, old->num_instrs + added->count);
}

/* Each piece names the whole tuple too, since LLVM lets some pieces of a tuple be undefined. */
static gcn_instr *save_piece(const rewriter *self, const gcn_operand *reg, uint32_t piece,
                             uint32_t vreg, uint32_t lane) {
    uint16_t killed = piece + 1 == reg->count ? reg->flags & GCN_REG_KILLED : 0;
    bool is_tuple = reg->count > 1;
    gcn_operand operands[] = {
        gcn_operand_vreg(self->fn, vreg, GCN_REG_DEF),
        gcn_operand_reg(self->fn, (gcn_span){reg->piece + piece, 1}, is_tuple ? 0 : killed),
        gcn_operand_imm(lane),
        gcn_operand_vreg(self->fn, vreg, 0),
        gcn_operand_reg(self->fn, gcn_operand_span(reg), GCN_REG_IMPLICIT | killed),
    };
    return gcn_instr_build(self->fn, self->write_lane, operands,
                           GCN_COUNT_OF(operands) - !is_tuple);
}

static gcn_instr *restore_piece(const rewriter *self, const gcn_operand *reg, uint32_t piece,
                                uint32_t vreg, uint32_t lane) {
    bool opens_tuple = reg->count > 1 && piece == 0;
    gcn_operand operands[] = {
        gcn_operand_reg(self->fn, (gcn_span){reg->piece + piece, 1}, GCN_REG_DEF),
        gcn_operand_vreg(self->fn, vreg, 0),
        gcn_operand_imm(lane),
        gcn_operand_reg(self->fn, gcn_operand_span(reg), GCN_REG_IMPLICIT | GCN_REG_DEF),
    };
    return gcn_instr_build(self->fn, self->read_lane, operands,
                           GCN_COUNT_OF(operands) - !opens_tuple);
}

static void lower_spill(rewriter *self, const gcn_instr *spill) {
    const gcn_operand *reg = &spill->operands[SPILL_REGISTER];
    if (!is_restore(spill) && (reg->flags & GCN_REG_UNDEF))
        return;
    const uint32_t *lanes =
        self->plan->lane_of + self->plan->first_cell[spill->operands[SPILL_SLOT].frame];
    uint32_t wave_size = gcn_function_target(self->fn)->wave_size;
    for (uint32_t piece = 0; piece < reg->count; piece++) {
        uint32_t vreg = self->first_vreg + lanes[piece] / wave_size;
        uint32_t lane = lanes[piece] % wave_size;
        gcn_instr *access = is_restore(spill) ? restore_piece(self, reg, piece, vreg, lane)
                                              : save_piece(self, reg, piece, vreg, lane);
        access->offset = spill->offset;
        access->trailer = spill->trailer;
        GCN_PUSH(self->scratch, &self->out, access);
    }
}

static bool is_lowered(const lane_plan *plan, uint32_t slot) {
    return plan->first_cell[slot] < plan->first_cell[slot + 1];
}

/* A debug value in a slot that is gone has no place any more. */
static const gcn_instr *without_slots(const rewriter *self, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->kind == GCN_OPERAND_FRAME && is_lowered(self->plan, operand->frame)) {
            gcn_instr *revision = gcn_instr_revise(self->fn, instr);
            revision->operands[i] = gcn_operand_reg(self->fn, (gcn_span){0, 0}, 0);
            instr = revision;
        }
    }
    return instr;
}

static void rewrite_block(rewriter *self, uint32_t index) {
    const gcn_block *block = gcn_function_block(self->fn, index);
    self->out.count = 0;
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        if (is_sgpr_spill(block->instrs[i]))
            lower_spill(self, block->instrs[i]);
        else
            GCN_PUSH(self->scratch, &self->out, without_slots(self, block->instrs[i]));
    }
    gcn_block_set_instrs(self->fn, index, self->out.items, self->out.count);
}

/* Inserts one instruction for each lane register, which is its only operand. */
static void mention_lane_registers(rewriter *self, uint32_t block, uint32_t index,
                                   const char *opcode_name, uint16_t flags) {
    const gcn_opcode *opcode = gcn_opcode_find(gcn_function_target(self->fn), opcode_name);
    self->out.count = 0;
    for (uint32_t i = 0; i < self->num_vregs; i++) {
        gcn_operand reg = gcn_operand_vreg(self->fn, self->first_vreg + i, flags);
        GCN_PUSH(self->scratch, &self->out, gcn_instr_build(self->fn, opcode, &reg, 1));
    }
    insert_instrs(self->fn, block, index, &self->out, self->scratch);
}

/* A lane write ignores exec, so it would destroy a value that only inactive lanes still hold.
 * A register that is live everywhere is shared with no value at all. */
static void keep_live_throughout(rewriter *self) {
    mention_lane_registers(self, 0, 0, "IMPLICIT_DEF", GCN_REG_DEF);
    for (uint32_t b = 0; b < gcn_function_num_blocks(self->fn); b++) {
        const gcn_block *block = gcn_function_block(self->fn, b);
        if (returns(block))
            mention_lane_registers(self, b, first_terminator(block), "KILL", 0);
    }
}

static uint32_t first_spill(const gcn_block *block) {
    uint32_t index = 0;
    while (index < block->num_instrs && !is_sgpr_spill(block->instrs[index]))
        index++;
    return index;
}

/* Defines the lane registers as late as possible: outside loops, where all spills are dominated. */
static void define_ahead_of_spills(rewriter *self) {
    const gcn_cfg *cfg = gcn_cfg_of(self->fn);
    const gcn_dominators *tree = gcn_dominators_of(self->fn);
    const gcn_loops *loops = gcn_loops_of(self->fn);
    uint32_t home = GCN_NONE;
    for (uint32_t i = 0; i < cfg->order.count; i++) {
        uint32_t b = cfg->order.items[i];
        const gcn_block *block = gcn_function_block(self->fn, b);
        if (first_spill(block) == block->num_instrs)
            continue;
        home = home == GCN_NONE ? b : home;
        while (home && (!gcn_dominates(tree, home, b) || loops->innermost[home] != GCN_NONE))
            home = tree->parent[home];
    }
    home = home == GCN_NONE ? 0 : home;
    const gcn_block *block = gcn_function_block(self->fn, home);
    uint32_t spill = first_spill(block), end = first_terminator(block);
    mention_lane_registers(self, home, spill < end ? spill : end, "IMPLICIT_DEF", GCN_REG_DEF);
}

void rewrite_spills(gcn_function *fn, const lane_plan *plan, bool extend_liveness,
                    gcn_arena *scratch) {
    const gcn_target *target = gcn_function_target(fn);
    rewriter self = {.fn = fn,
                     .scratch = scratch,
                     .plan = plan,
                     .write_lane = gcn_opcode_find(target, "SI_SPILL_S32_TO_VGPR"),
                     .read_lane = gcn_opcode_find(target, "SI_RESTORE_S32_FROM_VGPR"),
                     .first_vreg = gcn_function_num_vregs(fn),
                     .num_vregs = (plan->num_lanes + target->wave_size - 1) / target->wave_size};
    for (uint32_t i = 0; i < self.num_vregs; i++)
        gcn_function_add_vreg(fn, gcn_class_for(target, GCN_BANK_BIT(GCN_VGPR), 1),
                              extend_liveness ? GCN_VREG_WHOLE_WAVE : 0);
    if (extend_liveness)
        keep_live_throughout(&self);
    else
        define_ahead_of_spills(&self);

    for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++)
        rewrite_block(&self, b);
    for (uint32_t slot = 0; slot < gcn_function_num_frame_objects(fn); slot++)
        if (is_lowered(plan, slot))
            gcn_function_remove_frame_object(fn, slot);
}
