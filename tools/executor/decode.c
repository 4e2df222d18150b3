#include "executor/decode.h"
#include "executor/assembly.h"
#include "executor/matrix.h"

#include <string.h>

typedef struct decoding {
    decoder *decoder;
    instruction *out;
    assembly written;
    operand places[ISA_PLACES];
} decoding;

static const operand state_places[ISA_PLACES] = {
    [ISA_SCC] = {OPERAND_REGISTERS, 1, REG_SCC},
    [ISA_VCC] = {OPERAND_REGISTERS, 2, REG_VCC},
    [ISA_EXEC] = {OPERAND_REGISTERS, 2, REG_EXEC},
    [ISA_ACTIVE] = {OPERAND_REGISTERS, 2, REG_EXEC, .is_mask = true},
    [ISA_LANE] = {OPERAND_REGISTERS, 1, REG_LANE},
    [ISA_M0] = {OPERAND_REGISTERS, 1, REG_M0},
    [ISA_MODE] = {OPERAND_REGISTERS, 1, REG_MODE},
    [ISA_PC] = {OPERAND_REGISTERS, 2, REG_PC},
    [ISA_CLOCK] = {OPERAND_REGISTERS, 2, REG_CLOCK},
    [ISA_MEMORY] = {OPERAND_REGISTERS, 2, REG_MEMORY}};

static uint32_t registers_of(const isa_operand *type) {
    return type->is_mask || type->type.width > 32 ? 2 : 1;
}

static bool has_registers(const operand *given, uint32_t count) {
    return given->kind == OPERAND_REGISTERS && given->count >= count;
}

static bool has_vectors(const operand *given, uint32_t count) {
    return is_vector(given) && given->count >= count;
}

static void raise_to(uint16_t *count, uint32_t least) {
    *count = *count > least ? *count : (uint16_t)least;
}

/* The hardware keeps vcc, xnack_mask and flat_scratch, in that order, at the end of the SGPRs. */
static void count_registers(instruction *out, const operand *named) {
    uint32_t end = named->first + named->count;
    if (named->first >= REG_AGPR)
        raise_to(&out->agprs, end - REG_AGPR);
    else if (named->first >= REG_VGPR)
        raise_to(&out->vgprs, end - REG_VGPR);
    else if (named->first < REG_FLAT_SCRATCH)
        raise_to(&out->sgprs, end);
    else if (named->first < REG_TTMP)
        raise_to(&out->extra_sgprs, REG_TTMP - (named->first & ~1U));
}

static void name_registers(instruction *out, const operand *named, bool is_loaded) {
    if (named->kind != OPERAND_REGISTERS)
        return;
    count_registers(out, named);
    *(is_loaded ? &out->loaded : &out->named[out->num_named++]) =
        (register_range){named->first, named->count};
}

static const isa_semantics *find_graph(decoding *self) {
    struct {
        const isa_instruction *described;
        isa_modifiers modifiers;
    } key = {self->written.described, self->written.modifiers};
    decoder *owner = self->decoder;
    if (self->out->action == ACTION_MEMORY)
        key.modifiers.values[ISA_OFFSET] = 0;
    const isa_semantics *graph = name_map_get(&owner->graphs, (const char *)&key, sizeof key);
    if (!graph && !isa_instantiate(&graph, owner->context, owner->arena, owner->description,
                                   key.described, &key.modifiers))
        name_map_put(&owner->graphs, owner->arena,
                     gcn_arena_copy(owner->arena, &key, 1, sizeof key), sizeof key, graph);
    return graph;
}

static binding bind_place(decoding *self, uint32_t place, uint16_t node) {
    binding bound = {self->places[place], node, (uint8_t)place};
    if (place == ISA_MEMORY) {
        const int32_t *modifiers = self->written.modifiers.values;
        bound.operand.count =
            (modifiers[ISA_LOAD] | modifiers[ISA_STORE] | modifiers[ISA_ATOMIC]) > 4 ? 2 : 1;
    } else if (place < ISA_MOST_OPERANDS) {
        bound.operand.count = (uint8_t)registers_of(&self->written.described->operands[place]);
    }
    return bound;
}

