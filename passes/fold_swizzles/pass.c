/* fold_swizzles: lets packed operations select the halves that LLVM has copied into place for them.
 *
 * A source of V_PK_FMA_F32 is an aligned pair, and a modifier says which of its halves each half of
 * the result reads. So a pair that only repeats or exchanges the halves of another is not needed.
 *
 *     undef %t.sub0 = COPY %x.sub3
 *     V_PK_MUL_F32 8, %a, 0, %t          ---->     V_PK_MUL_F32 8, %a, 12, %x.sub2_sub3
 *
 * The same values are multiplied, so the checker proves it like any other change of registers. */
#include <gcnpipe/gcnpipe.h>

#include <string.h>

/* Bits of a source's modifier: the low or the high half of the result reads the source's high. */
enum { LOW_READS_HIGH = 4, HIGH_READS_HIGH = 8 };

typedef struct folder {
    gcn_function *fn;
    const gcn_numbering *numbering;
    const gcn_def_use *def_use;
    const gcn_exec_scopes *scopes;
    const gcn_opcode *const *packed; /* ending in NULL */
    gcn_editor *editor;
    gcn_instr **revised; /* per slot */
} folder;

/* A pair that is made of copies of the halves of another. */
typedef struct swizzle {
    uint32_t vreg, piece;
    uint32_t copies[2]; /* per half: its slot, or GCN_NONE if it is undefined */
    bool is_high[2];    /* per half: whether it copies the source's high one */
    uint32_t source;    /* the first piece of the other pair */
    gcn_ids uses;
} swizzle;

static const gcn_instr *instr_at(const folder *self, uint32_t slot) {
    return self->numbering->slots[slot].instr;
}

static bool is_packed(const gcn_opcode *const *packed, const gcn_instr *instr) {
    while (*packed && *packed != instr->opcode)
        packed++;
    return *packed != NULL;
}

/* Finding */

/* The first piece of the aligned pair of VGPRs that has this operand in it, or GCN_NONE. */
static uint32_t pair_around(const folder *self, const gcn_operand *half) {
    if (!gcn_operand_is_virtual(half) || half->count != 1 || !gcn_operand_reads(half))
        return GCN_NONE;
    const gcn_vreg *whole = gcn_function_vreg(self->fn, half->vreg);
    const uint32_t odd = gcn_function_target(self->fn)->banks[GCN_VGPR].first + 1;
    const uint32_t offset = (half->piece - whole->piece) & ~1U;
    const bool is_pair = whole->reg_class && whole->reg_class->banks == GCN_BANK_BIT(GCN_VGPR) &&
                         !gcn_bits_test(whole->reg_class->starts, odd) && offset + 1 < whole->count;
    return is_pair && !self->def_use->is_irregular[half->piece] ? whole->piece + offset : GCN_NONE;
}

static bool find_copy(const folder *self, swizzle *found, uint32_t half) {
    const uint32_t slot = found->copies[half] = gcn_sole_def(self->def_use, found->piece + half);
    if (slot == GCN_NONE)
        return !self->def_use->defs[found->piece + half].count;
    const gcn_instr *copy = instr_at(self, slot);
    if (strcmp(copy->opcode->name, "COPY") != 0 || copy->operands[1].vreg == found->vreg)
        return false;
    const uint32_t source = pair_around(self, &copy->operands[1]);
    if (source == GCN_NONE || (found->source != GCN_NONE && found->source != source))
        return false;
    found->source = source;
    found->is_high[half] = copy->operands[1].piece != source;
    return true;
}

/* Whether an instruction from `first` on and before `end` writes the piece. */
static bool is_written_in(const folder *self, uint32_t piece, uint32_t first, uint32_t end) {
    const gcn_ids defs = self->def_use->defs[piece];
    const uint32_t next = gcn_slots_below(defs, first);
    return next < defs.count && defs.items[next] < end;
}

/* Whether the source still holds what was copied, in the same lanes, at each use. */
static bool source_lasts(const folder *self, const swizzle *found) {
    const uint32_t first = found->uses.items[0], last = found->uses.items[found->uses.count - 1];
    for (uint32_t half = 0; half < 2; half++) {
        const uint32_t copy = found->copies[half];
        if (copy != GCN_NONE &&
            (copy >= first ||
             self->scopes->segment_start[copy] != self->scopes->segment_start[last] ||
             is_written_in(self, found->source + found->is_high[half], copy, last)))
            return false;
    }
    return true;
}

