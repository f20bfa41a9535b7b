/* Answers the checker's requests. */
#ifndef TV_ENCODER_SEARCH_HINTS_H
#define TV_ENCODER_SEARCH_HINTS_H

#include "encoder/check/hint.h"

TvTerms tv_find_hint(TvEncoding *encoding, const TvRequest *request);

#endif
