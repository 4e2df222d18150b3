/* `fallback llvm`: the user's own llc run beside ours, and the choice between them.
 *
 * llc allocates across calls, so its caller works only with its callee. The choice is therefore
 * made for each connected component of the call graph as a whole. */
#include "compile/steps.h"
#include "system/output.h"
#include "llvm/documents.h"

#include <string.h>

/* Ratios of modelled cycles, ours to llc's. A lost wave must buy 5%, and the model may be off. */
static const double clearly_faster = 0.92;
static const double faster = 0.998;
static const double slower = 1.01;

typedef enum verdict { SAME, BETTER, WORSE } verdict; /* a later one overrules an earlier */

typedef struct comparison {
    uint32_t count;
    call_node *ours, *theirs;
    uint32_t *our_index; /* for each of theirs, or GCN_NONE */
    uint32_t *leader;    /* a union-find forest; one more entry stands for the unknown callee */
    verdict *verdicts;   /* per leader */
} comparison;

bool needs_baseline(const compilation *self) {
    return self->compares || (self->options->left_to_llvm.count && self->output_kind != FILE_MIR &&
                              runs_any_stage(self));
}

gcn_status give_up(compilation *self, const char *function, const char *reason) {
    const char *name = demangle(self->arena, function);
    if (!self->compares)
        return gcn_fail(self->context, gcn_nowhere(), "cannot compile '%s': %s", name, reason);
    gcn_report(self->context, GCN_WARNING, gcn_nowhere(), "'%s' falls back to LLVM's code: %s",
               name, reason);
    outcome_named(self, function)->given_up = true;
    return GCN_OK;
}

static gcn_status launch_baseline(compilation *self) {
    return llc_start(&self->baseline_run, &self->llc, self->original, CUT_FINAL,
                     LLC_UNCUT | LLC_SILENT);
}

gcn_status start_baseline(compilation *self) {
    return needs_baseline(self) && self->options->jobs > 1 ? launch_baseline(self) : GCN_OK;
}

static gcn_status finish_baseline(compilation *self) {
    if ((!self->baseline_run.process.id && launch_baseline(self) != GCN_OK) ||
        llc_finish(&self->baseline_run, &self->llc) != GCN_OK)
        return GCN_FAILED;
    self->baseline.file = self->baseline_run.output;
    return program_load(self, &self->baseline);
}

static verdict judge(const call_node *ours, const call_node *theirs) {
    const uint32_t waves = ours->usage.occupancy.waves.max;
    const uint32_t their_waves = theirs->usage.occupancy.waves.max;
    const double cycles = ours->cost.cycles;
    const double allowed = waves < their_waves ? clearly_faster : slower;
    /* How often a callee runs is a guess, so the caller's body must hold its own as well. */
    if (cycles > theirs->cost.cycles * allowed || ours->body_cycles > theirs->body_cycles * allowed)
        return WORSE;
    bool spills_less = ours->all_vgpr_spills != theirs->all_vgpr_spills
                           ? ours->all_vgpr_spills < theirs->all_vgpr_spills
                           : ours->all_sgpr_spills < theirs->all_sgpr_spills;
    return waves > their_waves || spills_less || cycles < theirs->cost.cycles * faster ? BETTER
                                                                                       : SAME;
}

static uint32_t leader_of(const comparison *sides, uint32_t index) {
    while (sides->leader[index] != index)
        index = sides->leader[index] = sides->leader[sides->leader[index]];
    return index;
}

static void join(const comparison *sides, uint32_t a, uint32_t b) {
    sides->leader[leader_of(sides, a)] = leader_of(sides, b);
}

/* An unknown callee may be any callable function. */
static void find_components(const comparison *sides) {
    const uint32_t unknown = sides->count;
    bool calls_unknown = false;
    for (uint32_t i = 0; i <= sides->count; i++)
        sides->leader[i] = i;
    for (uint32_t i = 0; i < sides->count; i++) {
        for (uint32_t j = 0; j < sides->theirs[i].calls.count; j++) {
            uint32_t callee = sides->theirs[i].calls.items[j].callee;
            calls_unknown |= callee == GCN_NONE;
            join(sides, i, callee == GCN_NONE ? unknown : callee);
        }
    }
    for (uint32_t i = 0; calls_unknown && i < sides->count; i++)
        if (!gcn_function_is_entry(sides->theirs[i].fn))
            join(sides, i, unknown);
}