static bool selects_halves(const folder *self, const gcn_instr *user, uint32_t vreg) {
    if (!is_packed(self->packed, user))
        return false;
    for (uint32_t i = 1; i < user->num_operands; i++)
        if (user->operands[i].vreg == vreg && user->operands[i].count &&
            (i >= user->opcode->num_operands || !gcn_operand_reads(&user->operands[i])))
            return false;
    return true;
}

/* False unless all its uses can do without it. */
static bool find_swizzle(const folder *self, swizzle *found, uint32_t vreg) {
    const gcn_vreg *pair = gcn_function_vreg(self->fn, vreg);
    if (pair->count != 2)
        return false;
    *found =
        (swizzle){vreg, pair->piece, .source = GCN_NONE, .uses = self->def_use->uses[pair->piece]};
    if (!found->uses.count || self->def_use->uses[pair->piece + 1].count != found->uses.count ||
        !find_copy(self, found, 0) || !find_copy(self, found, 1) || found->source == GCN_NONE)
        return false;
    for (uint32_t i = 0; i < found->uses.count; i++)
        if (!selects_halves(self, instr_at(self, found->uses.items[i]), vreg))
            return false;
    return source_lasts(self, found);
}

/* Folding */

static void select_from_source(folder *self, const swizzle *found, gcn_operand *operand) {
    gcn_operand *modifier = operand - 1;
    const bool low = found->is_high[(modifier->imm & LOW_READS_HIGH) != 0];
    const bool high = found->is_high[(modifier->imm & HIGH_READS_HIGH) != 0];
    modifier->imm &= ~(int64_t)(LOW_READS_HIGH | HIGH_READS_HIGH);
    modifier->imm |= (low ? LOW_READS_HIGH : 0) | (high ? HIGH_READS_HIGH : 0);
    *operand = gcn_operand_reg(self->fn, (gcn_span){found->source, 2}, 0);
}

static void fold(folder *self, const swizzle *found) {
    for (uint32_t i = 0; i < found->uses.count; i++) {
        const uint32_t slot = found->uses.items[i];
        gcn_instr *user = self->revised[slot];
        if (!user) {
            user = self->revised[slot] = gcn_instr_revise(self->fn, instr_at(self, slot));
            gcn_edit_replace(self->editor, slot, user);
        }
        for (uint32_t k = 1; k < user->opcode->num_operands; k++)
            if (user->operands[k].count && user->operands[k].vreg == found->vreg)
                select_from_source(self, found, &user->operands[k]);
    }
    for (uint32_t half = 0; half < 2; half++)
        if (found->copies[half] != GCN_NONE)
            gcn_edit_erase(self->editor, found->copies[half]);
}

/* The pass */

/* None in a function with PHIs or bundles, whose members cannot be edited one by one. */
static bool has_work(gcn_function *fn, const gcn_opcode *const *packed) {
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    bool has_packed = false;
    for (const gcn_slot *at = numbering->slots; at < numbering->slots + numbering->count; at++) {
        if (at->instr && (at->instr->flags & GCN_INSTR_BUNDLED))
            return false;
        has_packed |= at->instr && is_packed(packed, at->instr);
    }
    return has_packed && !numbering->has_phis;
}

static gcn_status run_fold_swizzles(const gcn_run *run) {
    gcn_function *fn = run->function;
    const gcn_target *target = gcn_function_target(fn);
    const gcn_opcode *const packed[] = {gcn_opcode_find(target, "V_PK_ADD_F32"),
                                        gcn_opcode_find(target, "V_PK_MUL_F32"),
                                        gcn_opcode_find(target, "V_PK_FMA_F32"), NULL};
    if (!gcn_target_has_feature(target, "packed_fp32") || !has_work(fn, packed))
        return GCN_OK;
    folder self = {fn,
                   gcn_numbering_of(fn),
                   gcn_def_use_of(fn),
                   gcn_exec_scopes_of(fn),
                   packed,
                   gcn_editor_create(fn, run->scratch),
                   GCN_NEW(run->scratch, gcn_instr *, gcn_numbering_of(fn)->count)};
    for (uint32_t vreg = 0; vreg < gcn_function_num_vregs(fn); vreg++) {
        swizzle found;
        if (find_swizzle(&self, &found, vreg))
            fold(&self, &found);
    }
    if (gcn_editor_apply(self.editor))
        gcn_repair_flags(fn);
    return GCN_OK;
}

static const gcn_pass fold_swizzles = {
    .size = sizeof(gcn_pass),
    .name = "fold_swizzles",
    .help = "let packed operations select the halves that are copied for them",
    .run = run_fold_swizzles,
    .contract = {.forbids = GCN_STATE_VGPRS_ASSIGNED},
    .preserves = (const char *const[]){"budget", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &fold_swizzles);
}

GCN_PLUGIN("fold_swizzles", install);
