/* Further runs of a few blocks, which look into what the first run of a replay has met. */
#ifndef TV_RUNNER_SAFETY_INQUIRY_H
#define TV_RUNNER_SAFETY_INQUIRY_H

#include "runner/race/run.h"

/* Adds a violation for each operation whose undefined lanes are shown to change a store, address or branch.
 */
void tv_follow_suspects(TvRunner *runner, TvFindings *findings);

/* Where a sum or product that wrapped feeds the access of a violation, that becomes its explanation. */
void tv_blame_wraps(TvRunner *runner, TvFindings *findings);

/* Fills in `damage` of races between blocks, where another order of the two changes what comes out. */
void tv_find_damage(TvRunner *runner, TvFindings *findings);

#endif
