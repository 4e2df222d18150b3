#include "random/mutate.h"

#include <string.h>

/* Editing */

static const gcn_block *block_of(const site *at) {
    return gcn_function_block(at->fn, at->block);
}

/* Takes out the instruction at `from`, and puts `added` before the one at `to`. Either may be
 * GCN_NONE. */
static bool edit(const site *at, uint32_t from, uint32_t to, const gcn_instr *added) {
    const gcn_block *block = block_of(at);
    gcn_instr_vector list = {0};
    for (uint32_t i = 0; i <= block->num_instrs; i++) {
        if (i == to)
            GCN_PUSH(gcn_function_arena(at->fn), &list, added);
        if (i != from && i < block->num_instrs)
            GCN_PUSH(gcn_function_arena(at->fn), &list, block->instrs[i]);
    }
    gcn_block_set_instrs(at->fn, at->block, list.items, list.count);
    return true;
}

static bool replace_operand(const site *at, uint32_t index, gcn_operand operand) {
    gcn_instr *revision = gcn_instr_revise(at->fn, at->instr);
    revision->operands[index] = operand;
    return edit(at, at->index, at->index, revision);
}

/* Looking */

static bool has(const gcn_instr *instr, uint64_t flags) {
    return instr->opcode->flags & flags;
}

static bool is_called(const gcn_instr *instr, const char *name) {
    return strcmp(instr->opcode->name, name) == 0;
}

static bool is_vector(const site *at, const gcn_operand *operand) {
    if (operand->count && operand->vreg != GCN_NONE)
        return gcn_function_vreg(at->fn, operand->vreg)->reg_class->banks > GCN_BANK_BIT(GCN_SGPR);
    gcn_bank bank = gcn_unit_bank(gcn_function_target(at->fn), operand->piece);
    return operand->count && (bank == GCN_VGPR || bank == GCN_AGPR);
}

static bool is_carrier(const gcn_instr *instr) {
    return has(instr, GCN_OP_MOVE | GCN_OP_SPILL) && !has(instr, GCN_OP_TERMINATOR);
}

/* Some explicit register operand that is written or else read; GCN_NONE if the try misses. */
static uint32_t some_register(const site *at, bool written) {
    uint32_t count = at->instr->opcode->num_operands;
    if (!count || has(at->instr, GCN_OP_META | GCN_OP_DEBUG))
        return GCN_NONE;
    uint32_t index = random_below(at->random, count);
    const gcn_operand *operand = &at->instr->operands[index];
    bool is_plain = operand->vreg != GCN_NONE ||
                    gcn_unit_bank(gcn_function_target(at->fn), operand->piece) != GCN_SPECIAL;
    return is_plain && (written ? gcn_operand_writes(operand) : gcn_operand_reads(operand))
               ? index
               : GCN_NONE;
}

/* Order */

typedef bool obstacle(const site *at, const gcn_instr *earlier);

static bool feeds(const site *at, const gcn_instr *earlier) {
    for (uint32_t i = 0; i < at->instr->opcode->num_operands; i++)
        if (gcn_operand_reads(&at->instr->operands[i]) &&
            gcn_instr_writes(earlier, gcn_operand_span(&at->instr->operands[i])))
            return true;
    return false;
}

/* Lifts the instruction over the nearest obstacle, unless one of its inputs is made in between. */
static bool lift_over(const site *at, obstacle *is_in_the_way) {
    if (has(at->instr, GCN_OP_TERMINATOR | GCN_OP_META | GCN_OP_DEBUG))
        return false;
    for (uint32_t i = at->index; i-- > 0;) {
        if (is_in_the_way(at, block_of(at)->instrs[i]))
            return edit(at, at->index, i, at->instr);
        if (feeds(at, block_of(at)->instrs[i]))
            return false;
    }
    return false;
}

static bool restores_exec(const site *at, const gcn_instr *earlier) {
    return has(earlier, GCN_OP_SALU) &&
           gcn_instr_writes(earlier, gcn_function_target(at->fn)->exec);
}

static bool is_barrier(const site *at, const gcn_instr *earlier) {
    (void)at;
    return is_called(earlier, "S_BARRIER");
}

static bool stores_nearby(const site *at, const gcn_instr *earlier) {
    return has(earlier, GCN_OP_STORE) && !has(earlier, GCN_OP_SPILL) &&
           has(earlier, GCN_OP_DS) == has(at->instr, GCN_OP_DS) && earlier->num_accesses;
}

static bool is_access(const gcn_instr *instr) {
    return has(instr, GCN_OP_VMEM | GCN_OP_DS) && !has(instr, GCN_OP_SPILL);
}

static bool swap_dependent(const site *at) {
    return lift_over(at, feeds);
}

