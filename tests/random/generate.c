/* The control flow of a random function, in the forms that llc gives it, and the file around it. */
#include "random/generate.h"

#include "random/author.h"

#include <string.h>

enum { DEEPEST = 3 };

static void write_statements(author *self, uint32_t count, uint32_t depth);

static void begin_block(author *self, uint32_t number) {
    text_format(&self->body, "  bb.%u:\n", number);
}

/* Goes to `taken` if `opcode` says so, and otherwise on to a new block. */
static void branch(author *self, const char *opcode, uint32_t taken) {
    uint32_t next = self->next_block++;
    emit(self, "%s %%bb.%u, implicit %s", opcode, taken, strstr(opcode, "SCC") ? "$scc" : "$exec");
    if (roll(self, 2))
        emit(self, "S_BRANCH %%bb.%u", next);
    begin_block(self, next);
}

/* With so few values, a register is often given the one that it holds. */
static void set_constant(author *self, const char *reg) {
    emit(self, "%s = V_MOV_B32_e32 %u, implicit $exec", reg, roll(self, 2));
}

/* One arm of a branch. Its variables end with it, but it may leave a value in `joined`. */
static void write_arm(author *self, uint32_t count, uint32_t depth, const char *joined) {
    uint32_t outer[] = {self->in_scope[SCALAR].count, self->in_scope[VECTOR].count};
    write_statements(self, count, depth + 1);
    if (roll(self, 2))
        write_load(self, false);
    if (joined && roll(self, 2))
        emit(self, "%s = COPY %s", joined, input(self, VECTOR, 1));
    else if (joined)
        set_constant(self, joined);
    if (roll(self, 2))
        publish(self, outer);
    self->in_scope[SCALAR].count = outer[SCALAR];
    self->in_scope[VECTOR].count = outer[VECTOR];
}

static void adopt_joined(author *self, const char *joined) {
    if (joined)
        emit(self, "%s = COPY %s", result(self, VECTOR, 1), joined);
}

static void uniform_branch(author *self, uint32_t count, uint32_t depth) {
    uint32_t other = self->next_block++, join = self->next_block++;
    const char *joined = roll(self, 2) ? temporary(self, VECTOR, 1) : NULL;
    emit(self, "S_CMP_EQ_U32 %s, 0, implicit-def $scc", input(self, SCALAR, 1));
    branch(self, "S_CBRANCH_SCC1", joined ? other : join);
    write_arm(self, joined ? count / 2 : count, depth, joined);
    if (joined) {
        emit(self, "S_BRANCH %%bb.%u", join);
        begin_block(self, other);
        write_arm(self, count / 2, depth, joined);
    }
    begin_block(self, join);
    adopt_joined(self, joined);
}

static void uniform_loop(author *self, uint32_t count, uint32_t depth) {
    uint32_t header = self->next_block++;
    const char *counter = temporary(self, SCALAR, 1);
    emit(self, "%s = COPY %s", counter, input(self, SCALAR, 1));
    begin_block(self, header);
    write_statements(self, count, depth + 1);
    emit(self, "%s = S_ADD_I32 %s, -1, implicit-def dead $scc", counter, counter);
    emit(self, "S_CMP_LG_U32 %s, 0, implicit-def $scc", counter);
    branch(self, "S_CBRANCH_SCC1", header);
}

static const char *lane_condition(author *self, const char *value) {
    const char *condition = temporary(self, SCALAR, 2);
    emit(self, "%s = V_CMP_EQ_U32_e64 0, %s, implicit $exec", condition, value);
    return condition;
}

static const char *combine(author *self, const char *opcode, const char *a, const char *b) {
    const char *mask = temporary(self, SCALAR, 2);
    emit(self, "%s = %s %s, %s, implicit-def dead $scc", mask, opcode, a, b);
    return mask;
}

static void wake(author *self, const char *waiting) {
    emit(self, "$exec = S_OR_B64 $exec, %s, implicit-def $scc", waiting);
}

