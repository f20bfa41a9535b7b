/* Clauses that nobody has vouched for. A proof that needs one is no iteration. */
#ifndef TV_ENCODER_UNCONFIRMED_H
#define TV_ENCODER_UNCONFIRMED_H

#include "encoder/attempt.h"

/* The first finding that is not accepted, as a warning that shows its place and launch. */
bool tv_find_harm(TvArena *arena, const TvVerdict *verdict, TvWarning *harm);

/* Judges without them first. What is shown only at a launch that breaks one is a doubt, not a finding. */
TvVerdict tv_judge_with_unconfirmed(TvCase judged, TvVerdict (*judge)(TvCase judged));

#endif
