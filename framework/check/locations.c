/* Decides which spill slots and lanes can be followed, and gives each of their dwords a location.
 */
#include "check/trace.h"

enum { LARGEST_SLOT = 1 << 16 };

static uint32_t add_locations(trace *self, uint32_t count, bool vector) {
    for (uint32_t i = 0; i < count; i++)
        GCN_PUSH(self->arena, &self->locations, (location){.vector = vector});
    return self->locations.count - count;
}

static void add_pieces(trace *self) {
    uint32_t count = gcn_function_num_pieces(self->fn);
    self->locations.items = GCN_NEW(self->arena, location, count);
    self->locations.count = self->locations.capacity = count;
    for (uint32_t bank = GCN_VGPR; bank <= GCN_AGPR; bank++)
        for (uint32_t i = 0; i < self->target->banks[bank].count; i++)
            self->locations.items[self->target->banks[bank].first + i].vector = true;
    for (uint32_t id = gcn_function_num_vregs(self->fn); id-- > 0;) {
        const gcn_vreg *vreg = gcn_function_vreg(self->fn, id);
        bool vector = vreg->count && is_vector_piece(self->fn, vreg->piece);
        for (uint32_t i = 0; vector && i < vreg->count; i++)
            self->locations.items[vreg->piece + i].vector = true;
    }
}

enum { USED_FOR_SCALARS = 1, USED_FOR_VECTORS = 2, USED_AS_MEMORY = 4 };

static uint8_t use_of_slot(const trace *self, const gcn_instr *instr, uint32_t frame) {
    instr_role role = role_of(self->target, instr, self->final);
    if (role == ROLE_NOTHING)
        return 0;
    const gcn_frame_object *slot = gcn_function_frame_object(self->fn, frame);
    if ((role != ROLE_SPILL && role != ROLE_RELOAD) || !(slot->flags & GCN_FRAME_SPILL))
        return USED_AS_MEMORY;
    const gcn_operand *data = &instr->operands[0];
    int64_t offset = spill_offset(instr);
    if (slot->bytes > LARGEST_SLOT || offset < 0 || offset % 4 ||
        (uint64_t)offset + 4 * data->count > slot->bytes)
        return USED_AS_MEMORY;
    return self->locations.items[data->piece].vector ? USED_FOR_VECTORS : USED_FOR_SCALARS;
}

static void note_slot_uses(const trace *self, const gcn_block *block, uint8_t *uses) {
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        const gcn_instr *instr = block->instrs[i];
        for (uint32_t k = 0; k < instr->num_operands; k++)
            if (instr->operands[k].kind == GCN_OPERAND_FRAME)
                uses[instr->operands[k].frame] |=
                    use_of_slot(self, instr, instr->operands[k].frame);
    }
}

static void add_slots(trace *self) {
    uint32_t count = gcn_function_num_frame_objects(self->fn);
    self->slots = GCN_NEW(self->arena, uint32_t, count);
    self->variables = GCN_NEW(self->arena, uint32_t, count);
    bool any = false;
    for (uint32_t frame = 0, variables = 0; frame < count; frame++) {
        uint32_t flags = gcn_function_frame_object(self->fn, frame)->flags;
        self->variables[frame] = variables;
        variables += !flags;
        any |= flags & GCN_FRAME_SPILL;
    }
    if (!any)
        return;
    uint8_t *uses = GCN_NEW(self->arena, uint8_t, count);
    for (uint32_t block = 0; block < gcn_function_num_blocks(self->fn); block++)
        note_slot_uses(self, gcn_function_block(self->fn, block), uses);
    for (uint32_t frame = 0; frame < count; frame++)
        if (uses[frame] == USED_FOR_SCALARS || uses[frame] == USED_FOR_VECTORS)
            self->slots[frame] =
                add_locations(self, gcn_function_frame_object(self->fn, frame)->bytes / 4,
                              uses[frame] == USED_FOR_VECTORS);
}

uint32_t locations_of_spill(const trace *self, const gcn_instr *instr) {
    uint32_t first = self->slots[instr->operands[1].frame];
    return first ? first + (uint32_t)spill_offset(instr) / 4 : GCN_NONE;
}

static void give_lanes(trace *self, uint32_t id) {
    if (id == GCN_NONE || self->locations.items[id].has_lanes)
        return;
    self->locations.items[id].has_lanes = true;
    id_map_put(&self->lanes, self->arena, id, add_locations(self, self->target->wave_size, false));
}

static void add_lanes_of(trace *self, const gcn_instr *instr) {
    bool by_name = has_role(instr, OPCODE_WRITE_LANE);
    bool whole_wave = has_role(instr, OPCODE_WHOLE_WAVE_MOVE);
    if (!by_name && !whole_wave && !has_role(instr, OPCODE_LANE_SPILL) &&
        !has_role(instr, OPCODE_LANE_RELOAD))
        return;
    instr_role role = role_of(self->target, instr, self->final);
    const gcn_operand *operands = instr->operands;
    self->writes_lanes_by_name |= by_name;
    if (role == ROLE_LANE_READ)
        give_lanes(self, operands[1].piece);
    if (role == ROLE_LANE_WRITE && (!by_name || is_whole_wave_piece(self->fn, operands[0].piece)))
        give_lanes(self, operands[0].piece);
    if (whole_wave && (role == ROLE_MOVE || role == ROLE_SPILL || role == ROLE_RELOAD)) {
        give_lanes(self, operands[0].piece);
        if (role != ROLE_MOVE)
            give_lanes(self, locations_of_spill(self, instr));
    }
}

/* With no V_WRITELANE to undo, a V_READLANE is the program's own, even if its register holds
 * spilled SGPRs elsewhere. */
bool locations_follow_lane(const trace *self, const gcn_instr *instr, instr_role role) {
    if (has_role(instr, OPCODE_READ_LANE) && !self->writes_lanes_by_name)
        return false;
    return self->locations.items[instr->operands[role == ROLE_LANE_READ].piece].has_lanes;
}

void locations_create(trace *self) {
    add_pieces(self);
    add_slots(self);
    self->lds.first_location = add_locations(self, self->lds.rows, true);
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            add_lanes_of(self, block->instrs[i]);
    }
}

const char *location_name(const trace *self, uint32_t id) {
    if (id < gcn_function_num_pieces(self->fn))
        return gcn_pieces_format(self->fn, (gcn_span){id, 1}, self->arena);
    for (uint32_t frame = 0; frame < gcn_function_num_frame_objects(self->fn); frame++) {
        const gcn_frame_object *slot = gcn_function_frame_object(self->fn, frame);
        if (self->slots[frame] && id - self->slots[frame] < slot->bytes / 4)
            return gcn_arena_format(self->arena, "dword %u of %%stack.%u", id - self->slots[frame],
                                    slot->number);
    }
    if (id - self->lds.first_location < self->lds.rows)
        return gcn_arena_format(self->arena, "slot %u in LDS", id - self->lds.first_location);
    uint32_t holder = 0;
    while (!self->locations.items[holder].has_lanes ||
           id - id_map_get(&self->lanes, holder) >= self->target->wave_size)
        holder++;
    return gcn_arena_format(self->arena, "lane %u of %s", id - id_map_get(&self->lanes, holder),
                            location_name(self, holder));
}
