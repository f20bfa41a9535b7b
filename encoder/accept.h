/* The contract's `accept` entries. One excuses only the instances that it matches. */
#ifndef TV_ENCODER_ACCEPT_H
#define TV_ENCODER_ACCEPT_H

#include "encoder/search/pair.h"

/* Whether every race of the pair is shown to be one that an entry matches. */
bool tv_is_excused(TvEncoding *encoding, const TvPair *pair);

/* An entry that has excused more pairs than its count excuses none, whether or not their races are shown. */
void tv_limit_excuses(TvEncoding *encoding, TvPairs pairs);

/* Each sets `accepted` and its reason. Counts are applied to the whole verdict, in report/accepted.h. */
void tv_mark_accepted(const TvProblem *problem, TvRace *race);
void tv_mark_violation_accepted(const TvProblem *problem, TvViolation *violation);

#endif
