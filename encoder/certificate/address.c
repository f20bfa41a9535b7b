#include "encoder/certificate/address.h"

static uint64_t chained(uint64_t digest, uint64_t word) {
    for (int round = 0; round < 2; round++) {
        digest = (digest + word + 1) * 0xD6E8FEB86659FD93U;
        digest ^= digest >> 32;
    }
    return digest;
}

/* The launch facts are stated anew once ranges have been narrowed, so each root has a number. */
uint64_t tv_context_digest(TvAddresser *addresser, const TvContext *context) {
    void **known = tv_map_place(&addresser->digests, &context, sizeof(TvContext *));
    if (!*known) {
        const uint64_t before =
            context->parent ? tv_context_digest(addresser, context->parent) : ++addresser->roots;
        const uint64_t digest = chained(chained(0, before), context->assumption->digest);
        *known = tv_duplicate(addresser->digests.arena, &digest, 1, sizeof digest);
    }
    return *(const uint64_t *)*known;
}

TvAddress tv_address_of(TvAddresser *addresser, const TvRequest *request) {
    TvAddress address = {request->kind, tv_context_digest(addresser, request->context)};
    TV_EACH (term, request->key)
        address.digest = chained(chained(0, address.digest), (*term)->digest);
    return address;
}
