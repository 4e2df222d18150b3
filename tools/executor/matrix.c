/* MFMA instructions: where the elements of their matrices lie. The description gives one step of
 * the sum. See "Matrix Fused-Multiply-ADD" in the CDNA instruction set manuals. */
#include "executor/matrix.h"
#include "executor/wave.h"
#include "isa/vectorise.h"

#include <string.h>

enum { QUAD = 4, ELEMENTS_PER_SCALE = 32 };

typedef void operand_reader(register_file *self, const operand *source, uint64_t *out,
                            uint32_t count);

/* The operands as the wave has them, or as its twin does. A line is a row of A or a column of B,
 * and those of all blocks are numbered through. Each table is indexed by k * lines + line. */
typedef struct factors {
    operand_reader *read;
    uint64_t a[MOST_MATRIX_ELEMENTS], b[MOST_MATRIX_ELEMENTS];
    uint8_t places[MOST_MATRIX_ELEMENTS]; /* of a sparse A's elements, each in its group of four */
} factors;

typedef struct position {
    uint32_t block, row, column;
} position;

/* All sizes are powers of two, and a real division for each lane would take most of the time. */
static uint32_t over(uint32_t number, uint32_t size) {
    return number >> __builtin_ctz(size);
}

static uint32_t modulo(uint32_t number, uint32_t size) {
    return number & (size - 1);
}

/* Which element of C and D is a lane's `item`th. The column varies fastest across the lanes. */
static position position_of(const matrix_operands *matrix, uint32_t item, uint32_t lane) {
    uint32_t rows = matrix->rows, blocks = matrix->blocks;
    uint32_t column = modulo(lane, rows), rest = over(lane, rows);
    if (matrix->sum_registers == 2) {
        uint32_t row = item * over(EXEC_LANES, rows * blocks) + over(rest, blocks);
        return (position){modulo(rest, blocks), row, column};
    }
    /* Four successive rows lie in four registers of one lane. Such groups fill the lanes, and then
     * further registers: first those of one block, and then the next block's. */
    uint32_t group = item / 4 * over(EXEC_LANES, rows) + rest, groups = rows / 4;
    return (position){over(group, groups), modulo(group, groups) * 4 + item % 4, column};
}

/* With `blgp`, some lanes of B stand in for the others. */
static uint32_t permuted_lane(uint32_t lane, uint32_t blgp) {
    switch (blgp) {
    case 0:
        return lane;
    case 1:
    case 2:
        return lane % 32 + 32 * (blgp - 1);
    case 3:
        return (lane + 16) % EXEC_LANES;
    default:
        return lane % 16 + 16 * (blgp % 4);
    }
}

/* The lanes hold all lines side by side, as many times over as they fit: these are the parts. Each
 * has successive k, but one with eight registers has a run in each four. */
static uint32_t depth_of(const matrix_factor *factor, uint32_t parts, uint32_t part,
                         uint32_t element) {
    const uint32_t run = factor->per_lane >> (factor->per_lane * factor->width == 256);
    return (over(element, run) * parts + part) * run + modulo(element, run);
}

static void read_elements(uint64_t *restrict out, wave *self, operand_reader *read,
                          const matrix_factor *factor, uint32_t element) {
    const uint32_t bit = element * factor->width, shift = bit % 32;
    const uint64_t mask = isa_mask(factor->width);
    const operand holder =
        register_operand(factor->registers.first + bit / 32, shift + factor->width > 32 ? 2 : 1);
    read(&self->registers, &holder, out, EXEC_LANES);
    FOR_ALL_LANES (lane)
        out[lane] = out[lane] >> shift & mask;
}

static void prepare(uint64_t *restrict table, wave *self, operand_reader *read,
                    const matrix_factor *factor, uint32_t lines, uint32_t blgp) {
    isa_values *values = self->worker->values, scales, permuted;
    const uint32_t parts = over(EXEC_LANES, lines);
    const bool is_scaled = factor->scale_node != ISA_NO_NODE;
    if (is_scaled)
        read(&self->registers, &factor->scales, scales, EXEC_LANES);
    for (uint32_t element = 0; element < factor->per_lane; element++) {
        read_elements(values[factor->element_node], self, read, factor, element);
        for (uint32_t part = 0; is_scaled && part < parts; part++)
            memcpy(&values[factor->scale_node][part * lines],
                   &scales[depth_of(factor, parts, part, element) / ELEMENTS_PER_SCALE * lines],
                   lines * sizeof *scales);
        isa_evaluate_wave(&factor->preparation, values);
        const uint64_t *prepared = values[factor->prepared_node];
        for (uint32_t lane = 0; blgp && lane < EXEC_LANES; lane++)
            permuted[lane] = prepared[permuted_lane(lane, blgp)];
        for (uint32_t part = 0; part < parts; part++)
            memcpy(&table[depth_of(factor, parts, part, element) * lines],
                   &(blgp ? permuted : prepared)[part * lines], lines * sizeof *table);
    }
}

