/* pair_moves: makes one V_PK_MOV_B32 of two moves that fill an aligned pair of VGPRs.
 *
 * Each half of its result is a constant, or either half of any aligned pair.
 *
 *     $vgpr4 = COPY $vgpr9
 *     $vgpr5 = V_MOV_B32 0          ---->     $vgpr4_vgpr5 = V_PK_MOV_B32 12, $vgpr8_vgpr9, 8, 0
 *
 * It runs on assigned registers, since only the allocator knows which moves remain. */
#include <gcnpipe/gcnpipe.h>

#include <string.h>

enum { LOW_HALF = 8, HIGH_HALF = 12 }; /* a source's modifier */
enum { WORTH_ONE_IN = 200 };           /* of the instructions run; fewer do not repay the check */

/* Two moves, the first of which is at `slot`. */
typedef struct move_pair {
    uint32_t slot;
    uint32_t first;         /* unit of the result */
    gcn_operand sources[2]; /* of its halves */
} move_pair;

typedef struct finder {
    const gcn_target *target;
    const uint64_t *reserved;
    uint64_t loading[GCN_UNIT_LIMIT / 64]; /* loaded in this block, and not yet read */
} finder;

/* The other half of a unit's aligned pair. */
static uint32_t neighbour_of(const gcn_target *target, uint32_t unit) {
    const uint32_t first = target->banks[gcn_unit_bank(target, unit)].first;
    return first + ((unit - first) ^ 1);
}

static bool is_in(const gcn_target *target, const gcn_operand *operand, gcn_bank bank) {
    const uint16_t unusual = GCN_REG_UNDEF | GCN_REG_LO16 | GCN_REG_HI16;
    return operand->count == 1 && operand->vreg == GCN_NONE && !(operand->flags & unusual) &&
           gcn_unit_bank(target, operand->piece) == bank;
}

static bool is_plain_move(const finder *self, const gcn_instr *instr) {
    const gcn_target *target = self->target;
    const uint64_t kind = GCN_OP_MOVE | GCN_OP_WHOLE_WAVE | GCN_OP_IGNORES_EXEC;
    if (!instr || (instr->opcode->flags & kind) != GCN_OP_MOVE ||
        (instr->flags & (GCN_INSTR_BUNDLED | GCN_INSTR_FRAME_SETUP | GCN_INSTR_FRAME_DESTROY)) ||
        !is_in(target, &instr->operands[0], GCN_VGPR))
        return false;
    for (uint32_t i = 2; i < instr->num_operands; i++)
        if (!gcn_operand_reads(&instr->operands[i]) ||
            instr->operands[i].piece != target->exec.first)
            return false;
    const gcn_operand *source = &instr->operands[1];
    return source->kind == GCN_OPERAND_IMM
               ? gcn_is_inline_constant(target, source->imm, 32)
               : is_in(target, source, GCN_VGPR) || is_in(target, source, GCN_SGPR);
}

/* A source brings its neighbour along, and LLVM would wait for a load of that. */
static bool may_read_pair(const finder *self, const gcn_operand *source, const gcn_operand *other) {
    if (!source->count)
        return true;
    const uint32_t neighbour = neighbour_of(self->target, source->piece);
    if (other->count && other->piece == neighbour)
        return true;
    const bool overfills_bus = is_in(self->target, source, GCN_SGPR) &&
                               is_in(self->target, other, GCN_SGPR) &&
                               other->piece != source->piece;
    return !overfills_bus && !gcn_bits_test(self->reserved, neighbour) &&
           !gcn_bits_test(self->loading, neighbour);
}

static bool find_pair(const finder *self, move_pair *found, const gcn_slot *at) {
    if (!is_plain_move(self, at[0].instr) || !is_plain_move(self, at[1].instr) ||
        (at[2].instr && (at[2].instr->flags & GCN_INSTR_BUNDLED)))
        return false;
    const gcn_operand *earlier = at[0].instr->operands, *later = at[1].instr->operands;
    if (later[0].piece != neighbour_of(self->target, earlier[0].piece))
        return false;
    const bool is_descending = later[0].piece < earlier[0].piece;
    const bool copies_earlier = later[1].count && later[1].piece == earlier[0].piece;
    found->first = earlier[0].piece - is_descending;
    found->sources[is_descending] = earlier[1];
    found->sources[!is_descending] = copies_earlier ? earlier[1] : later[1];
    return may_read_pair(self, &found->sources[0], &found->sources[1]) &&
           may_read_pair(self, &found->sources[1], &found->sources[0]);
}

