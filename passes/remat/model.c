/* Building the model from a function, editing it, and writing it back. */
#include "model.h"

#include "rules.h"

#include <string.h>

typedef struct change {
    uint32_t piece;
    live_range before;
} change;

gcn_bank bank_of(const model *self, uint32_t vreg) {
    const gcn_class *reg_class = gcn_function_vreg(self->fn, vreg)->reg_class;
    uint32_t banks = reg_class ? reg_class->banks : 0;
    if (banks & GCN_BANK_BIT(GCN_VGPR))
        return GCN_VGPR;
    return banks == GCN_BANK_BIT(GCN_SGPR) ? GCN_SGPR : GCN_SPECIAL;
}

bool node_dominates(const model *self, uint32_t id, uint32_t at) {
    uint32_t block = block_of(self, id);
    if (block == self->points[at].block)
        return self->nodes.items[id].point < at;
    return gcn_dominates(self->dominators, block, self->points[at].block);
}

/* Readers and writers */

static uint32_t *list_for(model *self, const gcn_operand *operand, uint32_t id) {
    piece *value = &self->pieces.items[id];
    return gcn_operand_writes(operand) ? &value->writers : &value->readers;
}

/* An `undef` read is listed too: it may be a hidden one, and it keeps its register in use. */
static void add_mention(model *self, uint32_t node_id, const gcn_operand *operand, uint32_t id) {
    uint32_t *list = list_for(self, operand, id);
    if (self->mentions.items[*list].node == node_id)
        return;
    GCN_PUSH(self->arena, &self->mentions, (mention){node_id, *list});
    *list = self->mentions.count - 1;
    self->pieces.items[id].num_writers += gcn_operand_writes(operand);
}

static void remove_mention(model *self, uint32_t node_id, const gcn_operand *operand, uint32_t id) {
    uint32_t *list = list_for(self, operand, id);
    for (; *list && self->mentions.items[*list].node != node_id; self->steps++)
        list = &self->mentions.items[*list].next;
    self->pieces.items[id].num_writers -= *list && gcn_operand_writes(operand);
    *list = self->mentions.items[*list].next;
}

static bool is_virtual(const gcn_operand *operand) {
    return operand->count && operand->vreg != GCN_NONE;
}

/* Building */

static void tangle(model *self, uint32_t vreg) {
    const gcn_vreg *whole = gcn_function_vreg(self->fn, vreg);
    FOR_EACH_PIECE (id, whole)
        self->pieces.items[id].tangled = true;
}

/* The discard of an `undef` write is harmless only if it dominates the register's other writes. */
static void note_write(model *self, uint32_t id, const gcn_operand *write,
                       uint32_t *first_writers) {
    uint32_t first = first_writers[write->vreg];
    bool discards = (write->flags & GCN_REG_UNDEF) != 0;
    if (!first)
        first_writers[write->vreg] = discards ? id : GCN_NONE;
    else if (discards ||
             (first != GCN_NONE && !node_dominates(self, first, self->nodes.items[id].point)))
        tangle(self, write->vreg);
}

static void add_original(model *self, const gcn_instr *instr, uint32_t at,
                         uint32_t *first_writers) {
    uint32_t id = self->points[at].original = self->nodes.count;
    GCN_PUSH(self->arena, &self->nodes, (node){.instr = instr, .point = at});
    FOR_EACH_OPERAND (operand, instr) {
        if (!is_virtual(operand))
            continue;
        FOR_EACH_PIECE (part, operand)
            add_mention(self, id, operand, part);
        if (gcn_operand_writes(operand))
            note_write(self, id, operand, first_writers);
        if (operand->flags & (GCN_REG_LO16 | GCN_REG_HI16 | GCN_REG_INTERNAL))
            tangle(self, operand->vreg);
    }
}

/* Early-clobber and unread results count in the fuller of the two gaps beside their instruction. */
static void set_pressure(model *self, uint32_t at, const gcn_pressure *before,
                         const gcn_pressure *during) {
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        int32_t *pressure = self->pressure[bank] + at;
        pressure[1] = (int32_t)before[1].pieces[bank];
        int32_t *fuller = &pressure[before[1].pieces[bank] > before[0].pieces[bank]];
        if (*fuller < (int32_t)during->pieces[bank])
            *fuller = (int32_t)during->pieces[bank];
    }
}

