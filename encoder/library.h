/* What a verdict says of library calls and multicast memory; see docs/libraries.md. */
#ifndef TV_ENCODER_LIBRARY_H
#define TV_ENCODER_LIBRARY_H

#include "encoder/check/access.h"

void tv_note_calls_and_multicast(TvEncoding *encoding);

/* For an encoding with an operation that no proof can cover. */
TvVerdict tv_unsupported_verdict(TvEncoding *encoding);

#endif
