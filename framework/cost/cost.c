/* The cost model: one wave's time through each block, weighted by frequency, then overlapped with
 * the other waves of its execution unit. */
#include "analysis/live_walk.h"
#include "cost/wave.h"
#include "target/arithmetic.h"

#include <gcnpipe/cost.h>
#include <gcnpipe/info.h>
#include <gcnpipe/pass.h>

#include <math.h>

/* Bounds the second trips through loops, so that the model stays linear in any nest. */
enum { REPEATS_PER_BLOCK = 16 };

/* Reloads come in batches of about this many, each of which exposes the memory's latency once. */
enum { RELOADS_PER_WAIT = 8 };

/* The first block in the layout that `block` branches back to, or GCN_NONE. */
static uint32_t backward_target(const gcn_function *fn, uint32_t block) {
    const gcn_block *code = gcn_function_block(fn, block);
    uint32_t target = GCN_NONE;
    for (uint32_t i = 0; i < code->num_successors; i++)
        if (code->successors[i].block <= block && code->successors[i].block < target)
            target = code->successors[i].block;
    return target;
}

/* A loop is timed on its second trip, which meets what the first one left in flight. */
static block_time *time_blocks(gcn_function *fn, gcn_arena *scratch, uint32_t scratch_cycles) {
    const gcn_loops *loops = gcn_loops_of(fn);
    model_wave *wave = wave_create(fn, scratch, scratch_cycles);
    block_time *times = GCN_NEW(scratch, block_time, gcn_function_num_blocks(fn));
    uint8_t *repeats = GCN_NEW(scratch, uint8_t, gcn_function_num_blocks(fn));
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
        times[block] = wave_run_block(wave, block);
        uint32_t again =
            loops->innermost[block] == GCN_NONE ? GCN_NONE : backward_target(fn, block);
        for (; again <= block && repeats[again] < REPEATS_PER_BLOCK; repeats[again++]++)
            times[again] = wave_run_block(wave, again);
    }
    return times;
}

/* The dwords that go to memory: free AGPRs take the first. */
static uint32_t spills_at(const gcn_budget *budget, const gcn_pressure *pressure) {
    return surplus(gcn_pressure_excess(budget, pressure),
                   surplus(gcn_spare_agprs(budget), pressure->pieces[GCN_AGPR]));
}

static uint32_t expected_spills(gcn_function *fn) {
    if (gcn_function_state(fn) & GCN_STATE_VGPRS_ASSIGNED)
        return 0;
    return spills_at(gcn_budget_of(fn), &gcn_pressures_of(fn)->peak);
}

static void add_spills(block_time *time, uint64_t dwords, uint32_t scratch_cycles,
                       uint32_t latency) {
    const uint64_t traffic = 2 * dwords * scratch_cycles;
    time->scratch_dwords += 2 * dwords;
    time->busy[GCN_PIPE_VMEM] += traffic;
    time->elapsed += traffic + dwords * latency / RELOADS_PER_WAIT;
}

/* The live VGPRs that pass through a block unused. `seen` has, per piece, the last block to name
 * it, plus one. */
static uint32_t passing_vgprs(gcn_function *fn, uint32_t block, uint32_t *seen) {
    const gcn_block *code = gcn_function_block(fn, block);
    for (uint32_t i = 0; i < code->num_instrs; i++) {
        const gcn_instr *instr = code->instrs[i];
        for (uint32_t k = 0; k < instr->num_operands && !(instr->opcode->flags & GCN_OP_DEBUG);
             k++) {
            const gcn_operand *named = &instr->operands[k];
            if (named->count && named->vreg != GCN_NONE &&
                pressure_bank(gcn_function_vreg(fn, named->vreg)) == GCN_VGPR)
                for (uint32_t piece = 0; piece < named->count; piece++)
                    seen[named->piece + piece] = block + 1;
        }
    }
    const gcn_ids live = gcn_liveness_of(fn)->live_in[block];
    uint32_t used = 0;
    for (uint32_t i = 0; i < live.count; i++)
        used += seen[live.items[i]] == block + 1;
    return surplus(gcn_pressures_of(fn)->before[block]->pieces[GCN_VGPR], used);
}

/* Before allocation, each register over the budget stands for a store and a reload. As far as
 * values only pass through a block they can be spilled around it, and count once for the whole
 * function. */
static void add_expected_spills(gcn_function *fn, block_time *times, uint32_t scratch_cycles,
                                gcn_arena *scratch) {
    const gcn_budget *budget = gcn_budget_of(fn);
    const gcn_opcode *reload = gcn_spill_opcode(budget->target, GCN_BANK_BIT(GCN_VGPR), 1, true);
    const uint32_t latency = reload ? reload->latency : 0;
    uint32_t *seen = GCN_NEW(scratch, uint32_t, gcn_function_num_pieces(fn)), most_passing = 0;
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
        const uint32_t excess = spills_at(budget, &gcn_pressures_of(fn)->of_block[block]);
        const uint32_t passing = excess ? smaller(excess, passing_vgprs(fn, block, seen)) : 0;
        add_spills(&times[block], excess - passing, scratch_cycles, latency);
        most_passing = larger(most_passing, passing);
    }
    add_spills(&times[0], most_passing, scratch_cycles, latency);
}

