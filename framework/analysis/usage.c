/* What a function uses: registers, spills, memory, and the occupancy that follows from them. */
#include "analysis/budget.h"
#include "analysis/equal.h"
#include "analysis/frame.h"
#include "analysis/live_walk.h"
#include "target/processor.h"

#include <gcnpipe/info.h>
#include <gcnpipe/pass.h>

typedef struct counter {
    gcn_function *fn;
    const gcn_target *target;
    uint64_t used[GCN_UNIT_LIMIT / 64];
    bool is_virtual[GCN_SPECIAL + 1]; /* per bank */
    bool calls;
    gcn_usage usage;
} counter;

static void mark_used(counter *self, gcn_span units, bool used) {
    for (uint32_t unit = units.first; unit < units.first + units.count; unit++)
        (used ? gcn_bits_set : gcn_bits_clear)(self->used, unit);
}

static bool is_used(const counter *self, gcn_span units) {
    for (uint32_t unit = units.first; unit < units.first + units.count; unit++)
        if (gcn_bits_test(self->used, unit))
            return true;
    return false;
}

static void count_registers(counter *self, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (operand->count && operand->vreg != GCN_NONE)
            self->is_virtual[pressure_bank(gcn_function_vreg(self->fn, operand->vreg))] = true;
        else
            mark_used(self, gcn_operand_span(operand), true);
    }
}

/* Spills and scratch memory */

static uint64_t round_up(uint64_t value, uint64_t unit) {
    return unit ? (value + unit - 1) / unit * unit : value;
}

/* In final code the objects have their places, and before that they are packed in order. A frame
 * that a callee's follows ends at the stack's alignment. */
uint32_t frame_bytes(const gcn_function *fn, bool calls) {
    const bool is_laid_out = gcn_function_state(fn) & GCN_STATE_FINAL;
    uint64_t bytes = 0,
             alignment = calls ? processor_of(gcn_function_target(fn))->stack_alignment : 1;
    for (uint32_t id = 0; id < gcn_function_num_frame_objects(fn); id++) {
        const gcn_frame_object *object = gcn_function_frame_object(fn, id);
        if (object->flags & (GCN_FRAME_FIXED | GCN_FRAME_REMOVED | GCN_FRAME_SGPR_SPILL))
            continue;
        uint64_t start =
            is_laid_out ? (uint64_t)object->offset : round_up(bytes, object->alignment);
        bytes = start + object->bytes > bytes ? start + object->bytes : bytes;
        alignment = object->alignment > alignment ? object->alignment : alignment;
    }
    bytes = round_up(bytes, alignment);
    return bytes < UINT32_MAX ? bytes : UINT32_MAX;
}

static void count_spills(counter *self) {
    const gcn_spills *spills = gcn_spills_of(self->fn);
    for (const gcn_spill *spill = spills->spills; spill < spills->spills + spills->count; spill++)
        if (!spill->is_reload)
            *(spill->is_scalar ? &self->usage.sgpr_spills : &self->usage.vgpr_spills) +=
                spill->dwords;
}

static void count_block(counter *self, const gcn_block *block) {
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        const gcn_instr *instr = block->instrs[i];
        if (instr->opcode->flags & GCN_OP_DEBUG)
            continue;
        self->usage.instructions += !(instr->opcode->flags & GCN_OP_META);
        self->calls |= (instr->opcode->flags & GCN_OP_CALL) != 0;
        self->usage.lds_spills +=
            opcode_role_of(instr->opcode) == OPCODE_LDS_BY_LANE && !instr->opcode->num_defs;
        count_registers(self, instr);
    }
}

/* Register counts */

/* Marks the lowest free, aligned place for `count` units of a bank, from its `from`th on. */
static void take_lowest(counter *self, gcn_bank bank, uint32_t from, uint32_t count) {
    gcn_span units = self->target->banks[bank];
    for (uint32_t at = round_up(from, count); at + count <= units.count; at += count)
        if (!is_used(self, (gcn_span){units.first + at, count})) {
            mark_used(self, (gcn_span){units.first + at, count}, true);
            return;
        }
}

/* Frame lowering will move whole-wave registers down from the top of the budget, and so a kernel's
 * scratch descriptor; a kernel without calls needs no stack pointer. */
static void foresee_frame_lowering(counter *self) {
    const gcn_span *whole_wave;
    uint32_t count = gcn_info_regs(self->fn, "wwmReservedRegs", &whole_wave);
    for (uint32_t i = 0; i < count; i++)
        mark_used(self, whole_wave[i], false);
    for (uint32_t i = 0; i < count; i++)
        take_lowest(self, GCN_VGPR, 0, 1);
    if (!gcn_function_is_entry(self->fn) || self->calls)
        return;
    gcn_span descriptor = gcn_info_reg(self->fn, "scratchRSrcReg");
    bool needed = self->usage.scratch || is_used(self, descriptor);
    mark_used(self, gcn_info_reg(self->fn, "stackPtrOffsetReg"), false);
    mark_used(self, descriptor, false);
    if (needed && descriptor.count)
        take_lowest(self, GCN_SGPR, preloaded_sgprs(self->fn), descriptor.count);
}

static uint32_t count_bank(const counter *self, gcn_bank bank) {
    if (self->is_virtual[bank])
        return gcn_pressures_of(self->fn)->peak.pieces[bank];
    gcn_span units = self->target->banks[bank];
    while (units.count && !gcn_bits_test(self->used, units.first + units.count - 1))
        units.count--;
    return units.count;
}

static uint32_t extra_sgprs(const counter *self) {
    if (self->is_virtual[GCN_SGPR])
        return gcn_budget_of(self->fn)->extra_sgprs;
    return extra_sgprs_of(self->fn, is_used(self, self->target->vcc));
}

static gcn_occupancy occupancy_with(const gcn_budget *budget, const gcn_usage *usage) {
    gcn_demand demand = {.vgprs = usage->vgprs,
                         .agprs = usage->agprs,
                         .sgprs = usage->sgprs,
                         .lds = usage->lds,
                         .workgroup = budget->workgroup,
                         .max_waves = budget->attribute_waves};
    return gcn_occupancy_of(budget->target, &demand, false);
}

static const void *compute_usage(gcn_function *fn, gcn_arena *arena) {
    counter self = {.fn = fn, .target = gcn_function_target(fn)};
    count_spills(&self);
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++)
        count_block(&self, gcn_function_block(fn, block));
    self.usage.scratch = frame_bytes(fn, self.calls);
    if (!(gcn_function_state(fn) & GCN_STATE_FINAL))
        foresee_frame_lowering(&self);
    self.usage.vgprs = count_bank(&self, GCN_VGPR);
    self.usage.agprs = count_bank(&self, GCN_AGPR);
    self.usage.sgprs = count_bank(&self, GCN_SGPR) + extra_sgprs(&self);
    self.usage.lds = gcn_budget_of(fn)->lds;
    self.usage.lds_at_launch = gcn_budget_of(fn)->lds_at_launch;
    self.usage.occupancy = occupancy_with(gcn_budget_of(fn), &self.usage);
    return gcn_arena_copy(arena, &self.usage, 1, sizeof self.usage);
}

static bool same_usage(const gcn_function *fn, const void *left, const void *right) {
    (void)fn;
    return SAME_ITEMS((const gcn_usage *)left, right, 1);
}

const gcn_usage *gcn_usage_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, 0, "usage", compute_usage, same_usage};
    return gcn_analysis_get(fn, &analysis);
}