static bool bind_places(decoding *self) {
    const isa_instruction *described = self->written.described;
    if (!described->body)
        return true;
    const isa_semantics *graph = find_graph(self);
    if (!graph)
        return false;
    binding bindings[2 * ISA_PLACES];
    uint8_t count = 0;
    for (uint16_t node = 0; node < graph->num_nodes; node++) {
        if (graph->nodes[node].op != ISA_INPUT)
            continue;
        bindings[count++] = bind_place(self, (uint32_t)graph->nodes[node].value, node);
        if (graph->nodes[node].value == ISA_VCC)
            name_registers(self->out, &state_places[ISA_VCC], false);
    }
    uint8_t inputs = count;
    for (uint32_t place = 0; place < ISA_PLACES; place++)
        if (graph->results[place] != ISA_NO_NODE)
            bindings[count++] = bind_place(self, place, graph->results[place]);
    self->out->computation = (computation){
        .semantics = graph,
        .bindings = gcn_arena_copy(self->decoder->arena, bindings, count, sizeof(binding)),
        .num_inputs = inputs,
        .num_results = count - inputs,
        .is_scalar = described->form == ISA_SALU || described->form == ISA_SMEM};
    return true;
}

/* The text has the operands of the description, in their order. */
static bool decode_computation(decoding *self) {
    const isa_instruction *described = self->written.described;
    if (self->written.num_operands != described->num_operands)
        return false;
    for (uint32_t i = 0; i < described->num_operands; i++) {
        operand *given = &self->places[i];
        *given = assembly_operand(&self->written, i, &described->operands[i]);
        bool is_result = i < described->num_results;
        if ((is_result || given->kind != OPERAND_CONSTANT) &&
            !has_registers(given, registers_of(&described->operands[i])))
            return false;
        if (given->is_mask && is_vector(given))
            return false;
        name_registers(self->out, given, is_result && self->out->counters);
    }
    return bind_places(self);
}

/* With `formats`, cbsz and blgp choose among two of 8 bits, two of 6 and one of 4. */
static bool decode_factor(matrix_factor *out, const decoding *self, uint32_t place) {
    const int32_t *modifiers = self->written.modifiers.values;
    const bool is_a = place == 1;
    const int32_t format = modifiers[is_a ? ISA_CBSZ : ISA_BLGP];
    const uint32_t elements = modifiers[ISA_BLOCKS] * modifiers[ISA_ROWS] * modifiers[ISA_DEPTH];
    *out = (matrix_factor){.registers = self->places[place],
                           .scales = self->places[place + 3],
                           .width = modifiers[ISA_FORMATS]
                                        ? 8 - format / 2 * 2
                                        : self->written.described->operands[place].type.width,
                           .per_lane = elements / EXEC_LANES >> (is_a && modifiers[ISA_SPARSE])};
    return out->per_lane && elements <= MOST_MATRIX_ELEMENTS &&
           (!modifiers[ISA_FORMATS] || format <= 4) &&
           has_vectors(&out->registers, (out->per_lane * out->width + 31) / 32) &&
           (out->scales.kind == OPERAND_NONE || is_vector(&out->scales));
}

static bool decode_matrix(decoding *self) {
    const isa_instruction *described = self->written.described;
    const int32_t *modifiers = self->written.modifiers.values;
    if (self->written.num_operands != described->num_operands)
        return false;
    for (uint32_t i = 0; i < described->num_operands; i++) {
        self->places[i] = assembly_operand(&self->written, i, &described->operands[i]);
        name_registers(self->out, &self->places[i], false);
    }
    const bool is_sparse = modifiers[ISA_SPARSE]; /* it adds to D, and has indices in C's place */
    matrix_operands *out = GCN_NEW(self->decoder->arena, matrix_operands, 1);
    *out = (matrix_operands){.rows = modifiers[ISA_ROWS],
                             .blocks = modifiers[ISA_BLOCKS],
                             .sum_registers = registers_of(&described->operands[0]),
                             .d = self->places[0],
                             .c = self->places[is_sparse ? 0 : 3],
                             .indices = is_sparse ? self->places[3] : (operand){0},
                             .cbsz = modifiers[ISA_CBSZ],
                             .abid = modifiers[ISA_ABID],
                             .blgp = modifiers[ISA_FORMATS] ? 0 : modifiers[ISA_BLGP]};
    self->out->matrix = out;
    const uint32_t sums = out->blocks * out->rows * out->rows / EXEC_LANES * out->sum_registers;
    if (!decode_factor(&out->a, self, 1) || !decode_factor(&out->b, self, 2) ||
        !has_vectors(&out->d, sums) || (is_sparse && !is_vector(&out->indices)) ||
        (out->c.kind != OPERAND_CONSTANT && !has_vectors(&out->c, sums)))
        return false;
    const isa_semantics *graph = find_graph(self);
    return graph && matrix_split_graph(out, self->decoder->arena, graph);
}

