/* Files and folders on the disk. */
#ifndef TV_CLI_FILES_H
#define TV_CLI_FILES_H

#include "base/error.h"
#include "base/path.h"

typedef struct {
    const char *path;
    const char *bytes; /* with a NUL after them */
    size_t length;
} TvFile;

typedef TV_LIST(const char *) TvNames;

/* "-" is standard input, whose path becomes this. */
#define TV_STANDARD_INPUT "<stdin>"

bool tv_read_file(TvArena *arena, const char *path, TvFile *file, TvError *error);

/* In plain UTF-8, however an editor or a shell saved it. */
bool tv_read_text_file(TvArena *arena, const char *path, TvFile *file, TvError *error);

/* Whole or not at all, through symbolic links, keeping the mode. These replace whatever is there, so for a
 * path that the user chose, see cli/output.h. */
bool tv_write_file(const char *path, const void *bytes, size_t length, TvError *error);
bool tv_write_text(const char *path, const char *text, TvError *error);

bool tv_write_all(int descriptor, const void *bytes, size_t length);

/* With its parents. It may be there already, but must then be writable. */
bool tv_make_folder(const char *path, TvError *error);
bool tv_could_make_folder(TvArena *arena, const char *path, TvError *error); /* changes nothing */

/* The names in a folder, sorted, without `.` and `..`. */
bool tv_list_folder(TvArena *arena, const char *path, TvNames *names, TvError *error);

bool tv_path_exists(const char *path); /* a dangling link does */
bool tv_is_folder(const char *path);
bool tv_is_regular_file(const char *path);
bool tv_is_stream(
    const char *path); /* a device, a pipe or /dev/stdout, which is written to but never replaced */

/* Where a symbolic link leads, which need not exist. Any other path is returned as it is. */
const char *tv_link_target(TvArena *arena, const char *path);

/* With the links among its folders resolved. The file itself need not exist. */
const char *tv_absolute_path(TvArena *arena, const char *path);

/* The way from a folder, which exists, to a file. */
const char *tv_relative_path(TvArena *arena, const char *folder, const char *path);

#endif
