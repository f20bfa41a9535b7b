#include "base/map.h"

#include <string.h>

struct TvMapEntry {
    TvMapEntry *next;
    void *value;
    uint64_t hash;
    size_t length;
    unsigned char key[];
};

static uint64_t word_at(const unsigned char *bytes, size_t length) {
    uint64_t word = 0;
    if (length >= sizeof word)
        memcpy(&word, bytes, sizeof word); /* a constant size, so that this is one load */
    else
        memcpy(&word, bytes, length);
    return word;
}

static uint64_t hash_bytes(const unsigned char *bytes, size_t length) {
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        hash = (hash ^ word_at(bytes + at, length - at)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

static TvMapEntry *find(const TvMap *map, const void *key, size_t length, uint64_t hash) {
    if (!map->bucket_count)
        return NULL;
    for (TvMapEntry *entry = map->buckets[hash & (map->bucket_count - 1)]; entry; entry = entry->next)
        if (entry->hash == hash && entry->length == length && (!length || !memcmp(entry->key, key, length)))
            return entry;
    return NULL;
}

static void link_entry(TvMap *map, TvMapEntry *entry) {
    TvMapEntry **bucket = &map->buckets[entry->hash & (map->bucket_count - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(TvMap *map) {
    TvMapEntry **old = map->buckets;
    size_t old_count = map->bucket_count;
    map->bucket_count = old_count ? 4 * old_count : 16;
    map->buckets = TV_NEW_ARRAY(map->arena, TvMapEntry *, map->bucket_count);
    for (size_t i = 0; i < old_count; i++)
        while (old[i]) {
            TvMapEntry *entry = old[i];
            old[i] = entry->next;
            link_entry(map, entry);
        }
}

void *tv_map_get(const TvMap *map, const void *key, size_t length) {
    TvMapEntry *entry = find(map, key, length, hash_bytes(key, length));
    return entry ? entry->value : NULL;
}

void **tv_map_place(TvMap *map, const void *key, size_t length) {
    uint64_t hash = hash_bytes(key, length);
    TvMapEntry *entry = find(map, key, length, hash);
    if (entry)
        return &entry->value;
    if (map->count++ >= map->bucket_count)
        grow(map);
    entry = tv_allocate(map->arena, 1, sizeof *entry + length);
    entry->hash = hash;
    entry->length = length;
    if (length)
        memcpy(entry->key, key, length);
    link_entry(map, entry);
    return &entry->value;
}
