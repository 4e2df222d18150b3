/* The straight-line code of a random function. */
#include "random/author.h"

#define EXEC "implicit $exec"
#define FLOAT "implicit $mode, implicit $exec"
#define DEAD_SCC "implicit-def dead $scc"

/* Raises the least budget, which starts at what plain arithmetic takes. */
static void need(author *self, bank kind, uint32_t registers) {
    if (registers > self->needed[kind])
        self->needed[kind] = registers;
}

static uint32_t some_width(author *self, uint32_t most) {
    static const uint32_t widths[] = {1, 1, 2, 2, 3, 4, 4, 8, 16};
    for (;;) {
        uint32_t width = widths[roll(self, GCN_COUNT_OF(widths))];
        if (width <= most && width <= self->widest)
            return width;
    }
}

static uint32_t some_scalar_width(author *self, uint32_t most) {
    uint32_t width = some_width(self, most);
    return width == 3 ? 2 : width;
}

/* Arithmetic */

static void constant(author *self) {
    uint32_t value = roll(self, 2) ? roll(self, 8) : roll(self, 100000), way = roll(self, 4);
    if (way == 0)
        emit(self, "%s = S_MOV_B32 %u", result(self, SCALAR, 1), value);
    else if (way == 1)
        emit(self, "%s = S_MOV_B64_IMM_PSEUDO %u", result(self, SCALAR, 2), value);
    else
        emit(self, "%s = V_MOV_B32_e32 %u, " EXEC, result(self, VECTOR, 1), value);
}

static void vector_arithmetic(author *self) {
    const char *a = input(self, roll(self, 3) ? VECTOR : SCALAR, 1);
    const char *b = input(self, VECTOR, 1);
    const char *c = input(self, VECTOR, 1);
    uint32_t way = roll(self, 5);
    if (way == 0)
        emit(self, "%s = nofpexcept V_MAC_F32_e32 %s, %s, %s, " FLOAT, c, a, b, c);
    else if (way == 1)
        emit(self, "%s = %sV_FMA_F32_e64 0, %s, 0, %s, 0, %s, 0, 0, " FLOAT,
             result(self, VECTOR, 1), b == c ? "" : "nofpexcept ", a, b, c);
    else
        emit(self, "%s = %s %s, %s, " EXEC, result(self, VECTOR, 1),
             way == 2 ? "V_XOR_B32_e32" : "V_ADD_U32_e32", a, b);
}

static void wide_arithmetic(author *self) {
    const char *a = input(self, roll(self, 3) ? VECTOR : SCALAR, 2);
    const char *b = input(self, VECTOR, 2);
    emit(self, "%s = nofpexcept V_ADD_F64_e64 0, %s, 0, %s, 0, 0, " FLOAT, result(self, VECTOR, 2),
         a, b);
}

static void vector_carry(author *self) {
    const char *a = input(self, VECTOR, 1);
    const char *b = input(self, VECTOR, 1);
    const char *carry = temporary(self, SCALAR, 2), *unused = temporary(self, SCALAR, 2);
    const char *sum = new_variable(self, VECTOR, 2);
    emit(self, "undef %s.sub0, %s = V_ADD_CO_U32_e64 %s, %s, 0, " EXEC, sum, carry, a, b);
    emit(self, "%s.sub1, dead %s = V_ADDC_U32_e64 0, %s, %s, 0, " EXEC, sum, unused, b, carry);
}

static void selection(author *self) {
    const char *a = input(self, VECTOR, 1);
    const char *b = input(self, VECTOR, 1);
    const char *mask = input(self, SCALAR, 2);
    uint32_t way = roll(self, 3);
    if (way == 0) {
        emit(self, "V_CMP_LT_U32_e32 %s, %s, implicit-def $vcc, " EXEC, a, b);
        emit(self, "%s = V_CNDMASK_B32_e32 %s, %s, implicit $vcc, " EXEC, result(self, VECTOR, 1),
             b, a);
        return;
    }
    if (way == 1)
        emit(self, "%s = V_CMP_GT_U32_e64 %s, %s, " EXEC, mask = result(self, SCALAR, 2), a, b);
    emit(self, "%s = V_CNDMASK_B32_e64 0, %s, 0, %s, %s, " EXEC, result(self, VECTOR, 1), a, b,
         mask);
}

static void scalar_arithmetic(author *self) {
    const char *a = input(self, SCALAR, 1);
    const char *b = input(self, SCALAR, 1);
    uint32_t way = roll(self, 3);
    if (way == 0) {
        emit(self, "%s = S_AND_B32 %s, %s, " DEAD_SCC, result(self, SCALAR, 1), a, b);
    } else if (way == 1) {
        emit(self, "S_CMP_LT_U32 %s, %s, implicit-def $scc", a, b);
        emit(self, "%s = S_CSELECT_B32 %s, %s, implicit $scc", result(self, SCALAR, 1), a, b);
    } else {
        const char *sum = new_variable(self, SCALAR, 2);
        emit(self, "undef %s.sub0 = S_ADD_U32 %s, %s, implicit-def $scc", sum, a, b);
        emit(self, "%s.sub1 = S_ADDC_U32 %s, 0, " DEAD_SCC ", implicit $scc", sum, b);
    }
}

