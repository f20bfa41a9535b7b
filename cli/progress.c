#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/console.h"
#include "report/escape.h"

enum { LOG_SECONDS = 30, LONGEST_LINE = 256 };

static struct {
    char text[LONGEST_LINE]; /* "" while there is nothing to show */
    pid_t owner;             /* a worker inherits all this, and stays silent */
    time_t started, drawn, logged;
    bool is_on_screen, is_logged;
    size_t failures;
} progress;

static void draw(void) {
    progress.drawn = time(NULL);
    const long long seconds = progress.drawn - progress.started;
    if (tv_is_capable_terminal(STDERR_FILENO)) {
        (void)fprintf(stderr, "\r\033[K%s, %lld s", progress.text, seconds);
        progress.is_on_screen = true;
    } else if (progress.is_logged && progress.drawn - progress.logged >= LOG_SECONDS) {
        (void)fprintf(stderr, "tileverify: %s, %lld s; failures so far: %zu\n", progress.text, seconds,
                      progress.failures);
        progress.logged = progress.drawn;
    }
}

void tv_show_progress(size_t done, size_t total, const char *name) {
    if (!progress.owner) {
        progress.owner = getpid();
        progress.started = progress.logged = time(NULL);
    }
    if (progress.owner != getpid())
        return;
    TvArena *scratch = tv_arena_new();
    const char *brief = tv_escape(scratch, TV_FOR_TERMINAL, tv_format(scratch, "%.40s", tv_base_name(name)));
    (void)snprintf(progress.text, sizeof progress.text, "[%zu/%zu] %s", done, total, brief);
    tv_arena_free(scratch);
    draw();
}

void tv_tick_progress(void) {
    if (*progress.text && progress.owner == getpid() && time(NULL) != progress.drawn)
        draw();
}

void tv_clear_progress(void) {
    if (progress.is_on_screen && progress.owner == getpid())
        (void)fputs("\r\033[K", stderr);
    progress.is_on_screen = false;
    *progress.text = '\0';
}

void tv_log_progress(size_t failures) {
    progress.is_logged = true;
    progress.failures = failures;
}
