#include "support/map.h"

#include <string.h>

struct name_entry {
    const char *key; /* NULL in a free entry */
    const void *value;
    uint32_t length, hash;
};

struct id_entry {
    uint64_t key;
    uint32_t id;
    bool used;
};

uint64_t hash_bytes(const void *bytes, size_t length) {
    const char *next = bytes;
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*next++;
    return hash_mix(hash_mix(hash, word), 0);
}

static uint32_t larger_capacity(uint32_t capacity) {
    return capacity ? capacity * 2 : 16;
}

static struct name_entry *name_slot(const name_map *map, const char *key, size_t length,
                                    uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        struct name_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length)))
            return entry;
    }
}

static void grow_names(name_map *map, gcn_arena *arena) {
    name_map old = *map;
    map->entries = GCN_NEW(arena, struct name_entry, larger_capacity(old.capacity));
    map->capacity = larger_capacity(old.capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        const struct name_entry *entry = &old.entries[i];
        if (entry->key)
            *name_slot(map, entry->key, entry->length, entry->hash) = *entry;
    }
}

void *name_map_get(const name_map *map, const char *key, size_t length) {
    if (!map->count)
        return NULL;
    return (void *)name_slot(map, key, length, (uint32_t)hash_bytes(key, length))->value;
}

void name_map_put(name_map *map, gcn_arena *arena, const char *key, size_t length,
                  const void *value) {
    if (map->count >= map->capacity / 2)
        grow_names(map, arena);
    uint32_t hash = (uint32_t)hash_bytes(key, length);
    struct name_entry *entry = name_slot(map, key, length, hash);
    map->count += !entry->key;
    *entry = (struct name_entry){key, value, (uint32_t)length, hash};
}

static struct id_entry *id_slot(const id_map *map, uint64_t key) {
    for (uint64_t index = hash_mix(hash_mix(0, key), 0);; index++) {
        struct id_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

static void grow_ids(id_map *map, gcn_arena *arena) {
    id_map old = *map;
    map->entries = GCN_NEW(arena, struct id_entry, larger_capacity(old.capacity));
    map->capacity = larger_capacity(old.capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *id_slot(map, old.entries[i].key) = old.entries[i];
}

uint32_t id_map_get(const id_map *map, uint64_t key) {
    if (!map->count)
        return GCN_NONE;
    const struct id_entry *entry = id_slot(map, key);
    return entry->used ? entry->id : GCN_NONE;
}

void id_map_put(id_map *map, gcn_arena *arena, uint64_t key, uint32_t id) {
    if (map->count >= map->capacity / 2)
        grow_ids(map, arena);
    struct id_entry *entry = id_slot(map, key);
    map->count += !entry->used;
    *entry = (struct id_entry){key, id, true};
}
