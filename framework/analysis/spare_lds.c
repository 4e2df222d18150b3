/* The LDS that a kernel can spill to without losing a work-group, and the price of doing so. */
#include "analysis/spare_lds.h"

#include "target/arithmetic.h"

#include <gcnpipe/cost.h>
#include <gcnpipe/info.h>

#include <string.h>

enum { DWORD = 4 };

/* Assembly text need not declare that it keeps a value in M0, nor which LDS it uses. */
static bool hides_m0_or_lds(const gcn_instr *instr) {
    if (!(instr->opcode->flags & GCN_OP_INLINE_ASM))
        return false;
    const char *text = instr->operands[0].kind == GCN_OPERAND_TEXT ? instr->operands[0].text : "m0";
    return strcasestr(text, "m0") || strcasestr(text, "ds_") || strcasestr(text, "lds") ||
           strcasestr(text, "gpr_idx");
}

/* Directly, or by making a flat pointer from the aperture. */
static bool reaches_lds(const gcn_instr *instr, gcn_span aperture) {
    for (uint32_t i = 0; i < instr->num_accesses; i++)
        if (instr->accesses[i]->space == GCN_SPACE_LOCAL)
            return true;
    GCN_FOR_EACH_OPERAND (operand, instr)
        if (gcn_spans_overlap(gcn_operand_span(operand), aperture))
            return true;
    return false;
}

static const char *objection_of_code(const gcn_function *fn) {
    const gcn_span aperture = gcn_register_find(gcn_function_target(fn), "src_shared_base");
    const bool declares_none = !gcn_info_int(fn, "ldsSize");
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            if ((instr->opcode->flags & (GCN_OP_CALL | GCN_OP_UNKNOWN)) || hides_m0_or_lds(instr))
                return "code that cannot be followed may use it";
            if (declares_none && reaches_lds(instr, aperture))
                return "a kernel that uses LDS and declares none must count on the launch for it";
        }
    }
    return NULL;
}

const char *objection_to_more_lds(const gcn_function *fn) {
    const char *features = gcn_function_attribute(fn, "target-features");
    if (strcmp(gcn_function_convention(fn), "amdgpu_kernel") != 0)
        return "only a kernel can be given more";
    if (gcn_function_attribute(fn, GCN_ATTRIBUTE_LDS_AT_LAUNCH) ||
        gcn_info_int(fn, "dynLDSAlign") > 1)
        return "the LDS that comes at launch may begin where the former ends";
    if (features && strstr(features, "+tgsplit"))
        return "a work-group that may be split among compute units can have none";
    return objection_of_code(fn);
}

gcn_lds_room gcn_lds_room_at(gcn_function *fn, uint32_t waves) {
    const gcn_budget *budget = gcn_budget_of(fn);
    const gcn_target *target = budget->target;
    const uint32_t lanes = target->wave_size;
    gcn_lds_room room = {.start = round_up(budget->lds, DWORD),
                         .row_bytes = DWORD * round_up(budget->largest_workgroup, lanes)};
    if (!gcn_function_num_blocks(fn) || gcn_cfg_of(fn)->predecessors[0].count ||
        objection_to_more_lds(fn))
        return room;
    const uint32_t groups =
        gcn_resident_groups(target, divide_up(budget->workgroup.max, lanes), budget->lds, waves);
    const uint32_t share = round_down(target->lds_bytes / groups, target->lds_granule);
    room.rows = surplus(smaller(share, LDS_SPILL_REACH), room.start) / room.row_bytes;
    return room;
}

gcn_cost_change gcn_lds_spill_cost(gcn_function *fn, const gcn_lds_room *room, double stores,
                                   double reloads) {
    enum { SETUP_INSTRUCTIONS = 12, SETUP_ROUND_TRIPS = 2 };
    const gcn_target *target = gcn_function_target(fn);
    const gcn_opcode *store = gcn_opcode_find(target, "DS_WRITE_ADDTID_B32");
    const gcn_opcode *reload = gcn_opcode_find(target, "DS_READ_ADDTID_B32");
    gcn_cost_change change = {.busy[GCN_PIPE_LDS] = stores * store->busy + reloads * reload->busy};
    if (room->row_bytes > DWORD * target->wave_size)
        change.waiting = SETUP_INSTRUCTIONS * target->issue_cycles +
                         SETUP_ROUND_TRIPS * (store->busy + store->latency);
    return change;
}
