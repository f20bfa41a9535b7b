/* Accesses that differ only in constants, as unrolling leaves them, are judged together. */
#ifndef TV_ENCODER_CHECK_FAMILY_H
#define TV_ENCODER_CHECK_FAMILY_H

#include "encoder/check/access.h"

/* For each access, one that stands for it: itself, or a new one with extra lane variables in place of the
 * constants. Each member is that one at its own values of those variables. */
TvAccesses tv_find_families(TvEncoding *encoding);

#endif
