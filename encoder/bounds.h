/* Two defaults are obligations too: that an access stays in its allocation, and that a view index stays in
 * its index space. Each is proved, or else listed, with a warning where a replay breaks it. */
#ifndef TV_ENCODER_BOUNDS_H
#define TV_ENCODER_BOUNDS_H

#include "encoder/witness/hunt.h"

void tv_check_bounds(TvHunt *hunt, bool insists, TvVerdict *verdict);

#endif
