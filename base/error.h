/* Bad input is a result; a broken invariant of our own is a crash. */
#ifndef TV_BASE_ERROR_H
#define TV_BASE_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024]; /* complete, with its place in front: "a.tir:3:9: expected a type" */
} TvError;

/* Returns false, so that a caller can write `return tv_fail(...)`. */
__attribute__((format(printf, 2, 3))) bool tv_fail(TvError *error, const char *format, ...);

_Noreturn void tv_abort(const char *file, int line, const char *condition);

/* Checked in every build: a worker that aborts gives `unknown`, where one that went on might give a proof. */
#define TV_REQUIRE(condition) ((condition) ? (void)0 : tv_abort(__FILE__, __LINE__, #condition))
#define TV_UNREACHABLE() tv_abort(__FILE__, __LINE__, "unreachable")

#endif
