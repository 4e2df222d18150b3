/* Which of two register pressures is better. */
#include "target/arithmetic.h"

#include <gcnpipe/occupancy.h>

static uint32_t vectors_of(const gcn_budget *budget, const gcn_pressure *pressure) {
    return gcn_vector_count(budget->target, pressure->pieces[GCN_VGPR], pressure->pieces[GCN_AGPR]);
}

static uint32_t vector_waves(const gcn_budget *budget, const gcn_pressure *pressure) {
    return gcn_waves_by_vectors(budget->target, vectors_of(budget, pressure));
}

static uint32_t scalar_waves(const gcn_budget *budget, const gcn_pressure *pressure) {
    return gcn_waves_by_sgprs(budget->target, pressure->pieces[GCN_SGPR] + budget->extra_sgprs);
}

uint32_t gcn_pressure_waves(const gcn_budget *budget, const gcn_pressure *pressure) {
    return smaller(smaller(vector_waves(budget, pressure), scalar_waves(budget, pressure)),
                   budget->waves.max);
}

static uint32_t scalar_excess(const gcn_budget *budget, const gcn_pressure *pressure) {
    return surplus(pressure->pieces[GCN_SGPR], budget->registers[GCN_SGPR]);
}

/* Over the budget, or over what a bank can name, with `more` VGPRs than the pressure says. */
static uint32_t vector_excess(const gcn_budget *budget, const gcn_pressure *pressure,
                              uint32_t more) {
    const gcn_span *banks = budget->target->banks;
    uint32_t unnameable = surplus(pressure->pieces[GCN_VGPR] + more, banks[GCN_VGPR].count) +
                          surplus(pressure->pieces[GCN_AGPR], banks[GCN_AGPR].count);
    return larger(surplus(vectors_of(budget, pressure) + more, budget->vectors), unnameable);
}

uint32_t gcn_lane_vgprs(const gcn_budget *budget, uint32_t sgprs) {
    return divide_up(surplus(sgprs, budget->registers[GCN_SGPR]), budget->target->wave_size);
}

uint32_t gcn_pressure_excess(const gcn_budget *budget, const gcn_pressure *pressure) {
    return vector_excess(budget, pressure, gcn_lane_vgprs(budget, pressure->pieces[GCN_SGPR]));
}

static int fewer(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int compare_excess(const gcn_budget *budget, const gcn_pressure *a, const gcn_pressure *b) {
    int order = fewer(gcn_pressure_excess(budget, a), gcn_pressure_excess(budget, b));
    if (order)
        return order;
    order = fewer(scalar_excess(budget, a), scalar_excess(budget, b));
    /* If lane registers make up the tie, one side spills SGPRs where the other spills VGPRs. */
    return vector_excess(budget, a, 0) == vector_excess(budget, b, 0) ? order : -order;
}

static bool is_bound_by_sgprs(const gcn_budget *budget, uint32_t target_waves,
                              const gcn_pressure *pressure) {
    return scalar_waves(budget, pressure) < smaller(vector_waves(budget, pressure), target_waves);
}

static uint32_t vector_weight(const gcn_pressure *pressure) {
    return larger(pressure->tuple_weight[GCN_VGPR], pressure->tuple_weight[GCN_AGPR]);
}

int gcn_pressure_compare(const gcn_budget *budget, uint32_t target_waves, const gcn_pressure *a,
                         const gcn_pressure *b) {
    target_waves = smaller(target_waves, budget->waves.max);
    int order = fewer(smaller(gcn_pressure_waves(budget, b), target_waves),
                      smaller(gcn_pressure_waves(budget, a), target_waves));
    if (!order)
        order = compare_excess(budget, a, b);
    if (order)
        return order;

    int by_scalar_weight = fewer(a->tuple_weight[GCN_SGPR], b->tuple_weight[GCN_SGPR]);
    int by_vector_weight = fewer(vector_weight(a), vector_weight(b));
    if (is_bound_by_sgprs(budget, target_waves, a) && is_bound_by_sgprs(budget, target_waves, b)) {
        order = by_scalar_weight ? by_scalar_weight : by_vector_weight;
        return order ? order : fewer(a->pieces[GCN_SGPR], b->pieces[GCN_SGPR]);
    }
    order = by_vector_weight ? by_vector_weight : by_scalar_weight;
    return order ? order : fewer(vectors_of(budget, a), vectors_of(budget, b));
}
