/* Holds what a proof takes on trust against the recorded launches. With its sizes fixed, a launch's hazards
 * are linear, and a bare pointer has a size. */
#ifndef TV_ENCODER_BOUNDS_RECORD_H
#define TV_ENCODER_BOUNDS_RECORD_H

#include "encoder/check/hazard.h"
#include "encoder/witness/falsify.h"

/* Adds to the search's violations those that the launch shows, of the hazards that tv_open_hazards lists. */
void tv_try_on_record(TvFalsifier *falsifier, const TvLaunch *launch, const bool *is_doubted);

/* Each says what goes wrong, or gives NULL. The first is for a race proof that believes an `assume` or a
 * flag. */
const char *tv_annotation_broken_on_record(const TvFalsifier *falsifier);
const char *tv_counter_broken_on_record(const TvFalsifier *falsifier);

#endif
