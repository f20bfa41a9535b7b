/* Holds a verdict's accepted findings to the counts of the contract's `accept` entries. */
#ifndef TV_REPORT_ACCEPTED_H
#define TV_REPORT_ACCEPTED_H

#include "report/record.h"

/* An entry that matches more findings than its count excuses none, since any of them may be the new one. */
void tv_apply_accept_counts(TvArena *arena, const TvProblem *problem, TvVerdict *verdict);

/* Warns of entries that leave room for a new finding. `checks` are the groups that were checked. */
void tv_review_acceptances(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                           unsigned checks, json_t *record);

#endif
