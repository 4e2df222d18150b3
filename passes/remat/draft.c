#include "draft.h"

#include <assert.h>
#include <string.h>

gcn_bank bank_of(const draft *self, uint32_t vreg) {
    const gcn_class *reg_class = gcn_function_vreg(self->fn, vreg)->reg_class;
    uint32_t banks = reg_class ? reg_class->banks : 0;
    if (banks & GCN_BANK_BIT(GCN_VGPR))
        return GCN_VGPR;
    return banks == GCN_BANK_BIT(GCN_SGPR) ? GCN_SGPR : GCN_SPECIAL;
}

/* Building */

/* What an instruction holds only while it runs, such as an early-clobber or unread result, counts
 * in the fuller of the two slots beside it. */
static void copy_pressure(draft *self, const gcn_pressures *pressures, gcn_bank bank) {
    int32_t *pressure = self->pressure[bank] =
        GCN_NEW(self->arena, int32_t, self->numbering->count);
    for (uint32_t slot = 0; slot < self->numbering->count; slot++) {
        const gcn_slot *at = &self->numbering->slots[slot];
        const gcn_pressure *before = &pressures->before[at->block][at->index];
        if (slot == self->numbering->first_of_block[at->block])
            pressure[slot] = (int32_t)before->pieces[bank];
        if (!at->instr)
            continue;
        const int32_t during = (int32_t)pressures->at[at->block][at->index].pieces[bank];
        pressure[slot + 1] = (int32_t)before[1].pieces[bank];
        int32_t *fuller = &pressure[slot + (before[1].pieces[bank] > before[0].pieces[bank])];
        *fuller = *fuller < during ? during : *fuller;
    }
}

static bool has_unit(gcn_ids live, uint32_t unit) {
    for (uint32_t i = 0; i < live.count && live.items[i] <= unit; i++)
        if (live.items[i] == unit)
            return true;
    return false;
}

static void find_scc_liveness(draft *self, const gcn_liveness *liveness) {
    const uint32_t scc = self->target->scc.first;
    bool *live = self->is_scc_live = GCN_NEW(self->arena, bool, self->numbering->count);
    for (uint32_t slot = self->numbering->count; slot-- > 0;) {
        const gcn_slot *at = &self->numbering->slots[slot];
        if (!at->instr) {
            live[slot] = has_unit(liveness->live_out[at->block], scc);
            continue;
        }
        bool read = false, written = false;
        GCN_FOR_EACH_OPERAND (operand, at->instr) {
            read |= operand->piece == scc && gcn_operand_reads(operand);
            written |= operand->piece == scc && gcn_operand_writes(operand);
        }
        live[slot] = read || (live[slot + 1] && !written);
    }
}

static gcn_id_vector view_of(gcn_ids list) {
    return (gcn_id_vector){(uint32_t *)list.items, list.count, list.count};
}

/* With spare capacity for copies, so that the tables rarely have to move. */
static void fill_tables(draft *self, const gcn_def_use *def_use) {
    const uint32_t num_slots = self->numbering->count, spare = num_slots / 4;
    self->nodes.count = num_slots;
    self->nodes.items = GCN_NEW(self->arena, node, self->nodes.capacity = num_slots + spare);
    for (uint32_t slot = 0; slot < num_slots; slot++)
        self->nodes.items[slot] = (node){.instr = self->numbering->slots[slot].instr, .slot = slot};
    self->pieces.count = gcn_function_num_pieces(self->fn);
    self->pieces.capacity = self->pieces.count + spare;
    self->pieces.items = GCN_NEW(self->arena, piece_state, self->pieces.capacity);
    for (uint32_t piece = GCN_UNIT_LIMIT; piece < self->pieces.count; piece++)
        self->pieces.items[piece] = (piece_state){.defs = view_of(def_use->defs[piece]),
                                                  .uses = view_of(def_use->uses[piece]),
                                                  .is_irregular = def_use->is_irregular[piece]};
}

