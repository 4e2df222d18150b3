/* Arenas, growable arrays and bit sets.
 *
 * An allocation never returns NULL. When memory runs out, control leaves the running pass or
 * analysis and the host reports the failure, so keep in arenas whatever must not leak.
 * One thread at a time may use an arena. */
#ifndef GCNPIPE_MEMORY_H
#define GCNPIPE_MEMORY_H

#include <gcnpipe/base.h>

typedef struct gcn_arena gcn_arena;

/* A child is freed with its parent at the latest. The parent may be NULL. */
GCN_API gcn_arena *gcn_arena_create(gcn_arena *parent);
GCN_API void gcn_arena_free(gcn_arena *arena); /* accepts NULL */
/* Releases all that was allocated, children too, and keeps the arena for reuse. */
GCN_API void gcn_arena_reset(gcn_arena *arena);

GCN_API void *gcn_arena_alloc(gcn_arena *arena, size_t count, size_t size); /* zeroed */
GCN_API void *gcn_arena_copy(gcn_arena *arena, const void *items, size_t count, size_t size);
GCN_API char *gcn_arena_string(gcn_arena *arena, const char *text, size_t length);
GCN_API char *gcn_arena_format(gcn_arena *arena, const char *format, ...) GCN_PRINTF(2, 3);
/* Moves a full array to a larger place and updates `capacity`; GCN_PUSH calls it. */
GCN_API void *gcn_arena_grow(gcn_arena *arena, void *items, uint32_t *capacity, size_t size);

/* Runs `work`, and returns its status. If memory runs out below it, sets `*exhausted` and fails.
 * A host calls the library under such a guard; without one, running out of memory aborts. */
GCN_API gcn_status gcn_memory_guard(gcn_status (*work)(void *data), void *data, bool *exhausted);

#define GCN_NEW(arena, type, count) ((type *)gcn_arena_alloc(arena, count, sizeof(type)))

/* A growable array; all zeroes is the empty one. */
#define GCN_VECTOR(type) \
    struct { \
        type *items; \
        uint32_t count; \
        uint32_t capacity; \
    }

#define GCN_PUSH(arena, vector, ...) \
    do { \
        if ((vector)->count == (vector)->capacity) \
            (vector)->items = (__typeof__((vector)->items))gcn_arena_grow( \
                arena, (void *)(vector)->items, &(vector)->capacity, \
                sizeof(__typeof__(*(vector)->items))); \
        (vector)->items[(vector)->count] = (__VA_ARGS__); \
        (vector)->count++; \
    } while (0)

typedef GCN_VECTOR(uint32_t) gcn_id_vector;

/* A read-only list of dense ids. */
typedef struct gcn_ids {
    const uint32_t *items;
    uint32_t count;
} gcn_ids;

static inline size_t gcn_bits_words(size_t bits) {
    return (bits + 63) / 64;
}

static inline uint64_t *gcn_bits_new(gcn_arena *arena, size_t bits) {
    return GCN_NEW(arena, uint64_t, gcn_bits_words(bits));
}

static inline bool gcn_bits_test(const uint64_t *bits, size_t index) {
    return (bits[index / 64] >> (index % 64) & 1) != 0;
}

static inline void gcn_bits_set(uint64_t *bits, size_t index) {
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void gcn_bits_clear(uint64_t *bits, size_t index) {
    bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

#endif
