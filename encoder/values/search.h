/* Looks for undefined values and unwritten outputs. It is a search: to find none proves nothing. */
#ifndef TV_ENCODER_VALUES_SEARCH_H
#define TV_ENCODER_VALUES_SEARCH_H

#include "encoder/verify.h"
#include "encoder/witness/falsify.h"

/* Adds what it finds to the search's violations. */
void tv_check_values(TvFalsifier *falsifier, const TvVerifyOptions *options);

#endif
