#define _DEFAULT_SOURCE
#include "cli/project.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *const source_extensions[] = {".py", ".rs",  ".cu", ".cuh",  ".cpp", ".cc",
                                                ".h",  ".hpp", ".jl", ".mlir", ".tir", NULL};
static const char *const package_folders[] = {"/site-packages/", "/dist-packages/", "/.cargo/registry/",
                                              "/.cargo/git/"};

typedef struct {
    TvArena *arena;
    TvNames trees;   /* whose files may be quoted, at any depth */
    TvNames folders; /* whose own files may */
    TvCandidates found;
} SourceSearch;

/* "" for what is not there. */
static const char *real_path(TvArena *arena, const char *path) {
    char resolved[PATH_MAX];
    return path && realpath(path, resolved) ? tv_copy_text(arena, resolved, strlen(resolved)) : "";
}

static bool is_under(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return length && strncmp(folder, path, length) == 0 && path[length] == '/';
}

/* What follows the innermost folder of installed packages, or NULL. */
static const char *within_package(const char *path) {
    const char *rest = NULL;
    for (const char *at = path; *at; at++)
        for (size_t i = 0; i < TV_COUNT_OF(package_folders); i++)
            if (strncmp(at, package_folders[i], strlen(package_folders[i])) == 0)
                rest = at + strlen(package_folders[i]);
    return rest;
}

/* A home folder is no project, even when it is under version control. */
static bool can_be_project(TvArena *arena, const char *folder) {
    const char *home = real_path(arena, getenv("HOME"));
    return strlen(folder) > 1 && strcmp(folder, home) != 0 && !is_under(folder, home);
}

/* The nearest checkout around a folder, or else the nearest folder with settings; or NULL. */
static const char *project_around(TvArena *arena, const char *start) {
    static const char *const marks[] = {".git", "tileverify.yaml"};
    for (size_t i = 0; i < TV_COUNT_OF(marks); i++)
        for (const char *folder = start; can_be_project(arena, folder); folder = tv_folder_of(arena, folder))
            if (tv_path_exists(tv_join_path(arena, folder, marks[i])))
                return folder;
    return NULL;
}

static void mark_out_project(SourceSearch *search, const char *dump_folder) {
    TvArena *arena = search->arena;
    const char *here = real_path(arena, "."), *beside = real_path(arena, dump_folder);
    const char *trees[] = {project_around(arena, here), can_be_project(arena, here) ? here : NULL,
                           project_around(arena, beside), tv_join_path(arena, beside, "src")};
    for (size_t i = 0; i < TV_COUNT_OF(trees); i++)
        if (trees[i])
            TV_PUSH(arena, search->trees, trees[i]);
    TV_PUSH(arena, search->folders, here);
    TV_PUSH(arena, search->folders, beside);
}

static bool may_quote(const SourceSearch *search, const char *real) {
    bool is_inside = within_package(real) != NULL;
    TV_EACH (tree, search->trees)
        is_inside |= is_under(*tree, real);
    TV_EACH (folder, search->folders)
        is_inside |= strcmp(*folder, tv_folder_of(search->arena, real)) == 0;
    return is_inside && tv_has_extension(real, source_extensions) && tv_is_regular_file(real);
}

static void consider(SourceSearch *search, const char *path, bool is_whole) {
    const char *real = real_path(search->arena, path);
    if (!may_quote(search, real))
        return;
    /* Code hosts know a file only by its own name in the checkout. */
    const char *here = search->folders.items[0];
    if (strstr(path, "../"))
        path = is_under(here, real) ? real + strlen(here) + 1 : real;
    TV_PUSH(search->arena, search->found, (TvCandidate){path, is_whole});
}

static void add_search_path(TvArena *arena, TvNames *folders, const char *variable, const char *suffix) {
    for (const char *at = getenv(variable); at && *at; at += strspn(at, ":")) {
        size_t length = strcspn(at, ":");
        TV_PUSH(arena, *folders, tv_format(arena, "%.*s%s", (int)length, at, suffix));
        at += length;
    }
}

/* Python is not started to ask it: these are the environments that it could be in. */
static TvNames installed_package_folders(const SourceSearch *search) {
    TvArena *arena = search->arena;
    TvNames folders = {0}, prefixes = {0};
    add_search_path(arena, &folders, "PYTHONPATH", "");
    add_search_path(arena, &prefixes, "VIRTUAL_ENV", "");
    add_search_path(arena, &prefixes, "CONDA_PREFIX", "");
    TV_EACH (tree, search->trees) {
        TV_PUSH(arena, prefixes, tv_join_path(arena, *tree, ".venv"));
        TV_PUSH(arena, prefixes, tv_join_path(arena, *tree, "venv"));
    }
    TV_PUSH(arena, prefixes, tv_folder_of(arena, tv_folder_of(arena, real_path(arena, "/proc/self/exe"))));
    add_search_path(arena, &prefixes, "PATH", "/..");
    add_search_path(arena, &prefixes, "HOME", "/.local");
    TV_EACH (prefix, prefixes) {
        glob_t matches;
        if (glob(tv_join_path(arena, *prefix, "lib/python3*/*-packages"), 0, NULL, &matches) == 0)
            for (size_t i = 0; i < matches.gl_pathc; i++)
                TV_PUSH(arena, folders, real_path(arena, matches.gl_pathv[i]));
        globfree(&matches);
    }
    return folders;
}

static TvNames starting_folders(TvArena *arena, const char *dump_folder) {
    TvNames folders = {0};
    const char *const nearest[] = {dump_folder, tv_join_path(arena, dump_folder, "src"), ".", "src"};
    for (size_t i = 0; i < TV_COUNT_OF(nearest); i++)
        TV_PUSH(arena, folders, nearest[i]);
    const char *const starts[] = {dump_folder, "."};
    for (size_t i = 0; i < TV_COUNT_OF(starts); i++)
        for (const char *folder = tv_join_path(arena, starts[i], "..");
             can_be_project(arena, real_path(arena, folder)); folder = tv_join_path(arena, folder, ".."))
            TV_PUSH(arena, folders, folder);
    return folders;
}

TvCandidates tv_source_candidates(TvArena *arena, const char *dump_path, const char *debug_path) {
    SourceSearch search = {.arena = arena};
    if (!tv_has_extension(debug_path, source_extensions))
        return search.found;
    const char *dump_folder = tv_folder_of(arena, dump_path);
    mark_out_project(&search, dump_folder);
    TvNames folders = starting_folders(arena, dump_folder);
    TV_EACH (folder, folders)
        if (*debug_path != '/' || folder == folders.items)
            consider(&search, tv_join_path(arena, *folder, debug_path), true);

    /* A package keeps its layout wherever it is installed, and in its own checkout. */
    const char *in_package = within_package(tv_format(arena, "/%s", debug_path));
    if (in_package) {
        TvNames installed = installed_package_folders(&search);
        TV_EACH (folder, installed)
            consider(&search, tv_join_path(arena, *folder, in_package), true);
        TV_EACH (folder, folders)
            consider(&search, tv_join_path(arena, *folder, in_package), false);
        return search.found;
    }
    /* The dump may come from another checkout, so ever shorter ends of its path are tried. */
    for (const char *slash = strchr(debug_path, '/'); slash && slash - debug_path < PATH_MAX;
         slash = strchr(slash + 1, '/'))
        TV_EACH (folder, folders)
            consider(&search, tv_join_path(arena, *folder, slash + 1), false);
    return search.found;
}
