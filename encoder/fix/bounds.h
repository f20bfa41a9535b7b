/* A change to the kernel or the contract under which a hazard is proved absent. */
#ifndef TV_ENCODER_FIX_BOUNDS_H
#define TV_ENCODER_FIX_BOUNDS_H

#include "encoder/check/hazard.h"

/* Sets the violation's `fix` where one is proved, and its `explanation` where it has none. */
void tv_suggest_for_hazard(TvEncoding *encoding, const TvHazard *hazard, TvViolation *violation);

#endif
