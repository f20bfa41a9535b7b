#include "shims/guard/plan.h"

#include "shims/guard/table.h"

static WordTable answered;

bool finish_key(LaunchKey *key) {
    if (key->reach_count > KEY_REACHES)
        return false;
    for (size_t i = 0; i < key->reach_count; i++)
        for (size_t j = 0; j < i; j++) {
            const KeyReach *a = &key->reaches[i], *b = &key->reaches[j];
            if (a->start >= b->end || b->start >= a->end)
                continue;
            const uint64_t places[] = {a->start, a->end, b->address, b->start, b->end};
            add_word(key, i * KEY_REACHES + j);
            for (size_t k = 0; k < sizeof places / sizeof *places; k++)
                add_word(key, places[k] - a->address);
        }
    return key->count <= KEY_WORDS;
}

bool is_remembered(const LaunchKey *key) {
    return table_get(&answered, key->words, key->count) != NULL;
}

void remember_key(const LaunchKey *key) {
    table_set(&answered, key->words, key->count, &answered);
}
