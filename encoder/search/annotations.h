/* Picks the `assume`s and no-wrap flags that a proof may need. */
#ifndef TV_ENCODER_SEARCH_ANNOTATIONS_H
#define TV_ENCODER_SEARCH_ANNOTATIONS_H

#include "encoder/check/control.h"

/* Whether some annotation says more than is plain without it. */
bool tv_has_annotations(TvEncoding *encoding);

/* Each annotation about a tile that comes before the access, with each lane that its terms went through. */
TvTerms tv_guess_annotations(TvEncoding *encoding, const TvOp *access);

#endif
