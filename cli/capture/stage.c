#define _GNU_SOURCE
#include "cli/capture/stage.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture/embedded.h"
#include "shims/protocol.h"

enum { LONGEST_PARENT = 70 };

const char *tv_find_driver(TvArena *arena) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    struct link_map *map = NULL;
    return driver && dlinfo(driver, RTLD_DI_LINKMAP, &map) == 0 ? tv_absolute_path(arena, map->l_name) : NULL;
}

const char *tv_make_private_folder(TvArena *arena, TvError *error) {
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_PARENT || strpbrk(parent, ":;$ "))
        parent = "/tmp";
    char *folder = tv_format(arena, "%s/tileverify-XXXXXX", parent);
    if (mkdtemp(folder))
        return folder;
    tv_fail(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    return NULL;
}

static bool unpack(TvArena *arena, const char *folder, const TvEmbeddedFile *file, TvError *error) {
    const char *path = tv_join_path(arena, folder, file->path);
    if (!tv_make_folder(tv_folder_of(arena, path), error) ||
        !tv_write_file(path, file->bytes, file->length, error))
        return false;
    return (chmod(path, 0700) == 0 && access(path, X_OK) == 0) ||
           tv_fail(error, "%s cannot be run; set TMPDIR to a folder that allows programs", path);
}

bool tv_unpack_shims(TvArena *arena, const char *folder, const char *pose, const char *driver,
                     TvError *error) {
    for (const TvEmbeddedFile *file = tv_embedded_files; file->path; file++)
        if (!unpack(arena, folder, file, error))
            return false;
    const char *link = tv_join_path(arena, folder, "lib/" TV_NEXT_DRIVER);
    if ((pose || driver) && symlink(pose ? "stub.so" : driver, link) != 0)
        return tv_fail(error, "%s: %s", link, strerror(errno));
    return tv_make_folder(tv_join_path(arena, folder, "modules"), error) &&
           tv_make_folder(tv_join_path(arena, folder, TV_CAPTURE_FAULTS), error);
}

typedef TV_LIST(char *) Environment;

static void set(TvArena *arena, Environment *environment, const char *name, const char *value) {
    char *setting = tv_format(arena, "%s=%s", name, value ? value : "");
    TV_EACH (known, *environment) {
        if (strncmp(*known, setting, strlen(name) + 1) == 0) {
            *known = setting;
            return;
        }
    }
    TV_PUSH(arena, *environment, setting);
}

/* An empty member of a search path would stand for the working directory. */
static void put_first(TvArena *arena, Environment *environment, const char *name, const char *folder) {
    const char *rest = getenv(name);
    set(arena, environment, name, rest && *rest ? tv_format(arena, "%s:%s", folder, rest) : folder);
}

char **tv_shimmed_environment(TvArena *arena, const char *folder, const char *pose, const char *driver) {
    Environment environment = {0};
    for (char **setting = environ; *setting; setting++)
        TV_PUSH(arena, environment, *setting);
    set(arena, &environment, TV_CAPTURE_FOLDER, folder);
    set(arena, &environment, TV_CAPTURE_NO_GPU, pose);
    set(arena, &environment, "TILEVERIFY_RUST_TILEIRAS", getenv("CUTILE_TILEIRAS_PATH"));
    set(arena, &environment, "CUTILE_TILEIRAS_PATH", tv_join_path(arena, folder, "rust/tileiras"));
    put_first(arena, &environment, "PYTHONPATH", tv_join_path(arena, folder, "hooks"));
    put_first(arena, &environment, "LD_PRELOAD", tv_join_path(arena, folder, "lib/preload.so"));
    put_first(arena, &environment, "ASAN_OPTIONS", "verify_asan_link_order=0"); /* or it objects to that */
    if (getenv("PATH"))
        put_first(arena, &environment, "PATH", tv_join_path(arena, folder, "bin"));
    if (pose || driver)
        put_first(arena, &environment, "LD_LIBRARY_PATH", tv_join_path(arena, folder, "lib"));
    TV_PUSH(arena, environment, NULL);
    return environment.items;
}
