/* What a misspelt word was meant to be. Start as `TvSpelling spelling = {.word = word}`. */
#ifndef TV_BASE_SPELLING_H
#define TV_BASE_SPELLING_H

#include "base/arena.h"

typedef struct {
    const char *word;
    const char *nearest; /* NULL until a candidate is near enough */
    size_t distance;
} TvSpelling;

void tv_consider_spelling(TvSpelling *spelling, const char *candidate);

/* "; did you mean `grid`?", or "". */
const char *tv_spelling_hint(TvArena *arena, const TvSpelling *spelling);

#endif
