/* What a user has said of a function holds for its new specialisations too. */
#ifndef TV_CLI_CAPTURE_CARRY_H
#define TV_CLI_CAPTURE_CARRY_H

#include "reader/draft.h"

/* Adds the aliasing and `requires` of the captured contracts beside this one that have the same function and
 * parameters. A clause that one of the launches breaks was about the other specialisation alone. With no
 * launches to infer them from, it takes their `unconfirmed` clauses as well. */
void tv_carry_over(TvDraft *draft, const TvProblem *launched, const char *extension);

/* Of those that are traced. */
TvAmendments tv_unconfirmed_of_siblings(const TvDraft *draft, const char *extension);

#endif
