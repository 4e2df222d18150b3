/* spill_to_lds: moves a kernel's busiest spill slots from scratch memory to LDS that is spare.
 *
 * A slot becomes a row of LDS behind the kernel's own, with a dword for each lane of the largest
 * work-group. The add-TID instructions add four times the lane's number to M0, which holds the
 * wave's offset in a row, so no VGPR is needed for an address.
 *
 *   SI_SPILL_V32_SAVE $vgpr4, %stack.1          DS_WRITE_ADDTID_B32 $vgpr4, 1024, implicit $m0
 *   $vgpr7 = SI_SPILL_V32_RESTORE %stack.1      $vgpr7 = DS_READ_ADDTID_B32 1024, implicit $m0
 */
#include "lds.h"

#include <gcnpipe/pass.h>

static gcn_status run(const gcn_run *run) {
    gcn_function *fn = run->function;
    if (!gcn_function_num_frame_objects(fn) || !gcn_usage_of(fn)->vgpr_spills)
        return GCN_OK;
    const gcn_lds_room room = gcn_lds_room_at(fn, gcn_usage_of(fn)->occupancy.waves.max);
    if (!room.rows)
        return GCN_OK;
    const m0_use m0 = m0_use_of(fn, run->scratch);
    const gcn_id_vector slots = choose_slots(fn, &room, &m0, run->scratch);
    if (!slots.count || m0.is_live[0])
        return GCN_OK;
    if (!move_slots(fn, &room, &m0, slots, run->scratch)) {
        gcn_function_report(fn, GCN_REMARK, NULL, "no SGPR is free for spilling to LDS");
        return GCN_OK;
    }
    gcn_function_report(fn, GCN_REMARK, NULL, "%u spill slot%s take%s %u bytes of LDS", slots.count,
                        slots.count == 1 ? "" : "s", slots.count == 1 ? "s" : "",
                        slots.count * room.row_bytes);
    return GCN_OK;
}

static const gcn_pass pass = {
    .size = sizeof pass,
    .name = "spill_to_lds",
    .help = "move the busiest spill slots from scratch memory to spare LDS",
    .run = run,
    .contract = {.needs = GCN_STATE_VGPRS_ASSIGNED | GCN_STATE_SPILLS_LOWERED,
                 .forbids = GCN_STATE_FINAL},
    .preserves = (const char *const[]){"cfg", "dominators", "loops", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &pass);
}

GCN_PLUGIN("spill_to_lds", install);
