#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Under AddressSanitizer every allocation gets a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_BYTES = 0 };
#else
enum { CHUNK_BYTES = 64 * 1024 };
#endif

typedef struct Chunk {
    struct Chunk *next;
    max_align_t bytes[];
} Chunk;

struct TvArena {
    Chunk *chunks;
    char *unused;
    size_t unused_size;
};

TvArena *tv_arena_new(void) {
    TvArena *arena = calloc(1, sizeof *arena);
    TV_REQUIRE(arena);
    return arena;
}

void tv_arena_free(TvArena *arena) {
    if (!arena)
        return;
    while (arena->chunks) {
        Chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    free(arena);
}

static char *add_chunk(TvArena *arena, size_t size) {
    Chunk *chunk = calloc(1, sizeof *chunk + size);
    TV_REQUIRE(chunk);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->bytes;
}

void *tv_allocate(TvArena *arena, size_t count, size_t size) {
    TV_REQUIRE(size == 0 || count <= SIZE_MAX / 2 / size);
    const size_t alignment = _Alignof(max_align_t);
    size_t needed = count * size;
    if (needed + 1 > CHUNK_BYTES / 4)
        return add_chunk(arena, needed);
    needed = (needed + alignment - 1) / alignment * alignment;
    if (needed >= arena->unused_size) {
        arena->unused = add_chunk(arena, CHUNK_BYTES);
        arena->unused_size = CHUNK_BYTES;
    }
    char *memory = arena->unused;
    arena->unused += needed;
    arena->unused_size -= needed;
    return memory;
}

void *tv_duplicate(TvArena *arena, const void *items, size_t count, size_t size) {
    void *copy = tv_allocate(arena, count, size);
    if (count)
        memcpy(copy, items, count * size);
    return copy;
}

char *tv_copy_text(TvArena *arena, const char *text, size_t length) {
    char *copy = tv_allocate(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *tv_vformat(TvArena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    TV_REQUIRE(length >= 0);
    char *text = tv_allocate(arena, (size_t)length + 1, 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *tv_format(TvArena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = tv_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *tv_list_reserve(TvArena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count < 4 ? 4 : 2 * count;
    void *grown = tv_allocate(arena, *capacity, size);
    if (count)
        memcpy(grown, items, count * size);
    return grown;
}
