/* What a function may use, by the rules of the LLVM version that will finish compiling it. */
#include "analysis/budget.h"

#include "ir/function.h"
#include "target/arithmetic.h"
#include "target/processor.h"

#include <gcnpipe/analysis.h>
#include <gcnpipe/info.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Attributes */

/* Before this version LLVM did not weigh attributes against LDS, nor know amdgpu-agpr-alloc. */
static bool has_old_rules(const gcn_function *fn) {
    return gcn_function_llvm_version(fn) < 21;
}

static bool scan_number(const char **text, uint32_t *value) {
    char *end;
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    unsigned long long number = strtoull(*text, &end, 0);
    *text = end + strspn(end, " \t");
    *value = (uint32_t)number;
    return number <= UINT32_MAX;
}

/* "min[,max]". What is absent or cannot be read is taken from `preset`. */
static gcn_range range_attribute(const gcn_function *fn, const char *name, gcn_range preset) {
    const char *text = gcn_function_attribute(fn, name);
    gcn_range range = preset;
    if (!text || !scan_number(&text, &range.min))
        return preset;
    if (*text == ',') {
        text++;
        if (!scan_number(&text, &range.max))
            return preset;
    }
    return *text ? preset : range;
}

static uint32_t number_attribute(const gcn_function *fn, const char *name) {
    return range_attribute(fn, name, (gcn_range){0, 0}).min;
}

static bool has_convention(const gcn_function *fn, const char *convention) {
    return strcmp(gcn_function_convention(fn), convention) == 0;
}

static bool is_kernel(const gcn_function *fn) {
    return has_convention(fn, "amdgpu_kernel") || has_convention(fn, "spir_kernel");
}

static bool is_graphics_shader(const gcn_function *fn) {
    static const char *const stages[] = {"amdgpu_vs", "amdgpu_ls", "amdgpu_hs",
                                         "amdgpu_es", "amdgpu_gs", "amdgpu_ps"};
    for (size_t i = 0; i < GCN_COUNT_OF(stages); i++)
        if (has_convention(fn, stages[i]))
            return true;
    return false;
}

static bool has_xnack(const gcn_function *fn) {
    const char *features = gcn_function_attribute(fn, "target-features");
    return gcn_function_target(fn)->xnack && !(features && strstr(features, "-xnack"));
}

/* Whether LLVM has the hardware pass the kernel what it needs to set flat_scratch up. */
static bool may_use_flat_scratch(const gcn_function *fn) {
    if (!is_kernel(fn))
        return false;
    if (!has_old_rules(fn))
        return !gcn_function_attribute(fn, "amdgpu-no-flat-scratch-init");
    return gcn_function_attribute(fn, "amdgpu-calls") ||
           gcn_function_attribute(fn, "amdgpu-stack-objects");
}

/* Whether the function calls another, or names one of `units`. */
static bool calls_or_names(const gcn_function *fn, gcn_span units) {
    for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++) {
        const gcn_block *block = gcn_function_block(fn, b);
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            if (instr->opcode->flags & GCN_OP_CALL)
                return true;
            for (uint32_t k = 0; units.count && k < instr->num_operands; k++)
                if (gcn_spans_overlap(gcn_operand_span(&instr->operands[k]), units))
                    return true;
        }
    }
    return false;
}

static uint32_t extra_sgprs(const gcn_function *fn, bool flat_scratch, bool vcc) {
    const processor *cpu = processor_of(gcn_function_target(fn));
    if (flat_scratch || gcn_target_has_feature(&cpu->target, "architected_flat_scratch"))
        return cpu->flat_scratch_sgprs;
    if (has_xnack(fn))
        return cpu->xnack_sgprs;
    return vcc ? cpu->vcc_sgprs : 0;
}

uint32_t extra_sgprs_of(const gcn_function *fn, bool uses_vcc) {
    gcn_span flat_scratch = gcn_register_find(gcn_function_target(fn), "flat_scr");
    return extra_sgprs(fn, may_use_flat_scratch(fn) && calls_or_names(fn, flat_scratch), uses_vcc);
}

/* Waves */

static gcn_range workgroup_of(const gcn_function *fn) {
    const gcn_target *target = gcn_function_target(fn);
    gcn_range preset = {1, is_graphics_shader(fn) ? target->wave_size : target->max_workgroup};
    gcn_range asked = range_attribute(fn, "amdgpu-flat-work-group-size", (gcn_range){0, 0});
    bool valid = asked.min && asked.min <= asked.max && asked.max <= target->max_workgroup;
    return valid ? asked : preset;
}

