/* Spilling settles how many pieces are live, not whether tuples pack. Where they do not, it is
 * repeated with a growing margin. */
#include "attempt.h"

#include "coalesce.h"
#include "colour.h"
#include "spill.h"
#include "util.h"

#include <math.h>

enum { MODEST_MARGIN = 2, STYLES_PER_EFFORT = 3 };

static const double FEW_MOVES = 0.005; /* of the issue cycles */
/* Of a reload's latency: what one wave alone should start it ahead, and what it waits after all. */
static const float LEAD_SHARE = 0.5F, WAIT_SHARE = 0.1F;
static const float STORE_WEIGHT = 2; /* in reloads */

gcn_status problem_init(problem *self, gcn_function *fn, const uint8_t *families, family kind,
                        gcn_arena *arena) {
    *self = (problem){.arena = arena, .effort = 1};
    if (listing_build(&self->code, fn, families, kind, arena) != GCN_OK)
        return GCN_FAILED;
    self->live = ranges_build(&self->code, &self->code.touches, arena);
    ranges_excuse_uniform(&self->live, &self->code);
    self->load = ranges_load(&self->live, &self->code, arena);
    return GCN_OK;
}

static int32_t *spare_of(const problem *self, const int32_t *load, regset usable,
                         gcn_arena *arena) {
    int32_t *spare = ranges_room(&self->live, &self->code, usable, arena);
    for (uint32_t position = 0; position < read_position(self->code.layout.num_nodes); position++)
        spare[position] -= load[position];
    return spare;
}

static int32_t shortage_of(const problem *self, const int32_t *spare) {
    int32_t least = INT32_MAX;
    for (uint32_t position = 0; position < read_position(self->code.layout.num_nodes); position++)
        least = spare[position] < least ? spare[position] : least;
    return -least;
}

int32_t problem_shortage(const problem *self, regset usable) {
    gcn_arena *scratch = gcn_arena_create(self->arena);
    int32_t shortage = shortage_of(self, spare_of(self, self->load, usable, scratch));
    gcn_arena_free(scratch);
    return shortage;
}

static const gcn_opcode *reload_opcode(const problem *self) {
    return gcn_spill_opcode(gcn_function_target(self->code.fn), GCN_BANK_BIT(self->code.file.bank),
                            1, true);
}

static spill_options prices_of(const problem *self, const allowance *given, int32_t shortage) {
    const gcn_opcode *reload = reload_opcode(self);
    float issue = (float)gcn_function_target(self->code.fn)->issue_cycles;
    if (!reload->latency || shortage <= (int32_t)regset_count(given->agprs))
        return (spill_options){.reload = issue, .store = issue, .remat = issue * 0.9F};
    float access = issue + (float)reload->busy;
    float latency = (float)reload->latency, waves = (float)given->waves;
    return (spill_options){.lead = LEAD_SHARE * latency / sqrtf(waves),
                           .reload = access,
                           .store = STORE_WEIGHT * access,
                           .remat = issue,
                           .wait = WAIT_SHARE * latency / waves};
}

/* Takes the colouring as the allocation's if it is the first, or leaves fewer copies. */
static uint32_t try_style(const problem *self, const colour_options *options, const int32_t *spare,
                          allocation *out, double *copies) {
    gcn_arena *arena = gcn_arena_create(out->arena);
    colouring colours;
    uint32_t stuck = colour(&colours, &self->code, &out->live, spare, options, arena);
    double left = stuck == GCN_NONE ? coalesce_copies_left(&colours) : INFINITY;
    if (left >= *copies) {
        gcn_arena_free(arena);
        return stuck;
    }
    gcn_arena_free(out->colours.arena);
    out->colours = colours;
    *copies = left;
    return GCN_NONE;
}

static bool has_few_moves(const problem *self, const colouring *colours) {
    double issue = gcn_function_target(self->code.fn)->issue_cycles;
    return issue * coalesce_moves_left(colours) <= FEW_MOVES * self->code.layout.issue_cycles;
}

/* No one style packs every function well, so others are tried while the moves cost something. */
static uint32_t finish(const problem *self, const allowance *given, const int32_t *spare,
                       allocation *out) {
    bool is_ordinary = self->code.file.family != FAMILY_WHOLE_WAVE;
    colour_options options = {.usable = given->usable,
                              .shunned = self->shunned,
                              .effort = self->effort,
                              .lead_loads = is_ordinary,
                              .may_split = is_ordinary};
    double copies = INFINITY;
    uint32_t stuck = GCN_NONE;
    for (; options.style < COLOUR_STYLES; options.style++) {
        stuck = try_style(self, &options, spare, out, &copies);
        bool is_coloured = isfinite(copies);
        if (options.style + 1 >= (is_coloured ? STYLES_PER_EFFORT : 1) * self->effort ||
            (is_coloured && has_few_moves(self, &out->colours)))
            break;
    }
    if (!isfinite(copies))
        return stuck;
    out->patches = patches_of(&out->colours);
    out->cost = overhead_of_patches(&out->colours, &out->patches, reload_opcode(self)->latency);
    return GCN_NONE;
}

/* Whether the code fits, and is affordable. If not, a wider margin would not help. */
static bool spill(problem *self, const allowance *given, const int32_t *spare, int32_t margin,
                  allocation *out, uint32_t *stuck) {
    if (!self->pauses.code)
        self->pauses = pauses_build(&self->code, &self->live, self->arena);
    spill_options options = prices_of(self, given, shortage_of(self, spare) + margin);
    options.margin = margin;
    spill_choice choice = spill_choose(&self->pauses, spare, &options, out->arena);
    if (choice.stuck != GCN_NONE) {
        *stuck = choice.stuck;
        return false;
    }
    touch_vector touches = spill_touches(&self->pauses, &choice, options.lead, out->arena);
    out->live = ranges_build(&self->code, &touches, out->arena);
    out->slots = slots_assign(&self->code, &out->live, &touches, given->agprs, out->arena);
    out->cost = overhead_of_touches(&self->code, &out->live);
    return given->is_final || given->affords(given, &out->cost);
}

static allocation *allocation_new(const problem *self) {
    gcn_arena *arena = gcn_arena_create(self->arena);
    allocation *out = GCN_NEW(arena, allocation, 1);
    *out = (allocation){.arena = arena, .live = self->live};
    return out;
}

allocation *attempt(problem *self, const allowance *given, uint32_t *stuck) {
    int32_t *spare = spare_of(self, self->load, given->usable, self->arena);
    int32_t shortage = shortage_of(self, spare);
    int32_t widest = given->is_final ? 2 * MAX_REGISTERS : MODEST_MARGIN;
    for (int32_t margin = 0; margin <= widest; margin += margin < MODEST_MARGIN ? 1 : margin) {
        bool spills = shortage + margin > 0;
        if (spills ? !given->is_final && !given->affords : margin > 0)
            continue;
        allocation *out = allocation_new(self);
        bool fits = !spills || spill(self, given, spare, margin, out, stuck);
        if (fits) {
            const int32_t *load =
                spills ? ranges_load(&out->live, &self->code, out->arena) : self->load;
            *stuck = finish(self, given, spare_of(self, load, given->usable, out->arena), out);
            if (*stuck == GCN_NONE)
                return out;
        }
        gcn_arena_free(out->arena);
        if (!fits)
            break;
    }
    return NULL;
}
