/* A search that is guided by coverage, as in a fuzzer. Inputs with which the first side ends and
 * runs new instructions are compared and kept, and most further ones are mutants of those. Effort
 * is counted in steps, so a verdict never depends on the clock. */
#include "verify/search.h"

#include "verify/probe.h"

enum {
    STEP_BUDGET = 1000000, /* for the probes of the first round */
    MFMA_STEPS = 64,       /* about what a matrix instruction costs the executor */
    MAX_PROBES = 250,
    MAX_FRUITLESS = 50, /* probes in a row, once enough has run */
    MIN_LAUNCHES = 4,   /* are drawn afresh, before any is varied */
    /* A wrong value may show on few inputs, so this many are compared even if they run nothing new,
     * within a budget of their own. */
    SPARE_LAUNCHES = 48,
    SPARE_STEPS = 300000,
    VARIANTS = 3,
    MAX_OVERLAPS = 12,
    ROUNDS = 2,
    ROUNDS_WITH_GIVEN_INPUTS = 4
};

static const double least_coverage = 0.5;

typedef struct search {
    const kernel_pair *pair;
    input_source source;
    gcn_arena *arena;
    bool observes;
    coverage coverage[2];
    GCN_VECTOR(inputs) kept;
    inputs widest; /* those with which most has run */
    uint32_t widest_count;
    uint64_t longest_steps; /* for each work-group */

    uint64_t step_limit, steps, compared_steps;
    uint32_t probes, fruitless;
    bool wants_lds, has_hit_limit, has_evidence, is_over;
    const char *obstacle; /* why the last launch that was of no use was not */
    kernel_verdict verdict;
} search;

/* Such a kernel is given no LDS at launch: the second side has its spills where that would be. */
static bool spills_to_lds(const search *self) {
    return self->pair->sides[0].kernel->descriptor.group_segment_size <
           self->pair->sides[1].kernel->descriptor.group_segment_size;
}

static void conclude(search *self, verdict_kind kind, const comparison *found,
                     const inputs *tried) {
    self->is_over = true;
    self->verdict.kind = kind;
    self->verdict.reason = found->text;
    self->verdict.request = inputs_request(&self->source, tried, self->arena);
    self->verdict.watched[0] = found->watched[0];
    self->verdict.watched[1] = found->watched[1];
}

static bool is_overlap_in_doubt(const search *self, const inputs *tried) {
    const parameter *parameters = self->source.signature->parameters;
    return tried->moved != GCN_NONE &&
           (parameters[tried->moved].aliasing == ALIASING_UNKNOWN ||
            parameters[tried->onto.argument].aliasing == ALIASING_UNKNOWN);
}

/* Returns whether the sides are the same on it. */
static bool compare(search *self, const inputs *tried, const launch_request *request) {
    const run_settings settings = {self->step_limit, .observes = self->observes,
                                   .coverage = self->coverage[1].marks};
    comparison found = compare_launch(self->pair, request, settings, self->arena);
    coverage_collect(&self->coverage[1], found.outcome != LAUNCH_UNDECIDED);
    self->verdict.launches += found.outcome != LAUNCH_UNDECIDED;
    self->has_evidence |= found.has_evidence;
    if (found.outcome == LAUNCH_UNDECIDED) {
        self->obstacle = found.text;
    } else if (found.outcome == LAUNCH_DIFFERENT && is_overlap_in_doubt(self, tried)) {
        found.text = gcn_arena_format(self->arena,
                                      "they differ if arguments %u and %u overlap, and the code "
                                      "does not say whether they may\n%s",
                                      tried->onto.argument, tried->moved, found.text);
        conclude(self, VERDICT_INCONCLUSIVE, &found, tried);
    } else if (found.outcome == LAUNCH_DIFFERENT) {
        conclude(self, VERDICT_DIFFERENT, &found, tried);
    }
    return found.outcome == LAUNCH_SAME;
}

static void note_fault(search *self, const exec_fault *fault) {
    const bool breaks_rule = fault->kind == EXEC_BAD_LAUNCH || fault->kind == EXEC_BAD_REGISTER ||
                             fault->kind == EXEC_MISSING_WAIT;
    self->verdict.doubts_first |= breaks_rule;
    self->has_hit_limit |= fault->kind == EXEC_STEP_LIMIT;
    if (!self->obstacle || breaks_rule || fault->kind == EXEC_NOT_COVERED)
        self->obstacle =
            gcn_arena_format(self->arena, "%s faults: %s", self->pair->labels[0],
                             describe_fault(self->pair->sides[0].code, self->arena, fault));
}

