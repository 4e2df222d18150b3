/* A piece is uniform if one block alone writes it, by arithmetic or a load, from uniform inputs. */
#include "report/uniform.h"

enum { SPACE_FLAT = 0, SPACE_PRIVATE = 5 }; /* in both, one address may differ by lane */

static bool treats_lanes_alike(const gcn_instr *instr) {
    const uint64_t flags = instr->opcode->flags;
    if (flags &
        (GCN_OP_CROSS_LANE | GCN_OP_LANE_NUMBER | GCN_OP_CONVERGENT | GCN_OP_WHOLE_WAVE |
         GCN_OP_MFMA | GCN_OP_STORE | GCN_OP_SIDE_EFFECTS | GCN_OP_INLINE_ASM | GCN_OP_CALL))
        return false;
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        if (instr->accesses[i]->space == SPACE_FLAT || instr->accesses[i]->space == SPACE_PRIVATE)
            return false;
    return !(flags & GCN_OP_LOAD) || instr->num_accesses;
}

/* Physical SGPRs are uniform, unless an instruction may take them for a mask of lanes. */
static bool is_uniform_input(const gcn_target *target, const uint64_t *uniform,
                             const gcn_instr *instr, const gcn_operand *operand, uint32_t piece) {
    if (operand->vreg != GCN_NONE)
        return gcn_bits_test(uniform, piece);
    if (gcn_unit_bank(target, piece) == GCN_SGPR)
        return operand->count != target->exec.count ||
               (instr->opcode->flags & (GCN_OP_MOVE | GCN_OP_LOAD));
    const gcn_span unit = {piece, 1};
    return (operand->flags & GCN_REG_IMPLICIT) &&
           (gcn_spans_overlap(unit, target->exec) || gcn_spans_overlap(unit, target->mode));
}

static bool gives_uniform(const gcn_target *target, const uint64_t *uniform,
                          const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        for (uint32_t part = 0; gcn_operand_reads(operand) && part < operand->count; part++)
            if (!is_uniform_input(target, uniform, instr, operand, operand->piece + part))
                return false;
    }
    return treats_lanes_alike(instr);
}

/* Between these, the mark of the one block that writes a piece. */
#define NO_WRITER 0U
#define MANY_WRITERS GCN_NONE

static void note_writer(uint32_t *writers, const gcn_instr *instr, uint32_t mark) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        for (uint32_t part = 0; gcn_operand_writes(operand) && part < operand->count; part++) {
            uint32_t *writer = &writers[operand->piece + part];
            *writer = *writer == NO_WRITER || *writer == mark ? mark : MANY_WRITERS;
        }
    }
}

static void mark_results(uint64_t *uniform, const uint32_t *writers, const gcn_instr *instr,
                         bool is_uniform) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        for (uint32_t part = 0; gcn_operand_writes(operand) && part < operand->count; part++)
            if (operand->vreg != GCN_NONE && writers[operand->piece + part] != MANY_WRITERS)
                (is_uniform ? gcn_bits_set : gcn_bits_clear)(uniform, operand->piece + part);
    }
}

const uint64_t *uniform_pieces(gcn_arena *arena, gcn_function *fn) {
    const gcn_ids order = gcn_cfg_of(fn)->order;
    uint32_t *writers = GCN_NEW(arena, uint32_t, gcn_function_num_pieces(fn));
    uint64_t *uniform = gcn_bits_new(arena, gcn_function_num_pieces(fn));
    for (uint32_t b = 0; b < order.count; b++) {
        const gcn_block *block = gcn_function_block(fn, order.items[b]);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            note_writer(writers, block->instrs[i], b + 1);
    }
    for (uint32_t b = 0; b < order.count; b++) {
        const gcn_block *block = gcn_function_block(fn, order.items[b]);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            mark_results(uniform, writers, block->instrs[i],
                         gives_uniform(gcn_function_target(fn), uniform, block->instrs[i]));
    }
    return uniform;
}