static void add_block(model *self, uint32_t id, const gcn_pressures *pressures,
                      uint32_t *first_writers) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    uint32_t at = self->block_points[id];
    self->points[at] = (point){.block = id, .segment = at};
    for (uint32_t bank = 0; bank < BANKS; bank++)
        self->pressure[bank][at] = (int32_t)pressures->before[id]->pieces[bank];
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        const gcn_instr *instr = block->instrs[i];
        if (instr->opcode->flags & GCN_OP_DEBUG)
            continue;
        point *here = &self->points[at];
        bool ends_segment = gcn_instr_is_boundary(self->fn, instr);
        here[1] = (point){.block = id,
                          .segment = ends_segment ? at + 1 : here->segment,
                          .closed = (instr->opcode->flags & GCN_OP_TERMINATOR) != 0};
        here->closed |= (instr->flags & GCN_INSTR_BUNDLED) != 0;
        add_original(self, instr, at, first_writers);
        set_pressure(self, at++, &pressures->before[id][i], &pressures->at[id][i]);
    }
    self->block_points[id + 1] = self->num_points = at + 1;
}

static bool has_unit(gcn_ids live, uint32_t unit) {
    for (uint32_t i = 0; i < live.count && live.items[i] <= unit; i++)
        if (live.items[i] == unit)
            return true;
    return false;
}

static void trace_scc(model *self, uint32_t block, gcn_ids live_out) {
    uint32_t scc = self->target->scc.first;
    uint32_t at = self->block_points[block + 1] - 1;
    self->points[at].scc_live = has_unit(live_out, scc);
    while (at-- > self->block_points[block]) {
        bool read = false, written = false;
        FOR_EACH_OPERAND (operand, self->nodes.items[self->points[at].original].instr) {
            read |= operand->piece == scc && gcn_operand_reads(operand);
            written |= operand->piece == scc && gcn_operand_writes(operand);
        }
        self->points[at].scc_live = read || (self->points[at + 1].scc_live && !written);
    }
}

static void allocate_tables(model *self) {
    gcn_arena *arena = self->arena;
    uint32_t num_blocks = gcn_function_num_blocks(self->fn), most_points = num_blocks;
    for (uint32_t block = 0; block < num_blocks; block++)
        most_points += gcn_function_block(self->fn, block)->num_instrs;
    self->points = GCN_NEW(arena, point, most_points);
    self->block_points = GCN_NEW(arena, uint32_t, num_blocks + 1);
    self->block_stamps = GCN_NEW(arena, uint32_t, num_blocks);
    for (uint32_t bank = 0; bank < BANKS; bank++)
        self->pressure[bank] = GCN_NEW(arena, int32_t, most_points);

    /* With room for copies, so that these rarely have to move. Entry 0 stands for none. */
    self->pieces.count = gcn_function_num_pieces(self->fn);
    self->pieces.capacity = self->pieces.count + most_points / 4;
    self->pieces.items = GCN_NEW(arena, piece, self->pieces.capacity);
    self->nodes.capacity = most_points + most_points / 4 + 1;
    self->nodes.items = GCN_NEW(arena, node, self->nodes.capacity);
    self->mentions.capacity = 4 * most_points + 1;
    self->mentions.items = GCN_NEW(arena, mention, self->mentions.capacity);
    self->nodes.count = self->mentions.count = 1;
}

model *model_create(gcn_function *fn, gcn_function *twin, gcn_arena *arena) {
    model *self = GCN_NEW(arena, model, 1);
    *self = (model){.fn = fn,
                    .arena = arena,
                    .target = gcn_function_target(fn),
                    .cfg = gcn_cfg_of(twin),
                    .dominators = gcn_dominators_of(twin),
                    .loops = gcn_loops_of(twin),
                    .copy_opcode = gcn_opcode_find(gcn_function_target(fn), "COPY")};
    allocate_tables(self);
    const gcn_pressures *pressures = gcn_pressures_of(twin);
    uint32_t *first_writers = GCN_NEW(arena, uint32_t, gcn_function_num_vregs(fn));
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
        add_block(self, block, pressures, first_writers);
        trace_scc(self, block, gcn_liveness_of(twin)->live_out[block]);
    }
    rules_survey(self);
    return self;
}

/* Editing */

/* Remembers the range of a piece as it was before the edit. */
static void note_change(model *self, uint32_t id) {
    for (uint32_t i = self->changes.count; i-- > 0; self->steps++)
        if (self->changes.items[i].piece == id)
            return;
    GCN_PUSH(self->arena, &self->changes, (change){id, range_of(self, id)});
}

static bool mentions_alike(const gcn_instr *instr, const gcn_operand *like, uint32_t id) {
    FOR_EACH_OPERAND (operand, instr)
        if (id - operand->piece < operand->count &&
            gcn_operand_writes(operand) == gcn_operand_writes(like))
            return true;
    return false;
}

typedef void mention_edit(model *self, uint32_t node_id, const gcn_operand *operand, uint32_t id);

