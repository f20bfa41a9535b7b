#include "cli/twin.h"

#include <string.h>

#include "reader/dump.h"
#include "reader/print.h"

/* Without the first line, which has only the module's name and producer. */
static const char *printed(TvArena *arena, const TvFile *file, TvError *error) {
    const TvModule *module = tv_read_dump(arena, file->path, file->bytes, file->length, error);
    const char *text = module ? tv_print_module(arena, module, false, error) : NULL;
    return text ? strchr(text, '\n') : NULL;
}

TvLikeness tv_compare_twins(TvArena *arena, const TvFile *text, const TvFile *bytecode) {
    TvError error = {0};
    const char *one = printed(arena, text, &error);
    if (!one)
        return strstr(error.message, "<structural-op>") ? TV_TWIN_IS_PARTIAL : TV_TWINS_DIFFER;
    const char *other = printed(arena, bytecode, &error);
    return other && strcmp(one, other) == 0 ? TV_TWINS_AGREE : TV_TWINS_DIFFER;
}
