/* Where the answer to a request is filed. The address is the same in every run. It only finds an answer,
 * which is then checked, so two requests that share one can cost a proof but never make one. */
#ifndef TV_ENCODER_CERTIFICATE_ADDRESS_H
#define TV_ENCODER_CERTIFICATE_ADDRESS_H

#include "encoder/check/context.h"

typedef struct {
    uint64_t kind;   /* a TvHintKind */
    uint64_t digest; /* of the context's chain of assumptions, and of the key */
} TvAddress;

/* One for each encoding. Start it as `{.digests.arena = arena}`. */
typedef struct {
    TvMap digests;
    uint64_t roots;
} TvAddresser;

uint64_t tv_context_digest(TvAddresser *addresser, const TvContext *context);
TvAddress tv_address_of(TvAddresser *addresser, const TvRequest *request);

#endif
