/* Making `undef`, `dead` and `killed` true again after instructions have moved.
 *
 * Liveness depends on `undef`, so a stale one cannot be taken at its word. Nor can it be ignored: a
 * tuple that is read with a piece unwritten would keep that piece alive around a loop. A draft of
 * each block therefore moves the marks to where they are certain, and liveness is solved on that.
 */
#include "analysis/repair_flags.h"

#include "analysis/live_walk.h"
#include "ir/function.h"

/* A block's partial writes to one register, up to the next use of all of it. */
typedef struct write_run {
    uint32_t block;
    uint32_t first;  /* index of its first write */
    bool discards;   /* one of them is `undef` */
    bool reads_past; /* a piece from before the run may be read during it */
} write_run;

typedef struct repair {
    gcn_function *fn;
    gcn_arena *scratch;
    GCN_VECTOR(write_run) runs; /* number 0 stands for none */
    uint32_t *run_of;           /* per virtual register */
    uint32_t *written_in;       /* per piece, the last run that wrote it */
    uint32_t *renewed_in;       /* per piece, the last run that wrote it with `undef` */
    gcn_id_vector write_runs;   /* the run of each of the block's partial writes, in order */
    live_walk walk;
    bool in_bundle; /* the walk sees no reads inside one, so its flags are only ever dropped */
} repair;

static bool is_partial_write(const gcn_function *fn, const gcn_operand *operand) {
    return gcn_operand_writes(operand) && operand->vreg != GCN_NONE &&
           operand->count < gcn_function_vreg(fn, operand->vreg)->count;
}

/* The draft */

static uint32_t current_run(const repair *self, uint32_t block, uint32_t vreg) {
    uint32_t run = self->run_of[vreg];
    return self->runs.items[run].block == block ? run : 0;
}

/* A read that takes in the result of an `undef` write has always come after it, so it cannot have
 * wanted anything older. */
static void note_read(repair *self, uint32_t run, const gcn_operand *read) {
    bool older = false, renewed = false;
    for (uint32_t piece = read->piece; piece < read->piece + read->count; piece++) {
        older |= self->written_in[piece] != run;
        renewed |= self->renewed_in[piece] == run;
    }
    self->runs.items[run].reads_past |= older && !renewed;
    /* No write can have crossed a read of the whole register. */
    if (!self->runs.items[run].discards &&
        read->count == gcn_function_vreg(self->fn, read->vreg)->count)
        self->run_of[read->vreg] = 0;
}

static void note_write(repair *self, uint32_t block, uint32_t index, const gcn_operand *write) {
    if (!is_partial_write(self->fn, write)) {
        self->run_of[write->vreg] = 0;
        return;
    }
    uint32_t run = current_run(self, block, write->vreg);
    if (!run) {
        run = self->run_of[write->vreg] = self->runs.count;
        GCN_PUSH(self->scratch, &self->runs, (write_run){.block = block, .first = index});
    }
    GCN_PUSH(self->scratch, &self->write_runs, run);
    bool discards = (write->flags & GCN_REG_UNDEF) != 0;
    self->runs.items[run].discards |= discards;
    for (uint32_t piece = write->piece; piece < write->piece + write->count; piece++) {
        self->written_in[piece] = run;
        if (discards)
            self->renewed_in[piece] = run;
    }
}

static void find_runs(repair *self, uint32_t id, const gcn_block *block) {
    self->write_runs.count = 0;
    for (uint32_t index = 0; index < block->num_instrs; index++) {
        const gcn_instr *instr = block->instrs[index];
        for (uint32_t i = 0; i < instr->num_operands; i++) {
            const gcn_operand *operand = &instr->operands[i];
            if (gcn_instr_reads_operand(instr, i) && operand->vreg != GCN_NONE &&
                current_run(self, id, operand->vreg))
                note_read(self, self->run_of[operand->vreg], operand);
        }
        for (uint32_t i = 0; i < instr->num_operands; i++)
            if (gcn_operand_writes(&instr->operands[i]) && instr->operands[i].vreg != GCN_NONE)
                note_write(self, id, index, &instr->operands[i]);
    }
}

static const gcn_instr *draft_with_flags(gcn_arena *arena, const gcn_instr *instr, uint32_t operand,
                                         uint16_t flags) {
    gcn_instr *draft = gcn_arena_copy(arena, instr, 1, sizeof *instr);
    draft->operands =
        gcn_arena_copy(arena, instr->operands, instr->num_operands, sizeof(gcn_operand));
    draft->operands[operand].flags = flags;
    return draft;
}

/* Leaves `undef` on the first write of each run that discards and needs nothing older. */
static gcn_block draft_block(repair *self, uint32_t id) {
    gcn_block block = *gcn_function_block(self->fn, id);
    find_runs(self, id, &block);
    if (!self->write_runs.count)
        return block;
    const gcn_instr **instrs =
        gcn_arena_copy(self->scratch, block.instrs, block.num_instrs, sizeof *instrs);
    const uint32_t *next_run = self->write_runs.items;
    for (uint32_t index = 0; index < block.num_instrs; index++)
        for (uint32_t i = 0; i < instrs[index]->num_operands; i++) {
            const gcn_operand *write = &instrs[index]->operands[i];
            if (!is_partial_write(self->fn, write))
                continue;
            const write_run *run = &self->runs.items[*next_run++];
            bool marked = run->first == index && run->discards && !run->reads_past;
            uint16_t flags = (write->flags & ~GCN_REG_UNDEF) | (marked ? GCN_REG_UNDEF : 0);
            if (flags != write->flags)
                instrs[index] = draft_with_flags(self->scratch, instrs[index], i, flags);
        }
    block.instrs = instrs;
    return block;
}