static uint32_t waves_with_lds(const gcn_budget *budget, uint32_t lds) {
    gcn_demand demand = {.workgroup = budget->workgroup, .lds = lds};
    return gcn_occupancy_of(budget->target, &demand, false).waves.max;
}

static void set_waves(gcn_budget *budget, const gcn_function *fn) {
    const gcn_target *target = budget->target;
    uint32_t most = has_old_rules(fn)
                        ? target->max_waves
                        : waves_with_lds(budget, number_attribute(fn, "amdgpu-lds-size"));
    uint32_t for_one_group =
        divide_up(budget->workgroup.max, target->wave_size * target->execution_units);
    budget->waves = (gcn_range){smaller(for_one_group, most), most};
    if (gcn_function_attribute(fn, "amdgpu-flat-work-group-size"))
        budget->set_by = "amdgpu-flat-work-group-size";

    gcn_range asked = range_attribute(fn, "amdgpu-waves-per-eu", (gcn_range){0, target->max_waves});
    if (asked.min < budget->waves.min || asked.min > smaller(most, asked.max) ||
        asked.max > target->max_waves)
        return;
    if (asked.min > budget->waves.min)
        budget->set_by = "amdgpu-waves-per-eu";
    if (asked.max < most)
        budget->attribute_waves = asked.max;
    budget->waves = (gcn_range){asked.min, smaller(asked.max, most)};
}

/* Vector registers */

/* The smallest count that gives no more than `waves`. */
static uint32_t fewest_vectors(const gcn_target *target, uint32_t waves) {
    uint32_t most = gcn_vectors_for_waves(target, waves);
    if (most == gcn_vectors_for_waves(target, target->max_waves))
        return 0;
    return 1 + smaller(most - target->vector_granule, gcn_vectors_for_waves(target, waves + 1));
}

static void set_vectors(gcn_budget *budget, const gcn_function *fn) {
    const gcn_target *target = budget->target;
    uint32_t most = gcn_vectors_for_waves(target, budget->waves.min);
    uint32_t asked = smaller(number_attribute(fn, "amdgpu-num-vgpr"), target->vector_file);
    budget->vectors = most;
    if (processor_of(target)->agpr_granule)
        asked *= 2;
    uint32_t granted = clamp(asked, fewest_vectors(target, budget->waves.max), most);
    if (asked && granted < most && (granted == asked || !has_old_rules(fn))) {
        budget->vectors = granted;
        budget->set_by = "amdgpu-num-vgpr";
    }
}

static bool needs_agprs(const gcn_function *fn, uint32_t vectors) {
    const gcn_target *target = gcn_function_target(fn);
    if (!gcn_function_is_entry(fn))
        return true;
    if (vectors <= target->banks[GCN_VGPR].count && gcn_function_attribute(fn, "amdgpu-no-agpr"))
        return false;
    for (uint32_t vreg = 0; vreg < gcn_function_num_vregs(fn); vreg++) {
        const gcn_class *reg_class = gcn_function_vreg(fn, vreg)->reg_class;
        if (reg_class && reg_class->banks == GCN_BANK_BIT(GCN_AGPR))
            return true;
    }
    return calls_or_names(fn, target->banks[GCN_AGPR]);
}

/* The share of a file common to both banks that is for AGPRs. */
static gcn_range agpr_share(const gcn_function *fn, uint32_t vectors) {
    const gcn_target *target = gcn_function_target(fn);
    gcn_range half = {vectors / 2, vectors / 2};
    if (has_old_rules(fn))
        return needs_agprs(fn, vectors) ? half : (gcn_range){0, vectors};
    gcn_range asked = range_attribute(fn, "amdgpu-agpr-alloc", (gcn_range){GCN_NONE, GCN_NONE});
    if (asked.min == GCN_NONE)
        return half;
    uint32_t min = round_up(smaller(asked.min, target->banks[GCN_AGPR].count),
                            processor_of(target)->agpr_granule);
    return (gcn_range){smaller(min, vectors), larger(min, asked.max)};
}

