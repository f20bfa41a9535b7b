#define _GNU_SOURCE
#include "cli/capture/watch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/capture/intake.h"
#include "cli/capture/stage.h"
#include "cli/guard/log.h"
#include "report/record.h"
#include "runner/scratch.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127, KILLED = 128 };

static int listen_in(const char *folder, TvError *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, TV_CAPTURE_SOCKET);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    tv_fail(error, "%s: %s", address.sun_path, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool receive(int connection, void *bytes, size_t length) {
    ssize_t count = 1;
    for (size_t done = 0; done < length && count > 0; done += (size_t)count)
        count = recv(connection, (char *)bytes + done, length - done, 0);
    return count > 0;
}

static bool transmit(int connection, const void *bytes, size_t length) {
    ssize_t count = 1;
    for (size_t done = 0; done < length && count > 0; done += (size_t)count)
        count = send(connection, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
    return count > 0;
}

/* The recorder connects only once it has the whole request, so reading never waits for a GPU. */
static void serve(TvCatch *catch, int connection) {
    TvArena *scratch = tv_arena_new();
    TvText body = {.arena = scratch}, answer = {.arena = scratch};
    TvMessageHeader request;
    uint64_t length = 0;
    bool is_whole =
        receive(connection, &request, sizeof request) && receive(connection, &length, sizeof length);
    body.bytes = tv_allocate(scratch, is_whole ? length + 1 : 1, 1);
    body.length = length;
    /* A sender that was killed halfway had not launched yet. */
    if (is_whole && receive(connection, body.bytes, length)) {
        tv_answer_request(catch, request, &body, &answer);
        length = answer.length;
        if (transmit(connection, &length, sizeof length))
            transmit(connection, answer.bytes, length);
    }
    tv_arena_free(scratch);
}

static bool serve_next(TvCatch *catch, int listener) {
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return false;
    serve(catch, connection);
    close(connection);
    return true;
}

static int spawn(TvArena *arena, TvNames command, char **environment, const sigset_t *mask, pid_t *child) {
    char **words = TV_NEW_ARRAY(arena, char *, command.count + 1);
    memcpy(words, command.items, command.count * sizeof *words);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(child, words[0], NULL, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* What the terminal sends has reached the command as well. */
static void pass_on_signals(TvWatch *watch, int signals, pid_t child) {
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo == SIGCHLD)
            continue;
        watch->was_interrupted = true;
        if (signal.ssi_code != SI_KERNEL)
            kill(child, (int)signal.ssi_signo);
    }
}

static void serve_until_exit(TvWatch *watch, int listener, int signals, pid_t child) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        struct pollfd sources[] = {{listener, POLLIN, 0}, {signals, POLLIN, 0}};
        poll(sources, TV_COUNT_OF(sources), -1);
        pass_on_signals(watch, signals, child);
        serve_next(&watch->catch, listener);
    }
    /* No new requests, so that a process that lives on cannot keep us here. */
    shutdown(listener, SHUT_RD);
    while (serve_next(&watch->catch, listener))
        continue;
    watch->status = WIFSIGNALED(status) ? KILLED + WTERMSIG(status) : WEXITSTATUS(status);
    tv_catch_guard_log(&watch->catch, &watch->guard_log);
    tv_close_catch(&watch->catch);
}

static bool run_in(const char *folder, TvWatch *watch, int signals, const sigset_t *mask, TvError *error) {
    TvArena *arena = watch->catch.arena;
    const char *driver = watch->pose ? NULL : tv_find_driver(arena);
    watch->lacks_driver = !watch->pose && !driver;
    watch->catch.folder = folder;
    bool is_ready = tv_unpack_shims(arena, folder, watch->pose, driver, error) &&
                    tv_open_intake(&watch->catch, watch->pose != NULL, error);
    int listener = is_ready ? listen_in(folder, error) : -1;
    if (listener < 0)
        return false;
    pid_t child = 0;
    int failure = spawn(arena, watch->command, tv_shimmed_environment(arena, folder, watch->pose, driver),
                        mask, &child);
    if (failure)
        watch->status = failure == ENOENT ? NOT_FOUND : CANNOT_RUN;
    else
        serve_until_exit(watch, listener, signals, child);
    close(listener);
    return !failure || tv_fail(error, "cannot run %s: %s", watch->command.items[0], strerror(failure));
}

bool tv_watch_command(TvArena *arena, TvWatch *watch, TvError *error) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t handled, before;
    sigemptyset(&handled);
    for (size_t i = 0; i < TV_COUNT_OF(numbers); i++)
        sigaddset(&handled, numbers[i]);
    watch->catch.arena = watch->catch.module_names.arena = arena;
    watch->status = TV_STATUS_ERROR;
    int signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return tv_fail(error, "cannot wait for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &handled, &before);
    const char *folder = tv_make_private_folder(arena, error);
    bool has_run = folder && run_in(folder, watch, signals, &before, error);
    if (folder)
        tv_remove_tree(folder);
    close(signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return has_run;
}
