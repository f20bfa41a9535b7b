/* Holds what a proof takes on trust against the recorded launches. With its sizes fixed, a launch's hazards
 * are linear, and a bare pointer has a size. */
#ifndef TV_ENCODER_BOUNDS_RECORD_H
#define TV_ENCODER_BOUNDS_RECORD_H

#include "encoder/bounds/hazard.h"
#include "encoder/witness/hunt.h"

/* Adds to the hunt's violations those of the listed hazards that the launch shows. */
void tv_try_on_record(TvHunt *hunt, const TvLaunch *launch, TvHazards (*list)(TvEncoding *encoding));

/* Each says what goes wrong, or gives NULL. The first is for a race proof that believes an `assume` or a
 * flag. */
const char *tv_promise_broken_on_record(const TvHunt *hunt);
const char *tv_counter_broken_on_record(const TvHunt *hunt);

#endif
