#include "reader/encoding.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD };

void tv_append_code_point(TvText *text, uint32_t point) {
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int extra = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    unsigned char bytes[4] = {(unsigned char)(leads[extra] | point >> 6 * extra)};
    for (int i = 1; i <= extra; i++)
        bytes[i] = (unsigned char)(0x80 | (point >> 6 * (extra - i) & 0x3F));
    tv_append_bytes(text, bytes, 1 + (size_t)extra);
}

static uint32_t unit_at(const unsigned char *bytes, bool is_big_endian) {
    return (uint32_t)bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

static TvText from_utf16(TvArena *arena, const unsigned char *bytes, size_t length, bool is_big_endian) {
    TvText text = {.arena = arena};
    for (size_t at = 0; at + 2 <= length; at += 2) {
        uint32_t point = unit_at(bytes + at, is_big_endian);
        uint32_t next = at + 4 <= length ? unit_at(bytes + at + 2, is_big_endian) : 0;
        if ((point & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            point = 0x10000 + ((point & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        } else if ((point & 0x1FF800) == 0xD800) {
            point = REPLACEMENT;
        }
        tv_append_code_point(&text, point);
    }
    return text;
}

static bool is_utf16(const unsigned char *bytes, size_t length, bool is_big_endian) {
    if (length >= 2 && unit_at(bytes, is_big_endian) == 0xFEFF)
        return true;
    return length >= 4 && unit_at(bytes, is_big_endian) - 1 < 0x7F &&
           unit_at(bytes + 2, is_big_endian) - 1 < 0x7F;
}

TvText tv_decode_text(TvArena *arena, const void *bytes, size_t length) {
    const char *rest = bytes;
    if (is_utf16(bytes, length, false) || is_utf16(bytes, length, true)) {
        TvText converted = from_utf16(arena, bytes, length, is_utf16(bytes, length, true));
        rest = tv_text_string(&converted);
        length = converted.length;
    }
    size_t start = length >= 3 && memcmp(rest, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    TvText text = {.arena = arena};
    for (size_t at = start; at < length; at++) {
        if (rest[at] == '\r' && at + 1 < length && rest[at + 1] == '\n') {
            tv_append_bytes(&text, rest + start, at - start);
            start = at + 1;
        }
    }
    if (start < length)
        tv_append_bytes(&text, rest + start, length - start);
    return text;
}
