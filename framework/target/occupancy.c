/* How many waves an execution unit holds, by registers, LDS and work-group size. */
#include "target/arithmetic.h"
#include "target/processor.h"

#include <gcnpipe/cost.h>

uint32_t gcn_vector_count(const gcn_target *target, uint32_t vgprs, uint32_t agprs) {
    uint32_t granule = processor_of(target)->agpr_granule;
    return granule && agprs ? round_up(vgprs, granule) + agprs : larger(vgprs, agprs);
}

uint32_t gcn_waves_by_vectors(const gcn_target *target, uint32_t count) {
    uint32_t taken = round_up(clamp(count, 1, target->vector_file), target->vector_granule);
    return clamp(target->vector_file / taken, 1, target->max_waves);
}

uint32_t gcn_vectors_for_waves(const gcn_target *target, uint32_t waves) {
    return round_down(target->vector_file / clamp(waves, 1, target->max_waves),
                      target->vector_granule);
}

uint32_t gcn_waves_by_sgprs(const gcn_target *target, uint32_t count_with_extras) {
    const processor *cpu = processor_of(target);
    uint32_t step = 0;
    while (step < cpu->sgpr_steps.count && count_with_extras > cpu->sgpr_steps.items[step])
        step++;
    return step ? smaller(cpu->first_step_waves - step, target->max_waves) : target->max_waves;
}

uint32_t gcn_sgprs_for_waves(const gcn_target *target, uint32_t waves) {
    const processor *cpu = processor_of(target);
    uint32_t step = surplus(cpu->first_step_waves, smaller(waves, target->max_waves));
    if (step < cpu->sgpr_steps.count)
        return cpu->sgpr_steps.items[step];
    return target->banks[GCN_SGPR].count + cpu->flat_scratch_sgprs;
}

static uint32_t wave_slots(const gcn_target *target) {
    return target->max_waves * target->execution_units;
}

/* How many groups of `size` waves a compute unit holds. A group of one wave needs no barrier. */
static uint32_t groups_of(const gcn_target *target, uint32_t size, uint32_t lds) {
    uint32_t by_slots = wave_slots(target) / size;
    uint32_t by_barriers = size == 1 ? by_slots : target->barriers;
    return smaller(smaller(by_slots, by_barriers), target->lds_bytes / larger(lds, 1));
}

/* LLVM looks at the smallest and the largest group. Only if the largest gives fewer waves does it
 * go on to the sizes next to them that keep their number of groups. */
static gcn_range waves_as_llvm(const gcn_target *target, gcn_range size, uint32_t lds) {
    uint32_t small_groups = groups_of(target, size.min, lds);
    uint32_t large_groups = groups_of(target, size.max, lds);
    if (size.max * large_groups >= size.min * small_groups)
        return (gcn_range){size.min * small_groups, size.max * large_groups};
    uint32_t shrunk = clamp(divide_up(wave_slots(target), large_groups + 1), size.min, size.max);
    uint32_t grown = smaller(wave_slots(target) / small_groups, size.max);
    return (gcn_range){shrunk * large_groups, grown * small_groups};
}

static gcn_range waves_exactly(const gcn_target *target, gcn_range size, uint32_t lds) {
    gcn_range found = {UINT32_MAX, 0};
    for (uint32_t tried = size.min; tried <= size.max; tried++) {
        uint32_t waves = tried * groups_of(target, tried, lds);
        found = (gcn_range){smaller(found.min, waves), larger(found.max, waves)};
    }
    return found;
}

/* A work-group range that is not valid stands for every size. */
static gcn_range waves_by_groups(const gcn_target *target, gcn_range items, uint32_t lds,
                                 bool exact) {
    if (lds > target->lds_bytes)
        return (gcn_range){1, 1};
    if (!items.min || items.min > items.max || items.max > target->max_workgroup)
        items = (gcn_range){1, target->max_workgroup};
    gcn_range size = {divide_up(items.min, target->wave_size),
                      divide_up(items.max, target->wave_size)};
    gcn_range in_unit = exact ? waves_exactly(target, size, round_up(lds, target->lds_granule))
                              : waves_as_llvm(target, size, lds);
    return (gcn_range){
        clamp(in_unit.min / target->execution_units, 1, target->max_waves),
        clamp(divide_up(in_unit.max, target->execution_units), 1, target->max_waves)};
}

gcn_occupancy gcn_occupancy_of(const gcn_target *target, const gcn_demand *demand, bool exact) {
    gcn_range groups = waves_by_groups(target, demand->workgroup, demand->lds, exact);
    uint32_t without_lds = waves_by_groups(target, demand->workgroup, 0, exact).max;
    const uint32_t bounds[] = {
        [GCN_LIMIT_NONE] = target->max_waves,
        [GCN_LIMIT_ATTRIBUTE] = demand->max_waves ? demand->max_waves : UINT32_MAX,
        [GCN_LIMIT_LDS] = groups.max < without_lds ? groups.max : UINT32_MAX,
        [GCN_LIMIT_WORKGROUP] = groups.max,
        [GCN_LIMIT_VGPRS] =
            gcn_waves_by_vectors(target, gcn_vector_count(target, demand->vgprs, demand->agprs)),
        [GCN_LIMIT_SGPRS] = gcn_waves_by_sgprs(target, demand->sgprs),
    };
    gcn_limit limit = GCN_LIMIT_NONE;
    for (gcn_limit other = GCN_LIMIT_NONE; other < GCN_COUNT_OF(bounds); other++)
        if (bounds[other] < bounds[limit])
            limit = other;
    return (gcn_occupancy){{smaller(groups.min, bounds[limit]), bounds[limit]}, limit};
}

/* Where the size of a work-group is open, the launch is taken to choose one that fits. */
uint32_t gcn_resident_waves(const gcn_target *target, const gcn_demand *demand, uint32_t waves) {
    const uint32_t size = divide_up(demand->workgroup.max, target->wave_size);
    waves = smaller(waves, waves_by_groups(target, demand->workgroup, demand->lds, true).max);
    if (!size || demand->workgroup.min != demand->workgroup.max)
        return waves;
    const uint32_t in_unit = round_down(waves * target->execution_units, size);
    return in_unit ? divide_up(in_unit, target->execution_units) : waves;
}

uint32_t gcn_resident_groups(const gcn_target *target, uint32_t size, uint32_t lds,
                             uint32_t waves) {
    const uint32_t by_registers = waves * target->execution_units / size;
    return larger(
        smaller(groups_of(target, size, round_up(lds, target->lds_granule)), by_registers), 1);
}

const char *gcn_limit_name(gcn_limit limit) {
    static const char *const names[] = {"none", "attribute", "lds", "workgroup", "vgprs", "sgprs"};
    return limit < GCN_COUNT_OF(names) ? names[limit] : NULL;
}
