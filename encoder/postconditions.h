/* Looks for a proof of each clause of `ensures`, or else for a launch that breaks it. */
#ifndef TV_ENCODER_POSTCONDITIONS_H
#define TV_ENCODER_POSTCONDITIONS_H

#include "encoder/verify.h"
#include "encoder/witness/falsify.h"

/* Adds a violation to the falsifier's, or gives the verdict a reason, unless the checker will find all
 * proved. */
void tv_try_postconditions(TvFalsifier *falsifier, const TvObligations *obligations,
                           const TvVerifyOptions *options, TvVerdict *verdict);

#endif
