/* What the `bounds` checks look at. */
#ifndef TV_ENCODER_BOUNDS_HAZARDS_H
#define TV_ENCODER_BOUNDS_HAZARDS_H

#include "encoder/check/hazard.h"

/* The checker's that a short proof does not settle, writes before reads, and the divisions by zero that an
 * address rests on. The checker has no need of those: it takes such a quotient to be any value at all.
 * `is_doubted` picks the accesses by their operation's index; NULL picks all. */
TvHazards tv_open_hazards(TvEncoding *encoding, const bool *is_doubted);

#endif
