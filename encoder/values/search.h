/* Looks for undefined values and unwritten outputs. It is a search: to find none proves nothing. */
#ifndef TV_ENCODER_VALUES_SEARCH_H
#define TV_ENCODER_VALUES_SEARCH_H

#include "encoder/verify.h"
#include "encoder/witness/hunt.h"

/* Adds what it finds to the hunt's violations. */
void tv_check_values(TvHunt *hunt, const TvVerifyOptions *options);

#endif
