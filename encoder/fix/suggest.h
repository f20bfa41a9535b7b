/* Looks for a small change under which a racy kernel is proved. */
#ifndef TV_ENCODER_FIX_SUGGEST_H
#define TV_ENCODER_FIX_SUGGEST_H

#include "encoder/attempt.h"

/* Sets the `fix` of the first race, if one is found that removes them all. */
void tv_suggest_fixes(const TvCase *judged, TvRaces races);

#endif