static gcn_status measure_sides(comparison *sides, compilation *self) {
    gcn_arena *arena = self->arena;
    const uint32_t count = gcn_module_num_functions(self->baseline.module);
    *sides = (comparison){.count = count,
                          .our_index = GCN_NEW(arena, uint32_t, count),
                          .leader = GCN_NEW(arena, uint32_t, count + 1),
                          .verdicts = GCN_NEW(arena, verdict, count + 1)};
    const uint32_t jobs = self->options->jobs;
    if (call_graph_build(&sides->ours, self->context, arena, self->ours.module, jobs) != GCN_OK ||
        call_graph_build(&sides->theirs, self->context, arena, self->baseline.module, jobs) !=
            GCN_OK)
        return GCN_FAILED;
    /* The two runs order their functions differently. */
    name_map by_name = {0};
    for (uint32_t i = 0; i < gcn_module_num_functions(self->ours.module); i++) {
        const char *name = gcn_function_name(sides->ours[i].fn);
        name_map_put(&by_name, arena, name, strlen(name), &sides->ours[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *name = gcn_function_name(sides->theirs[i].fn);
        const call_node *ours = name_map_get(&by_name, name, strlen(name));
        sides->our_index[i] = ours ? (uint32_t)(ours - sides->ours) : GCN_NONE;
    }
    return GCN_OK;
}

/* A callee is judged in its callers, whose figures include it. */
static verdict verdict_on(compilation *self, const comparison *sides, uint32_t index) {
    const call_node *theirs = &sides->theirs[index];
    if (sides->our_index[index] == GCN_NONE || outcome_of(self, theirs->fn)->given_up)
        return WORSE;
    if (!self->compares)
        return BETTER;
    return theirs->is_called ? SAME : judge(&sides->ours[sides->our_index[index]], theirs);
}

/* Marks the functions that fall back, and returns their number. */
static uint32_t decide(compilation *self, const comparison *sides) {
    find_components(sides);
    for (uint32_t i = 0; i < sides->count; i++) {
        verdict *component = &sides->verdicts[leader_of(sides, i)];
        verdict own = verdict_on(self, sides, i);
        *component = own > *component ? own : *component;
    }
    uint32_t fallen = 0;
    for (uint32_t i = 0; i < sides->count; i++) {
        outcome *record = outcome_of(self, sides->theirs[i].fn);
        record->baseline = &sides->theirs[i];
        if (sides->our_index[i] != GCN_NONE && !record->given_up)
            record->ours = &sides->ours[sides->our_index[i]];
        record->fallback = sides->verdicts[leader_of(sides, i)] != BETTER;
        fallen += record->fallback;
    }
    return fallen;
}

/* Splices the chosen functions under llc's IR section. */
static gcn_status splice(program **chosen, compilation *self, const comparison *sides) {
    mir_text ours = mir_text_split(self->arena, self->ours.source->text);
    mir_text theirs = mir_text_split(self->arena, self->baseline.source->text);
    if (!mir_text_metadata_agrees(&ours, &theirs)) {
        gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                   "all functions fall back to LLVM's code: the two runs number their metadata "
                   "differently, so they cannot be mixed");
        for (uint32_t i = 0; i < self->outcomes.count; i++)
            self->outcomes.items[i]->fallback = true;
        *chosen = &self->baseline;
        return GCN_OK;
    }
    const char *path = workshop_path(&self->shop, "mixed.mir");
    output_file file;
    if (!path || output_open(&file, self->context, self->arena, path) != GCN_OK)
        return GCN_FAILED;
    document_print(theirs.ir, file.stream);
    for (uint32_t i = 0; i < sides->count; i++)
        document_print_late(outcome_of(self, sides->theirs[i].fn)->fallback
                                ? theirs.functions.items[i]
                                : ours.functions.items[sides->our_index[i]],
                            file.stream);
    self->mixed.file = (llc_file){.path = path, .at = CUT_FINAL};
    *chosen = &self->mixed;
    return output_commit(&file) == GCN_OK ? program_load(self, &self->mixed) : GCN_FAILED;
}

gcn_status choose_code(program **chosen, compilation *self) {
    comparison sides;
    if (program_advance(self, &self->ours, CUT_FINAL, 0) != GCN_OK ||
        program_load(self, &self->ours) != GCN_OK || finish_baseline(self) != GCN_OK ||
        measure_sides(&sides, self) != GCN_OK)
        return GCN_FAILED;
    const uint32_t fallen = decide(self, &sides);
    if (fallen && fallen < sides.count)
        return splice(chosen, self, &sides);
    *chosen = fallen == sides.count ? &self->baseline : &self->ours;
    self->ours.file.path = NULL; /* llc's own print of it is not fit to be resumed */
    return GCN_OK;
}
