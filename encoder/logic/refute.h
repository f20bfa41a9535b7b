/* Shows that formulas cannot hold together. Made for the usual question, whether two instances of an index
 * can be equal: it takes equal indices apart digit by digit, and asks the solver about what is left. */
#ifndef TV_ENCODER_LOGIC_REFUTE_H
#define TV_ENCODER_LOGIC_REFUTE_H

#include "encoder/logic/context.h"
#include "encoder/logic/smt.h"

typedef enum { TV_EFFORT_NO_SOLVER, TV_EFFORT_BRIEF, TV_EFFORT_FULL } TvEffort;

typedef struct {
    TvTerms formulas;
    TvTerms consequences; /* of the formulas; hints that cost nothing to leave out */
    const char *claim;    /* what a refutation shows, for its certificate */
} TvQuestion;

TvAnswer tv_refute(const TvContext *background, TvQuestion question, TvEffort effort);

#endif
