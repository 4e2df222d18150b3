/* Which slots move: the busiest ones, and as many as the cost model finds worth their LDS. */
#include "lds.h"

#include <stdlib.h>

/* Per execution unit. A lone wave hides no latency, which the simulator finds worse than the cost
 * model does; and LLVM's default register budget, too, settles for four. */
enum { FEWEST_WAVES = 2, ENOUGH_WAVES = 4 };

typedef struct candidate {
    uint32_t frame;
    double stores, reloads; /* weighted by frequency */
    uint32_t num_stores;
    bool must_stay;
} candidate;

typedef GCN_VECTOR(candidate) candidate_vector;

/* Whole-wave registers and AGPRs have other pseudos, and stay in scratch memory. */
static bool is_plain_spill(const gcn_target *target, const gcn_instr *instr) {
    const bool is_reload = instr->opcode->num_defs;
    return instr->opcode == gcn_spill_opcode(target, GCN_BANK_BIT(GCN_VGPR), 1, is_reload) &&
           instr->num_operands == instr->opcode->num_operands + instr->opcode->num_implicit_uses &&
           !instr->operands[SPILL_OFFSET].imm && !(instr->flags & GCN_INSTR_BUNDLED);
}

static void note_accesses(gcn_function *fn, const m0_use *m0, candidate *all) {
    const gcn_numbering *numbering = gcn_numbering_of(fn);
    const double *frequency = gcn_loops_of(fn)->frequency;
    for (uint32_t slot = 0; slot < numbering->count; slot++) {
        const gcn_slot *at = &numbering->slots[slot];
        for (uint32_t i = 0; at->instr && i < at->instr->num_operands; i++) {
            if (at->instr->operands[i].kind != GCN_OPERAND_FRAME)
                continue;
            candidate *used = &all[at->instr->operands[i].frame];
            const bool is_reload = at->instr->opcode->num_defs;
            used->must_stay |=
                m0->is_live[slot] || !is_plain_spill(gcn_function_target(fn), at->instr);
            *(is_reload ? &used->reloads : &used->stores) += frequency[at->block];
            used->num_stores += !is_reload;
        }
    }
}

static int busiest_first(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    const double more = (b->stores + b->reloads) - (a->stores + a->reloads);
    if (more != 0)
        return more > 0 ? 1 : -1;
    if (a->num_stores != b->num_stores)
        return a->num_stores < b->num_stores ? 1 : -1;
    return a->frame < b->frame ? -1 : 1;
}

static candidate_vector find_candidates(gcn_function *fn, const m0_use *m0, gcn_arena *arena) {
    const uint32_t count = gcn_function_num_frame_objects(fn);
    candidate_vector found = {.items = GCN_NEW(arena, candidate, count), .capacity = count};
    note_accesses(fn, m0, found.items);
    for (uint32_t frame = 0; frame < count; frame++) {
        candidate slot = found.items[frame];
        slot.frame = frame;
        if (gcn_function_frame_object(fn, frame)->flags == GCN_FRAME_SPILL && !slot.must_stay &&
            slot.num_stores)
            found.items[found.count++] = slot;
    }
    qsort(found.items, found.count, sizeof *found.items, busiest_first);
    return found;
}

/* Those of a compute unit, with work-groups of `size` waves. */
static uint32_t resident_waves(gcn_function *fn, uint32_t size, uint32_t lds) {
    const uint32_t allowed = gcn_usage_of(fn)->occupancy.waves.max;
    return size * gcn_resident_groups(gcn_function_target(fn), size, lds, allowed);
}

/* Modelled cycles per wave. Of the `waves`, some execution units may hold one more than others. */
static double cycles_at(gcn_function *fn, const gcn_cost_change *change, uint32_t waves) {
    const uint32_t units = gcn_function_target(fn)->execution_units;
    const uint32_t fewer = waves / units, with_more = waves % units;
    double rate = with_more / gcn_cost_with(fn, change, fewer + 1);
    if (fewer)
        rate += (units - with_more) / gcn_cost_with(fn, change, fewer);
    return units / rate;
}

/* The LDS is laid out for the largest work-group, so a launch of smaller ones may find room for
 * fewer of them than before. It must not fall below FEWEST_WAVES, and scratch memory must not win
 * by the policy's margin unless it keeps ENOUGH_WAVES and is rid of all spills. */
static bool suits_all_launches(gcn_function *fn, const gcn_cost_change *change, uint32_t lds,
                               bool ends_spills) {
    static const gcn_cost_change none = {0};
    const gcn_policy *policy = gcn_policy_get();
    const gcn_budget *budget = gcn_budget_of(fn);
    const uint32_t lanes = budget->target->wave_size, units = budget->target->execution_units;
    const uint32_t largest = (budget->workgroup.max + lanes - 1) / lanes;
    for (uint32_t size = (budget->workgroup.min + lanes - 1) / lanes; size <= largest; size++) {
        const uint32_t had = resident_waves(fn, size, budget->lds);
        const uint32_t waves = resident_waves(fn, size, lds);
        if (waves < had && waves < FEWEST_WAVES * units)
            return false;
        if (size < largest && ends_spills && waves >= ENOUGH_WAVES * units)
            continue;
        const double allowed = size < largest ? policy->margin : policy->tolerance;
        if (cycles_at(fn, &none, had) < cycles_at(fn, change, waves) * (1 - allowed))
            return false;
    }
    return true;
}

gcn_id_vector choose_slots(gcn_function *fn, const gcn_lds_room *room, const m0_use *m0,
                           gcn_arena *arena) {
    const candidate_vector all = find_candidates(fn, m0, arena);
    gcn_id_vector chosen = {0};
    double stores = 0, reloads = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < all.count && i < room->rows; i++) {
        GCN_PUSH(arena, &chosen, all.items[i].frame);
        stores += all.items[i].stores;
        reloads += all.items[i].reloads;
        gcn_cost_change change = gcn_lds_spill_cost(fn, room, stores, reloads);
        change.scratch_dwords = -(stores + reloads);
        if (suits_all_launches(fn, &change, room->start + chosen.count * room->row_bytes,
                               chosen.count == all.count))
            best = chosen.count;
    }
    chosen.count = best;
    return chosen;
}
