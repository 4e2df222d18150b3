/* Builds the scheduler's view of each region: the dependence graph, and on it the values whose
 * lives an order decides. One backward walk over each block groups the pieces into values. */
#include "dag.h"

#include <gcnpipe/cost.h>
#include <gcnpipe/def_use.h>

#include <string.h>

/* One entry of a list of readers; 0 ends a list. Pieces with the same readers share a list. */
typedef struct reader_entry {
    uint32_t node, next, length;
} reader_entry;

typedef struct piece_state {
    uint32_t enters_block;  /* the last block into which it was found live, plus one */
    uint32_t live_in_block; /* the block in which it is live at the walk's point, plus one */
    uint32_t readers;       /* those of the region below that point */
    bool live_out;          /* whether their value outlives the region; valid if there are any */
} piece_state;

typedef struct builder {
    gcn_function *fn;
    gcn_arena *arena;
    const gcn_opcode *fence, *barrier;
    uint32_t scratch_cycles;
    const gcn_numbering *code;
    const gcn_def_use *def_use;
    regs *sizes; /* per piece, what it adds to the pressure */
    piece_state *pieces;
    uint32_t block;
    regs live;
    uint32_t slot; /* of the instruction that the walk has reached */

    GCN_VECTOR(reader_entry) entries;
    GCN_VECTOR(dag_value) values;
    gcn_id_vector lists; /* per value, its list of readers */
    gcn_id_vector read;  /* the pieces that the region has read */
} builder;

static regs *piece_sizes(gcn_function *fn, gcn_arena *arena) {
    const gcn_budget *budget = gcn_budget_of(fn);
    const bool is_split = budget->target->split_vector_files;
    const regs of_bank[] = {[GCN_SGPR] = {.scalar = 1},
                            [GCN_VGPR] = {.vector = 1},
                            [GCN_AGPR] = {.vector = !is_split, .accumulator = is_split}};
    regs *sizes = GCN_NEW(arena, regs, gcn_function_num_pieces(fn));
    for (gcn_bank bank = 0; bank < GCN_SPECIAL; bank++)
        for (uint32_t i = 0, first = budget->target->banks[bank].first; i < budget->registers[bank];
             i++)
            if (!gcn_bits_test(budget->reserved, first + i))
                sizes[first + i] = of_bank[bank];
    for (uint32_t i = 0; i < gcn_function_num_vregs(fn); i++) {
        const gcn_vreg *vreg = gcn_function_vreg(fn, i);
        const uint32_t banks = vreg->reg_class ? vreg->reg_class->banks : 0;
        const gcn_bank bank = banks & GCN_BANK_BIT(GCN_VGPR)   ? GCN_VGPR
                              : banks & GCN_BANK_BIT(GCN_AGPR) ? GCN_AGPR
                                                               : GCN_SGPR;
        for (uint32_t k = 0; banks && k < vreg->count; k++)
            sizes[vreg->piece + k] = of_bank[bank];
    }
    return sizes;
}

static bool is_live(const builder *self, uint32_t piece) {
    return self->pieces[piece].live_in_block == self->block + 1;
}

static void set_live(builder *self, uint32_t piece, bool live) {
    if (is_live(self, piece) == live)
        return;
    self->pieces[piece].live_in_block = live ? self->block + 1 : 0;
    self->live = (live ? regs_add : regs_sub)(self->live, self->sizes[piece]);
}

/* Ends the life of a live piece at its writer, as a new value or as a part of the last one. */
static void close_value(builder *self, uint32_t piece, uint32_t writer) {
    piece_state *state = &self->pieces[piece];
    bool live_out = !state->readers || state->live_out;
    uint32_t last = self->values.count - 1, vreg = gcn_function_piece_owners(self->fn)[piece];
    if (self->values.count && self->values.items[last].writer == writer &&
        self->values.items[last].vreg == vreg && self->lists.items[last] == state->readers &&
        self->values.items[last].live_out == live_out) {
        dag_value *value = &self->values.items[last];
        value->size = regs_add(value->size, self->sizes[piece]);
    } else {
        GCN_PUSH(
            self->arena, &self->values,
            (dag_value){
                .size = self->sizes[piece], .vreg = vreg, .writer = writer, .live_out = live_out});
        GCN_PUSH(self->arena, &self->lists, state->readers);
    }
    state->readers = 0;
}

