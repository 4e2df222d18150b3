/* Finds where each dword of a slot is live, and packs them into as few lanes as first fit gives.
 *
 * Only a save can overwrite a lane, so liveness matters only at spills. They are numbered in layout
 * order, and a cell holds point N if spill N saves it or it is live just after spill N. */
#include "lowering.h"

typedef struct access {
    uint32_t point, block;
    bool restores;
} access;

typedef GCN_VECTOR(access) access_vector;

typedef struct segment {
    uint32_t begin, end;
} segment;

/* What is known of one block for the cell in hand. */
typedef struct block_state {
    uint32_t first_point;
    uint32_t accessed_by, live_out_for; /* a cell plus one, so that nothing needs clearing */
    uint32_t last_access;
} block_state;

typedef struct planner {
    gcn_function *fn;
    gcn_arena *scratch;
    const gcn_cfg *cfg;
    block_state *blocks;     /* and one more, which ends the points */
    access_vector *accesses; /* per cell */
    gcn_id_vector cells;     /* in the order of their first access */
    gcn_id_vector live_in;   /* blocks whose predecessors are still to be visited */
    GCN_VECTOR(segment) held;
    GCN_VECTOR(uint64_t *) lanes; /* bit sets of points */
} planner;

/* A slot has as many cells as its widest spill has dwords. */
static uint32_t *number_cells(const gcn_function *fn, gcn_arena *scratch) {
    uint32_t num_slots = gcn_function_num_frame_objects(fn);
    uint32_t *first_cell = GCN_NEW(scratch, uint32_t, num_slots + 1);
    for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++) {
        const gcn_block *block = gcn_function_block(fn, b);
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            if (!is_sgpr_spill(block->instrs[i]))
                continue;
            const gcn_operand *operands = block->instrs[i]->operands;
            uint32_t *width = &first_cell[operands[SPILL_SLOT].frame + 1];
            if (*width < operands[SPILL_REGISTER].count)
                *width = operands[SPILL_REGISTER].count;
        }
    }
    for (uint32_t slot = 0; slot < num_slots; slot++)
        first_cell[slot + 1] += first_cell[slot];
    return first_cell;
}

static void note_spill(planner *self, const gcn_instr *spill, const uint32_t *first_cell,
                       access made) {
    uint32_t cell = first_cell[spill->operands[SPILL_SLOT].frame];
    for (uint32_t end = cell + spill->operands[SPILL_REGISTER].count; cell < end; cell++) {
        if (!self->accesses[cell].count)
            GCN_PUSH(self->scratch, &self->cells, cell);
        GCN_PUSH(self->scratch, &self->accesses[cell], made);
    }
}

/* Returns the number of points. */
static uint32_t collect_accesses(planner *self, const uint32_t *first_cell) {
    uint32_t point = 0;
    for (uint32_t b = 0; b < gcn_function_num_blocks(self->fn); b++) {
        const gcn_block *block = gcn_function_block(self->fn, b);
        for (uint32_t i = 0; i < block->num_instrs; i++)
            if (is_sgpr_spill(block->instrs[i]))
                note_spill(self, block->instrs[i], first_cell,
                           (access){point++, b, is_restore(block->instrs[i])});
        self->blocks[b + 1].first_point = point;
    }
    return point;
}

static void hold(planner *self, uint32_t begin, uint32_t end) {
    if (begin < end)
        GCN_PUSH(self->scratch, &self->held, (segment){begin, end});
}

static void hold_within_blocks(planner *self, uint32_t cell) {
    const access_vector *accesses = &self->accesses[cell];
    for (const access *made = accesses->items; made < accesses->items + accesses->count; made++) {
        block_state *block = &self->blocks[made->block];
        if (!made->restores) {
            hold(self, made->point, made->point + 1);
        } else if (block->accessed_by == cell + 1) {
            hold(self, block->last_access, made->point);
        } else {
            hold(self, block->first_point, made->point);
            GCN_PUSH(self->scratch, &self->live_in, made->block);
        }
        block->accessed_by = cell + 1;
        block->last_access = made->point;
    }
}

static void hold_across_blocks(planner *self, uint32_t cell) {
    while (self->live_in.count) {
        gcn_ids predecessors = self->cfg->predecessors[self->live_in.items[--self->live_in.count]];
        for (uint32_t i = 0; i < predecessors.count; i++) {
            block_state *block = &self->blocks[predecessors.items[i]];
            if (block->live_out_for == cell + 1)
                continue;
            block->live_out_for = cell + 1;
            bool is_accessed = block->accessed_by == cell + 1;
            hold(self, is_accessed ? block->last_access : block->first_point, block[1].first_point);
            if (!is_accessed)
                GCN_PUSH(self->scratch, &self->live_in, predecessors.items[i]);
        }
    }
}

/* The bits of one word of a set that lie in the segment, which reaches into that word. */
static uint64_t bits_in_word(segment points, uint32_t word) {
    uint64_t from_begin = word == points.begin / 64 ? UINT64_MAX << points.begin % 64 : UINT64_MAX;
    uint64_t before_end = word == points.end / 64 ? ~(UINT64_MAX << points.end % 64) : UINT64_MAX;
    return from_begin & before_end;
}

static bool fits(const planner *self, const uint64_t *lane) {
    for (uint32_t i = 0; i < self->held.count; i++) {
        segment points = self->held.items[i];
        for (uint32_t word = points.begin / 64; word * 64 < points.end; word++)
            if (lane[word] & bits_in_word(points, word))
                return false;
    }
    return true;
}

static uint32_t take_lane(planner *self, uint32_t num_points) {
    uint32_t lane = 0;
    while (lane < self->lanes.count && !fits(self, self->lanes.items[lane]))
        lane++;
    if (lane == self->lanes.count)
        GCN_PUSH(self->scratch, &self->lanes, gcn_bits_new(self->scratch, num_points));
    for (uint32_t i = 0; i < self->held.count; i++) {
        segment points = self->held.items[i];
        for (uint32_t word = points.begin / 64; word * 64 < points.end; word++)
            self->lanes.items[lane][word] |= bits_in_word(points, word);
    }
    return lane;
}

lane_plan plan_lanes(gcn_function *fn, gcn_arena *scratch) {
    const uint32_t *first_cell = number_cells(fn, scratch);
    uint32_t num_cells = first_cell[gcn_function_num_frame_objects(fn)];
    if (!num_cells)
        return (lane_plan){0};
    planner self = {.fn = fn,
                    .scratch = scratch,
                    .cfg = gcn_cfg_of(fn),
                    .blocks = GCN_NEW(scratch, block_state, gcn_function_num_blocks(fn) + 1),
                    .accesses = GCN_NEW(scratch, access_vector, num_cells)};
    uint32_t num_points = collect_accesses(&self, first_cell);
    uint32_t *lane_of = GCN_NEW(scratch, uint32_t, num_cells);
    for (uint32_t i = 0; i < self.cells.count; i++) {
        uint32_t cell = self.cells.items[i];
        self.held.count = 0;
        hold_within_blocks(&self, cell);
        hold_across_blocks(&self, cell);
        lane_of[cell] = take_lane(&self, num_points);
    }
    return (lane_plan){first_cell, lane_of, self.lanes.count};
}
