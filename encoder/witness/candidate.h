/* Asks the solver for small, ordinary launches in which some formulas hold. */
#ifndef TV_ENCODER_WITNESS_CANDIDATE_H
#define TV_ENCODER_WITNESS_CANDIDATE_H

#include "encoder/check/instance.h"
#include "encoder/search/refinement.h"

typedef struct {
    TvTerms formulas;
    TvInstance instances[2];
    size_t instance_count;
    bool is_worth_shrinking;
} TvObjective;

/* Says whether the launch is what was wanted. The contract has not been checked on it. */
typedef bool (*TvCandidateTest)(void *state, const TvLaunch *launch, TvValuation *model);

/* "Unsatisfiable" speaks of the formulas and the launch facts alone; "satisfiable" says that a test passed.
 */
TvAnswer tv_try_candidates(TvEncoding *encoding, const TvObjective *objective, TvCandidateTest test,
                           void *state);

#endif
