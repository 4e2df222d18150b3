#include "run/call_graph.h"

#include <gcnpipe/cost.h>

#include "analysis/alias.h"

#include <string.h>

gcn_occupancy occupancy_within(const gcn_target *target, gcn_demand limits,
                               const gcn_usage *usage) {
    limits.vgprs = usage->vgprs;
    limits.agprs = usage->agprs;
    limits.sgprs = usage->sgprs;
    limits.lds = usage->lds;
    return gcn_occupancy_of(target, &limits, false);
}

static void raise_to(uint32_t *value, uint32_t floor) {
    *value = *value > floor ? *value : floor;
}

static void raise_counts(register_counts *counts, register_counts floor) {
    for (uint32_t bank = 0; bank <= GCN_SPECIAL; bank++)
        raise_to(&counts->of[bank], floor.of[bank]);
}

static const call_node *find_node(const call_graph *self, const char *name) {
    return name ? name_map_get(&self->by_name, name, strlen(name)) : NULL;
}

static const char *callee_of(const gcn_function *fn, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_symbol *symbol = gcn_operand_symbol(fn, &instr->operands[i]);
        if (symbol && symbol->kind == GCN_SYMBOL_GLOBAL)
            return symbol->name;
    }
    return NULL;
}

static void count_registers(const gcn_target *target, const gcn_instr *instr,
                            register_counts *counts) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_span units = gcn_operand_span(&instr->operands[i]);
        const gcn_bank bank = units.count ? gcn_unit_bank(target, units.first) : GCN_SPECIAL;
        raise_to(&counts->of[bank], bank == GCN_SPECIAL
                                        ? gcn_spans_overlap(units, target->vcc)
                                        : units.first + units.count - target->banks[bank].first);
    }
}

static void scan_code(call_node *node, gcn_function *fn, gcn_arena *arena) {
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++) {
        const gcn_block *block = gcn_function_block(fn, id);
        for (uint32_t i = 0; i < block->num_instrs; i++) {
            const gcn_instr *instr = block->instrs[i];
            if (!(instr->opcode->flags & GCN_OP_DEBUG))
                count_registers(gcn_function_target(fn), instr, &node->own_registers);
            node->transfers_to_lds |= is_lds_transfer(instr);
            if (instr->opcode->flags & GCN_OP_CALL)
                GCN_PUSH(arena, &node->calls,
                         (call){callee_of(fn, instr), gcn_loops_of(fn)->frequency_by_depth[id]});
        }
    }
}

static call_node *measure_alone(gcn_function *fn, gcn_arena *arena) {
    const gcn_budget *budget = gcn_budget_of(fn);
    const gcn_usage *usage = gcn_usage_of(fn);
    call_node *node = GCN_NEW(arena, call_node, 1);
    *node = (call_node){
        .name = gcn_arena_format(arena, "%s", gcn_function_name(fn)),
        .is_entry = gcn_function_is_entry(fn),
        .limits = {.workgroup = budget->workgroup, .max_waves = budget->attribute_waves},
        .has_wave_cap =
            budget->attribute_waves && gcn_function_attribute(fn, GCN_ATTRIBUTE_MAX_WAVES),
        .fewest_waves = budget->waves.min,
        .usage = *usage,
        .all_vgpr_spills = usage->vgpr_spills,
        .all_sgpr_spills = usage->sgpr_spills,
        .cost = *gcn_cost_of(fn)->by_depth,
    };
    node->cost.elapsed_in_block = NULL;
    node->cost.by_depth = node->cost.by_guess = NULL;
    scan_code(node, fn, arena);
    node->registers = node->own_registers;
    return node;
}

