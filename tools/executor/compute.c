/* Runs what the description says of an instruction, on the registers that are bound to it. */
#include "executor/wave.h"

static void evaluate(const computation *computed, isa_values *values) {
    if (computed->is_scalar)
        isa_evaluate_lane(computed->semantics, values);
    else
        isa_evaluate_wave(computed->semantics, values);
}

static bool tests_equality(const isa_semantics *semantics) {
    for (uint32_t i = 0; i < semantics->num_nodes; i++) {
        const isa_node *node = &semantics->nodes[i];
        if (node->op == ISA_EQ && node->args[0] == semantics->compared[0] &&
            node->args[1] == semantics->compared[1])
            return true;
    }
    return false;
}

static void observe_comparison(wave *self, const computation *computed, bool poisoned) {
    const exec_observer *observer = &self->worker->dispatch->launch->observer;
    const uint16_t *nodes = computed->semantics->compared;
    exec_comparison comparison = {.site = wave_site(self, wave_exec(self)),
                                  .scalar = computed->is_scalar,
                                  .is_equality = tests_equality(computed->semantics),
                                  .left = self->worker->values[nodes[0]],
                                  .right = self->worker->values[nodes[1]]};
    for (uint32_t i = 0; i < 2; i++) {
        uint64_t *values = self->worker->values[nodes[i]], *twin = self->worker->twin[nodes[i]];
        for (uint32_t lane = 1; computed->is_scalar && lane < EXEC_LANES; lane++)
            values[lane] = values[0];
        if (poisoned && computed->is_scalar)
            comparison.poisoned |= *values != *twin ? ALL_LANES : 0;
        else if (poisoned)
            comparison.poisoned |= unequal_lanes(values, twin);
    }
    comparison.poisoned &= comparison.site.lanes;
    observer->compare(&comparison, observer->data);
}

void run_computation(wave *self, const computation *computed, uint64_t lanes) {
    register_file *file = &self->registers;
    isa_values *values = self->worker->values, *twin = self->worker->twin;
    const binding *inputs = computed->bindings, *results = inputs + computed->num_inputs;
    uint32_t count = computed->is_scalar ? 1 : EXEC_LANES;
    uint64_t poisoned = 0;
    for (const binding *input = inputs; input < results; input++) {
        read_operand(file, &input->operand, values[input->node], count);
        poisoned |= poisoned_lanes(file, &input->operand);
    }
    evaluate(computed, values);

    poisoned &= computed->semantics->crosses_lanes ? ALL_LANES : lanes;
    if (poisoned) {
        for (const binding *input = inputs; input < results; input++)
            read_twin(file, &input->operand, twin[input->node], count);
        evaluate(computed, twin);
    }
    if (computed->semantics->compared[1] != ISA_NO_NODE &&
        self->worker->dispatch->launch->observer.compare)
        observe_comparison(self, computed, poisoned);
    for (const binding *result = results; result < results + computed->num_results; result++)
        write_operand(file, &result->operand, lanes, values[result->node],
                      poisoned ? twin[result->node] : NULL);
}

/* One past the last register that the bank of `reg` has in this launch. */
static uint32_t end_of_bank(const dispatch *shared, uint32_t reg) {
    if (reg < REG_VGPR)
        return shared->sgprs < REG_FLAT_SCRATCH ? shared->sgprs : REG_FLAT_SCRATCH;
    return reg < REG_AGPR ? REG_VGPR + shared->vgprs : REG_AGPR + shared->agprs;
}

bool run_indexed(wave *self, const computation *computed, uint64_t lanes, uint32_t positions,
                 uint32_t index) {
    binding bindings[2 * ISA_PLACES];
    for (uint32_t i = 0; i < computed->num_inputs + computed->num_results; i++) {
        bindings[i] = computed->bindings[i];
        operand *moved = &bindings[i].operand;
        if (!(positions >> bindings[i].place & 1) || moved->kind != OPERAND_REGISTERS ||
            is_vector(moved) == computed->is_scalar)
            continue;
        uint64_t end = (uint64_t)moved->first + index + moved->count;
        if (end <= end_of_bank(self->worker->dispatch, moved->first)) {
            moved->first += index;
            if (!wave_require_arrived(self, (register_range){moved->first, moved->count}))
                return false;
        } else if (i < computed->num_inputs) {
            /* LLVM may read an element before it knows that the index is in range. */
            moved->first = REG_UNDEFINED;
        } else {
            return wave_fault(self, EXEC_BAD_REGISTER, GCN_NONE,
                              "the index %u leads beyond the registers that the kernel's "
                              "descriptor asks for",
                              index);
        }
    }
    computation indexed = *computed;
    indexed.bindings = bindings;
    run_computation(self, &indexed, lanes);
    return true;
}
