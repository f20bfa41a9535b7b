/* Memory owned by lifetime, and the growable list that lives in it. */
#ifndef TV_BASE_ARENA_H
#define TV_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct TvArena TvArena;

TvArena *tv_arena_new(void);
void tv_arena_free(TvArena *arena);

/* Zeroed memory, aligned for any type. Never NULL: running out of memory aborts. */
__attribute__((returns_nonnull)) void *tv_allocate(TvArena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *tv_duplicate(TvArena *arena, const void *items, size_t count,
                                                    size_t size);
char *tv_copy_text(TvArena *arena, const char *text, size_t length);
__attribute__((format(printf, 2, 3))) char *tv_format(TvArena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *tv_vformat(TvArena *arena, const char *format, va_list arguments);

#define TV_NEW(arena, Type) ((Type *)tv_allocate(arena, 1, sizeof(Type)))
#define TV_NEW_ARRAY(arena, Type, count) ((Type *)tv_allocate(arena, count, sizeof(Type)))
#define TV_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed list is empty. Pushing may move the items. */
#define TV_LIST(Type)                                                                                        \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

__attribute__((returns_nonnull)) void *tv_list_reserve(TvArena *arena, void *items, size_t count,
                                                       size_t *capacity, size_t size);

/* The value is evaluated first, so it may itself push to the list. */
#define TV_PUSH(arena, list, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(list).items) pushed_ = (__VA_ARGS__);                                                   \
        (list).items = tv_list_reserve(arena, (list).items, (list).count, &(list).capacity, sizeof pushed_); \
        (list).items[(list).count++] = pushed_;                                                              \
    } while (0)

/* `item` points at each element in turn. The body must not push to the list. */
#define TV_EACH(item, list)                                                                                  \
    for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)

#endif
