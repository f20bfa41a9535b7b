/* Proves each hazard absent, shows it in a replay, or lists its absence as an assumption. */
#ifndef TV_ENCODER_BOUNDS_CHECK_H
#define TV_ENCODER_BOUNDS_CHECK_H

#include "encoder/verify.h"
#include "encoder/witness/falsify.h"

/* Adds to the search's violations, and sets the verdict's `bounds_assumed` and `bounds_proved`. A kernel that
 * a race has already failed gets less effort. */
void tv_check_bounds(TvFalsifier *falsifier, const TvVerifyOptions *options, bool has_failed,
                     TvVerdict *verdict);

#endif
