#define _DEFAULT_SOURCE
#include "cli/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/encoding.h"

enum { LARGEST_FILE_MIB = 256, READ_SIZE = 64 * 1024, MOST_LINKS = 40 };

static bool fail_on(TvError *error, const char *path, const char *action) {
    return tv_fail(error, "%s: cannot %s: %s", path, action, strerror(errno));
}

static bool read_to_end(TvArena *arena, int descriptor, TvFile *file, TvError *error) {
    const size_t limit = (size_t)LARGEST_FILE_MIB << 20;
    struct stat status;
    size_t expected =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : READ_SIZE;
    char *bytes = NULL;
    for (size_t capacity = 0; expected <= limit && file->length <= limit;) {
        if (file->length == capacity) {
            capacity = capacity ? 2 * capacity : expected + 1;
            capacity = capacity > limit ? limit + 1 : capacity;
            char *grown = tv_allocate(arena, capacity + 1, 1);
            bytes = bytes ? memcpy(grown, bytes, file->length) : grown;
        }
        ssize_t count = read(descriptor, bytes + file->length, capacity - file->length);
        if (count == 0) {
            file->bytes = bytes;
            return true;
        }
        if (count < 0 && errno != EINTR)
            return fail_on(error, file->path, "read");
        file->length += count > 0 ? (size_t)count : 0;
    }
    return tv_fail(error, "%s: larger than the limit of %d MiB", file->path, LARGEST_FILE_MIB);
}

bool tv_read_file(TvArena *arena, const char *path, TvFile *file, TvError *error) {
    bool is_standard_input = strcmp(path, "-") == 0;
    *file = (TvFile){.path = is_standard_input ? TV_STANDARD_INPUT : path, .bytes = ""};
    if (is_standard_input)
        return read_to_end(arena, STDIN_FILENO, file, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_on(error, path, "read");
    bool ok = read_to_end(arena, descriptor, file, error);
    close(descriptor);
    return ok;
}

bool tv_read_text_file(TvArena *arena, const char *path, TvFile *file, TvError *error) {
    if (!tv_read_file(arena, path, file, error))
        return false;
    TvText text = tv_decode_text(arena, file->bytes, file->length);
    *file = (TvFile){file->path, tv_text_string(&text), text.length};
    return tv_check_text(&text, file->path, error);
}

bool tv_write_all(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool write_and_close(int descriptor, const void *bytes, size_t length) {
    if (descriptor < 0)
        return false;
    bool written = tv_write_all(descriptor, bytes, length);
    return close(descriptor) == 0 && written;
}

static mode_t mode_of_new_file(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* `old` is the file that is there, or NULL. */
static bool replace_file(const char *path, const struct stat *old, const void *bytes, size_t length) {
    char draft[PATH_MAX + 32];
    (void)snprintf(draft, sizeof draft, "%.*s.tileverify-XXXXXX", (int)(tv_base_name(path) - path), path);
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return false;
    if (old)
        (void)!fchown(descriptor, old->st_uid, old->st_gid);
    (void)fchmod(descriptor, old ? old->st_mode & 0777 : mode_of_new_file());
    if (write_and_close(descriptor, bytes, length) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

static bool names_a_descriptor(const char *path) {
    return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
           strncmp(path, "/proc/self/fd/", 14) == 0;
}

const char *tv_link_target(TvArena *arena, const char *path) {
    char target[PATH_MAX];
    for (int hop = 0; hop < MOST_LINKS && !names_a_descriptor(path); hop++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length < 0)
            break;
        path = tv_join_path(arena, tv_folder_of(arena, path), tv_copy_text(arena, target, (size_t)length));
    }
    return path;
}

bool tv_is_stream(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return false;
    TvArena *scratch = tv_arena_new();
    bool is_stream = !S_ISREG(status.st_mode) || names_a_descriptor(tv_link_target(scratch, path));
    tv_arena_free(scratch);
    return is_stream;
}

bool tv_write_file(const char *path, const void *bytes, size_t length, TvError *error) {
    if (tv_is_stream(path))
        return write_and_close(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), bytes, length) ||
               fail_on(error, path, "write");
    /* Renaming would get round a file's being read-only. */
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 : errno != ENOENT)
        return fail_on(error, path, "write");

    /* Ctrl-C waits, so that no draft is left behind. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    TvArena *scratch = tv_arena_new();
    bool ok = replace_file(tv_link_target(scratch, path), exists ? &status : NULL, bytes, length) ||
              fail_on(error, path, "write");
    tv_arena_free(scratch);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool tv_write_text(const char *path, const char *text, TvError *error) {
    return tv_write_file(path, text, strlen(text), error);
}

static bool is_writable(const char *folder, TvError *error) {
    return faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0 || fail_on(error, folder, "write there");
}

bool tv_make_folder(const char *path, TvError *error) {
    char prefix[PATH_MAX];
    for (size_t end = 1; end <= strlen(path) && end < sizeof prefix; end++) {
        if (path[end] && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return fail_on(error, prefix, "make the folder");
    }
    if (!tv_is_folder(path))
        return tv_fail(error, "%s: not a folder", path);
    return is_writable(path, error);
}

bool tv_could_make_folder(TvArena *arena, const char *path, TvError *error) {
    while (!tv_path_exists(path) && strcmp(path, tv_folder_of(arena, path)) != 0)
        path = tv_folder_of(arena, path);
    return is_writable(path, error);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool tv_list_folder(TvArena *arena, const char *path, TvNames *names, TvError *error) {
    *names = (TvNames){0};
    DIR *folder = opendir(path);
    if (!folder)
        return fail_on(error, path, "list");
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            TV_PUSH(arena, *names, tv_copy_text(arena, entry->d_name, strlen(entry->d_name)));
    bool ok = errno == 0 || fail_on(error, path, "list");
    closedir(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return ok;
}

bool tv_path_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool tv_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tv_is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *tv_absolute_path(TvArena *arena, const char *path) {
    char resolved[PATH_MAX];
    bool is_folder = tv_is_folder(path);
    if (!realpath(is_folder ? path : tv_folder_of(arena, path), resolved))
        return path;
    const char *folder = tv_copy_text(arena, resolved, strlen(resolved));
    return is_folder ? folder : tv_join_path(arena, folder, tv_base_name(path));
}

const char *tv_relative_path(TvArena *arena, const char *folder, const char *path) {
    const char *from = tv_join_path(arena, tv_absolute_path(arena, folder), ""),
               *to = tv_absolute_path(arena, path);
    if (*to != '/')
        return to;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    TvText way = {.arena = arena};
    for (const char *at = from + shared; *at; at++)
        tv_append(&way, *at == '/' ? "../" : "");
    tv_append(&way, to + shared);
    return tv_text_string(&way);
}
