/* hoist: the opposite of remat. It spends the registers that a kernel can spare at its occupancy
 * on work that need not be repeated or waited for. */
#include "edits.h"

#include <gcnpipe/gcnpipe.h>

static bool has_phis(const gcn_function *fn) {
    const gcn_opcode *phi = gcn_opcode_find(gcn_function_target(fn), "PHI");
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        if (block->num_instrs && block->instrs[0]->opcode == phi)
            return true;
    }
    return false;
}

static gcn_status run(const gcn_run *call) {
    gcn_function *fn = call->function;
    /* A callable function's registers are not its own to spend: they count for each caller. */
    if (!gcn_function_is_entry(fn) || has_phis(fn))
        return GCN_OK;
    survey facts = survey_function(fn, call->scratch);
    edits changes = edits_create(fn, call->scratch);
    drop_repeats(&facts, &changes);
    if (changes.any) {
        edits_apply(&changes);
        facts = survey_function(fn, call->scratch);
        changes = edits_create(fn, call->scratch);
    }
    advance_loads(&facts, &changes);
    share_moves(&facts, &changes);
    edits_apply(&changes);
    return GCN_OK;
}

static gcn_status install(gcn_context *context) {
    static const gcn_pass pass = {
        .size = sizeof pass,
        .name = "hoist",
        .help = "spend spare registers to share moves and to start scalar loads early",
        .run = run,
        .contract = {.forbids = GCN_STATE_SGPRS_ASSIGNED | GCN_STATE_VGPRS_ASSIGNED},
    };
    return gcn_register_pass(context, &pass);
}

GCN_PLUGIN("hoist", install);