static bool takes_registers(const builder *self, uint32_t piece) {
    return !regs_fit(self->sizes[piece], (regs){0});
}

static void add_reader(builder *self, uint32_t piece, uint32_t node) {
    piece_state *state = &self->pieces[piece];
    if (state->readers && self->entries.items[state->readers].node == node)
        return;
    if (!state->readers) {
        state->live_out = is_live(self, piece);
        GCN_PUSH(self->arena, &self->read, piece);
    }
    reader_entry last = self->entries.items[self->entries.count - 1];
    if (last.node != node || last.next != state->readers) {
        uint32_t length = self->entries.items[state->readers].length + 1;
        GCN_PUSH(self->arena, &self->entries, (reader_entry){node, state->readers, length});
    }
    state->readers = self->entries.count - 1;
}

/* A tuple is often read with a piece unwritten, which then takes no register. */
static bool holds_value(const builder *self, uint32_t piece) {
    if (piece < GCN_UNIT_LIMIT || self->pieces[piece].enters_block == self->block + 1)
        return true;
    const gcn_ids defs = self->def_use->defs[piece];
    uint32_t low = 0;
    for (uint32_t high = defs.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (defs.items[middle] < self->slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low && defs.items[low - 1] >= self->code->first_of_block[self->block];
}

/* Steps back over the previous instruction; `node` is NULL for one outside the regions. */
static void step_back(builder *self, dag_node *node, uint32_t id) {
    const gcn_instr *instr = self->code->slots[--self->slot].instr;
    GCN_FOR_EACH_OPERAND (operand, instr) {
        if (!gcn_operand_writes(operand))
            continue;
        GCN_FOR_EACH_PIECE (piece, operand) {
            if (node && !is_live(self, piece))
                node->dead = regs_add(node->dead, self->sizes[piece]);
            else if (node && takes_registers(self, piece))
                close_value(self, piece, id);
            set_live(self, piece, false);
        }
        if (node && (operand->flags & GCN_REG_EARLY_CLOBBER))
            node->early_clobber = true;
    }
    for (uint32_t i = instr->num_operands; i-- > 0;) {
        if (!gcn_instr_reads_operand(instr, i))
            continue;
        GCN_FOR_EACH_PIECE (piece, &instr->operands[i]) {
            if (!holds_value(self, piece))
                continue;
            if (node && takes_registers(self, piece))
                add_reader(self, piece, id);
            set_live(self, piece, true);
        }
    }
}

static void describe(const builder *self, dag_node *node, const gcn_instr *instr) {
    const gcn_opcode *opcode = instr->opcode;
    node->instr = instr;
    node->pipe = (uint8_t)opcode->pipe;
    const uint32_t dwords = gcn_scratch_dwords(instr);
    node->busy = dwords ? (uint16_t)(dwords * self->scratch_cycles) : opcode->busy;
    const uint32_t assembly_cycles =
        gcn_assembly_valu_instrs(instr) * gcn_function_target(self->fn)->issue_cycles;
    if (assembly_cycles) {
        node->pipe = GCN_PIPE_VALU;
        node->busy = assembly_cycles < UINT16_MAX ? (uint16_t)assembly_cycles : UINT16_MAX;
    }
    node->latency = opcode->latency;
    node->waits_for_memory = opcode == self->fence || opcode == self->barrier;
}

/* Lists are sized by counting, given their storage, and then filled. */
static void give_storage(gcn_ids *list, uint32_t **storage) {
    list->items = *storage;
    *storage += list->count;
    list->count = 0;
}

static void append(gcn_ids *list, uint32_t id) {
    ((uint32_t *)list->items)[list->count++] = id;
}

static void size_lists(dag *graph, gcn_arena *arena) {
    size_t total = 0;
    for (uint32_t id = 0; id < graph->count; id++) {
        FOR_EACH_ID (earlier, graph->nodes[id].predecessors)
            graph->nodes[earlier].successors.count++;
        total += graph->nodes[id].predecessors.count;
    }
    for (const dag_value *value = graph->values; value < graph->values + graph->num_values;
         value++) {
        total += value->readers.count + 1;
        FOR_EACH_ID (reader, value->readers)
            graph->nodes[reader].reads.count++;
        if (value->writer != GCN_NONE)
            graph->nodes[value->writer].writes.count++;
    }
    uint32_t *storage = GCN_NEW(arena, uint32_t, total);
    for (dag_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        give_storage(&node->successors, &storage);
        give_storage(&node->reads, &storage);
        give_storage(&node->writes, &storage);
    }
}

void dag_link(dag *graph, gcn_arena *arena) {
    size_lists(graph, arena);
    for (uint32_t id = 0; id < graph->count; id++)
        FOR_EACH_ID (earlier, graph->nodes[id].predecessors)
            append(&graph->nodes[earlier].successors, id);
    for (uint32_t id = 0; id < graph->num_values; id++) {
        const dag_value *value = &graph->values[id];
        FOR_EACH_ID (reader, value->readers)
            append(&graph->nodes[reader].reads, id);
        if (value->writer != GCN_NONE) {
            dag_node *writer = &graph->nodes[value->writer];
            append(&writer->writes, id);
            writer->defined = regs_add(writer->defined, value->size);
        }
    }
}

static gcn_ids readers_in(const builder *self, uint32_t list) {
    gcn_ids readers = {GCN_NEW(self->arena, uint32_t, self->entries.items[list].length), 0};
    for (; list; list = self->entries.items[list].next)
        append(&readers, self->entries.items[list].node);
    return readers;
}

static dag build_region(builder *self, const gcn_region *region,
                        const gcn_dependence_graph *edges) {
    dag graph = {.nodes = GCN_NEW(self->arena, dag_node, edges->count),
                 .count = edges->count,
                 .live_out = self->live,
                 .issue_cycles = gcn_function_target(self->fn)->issue_cycles,
                 .region = region,
                 .position = edges->position};
    self->entries.count = 1;
    self->values.count = self->lists.count = self->read.count = 0;
    for (uint32_t id = graph.count; id-- > 0;) {
        step_back(self, &graph.nodes[id], id);
        assert(self->code->slots[self->slot].index == edges->position[id]);
        describe(self, &graph.nodes[id], self->code->slots[self->slot].instr);
        graph.nodes[id].predecessors = edges->predecessors[id];
    }
    FOR_EACH_ID (piece, self->read)
        if (self->pieces[piece].readers)
            close_value(self, piece, GCN_NONE);
    graph.live_in = self->live;
    graph.num_values = self->values.count;
    graph.values =
        gcn_arena_copy(self->arena, self->values.items, graph.num_values, sizeof(dag_value));
    for (uint32_t id = 0; id < graph.num_values; id++)
        graph.values[id].readers = readers_in(self, self->lists.items[id]);
    dag_link(&graph, self->arena);
    return graph;
}

static void build_block(builder *self, function_dags *all) {
    const gcn_regions *regions = gcn_regions_of(self->fn);
    const gcn_dependences *dependences = gcn_dependences_of(self->fn);
    const gcn_block *block = gcn_function_block(self->fn, self->block);
    uint32_t first = regions->first_of_block[self->block];
    uint32_t next = regions->first_of_block[self->block + 1];
    const double cycles_each = gcn_loops_of(self->fn)->frequency[self->block] *
                               gcn_function_target(self->fn)->issue_cycles;
    for (uint32_t end = block->num_instrs; end > 0;) {
        all->boundary_peak = regs_max(all->boundary_peak, self->live);
        if (next > first && regions->regions[next - 1].end == end) {
            next--;
            all->dags[next] =
                build_region(self, &regions->regions[next], &dependences->graphs[next]);
            end = regions->regions[next].begin;
            continue;
        }
        const uint64_t flags = block->instrs[--end]->opcode->flags;
        all->fixed_cycles += flags & (GCN_OP_META | GCN_OP_DEBUG) ? 0 : cycles_each;
        if (!(flags & GCN_OP_DEBUG))
            step_back(self, NULL, GCN_NONE);
    }
    all->boundary_peak = regs_max(all->boundary_peak, self->live);
}

static bool uses_accumulators(const gcn_function *fn, const function_dags *all) {
    for (uint32_t i = 0; i < gcn_function_num_vregs(fn); i++) {
        const gcn_class *reg_class = gcn_function_vreg(fn, i)->reg_class;
        if (reg_class && reg_class->banks == GCN_BANK_BIT(GCN_AGPR))
            return true;
    }
    for (const dag *graph = all->dags; graph < all->dags + all->count; graph++)
        for (uint32_t id = 0; id < graph->count; id++)
            if (graph->nodes[id].pipe == GCN_PIPE_MFMA)
                return true;
    return false;
}

function_dags dags_build(gcn_function *fn, gcn_arena *arena) {
    uint32_t num_blocks = gcn_function_num_blocks(fn);
    const gcn_liveness *liveness = gcn_liveness_of(fn);
    builder self = {.fn = fn,
                    .arena = arena,
                    .fence = gcn_opcode_find(gcn_function_target(fn), "ATOMIC_FENCE"),
                    .barrier = gcn_opcode_find(gcn_function_target(fn), "S_BARRIER"),
                    .scratch_cycles = gcn_scratch_cycles(fn, gcn_budget_of(fn)->waves.min, 0),
                    .code = gcn_numbering_of(fn),
                    .def_use = gcn_def_use_of(fn),
                    .sizes = piece_sizes(fn, arena),
                    .pieces = GCN_NEW(arena, piece_state, gcn_function_num_pieces(fn))};
    GCN_PUSH(arena, &self.entries, (reader_entry){.node = GCN_NONE});
    function_dags all = {.count = gcn_regions_of(fn)->count};
    all.dags = GCN_NEW(arena, dag, all.count);
    for (self.block = 0; self.block < num_blocks; self.block++) {
        FOR_EACH_ID (piece, liveness->live_in[self.block])
            self.pieces[piece].enters_block = self.block + 1;
        self.slot = gcn_end_slot(self.code, self.block);
        self.live = (regs){0};
        FOR_EACH_ID (piece, liveness->live_out[self.block])
            set_live(&self, piece, true);
        build_block(&self, &all);
    }
    all.uses_accumulators = uses_accumulators(fn, &all);
    return all;
}

/* A debug instruction stays behind the instruction that it followed. */
static void reorder(const dag *graph, const uint32_t *order, const gcn_instr *const *from,
                    const gcn_instr **to) {
    uint32_t at = graph->position[0];
    for (uint32_t i = 0; i < graph->count; i++) {
        uint32_t id = order[i];
        uint32_t end = id + 1 < graph->count ? graph->position[id + 1] : graph->region->end;
        for (uint32_t k = graph->position[id]; k < end; k++)
            to[at++] = from[k];
    }
}

void dags_apply(gcn_function *fn, const function_dags *all, const uint32_t *const *orders,
                gcn_arena *arena) {
    for (uint32_t i = 0; i < all->count;) {
        uint32_t id = all->dags[i].region->block;
        const gcn_block *block = gcn_function_block(fn, id);
        size_t bytes = block->num_instrs * sizeof *block->instrs;
        const gcn_instr **instrs = gcn_arena_copy(arena, block->instrs, 1, bytes);
        for (; i < all->count && all->dags[i].region->block == id; i++)
            if (orders[i] && all->dags[i].count)
                reorder(&all->dags[i], orders[i], block->instrs, instrs);
        if (memcmp(instrs, block->instrs, bytes) != 0)
            gcn_block_set_instrs(fn, id, instrs, block->num_instrs);
    }
}