/* A piece that both have is left alone: it may be an address with thousands of readers. */
static void edit_difference(model *self, uint32_t node_id, const gcn_instr *instr,
                            const gcn_instr *other, mention_edit *edit) {
    FOR_EACH_OPERAND (operand, instr) {
        if (!is_virtual(operand))
            continue;
        FOR_EACH_PIECE (id, operand) {
            if (other && mentions_alike(other, operand, id))
                continue;
            note_change(self, id);
            edit(self, node_id, operand, id);
        }
    }
}

uint32_t model_add_vreg(model *self, uint32_t like) {
    const gcn_class *reg_class = gcn_function_vreg(self->fn, like)->reg_class;
    uint32_t vreg = gcn_function_add_vreg(self->fn, reg_class, 0);
    while (self->pieces.count < gcn_function_num_pieces(self->fn))
        GCN_PUSH(self->arena, &self->pieces, (piece){0});
    return vreg;
}

void model_replace(model *self, uint32_t id, const gcn_instr *instr) {
    const gcn_instr *old = self->nodes.items[id].instr;
    if (old)
        edit_difference(self, id, old, instr, remove_mention);
    if (instr)
        edit_difference(self, id, instr, old, add_mention);
    self->nodes.items[id].instr = instr;
}

/* They go ahead of the copies that are there already, which may be their readers. */
void model_insert(model *self, uint32_t at, const gcn_instr *const *copies, uint32_t count) {
    while (count--) {
        node copy = {.point = at, .next_copy = self->points[at].first_copy, .is_copy = true};
        self->points[at].first_copy = self->nodes.count;
        GCN_PUSH(self->arena, &self->nodes, copy);
        model_replace(self, self->nodes.count - 1, copies[count]);
    }
}

static void add_pressure(model *self, gcn_bank bank, live_range range, int32_t amount) {
    for (uint32_t i = 0; i < range.count; i++) {
        int32_t *pressure = self->pressure[bank] + range.items[i].first;
        size_t length = range.items[i].last - range.items[i].first + 1;
        for (size_t at = 0; at < length; at++)
            pressure[at] += amount;
        self->steps += length / 32;
    }
}

void model_settle(model *self, gcn_id_vector *changed) {
    const uint32_t *owners = gcn_function_piece_owners(self->fn);
    for (uint32_t i = 0; i < self->changes.count; i++) {
        uint32_t id = self->changes.items[i].piece;
        self->pieces.items[id].has_range = false;
        live_range before = self->changes.items[i].before, after = range_of(self, id);
        gcn_bank bank = bank_of(self, owners[id]);
        if (bank == GCN_SPECIAL ||
            (before.count == after.count &&
             (!after.count || !memcmp(before.items, after.items, after.count * sizeof(interval)))))
            continue;
        add_pressure(self, bank, before, -1);
        add_pressure(self, bank, after, 1);
        GCN_PUSH(self->arena, changed, owners[id]);
    }
    self->changes.count = 0;
}

int32_t model_peak(const model *self, gcn_bank bank) {
    int32_t peak = 0;
    for (uint32_t at = 0; at < self->num_points; at++)
        peak = self->pressure[bank][at] > peak ? self->pressure[bank][at] : peak;
    return peak;
}

/* Writing back */

/* A variable whose register is no longer written has no location. */
static const gcn_instr *without_lost_registers(model *self, const gcn_instr *debug) {
    gcn_instr *revised = NULL;
    for (uint32_t i = 0; i < debug->num_operands; i++) {
        const gcn_operand *operand = &debug->operands[i];
        if (!is_virtual(operand) || self->pieces.items[operand->piece].num_writers)
            continue;
        revised = revised ? revised : gcn_instr_revise(self->fn, debug);
        revised->operands[i] = gcn_operand_reg(self->fn, (gcn_span){0}, operand->flags);
    }
    return revised ? revised : debug;
}

static void write_point(model *self, const point *at, gcn_instr_vector *list) {
    for (uint32_t id = at->first_copy; id; id = self->nodes.items[id].next_copy)
        if (self->nodes.items[id].instr)
            GCN_PUSH(self->arena, list, self->nodes.items[id].instr);
    if (self->nodes.items[at->original].instr)
        GCN_PUSH(self->arena, list, self->nodes.items[at->original].instr);
}

gcn_function *model_snapshot(model *self) {
    gcn_function *snapshot = gcn_function_fork(self->fn);
    gcn_instr_vector list = {0};
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        const point *at = &self->points[self->block_points[id]];
        list.count = 0;
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            if (block->instrs[i]->opcode->flags & GCN_OP_DEBUG)
                GCN_PUSH(self->arena, &list, without_lost_registers(self, block->instrs[i]));
            else
                write_point(self, at++, &list);
        }
        write_point(self, at, &list);
        gcn_block_set_instrs(snapshot, id, list.items, list.count);
    }
    return snapshot;
}
