/* Noting the stores, loads and comparisons of a run. */
#include "verify/recording.h"

/* The pages of random buffers that one run may touch. */
enum { PAGE_LIMIT = 8192 };

/* A wrong instruction is wrong for most lanes, so a few of them are observed. */
#define OBSERVED_LANES UINT64_C(0x8040201008040203)
/* Keeps the made-up addresses of texels apart from real ones. */
#define IMAGE_BIT (UINT64_C(1) << 63)

static actor actor_at(const exec_site *site, uint32_t lane) {
    return (actor){site->pc, site->group, site->wave, lane};
}

bool lanes_agree(const exec_site *site, const uint64_t *values) {
    for (uint64_t rest = site->lanes; rest; rest &= rest - 1)
        if (values[__builtin_ctzll(rest)] != values[__builtin_ctzll(site->lanes)])
            return false;
    return true;
}

/* The bits of the word at `word` that lie in `bytes` bytes from `start`. */
static uint32_t bits_within(uint64_t word, uint64_t start, uint32_t bytes) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < 4; i++)
        bits |= word + i - start < bytes ? 0xffU << 8 * i : 0;
    return bits;
}

static uint32_t poison_in(uint64_t word, const exec_access *access, uint32_t lane, uint64_t start) {
    uint32_t bits = access->poisoned >> lane & 1 ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < EXEC_LANE_DWORDS; i++)
        if (access->poisoned_data[i] >> lane & 1)
            bits |= bits_within(word, start + UINT64_C(4) * i, 4);
    return bits;
}

static void note_store(recording *self, stored_word word, uint32_t written) {
    const uint32_t index = id_map_get(&self->word_by_address, word.address);
    word.time = self->stores++;
    word.poison &= written;
    if (index != GCN_NONE) {
        word.poison |= self->words.items[index].poison & ~written;
        self->words.items[index] = word;
        return;
    }
    id_map_put(&self->word_by_address, self->job.arena, word.address, self->words.count);
    GCN_PUSH(self->job.arena, &self->words, word);
}

static void on_store(const exec_access *access, void *data) {
    const bool is_image = access->space == EXEC_IMAGE;
    for (uint64_t rest = is_image || access->space == EXEC_GLOBAL ? access->site.lanes : 0; rest;
         rest &= rest - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(rest);
        const uint64_t start =
            is_image ? IMAGE_BIT | access->addresses[lane] >> 6 << 4 : access->addresses[lane];
        for (uint64_t word = start / 4 * 4; word < start + access->bytes; word += 4)
            note_store(data,
                       (stored_word){word, .by = actor_at(&access->site, lane),
                                     .texel = is_image ? access->data[(word - start) / 4][lane] : 0,
                                     .is_image = is_image,
                                     .poison = poison_in(word, access, lane, start)},
                       bits_within(word, start, access->bytes));
    }
}

static void observe(recording *self, actor by, uint64_t value, bool is_load) {
    const uint64_t who = hash_mix(by.group, (uint64_t)by.wave << 8 | by.lane << 1 | is_load);
    const uint64_t key = hash_mix(hash_mix(who, value), value >> 32);
    if (recording_has_observed(self, key))
        return;
    id_map_put(&self->observation_by_key, self->job.arena, key, self->observations.count);
    GCN_PUSH(self->job.arena, &self->observations, (observation){key, value, by, is_load});
}

/* The sides lay out scratch memory and their own data differently, so only buffers count. */
static void on_load(const exec_access *access, void *data) {
    const bool is_image = access->space == EXEC_IMAGE;
    if (!is_image && access->space != EXEC_GLOBAL)
        return;
    for (uint64_t rest =
             (access->scalar ? 1 : access->site.lanes & OBSERVED_LANES) & ~access->poisoned;
         rest; rest &= rest - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(rest);
        const uint64_t start = access->addresses[lane];
        if (!is_image && start >= CODE_OBJECT_BASE)
            continue;
        for (uint32_t at = 0; at < (is_image ? 1 : access->bytes); at += 4)
            observe(data, actor_at(&access->site, access->scalar ? EXEC_LANES : lane), start + at,
                    true);
    }
}

/* Small numbers may be addresses in a frame, and a pointer may stand in for a loop's counter. The
 * payload of a NaN depends on the order of operands. None of these need agree. */
static bool is_telling(uint64_t operand) {
    const uint32_t top = operand >> 32 ? (uint32_t)(operand >> 32) : (uint32_t)operand;
    return top >> 20 != 0 && (top & 0x7fc00000) != 0x7fc00000;
}

static void observe_operand(recording *self, const exec_comparison *comparison,
                            const uint64_t *values) {
    const exec_site *site = &comparison->site;
    if (lanes_agree(site, values)) /* perhaps a constant, which a compiler may adjust */
        return;
    for (uint64_t rest = site->lanes & OBSERVED_LANES & ~comparison->poisoned; rest;
         rest &= rest - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(rest);
        if (is_telling(values[lane]))
            observe(self, actor_at(site, lane), values[lane], false);
    }
}

/* A wrong value hardly ever changes the outcome of an equality. It does that of an order, which
 * right code may also test on other values: x >= 2d as x / 2 >= d. */
static void on_compare(const exec_comparison *comparison, void *data) {
    if (comparison->scalar || !comparison->is_equality)
        return;
    observe_operand(data, comparison, comparison->left);
    observe_operand(data, comparison, comparison->right);
}

exec_result runtime_run(runtime *out, loaded_kernel kernel, const launch_request *request,
                        run_settings settings, exec_observer observer) {
    exec_result result = {.fault = {EXEC_MEMORY_LIMIT, .reason = "out of memory"}};
    if (!runtime_open(out, kernel, request, PAGE_LIMIT))
        return result;
    out->launch.allow_poison = !settings.stops_at_poison;
    out->launch.poison_seed = settings.poison_seed;
    out->launch.step_limit = settings.step_limit;
    out->launch.coverage = settings.coverage;
    out->launch.observer = observer;
    exec_run(&result, &out->launch);
    return result;
}

void recording_make(recording *out, loaded_kernel kernel, const launch_request *request,
                    run_settings settings) {
    *out = (recording){.kernel = kernel};
    const exec_observer observer = {settings.observes ? on_load : NULL, on_store,
                                    settings.observes ? on_compare : NULL, .data = out};
    out->run = runtime_run(&out->job, kernel, request, settings, observer);
}

void recording_close(recording *self) {
    runtime_close(&self->job);
}

const stored_word *recording_word(const recording *self, uint64_t address) {
    const uint32_t index = id_map_get(&self->word_by_address, address);
    return index == GCN_NONE ? NULL : &self->words.items[index];
}

/* A buffer may end within the word. */
bool recording_value(uint32_t *value, recording *self, uint64_t address, bool is_image) {
    const stored_word *word = is_image ? recording_word(self, address) : NULL;
    *value = word ? word->texel : 0;
    for (size_t size = sizeof *value; !is_image && size; size--)
        if (exec_memory_read(self->job.launch.memory, address, value, size))
            return true;
    return word;
}

bool recording_has_observed(const recording *self, uint64_t key) {
    return id_map_get(&self->observation_by_key, key) != GCN_NONE;
}