static void follow_loads(finder *self, const gcn_instr *instr) {
    if (!instr) {
        memset(self->loading, 0, sizeof self->loading);
        return;
    }
    GCN_FOR_EACH_OPERAND (operand, instr) {
        const bool is_loaded = gcn_operand_writes(operand) && (instr->opcode->flags & GCN_OP_LOAD);
        if (operand->vreg == GCN_NONE)
            GCN_FOR_EACH_PIECE (unit, operand)
                (is_loaded ? gcn_bits_set : gcn_bits_clear)(self->loading, unit);
    }
}

static const gcn_instr *packed_move(gcn_function *fn, const move_pair *pair,
                                    const gcn_instr *like) {
    const gcn_target *target = gcn_function_target(fn);
    const gcn_opcode *opcode =
        gcn_opcode_find_in(target, "V_PK_MOV_B32", gcn_function_llvm_version(fn));
    gcn_operand *operands = GCN_NEW(gcn_function_arena(fn), gcn_operand, opcode->num_operands);
    for (uint32_t i = 0; i < opcode->num_operands; i++)
        operands[i] = gcn_operand_imm(0);
    operands[0] = gcn_operand_reg(fn, (gcn_span){pair->first, 2}, GCN_REG_DEF);
    for (uint32_t half = 0; half < 2; half++) {
        const gcn_operand *source = &pair->sources[half];
        const bool is_high = source->count && neighbour_of(target, source->piece) < source->piece;
        operands[1 + 2 * half].imm = is_high ? HIGH_HALF : LOW_HALF;
        operands[2 + 2 * half] =
            source->count ? gcn_operand_reg(fn, (gcn_span){source->piece - is_high, 2}, 0)
                          : gcn_operand_imm((int32_t)source->imm);
    }
    gcn_instr *made = gcn_instr_build(fn, opcode, operands, opcode->num_operands);
    made->offset = like->offset;
    if (like->trailer && strstr(like->trailer, "debug-location") == like->trailer)
        made->trailer = like->trailer;
    return made;
}

static gcn_status run_pair_moves(const gcn_run *run) {
    gcn_function *fn = run->function;
    finder self = {gcn_function_target(fn), gcn_budget_of(fn)->reserved, {0}};
    if (!gcn_target_has_feature(self.target, "packed_fp32"))
        return GCN_OK;
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    const gcn_slot *slots = numbering->slots;
    const double *frequency = gcn_loops_of(fn)->frequency;
    GCN_VECTOR(move_pair) pairs = {0};
    double all = 0, saved = 0;
    for (uint32_t slot = 0; slot < numbering->count; slot++) {
        move_pair found = {.slot = slot};
        all += frequency[slots[slot].block];
        if (find_pair(&self, &found, &slots[slot])) {
            GCN_PUSH(run->scratch, &pairs, found);
            saved += frequency[slots[slot].block];
            follow_loads(&self, slots[slot++].instr);
        }
        follow_loads(&self, slots[slot].instr);
    }
    if (saved * WORTH_ONE_IN <= all || gcn_exec_scopes_of(fn)->has_whole_wave_code ||
        gcn_exec_scopes_of(fn)->indexes_registers)
        return GCN_OK;
    gcn_editor *editor = gcn_editor_create(fn, run->scratch);
    for (const move_pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        gcn_edit_replace(editor, pair->slot, packed_move(fn, pair, slots[pair->slot].instr));
        gcn_edit_erase(editor, pair->slot + 1);
    }
    gcn_editor_apply(editor);
    return GCN_OK;
}

static const gcn_pass pair_moves = {
    .size = sizeof(gcn_pass),
    .name = "pair_moves",
    .help = "make one packed move of two that fill a pair of VGPRs",
    .run = run_pair_moves,
    .contract = {.needs = GCN_STATE_VGPRS_ASSIGNED, .forbids = GCN_STATE_FINAL},
    .preserves = (const char *const[]){"budget", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &pair_moves);
}

GCN_PLUGIN("pair_moves", install);
