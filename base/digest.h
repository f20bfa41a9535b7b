/* SHA-256 (FIPS 180-4), for naming things by their content. */
#ifndef TV_BASE_DIGEST_H
#define TV_BASE_DIGEST_H

#include <stddef.h>

enum { TV_DIGEST_LENGTH = 64 };

typedef struct {
    char hex[TV_DIGEST_LENGTH + 1];
} TvDigest;

TvDigest tv_digest(const void *bytes, size_t length);

#endif