static void keep(search *self, const inputs *tried, coverage_gain gain, uint64_t steps) {
    steps /= (uint64_t)tried->groups[0] * tried->groups[1] * tried->groups[2];
    if (steps > self->longest_steps) {
        self->longest_steps = steps;
        self->verdict.longest = inputs_request(&self->source, tried, self->arena);
    }
    if (gain.all > self->widest_count) {
        self->widest = *tried;
        self->widest_count = gain.all;
    }
    if (gain.fresh || self->kept.count < MIN_LAUNCHES)
        GCN_PUSH(self->arena, &self->kept, *tried);
}

/* Returns whether `tried` has been changed by what was learnt, and deserves another try. */
static bool try_inputs(search *self, inputs *tried, bool insists) {
    gcn_arena *arena = gcn_arena_create(self->arena);
    const inputs original = inputs_copy(&self->source, tried);
    const launch_request request = inputs_request(&self->source, &original, arena);
    const run_settings settings = {self->step_limit, .coverage = self->coverage[0].marks};
    const probe_result probed = probe_run(&self->source, tried, &request, settings);
    const exec_fault *fault = &probed.run.fault;
    const uint64_t effort = probed.run.executed.steps + MFMA_STEPS * probed.run.executed.mfma;
    self->steps += effort;
    self->probes++;
    self->fruitless++;

    const coverage_gain gain = coverage_gain_of(&self->coverage[0]);
    const bool is_same =
        !fault->kind && (gain.fresh || insists) && compare(self, &original, &request);
    coverage_collect(&self->coverage[0], is_same);
    self->compared_steps += is_same ? effort : 0;
    if (is_same && original.moved == GCN_NONE)
        keep(self, &original, gain, probed.run.executed.steps);
    if (is_same && gain.fresh)
        self->fruitless = 0;
    if (fault->kind)
        note_fault(self, fault);
    gcn_arena_free(arena);
    const bool lacked_lds = fault->kind == EXEC_BAD_LDS && !tried->has_lds && !spills_to_lds(self);
    tried->has_lds |= lacked_lds;
    self->wants_lds |= lacked_lds;
    return probed.has_learnt || lacked_lds;
}

static inputs next_inputs(search *self) {
    input_source *source = &self->source;
    if (self->kept.count < MIN_LAUNCHES || inputs_draw_below(source, 3) == 0) {
        inputs fresh = inputs_draw(
            source, self->probes && inputs_draw_below(source, 4) ? STYLE_SMALL : STYLE_WIDE);
        /* Not always, since it would hide a descriptor that asks for too little. */
        fresh.has_lds = self->wants_lds && inputs_draw_below(source, 2);
        return fresh;
    }
    const uint32_t parent = inputs_draw_below(source, self->kept.count);
    inputs mutant = inputs_copy(source, inputs_draw_below(source, 3) ? &self->kept.items[parent]
                                                                     : &self->widest);
    inputs_mutate(source, &mutant);
    return mutant;
}

static bool wants_any_launch(const search *self) {
    return self->verdict.launches < MIN_LAUNCHES ||
           (self->verdict.launches < SPARE_LAUNCHES && self->compared_steps < SPARE_STEPS);
}

static bool has_seen_enough(const search *self) {
    const double share = coverage_share(&self->coverage[0]);
    return !wants_any_launch(self) && share >= least_coverage &&
           (share == 1 || self->fruitless >= MAX_FRUITLESS);
}

static void explore(search *self, uint64_t budget) {
    const uint32_t probes = self->probes + MAX_PROBES;
    budget += self->steps;
    inputs tried = {0};
    bool tries_again = false;
    while (!self->is_over && self->steps < budget && self->probes < probes &&
           !has_seen_enough(self)) {
        tried = tries_again ? inputs_copy(&self->source, &tried) : next_inputs(self);
        tries_again = try_inputs(self, &tried, wants_any_launch(self));
    }
}

/* Code that has run only once may have had its results multiplied by 0, or never stored. So each
 * path is taken again with other data, and with other numbers, the latest found first. */