draft *draft_create(gcn_function *fn, gcn_function *twin, gcn_arena *arena, load_rule loads) {
    assert(gcn_function_num_pieces(fn) == gcn_function_num_pieces(twin));
    draft *self = GCN_NEW(arena, draft, 1);
    *self = (draft){.fn = fn,
                    .arena = arena,
                    .target = gcn_function_target(fn),
                    .scratch_cycles = gcn_scratch_cycles(fn, gcn_budget_of(fn)->waves.min, 0),
                    .fewest_waves = gcn_budget_of(fn)->waves.min,
                    .loads = loads,
                    .cfg = gcn_cfg_of(twin),
                    .tree = gcn_dominators_of(twin),
                    .loops = gcn_loops_of(twin),
                    .numbering = gcn_numbering_of(twin),
                    .scopes = gcn_exec_scopes_of(twin),
                    .ranges = gcn_live_ranges_of(twin),
                    .copy_opcode = gcn_opcode_find(gcn_function_target(fn), "COPY")};
    fill_tables(self, gcn_def_use_of(twin));
    for (uint32_t bank = 0; bank < BANKS; bank++)
        copy_pressure(self, gcn_pressures_of(twin), bank);
    find_scc_liveness(self, gcn_liveness_of(twin));
    return self;
}

/* Editing */

/* Gives a piece lists that may be changed, and notes that its range is out of date. */
static piece_state *touch(draft *self, uint32_t piece) {
    piece_state *state = &self->pieces.items[piece];
    if (!state->is_edited) {
        state->range = range_of(self, piece);
        state->defs.items =
            gcn_arena_copy(self->arena, state->defs.items, state->defs.count, sizeof(uint32_t));
        state->uses.items =
            gcn_arena_copy(self->arena, state->uses.items, state->uses.count, sizeof(uint32_t));
        state->is_edited = true;
    }
    for (uint32_t i = self->touched.count; i-- > 0; self->steps++)
        if (self->touched.items[i] == piece)
            return state;
    GCN_PUSH(self->arena, &self->touched, piece);
    return state;
}

/* An instruction may name a piece twice, so both of these may find their work done. */
static void add_to_list(draft *self, gcn_id_vector *list, uint32_t id) {
    if (!list->count || list->items[list->count - 1] != id)
        GCN_PUSH(self->arena, list, id);
}

static void remove_from_list(draft *self, gcn_id_vector *list, uint32_t id) {
    for (uint32_t i = list->count; i-- > 0; self->steps++)
        if (list->items[i] == id) {
            memmove(list->items + i, list->items + i + 1, (--list->count - i) * sizeof id);
            return;
        }
}

static bool names_piece(const gcn_instr *instr, uint32_t piece, bool writes) {
    GCN_FOR_EACH_OPERAND (operand, instr)
        if (piece - operand->piece < operand->count && gcn_operand_writes(operand) == writes)
            return true;
    return false;
}

/* Edits the lists of the pieces that `instr` names and `other` does not. One that both name is left
 * alone: it may be an address with thousands of uses. */
static void edit_lists(draft *self, uint32_t id, const gcn_instr *instr, const gcn_instr *other,
                       void (*edit)(draft *self, gcn_id_vector *list, uint32_t id)) {
    GCN_FOR_EACH_OPERAND (operand, instr) {
        const bool writes = gcn_operand_writes(operand);
        GCN_FOR_EACH_PIECE (piece, operand) {
            if (operand->vreg == GCN_NONE || (other && names_piece(other, piece, writes)))
                continue;
            piece_state *state = touch(self, piece);
            edit(self, writes ? &state->defs : &state->uses, id);
        }
    }
}

uint32_t draft_add_vreg(draft *self, uint32_t like) {
    const gcn_class *reg_class = gcn_function_vreg(self->fn, like)->reg_class;
    uint32_t vreg = gcn_function_add_vreg(self->fn, reg_class, 0);
    while (self->pieces.count < gcn_function_num_pieces(self->fn))
        GCN_PUSH(self->arena, &self->pieces, (piece_state){.is_edited = true});
    return vreg;
}

