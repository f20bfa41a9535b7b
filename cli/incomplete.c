#include "cli/incomplete.h"

#include <string.h>

#include "base/map.h"
#include "cli/output.h"

static const char *mark_in(TvArena *arena, const char *folder) {
    return tv_join_path(arena, folder, "capture-incomplete.txt");
}

bool tv_mark_incomplete(TvArena *arena, const char *folder, const char *why, TvError *error) {
    const char *text = tv_format(arena, "the last tileverify capture %s\n", why);
    return !tv_is_folder(folder) ||
           tv_write_output(TV_OUTPUT_INCOMPLETE, mark_in(arena, folder), text, strlen(text), error);
}

void tv_mark_complete(TvArena *arena, const char *folder) {
    tv_remove_output(TV_OUTPUT_INCOMPLETE, mark_in(arena, folder));
}

static const char *message_of(TvArena *arena, const char *mark) {
    TvFile file;
    if (!tv_is_output(TV_OUTPUT_INCOMPLETE, mark) || !tv_read_file(arena, mark, &file, &(TvError){0}))
        return NULL;
    return tv_format(arena,
                     "%s: %.*s, so kernels may be missing or out of date; capture again, or delete this file "
                     "to judge the dumps as they are",
                     mark, (int)strcspn(file.bytes, "\n"), file.bytes);
}

void tv_add_incomplete_folders(TvArena *arena, TvInputs *inputs) {
    TvMap seen = {.arena = arena};
    for (size_t i = 0, count = inputs->count; i < count; i++) {
        const char *dump = inputs->items[i].path;
        const char *mark = mark_in(arena, tv_folder_of(arena, dump));
        void **place = tv_map_place(&seen, mark, strlen(mark));
        if (*place || strcmp(dump, "-") == 0)
            continue;
        *place = &seen;
        const char *message = message_of(arena, mark);
        if (message)
            TV_PUSH(arena, *inputs, (TvInput){.path = mark, .error = message});
    }
}