/* The order of a form's operands: loaded, stored, lane address, base and scalar offset. The first
 * two are there only if the instruction has them, and 'v' is one operand that serves as either. */
static const char *const operand_orders[ISA_FORMS] = {
    [ISA_SMEM] = "vbo",     [ISA_DS] = "lass",     [ISA_FLAT] = "las",  [ISA_GLOBAL] = "lasb",
    [ISA_SCRATCH] = "lasb", [ISA_BUFFER] = "vabo", [ISA_IMAGE] = "vabo"};

static void assign_roles(const decoding *self, memory_operands *out) {
    const int32_t *modifiers = self->written.modifiers.values;
    bool stores = modifiers[ISA_STORE] || modifiers[ISA_ATOMIC];
    bool returns = modifiers[ISA_ATOMIC] &&
                   (modifiers[ISA_GLC] || modifiers[ISA_SC0] || modifiers[ISA_RETURNS]);
    bool loads = (modifiers[ISA_LOAD] && !modifiers[ISA_TO_LDS]) || returns;
    uint32_t next = 0, num_stored = 0;
    const char *order = operand_orders[self->written.described->form];
    if (modifiers[ISA_ADDS_LANE]) {
        order = "v";
        out->scalar_offset = register_operand(REG_M0, 1);
    }
    for (const char *role = order; *role && next < self->written.num_operands; role++) {
        operand given = self->written.operands[next].operand;
        bool is_loaded = loads && (*role == 'l' || *role == 'v');
        bool is_stored = stores && (*role == 's' || *role == 'v');
        if (is_loaded)
            out->loaded = given;
        if (is_stored)
            out->stored[num_stored++] = given;
        if (*role == 'a')
            out->lane_address = given;
        if (*role == 'b')
            out->base = given;
        if (*role == 'o')
            out->scalar_offset = given;
        next += is_loaded || is_stored || strchr("abo", *role);
    }
    if (returns && out->loaded.count > modifiers[ISA_ATOMIC] / 4)
        out->loaded.count = (uint8_t)(modifiers[ISA_ATOMIC] / 4);
}

/* The description's sources lie one behind the other in the stored registers. */
static bool bind_data(decoding *self, const memory_operands *operands) {
    const isa_instruction *described = self->written.described;
    operand rest = operands->stored[0];
    for (uint32_t i = 0; i < described->num_operands; i++) {
        uint32_t count = registers_of(&described->operands[i]);
        if (i < described->num_results) {
            self->places[i] = operands->loaded;
        } else {
            self->places[i] = rest.count ? rest : operands->stored[1];
            rest =
                register_operand(rest.first + count, rest.count > count ? rest.count - count : 0);
        }
        if (!has_vectors(&self->places[i], count))
            return false;
    }
    return bind_places(self);
}

static bool data_fits(const memory_operands *operands, isa_form form) {
    const int32_t *modifiers = operands->modifiers.values;
    bool (*has)(const operand *, uint32_t) = form == ISA_SMEM ? has_registers : has_vectors;
    uint32_t dwords = (modifiers[ISA_LOAD] + modifiers[ISA_STORE] + modifiers[ISA_ATOMIC] + 3) / 4;
    if (modifiers[ISA_LOAD])
        return has(&operands->loaded, dwords << !!modifiers[ISA_PAIR]);
    return has(&operands->stored[0], dwords) &&
           (!modifiers[ISA_PAIR] || has(&operands->stored[1], dwords)) &&
           (operands->loaded.kind == OPERAND_NONE || has(&operands->loaded, dwords));
}

static bool decode_memory(decoding *self) {
    memory_operands *operands = GCN_NEW(self->decoder->arena, memory_operands, 1);
    isa_form form = self->written.described->form;
    operands->modifiers = self->written.modifiers;
    assign_roles(self, operands);
    self->out->memory = operands;
    const operand *named[] = {&operands->stored[0], &operands->stored[1], &operands->lane_address,
                              &operands->base, &operands->scalar_offset};
    for (size_t i = 0; i < GCN_COUNT_OF(named); i++)
        name_registers(self->out, named[i], false);
    name_registers(self->out, &operands->loaded, true);
    if (operands->modifiers.values[ISA_TO_LDS] && operands->modifiers.values[ISA_LOAD])
        operands->loaded = register_operand(REG_STAGING, 4);
    bool has_descriptor = form == ISA_BUFFER || form == ISA_IMAGE;
    return data_fits(operands, form) && (!has_descriptor || has_registers(&operands->base, 4)) &&
           !is_vector(&operands->base) && !is_vector(&operands->scalar_offset) &&
           bind_data(self, operands);
}

