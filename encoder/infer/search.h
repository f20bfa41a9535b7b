/* The state of a search for the clauses that a proof needs. */
#ifndef TV_ENCODER_INFER_SEARCH_H
#define TV_ENCODER_INFER_SEARCH_H

#include "encoder/infer/guess.h"
#include "encoder/verify.h"

typedef struct {
    TvArena *arena;
    TvSurvey survey;
    TvGuesser guesser;
    TvTier last_tier; /* that may be used */
    TvGuesses kept;

    /* Of the proofs at hand. */
    unsigned checks;
    int budget_halvings;

    /* The first guesses that proved the races, if not the bounds. */
    bool has_fallback;
    TvGuesses fallback;
    int fallback_halvings;

    int64_t effort; /* that is left; it is counted, so that the result does not depend on the machine */
} TvContractSearch;

TvVerdict tv_verify_under(const TvContractSearch *search, TvArena *arena, TvGuesses guesses,
                          TvVerifyOptions options);

/* The kept guesses but for a range of them. */
TvGuesses tv_kept_without(const TvContractSearch *search, size_t first, size_t end);

/* Keeps as few guesses as it can, each as weak as it can, under which the kernel is proved. */
bool tv_find_proof(TvContractSearch *search);

/* What goes wrong without one of the kept guesses. NULL if nothing does. */
const char *tv_explain_guess(const TvContractSearch *search, size_t at);

#endif
