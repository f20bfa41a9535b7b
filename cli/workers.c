#define _GNU_SOURCE
#include "cli/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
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
#include "cli/progress.h"

enum { MOST_JOBS = 256, PIPE_BYTES = 64 * 1024, LONGEST_POLL_MS = 500, STACK_BYTES = 256 << 20 };
enum { KEPT_BYTES = 32 << 20, OUT_OF_MEMORY_STATUS = 98, MEMORY_CHECK_NANOSECONDS = 10000000 };
enum { DEFAULT_MEGABYTES = 4096, EXTENSION_FACTOR = 10 };

/* JSON never has this byte. */
#define EXTENSION_REQUEST '\f'

typedef struct {
    void *task;
    pid_t process; /* negative where it could not be started */
    int channel, start_errno;
    double started, timeout, deadline;
    TvText received; /* in an arena of its own */
} WorkerProcess;

struct TvPool {
    TvArena *arena;
    WorkerProcess workers[MOST_JOBS];
    size_t busy, jobs;
    TvLimits limits;
};

static volatile sig_atomic_t allowed_megabytes; /* in a worker */

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

size_t tv_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

TvLimits tv_limits_of(const TvArguments *arguments, double default_seconds) {
    return (TvLimits){tv_option_number(arguments, "timeout", default_seconds),
                      (int)tv_option_number(arguments, "memory", DEFAULT_MEGABYTES)};
}

TvPool *tv_pool_new(TvArena *arena, size_t jobs, TvLimits limits) {
    TvPool *pool = TV_NEW(arena, TvPool);
    pool->arena = arena;
    pool->jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    pool->limits = limits;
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

void tv_extend_timeout(int channel) {
    if (!tv_write_all(channel, (const char[]){EXTENSION_REQUEST, '\n'}, 2))
        _exit(1);
}

/* The prover recurses as deep as a kernel's longest chain of operations. */
static void widen_stack(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < STACK_BYTES) {
        limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
        (void)setrlimit(RLIMIT_STACK, &limit);
    }
}

static void check_memory(int signal) {
    (void)signal;
    struct rusage usage;
    if (allowed_megabytes && getrusage(RUSAGE_SELF, &usage) == 0 &&
        usage.ru_maxrss / 1024 >= allowed_megabytes)
        _exit(OUT_OF_MEMORY_STATUS);
}

/* Resident memory is what counts: a sanitizer and a GPU's driver reserve far more addresses than they use.
 * The timer runs only while the worker does, and the programs that it starts do not inherit it. */
static bool watch_memory(int megabytes) {
    const struct sigaction action = {.sa_handler = check_memory, .sa_flags = SA_RESTART};
    const struct timespec period = {.tv_nsec = MEMORY_CHECK_NANOSECONDS};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};
    timer_t timer;
    allowed_megabytes = megabytes;
    return !megabytes || (sigaction(SIGVTALRM, &action, NULL) == 0 &&
                          timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
                          timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
}

/* Each replay would otherwise give its pages back, and the next fault them in again. */
static void keep_freed_memory(void) {
    (void)mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 2);
    (void)mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
}

/* However the parent ends, no worker outlives it. */
static _Noreturn void become_worker(const TvPool *pool, pid_t parent, TvWork work, void *task, int channel) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || !watch_memory(pool->limits.megabytes))
        _exit(1);
    (void)prctl(PR_SET_NAME, "tileverify-job");
    widen_stack();
    keep_freed_memory();
    work(task, channel);
    check_memory(0);
    _exit(0);
}

void tv_pool_start(TvPool *pool, TvWork work, void *task) {
    TV_REQUIRE(tv_pool_has_room(pool));
    WorkerProcess *worker = &pool->workers[pool->busy++];
    *worker = (WorkerProcess){
        .task = task, .process = -1, .channel = -1, .started = now(), .received.arena = tv_arena_new()};
    worker->timeout = pool->limits.seconds;
    worker->deadline = worker->started + worker->timeout;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        worker->start_errno = errno;
        return;
    }
    pid_t parent = getpid();
    worker->process = fork();
    if (worker->process == 0)
        become_worker(pool, parent, work, task, ends[1]);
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

static const char *reap(TvPool *pool, const WorkerProcess *worker, bool timed_out, const char **limit) {
    if (worker->process < 0)
        return tv_format(pool->arena, "no worker process could be started: %s",
                         strerror(worker->start_errno));
    if (timed_out)
        kill(worker->process, SIGKILL);
    int status = 0;
    while (waitpid(worker->process, &status, 0) < 0)
        TV_REQUIRE(errno == EINTR);
    if (timed_out) {
        *limit = "timeout";
        return tv_format(pool->arena, "timeout: no answer within %g s", worker->timeout);
    }
    if (pool->limits.megabytes && WIFEXITED(status) && WEXITSTATUS(status) == OUT_OF_MEMORY_STATUS) {
        *limit = "memory";
        return tv_format(pool->arena, "out of memory: no answer within %d MiB", pool->limits.megabytes);
    }
    if (WIFSIGNALED(status))
        return tv_format(pool->arena, "the worker process died: %s (signal %d)", strsignal(WTERMSIG(status)),
                         WTERMSIG(status));
    return WEXITSTATUS(status)
               ? tv_format(pool->arena, "the worker process exited with status %d", WEXITSTATUS(status))
               : NULL;
}

static TvFinished retire(TvPool *pool, WorkerProcess *worker, bool timed_out) {
    TvFinished finished = {.task = worker->task};
    finished.failure = reap(pool, worker, timed_out, &finished.limit);
    finished.seconds = now() - worker->started;
    finished.results = merge_messages(tv_text_string(&worker->received));
    if (worker->channel >= 0)
        close(worker->channel);
    tv_arena_free(worker->received.arena);
    *worker = pool->workers[--pool->busy];
    return finished;
}

/* Returns false at the end of the stream. */
static bool receive(const TvPool *pool, WorkerProcess *worker) {
    char bytes[PIPE_BYTES];
    ssize_t count = read(worker->channel, bytes, sizeof bytes);
    if (count <= 0)
        return count < 0 && errno == EINTR;
    tv_append_bytes(&worker->received, bytes, (size_t)count);
    if (memchr(bytes, EXTENSION_REQUEST, (size_t)count)) {
        worker->timeout = EXTENSION_FACTOR * pool->limits.seconds;
        worker->deadline = now() + worker->timeout;
    }
    /* A worker that has filled its pipe was waiting for us, which is not its fault. */
    if (count >= PIPE_BYTES / 2 && worker->deadline < now() + 1)
        worker->deadline = now() + 1;
    return true;
}

TvFinished tv_pool_wait(TvPool *pool) {
    TV_REQUIRE(!tv_pool_is_idle(pool));
    for (;;) {
        tv_tick_progress();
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
            if (channels[i].revents && !receive(pool, worker))
                return retire(pool, worker, false);
            if (!channels[i].revents && now() >= worker->deadline)
                return retire(pool, worker, true);
        }
    }
}