static uint32_t resident_waves(gcn_function *fn, uint32_t waves) {
    const gcn_demand demand = {.lds = gcn_budget_of(fn)->lds,
                               .workgroup = gcn_budget_of(fn)->workgroup};
    return gcn_resident_waves(gcn_function_target(fn), &demand, waves);
}

/* LDS that comes at launch may leave room for a single work-group. */
static uint32_t sure_waves(gcn_function *fn) {
    const gcn_budget *budget = gcn_budget_of(fn);
    uint32_t waves = gcn_usage_of(fn)->occupancy.waves.max;
    return budget->lds_at_launch && budget->waves.min < waves ? budget->waves.min : waves;
}

static gcn_cost *add_up(gcn_function *fn, gcn_arena *arena, const block_time *times,
                        const double *frequency, uint32_t waves, uint32_t scratch_cycles) {
    gcn_cost *cost = GCN_NEW(arena, gcn_cost, 1);
    double *in_block = GCN_NEW(arena, double, gcn_function_num_blocks(fn));
    for (uint32_t block = 0; block < gcn_function_num_blocks(fn); block++) {
        in_block[block] = frequency[block] * (double)times[block].elapsed;
        cost->elapsed += in_block[block];
        cost->scratch_dwords += frequency[block] * (double)times[block].scratch_dwords;
        for (uint32_t pipe = 0; pipe < GCN_PIPE_COUNT; pipe++)
            cost->busy[pipe] += frequency[block] * (double)times[block].busy[pipe];
    }
    cost->elapsed_in_block = in_block;
    cost->scratch_cycles = cost->scratch_dwords * scratch_cycles;
    cost->waves = waves;
    cost->cycles = gcn_cost_cycles(cost, waves);
    cost->by_depth = cost->by_guess = cost;
    return cost;
}

typedef struct function_cost {
    gcn_cost whole;
    const gcn_cost *as_written; /* without the spills that are only expected */
} function_cost;

static const void *compute_cost(gcn_function *fn, gcn_arena *arena) {
    gcn_arena *scratch = gcn_arena_create(arena);
    const uint32_t waves = resident_waves(fn, sure_waves(fn)), spills = expected_spills(fn);
    const uint32_t price = gcn_scratch_cycles(fn, waves, spills);
    const gcn_loops *loops = gcn_loops_of(fn);
    block_time *times = time_blocks(fn, scratch, price);
    function_cost *cost = GCN_NEW(arena, function_cost, 1);
    cost->as_written = add_up(fn, arena, times, loops->frequency, waves, price);
    if (spills)
        add_expected_spills(fn, times, price, scratch);
    cost->whole = *add_up(fn, arena, times, loops->frequency, waves, price);
    cost->whole.by_depth = add_up(fn, arena, times, loops->frequency_by_depth, waves, price);
    cost->whole.by_guess = add_up(fn, arena, times, loops->frequency_by_guess, waves, price);
    gcn_arena_free(scratch);
    return cost;
}

static bool same_cost(const gcn_function *fn, const void *a, const void *b) {
    (void)fn;
    const gcn_cost *first = a;
    const gcn_cost *second = b;
    return first->cycles == second->cycles && first->elapsed == second->elapsed;
}

const gcn_cost *gcn_cost_of(gcn_function *fn) {
    static const gcn_analysis analysis = {sizeof analysis, 0, "cost", compute_cost, same_cost};
    return gcn_analysis_get(fn, &analysis);
}

double gcn_cost_cycles(const gcn_cost *cost, uint32_t waves) {
    double busiest = 0;
    for (uint32_t pipe = 0; pipe < GCN_PIPE_COUNT; pipe++)
        busiest = fmax(busiest, cost->busy[pipe]);
    return gcn_cost_at_waves(cost->elapsed, busiest, waves);
}

double gcn_cost_with(gcn_function *fn, const gcn_cost_change *change, uint32_t waves) {
    gcn_cost changed = *((const function_cost *)gcn_cost_of(fn))->as_written;
    const double dwords = changed.scratch_dwords + change->scratch_dwords;
    waves = resident_waves(fn, waves);
    const uint32_t price = dwords ? gcn_scratch_cycles(fn, waves, change->frame_dwords) : 0;
    const double more_traffic = dwords * price - changed.scratch_cycles;
    changed.busy[GCN_PIPE_VMEM] += more_traffic;
    changed.elapsed += more_traffic + change->waiting;
    for (uint32_t pipe = 0; pipe < GCN_PIPE_COUNT; pipe++) {
        changed.busy[pipe] += change->busy[pipe];
        changed.elapsed += change->busy[pipe];
    }
    return gcn_cost_cycles(&changed, waves);
}

/* The machine-repairman queue: waves take turns on the busiest pipe and overlap freely elsewhere.
 * The share of time that the pipe idles follows Erlang's loss recurrence. */
double gcn_cost_at_waves(double elapsed, double busiest, uint32_t waves) {
    if (busiest <= 0)
        return elapsed / fmax(1, waves);
    double load = fmax(0, elapsed - busiest) / busiest;
    double idle = load / (1 + load);
    for (uint32_t present = 2; present <= waves; present++)
        idle = load * idle / (present + load * idle);
    return busiest / (1 - idle);
}
