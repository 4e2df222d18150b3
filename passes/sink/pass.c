/* sink: lets loads that stand under different branches be in flight together.
 *
 * A load with a bounds check has a block of its own, so the scheduler cannot put it beside the
 * next, and the wave waits for each in turn. The loads may not move, but their readers may:
 *
 *     bb.1:  if (p) %1 = load                   bb.1:  if (p) %1 = load
 *     bb.2:  store %1                           bb.3:  if (q) %2 = load
 *     bb.3:  if (q) %2 = load        ---->      bb.4:  store %1
 *     bb.4:  store %2                                  store %2
 *
 * It is Bernstein and Rodeh's "useful" motion ("Global Instruction Scheduling for Superscalar
 * Machines", 1991), downwards: instructions only move between control-equivalent blocks (peers.c).
 * One walk follows the loads in flight. The first instruction that would wait starts a batch
 * (batch.c), which all that depends on it joins, until registers run out or something has to stay.
 */
#include "batch.h"
#include "peers.h"

#include <gcnpipe/cost.h>

/* What the allocator loses to tuples and their alignment. */
static const int32_t MARGINS[BANKS] = {[GCN_SGPR] = 16, [GCN_VGPR] = 2};

/* Bounds the walks of all batches together. */
enum { STEPS_PER_SLOT = 8, STEPS_AT_LEAST = 1 << 14 };

typedef struct sinker {
    gcn_function *fn;
    const gcn_numbering *numbering;
    const gcn_block_scope *scopes;
    const gcn_pressures *pressures;
    const uint32_t *peers;
    int32_t limits[BANKS];
    /* Per piece, the slot after the load that has last written it, or 0. Loads return in order, so
     * those up to slot `arrived` are there. */
    uint32_t *loaded_at;
    uint32_t arrived;
    batch delayed;
    int64_t steps_left;
    gcn_editor *editor;
} sinker;

/* Where the first `count` instructions of a batch go. */
typedef struct placement {
    uint32_t slot, count;
} placement;

static bool is_vector_load(const gcn_instr *instr) {
    const uint64_t wanted = GCN_OP_VMEM | GCN_OP_LOAD;
    return instr && (instr->opcode->flags & (wanted | GCN_OP_STORE)) == wanted;
}

/* Loads in flight */

static void note_load(sinker *self, const gcn_instr *instr, uint32_t slot) {
    GCN_FOR_EACH_OPERAND (result, instr)
        if (gcn_operand_writes(result))
            GCN_FOR_EACH_PIECE (piece, result)
                self->loaded_at[piece] = slot + 1;
}

/* The slot after the last load in flight that the instruction at `slot` has to wait for, or 0. */
static uint32_t awaited_load(const sinker *self, uint32_t slot) {
    uint32_t last = 0;
    GCN_FOR_EACH_OPERAND (operand, self->numbering->slots[slot].instr)
        GCN_FOR_EACH_PIECE (piece, operand)
            if (self->loaded_at[piece] <= slot && self->loaded_at[piece] > last &&
                gcn_operand_reads(operand))
                last = self->loaded_at[piece];
    return last > self->arrived ? last : 0;
}

/* Growing a batch */

static bool fits_at(const sinker *self, const gcn_slot *at) {
    const gcn_pressure *pressure = &self->pressures->at[at->block][at->index];
    for (uint32_t bank = 0; bank < BANKS; bank++)
        if (self->delayed.growth[bank] > 0 &&
            (int32_t)pressure->pieces[bank] + self->delayed.growth[bank] > self->limits[bank])
            return false;
    return true;
}

/* Of the scheduler's boundaries, a batch passes those of structured control flow. */
static bool ends_batch(const sinker *self, const gcn_instr *instr) {
    const uint64_t flags = instr->opcode->flags;
    if ((instr->flags & GCN_INSTR_BUNDLED) || (flags & GCN_OP_INLINE_ASM))
        return true;
    const bool steers = (flags & GCN_OP_BRANCH) ||
                        ((flags & (GCN_OP_SALU | GCN_OP_MOVE)) && !(flags & GCN_OP_CALL) &&
                         gcn_instr_writes(instr, gcn_function_target(self->fn)->exec));
    return !steers &&
           (gcn_instr_is_memory_barrier(instr) || gcn_instr_is_boundary(self->fn, instr));
}

/* Returns whether the batch can go on. `in_peer`: the instruction has the lanes of the batch. */
static bool pass_or_take(sinker *self, uint32_t slot, bool in_peer) {
    const gcn_slot *at = &self->numbering->slots[slot];
    if (ends_batch(self, at->instr) || self->steps_left-- <= 0)
        return false;
    if (!awaited_load(self, slot) && !batch_precedes(&self->delayed, at->instr))
        return fits_at(self, at);
    if (!in_peer || !batch_accepts(&self->delayed, at->instr))
        return false;
    batch_add(&self->delayed, slot);
    return true;
}

static bool may_insert_at(const sinker *self, uint32_t slot) {
    const gcn_slot *at = &self->numbering->slots[slot];
    const gcn_instr *previous = at[-1].instr;
    return !(at->instr && (at->instr->flags & GCN_INSTR_BUNDLED)) &&
           !(previous && (previous->opcode->flags & GCN_OP_TERMINATOR));
}

/* Delays the instruction at `first` for as long as possible. A batch goes into a later block, after
 * a load that all of it used to come before. `count` is 0 if there is no such place. */
