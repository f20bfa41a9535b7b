#define _GNU_SOURCE
#include "cli/capture/paths.h"

#include <stdlib.h>
#include <string.h>

#include "reader/dump.h"
#include "reader/rename.h"

typedef struct {
    TvArena *arena;
    const char *root;
    TvNames files; /* the dump's absolute paths, which the messages of assertions may repeat */
} Renaming;

static const char *resolved(TvArena *arena, const char *path) {
    char *real = realpath(path, NULL);
    const char *copy = real ? tv_format(arena, "%s", real) : path;
    free(real);
    return copy;
}

static const char *project_root(TvArena *arena) {
    const char *here = resolved(arena, ".");
    for (const char *folder = here; folder[0] == '/' && folder[1]; folder = tv_folder_of(arena, folder))
        if (tv_path_exists(tv_join_path(arena, folder, ".git")))
            return folder;
    return here;
}

/* What follows the last folder of installed packages, or NULL. */
static const char *within_packages(const char *path) {
    static const char *const names[] = {"/site-packages", "/dist-packages"};
    const char *rest = NULL;
    for (const char *at = path; (at = strchr(at, '/')); at++)
        for (size_t i = 0; i < TV_COUNT_OF(names); i++)
            if (strncmp(at, names[i], strlen(names[i])) == 0 && strchr("/", at[strlen(names[i])]))
                rest = at + strlen(names[i]);
    return rest;
}

/* A project at the top of the file system has no paths of its own to tell from the others. */
static const char *within_project(const Renaming *renaming, const char *path) {
    size_t length = strlen(renaming->root);
    if (length < 2 || strncmp(path, renaming->root, length) != 0 || !strchr("/", path[length]) ||
        strstr(path, "/../"))
        return NULL;
    return path[length] ? path + length + 1 : ".";
}

static const char *relative_folder(const Renaming *renaming, const char *folder) {
    TvArena *arena = renaming->arena;
    const char *real = resolved(arena, folder), *top = real;
    const char *rest =
        strstr(folder, "/../") || !within_packages(folder) ? within_packages(real) : within_packages(folder);
    if (rest)
        return tv_format(arena, "site-packages%s", rest);
    if ((rest = within_project(renaming, real)) || (rest = within_project(renaming, folder)))
        return rest;
    while (top[0] == '/' && top[1] && tv_path_exists(tv_join_path(arena, top, "__init__.py")))
        top = tv_folder_of(arena, top);
    return tv_format(arena, "external%s", real + strlen(top));
}

static const char *relative_file(const Renaming *renaming, const char *path) {
    const char *folder = relative_folder(renaming, tv_folder_of(renaming->arena, path));
    return tv_join_path(renaming->arena, folder, tv_base_name(path));
}

const char *tv_relative_source(TvArena *arena, const char *path) {
    return relative_file(&(Renaming){.arena = arena, .root = project_root(arena)}, path);
}

static const char *note_file(void *context, const char *string, TvStringRole role) {
    Renaming *renaming = context;
    if (role == TV_STRING_FILE && string[0] == '/' && string[1])
        TV_PUSH(renaming->arena, renaming->files, string);
    return string;
}

static const char *replaced(TvArena *arena, const char *text, const char *old, const char *fresh) {
    const char *at = strstr(text, old);
    return at ? tv_format(arena, "%.*s%s%s", (int)(at - text), text, fresh,
                          replaced(arena, at + strlen(old), old, fresh))
              : text;
}

static const char *rename_string(void *context, const char *string, TvStringRole role) {
    const Renaming *renaming = context;
    if (role != TV_STRING_OTHER && (string[0] == '/' || strncmp(string, "../", 3) == 0))
        return (role == TV_STRING_FILE ? relative_file : relative_folder)(renaming, string);
    TV_EACH (file, renaming->files)
        if (strstr(string, *file))
            string = replaced(renaming->arena, string, *file, relative_file(renaming, *file));
    return string;
}

/* MLIR writes a byte that is not plain ASCII, and a quote, as a backslash and two hexadecimal digits. */
static const char *unescaped(TvArena *arena, const char *start, const char *end) {
    TvText text = {.arena = arena};
    for (const char *at = start; at < end; at++) {
        char byte = *at;
        if (byte == '\\' && at + 2 < end && at[1] != '\\') {
            byte = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
            at += 2;
        } else if (byte == '\\') {
            at++;
        }
        tv_append_bytes(&text, &byte, 1);
    }
    return tv_text_string(&text);
}

static void append_escaped(TvText *text, const char *string) {
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        tv_appendf(text, *at < ' ' || *at > '~' || strchr("\"\\", *at) ? "\\%02X" : "%c", *at);
}

/* A file is a string that a colon and a line's number follow. */
static void rename_locations(const Renaming *renaming, const char *ttir, TvText *renamed) {
    for (const char *start, *end; (start = strchr(ttir, '"')) && (end = strchr(++start, '"'));
         ttir = end + 1) {
        tv_append_bytes(renamed, ttir, (size_t)(start - ttir));
        if (*start == '/' && end[1] == ':')
            append_escaped(renamed, relative_file(renaming, unescaped(renaming->arena, start, end)));
        else
            tv_append_bytes(renamed, start, (size_t)(end - start));
        tv_append(renamed, "\"");
    }
    tv_append(renamed, ttir);
}

bool tv_make_paths_relative(TvArena *arena, TvFile *bytecode, TvError *error) {
    TvArena *scratch = tv_arena_new();
    Renaming renaming = {.arena = scratch, .root = project_root(scratch)};
    TvText same = {.arena = scratch}, renamed = {.arena = scratch};
    bool is_read = true;
    if (tv_is_bytecode(bytecode->bytes, bytecode->length)) {
        is_read = tv_rename_strings(&same, bytecode->path, bytecode->bytes, bytecode->length, note_file,
                                    &renaming, error) &&
                  tv_rename_strings(&renamed, bytecode->path, bytecode->bytes, bytecode->length,
                                    rename_string, &renaming, error);
    } else {
        tv_append(&same, bytecode->bytes);
        rename_locations(&renaming, bytecode->bytes, &renamed);
    }
    if (is_read && (renamed.length != same.length || memcmp(renamed.bytes, same.bytes, same.length) != 0))
        *bytecode = (TvFile){bytecode->path, tv_duplicate(arena, renamed.bytes, renamed.length + 1, 1),
                             renamed.length};
    tv_arena_free(scratch);
    return is_read;
}
