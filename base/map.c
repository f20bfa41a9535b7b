#include "base/map.h"

#include <string.h>

/* A number's tag is odd, and its slot holds its value. A string's is an even hash, and its slot holds an
 * entry. That of an empty slot is 0. */
struct TvMapSlot {
    uint64_t tag;
    void *content;
};

typedef struct {
    void *value;
    size_t length;
    unsigned char key[];
} Entry;

#define SPREAD 0x9E3779B97F4A7C15U

static uint64_t tag_of_bytes(const unsigned char *bytes, size_t length) {
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash << 29 | hash >> 35) + (word + 1) * SPREAD;
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | bytes[length - 1];
    hash = (hash ^ hash >> 32 ^ word) * SPREAD;
    return ((hash ^ hash >> 32) << 2) | 2;
}

static bool has_key(const Entry *entry, const void *key, size_t length) {
    return entry->length == length && (!length || !memcmp(entry->key, key, length));
}

/* The key's slot, or the empty one that it would get. Without a length, the tag is enough. */
static inline TvMapSlot *find(const TvMap *map, uint64_t tag, const void *key, const size_t *length) {
    for (size_t at = tag * SPREAD >> 32;; at++) {
        TvMapSlot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->tag || (slot->tag == tag && (!length || has_key(slot->content, key, *length))))
            return slot;
    }
}

static void grow(TvMap *map) {
    const TvMap old = *map;
    map->slot_count = old.slot_count ? (old.slot_count < 4096 ? 4 : 2) * old.slot_count : 8;
    map->slots = TV_NEW_ARRAY(map->arena, TvMapSlot, map->slot_count);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (!old.slots[i].tag)
            continue;
        size_t at = old.slots[i].tag * SPREAD >> 32;
        while (map->slots[at & (map->slot_count - 1)].tag)
            at++;
        map->slots[at & (map->slot_count - 1)] = old.slots[i];
    }
}

static inline TvMapSlot *claim(TvMap *map, uint64_t tag, const void *key, const size_t *length) {
    if (4 * map->count >= 3 * map->slot_count)
        grow(map);
    TvMapSlot *slot = find(map, tag, key, length);
    map->count += !slot->tag;
    slot->tag = tag;
    return slot;
}

void *tv_map_get(const TvMap *map, const void *key, size_t length) {
    const Entry *entry = map->count ? find(map, tag_of_bytes(key, length), key, &length)->content : NULL;
    return entry ? entry->value : NULL;
}

void **tv_map_place(TvMap *map, const void *key, size_t length) {
    TvMapSlot *slot = claim(map, tag_of_bytes(key, length), key, &length);
    if (!slot->content) {
        Entry *entry = slot->content = tv_allocate(map->arena, 1, sizeof *entry + length);
        entry->length = length;
        if (length)
            memcpy(entry->key, key, length);
    }
    return &((Entry *)slot->content)->value;
}

void *tv_map_get_number(const TvMap *map, uint64_t number) {
    return map->count ? find(map, 2 * number + 1, NULL, NULL)->content : NULL;
}

void **tv_map_place_number(TvMap *map, uint64_t number) {
    return &claim(map, 2 * number + 1, NULL, NULL)->content;
}
