/* A hash table from byte strings, or from numbers, to pointers. Start one as `TvMap map = {.arena = arena}`.
 */
#ifndef TV_BASE_MAP_H
#define TV_BASE_MAP_H

#include "base/arena.h"

typedef struct TvMapSlot TvMapSlot;

typedef struct {
    TvArena *arena;
    TvMapSlot *slots;
    size_t count, slot_count;
} TvMap;

/* NULL when the key is absent. Keys are compared byte by byte, so a struct key must have no padding. */
void *tv_map_get(const TvMap *map, const void *key, size_t length);

/* Where the key's value is kept; a new key is copied, and starts with NULL. The place never moves. */
void **tv_map_place(TvMap *map, const void *key, size_t length);

/* The same, and much faster, for a number below 2^63. Its place moves with the next new key. */
void *tv_map_get_number(const TvMap *map, uint64_t number);
void **tv_map_place_number(TvMap *map, uint64_t number);

#endif
