/* Text files as editors and shells save them. */
#ifndef TV_READER_ENCODING_H
#define TV_READER_ENCODING_H

#include "model/text.h"

/* UTF-8 without a byte-order mark, and with "\n" for "\r\n". UTF-16 is told by its mark, or by the zero bytes
 * of its first two characters. */
TvText tv_decode_text(TvArena *arena, const void *bytes, size_t length);

void tv_append_code_point(TvText *text, uint32_t point);

#endif
