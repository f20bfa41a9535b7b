/* Why a pair cannot race, in a sentence that is read off the steps of its proof. */
#ifndef TV_ENCODER_ARGUMENT_H
#define TV_ENCODER_ARGUMENT_H

#include "encoder/search/pair.h"

/* `names` is as for tv_terms_text. NULL where the justification says it all. */
const char *tv_argument_for(TvEncoding *encoding, const TvPair *pair, const TvMap *names);

#endif