/* A sparse A holds two of each four successive elements. Two bits of `indices` tell for each which
 * of the four it is, and so which element of B it meets. `abid` picks one set of such bits. */
static void find_places(factors *out, wave *self, const matrix_operands *matrix) {
    const uint32_t per_lane = matrix->a.per_lane, rows = matrix->rows;
    const uint32_t first_bit = matrix->cbsz % 4 ? 0 : matrix->abid * 2 * per_lane % 32;
    isa_values indices;
    out->read(&self->registers, &matrix->indices, indices, EXEC_LANES);
    FOR_ALL_LANES (lane)
        for (uint32_t element = 0; element < per_lane; element++)
            out->places[(over(lane, rows) * per_lane + element) * rows + modulo(lane, rows)] =
                indices[lane] >> (first_bit + 2 * element) & 3;
}

static void read_factors(factors *out, wave *self, const matrix_operands *matrix,
                         operand_reader *read) {
    const uint32_t lines = matrix->rows * matrix->blocks;
    const bool is_sparse = matrix->indices.kind != OPERAND_NONE;
    out->read = read;
    prepare(out->a, self, read, &matrix->a, lines, 0);
    prepare(out->b, self, read, &matrix->b, lines, is_sparse ? 0 : matrix->blgp);
    if (is_sparse)
        find_places(out, self, matrix);
}

/* Each lane's `item`th element of D. Four successive lanes have one row and successive columns. */
static const uint64_t *sum_up(wave *self, const matrix_operands *matrix, const factors *from,
                              uint32_t item) {
    isa_values *values = self->worker->values;
    const uint32_t lines = matrix->rows * matrix->blocks;
    const bool is_sparse = matrix->indices.kind != OPERAND_NONE;
    /* With `cbsz`, each 2^cbsz blocks share the A of the one that `abid` picks. */
    const uint32_t shared = modulo((1U << matrix->cbsz) - 1, matrix->blocks);
    uint32_t a_lines[EXEC_LANES / QUAD], b_lines[EXEC_LANES / QUAD];
    for (uint32_t quad = 0; quad < EXEC_LANES / QUAD; quad++) {
        const position at = position_of(matrix, item, quad * QUAD);
        a_lines[quad] = ((at.block & ~shared) | (matrix->abid & shared)) * matrix->rows + at.row;
        b_lines[quad] = at.block * matrix->rows + at.column;
    }
    operand addend = matrix->c;
    addend.first += item * matrix->sum_registers;
    addend.count = matrix->sum_registers;
    uint64_t *sum = values[matrix->addend_node];
    uint64_t *a = values[matrix->a.prepared_node];
    uint64_t *b = values[matrix->b.prepared_node];
    from->read(&self->registers, &addend, sum, EXEC_LANES);
    for (uint32_t k = 0; k < matrix->a.per_lane * over(EXEC_LANES, lines); k++) {
        for (size_t quad = 0; quad < EXEC_LANES / QUAD; quad++) {
            const uint32_t a_at = k * lines + a_lines[quad];
            const uint32_t b_k = is_sparse ? k / 2 * 4 + from->places[a_at] : k;
            const uint64_t element = from->a[a_at];
            for (size_t i = 0; i < QUAD; i++)
                a[quad * QUAD + i] = element;
            memcpy(&b[quad * QUAD], &from->b[b_k * lines + b_lines[quad]], QUAD * sizeof *b);
        }
        isa_evaluate_wave(&matrix->step, values);
        memcpy(sum, values[matrix->sum_node], sizeof(isa_values));
    }
    return sum;
}

static bool reads_poison(const register_file *file, const matrix_operands *matrix) {
    const operand *sources[] = {&matrix->a.registers, &matrix->b.registers, &matrix->a.scales,
                                &matrix->b.scales,    &matrix->c,           &matrix->indices};
    for (size_t i = 0; i < GCN_COUNT_OF(sources); i++)
        if (poisoned_lanes(file, sources[i]))
            return true;
    return false;
}

/* exec has no effect on it. */
VECTORISED void run_matrix(wave *self, const instruction *current) {
    const matrix_operands *matrix = current->matrix;
    register_file *file = &self->registers;
    const bool has_twin = reads_poison(file, matrix);
    const uint32_t items = matrix->rows * matrix->rows * matrix->blocks / EXEC_LANES;
    factors own, twins;
    read_factors(&own, self, matrix, read_operand);
    if (has_twin)
        read_factors(&twins, self, matrix, read_twin);
    for (uint32_t item = 0; item < items; item++) {
        const operand staged =
            register_operand(REG_STAGING + item * matrix->sum_registers, matrix->sum_registers);
        isa_values twin;
        if (has_twin)
            memcpy(twin, sum_up(self, matrix, &twins, item), sizeof twin);
        write_operand(file, &staged, ALL_LANES, sum_up(self, matrix, &own, item),
                      has_twin ? twin : NULL);
    }
    copy_registers(file, matrix->d.first, REG_STAGING, items * matrix->sum_registers, ALL_LANES);
}