/* As in LLVM, an unknown callee may use as many registers as any callable function does. */
static void add_callees(const call_graph *self, call_node *node, const gcn_target *target) {
    const gcn_cost own_cost = node->cost;
    gcn_usage *usage = &node->usage;
    const uint32_t own_scratch = usage->scratch;
    for (uint32_t i = 0; i < node->calls.count; i++) {
        const call *site = &node->calls.items[i];
        const call_node *callee = find_node(self, site->callee);
        if (site->callee && strcmp(site->callee, node->name) == 0)
            continue;
        raise_counts(&node->registers, callee ? callee->registers : self->any_callee);
        if (!callee)
            continue;
        raise_to(&usage->scratch, own_scratch + callee->usage.scratch);
        node->all_vgpr_spills += callee->all_vgpr_spills;
        node->all_sgpr_spills += callee->all_sgpr_spills;
        node->cost.elapsed += site->frequency * callee->cost.elapsed;
        for (uint32_t pipe = 0; pipe < GCN_PIPE_COUNT; pipe++)
            node->cost.busy[pipe] += site->frequency * callee->cost.busy[pipe];
    }
    raise_to(&usage->vgprs, node->registers.of[GCN_VGPR]);
    raise_to(&usage->agprs, node->registers.of[GCN_AGPR]);
    usage->sgprs += node->registers.of[GCN_SGPR] - node->own_registers.of[GCN_SGPR];
    usage->occupancy = occupancy_within(target, node->limits, usage);
    const gcn_demand groups = {.lds = usage->lds, .workgroup = node->limits.workgroup};
    const uint32_t waves = gcn_resident_waves(target, &groups, usage->occupancy.waves.max);
    node->cost.cycles = gcn_cost_cycles(&node->cost, waves);
    node->body_cycles = gcn_cost_cycles(&own_cost, waves);
}

call_node *call_graph_measure(const call_graph *self, gcn_function *fn) {
    call_node *node = measure_alone(fn, self->arena);
    add_callees(self, node, gcn_function_target(fn));
    return node;
}

void call_graph_add(call_graph *self, const call_node *node) {
    name_map_put(&self->by_name, self->arena, node->name, strlen(node->name), node);
    if (!node->is_entry)
        raise_counts(&self->any_callee, node->own_registers);
}

/* A depth-first walk without recursion, since a chain of calls may be as long as the module. */
typedef struct call_walk {
    const name_map *nodes;
    gcn_arena *arena;
    name_map seen;
    GCN_VECTOR(struct walk_step {
        call_node *node;
        uint32_t next_call;
        bool is_done;
    } *)
    path;
    bool has_met_cycle; /* of two or more functions */
} call_walk;

static void walk_enter(call_walk *self, const char *name) {
    call_node *node = name ? name_map_get(self->nodes, name, strlen(name)) : NULL;
    struct walk_step *step = node ? name_map_get(&self->seen, name, strlen(name)) : NULL;
    const bool is_callee =
        node && self->path.count && step != self->path.items[self->path.count - 1];
    if (is_callee) {
        node->is_called = true;
        self->has_met_cycle |= step && !step->is_done;
    }
    if (step || !node)
        return;
    step = GCN_NEW(self->arena, struct walk_step, 1);
    step->node = node;
    name_map_put(&self->seen, self->arena, node->name, strlen(name), step);
    GCN_PUSH(self->arena, &self->path, step);
}

/* Each function after its callees, except around a cycle; NULL at the end. */
static call_node *walk_next(call_walk *self) {
    while (self->path.count) {
        struct walk_step *top = self->path.items[self->path.count - 1];
        if (top->next_call == top->node->calls.count) {
            top->is_done = true;
            self->path.count--;
            return top->node;
        }
        walk_enter(self, top->node->calls.items[top->next_call++].callee);
    }
    return NULL;
}

