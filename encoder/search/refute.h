/* Shows that formulas cannot hold together. Made for the usual question, whether two instances of an index
 * can be equal: it takes equal indices apart digit by digit, and asks the solver about what is left. */
#ifndef TV_ENCODER_SEARCH_REFUTE_H
#define TV_ENCODER_SEARCH_REFUTE_H

#include "encoder/check/hint.h"
#include "encoder/check/smt.h"
#include "encoder/search/facts.h"

typedef enum { TV_EFFORT_NO_SOLVER, TV_EFFORT_BRIEF, TV_EFFORT_FULL } TvEffort;

TvAnswer tv_refute(const TvContext *background, TvQuestion question, TvEffort effort);

#endif
