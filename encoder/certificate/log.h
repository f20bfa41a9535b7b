/* What the search answered while a theorem was proved, from which its certificate is made. */
#ifndef TV_ENCODER_CERTIFICATE_LOG_H
#define TV_ENCODER_CERTIFICATE_LOG_H

#include "encoder/certificate/address.h"

/* The same options, with a hinter that remembers what theirs says. It builds no term, so it costs the search
 * none of its budget. */
TvEncodingOptions tv_with_log(TvArena *arena, TvEncodingOptions options);

/* For a request of another encoding of the same problem. The answer's terms are the logged encoding's. */
TvTerms tv_logged_answer(const TvEncoding *logged, TvAddresser *addresser, const TvRequest *request);

#endif