static void try_variants(search *self) {
    const uint64_t budget = self->steps + STEP_BUDGET;
    const uint32_t count = self->kept.count;
    for (uint32_t pass = 0; pass < VARIANTS; pass++) {
        for (uint32_t i = count; i-- > 0 && !self->is_over && self->steps < budget;) {
            inputs variant = inputs_copy(&self->source, &self->kept.items[i]);
            if (pass)
                inputs_mutate(&self->source, &variant);
            inputs_freshen(&self->source, &variant, pass % 2 == 0);
            try_inputs(self, &variant, true);
        }
    }
}

static bool may_overlap(const parameter *written, const parameter *other) {
    return written != other && written->is_written && (other->is_read || other->is_written) &&
           !written->given && !other->given && written->aliasing && other->aliasing &&
           (!written->alias_type || !other->alias_type || written->alias_type == other->alias_type);
}

/* Distinct buffers hide every fault of alias analysis. Each pair is tried at one address first, and
 * then an element apart, which is what an unrolled loop needs. */
static void try_overlaps(search *self) {
    const signature *known = self->source.signature;
    inputs base = inputs_copy(&self->source, &self->widest);
    inputs_freshen(&self->source, &base, false);
    const uint64_t budget = self->steps + STEP_BUDGET;
    uint32_t left = MAX_OVERLAPS;
    for (int64_t shift = 0; shift > -2; shift--) {
        for (uint64_t pair = 0; pair < (uint64_t)known->count * known->count; pair++) {
            const uint32_t moved = (uint32_t)(pair / known->count), onto = pair % known->count;
            const parameter *written = &known->parameters[moved], *other = &known->parameters[onto];
            const bool can_shift =
                written->element_size && written->element_size == other->element_size;
            if (!left || self->is_over || self->steps > budget)
                return;
            if (!may_overlap(written, other) || (shift && !can_shift))
                continue;
            inputs tried = inputs_copy(&self->source, &base);
            tried.moved = moved;
            tried.onto = (buffer_place){onto, -shift * written->element_size};
            try_inputs(self, &tried, true);
            left--;
        }
    }
}

static bool has_given_inputs(const search *self) {
    const signature *known = self->source.signature;
    for (uint32_t i = 0; i < known->count; i++)
        if (known->parameters[i].given)
            return true;
    return false;
}

static void weigh_evidence(search *self) {
    kernel_verdict *verdict = &self->verdict;
    const char *shortfall = !verdict->launches                   ? "no launch could be compared"
                            : verdict->coverage < least_coverage ? "less than half of it ran"
                            : !self->has_evidence && verdict->coverage < 1 ? "it stored nothing"
                                                                           : NULL;
    verdict->doubts_first |= !verdict->launches;
    verdict->kind = shortfall ? VERDICT_INCONCLUSIVE : VERDICT_SAME;
    verdict->reason = shortfall && self->obstacle ? gcn_arena_format(self->arena, "%s; in one, %s",
                                                                     shortfall, self->obstacle)
                                                  : shortfall;
}

kernel_verdict verify_kernel(const kernel_pair *pair, signature *known,
                             const verify_settings *settings) {
    search self = {pair,
                   {known, pair->sides[0], .given = &settings->given},
                   known->arena,
                   .observes = !settings->memory_only};
    for (int side = 0; side < 2; side++)
        self.coverage[side] = coverage_of_kernel(self.arena, pair->sides[side]);
    /* Short runs come first, since most inputs that take long never end. */
    self.step_limit = 20000 + 8 * (uint64_t)self.coverage[0].instructions.count;
    uint64_t budget = STEP_BUDGET;
    for (int round = has_given_inputs(&self) ? ROUNDS_WITH_GIVEN_INPUTS : ROUNDS;;) {
        self.has_hit_limit = false;
        explore(&self, budget);
        if (!--round || self.is_over || !self.has_hit_limit ||
            coverage_share(&self.coverage[0]) >= least_coverage)
            break;
        self.step_limit *= 8;
        budget *= 4;
    }
    try_variants(&self);
    if (self.kept.count)
        try_overlaps(&self);
    self.verdict.coverage = coverage_share(&self.coverage[1]);
    self.verdict.unreached = coverage_gaps(&self.coverage[1], pair->sides[1].code, self.arena);
    if (!self.is_over)
        weigh_evidence(&self);
    return self.verdict;
}

const char *verify_check_given(loaded_kernel kernel, signature *known,
                               const verify_settings *settings) {
    input_source source = {known, kernel, .given = &settings->given};
    const inputs sample = inputs_draw(&source, STYLE_SMALL);
    const launch_request request = inputs_request(&source, &sample, known->arena);
    return request_check(&request, kernel, known->arena);
}
