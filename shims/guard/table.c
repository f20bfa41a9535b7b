#include "shims/guard/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct TableEntry {
    const void *value;
    size_t count;
    uint64_t words[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void acquire(void) {
    pthread_mutex_lock(&lock);
}

static void release(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_forks(void) {
    pthread_atfork(acquire, release, release);
}

static TableEntry **place_of(WordTable *table, const uint64_t *words, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = ((hash << 23 | hash >> 41) ^ words[i]) * UINT64_C(0x9E3779B97F4A7C15);
    for (hash >>= 40;; hash++) {
        TableEntry **place = &table->places[hash % TABLE_PLACES];
        if (!*place ||
            ((*place)->count == count && memcmp((*place)->words, words, count * sizeof *words) == 0))
            return place;
    }
}

const void *table_get(WordTable *table, const uint64_t *words, size_t count) {
    acquire();
    const TableEntry *entry = *place_of(table, words, count);
    const void *value = entry ? entry->value : NULL;
    release();
    return value;
}

static void forget_all(WordTable *table) {
    for (size_t i = 0; i < TABLE_PLACES; i++)
        free(table->places[i]);
    memset(table, 0, sizeof *table);
}

void table_set(WordTable *table, const uint64_t *words, size_t count, const void *value) {
    acquire();
    if (table->count >= TABLE_PLACES / 2)
        forget_all(table);
    TableEntry **place = place_of(table, words, count);
    if (!*place && (*place = malloc(sizeof **place + count * sizeof *words))) {
        (*place)->count = count;
        memcpy((*place)->words, words, count * sizeof *words);
        table->count++;
    }
    if (*place)
        (*place)->value = value;
    release();
}
