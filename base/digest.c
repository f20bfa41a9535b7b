#include "base/digest.h"

#include <sha2.h>

_Static_assert(sizeof(TvDigest) == SHA256_DIGEST_STRING_LENGTH, "libmd fills the whole of a digest");

TvDigest tv_digest(const void *bytes, size_t length) {
    TvDigest digest;
    SHA256Data(bytes, length, digest.hex);
    return digest;
}
