/* A hash table from byte strings to pointers. Start one as `TvMap map = {.arena = arena}`. */
#ifndef TV_BASE_MAP_H
#define TV_BASE_MAP_H

#include "base/arena.h"

typedef struct TvMapEntry TvMapEntry;

typedef struct {
    TvArena *arena;
    TvMapEntry **buckets;
    size_t count, bucket_count;
} TvMap;

/* NULL when the key is absent. Keys are compared byte by byte, so a struct key must have no padding. */
void *tv_map_get(const TvMap *map, const void *key, size_t length);

/* Where the key's value is kept; a new key is copied, and starts with NULL. The place never moves. */
void **tv_map_place(TvMap *map, const void *key, size_t length);

#endif
