/* Facts about a loop's carried scalars: simple ones are guessed, and those that induction proves are kept. */
#ifndef TV_ENCODER_SEARCH_INVARIANT_H
#define TV_ENCODER_SEARCH_INVARIANT_H

#include "encoder/check/control.h"

TvTerms tv_guess_invariants(TvContext *before, const TvLoop *loop);

#endif
