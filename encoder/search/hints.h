/* Answers the checker's requests. */
#ifndef TV_ENCODER_SEARCH_HINTS_H
#define TV_ENCODER_SEARCH_HINTS_H

#include "encoder/check/context.h"

TvTerms tv_find_hint(const TvRequest *request);

#endif
