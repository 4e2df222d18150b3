/* Hash maps in an arena. All zeroes is an empty map; entries are never removed. */
#ifndef GCN_SUPPORT_MAP_H
#define GCN_SUPPORT_MAP_H

#include <gcnpipe/memory.h>

/* From text to a pointer. Keys are borrowed, and need no NUL. */
typedef struct name_map {
    struct name_entry *entries;
    uint32_t count, capacity;
} name_map;

void *name_map_get(const name_map *map, const char *key, size_t length); /* or NULL */
void name_map_put(name_map *map, gcn_arena *arena, const char *key, size_t length,
                  const void *value);

/* From a number to an id. */
typedef struct id_map {
    struct id_entry *entries;
    uint32_t count, capacity;
} id_map;

uint32_t id_map_get(const id_map *map, uint64_t key); /* or GCN_NONE */
void id_map_put(id_map *map, gcn_arena *arena, uint64_t key, uint32_t id);

uint64_t hash_bytes(const void *bytes, size_t length);

static inline uint64_t hash_mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

#endif
