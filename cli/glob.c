#include "cli/glob.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"

typedef struct {
    const char *first, *rest;
} Split;

static Split split(TvArena *arena, const char *path) {
    size_t length = strcspn(path, "/");
    return (Split){tv_copy_text(arena, path, length), path + length + strspn(path + length, "/")};
}

/* `**.tir` is meant to span folders too. */
static Split split_glob(TvArena *arena, const char *glob) {
    Split parts = split(arena, glob);
    if (strncmp(parts.first, "**", 2) == 0 && parts.first[2])
        return (Split){"**", glob + 1};
    return parts;
}

bool tv_is_glob(const char *path) {
    return strpbrk(path, "*?[") != NULL;
}

bool tv_glob_matches(TvArena *arena, const char *glob, const char *path) {
    if (!*glob || !*path)
        return !*glob;
    Split pattern = split_glob(arena, glob), name = split(arena, path);
    if (strcmp(pattern.first, ".") == 0)
        return tv_glob_matches(arena, pattern.rest, path);
    if (strcmp(pattern.first, "**") == 0)
        return tv_glob_matches(arena, pattern.rest, path) || tv_glob_matches(arena, glob, name.rest);
    return fnmatch(pattern.first, name.first, 0) == 0 && tv_glob_matches(arena, pattern.rest, name.rest);
}

typedef struct {
    TvArena *arena;
    TvNames *paths;
    TvMap visited; /* a folder and what is left of the glob, so that a loop of links ends */
    TvError *error;
} Expansion;

static bool is_first_visit(Expansion *expansion, const char *folder, const char *glob) {
    const char *key =
        tv_format(expansion->arena, "%zu %s", strlen(glob), tv_absolute_path(expansion->arena, folder));
    void **place = tv_map_place(&expansion->visited, key, strlen(key));
    bool is_first = !*place;
    *place = expansion;
    return is_first;
}

static bool expand(Expansion *expansion, const char *path, const char *glob) {
    TvArena *arena = expansion->arena;
    if (!*glob) {
        if (tv_path_exists(path))
            TV_PUSH(arena, *expansion->paths, strcmp(path, "-") == 0 ? "./-" : path);
        return true;
    }
    if (!tv_is_folder(path) || !is_first_visit(expansion, path, glob))
        return true;
    Split pattern = split_glob(arena, glob);
    if (!tv_is_glob(pattern.first))
        return expand(expansion, tv_join_path(arena, path, pattern.first), pattern.rest);
    bool spans = strcmp(pattern.first, "**") == 0;
    if (spans && (!*pattern.rest || strcmp(pattern.rest, "*") == 0))
        return expand(expansion, path, "");
    TvNames names;
    if ((spans && !expand(expansion, path, pattern.rest)) ||
        !tv_list_folder(arena, path, &names, expansion->error))
        return false;
    TV_EACH (name, names) {
        bool matches = strcmp(*name, pattern.first) == 0 || fnmatch(pattern.first, *name, 0) == 0;
        if (matches && strcmp(*name, ".git") != 0 &&
            !expand(expansion, tv_join_path(arena, path, *name), spans ? glob : pattern.rest))
            return false;
    }
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool tv_expand_glob(TvArena *arena, const char *glob, TvNames *paths, TvError *error) {
    *paths = (TvNames){0};
    Expansion expansion = {arena, paths, {.arena = arena}, error};
    if (!expand(&expansion, *glob == '/' ? "/" : ".", glob + strspn(glob, "/")))
        return false;
    if (paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    return true;
}