static placement grow_batch(sinker *self, uint32_t first) {
    const gcn_slot *slots = self->numbering->slots;
    batch *delayed = &self->delayed;
    placement best = {0};
    uint32_t peer = slots[first].block, before_block = 0, before_load = 0;
    batch_clear(delayed);
    batch_enter(delayed, peer);
    for (uint32_t slot = first;; slot++) {
        const uint32_t block = slots[slot].block, count = delayed->slots.count;
        const bool in_peer = block == peer && slot >= self->scopes[block].body;
        if (in_peer && count && count == before_block && count == before_load &&
            may_insert_at(self, slot))
            best = (placement){slot, count};
        if (!slots[slot].instr) {
            peer = block == peer ? self->peers[block] : peer;
            if (peer == GCN_NONE)
                return best;
            before_block = count;
            batch_enter(delayed, block + 1);
        } else if (!pass_or_take(self, slot, in_peer)) {
            return best;
        } else if (is_vector_load(slots[slot].instr)) {
            note_load(self, slots[slot].instr, slot);
            before_load = count;
        }
    }
}

/* The walk */

/* Per block, whether there is a load to pass on the way to the end of its peers. */
static const bool *find_loads_ahead(const sinker *self, gcn_arena *arena) {
    const uint32_t num_blocks = gcn_function_num_blocks(self->fn);
    bool *ahead = GCN_NEW(arena, bool, num_blocks);
    uint32_t next_with_load = GCN_NONE;
    for (uint32_t block = num_blocks; block-- > 0;) {
        const uint32_t peer = self->peers[block];
        ahead[block] = peer != GCN_NONE && (next_with_load <= peer || ahead[peer]);
        for (const gcn_slot *at = &self->numbering->slots[self->numbering->first_of_block[block]];
             at->instr; at++)
            next_with_load = is_vector_load(at->instr) ? block : next_with_load;
    }
    return ahead;
}

static void sink_readers(sinker *self, const bool *loads_ahead) {
    for (uint32_t slot = 0; slot < self->numbering->count; slot++) {
        const gcn_slot *at = &self->numbering->slots[slot];
        const uint32_t awaited = at->instr ? awaited_load(self, slot) : 0;
        const placement found =
            awaited && loads_ahead[at->block] ? grow_batch(self, slot) : (placement){0};
        for (uint32_t i = 0; i < found.count; i++)
            gcn_edit_move(self->editor, self->delayed.slots.items[i], found.slot);
        if (found.count) {
            self->arrived = found.slot;
            slot = found.slot - 1;
            continue;
        }
        self->arrived = awaited ? awaited : self->arrived;
        if (is_vector_load(at->instr))
            note_load(self, at->instr, slot);
    }
}

static uint32_t waves_of(gcn_function *fn) {
    return gcn_pressure_waves(gcn_budget_of(fn), &gcn_pressures_of(fn)->peak);
}

static int32_t pressure_limit(gcn_function *fn, gcn_bank bank) {
    const gcn_register_use beside = {.agprs = gcn_pressures_of(fn)->peak.pieces[GCN_AGPR]};
    return (int32_t)gcn_register_limit(gcn_budget_of(fn), waves_of(fn), bank, beside) -
           MARGINS[bank];
}

/* A batch does not count the temporaries of its own instructions. The work stays the same, so
 * only the time of one wave can differ. */
static bool is_better(gcn_function *trial, gcn_function *fn) {
    const gcn_budget *budget = gcn_budget_of(fn);
    return waves_of(trial) >= waves_of(fn) &&
           gcn_pressure_excess(budget, &gcn_pressures_of(trial)->peak) <=
               gcn_pressure_excess(budget, &gcn_pressures_of(fn)->peak) &&
           gcn_cost_of(trial)->elapsed < gcn_cost_of(fn)->elapsed * (1 - gcn_policy_get()->noise);
}

static gcn_status run_sink(const gcn_run *run) {
    gcn_function *fn = run->function;
    /* A callable function's registers are not its own to spend: they count for each caller. */
    if (!gcn_function_is_entry(fn) || gcn_numbering_of(fn)->has_phis)
        return GCN_OK;
    const gcn_exec_scopes *scopes = gcn_exec_scopes_of(fn);
    if (scopes->has_whole_wave_code || scopes->indexes_registers)
        return GCN_OK;
    gcn_function *trial = gcn_function_fork(fn);
    sinker self = {
        .fn = fn,
        .numbering = gcn_numbering_of(fn),
        .scopes = scopes->blocks,
        .pressures = gcn_pressures_of(fn),
        .peers = find_peers(fn, run->scratch),
        .limits =
            {[GCN_SGPR] = pressure_limit(fn, GCN_SGPR), [GCN_VGPR] = pressure_limit(fn, GCN_VGPR)},
        .loaded_at = GCN_NEW(run->scratch, uint32_t, gcn_function_num_pieces(fn)),
        .delayed = batch_create(fn, run->scratch),
        .steps_left = STEPS_AT_LEAST + (int64_t)STEPS_PER_SLOT * gcn_numbering_of(fn)->count,
        .editor = gcn_editor_create(trial, run->scratch)};
    sink_readers(&self, find_loads_ahead(&self, run->scratch));
    if (gcn_editor_apply(self.editor) && is_better(trial, fn))
        gcn_function_adopt(fn, trial);
    else
        gcn_function_discard(trial);
    return GCN_OK;
}

static const gcn_pass sink = {
    .size = sizeof(gcn_pass),
    .name = "sink",
    .help = "spend spare registers to read loaded values later, so that guarded loads overlap",
    .run = run_sink,
    .contract = {.forbids = GCN_STATE_SGPRS_ASSIGNED | GCN_STATE_VGPRS_ASSIGNED},
    .preserves = (const char *const[]){"budget", NULL},
};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &sink);
}

GCN_PLUGIN("sink", install);
