/* The metrics and analysis names that every context starts with. */
#include "host/context.h"

#include <gcnpipe/cost.h>

#include <math.h>

static const char *const analysis_names[] = {"cfg",     "dominators",  "loops",       "liveness",
                                             "regions", "budget",      "pressure",    "usage",
                                             "cost",    "dependences", "spills",      "numbering",
                                             "def_use", "live_ranges", "exec_scopes", "uniformity"};

static const char *const limits[] = {"none",  "attribute", "lds", "workgroup",
                                     "vgprs", "sgprs",     NULL};

#define USAGE_METRIC(function, field) \
    static gcn_value function(gcn_function *fn) { \
        return (gcn_value){.integer = gcn_usage_of(fn)->field}; \
    }

USAGE_METRIC(occupancy, occupancy.waves.max)
USAGE_METRIC(vgprs, vgprs)
USAGE_METRIC(agprs, agprs)
USAGE_METRIC(sgprs, sgprs)
USAGE_METRIC(scratch, scratch)
USAGE_METRIC(lds, lds)
USAGE_METRIC(instructions, instructions)

static gcn_value spills(gcn_function *fn) {
    return (gcn_value){.integer = gcn_usage_of(fn)->vgpr_spills + gcn_usage_of(fn)->lds_spills};
}

static gcn_value cycles(gcn_function *fn) {
    return (gcn_value){.integer = llround(gcn_cost_of(fn)->cycles)};
}

/* Each wave is worth the tolerance, and spills must gain the margin for scratch memory. */
static gcn_value weighed_cycles(gcn_function *fn) {
    const gcn_policy *policy = gcn_policy_get();
    const gcn_cost *cost = gcn_cost_of(fn);
    const double margin = gcn_usage_of(fn)->vgpr_spills ? policy->scratch_margin : 0;
    const double weighed = cost->cycles / (1 - margin) / pow(1 + policy->tolerance, cost->waves);
    return (gcn_value){.integer = llround(weighed)};
}

static gcn_value sure_waves(gcn_function *fn) {
    return (gcn_value){.integer = gcn_cost_of(fn)->waves};
}

static gcn_value limited_by(gcn_function *fn) {
    return (gcn_value){.text = gcn_limit_name(gcn_usage_of(fn)->occupancy.limited_by)};
}

static gcn_value target(gcn_function *fn) {
    return (gcn_value){.text = gcn_function_target(fn)->name};
}

static gcn_value is_kernel(gcn_function *fn) {
    return (gcn_value){.integer = gcn_function_is_entry(fn)};
}

#define METRIC(function, type, help, words) \
    { sizeof(gcn_metric), type, #function, help, function, words }

static const gcn_metric metrics[] = {
    METRIC(occupancy, GCN_TYPE_INT, "waves per execution unit, at most", NULL),
    METRIC(sure_waves, GCN_TYPE_INT, "those of them that no LDS at launch can rule out", NULL),
    METRIC(vgprs, GCN_TYPE_INT, "VGPRs, without AGPRs", NULL),
    METRIC(agprs, GCN_TYPE_INT, "AGPRs", NULL),
    METRIC(sgprs, GCN_TYPE_INT, "SGPRs, extras included", NULL),
    METRIC(spills, GCN_TYPE_INT, "VGPR dwords stored to spill slots", NULL),
    METRIC(scratch, GCN_TYPE_INT, "bytes of private memory per lane", NULL),
    METRIC(lds, GCN_TYPE_INT, "bytes of LDS", NULL),
    METRIC(instructions, GCN_TYPE_INT, "instructions that emit code", NULL),
    METRIC(cycles, GCN_TYPE_INT, "modelled cycles per wave", NULL),
    METRIC(weighed_cycles, GCN_TYPE_INT, "the same with the policy's margins, for choosing", NULL),
    METRIC(limited_by, GCN_TYPE_WORD, "what sets the occupancy", limits),
    METRIC(target, GCN_TYPE_STRING, "the processor's name", NULL),
    METRIC(is_kernel, GCN_TYPE_BOOL, "whether the hardware starts the function", NULL),
};

void register_builtins(gcn_context *context) {
    for (size_t i = 0; i < GCN_COUNT_OF(metrics); i++)
        GCN_PUSH(context->arena, &context->metrics, &metrics[i]);
    for (size_t i = 0; i < GCN_COUNT_OF(analysis_names); i++)
        GCN_PUSH(context->arena, &context->analysis_names, analysis_names[i]);
}
