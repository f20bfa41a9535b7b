/* Terms for asking the solver about launches that are to be run. */
#ifndef TV_ENCODER_VALUES_CORNER_H
#define TV_ENCODER_VALUES_CORNER_H

#include "encoder/check/instance.h"

enum { TV_LAST_BLOCK = 1, TV_LAST_PASS = 2, TV_LAST_LANE = 4, TV_CORNER_COUNT = 8 };

/* At the first block, iteration and lane, but for those that `corner` names. */
TvInstance tv_corner_instance(TvEncoding *encoding, TvAccess *access, unsigned corner);

/* Small enough to run. */
TvTerm tv_is_small_launch(TvEncoding *encoding);

#endif
