/* Shows that formulas cannot hold together. Made for the usual question, whether two instances of an index
 * can be equal: it takes equal indices apart digit by digit, and asks the solver about what is left. */
#ifndef TV_ENCODER_SEARCH_REFUTE_H
#define TV_ENCODER_SEARCH_REFUTE_H

#include "encoder/glossary.h"
#include "encoder/search/simplify.h"
#include "encoder/search/solver.h"

typedef enum { TV_EFFORT_NO_SOLVER, TV_EFFORT_BRIEF, TV_EFFORT_FULL } TvEffort;

/* After "unsatisfiable" there are steps for tv_has_refutation. */
TvAnswer tv_refute(TvContext *launch, TvQuestion question, TvEffort effort);

/* The same for a part of what a context assumes. */
TvAnswer tv_refute_in(TvContext *context, TvQuestion question, TvEffort effort);

#endif
