#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

static char *extend(TvText *text, size_t length) {
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *grown = tv_allocate(text->arena, text->capacity, 1);
        if (text->length)
            memcpy(grown, text->bytes, text->length);
        text->bytes = grown;
    }
    char *end = text->bytes + text->length;
    text->length += length;
    text->bytes[text->length] = '\0';
    return end;
}

void tv_append_bytes(TvText *text, const void *bytes, size_t length) {
    if (length)
        memcpy(extend(text, length), bytes, length);
}

void tv_append(TvText *text, const char *string) {
    tv_append_bytes(text, string, strlen(string));
}

void tv_appendf(TvText *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    TV_REQUIRE(length >= 0);
    va_start(arguments, format);
    (void)vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

const char *tv_text_string(const TvText *text) {
    return text->bytes ? text->bytes : "";
}