static action action_of(const assembly *written) {
    const int32_t *modifiers = written->modifiers.values;
    isa_form form = written->described->form;
    if (modifiers[ISA_LOAD] || modifiers[ISA_STORE] || modifiers[ISA_ATOMIC])
        return form == ISA_IMAGE ? ACTION_IMAGE : ACTION_MEMORY;
    if (modifiers[ISA_RELATIVE_SOURCE] || modifiers[ISA_RELATIVE_RESULT])
        return ACTION_INDEXED;
    return form == ISA_MATRIX       ? ACTION_MATRIX
           : modifiers[ISA_WAITS]   ? ACTION_WAIT
           : modifiers[ISA_BARRIER] ? ACTION_BARRIER
           : modifiers[ISA_YIELDS]  ? ACTION_YIELD
           : modifiers[ISA_TRAPS]   ? ACTION_TRAP
           : modifiers[ISA_ENDS]    ? ACTION_END
                                    : ACTION_COMPUTE;
}

static bool decode_operands(decoding *self, uint32_t encoding) {
    switch (self->out->action) {
    case ACTION_COMPUTE:
    case ACTION_INDEXED:
        return decode_computation(self);
    case ACTION_MEMORY:
    case ACTION_IMAGE:
        return decode_memory(self);
    case ACTION_MATRIX:
        return decode_matrix(self);
    case ACTION_WAIT:
        self->out->wait.vmcnt = (encoding & 15) | (encoding >> 14 & 3) << 4;
        self->out->wait.lgkmcnt = encoding >> 8 & 15;
        return true;
    default:
        return true;
    }
}

static void classify(instruction *out, const assembly *written) {
    static const struct {
        gcn_pipe pipe;
        uint8_t counters;
    } forms[ISA_FORMS] = {[ISA_SALU] = {GCN_PIPE_SALU, 0},
                          [ISA_VALU] = {GCN_PIPE_VALU, 0},
                          [ISA_PACKED] = {GCN_PIPE_VALU, 0},
                          [ISA_MATRIX] = {GCN_PIPE_MFMA, 0},
                          [ISA_SMEM] = {GCN_PIPE_SMEM, 1 << COUNTER_SMEM},
                          [ISA_DS] = {GCN_PIPE_LDS, 1 << COUNTER_LDS},
                          [ISA_FLAT] = {GCN_PIPE_VMEM, 1 << COUNTER_VMEM | 1 << COUNTER_LDS},
                          [ISA_GLOBAL] = {GCN_PIPE_VMEM, 1 << COUNTER_VMEM},
                          [ISA_SCRATCH] = {GCN_PIPE_VMEM, 1 << COUNTER_VMEM},
                          [ISA_BUFFER] = {GCN_PIPE_VMEM, 1 << COUNTER_VMEM},
                          [ISA_IMAGE] = {GCN_PIPE_VMEM, 1 << COUNTER_VMEM}};
    out->described = written->described;
    out->action = action_of(written);
    out->pipe = forms[written->described->form].pipe;
    out->counters = forms[written->described->form].counters;
    out->all_lanes = written->modifiers.values[ISA_ALL_LANES];
}

static instruction *refuse(instruction *out, const char *reason) {
    *out = (instruction){.action = ACTION_REFUSE, .refusal = reason};
    return out;
}

instruction *decode(decoder *self, const char *text, uint32_t encoding, uint32_t float_mode) {
    decoding work = {.decoder = self, .out = GCN_NEW(self->arena, instruction, 1)};
    const char *unknown = assembly_read(&work.written, self->description, text, encoding);
    if (unknown)
        return refuse(work.out, gcn_arena_format(self->arena, "the executor does not cover '%.*s'",
                                                 (int)strcspn(unknown, " ,"), unknown));
    int32_t *modifiers = work.written.modifiers.values;
    modifiers[ISA_FLOAT_MODE] = (int32_t)float_mode;
    modifiers[ISA_MEMORY_BASES] = EXEC_SHARED_APERTURE >> 48 << 16 | EXEC_PRIVATE_APERTURE >> 48;
    memcpy(work.places, state_places, sizeof state_places);
    classify(work.out, &work.written);
    if (decode_operands(&work, encoding))
        return work.out;
    return refuse(work.out,
                  gcn_arena_format(self->arena, "the executor does not cover '%s' in this form",
                                   work.written.described->name));
}
