/* What to ask the solver for, so that a launch has ragged edges and is otherwise as a host would make it. */
#ifndef TV_ENCODER_VALUES_RAGGED_H
#define TV_ENCODER_VALUES_RAGGED_H

#include "encoder/witness/candidate.h"

typedef struct {
    TvTerms anywhere; /* each holds of some block, iteration and lane */
    TvTerms at_end;   /* the same of the last ones, which a launch's sizes alone may decide */
} TvGoals;

/* One for each way in which a load with no padding value may have masked lanes. */
TvGoals tv_ragged_edges(TvEncoding *encoding);

/* One for each way in which a store to an output may be skipped, or stop short of the end of an axis. */
TvGoals tv_short_stores(TvEncoding *encoding);

/* Tests launches that meet the goals, as many at a time as can be. Arrays that the kernel indexes alike have
 * equal sizes wherever the contract allows that, so that nothing is blamed on one array's being too short. */
void tv_try_natural_launches(TvEncoding *encoding, TvGoals goals, TvCandidateTest test, void *state);

/* Tests launches in which an input is too short for what is stored. That is the kernel's fault only where the
 * contract says all that the host does. */
void tv_try_exposing_launches(TvEncoding *encoding, TvCandidateTest test, void *state);

#endif
