/* What a term means, worked out from the words of term.h with none of the prover's code. */
#ifndef TV_TESTS_MEANING_H
#define TV_TESTS_MEANING_H

#include "encoder/semantics/term.h"

/* The value of a variable, or of a function at the value of its first argument. */
typedef TvInt (*TvSymbolValue)(const void *state, TvTerm symbol, TvInt argument);

/* A formula is 1 or 0. Sums and products wrap at 128 bits. */
TvInt tv_meaning(TvTerm term, TvSymbolValue interpret, const void *state);

/* Of an atom or a comparison other than an unknown or a choice. */
TvInt tv_meaning_of_operation(TvTermKind kind, int bits, TvInt a, TvInt b);

#endif