/* The flags */

/* To LLVM, `killed` and `dead` on a part of a virtual register speak for all of it. */
static bool register_is_live(const live_walk *walk, const gcn_operand *operand) {
    return operand->vreg != GCN_NONE ? live_walk_holds_vreg(walk, operand->vreg)
                                     : live_walk_holds(walk, gcn_operand_span(operand));
}

static bool reads_vreg(const gcn_instr *instr, uint32_t vreg) {
    for (uint32_t i = 0; i < instr->num_operands; i++)
        if (instr->operands[i].vreg == vreg && gcn_operand_reads(&instr->operands[i]))
            return true;
    return false;
}

/* On a write that reads the last of its own register, `undef` is right both ways, and stays. */
static uint16_t flags_after_reads(const repair *self, const gcn_instr *instr,
                                  const gcn_operand *operand) {
    if ((operand->flags & GCN_REG_KILLED) && register_is_live(&self->walk, operand))
        return operand->flags & ~GCN_REG_KILLED;
    if (self->in_bundle || !is_partial_write(self->fn, operand))
        return operand->flags;
    if (register_is_live(&self->walk, operand))
        return operand->flags & ~GCN_REG_UNDEF;
    return reads_vreg(instr, operand->vreg) ? operand->flags : operand->flags | GCN_REG_UNDEF;
}

/* A write to a physical register may matter without a reader, so it never gains `dead`. */
static uint16_t flags_after_writes(const repair *self, const gcn_instr *instr,
                                   const gcn_operand *operand) {
    (void)instr;
    if (!gcn_operand_writes(operand))
        return operand->flags;
    if (live_walk_holds(&self->walk, gcn_operand_span(operand)))
        return operand->flags & ~GCN_REG_DEAD;
    if (!self->in_bundle && operand->vreg != GCN_NONE && !register_is_live(&self->walk, operand))
        return operand->flags | GCN_REG_DEAD;
    return operand->flags;
}

typedef uint16_t flag_rule(const repair *self, const gcn_instr *instr, const gcn_operand *operand);

static inline bool apply_rule(repair *self, flag_rule *rule, const gcn_instr **step,
                              uint32_t count) {
    bool changed = false;
    for (uint32_t n = 0; n < count; n++) {
        gcn_instr *revised = NULL;
        for (uint32_t i = 0; i < step[n]->num_operands; i++) {
            const gcn_operand *operand = &step[n]->operands[i];
            uint16_t flags = operand->count ? rule(self, step[n], operand) : operand->flags;
            if (flags == operand->flags)
                continue;
            if (!revised)
                step[n] = revised = gcn_instr_revise(self->fn, step[n]);
            revised->operands[i].flags = flags;
            changed = true;
        }
    }
    return changed;
}

static void repair_block(repair *self, uint32_t id) {
    const gcn_block *block = gcn_function_block(self->fn, id);
    const gcn_instr **instrs =
        gcn_arena_copy(self->scratch, block->instrs, block->num_instrs, sizeof *instrs);
    bool changed = false;
    for (uint32_t i = 0; i < block->num_instrs;) {
        uint32_t count = live_step_at(block, i).count;
        self->in_bundle = count > 1;
        live_walk_read(&self->walk);
        changed |= apply_rule(self, flags_after_reads, instrs + i, count);
        live_walk_write(&self->walk);
        changed |= apply_rule(self, flags_after_writes, instrs + i, count);
        i += count;
    }
    if (changed)
        gcn_block_set_instrs(self->fn, id, instrs, block->num_instrs);
}

static void begin_repair(repair *self, gcn_function *fn) {
    gcn_arena *scratch = gcn_arena_create(fn->private);
    *self = (repair){.fn = fn,
                     .scratch = scratch,
                     .run_of = GCN_NEW(scratch, uint32_t, gcn_function_num_vregs(fn)),
                     .written_in = GCN_NEW(scratch, uint32_t, gcn_function_num_pieces(fn)),
                     .renewed_in = GCN_NEW(scratch, uint32_t, gcn_function_num_pieces(fn))};
    GCN_PUSH(scratch, &self->runs, (write_run){.block = GCN_NONE});
    live_walk_init(&self->walk, fn, NULL, scratch);
}

static void walk_draft(repair *self, uint32_t id, const gcn_block *draft,
                       const gcn_liveness *liveness) {
    live_walk_enter(&self->walk, draft, liveness->live_in[id], liveness->live_out[id]);
    repair_block(self, id);
    live_walk_leave(&self->walk, liveness->live_out[id]);
}

void gcn_repair_flags(gcn_function *fn) {
    const uint32_t num_blocks = gcn_function_num_blocks(fn);
    repair self;
    begin_repair(&self, fn);
    gcn_block *drafts = GCN_NEW(self.scratch, gcn_block, num_blocks);
    for (uint32_t id = 0; id < num_blocks; id++)
        drafts[id] = draft_block(&self, id);
    const gcn_liveness *liveness = liveness_solve(fn, drafts, self.scratch);
    for (uint32_t id = 0; id < num_blocks; id++)
        walk_draft(&self, id, &drafts[id], liveness);
    gcn_arena_free(self.scratch);
}

/* A partial write in any block needs `undef` once the writes before it have gone. */
void gcn_repair_flags_locally(gcn_function *fn, const gcn_liveness *earlier,
                              const bool *has_changed) {
    repair self;
    begin_repair(&self, fn);
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block draft = draft_block(&self, id);
        if (has_changed[id] || self.write_runs.count)
            walk_draft(&self, id, &draft, earlier);
    }
    gcn_arena_free(self.scratch);
}
