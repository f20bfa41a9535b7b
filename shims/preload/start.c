#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shims/preload/preload.h"
#include "shims/protocol.h"

const char *capture_folder;

/* The C library has no environment yet. */
static const char *setting(char **environment, const char *name) {
    for (size_t length = strlen(name); *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=' &&
            (*environment)[length + 1])
            return *environment + length + 1;
    return NULL;
}

/* nvcc sets CICC_PATH, and puts its own folder before ours on PATH. Ours runs that assembler by its full
 * path. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    char shim[PATH_MAX];
    capture_folder = setting(environment, TV_CAPTURE_FOLDER);
    if (!capture_folder)
        return;
    if (count > 0 && strcmp(arguments[0], "tileiras") == 0 && setting(environment, "CICC_PATH") &&
        snprintf(shim, sizeof shim, "%s/bin/tileiras", capture_folder) > 0)
        execve(shim, arguments, environment);
    if (setting(environment, TV_CAPTURE_NO_GPU))
        replace_runtime();
}
