#define _GNU_SOURCE
#include "cli/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/files.h"

enum { MOST_JOBS = 256, PIPE_BYTES = 64 * 1024, LONGEST_POLL_MS = 60000, STACK_BYTES = 256 << 20 };

typedef struct {
    void *task;
    pid_t process; /* negative where it could not be started */
    int channel, start_errno;
    double started, deadline;
    TvText received; /* in an arena of its own */
} WorkerProcess;

struct TvPool {
    TvArena *arena;
    WorkerProcess workers[MOST_JOBS];
    size_t busy, jobs;
    double timeout;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

size_t tv_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

TvPool *tv_pool_new(TvArena *arena, size_t jobs, double timeout_seconds) {
    TvPool *pool = TV_NEW(arena, TvPool);
    pool->arena = arena;
    pool->jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    pool->timeout = timeout_seconds;
    return pool;
}

bool tv_pool_has_room(const TvPool *pool) {
    return pool->busy < pool->jobs;
}

bool tv_pool_is_idle(const TvPool *pool) {
    return pool->busy == 0;
}

void tv_send(int channel, const char *key, json_t *value) {
    TvArena *scratch = tv_arena_new();
    json_t *message = json_pack("{s:o}", key, value);
    const char *line = tv_json_line(scratch, message);
    if (!tv_write_all(channel, line, strlen(line)))
        _exit(1);
    json_decref(message);
    tv_arena_free(scratch);
}

/* The prover recurses as deep as a kernel's longest chain of operations. */
static void widen_stack(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < STACK_BYTES) {
        limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
        (void)setrlimit(RLIMIT_STACK, &limit);
    }
}

/* However the parent ends, no worker outlives it. */
static _Noreturn void become_worker(pid_t parent, TvWork work, void *task, int channel) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    (void)prctl(PR_SET_NAME, "tileverify-job");
    widen_stack();
    work(task, channel);
    _exit(0);
}

void tv_pool_start(TvPool *pool, TvWork work, void *task) {
    TV_REQUIRE(tv_pool_has_room(pool));
    WorkerProcess *worker = &pool->workers[pool->busy++];
    *worker = (WorkerProcess){
        .task = task, .process = -1, .channel = -1, .started = now(), .received.arena = tv_arena_new()};
    worker->deadline = worker->started + pool->timeout;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        worker->start_errno = errno;
        return;
    }
    pid_t parent = getpid();
    worker->process = fork();
    if (worker->process == 0)
        become_worker(parent, work, task, ends[1]);
    worker->start_errno = errno;
    worker->channel = ends[0];
    close(ends[1]);
}

/* A line that was cut short is dropped. */
static json_t *merge_messages(const char *lines) {
    json_t *results = json_object();
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        json_t *message = json_loadb(lines, (size_t)(end - lines), 0, NULL);
        json_object_update(results, message);
        json_decref(message);
    }
    return results;
}

static const char *reap(TvPool *pool, const WorkerProcess *worker, bool timed_out) {
    if (worker->process < 0)
        return tv_format(pool->arena, "no worker process could be started: %s",
                         strerror(worker->start_errno));
    if (timed_out)
        kill(worker->process, SIGKILL);
    int status = 0;
    while (waitpid(worker->process, &status, 0) < 0)
        TV_REQUIRE(errno == EINTR);
    if (timed_out)
        return tv_format(pool->arena, "timeout: no answer within %g s", pool->timeout);
    if (WIFSIGNALED(status))
        return tv_format(pool->arena, "the worker process died: %s (signal %d)", strsignal(WTERMSIG(status)),
                         WTERMSIG(status));
    return WEXITSTATUS(status)
               ? tv_format(pool->arena, "the worker process exited with status %d", WEXITSTATUS(status))
               : NULL;
}

static TvFinished retire(TvPool *pool, WorkerProcess *worker, bool timed_out) {
    TvFinished finished = {
        .task = worker->task, .timed_out = timed_out, .failure = reap(pool, worker, timed_out)};
    finished.seconds = now() - worker->started;
    finished.results = merge_messages(tv_text_string(&worker->received));
    if (worker->channel >= 0)
        close(worker->channel);
    tv_arena_free(worker->received.arena);
    *worker = pool->workers[--pool->busy];
    return finished;
}

/* Returns false at the end of the stream. */
static bool receive(WorkerProcess *worker) {
    char bytes[PIPE_BYTES];
    ssize_t count = read(worker->channel, bytes, sizeof bytes);
    if (count <= 0)
        return count < 0 && errno == EINTR;
    tv_append_bytes(&worker->received, bytes, (size_t)count);
    /* A worker that has filled its pipe was waiting for us, which is not its fault. */
    if (count >= PIPE_BYTES / 2 && worker->deadline < now() + 1)
        worker->deadline = now() + 1;
    return true;
}

TvFinished tv_pool_wait(TvPool *pool) {
    TV_REQUIRE(!tv_pool_is_idle(pool));
    for (;;) {
        struct pollfd channels[MOST_JOBS];
        double wait_ms = LONGEST_POLL_MS;
        for (size_t i = 0; i < pool->busy; i++) {
            WorkerProcess *worker = &pool->workers[i];
            if (worker->process < 0)
                return retire(pool, worker, false);
            channels[i] = (struct pollfd){.fd = worker->channel, .events = POLLIN};
            double left_ms = (worker->deadline - now()) * 1000;
            wait_ms = left_ms < wait_ms ? left_ms : wait_ms;
        }
        if (poll(channels, pool->busy, wait_ms > 0 ? (int)wait_ms + 1 : 0) < 0) {
            TV_REQUIRE(errno == EINTR);
            continue;
        }
        for (size_t i = 0; i < pool->busy; i++) {
            WorkerProcess *worker = &pool->workers[i];
            if (channels[i].revents && !receive(worker))
                return retire(pool, worker, false);
            if (!channels[i].revents && now() >= worker->deadline)
                return retire(pool, worker, true);
        }
    }
}
