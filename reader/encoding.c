#include "reader/encoding.h"

#include <iconv.h>
#include <string.h>
#include <utf8proc.h>

void tv_append_code_point(TvText *text, uint32_t point) {
    utf8proc_uint8_t bytes[4];
    tv_append_bytes(text, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)point, bytes));
}

static bool starts_with(const char *bytes, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static void convert_utf16(TvArena *arena, const char **bytes, size_t *length) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    TV_REQUIRE((intptr_t)converter != -1);
    size_t left = *length, room = 2 * *length;
    char *from = (char *)*bytes, *start = tv_allocate(arena, room, 1), *to = start;
    if (iconv(converter, &from, &left, &to, &room) != (size_t)-1) {
        *bytes = start;
        *length = (size_t)(to - start);
    }
    iconv_close(converter);
}

TvText tv_decode_text(TvArena *arena, const void *bytes, size_t length) {
    const char *rest = bytes;
    if (starts_with(rest, length, "\xFF\xFE") || starts_with(rest, length, "\xFE\xFF"))
        convert_utf16(arena, &rest, &length);
    size_t start = starts_with(rest, length, "\xEF\xBB\xBF") ? 3 : 0;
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

bool tv_check_text(const TvText *text, const char *path, TvError *error) {
    size_t clean = strlen(tv_text_string(text));
    return clean == text->length ||
           tv_fail(error, "%s: byte %zu: expected text, but found a NUL; " TV_NUL_ADVICE, path, clean);
}