static bool cross_exec_write(const site *at) {
    return has(at->instr, GCN_OP_VALU | GCN_OP_VMEM | GCN_OP_DS) && lift_over(at, restores_exec);
}

static bool cross_barrier(const site *at) {
    return is_access(at->instr) && lift_over(at, is_barrier);
}

static bool cross_store(const site *at) {
    return is_access(at->instr) && lift_over(at, stores_nearby);
}

/* To the top of a later block, or to after the instruction there that restores exec. */
static bool sink_anywhere(const site *at) {
    enum { FARTHEST = 4 };
    site to = *at;
    to.block += 1 + random_below(at->random, FARTHEST);
    if (to.block >= gcn_function_num_blocks(at->fn) ||
        !has(at->instr, GCN_OP_VALU | GCN_OP_STORE) ||
        (has(at->instr, GCN_OP_VALU) && random_below(at->random, 4)))
        return false;
    const bool skips = block_of(&to)->num_instrs && restores_exec(at, block_of(&to)->instrs[0]) &&
                       !has(block_of(&to)->instrs[0], GCN_OP_TERMINATOR) &&
                       random_below(at->random, 4);
    return edit(at, at->index, GCN_NONE, NULL) && edit(&to, GCN_NONE, skips, at->instr);
}

static bool reload_too_early(const site *at) {
    return is_carrier(at->instr) && gcn_operand_writes(at->instr->operands) &&
           is_vector(at, at->instr->operands) && lift_over(at, restores_exec);
}

/* Values */

static bool clobber_scc(const site *at) {
    const gcn_target *target = gcn_function_target(at->fn);
    const gcn_opcode *opcode = at->instr->opcode;
    if (!opcode->num_implicit_uses || opcode->implicit_uses[0].first != target->scc.first)
        return false;
    gcn_operand zeroes[] = {gcn_operand_imm(0), gcn_operand_imm(0)};
    return edit(at, GCN_NONE, at->index,
                gcn_instr_build(at->fn, gcn_opcode_find(target, "S_CMP_EQ_U32"), zeroes, 2));
}

/* Takes a register of the same kind from another instruction of the block. */
static bool borrow_register(const site *at, bool written) {
    site other = *at;
    other.instr = block_of(at)->instrs[random_below(at->random, block_of(at)->num_instrs)];
    uint32_t own = some_register(at, written), theirs = some_register(&other, !written);
    if (own == GCN_NONE || theirs == GCN_NONE)
        return false;
    gcn_operand right = at->instr->operands[own], wrong = other.instr->operands[theirs];
    if (right.count != wrong.count || right.piece == wrong.piece ||
        is_vector(at, &right) != is_vector(at, &wrong))
        return false;
    right.piece = wrong.piece;
    right.vreg = wrong.vreg;
    return replace_operand(at, own, right);
}

static bool read_wrong_register(const site *at) {
    return borrow_register(at, false);
}

static bool write_wrong_register(const site *at) {
    return borrow_register(at, true);
}

static bool wrong_sub_register(const site *at) {
    uint32_t index = some_register(at, random_below(at->random, 2));
    if (index == GCN_NONE || at->instr->operands[index].vreg == GCN_NONE)
        return false;
    gcn_operand part = at->instr->operands[index];
    const gcn_vreg *whole = gcn_function_vreg(at->fn, part.vreg);
    part.piece = whole->piece + random_below(at->random, whole->count - part.count + 1);
    return part.piece != at->instr->operands[index].piece && replace_operand(at, index, part);
}

static bool wrong_slot(const site *at) {
    if (!has(at->instr, GCN_OP_SPILL) || at->instr->operands[1].kind != GCN_OPERAND_FRAME)
        return false;
    uint32_t right = at->instr->operands[1].frame;
    uint32_t wrong = random_below(at->random, gcn_function_num_frame_objects(at->fn));
    const gcn_frame_object *a = gcn_function_frame_object(at->fn, right);
    const gcn_frame_object *b = gcn_function_frame_object(at->fn, wrong);
    return wrong != right && a->flags == b->flags && a->bytes <= b->bytes &&
           replace_operand(at, 1, gcn_operand_frame(wrong));
}

static bool wrong_lane(const site *at) {
    if (!is_called(at->instr, "SI_SPILL_S32_TO_VGPR") &&
        !is_called(at->instr, "SI_RESTORE_S32_FROM_VGPR"))
        return false;
    int64_t lane = at->instr->operands[2].imm ^ (1 + random_below(at->random, 3));
    return replace_operand(at, 2, gcn_operand_imm(lane));
}

