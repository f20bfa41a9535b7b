/* The contract's `accept` entries. One excuses only the instances that it matches. */
#ifndef TV_ENCODER_PROOF_ACCEPT_H
#define TV_ENCODER_PROOF_ACCEPT_H

#include "encoder/proof/pair.h"

/* Whether every race of the pair is shown to be one that an entry matches. */
bool tv_is_excused(TvEncoding *encoding, const TvPair *pair);

/* Sets `accepted` and its reason. */
void tv_mark_accepted(const TvProblem *problem, TvRace *race);

#endif
