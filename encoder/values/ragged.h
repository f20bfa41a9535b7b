/* What to ask the solver for, so that a launch has ragged edges and is otherwise as a host would make it. */
#ifndef TV_ENCODER_VALUES_RAGGED_H
#define TV_ENCODER_VALUES_RAGGED_H

#include "encoder/witness/candidate.h"

/* One for each way in which a load with no padding value may have masked lanes. */
TvTerms tv_ragged_edges(TvEncoding *encoding);

/* One for each axis on which the stores to an output may stop short of an end. */
TvTerms tv_short_stores(TvEncoding *encoding);

/* Tests launches that meet the goals, as many at a time as can be. Arrays that the kernel indexes alike have
 * equal sizes wherever the contract allows that, so that nothing is blamed on one array's being too short. */
void tv_try_natural_launches(TvEncoding *encoding, TvTerms goals, TvCandidateTest test, void *state);

#endif
