#define _GNU_SOURCE
#include "runner/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

enum { OPEN_FOLDERS = 8 };

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void tv_remove_tree(const char *folder) {
    nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* The pipe ends when its owner closes it or dies. */
static _Noreturn void clean_up_after(const int ends[2], const char *folder) {
    close(ends[1]);
    while (read(ends[0], &(char){0}, 1) < 0 && errno == EINTR) {
    }
    tv_remove_tree(folder);
    kill(-getpid(), SIGKILL);
    _exit(0);
}

bool tv_open_scratch(TvArena *arena, const char *parent, TvScratch *scratch, TvError *error) {
    char *folder = tv_format(arena, "%s/tileverify-XXXXXX", parent);
    int ends[2] = {-1, -1};
    if (!mkdtemp(folder))
        return tv_fail(error, "%s: %s", folder, strerror(errno));
    const pid_t leader = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (leader == 0)
        clean_up_after(ends, folder);
    if (leader < 0) {
        tv_fail(error, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        tv_remove_tree(folder);
        return false;
    }
    close(ends[0]);
    (void)setpgid(leader, leader);
    *scratch = (TvScratch){folder, leader, ends[1]};
    return true;
}

void tv_close_scratch(const TvScratch *scratch) {
    close(scratch->lifeline);
    while (waitpid(scratch->group, NULL, 0) < 0 && errno == EINTR) {
    }
}
