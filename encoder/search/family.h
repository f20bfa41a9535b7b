/* Finds accesses that differ only in constants, as unrolling leaves them. */
#ifndef TV_ENCODER_SEARCH_FAMILY_H
#define TV_ENCODER_SEARCH_FAMILY_H

#include "encoder/check/access.h"

/* As check/conflict.c reads it; none for an access that stands by itself. */
TvTerms tv_guess_family(TvEncoding *encoding, const TvAccess *access);

#endif
