/* Work in forked processes, so that a crash, a timeout or a want of memory costs one task. Each task gets a
 * fresh copy of this process, and so its result cannot depend on what ran before it. */
#ifndef TV_CLI_WORKERS_H
#define TV_CLI_WORKERS_H

#include "cli/command.h"

typedef struct TvPool TvPool;

/* Runs in the worker, which reports through tv_send. */
typedef void (*TvWork)(void *task, int channel);

typedef struct {
    void *task;
    json_t *results;     /* all that was sent, even before a failure; the caller releases it */
    const char *failure; /* why the worker did not finish, or NULL */
    const char *limit;   /* the option whose limit it met, "timeout" or "memory"; or NULL */
    double seconds;
} TvFinished;

size_t tv_processor_count(void);

/* Of each worker. */
typedef struct {
    double seconds;
    int megabytes; /* or 0, for any */
} TvLimits;

/* --timeout and --memory. */
TvLimits tv_limits_of(const TvArguments *arguments, double default_seconds);

TvPool *tv_pool_new(TvArena *arena, size_t jobs, TvLimits limits);
bool tv_pool_has_room(const TvPool *pool);
bool tv_pool_is_idle(const TvPool *pool);

/* Needs room. A worker that cannot be started finishes with a failure. */
void tv_pool_start(TvPool *pool, TvWork work, void *task);

/* For a pool that is not idle. */
TvFinished tv_pool_wait(TvPool *pool);

/* Sets one key of the results, and takes over the reference to `value`. */
void tv_send(int channel, const char *key, json_t *value);

/* The worker's clock starts again, with ten times the pool's limit. */
void tv_extend_timeout(int channel);

#endif
