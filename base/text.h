/* A string that grows in an arena. Start one as `TvText text = {.arena = arena}`. */
#ifndef TV_BASE_TEXT_H
#define TV_BASE_TEXT_H

#include "base/arena.h"

typedef struct {
    TvArena *arena;
    char *bytes;
    size_t length, capacity;
} TvText;

void tv_append_bytes(TvText *text, const void *bytes, size_t length);
void tv_append(TvText *text, const char *string);
__attribute__((format(printf, 2, 3))) void tv_appendf(TvText *text, const char *format, ...);

/* Ends with a NUL, and is "" for an empty text. */
const char *tv_text_string(const TvText *text);

#endif
