/* Tries the rules of check/rules.h on a pair that overlaps without token order. */
#ifndef TV_ENCODER_SEARCH_SYNCHRONISE_H
#define TV_ENCODER_SEARCH_SYNCHRONISE_H

#include "encoder/search/pair.h"

bool tv_uses_release_and_acquire(const TvEncoding *encoding);

/* Sets the pair's argument, or else leaves it clues to a race. */
bool tv_prove_synchronised(TvEncoding *encoding, TvPair *pair);

/* The answer to TV_HINT_RULES, once that has succeeded. */
TvTerms tv_accepted_guesses(TvEncoding *encoding, const TvRequest *request);

#endif