/* Tuples and copies */

static void tuple(author *self) {
    if (roll(self, 3))
        build_tuple(self, VECTOR, some_width(self, 8));
    else
        build_tuple(self, SCALAR, some_scalar_width(self, 8));
}

static void copy(author *self) {
    bank from = roll(self, 3) ? VECTOR : SCALAR, to = roll(self, 2) ? VECTOR : from;
    uint32_t width = from == VECTOR ? some_width(self, 4) : some_scalar_width(self, 4);
    const char *source = input(self, from, width);
    need(self, from, 2 * width);
    need(self, to, 2 * width);
    if (to == VECTOR && width == 1 && self->has_matrix_cores) {
        const char *detour = temporary_of_class(self, roll(self, 2) ? "av_32" : "agpr_32");
        emit(self, "%s = COPY %s", detour, source);
        source = detour;
    }
    emit(self, "%s = COPY %s", result(self, to, width), source);
}

/* Memory */

static const char *const suffixes[] = {
    [1] = "", [2] = "X2", [3] = "X3", [4] = "X4", [8] = "X8", [16] = "X16"};

static void store_global(author *self, const char *data, uint32_t width) {
    const char *address = input(self, VECTOR, 2);
    emit(self, "GLOBAL_STORE_DWORD%s %s, %s, %u, 0, " EXEC " :: (store (s%u), addrspace 1)",
         suffixes[width], address, data, 4 * roll(self, 4), 32 * width);
}

static void global_access(author *self) {
    uint32_t width = some_width(self, 4), offset = 4 * roll(self, 4);
    if (!roll(self, 3)) {
        store_global(self, input(self, VECTOR, width), width);
        return;
    }
    const char *address = input(self, VECTOR, 2);
    emit(self, "%s = GLOBAL_LOAD_DWORD%s %s, %u, 0, " EXEC " :: (load (s%u), addrspace 1)",
         result(self, VECTOR, width), suffixes[width], address, offset, 32 * width);
}

static void local_access(author *self) {
    const char *address = input(self, VECTOR, 1);
    const char *data = input(self, VECTOR, 1);
    for (uint32_t i = 1 + roll(self, 3); i-- > 0;) {
        uint32_t offset = 4 * roll(self, 4), way = roll(self, 5);
        if (way == 0)
            emit(self, "S_BARRIER");
        else if (way < 3)
            emit(self, "DS_WRITE_B32_gfx9 %s, %s, %u, 0, " EXEC " :: (store (s32), addrspace 3)",
                 address, data, offset);
        else
            emit(self, "%s = DS_READ_B32_gfx9 %s, %u, 0, " EXEC " :: (load (s32), addrspace 3)",
                 result(self, VECTOR, 1), address, offset);
    }
}

static void scalar_load(author *self) {
    uint32_t width = some_scalar_width(self, 16), offset = 4 * roll(self, 32);
    bool early = width > 1 && roll(self, 2);
    const char *address =
        self->arguments && roll(self, 2) ? self->arguments : input(self, SCALAR, 2);
    need(self, SCALAR, width + 4);
    emit(self,
         "%s%s = S_LOAD_DWORD%s_IMM%s %s, %u, 0 :: (dereferenceable invariant load (s%u), align 4, "
         "addrspace 4)",
         early ? "early-clobber " : "", new_variable(self, SCALAR, width), suffixes[width],
         early ? "_ec" : "", address, offset, 32 * width);
}

/* Across lanes */

static void cross_lane(author *self) {
    const char *a = input(self, VECTOR, 1);
    const char *b = input(self, VECTOR, 1);
    uint32_t way = roll(self, 3);
    if (way == 0)
        emit(self, "%s = V_MOV_B32_dpp %s, %s, 273, 15, 15, 0, " EXEC, a, a, b);
    else if (way == 1 && !self->divergence)
        emit(self, "%s = V_READLANE_B32 %s, 0", result(self, SCALAR, 1), a);
    else
        emit(self, "%s = V_READFIRSTLANE_B32 %s, " EXEC, result(self, SCALAR, 1), a);
}

static void whole_wave(author *self) {
    if (!self->may_run_whole_wave)
        return;
    const char *source = input(self, VECTOR, 1), *saved = temporary(self, SCALAR, 2);
    const char *all = temporary(self, VECTOR, 1), *sum = temporary(self, VECTOR, 1);
    emit(self, "%s = ENTER_STRICT_WWM -1, implicit-def $exec, implicit-def $scc, " EXEC, saved);
    emit(self, "%s = V_SET_INACTIVE_B32 0, %s, 0, 0, undef %s, " EXEC, all, source, saved);
    emit(self, "%s = V_ADD_U32_dpp undef %s, %s, %s, 273, 15, 15, 1, " EXEC, sum, sum, all, all);
    emit(self, "$exec = EXIT_STRICT_WWM %s", saved);
    emit(self, "early-clobber %s = V_MOV_B32_e32 %s, " EXEC, result(self, VECTOR, 1), sum);
    self->runs_whole_wave = true;
}

