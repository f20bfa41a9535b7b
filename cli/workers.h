/* Work in forked processes, so that a crash, a timeout or a want of memory costs one task. Each task gets a
 * fresh copy of this process, and so its result cannot depend on what ran before it. */
#ifndef TV_CLI_WORKERS_H
#define TV_CLI_WORKERS_H

#include "report/json.h"

typedef struct TvPool TvPool;

/* Runs in the worker, which reports through tv_send. */
typedef void (*TvWork)(void *task, int channel);

typedef struct {
    void *task;
    json_t *results;     /* all that was sent, even before a failure; the caller releases it */
    const char *failure; /* why the worker did not finish, or NULL */
    bool timed_out, ran_out_of_memory;
    double seconds;
} TvFinished;

size_t tv_processor_count(void);

TvPool *tv_pool_new(TvArena *arena, size_t jobs, double timeout_seconds);
void tv_pool_limit_memory(TvPool *pool, int megabytes); /* of each worker; by default there is no limit */
bool tv_pool_has_room(const TvPool *pool);
bool tv_pool_is_idle(const TvPool *pool);

/* Needs room. A worker that cannot be started finishes with a failure. */
void tv_pool_start(TvPool *pool, TvWork work, void *task);

/* For a pool that is not idle. */
TvFinished tv_pool_wait(TvPool *pool);

/* Sets one key of the results, and takes over the reference to `value`. */
void tv_send(int channel, const char *key, json_t *value);

#endif
