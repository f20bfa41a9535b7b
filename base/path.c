#include "base/path.h"

#include <string.h>
#include <strings.h>

const char *tv_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tv_extension(const char *path) {
    const char *dot = strrchr(tv_base_name(path), '.');
    return dot ? dot : "";
}

bool tv_has_extension(const char *path, const char *const *extensions) {
    for (; *extensions; extensions++)
        if (strcasecmp(tv_extension(path), *extensions) == 0)
            return true;
    return false;
}

const char *tv_without_extension(TvArena *arena, const char *path) {
    return tv_copy_text(arena, path, strlen(path) - strlen(tv_extension(path)));
}

const char *tv_folder_of(TvArena *arena, const char *path) {
    size_t length = (size_t)(tv_base_name(path) - path);
    return length ? tv_copy_text(arena, path, length > 1 ? length - 1 : 1) : ".";
}

const char *tv_join_path(TvArena *arena, const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (*path == '/' || length == 0 || strcmp(folder, ".") == 0)
        return path;
    return tv_format(arena, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", path);
}
