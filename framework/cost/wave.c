/* Runs the clock through a function's blocks, with the waits that the code has or LLVM will add. */
#include "cost/wave.h"

#include "target/processor.h"

#include <gcnpipe/clock.h>
#include <gcnpipe/cost.h>
#include <gcnpipe/pass.h>

struct model_wave {
    const gcn_function *fn;
    gcn_arena *arena;
    uint32_t scratch_cycles;
    bool waits_are_explicit;
    const gcn_opcode *waitcnt, *nop, *branch, *copy, *fence;
    gcn_clock clock;
    GCN_VECTOR(gcn_arrival) requests[GCN_COUNTERS];
    gcn_arrival *pieces; /* what each register still waits for */
};

model_wave *wave_create(const gcn_function *fn, gcn_arena *arena, uint32_t scratch_cycles) {
    const gcn_target *target = gcn_function_target(fn);
    model_wave *wave = GCN_NEW(arena, model_wave, 1);
    *wave = (model_wave){.fn = fn,
                         .arena = arena,
                         .scratch_cycles = scratch_cycles,
                         .clock.issue_cycles = target->issue_cycles,
                         .waits_are_explicit = gcn_function_state(fn) & GCN_STATE_FINAL,
                         .waitcnt = gcn_opcode_find(target, "S_WAITCNT"),
                         .nop = gcn_opcode_find(target, "S_NOP"),
                         .branch = gcn_opcode_find(target, "S_BRANCH"),
                         .copy = gcn_opcode_find(target, "COPY"),
                         .fence = gcn_opcode_find(target, "ATOMIC_FENCE"),
                         .pieces = GCN_NEW(arena, gcn_arrival, gcn_function_num_pieces(fn))};
    return wave;
}

static void leave_in_flight(model_wave *wave, gcn_counter_kind kind, uint32_t allowed) {
    const uint32_t issued = wave->requests[kind].count;
    if (issued > allowed)
        gcn_clock_await(&wave->clock, wave->requests[kind].items[issued - allowed - 1]);
}

/* The bits of `word` under `mask`, packed together. */
static uint32_t extract_bits(uint32_t word, uint32_t mask) {
    uint32_t packed = 0;
    for (uint32_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
        packed |= word & mask & -mask ? bit : 0;
    return packed;
}

static void wait_as_encoded(model_wave *wave, uint32_t word) {
    const processor *cpu = processor_of(gcn_function_target(wave->fn));
    const uint32_t masks[] = {[GCN_VMCNT] = cpu->vmcnt_bits, [GCN_LGKMCNT] = cpu->lgkmcnt_bits};
    for (gcn_counter_kind kind = 0; kind < GCN_COUNTERS; kind++)
        if ((word & masks[kind]) != masks[kind])
            leave_in_flight(wave, kind, extract_bits(word, masks[kind]));
}

static void issue(model_wave *wave, const gcn_instr *instr, gcn_pipe pipe, uint32_t cycles,
                  block_time *time) {
    const gcn_operand *operands = instr->operands, *end = operands + instr->num_operands;
    for (const gcn_operand *used = operands; used < end; used++)
        for (uint32_t piece = 0; piece < used->count; piece++)
            gcn_clock_await(&wave->clock, wave->pieces[used->piece + piece]);
    const gcn_arrival arrival = gcn_clock_issue(&wave->clock, pipe, cycles, instr->opcode->latency);
    time->busy[pipe] += cycles;
    if (arrival.request)
        GCN_PUSH(wave->arena, &wave->requests[arrival.counter], arrival);
    if (!arrival.cycle || (arrival.request && wave->waits_are_explicit))
        return;
    for (const gcn_operand *result = operands; result < end && gcn_operand_writes(result); result++)
        for (uint32_t piece = 0; piece < result->count; piece++)
            wave->pieces[result->piece + piece] = arrival;
}

static bool is_scalar(const model_wave *wave, const gcn_operand *operand) {
    if (operand->vreg != GCN_NONE) {
        const gcn_class *reg_class = gcn_function_vreg(wave->fn, operand->vreg)->reg_class;
        return reg_class && reg_class->banks & GCN_BANK_BIT(GCN_SGPR);
    }
    gcn_bank bank = gcn_unit_bank(gcn_function_target(wave->fn), operand->piece);
    return bank == GCN_SGPR || bank == GCN_SPECIAL;
}

/* A copy becomes a move per vector piece, or per two scalar ones. */
static void run_copy(model_wave *wave, const gcn_instr *instr, block_time *time) {
    const gcn_operand *result = &instr->operands[0];
    const bool scalar = is_scalar(wave, result);
    const uint32_t moves = scalar ? (result->count + 1U) / 2 : result->count;
    issue(wave, instr, scalar ? GCN_PIPE_SALU : GCN_PIPE_VALU, moves * wave->clock.issue_cycles,
          time);
}

static uint32_t immediate_of(const gcn_instr *instr) {
    bool given = instr->num_operands && instr->operands[0].kind == GCN_OPERAND_IMM;
    return given ? (uint32_t)instr->operands[0].imm & UINT16_MAX : 0;
}

static void run_instr(model_wave *wave, const gcn_instr *instr, block_time *time) {
    const gcn_opcode *opcode = instr->opcode;
    const uint32_t in_assembly = gcn_assembly_valu_instrs(instr);
    if (!wave->waits_are_explicit && (opcode == wave->fence || opcode->flags & GCN_OP_CALL))
        wait_as_encoded(wave, 0);
    if (opcode == wave->waitcnt) {
        wait_as_encoded(wave, immediate_of(instr));
    } else if (opcode == wave->nop) {
        wave->clock.now += (int64_t)wave->clock.issue_cycles * (immediate_of(instr) + 1);
    } else if (opcode == wave->copy && instr->num_operands) {
        run_copy(wave, instr, time);
    } else if (in_assembly) {
        issue(wave, instr, GCN_PIPE_VALU, in_assembly * wave->clock.issue_cycles, time);
    } else if (opcode->pipe != GCN_PIPE_NONE) {
        const uint32_t dwords = gcn_scratch_dwords(instr);
        time->scratch_dwords += dwords;
        issue(wave, instr, opcode->pipe, dwords ? dwords * wave->scratch_cycles : opcode->busy,
              time);
    }
}

/* LLVM deletes a branch to the next block. */
static bool falls_through(const model_wave *wave, const gcn_instr *instr, uint32_t block) {
    return instr->opcode == wave->branch && !wave->waits_are_explicit && instr->num_operands &&
           instr->operands[0].kind == GCN_OPERAND_BLOCK && instr->operands[0].block == block + 1;
}

block_time wave_run_block(model_wave *wave, uint32_t block) {
    const gcn_block *code = gcn_function_block(wave->fn, block);
    const int64_t start = wave->clock.now;
    block_time time = {0};
    for (uint32_t i = 0; i < code->num_instrs; i++)
        if (!falls_through(wave, code->instrs[i], block))
            run_instr(wave, code->instrs[i], &time);
    time.elapsed = (uint64_t)(wave->clock.now - start);
    return time;
}