/* Swaps the active lanes for the waiting ones, and returns those that wait now. */
static const char *swap_lanes(author *self, const char *waiting) {
    const char *saved = temporary(self, SCALAR, 2);
    emit(self, "%s = S_OR_SAVEEXEC_B64 %s, implicit-def $exec, implicit-def $scc, implicit $exec",
         saved, waiting);
    const char *done = roll(self, 2) ? saved : combine(self, "S_AND_B64", "$exec", saved);
    emit(self, "$exec = S_XOR_B64_term $exec, %s, implicit-def $scc", done);
    return done;
}

static void divergent_branch(author *self, uint32_t count, uint32_t depth) {
    uint32_t flow = self->next_block++, join = self->next_block++;
    const char *joined = roll(self, 2) ? temporary(self, VECTOR, 1) : NULL;
    const char *condition = lane_condition(self, input(self, VECTOR, 1));
    const char *waiting = temporary(self, SCALAR, 2);
    if (joined && roll(self, 2))
        emit(self, "%s = IMPLICIT_DEF", joined);
    else if (joined)
        set_constant(self, joined);
    emit(self, "%s = COPY $exec, implicit-def $exec", waiting);
    const char *taken = combine(self, "S_AND_B64", waiting, condition);
    if (joined || roll(self, 2))
        waiting = combine(self, "S_XOR_B64", taken, waiting);
    emit(self, "$exec = S_MOV_B64_term %s", taken);
    branch(self, "S_CBRANCH_EXECZ", joined ? flow : join);
    self->divergence++;
    write_arm(self, joined ? count / 2 : count, depth, joined);
    if (joined) {
        begin_block(self, flow);
        waiting = swap_lanes(self, waiting);
        branch(self, "S_CBRANCH_EXECZ", join);
        write_arm(self, count / 2, depth, joined);
    }
    self->divergence--;
    begin_block(self, join);
    wake(self, waiting);
    adopt_joined(self, joined);
}

static void divergent_loop(author *self, uint32_t count, uint32_t depth) {
    uint32_t header = self->next_block++;
    const char *counter = temporary(self, VECTOR, 1), *left = temporary(self, SCALAR, 2);
    emit(self, "%s = COPY %s", counter, input(self, VECTOR, 1));
    emit(self, "%s = S_MOV_B64 0", left);
    begin_block(self, header);
    self->divergence++;
    write_statements(self, count, depth + 1);
    self->divergence--;
    emit(self, "%s = V_ADD_U32_e32 -1, %s, implicit $exec", counter, counter);
    emit(self, "%s = S_OR_B64 %s, %s, implicit-def $scc", left, lane_condition(self, counter),
         left);
    emit(self, "$exec = S_ANDN2_B64_term $exec, %s, implicit-def $scc", left);
    branch(self, "S_CBRANCH_EXECNZ", header);
    wake(self, left);
}

static void write_statements(author *self, uint32_t count, uint32_t depth) {
    static void (*const compounds[])(author *, uint32_t, uint32_t) = {
        uniform_branch, uniform_loop, divergent_branch, divergent_branch, divergent_loop};
    while (count--) {
        if (depth == DEEPEST || roll(self, 7)) {
            write_operation(self);
            continue;
        }
        uint32_t inner = roll(self, count / 2 + 1);
        count -= inner;
        if (roll(self, 2))
            write_load(self, true);
        compounds[roll(self, GCN_COUNT_OF(compounds))](self, inner, depth);
    }
}

static void write_body(author *self, uint32_t statements, bool is_kernel) {
    begin_block(self, self->next_block++);
    emit(self, "liveins: $vgpr0, $vgpr1, $sgpr4_sgpr5");
    emit(self, "%s = COPY $vgpr1", new_variable(self, VECTOR, 1));
    emit(self, "%s = COPY $vgpr0", new_variable(self, VECTOR, 1));
    emit(self, "%s = COPY $sgpr4_sgpr5", new_variable(self, SCALAR, 2));
    if (is_kernel) {
        self->arguments = temporary(self, SCALAR, 2);
        emit(self, "%s = COPY $sgpr4_sgpr5", self->arguments);
    }
    write_statements(self, statements, 0);
    publish(self, (uint32_t[]){0, 0});
    if (!is_kernel)
        emit(self, "$vgpr0 = COPY %s", input(self, VECTOR, 1));
    emit(self, is_kernel ? "S_ENDPGM 0" : "SI_RETURN implicit $vgpr0");
}

/* Budgets */

