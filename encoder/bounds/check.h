/* Proves each hazard absent, shows it in a replay, or lists its absence as an assumption. */
#ifndef TV_ENCODER_BOUNDS_CHECK_H
#define TV_ENCODER_BOUNDS_CHECK_H

#include "encoder/verify.h"
#include "encoder/witness/falsify.h"

/* Adds to the search's violations, and sets the verdict's `bounds_assumed` and `bounds_proved`. */
void tv_check_bounds(TvFalsifier *falsifier, const TvVerifyOptions *options, TvVerdict *verdict);

#endif
