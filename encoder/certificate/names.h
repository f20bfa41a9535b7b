/* The words by which a certificate knows the checker's enumerations, whose numbers may change. */
#ifndef TV_ENCODER_CERTIFICATE_NAMES_H
#define TV_ENCODER_CERTIFICATE_NAMES_H

#include <stdbool.h>

typedef enum {
    TV_WORDS_HINT,
    TV_WORDS_RULE,
    TV_WORDS_TERM,
    TV_WORDS_ROLE,
    TV_WORDS_PREMISE,
    TV_WORDS_QUANTITY,
    TV_WORDS_PAIR,
} TvWordList;

/* For a value that has no word, one that tv_value_of_word refuses. */
const char *tv_word_for(TvWordList list, int value);
bool tv_value_of_word(TvWordList list, const char *word, int *value);

#endif
