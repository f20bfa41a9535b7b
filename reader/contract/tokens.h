/* The words of a contract's expression. */
#ifndef TV_READER_CONTRACT_TOKENS_H
#define TV_READER_CONTRACT_TOKENS_H

#include "reader/contract.h"

typedef enum { TV_WORD_END, TV_WORD_NUMBER, TV_WORD_NAME, TV_WORD_SYMBOL } TvWordKind;

typedef struct {
    TvWordKind kind; /* a keyword is a symbol */
    const char *text;
    size_t offset;
    TvInt number;
    size_t first_for; /* of an opening bracket: the first `for` directly inside it, or 0 */
} TvWord;

typedef TV_LIST(TvWord) TvWords;

/* The last word is a TV_WORD_END. */
bool tv_split_expression(TvArena *arena, const char *text, TvWords *words, TvSyntaxError *error);

#endif