void draft_replace(draft *self, uint32_t id, const gcn_instr *instr) {
    const gcn_instr *old = instr_of(self, id);
    if (old)
        edit_lists(self, id, old, instr, remove_from_list);
    if (instr)
        edit_lists(self, id, instr, old, add_to_list);
    self->nodes.items[id].instr = instr;
}

/* They go ahead of the copies that are there already, which may use them. */
void draft_insert(draft *self, uint32_t slot, const gcn_instr *const *copies, uint32_t count) {
    while (count--) {
        const node copy = {.slot = slot, .next_copy = self->nodes.items[slot].next_copy};
        self->nodes.items[slot].next_copy = self->nodes.count;
        GCN_PUSH(self->arena, &self->nodes, copy);
        draft_replace(self, self->nodes.count - 1, copies[count]);
    }
}

static void list_sites(draft *self, site_vector *sites, gcn_id_vector nodes) {
    sites->count = 0;
    for (uint32_t i = 0; i < nodes.count; i++)
        GCN_PUSH(self->arena, sites,
                 (gcn_site){slot_of(self, nodes.items[i]), is_copy(self, nodes.items[i])});
    self->steps += nodes.count;
}

static gcn_live_range compute_range(draft *self, const piece_state *state) {
    list_sites(self, &self->def_sites, state->defs);
    list_sites(self, &self->use_sites, state->uses);
    return gcn_live_range_with(self->ranges, self->def_sites.items, self->def_sites.count,
                               self->use_sites.items, self->use_sites.count);
}

static void add_pressure(draft *self, gcn_bank bank, gcn_live_range range, int32_t amount) {
    enum { SLOTS_PER_STEP = 32 };
    for (uint32_t i = 0; i < range.count; i++) {
        int32_t *pressure = self->pressure[bank] + range.items[i].first;
        size_t length = range.items[i].last - range.items[i].first + 1;
        for (size_t at = 0; at < length; at++)
            pressure[at] += amount;
        self->steps += length / SLOTS_PER_STEP;
    }
}

static bool same_range(gcn_live_range a, gcn_live_range b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

void draft_update_pressure(draft *self, gcn_id_vector *changed) {
    const uint32_t *owners = gcn_function_piece_owners(self->fn);
    for (uint32_t i = 0; i < self->touched.count; i++) {
        const uint32_t piece = self->touched.items[i];
        piece_state *state = &self->pieces.items[piece];
        const gcn_live_range before = state->range;
        const gcn_bank bank = bank_of(self, owners[piece]);
        state->range = compute_range(self, state);
        for (uint32_t k = 0; k < state->range.count; k++) /* the blocks that this has walked */
            self->steps += block_at(self, state->range.items[k].last) -
                           block_at(self, state->range.items[k].first);
        if (bank == GCN_SPECIAL || same_range(before, state->range))
            continue;
        add_pressure(self, bank, before, -1);
        add_pressure(self, bank, state->range, 1);
        GCN_PUSH(self->arena, changed, owners[piece]);
    }
    self->touched.count = 0;
}

int32_t draft_peak(const draft *self, gcn_bank bank) {
    int32_t peak = 0;
    for (uint32_t slot = 0; slot < self->numbering->count; slot++)
        peak = self->pressure[bank][slot] > peak ? self->pressure[bank][slot] : peak;
    return peak;
}

gcn_function *draft_to_function(const draft *self) {
    assert(!self->touched.count);
    gcn_function *fork = gcn_function_fork(self->fn);
    gcn_editor *editor = gcn_editor_create(fork, self->arena);
    for (uint32_t slot = 0; slot < self->numbering->count; slot++) {
        for (uint32_t id = slot; (id = self->nodes.items[id].next_copy);)
            if (instr_of(self, id))
                gcn_edit_insert(editor, slot, instr_of(self, id));
        if (instr_of(self, slot) != self->numbering->slots[slot].instr)
            gcn_edit_replace(editor, slot, instr_of(self, slot));
    }
    gcn_editor_apply(editor);
    return fork;
}
