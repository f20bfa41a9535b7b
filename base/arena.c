#define _GNU_SOURCE
#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"

/* Under AddressSanitizer every allocation gets a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_BYTES = 0 };
#else
enum { CHUNK_BYTES = 64 * 1024 };
#endif

/* Most arenas stay small, and to clear a chunk is to fault it in. */
enum { FIRST_CHUNK_BYTES = 4096 };

/* A large arena takes huge pages, since faults on small ones would cost more than all that is done with them.
 */
enum { HUGE_PAGE_BYTES = 2 << 20, LARGE_ARENA_BYTES = 1 << 19 };

typedef struct Chunk {
    struct Chunk *next;
    size_t mapped; /* or 0, if it is from the heap */
    max_align_t bytes[];
} Chunk;

struct TvArena {
    Chunk *chunks;
    char *unused;
    size_t unused_size, total_size;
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
        if (arena->chunks->mapped)
            munmap(arena->chunks, arena->chunks->mapped);
        else
            free(arena->chunks);
        arena->chunks = next;
    }
    free(arena);
}

static Chunk *huge_chunk(size_t size) {

    Chunk *chunk = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TV_REQUIRE(chunk != MAP_FAILED);
    (void)madvise(chunk, size, MADV_HUGEPAGE);
    chunk->mapped = size;
    return chunk;
}

static char *add_chunk(TvArena *arena, size_t size, bool is_huge) {
    Chunk *chunk = is_huge ? huge_chunk(sizeof *chunk + size) : calloc(1, sizeof *chunk + size);
    TV_REQUIRE(chunk);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total_size += size;
    return (char *)chunk->bytes;
}

void *tv_allocate(TvArena *arena, size_t count, size_t size) {
    const size_t alignment = _Alignof(max_align_t);
    size_t exact = 0;
    TV_REQUIRE(!__builtin_mul_overflow(count, size, &exact) && exact <= SIZE_MAX / 2);
    const size_t needed = (exact + alignment - 1) / alignment * alignment;
    if (needed >= arena->unused_size) {
        const bool is_large = CHUNK_BYTES > 0 && arena->total_size >= LARGE_ARENA_BYTES;
        const size_t grown = FIRST_CHUNK_BYTES + arena->total_size;
        const size_t room = is_large              ? HUGE_PAGE_BYTES - sizeof(Chunk)
                            : grown > CHUNK_BYTES ? CHUNK_BYTES
                                                  : grown;
        if (needed >= room / 4)
            return add_chunk(arena, exact, false);
        arena->unused = add_chunk(arena, room, is_large);
        arena->unused_size = room;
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