static void split_vectors(gcn_budget *budget, const gcn_function *fn) {
    const gcn_target *target = budget->target;
    uint32_t vgprs = smaller(budget->vectors, target->banks[GCN_VGPR].count);
    uint32_t agprs = budget->vectors;
    if (processor_of(target)->agpr_granule) {
        gcn_range share = agpr_share(fn, budget->vectors);
        vgprs = smaller(vgprs, budget->vectors - share.min);
        agprs = smaller(budget->vectors - vgprs, share.max);
    }
    budget->registers[GCN_VGPR] = vgprs;
    budget->registers[GCN_AGPR] = smaller(agprs, target->banks[GCN_AGPR].count);
}

/* Scalar registers */

static uint32_t sgpr_share(const processor *cpu, uint32_t waves) {
    return round_down(surplus(cpu->sgpr_file / waves, cpu->trap_handler_sgprs), cpu->sgpr_granule);
}

uint32_t preloaded_sgprs(const gcn_function *fn) {
    static const char *const last_arguments[] = {
        "argumentInfo.privateSegmentWaveByteOffset.reg", "argumentInfo.workGroupInfo.reg",
        "argumentInfo.workGroupIDZ.reg", "argumentInfo.workGroupIDY.reg",
        "argumentInfo.workGroupIDX.reg"};
    const gcn_span bank = gcn_function_target(fn)->banks[GCN_SGPR];
    for (size_t i = 0; gcn_function_is_entry(fn) && i < GCN_COUNT_OF(last_arguments); i++) {
        gcn_span last = gcn_info_reg(fn, last_arguments[i]);
        if (gcn_info_has(fn, last_arguments[i]) && gcn_spans_overlap(last, bank))
            return last.first + last.count - bank.first;
    }
    return 0;
}

static void set_sgprs(gcn_budget *budget, const gcn_function *fn) {
    const processor *cpu = processor_of(budget->target);
    uint32_t nameable = cpu->target.banks[GCN_SGPR].count;
    uint32_t extras = extra_sgprs(fn, may_use_flat_scratch(fn), true);
    uint32_t most =
        smaller(sgpr_share(cpu, budget->waves.min), round_up(nameable + extras, cpu->sgpr_granule));
    uint32_t fewest = budget->waves.max < cpu->target.max_waves
                          ? smaller(sgpr_share(cpu, budget->waves.max + 1) + 1, nameable)
                          : 0;
    uint32_t asked = number_attribute(fn, "amdgpu-num-sgpr");
    if (asked > extras) {
        asked = larger(asked, preloaded_sgprs(fn)); /* no attribute can take those away */
        if (asked >= fewest && asked <= most)
            most = asked;
    }
    budget->registers[GCN_SGPR] = smaller(surplus(most, extras), nameable);
    budget->extra_sgprs = extra_sgprs_of(fn, true);
}

/* Frame lowering moves the descriptor of a kernel without calls down from the top of the budget.
 * With flat scratch there is none, and the key holds a placeholder. */
static uint32_t descriptor_sgprs(const gcn_function *fn) {
    gcn_span descriptor = gcn_info_reg(fn, "scratchRSrcReg");
    bool moves = gcn_spans_overlap(descriptor, gcn_function_target(fn)->banks[GCN_SGPR]) &&
                 gcn_function_is_entry(fn) && !calls_or_names(fn, (gcn_span){0, 0});
    return moves ? descriptor.count : 0;
}

/* Reserved registers */

static bool realigns_stack(const gcn_function *fn) {
    if (gcn_function_is_entry(fn))
        return false;
    uint32_t alignment = processor_of(gcn_function_target(fn))->stack_alignment;
    if (fn->body.frame_alignment > alignment)
        return true;
    for (uint32_t i = 0; i < gcn_function_num_frame_objects(fn); i++)
        if (gcn_function_frame_object(fn, i)->alignment > alignment)
            return true;
    return gcn_function_attribute(fn, "stackrealign") || gcn_function_attribute(fn, "alignstack");
}

static void mark(uint64_t *reserved, gcn_span units, void (*change)(uint64_t *, size_t)) {
    for (uint32_t i = 0; i < units.count; i++)
        change(reserved, units.first + i);
}

