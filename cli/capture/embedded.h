/* The files of shims/ and python/hooks/, which the build puts in the program. */
#ifndef TV_CLI_CAPTURE_EMBEDDED_H
#define TV_CLI_CAPTURE_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* within the capture's private folder */
    size_t length;
    const unsigned char *bytes;
} TvEmbeddedFile;

/* {0} ends it. */
extern const TvEmbeddedFile tv_embedded_files[];

#endif
