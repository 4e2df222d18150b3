/* Places the hardest webs first, at the lowest free place. One that finds none evicts others, and
 * one that keeps being evicted is split. */
#include "colour.h"

#include "coalesce.h"
#include "evict.h"
#include "lead.h"
#include "split.h"
#include "tune.h"
#include "util.h"

enum { RANKS = 2 * 33 };

typedef struct colourer {
    colouring *colours;
    const colour_options *options;
    evictor evictor;
    splitter splitter;
    gcn_id_vector homeless;
    uint64_t max_steps;
} colourer;

static uint32_t start_of(const colouring *colours, const web *subject) {
    uint32_t start = GCN_NONE;
    for (uint32_t i = 0; i < subject->count; i++)
        start = min_of(start, web_span(colours, subject, i)->start);
    return start;
}

static uint32_t rank_of(const colouring *colours, const web *subject) {
    (void)colours;
    uint32_t narrowness = 32 - min_of(subject->width, 32);
    if (TUNE(order, 0) == 1)
        return 2 * narrowness + !subject->crosses_blocks;
    if (TUNE(order, 0) == 2)
        return 0;
    return (subject->crosses_blocks ? 0 : RANKS / 2) + narrowness;
}

/* A stable counting sort of webs. */
static uint32_t *sort_webs(const colouring *colours, const uint32_t *ids, uint32_t num_keys,
                           uint32_t (*key_of)(const colouring *, const web *)) {
    uint32_t count = colours->webs.count;
    uint32_t *next = GCN_NEW(colours->arena, uint32_t, num_keys + 1);
    uint32_t *keys = GCN_NEW(colours->arena, uint32_t, count);
    uint32_t *sorted = GCN_NEW(colours->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = key_of(colours, &colours->webs.items[ids[i]]);
        next[keys[i] + 1]++;
    }
    for (uint32_t key = 0; key < num_keys; key++)
        next[key + 1] += next[key];
    for (uint32_t i = 0; i < count; i++)
        sorted[next[keys[i]]++] = ids[i];
    return sorted;
}

/* A lane mask in vcc lets LLVM use the short encodings of the instructions around it. */
static bool suits_vcc(const colouring *colours, const web *subject) {
    const span *first = web_span(colours, subject, 0);
    const node *writer = node_at(&colours->code->layout, first->needed);
    return subject->width == colours->code->file.vcc.count && !subject->crosses_blocks &&
           subject->length <= TUNE(vcc, 32) && writer->instrs &&
           (writer->instrs[0]->opcode->flags & GCN_OP_VOP3);
}

static uint32_t choose(const colourer *self, const web *subject, const regset *free) {
    const colouring *colours = self->colours;
    uint32_t reg = coalesce_choose(colours, subject, free);
    if (reg != GCN_NONE)
        return reg;
    uint32_t vcc = file_vcc(&colours->code->file);
    if (regset_has(free, vcc) && suits_vcc(colours, subject))
        return vcc;
    regset welcome = regset_minus(*free, self->options->shunned);
    return regset_next(regset_empty(welcome) ? free : &welcome, 0);
}

/* Queues what replaces the web, if anything does. */
static bool try_split(colourer *self, uint32_t id) {
    colouring *colours = self->colours;
    uint32_t first = colours->webs.count, evictions = colours->webs.items[id].evictions;
    bool apart = split_web(&self->splitter, colours, id);
    if (!apart && colours->webs.items[id].count)
        return false;
    if (!apart) {
        /* The same web with idle cuts in it: keep its id. */
        web *same = &colours->webs.items[colours->webs.count - 1];
        colours->webs.items[id] = *same;
        colours->webs.items[id].evictions = (uint16_t)evictions;
        for (uint32_t i = 0; i < same->count; i++)
            web_span(colours, same, i)->web = id;
        colours->webs.count = first;
        return false;
    }
    for (uint32_t part = colours->webs.count; part-- > first;) {
        colours->webs.items[part].evictions = (uint16_t)TUNE(inherit, 1);
        if (colours->webs.items[part].count)
            GCN_PUSH(colours->arena, &self->homeless, part);
    }
    return true;
}

static bool place(colourer *self, uint32_t id) {
    colouring *colours = self->colours;
    web *subject = &colours->webs.items[id];
    regset places = web_places(colours, subject);
    regset free = web_fits(colours, &colours->taken, subject, places, GCN_NONE);
    if (regset_empty(free) && lead_drop(colours, subject))
        free = web_fits(colours, &colours->taken, subject, places, GCN_NONE);
    if (!regset_empty(free)) {
        web_assign(colours, subject, choose(self, subject, &free));
        return true;
    }
    uint32_t evictions = subject->evictions;
    if (self->evictor.steps > self->max_steps || evictions > TUNE(give_up, 24))
        return false;
    bool may_split = self->options->may_split;
    if (may_split && evictions >= TUNE(patience, 1) && try_split(self, id))
        return true;
    subject = &colours->webs.items[id];
    uint32_t reg = evict_for(&self->evictor, colours, subject, places, &self->homeless);
    if (reg == GCN_NONE)
        return may_split && try_split(self, id);
    web_assign(colours, subject, reg);
    return true;
}

uint32_t colour(colouring *out, const listing *code, const ranges *live, int32_t *spare,
                const colour_options *options, gcn_arena *arena) {
    *out = (colouring){.code = code, .ranges = live, .arena = arena, .usable = options->usable};
    out->spare = spare;
    webs_build(out);
    if (options->lead_loads)
        lead_plan(out);

    uint32_t count = out->webs.count;
    const uint32_t *order = sets_new(arena, count);
    order = sort_webs(out, order, read_position(code->layout.num_nodes), start_of);
    order = sort_webs(out, order, RANKS, rank_of);

    colourer self = {.colours = out, .options = options};
    self.max_steps = (uint64_t)options->effort * TUNE(steps, 500) * (live->num_touches + 2000);
    for (uint32_t i = 0; i < count; i++) {
        GCN_PUSH(arena, &self.homeless, order[i]);
        while (self.homeless.count) {
            uint32_t id = self.homeless.items[--self.homeless.count];
            if (!place(&self, id)) {
                TRACE(
                    "  colour FAIL usable %u at %u/%u +%u steps/touch %.1f width %u evictions %u\n",
                    regset_count(options->usable), i, count, out->webs.count - count,
                    (double)self.evictor.steps / (live->num_touches + 1), out->webs.items[id].width,
                    out->webs.items[id].evictions);
                return start_of(out, &out->webs.items[id]) / 2;
            }
        }
    }
    coalesce_placed(out);
    TRACE("  colour ok usable %u webs %u +%u steps/touch %.1f moves %.0f (%.2f%%)\n",
          regset_count(options->usable), count, out->webs.count - count,
          (double)self.evictor.steps / (live->num_touches + 1), coalesce_moves_left(out),
          400 * coalesce_moves_left(out) / code->layout.issue_cycles);
    return GCN_NONE;
}
