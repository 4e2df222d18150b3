/* widen_spills: makes one access of neighbouring spills, where scratch memory takes several dwords
 * at a time.
 *
 * The allocator gives each dword its own slot. Slots that are stored or reloaded in a row, from
 * consecutive registers, become one stack object; the busiest such runs choose first.
 *
 *   SI_SPILL_V32_SAVE $vgpr4, %stack.0          SI_SPILL_V64_SAVE $vgpr4_vgpr5, %stack.2
 *   SI_SPILL_V32_SAVE $vgpr5, %stack.1
 *   $vgpr9 = SI_SPILL_V32_RESTORE %stack.1      $vgpr9 = SI_SPILL_V32_RESTORE %stack.2, offset 4
 */
#include <gcnpipe/edit.h>
#include <gcnpipe/info.h>
#include <gcnpipe/pass.h>

#include <stdlib.h>

enum { DWORD = 4, WIDEST = 4 /* dwords of one instruction */ };
enum { SPILL_REGISTER, SPILL_SLOT, SPILL_BASE, SPILL_OFFSET };

/* What becomes of a stack object. */
typedef struct slot_home {
    bool must_stay;
    bool has_moved;
    uint32_t frame, dword; /* where to */
} slot_home;

typedef struct spill_run {
    uint32_t first, length; /* in the numbering */
    double frequency;
} spill_run;

typedef struct widener {
    gcn_function *fn;
    const gcn_target *target;
    const gcn_numbering *numbering;
    slot_home *homes; /* per stack object that the function had */
} widener;

static const gcn_opcode *spill_opcode(const widener *self, uint32_t dwords, const gcn_instr *like) {
    return gcn_spill_opcode(self->target, GCN_BANK_BIT(GCN_VGPR), dwords, like->opcode->num_defs);
}

static bool is_plain_spill(const widener *self, const gcn_instr *instr) {
    return instr && (instr->opcode->flags & GCN_OP_SPILL) &&
           instr->opcode == spill_opcode(self, 1, instr) &&
           instr->num_operands == instr->opcode->num_operands + instr->opcode->num_implicit_uses &&
           instr->operands[SPILL_SLOT].kind == GCN_OPERAND_FRAME &&
           !(instr->operands[SPILL_REGISTER].flags & GCN_REG_UNDEF) &&
           !instr->operands[SPILL_OFFSET].imm && !(instr->flags & GCN_INSTR_BUNDLED);
}

static void find_fixed_objects(widener *self) {
    for (uint32_t frame = 0; frame < gcn_function_num_frame_objects(self->fn); frame++)
        self->homes[frame].must_stay =
            gcn_function_frame_object(self->fn, frame)->flags != GCN_FRAME_SPILL;
    for (uint32_t at = 0; at < self->numbering->count; at++) {
        const gcn_instr *instr = self->numbering->slots[at].instr;
        if (instr && !is_plain_spill(self, instr))
            GCN_FOR_EACH_OPERAND (operand, instr)
                if (operand->kind == GCN_OPERAND_FRAME)
                    self->homes[operand->frame].must_stay = true;
    }
}

/* NULL unless the instruction at this place is a spill whose slot may move. */
static slot_home *home_at(const widener *self, uint32_t at) {
    const gcn_instr *instr = self->numbering->slots[at].instr;
    if (!is_plain_spill(self, instr))
        return NULL;
    slot_home *home = &self->homes[instr->operands[SPILL_SLOT].frame];
    return home->must_stay ? NULL : home;
}

/* How many of the spills from this one on have registers that form a tuple. */
static uint32_t tuple_length(const widener *self, uint32_t at) {
    const gcn_slot *slots = self->numbering->slots + at;
    const uint32_t first = slots->instr->operands[SPILL_REGISTER].piece;
    if ((first - self->target->banks[GCN_VGPR].first) % self->target->vector_alignment)
        return 1;
    uint32_t length = 1;
    while (length < WIDEST && home_at(self, at + length) &&
           slots[length].instr->opcode == slots->instr->opcode &&
           slots[length].instr->operands[SPILL_REGISTER].piece == first + length)
        length++;
    return length;
}

static int busiest_first(const void *left, const void *right) {
    const spill_run *a = left, *b = right;
    if (a->frequency != b->frequency)
        return a->frequency < b->frequency ? 1 : -1;
    if (a->length != b->length)
        return a->length < b->length ? 1 : -1;
    return a->first < b->first ? -1 : 1;
}

