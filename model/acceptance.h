/* Which findings an `accept` entry speaks of. */
#ifndef TV_MODEL_ACCEPTANCE_H
#define TV_MODEL_ACCEPTANCE_H

#include "model/verdict.h"

/* These leave the entry's count aside. */
bool tv_matches_race(const TvProblem *problem, const TvAcceptance *entry, const TvRace *race);
bool tv_matches_violation(const TvProblem *problem, const TvAcceptance *entry, const TvViolation *violation);

bool tv_all_are_accepted(const TvVerdict *verdict); /* false without findings */

/* The verdict's `reason`. Accepted findings have one unless the rest of the kernel is known to be proved. */
const char *tv_open_reason(const TvVerdict *verdict);

#endif
