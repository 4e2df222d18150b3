#include "run/fallback.h"

#include <gcnpipe/cost.h>

/* Fewer instructions are allocated in less time than a forecast would save. */
static const uint32_t worth_a_forecast = 1000;

static uint32_t waves_of(const call_node *side) {
    return side->usage.occupancy.waves.max;
}

/* The largest ratio of modelled cycles, ours to LLVM's, at which ours may be taken. */
static double allowed_cycles(const call_node *ours, const call_node *llvms) {
    const gcn_policy *policy = gcn_policy_get();
    if (ours->usage.scratch && !llvms->usage.scratch)
        return 1 - policy->scratch_margin;
    if (waves_of(ours) < waves_of(llvms) || ours->all_vgpr_spills > llvms->all_vgpr_spills)
        return 1 - policy->margin;
    return 1 + policy->tolerance;
}

/* LDS that comes at launch may hold both sides to the waves of one work-group. Our code must then
 * be no worse there, whatever it has gained in waves. */
static bool pays_for_unsure_waves(const call_node *ours, const call_node *llvms) {
    if (!ours->usage.lds_at_launch || waves_of(ours) <= waves_of(llvms))
        return false;
    const uint32_t waves = ours->fewest_waves;
    return ours->all_vgpr_spills > llvms->all_vgpr_spills ||
           ours->all_sgpr_spills > llvms->all_sgpr_spills ||
           gcn_cost_cycles(&ours->cost, waves) > gcn_cost_cycles(&llvms->cost, waves);
}

static verdict by_figures(const call_node *ours, const call_node *llvms) {
    const double allowed = allowed_cycles(ours, llvms);
    const double cycles = ours->cost.cycles;
    /* How often a callee runs is a guess, so the caller's body must hold its own as well. */
    if (pays_for_unsure_waves(ours, llvms) || cycles > llvms->cost.cycles * allowed ||
        ours->body_cycles > llvms->body_cycles * allowed)
        return VERDICT_WORSE;
    const bool spills_less = ours->all_vgpr_spills != llvms->all_vgpr_spills
                                 ? ours->all_vgpr_spills < llvms->all_vgpr_spills
                                 : ours->all_sgpr_spills < llvms->all_sgpr_spills;
    return waves_of(ours) > waves_of(llvms) || spills_less ||
                   cycles < llvms->cost.cycles * (1 - gcn_policy_get()->noise)
               ? VERDICT_BETTER
               : VERDICT_SAME;
}

/* A caller keeps its values clear of the callee's registers, so each further one may cost it a
 * wave or a spill. And its kernel, not the callee, decides at how many waves it runs. */
static bool burdens_callers(const call_node *ours, const call_node *llvms) {
    const uint32_t waves = waves_of(llvms);
    return ours->usage.vgprs > llvms->usage.vgprs || ours->usage.agprs > llvms->usage.agprs ||
           waves_of(ours) < waves || ours->all_vgpr_spills > llvms->all_vgpr_spills ||
           gcn_cost_cycles(&ours->cost, waves) >
               gcn_cost_cycles(&llvms->cost, waves) * (1 + gcn_policy_get()->tolerance);
}

static verdict by_figures_as_callee(const call_node *ours, const call_node *llvms) {
    if (burdens_callers(ours, llvms))
        return VERDICT_WORSE;
    const verdict alone = by_figures(ours, llvms);
    return alone == VERDICT_SAME && ours->usage.vgprs < llvms->usage.vgprs ? VERDICT_BETTER : alone;
}

verdict fallback_judge(const rivals *sides) {
    const call_node *ours = sides->ours, *llvms = sides->llvms;
    /* LLVM misjudges what such a transfer touches, and which counter it takes. */
    if (ours->transfers_to_lds)
        return VERDICT_NEEDED;
    if (sides->settings->forbids_new_spills &&
        ours->all_vgpr_spills + ours->usage.lds_spills > llvms->all_vgpr_spills)
        return VERDICT_FORBIDDEN;
    if ((ours->is_entry && sides->settings->keeps_ours) ||
        (waves_of(llvms) < sides->asked_waves && waves_of(ours) > waves_of(llvms)))
        return VERDICT_ASKED_FOR;
    if (sides->has_won)
        return VERDICT_BETTER;
    return sides->awaits_callers ? by_figures_as_callee(ours, llvms) : by_figures(ours, llvms);
}

bool fallback_wants_forecast(const call_node *ours) {
    return !ours->calls.count && ours->is_entry && ours->usage.instructions >= worth_a_forecast;
}

bool fallback_cannot_win(const call_node *ours, const call_node *llvms_scheduled) {
    return waves_of(ours) >= waves_of(llvms_scheduled) &&
           !pays_for_unsure_waves(ours, llvms_scheduled) &&
           ours->cost.cycles <
               llvms_scheduled->cost.cycles * (1 - gcn_policy_get()->forecast_margin);
}

const char *fallback_reason(gcn_arena *arena, const rivals *sides) {
    const call_node *ours = sides->ours, *llvms = sides->llvms;
    const verdict given = fallback_judge(sides);
    if (verdict_keeps_ours(given))
        return NULL;
    if (given == VERDICT_FORBIDDEN)
        return gcn_arena_format(arena, "ours has %u VGPR spills, against no_new_spills",
                                ours->all_vgpr_spills + ours->usage.lds_spills);
    const double ratio = llvms->cost.cycles ? ours->cost.cycles / llvms->cost.cycles : 1;
    if (waves_of(ours) < waves_of(llvms))
        return gcn_arena_format(arena, "ours has %u waves", waves_of(ours));
    if (ours->all_vgpr_spills > llvms->all_vgpr_spills)
        return gcn_arena_format(arena, "ours has %u VGPR spills", ours->all_vgpr_spills);
    if (ratio > 1 + gcn_policy_get()->tolerance)
        return gcn_arena_format(arena, "ours is modelled %.0f%% slower", (ratio - 1) * 100);
    if (pays_for_unsure_waves(ours, llvms))
        return "ours pays for waves that the LDS of the launch may rule out";
    if (sides->awaits_callers && burdens_callers(ours, llvms))
        return "ours would cost its callers more";
    return "ours is no better";
}