const call_node **call_graph_add_module(call_graph *self, gcn_module *module) {
    const uint32_t count = gcn_module_num_functions(module);
    const call_node **nodes = GCN_NEW(self->arena, const call_node *, count);
    for (uint32_t i = 0; i < count; i++)
        call_graph_add(self, nodes[i] = measure_alone(gcn_module_function(module, i), self->arena));
    call_walk walk = {.nodes = &self->by_name, .arena = gcn_arena_create(self->arena)};
    for (uint32_t i = 0; i < count; i++) {
        walk_enter(&walk, nodes[i]->name);
        for (call_node *node; (node = walk_next(&walk));)
            add_callees(self, node, gcn_module_target(module));
    }
    gcn_arena_free(walk.arena);
    return nodes;
}

bool call_graph_has_mutual_recursion(gcn_arena *arena, gcn_module *module) {
    call_graph graph = {.arena = arena};
    for (uint32_t i = 0; i < gcn_module_num_functions(module); i++) {
        gcn_function *fn = gcn_module_function(module, i);
        call_node *node = GCN_NEW(arena, call_node, 1);
        node->name = gcn_function_name(fn);
        scan_code(node, fn, arena);
        call_graph_add(&graph, node);
    }
    call_walk walk = {.nodes = &graph.by_name, .arena = arena};
    for (uint32_t i = 0; i < gcn_module_num_functions(module); i++) {
        const gcn_function *fn = gcn_module_function(module, i);
        walk_enter(&walk, gcn_function_is_entry(fn) ? gcn_function_name(fn) : NULL);
        while (walk_next(&walk))
            continue;
    }
    return walk.has_met_cycle;
}

/* Since version 20, LLVM counts a function's registers as the maximum of its own and its callees'.
 * In a cycle it takes a callee's count as far as that is known yet, which leaves out the functions
 * that it emits later. With the calls x -> y, y -> x, y -> z and z -> x, a kernel that calls x gets
 * none of z's registers, from llc alone too. */
static register_counts reachable_through_recursion(const call_graph *self,
                                                   const call_node *kernel) {
    if (!kernel->is_entry || !kernel->calls.count)
        return (register_counts){0};
    call_walk walk = {.nodes = &self->by_name, .arena = gcn_arena_create(self->arena)};
    register_counts reachable = {0};
    walk_enter(&walk, kernel->name);
    for (const call_node *node; (node = walk_next(&walk));)
        raise_counts(&reachable, node->registers);
    gcn_arena_free(walk.arena);
    return walk.has_met_cycle ? reachable : (register_counts){0};
}

/* The hardware runs as many waves as fit, so a cap is one register more than the next wave allows.
 * In a unified file that may be more than there are VGPRs. */
static register_counts registers_for_cap(const gcn_target *target, const call_node *kernel) {
    register_counts counts = {0};
    if (!kernel->has_wave_cap)
        return counts;
    const uint32_t cap = kernel->limits.max_waves, vgprs = target->banks[GCN_VGPR].count;
    const uint32_t needed = gcn_vectors_for_waves(target, cap + 1) + 1;
    if (gcn_vector_count(target, kernel->usage.vgprs, kernel->usage.agprs) >= needed)
        return counts;
    uint32_t *padded = &counts.of[GCN_VGPR];
    while (*padded < vgprs && gcn_vector_count(target, *padded, kernel->usage.agprs) < needed)
        ++*padded;
    if (gcn_vector_count(target, *padded, kernel->usage.agprs) < needed)
        counts.of[GCN_AGPR] = needed - vgprs;
    return counts;
}

uint32_t call_graph_undeclared_registers(const call_graph *self, const gcn_target *target,
                                         const call_node *kernel, gcn_span *registers) {
    register_counts reachable = reachable_through_recursion(self, kernel);
    raise_counts(&reachable, registers_for_cap(target, kernel));
    uint32_t count = 0;
    for (uint32_t bank = 0; bank <= GCN_SPECIAL; bank++)
        if (kernel->own_registers.of[bank] < reachable.of[bank])
            registers[count++] =
                bank == GCN_SPECIAL
                    ? target->vcc
                    : (gcn_span){target->banks[bank].first + reachable.of[bank] - 1, 1};
    return count;
}
