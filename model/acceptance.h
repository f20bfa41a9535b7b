/* Which findings an `accept` entry speaks of. */
#ifndef TV_MODEL_ACCEPTANCE_H
#define TV_MODEL_ACCEPTANCE_H

#include "model/verdict.h"

/* These leave the entry's count aside. */
bool tv_matches_race(const TvProblem *problem, const TvAcceptance *entry, const TvRace *race);
bool tv_matches_violation(const TvProblem *problem, const TvAcceptance *entry, const TvViolation *violation);

#endif
