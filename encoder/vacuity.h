/* A proof about no launch is no proof. */
#ifndef TV_ENCODER_VACUITY_H
#define TV_ENCODER_VACUITY_H

#include "encoder/semantics/encoding.h"
#include "model/verdict.h"

/* For a kernel with every obligation discharged: sets the outcome, which is race-free only if a launch is
 * exhibited. May warn that no launch has two blocks, or that a write can never run. */
bool tv_has_launch(TvEncoding *encoding, bool warns, TvVerdict *verdict);

/* For a formula about the launch's sizes and scalars. */
bool tv_holds_in_launch(TvEncoding *encoding, const TvLaunch *launch, TvTerm formula);

#endif
