/* The registers that a number of waves leaves to a function. */
#include "target/arithmetic.h"
#include "target/processor.h"

#include <gcnpipe/occupancy.h>

/* Where the whole budget allows the waves, the descriptor fits too: it is reserved inside it. */
static uint32_t sgpr_limit(const gcn_budget *budget, uint32_t waves, bool scratch) {
    uint32_t limit = surplus(gcn_sgprs_for_waves(budget->target, waves), budget->extra_sgprs);
    if (limit >= budget->registers[GCN_SGPR])
        return budget->registers[GCN_SGPR];
    uint32_t descriptor = scratch ? budget->descriptor_sgprs : 0;
    return descriptor ? surplus(round_down(limit, descriptor), descriptor) : limit;
}

/* In a unified file the AGPRs begin at the first granule behind the VGPRs. Split files are of one
 * size, but code that uses AGPRs may need a VGPR to copy them through. Like the descriptor, that
 * one is reserved at the top of the budget and moved down at the end. */
static uint32_t vector_limit(const gcn_budget *budget, uint32_t waves, gcn_bank bank,
                             gcn_register_use beside) {
    const processor *cpu = processor_of(budget->target);
    const uint32_t granule = cpu->agpr_granule;
    uint32_t limit = smaller(gcn_vectors_for_waves(budget->target, waves), budget->vectors);
    if (limit < budget->vectors && (bank == GCN_AGPR ? beside.vgprs : beside.agprs) > limit)
        return 0;
    if (granule && bank == GCN_AGPR)
        limit = surplus(limit, round_up(beside.vgprs, granule));
    else if (granule && beside.agprs)
        limit = round_down(surplus(limit, beside.agprs), granule);
    else if (bank == GCN_VGPR && beside.agprs && limit < budget->registers[bank])
        limit = surplus(limit, cpu->agpr_copy_vgprs);
    return smaller(limit, budget->registers[bank]);
}

uint32_t gcn_register_limit(const gcn_budget *budget, uint32_t waves, gcn_bank bank,
                            gcn_register_use beside) {
    if (bank == GCN_SPECIAL)
        return 0;
    return bank == GCN_SGPR ? sgpr_limit(budget, waves, beside.scratch)
                            : vector_limit(budget, waves, bank, beside);
}

uint32_t gcn_spare_agprs(const gcn_budget *budget) {
    const gcn_register_use all_vgprs = {.vgprs = budget->registers[GCN_VGPR]};
    return gcn_register_limit(budget, budget->waves.min, GCN_AGPR, all_vgprs);
}