static const uint64_t *reserved_units(const gcn_budget *budget, const gcn_function *fn,
                                      gcn_arena *arena) {
    const gcn_target *target = budget->target;
    uint64_t *reserved = gcn_bits_new(arena, GCN_UNIT_LIMIT);
    memset(reserved, 0xff, UNIT_WORDS * sizeof *reserved);
    for (uint32_t bank = 0; bank < GCN_SPECIAL; bank++)
        mark(reserved, (gcn_span){target->banks[bank].first, budget->registers[bank]},
             gcn_bits_clear);
    mark(reserved, target->vcc, gcn_bits_clear);
    mark(reserved, target->scc, gcn_bits_clear);

    static const char *const keys[] = {"scratchRSrcReg",  "stackPtrOffsetReg",
                                       "frameOffsetReg",  "sgprForEXECCopy",
                                       "vgprForAGPRCopy", "longBranchReservedReg"};
    for (size_t i = 0; i < GCN_COUNT_OF(keys); i++)
        mark(reserved, gcn_info_reg(fn, keys[i]), gcn_bits_set);
    const gcn_span *whole_wave;
    for (uint32_t i = gcn_info_regs(fn, "wwmReservedRegs", &whole_wave); i-- > 0;)
        mark(reserved, whole_wave[i], gcn_bits_set);
    if (realigns_stack(fn))
        mark(reserved, processor_of(target)->base_pointer, gcn_bits_set);
    return reserved;
}

/* A caller cannot move its frame pointer or base pointer out of a callee's way. */
static const uint64_t *callee_saved_units(const gcn_function *fn, gcn_arena *arena) {
    const gcn_target *target = gcn_function_target(fn);
    const gcn_regmask *usual =
        gcn_callee_saved(target, gcn_function_convention(fn), gcn_function_llvm_version(fn));
    bool is_callable = usual && !gcn_function_is_entry(fn);
    if (is_callable && !gcn_function_attribute(fn, GCN_ATTRIBUTE_NO_CALLEE_SAVES))
        return usual->preserved;
    uint64_t *saved = gcn_bits_new(arena, GCN_UNIT_LIMIT);
    if (is_callable) {
        mark(saved, target->return_address, gcn_bits_set);
        mark(saved, gcn_info_reg(fn, "frameOffsetReg"), gcn_bits_set);
        mark(saved, processor_of(target)->base_pointer, gcn_bits_set);
    }
    return saved;
}

/* This comes after the registers, which must serve any launch that the kernel allows. */
static void heed_launch(gcn_budget *budget, const gcn_function *fn) {
    const char *added = gcn_function_attribute(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH);
    budget->lds_at_launch = added && !*added;
    budget->lds =
        (uint32_t)gcn_info_int(fn, "ldsSize") + number_attribute(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH);
    const uint32_t size = number_attribute(fn, GCN_ATTRIBUTE_WORKGROUP_AT_LAUNCH);
    if (size >= budget->workgroup.min && size <= budget->workgroup.max)
        budget->workgroup = (gcn_range){size, size};
    const uint32_t cap = number_attribute(fn, GCN_ATTRIBUTE_MAX_WAVES);
    const uint32_t most = larger(cap, budget->waves.min);
    if (cap && most < budget->waves.max)
        budget->waves.max = budget->attribute_waves = most;
}

static const void *compute_budget(gcn_function *fn, gcn_arena *arena) {
    gcn_budget *budget = GCN_NEW(arena, gcn_budget, 1);
    budget->target = gcn_function_target(fn);
    budget->workgroup = workgroup_of(fn);
    budget->largest_workgroup = budget->workgroup.max;
    set_waves(budget, fn);
    set_vectors(budget, fn);
    split_vectors(budget, fn);
    set_sgprs(budget, fn);
    budget->reserved = reserved_units(budget, fn, arena);
    budget->callee_saved = callee_saved_units(fn, arena);
    budget->descriptor_sgprs = descriptor_sgprs(fn);
    heed_launch(budget, fn);

    /* The LDS that is really used limits waves, but LLVM does not widen the budgets for it. */
    budget->waves.max = smaller(budget->waves.max, waves_with_lds(budget, budget->lds));
    budget->waves.min = smaller(budget->waves.min, budget->waves.max);
    return budget;
}

static bool budgets_equal(const gcn_function *fn, const void *first, const void *second) {
    (void)fn;
    const gcn_budget *a = first, *b = second;
    return a->waves.min == b->waves.min && a->waves.max == b->waves.max &&
           a->vectors == b->vectors && a->extra_sgprs == b->extra_sgprs &&
           a->descriptor_sgprs == b->descriptor_sgprs &&
           memcmp(a->registers, b->registers, sizeof a->registers) == 0 &&
           memcmp(a->reserved, b->reserved, UNIT_WORDS * sizeof *a->reserved) == 0;
}

const gcn_budget *gcn_budget_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof(gcn_analysis), 0, "budget", compute_budget,
                                          budgets_equal};
    return gcn_analysis_get(fn, &analysis);
}
