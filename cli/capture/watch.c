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

#include "cli/capture/stage.h"
#include "report/record.h"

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

/* The recorder connects only once it has the whole request, so reading never waits for a GPU. */
static void serve(TvCatch *catch, int connection) {
    TvArena *scratch = tv_arena_new();
    TvText body = {.arena = scratch}, answer = {.arena = scratch};
    TvRequest request;
    if (recv(connection, &request, sizeof request, MSG_WAITALL) == sizeof request) {
        char chunk[1 << 16];
        for (ssize_t count; (count = recv(connection, chunk, sizeof chunk, 0)) > 0;)
            tv_append_bytes(&body, chunk, (size_t)count);
        tv_answer_request(catch, request, &body, &answer);
    }
    if (answer.length > 0)
        send(connection, answer.bytes, answer.length, MSG_NOSIGNAL);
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
    tv_close_catch(&watch->catch);
}

static bool run_in(const char *folder, TvWatch *watch, int signals, const sigset_t *mask, TvError *error) {
    TvArena *arena = watch->catch.arena;
    const char *driver = watch->pose ? NULL : tv_find_driver(arena);
    watch->lacks_driver = !watch->pose && !driver;
    watch->catch.folder = folder;
    int listener = tv_unpack_shims(arena, folder, watch->pose, driver, error) ? listen_in(folder, error) : -1;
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
    watch->catch = (TvCatch){.arena = arena, .module_names.arena = arena};
    watch->status = TV_STATUS_ERROR;
    int signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return tv_fail(error, "cannot wait for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &handled, &before);
    const char *folder = tv_make_private_folder(arena, error);
    bool has_run = folder && run_in(folder, watch, signals, &before, error);
    if (folder)
        tv_remove_private_folder(folder);
    close(signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return has_run;
}
