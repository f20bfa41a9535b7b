/* A map from strings of words. One that is full forgets all, which only costs time. */
#ifndef TV_SHIMS_GUARD_TABLE_H
#define TV_SHIMS_GUARD_TABLE_H

#include <stddef.h>
#include <stdint.h>

enum { TABLE_PLACES = 1 << 17 };

typedef struct TableEntry TableEntry;

typedef struct {
    size_t count;
    TableEntry *places[TABLE_PLACES];
} WordTable;

/* Any thread may call these. A value that is missing is NULL. */
const void *table_get(WordTable *table, const uint64_t *words, size_t count);
void table_set(WordTable *table, const uint64_t *words, size_t count, const void *value);

#endif