/* Joins the run's slots up to the first that has moved already. One slot may be reloaded twice. */
static void join_slots(const widener *self, spill_run run) {
    const uint32_t frame = gcn_function_num_frame_objects(self->fn);
    uint32_t length = 0;
    for (; length < run.length && !home_at(self, run.first + length)->has_moved; length++)
        *home_at(self, run.first + length) =
            (slot_home){.has_moved = true, .frame = frame, .dword = length};
    if (length == 1)
        home_at(self, run.first)->has_moved = false;
    else if (length)
        gcn_function_add_frame_object(self->fn, (uint64_t)length * DWORD, DWORD, GCN_FRAME_SPILL);
}

static void choose_homes(const widener *self, const double *frequency, gcn_arena *arena) {
    GCN_VECTOR(spill_run) runs = {0};
    for (uint32_t at = 0, length = 0; at < self->numbering->count; at += length) {
        length = home_at(self, at) ? tuple_length(self, at) : 1;
        if (length > 1)
            GCN_PUSH(arena, &runs,
                     (spill_run){at, length, frequency[self->numbering->slots[at].block]});
    }
    if (runs.count)
        qsort(runs.items, runs.count, sizeof *runs.items, busiest_first);
    for (uint32_t i = 0; i < runs.count; i++)
        join_slots(self, runs.items[i]);
}

/* Those of the tuple whose slots are now neighbours too. */
static uint32_t access_length(const widener *self, uint32_t at) {
    const slot_home *first = home_at(self, at);
    uint32_t length = 1;
    for (const uint32_t most = tuple_length(self, at); length < most; length++) {
        const slot_home *next = home_at(self, at + length);
        if (!next->has_moved || next->frame != first->frame || next->dword != first->dword + length)
            break;
    }
    return length;
}

static const gcn_instr *wide_access(const widener *self, uint32_t at, uint32_t length) {
    const gcn_slot *parts = self->numbering->slots + at;
    const slot_home *home = home_at(self, at);
    const gcn_operand *old = parts->instr->operands;
    uint16_t flags = old[SPILL_REGISTER].flags;
    for (uint32_t i = 1; i < length; i++)
        flags &= parts[i].instr->operands[SPILL_REGISTER].flags;
    const gcn_operand operands[] = {
        gcn_operand_reg(self->fn, (gcn_span){old[SPILL_REGISTER].piece, length}, flags),
        gcn_operand_frame(home->frame), old[SPILL_BASE],
        gcn_operand_imm((int64_t)home->dword * DWORD)};
    gcn_instr *access = gcn_instr_build(self->fn, spill_opcode(self, length, parts->instr),
                                        operands, GCN_COUNT_OF(operands));
    gcn_instr_set_frame_access(self->fn, access, home->frame, home->dword * DWORD, length * DWORD);
    return access;
}

static bool rewrite_accesses(const widener *self, gcn_arena *arena) {
    gcn_editor *editor = gcn_editor_create(self->fn, arena);
    for (uint32_t at = 0, length = 0; at < self->numbering->count; at += length) {
        const bool has_moved = home_at(self, at) && home_at(self, at)->has_moved;
        length = has_moved ? access_length(self, at) : 1;
        if (has_moved)
            gcn_edit_replace(editor, at, wide_access(self, at, length));
        for (uint32_t i = 1; i < length; i++)
            gcn_edit_erase(editor, at + i);
    }
    return gcn_editor_apply(editor);
}

/* If hasSpilledVGPRs is set, LLVM moves slots to spare AGPRs and ignores the offsets of their
 * accesses. Only in a kernel does it stay clear: saving a callee-saved VGPR sets it again. */
static gcn_status run(const gcn_run *run) {
    gcn_function *fn = run->function;
    const uint32_t num_objects = gcn_function_num_frame_objects(fn);
    if (num_objects < 2 || !gcn_function_is_entry(fn) ||
        !gcn_target_has_feature(gcn_function_target(fn), "architected_flat_scratch"))
        return GCN_OK;
    widener self = {fn, gcn_function_target(fn), gcn_numbering_of(fn),
                    GCN_NEW(run->scratch, slot_home, num_objects)};
    find_fixed_objects(&self);
    choose_homes(&self, gcn_loops_of(fn)->frequency, run->scratch);
    if (!rewrite_accesses(&self, run->scratch))
        return GCN_OK;
    for (uint32_t frame = 0; frame < num_objects; frame++)
        if (self.homes[frame].has_moved)
            gcn_function_remove_frame_object(fn, frame);
    return gcn_info_set_int(fn, "hasSpilledVGPRs", false);
}

static const gcn_pass pass = {
    .size = sizeof pass,
    .name = "widen_spills",
    .help = "spill neighbouring VGPRs with one instruction, where the processor can",
    .run = run,
    .contract = {.needs = GCN_STATE_VGPRS_ASSIGNED | GCN_STATE_SPILLS_LOWERED,
                 .forbids = GCN_STATE_FINAL},
    .preserves = (const char *const[]){"cfg", "dominators", "loops", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &pass);
}

GCN_PLUGIN("widen_spills", install);
