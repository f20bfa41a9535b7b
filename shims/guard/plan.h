/* The guard's memory of launches that were answered for. It judges nothing: a launch whose key it does not
 * have goes to `tileverify guard`. The key holds all that the check reads; see cli/guard/key.h. */
#ifndef TV_SHIMS_GUARD_PLAN_H
#define TV_SHIMS_GUARD_PLAN_H

#include <stdbool.h>

#include "shims/driver.h"

/* These two are also in python/tileverify/guarding/native.py. */
typedef struct {
    uint64_t mask;
    uint32_t bytes;
    uint32_t element_bytes; /* 0 unless it is a pointer */
    uint32_t rank;          /* cuTile: so many sizes and strides follow the pointer */
    uint32_t argument;      /* Triton: its position in the launcher's call */
} TvKeySlot;

/* One is never freed, so its address names it. */
typedef struct {
    const TvKeySlot *slots;
    uint32_t slot_count;
    bool is_current; /* the guard that made it has not been replaced */
} TvKeyPlan;

enum { KEY_WORDS = 1024, KEY_REACHES = 64 };

/* A pointer, and memory that holds all that it is taken to reach. */
typedef struct {
    uint64_t address, start, end;
} KeyReach;

typedef struct {
    size_t count, reach_count; /* either may pass its room, and then there is no key */
    uint64_t words[KEY_WORDS];
    KeyReach reaches[KEY_REACHES];
} LaunchKey;

static inline void add_word(LaunchKey *key, uint64_t word) {
    if (key->count < KEY_WORDS)
        key->words[key->count] = word;
    key->count++;
}

static inline void start_key(LaunchKey *key, const TvKeyPlan *plan) {
    key->count = key->reach_count = 0;
    add_word(key, (uintptr_t)plan);
}

static inline void add_pointer(LaunchKey *key, const TvKeySlot *slot, KeyReach reach) {
    add_word(key, reach.address & slot->mask);
    add_word(key, reach.address == 0);
    if (key->reach_count < KEY_REACHES)
        key->reaches[key->reach_count] = reach;
    key->reach_count++;
}

/* Adds where the pointers lie to each other, of those whose memory meets. False if there is no key. */
bool finish_key(LaunchKey *key);

bool is_remembered(const LaunchKey *key);
void remember_key(const LaunchKey *key);

#endif