static bool wrong_constant(const site *at) {
    return has(at->instr, GCN_OP_MOVE) && at->instr->operands[1].kind == GCN_OPERAND_IMM &&
           replace_operand(at, 1, gcn_operand_imm(at->instr->operands[1].imm + 1));
}

static bool drop_copy(const site *at) {
    return is_carrier(at->instr) && edit(at, at->index, GCN_NONE, NULL);
}

static bool misplace_undef(const site *at) {
    uint32_t index = some_register(at, true);
    if (index == GCN_NONE)
        return false;
    gcn_operand part = at->instr->operands[index];
    if (part.vreg == GCN_NONE || (part.flags & GCN_REG_UNDEF) ||
        part.count == gcn_function_vreg(at->fn, part.vreg)->count)
        return false;
    part.flags |= GCN_REG_UNDEF;
    return replace_operand(at, index, part);
}

/* Lane registers and callee-saved registers */

static void rename_in_block(const site *at, uint32_t block, uint32_t from, uint32_t to) {
    site each = {at->fn, block, 0, NULL, NULL};
    for (; each.index < block_of(&each)->num_instrs; each.index++)
        for (uint32_t i = 0; i < block_of(&each)->instrs[each.index]->num_operands; i++) {
            each.instr = block_of(&each)->instrs[each.index];
            gcn_operand operand = each.instr->operands[i];
            if (operand.count != 1 || operand.piece != from || has(each.instr, GCN_OP_META))
                continue;
            operand.piece = to;
            replace_operand(&each, i, operand);
        }
}

static bool share_lane_register(const site *at) {
    if (!is_called(at->instr, "SI_SPILL_S32_TO_VGPR"))
        return false;
    uint32_t own = at->instr->operands[0].piece;
    uint32_t other = gcn_function_target(at->fn)->banks[GCN_VGPR].first +
                     random_below(at->random, gcn_usage_of(at->fn)->vgprs);
    for (uint32_t block = 0; own != other && block < gcn_function_num_blocks(at->fn); block++)
        rename_in_block(at, block, own, other);
    return own != other;
}

static bool drop_callee_saved(const site *at) {
    const gcn_regmask *saved =
        gcn_callee_saved(gcn_function_target(at->fn), "", gcn_function_llvm_version(at->fn));
    return !gcn_function_is_entry(at->fn) && !block_of(at)->num_successors &&
           is_called(at->instr, "SI_RESTORE_S32_FROM_VGPR") &&
           gcn_bits_test(saved->preserved, at->instr->operands[0].piece) &&
           edit(at, at->index, GCN_NONE, NULL);
}

const mutation mutations[MUTATIONS] = {
    {"dependent instructions swapped", SCHEDULED, VGPRS_GIVEN, swap_dependent},
    {"moved across a write to exec", SCHEDULED, HOISTED, cross_exec_write},
    {"moved across a barrier", SCHEDULED, SCHEDULED, cross_barrier},
    {"moved across a store", SCHEDULED, SCHEDULED, cross_store},
    {"moved to a later block", SUNK, SUNK, sink_anywhere},
    {"live scc clobbered", SCHEDULED, VGPRS_GIVEN, clobber_scc},
    {"wrong register read", SCHEDULED, VGPRS_GIVEN, read_wrong_register},
    {"wrong register written", SGPRS_GIVEN, VGPRS_GIVEN, write_wrong_register},
    {"wrong sub-register", SCHEDULED, LOWERED, wrong_sub_register},
    {"wrong slot", SGPRS_GIVEN, VGPRS_GIVEN, wrong_slot},
    {"wrong lane", LOWERED, VGPRS_GIVEN, wrong_lane},
    {"wrong constant", REMATERIALISED, VGPRS_GIVEN, wrong_constant},
    {"copy, spill or reload dropped", SGPRS_GIVEN, VGPRS_GIVEN, drop_copy},
    {"misplaced undef", SCHEDULED, HOISTED, misplace_undef},
    {"reload before exec is restored", VGPRS_GIVEN, VGPRS_GIVEN, reload_too_early},
    {"lane register shared", VGPRS_GIVEN, VGPRS_GIVEN, share_lane_register},
    {"callee-saved SGPR not restored", LOWERED, VGPRS_GIVEN, drop_callee_saved},
};

bool mutate(gcn_function *fn, const mutation *way, uint64_t *random) {
    enum { TRIES = 400 };
    for (uint32_t i = 0; i < TRIES; i++) {
        site at = {fn, random_below(random, gcn_function_num_blocks(fn)), .random = random};
        if (!block_of(&at)->num_instrs)
            continue;
        at.index = random_below(random, block_of(&at)->num_instrs);
        at.instr = block_of(&at)->instrs[at.index];
        if (way->apply(&at))
            return true;
    }
    return false;
}