static uint32_t slack(author *self, budget_kind budget) {
    enum { SLACK_FOR_LLC = 20, AMPLE = 64 };
    static const uint32_t choices[] = {0, 0, 1, 2, 4, 8, 16, 64};
    if (budget == BUDGET_AMPLE)
        return AMPLE;
    return choices[roll(self, GCN_COUNT_OF(choices))] + (budget == BUDGET_FOR_LLC) * SLACK_FOR_LLC;
}

/* Spilled SGPRs and whole-wave code take VGPRs of their own, which must survive calls. */
static uint32_t least_vgprs(const author *self) {
    enum { FIRST_CALLEE_SAVED = 40, CALLEE_SAVED_SGPRS = 72, LANES = 64 };
    uint32_t lane_registers = (self->scalar_pieces + CALLEE_SAVED_SGPRS + LANES - 1) / LANES;
    return (self->calls ? FIRST_CALLEE_SAVED : self->needed[VECTOR]) + lane_registers +
           2 * self->runs_whole_wave;
}

/* The attribute counts the extras too. The scratch descriptor is in s0 to s3. */
static uint32_t least_sgprs(const author *self, bool is_kernel) {
    enum { EXTRAS = 6, DESCRIPTOR = 4, CONVENTION = 36 };
    return EXTRAS + (self->calls || !is_kernel ? CONVENTION : DESCRIPTOR + self->needed[SCALAR]);
}

const char *random_cpu(uint32_t seed) {
    static const char *const cpus[] = {"gfx900", "gfx906", "gfx90a"};
    return cpus[seed % GCN_COUNT_OF(cpus)];
}

static const char file_format[] =
    "--- |\n"
    "  define %svoid @random%u() #0 { ret void }\n"
    "  attributes #0 = { \"target-cpu\"=\"%s\" \"amdgpu-flat-work-group-size\"=\"1,256\" "
    "\"amdgpu-num-vgpr\"=\"%u\" \"amdgpu-num-sgpr\"=\"%u\" }\n"
    "...\n"
    "---\n"
    "name: random%u\n"
    "tracksRegLiveness: true\n"
    "registers:\n%s"
    "frameInfo: { hasCalls: %s, adjustsStack: %s }\n"
    "machineFunctionInfo:\n"
    "  isEntryFunction: %s\n"
    "  scratchRSrcReg: $sgpr0_sgpr1_sgpr2_sgpr3\n"
    "  stackPtrOffsetReg: $sgpr32\n"
    "  frameOffsetReg: $sgpr33\n"
    "%s%s"
    "body: |\n%s"
    "...\n";

const char *random_mir(gcn_arena *arena, uint32_t seed, budget_kind budget) {
    static const uint32_t sizes[] = {4, 8, 16, 16, 32, 32, 64, 96};
    author self = {.arena = arena,
                   .random = seed * UINT64_C(0x9e3779b97f4a7c15),
                   .registers.arena = arena,
                   .body.arena = arena,
                   .has_matrix_cores = strcmp(random_cpu(seed), "gfx90a") == 0,
                   .needed = {[SCALAR] = 6, [VECTOR] = 6}};
    bool is_kernel = roll(&self, 3);
    self.may_call = !roll(&self, 4);
    self.may_run_whole_wave = !roll(&self, 3);
    self.widest = 2U << roll(&self, 4);
    write_body(&self, sizes[roll(&self, GCN_COUNT_OF(sizes))], is_kernel);

    uint32_t vgprs = least_vgprs(&self) + slack(&self, budget);
    uint32_t sgprs = least_sgprs(&self, is_kernel) + slack(&self, budget);
    const char *calls = self.calls ? "true" : "false";
    return gcn_arena_format(
        arena, file_format, is_kernel ? "amdgpu_kernel " : "", seed, random_cpu(seed), vgprs, sgprs,
        seed, text_string(&self.registers), calls, calls, is_kernel ? "true" : "false",
        is_kernel ? "  argumentInfo: { kernargSegmentPtr: { reg: $sgpr4_sgpr5 } }\n" : "",
        budget == BUDGET_FOR_LLC ? "  sgprForEXECCopy: $sgpr100_sgpr101\n" : "",
        text_string(&self.body));
}
