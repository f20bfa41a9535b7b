/* Text files as editors and shells save them. */
#ifndef TV_READER_ENCODING_H
#define TV_READER_ENCODING_H

#include "base/error.h"
#include "base/text.h"

#define TV_NUL_ADVICE "UTF-16 must be whole and start with a byte-order mark, or else save the file as UTF-8"

/* UTF-8 without a byte-order mark, and with "\n" for "\r\n". A file is UTF-16 only if its mark says so.
 * Damaged UTF-16 comes back undecoded. */
TvText tv_decode_text(TvArena *arena, const void *bytes, size_t length);

/* Fails on a NUL, which is how an encoding that was not decoded shows. */
bool tv_check_text(const TvText *text, const char *path, TvError *error);

void tv_append_code_point(TvText *text, uint32_t point);

#endif