static void matrix(author *self) {
    if (!self->has_matrix_cores || self->divergence || self->widest < 4)
        return;
    uint32_t width = self->widest >= 16 && roll(self, 2) ? 16 : 4;
    const char *a = input(self, VECTOR, 1);
    const char *b = input(self, VECTOR, 1);
    const char *sum = input(self, VECTOR, width);
    need(self, VECTOR, width == 4 ? 10 : 18);
    emit(self, "%s = V_MFMA_F32_%s_vgprcd_e64 %s, %s, %s, 0, 0, 0, " FLOAT,
         width == 4 ? new_variable(self, VECTOR, 4) : sum,
         width == 4 ? "4X4X1F32" : "16X16X1F32_mac", a, b, sum);
}

/* Fixed registers */

static void inline_asm(author *self) {
    const char *a = input(self, VECTOR, 1);
    uint32_t effects = roll(self, 2), clobbered = roll(self, 4);
    emit(self,
         "INLINEASM &\"\", %u, 1245195, def early-clobber %s, 1245193, %s, 12, implicit-def dead "
         "early-clobber $vgpr%u",
         effects, new_variable(self, VECTOR, 1), a, clobbered);
}

static void call(author *self) {
    if (!self->may_call)
        return;
    const char *callee = input(self, SCALAR, 2);
    const char *a = input(self, VECTOR, 1);
    const char *b = input(self, VECTOR, 1);
    const char *c = input(self, SCALAR, 1);
    const char *stack = "0, 0, " DEAD_SCC ", implicit-def $sgpr32, implicit $sgpr32";
    emit(self, "ADJCALLSTACKUP %s", stack);
    emit(self, "$vgpr0 = COPY %s", a);
    emit(self, "$vgpr1 = COPY %s", b);
    emit(self, "$sgpr12 = COPY %s", c);
    emit(self,
         "dead $sgpr30_sgpr31 = SI_CALL %s, 0, csr_amdgpu%s, implicit $sgpr0_sgpr1_sgpr2_sgpr3, "
         "implicit $sgpr12, implicit $vgpr0, implicit $vgpr1, implicit-def $vgpr0",
         callee, self->has_matrix_cores ? "_gfx90ainsts" : "");
    emit(self, "ADJCALLSTACKDOWN %s", stack);
    emit(self, "%s = COPY $vgpr0", result(self, VECTOR, 1));
    self->calls = true;
}

static void debug_value(author *self) {
    emit(self, "DBG_VALUE");
}

void write_operation(author *self) {
    static const struct {
        void (*write)(author *self);
        uint32_t weight;
    } operations[] = {
        {constant, 6},   {vector_arithmetic, 10}, {wide_arithmetic, 2}, {vector_carry, 2},
        {selection, 3},  {scalar_arithmetic, 5},  {tuple, 3},           {copy, 5},
        {cross_lane, 2}, {global_access, 6},      {local_access, 4},    {scalar_load, 3},
        {whole_wave, 1}, {inline_asm, 1},         {matrix, 2},          {call, 2},
        {debug_value, 1}};
    for (;;) {
        size_t choice = roll(self, GCN_COUNT_OF(operations));
        if (roll(self, 10) < operations[choice].weight) {
            operations[choice].write(self);
            return;
        }
    }
}

void write_load(author *self, bool with_readers) {
    const char *address = input(self, VECTOR, 2);
    const char *other = input(self, VECTOR, 1);
    const char *loaded = new_variable(self, VECTOR, 1);
    emit(self, "%s = GLOBAL_LOAD_DWORD %s, 0, 0, " EXEC " :: (load (s32), addrspace 1)", loaded,
         address);
    if (with_readers && roll(self, 2))
        emit(self, "DS_WRITE_B32_gfx9 %s, %s, 0, 0, " EXEC " :: (store (s32), addrspace 3)", other,
             loaded);
    if (with_readers && roll(self, 2))
        emit(self, "%s = V_XOR_B32_e32 %s, %s, " EXEC, result(self, VECTOR, 1), other, loaded);
}

void publish(author *self, const uint32_t first[2]) {
    for (bank kind = SCALAR; kind <= VECTOR; kind++)
        for (uint32_t i = self->in_scope[kind].count; i-- > first[kind];) {
            variable whole = self->in_scope[kind].items[i];
            uint32_t width = kind == VECTOR && whole.width <= 4 && roll(self, 2) ? whole.width : 1;
            const char *data = part_of(self, whole, roll(self, whole.width - width + 1), width);
            if (!roll(self, 3))
                continue;
            if (kind == SCALAR) {
                const char *scalar = data;
                emit(self, "%s = COPY %s", data = temporary(self, VECTOR, 1), scalar);
            }
            store_global(self, data, width);
        }
}
