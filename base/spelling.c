#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/integer.h"

enum { MAX_WORD = 63 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours. Case does not count. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            TvInt best = (TvInt)i + j;
            if (i > 0 && j > 0)
                best = tv_min(tv_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                              cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = tv_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void tv_consider_spelling(TvSpelling *spelling, const char *candidate) {
    size_t length = strlen(spelling->word);
    size_t other = strlen(candidate);
    if (length > MAX_WORD || other > MAX_WORD)
        return;
    size_t distance = edit_distance(spelling->word, length, candidate, other);
    size_t shorter = length < other ? length : other;
    bool is_prefix = shorter >= 3 && strncmp(spelling->word, candidate, shorter) == 0;
    bool is_near = is_prefix || distance <= (length + other + 3) / 6;
    if (is_near && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}

const char *tv_spelling_hint(TvArena *arena, const TvSpelling *spelling) {
    return spelling->nearest ? tv_format(arena, "; did you mean `%s`?", spelling->nearest) : "";
}
