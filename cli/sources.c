#include "cli/sources.h"

#include <string.h>

#include "model/map.h"
#include "reader/encoding.h"

enum { LONGEST_LINE = 2000 };

/* A dump can name any path, and its lines end up in public logs; so only source code is ever opened. */
static const char *const source_extensions[] = {".py", ".rs",  ".cu", ".cuh",  ".cpp", ".cc",
                                                ".h",  ".hpp", ".jl", ".mlir", ".tir", NULL};

typedef struct {
    const char *path; /* NULL where the file was not found */
    TvNames lines;    /* where each starts */
} Source;

typedef struct {
    TvArena *arena;
    const TvFile *dump;
    TvMap sources;
} Library;

static const char *after(const char *text, char separator) {
    const char *found = strchr(text, separator);
    return found ? found + 1 : NULL;
}

static void index_lines(TvArena *arena, Source *source, const TvFile *file) {
    source->path = file->path;
    TvText text = tv_decode_text(arena, file->bytes, file->length);
    for (const char *line = tv_text_string(&text); line; line = after(line, '\n'))
        TV_PUSH(arena, source->lines, line);
}

static bool try_path(TvArena *arena, Source *source, const char *path) {
    TvFile file;
    TvError error;
    if (!tv_is_regular_file(path) || !tv_read_file(arena, path, &file, &error))
        return false;
    index_lines(arena, source, &file);
    return true;
}

/* The dump may come from another machine, so ever shorter ends of the path are tried: beside the dump, in a
 * `src` folder there, and in the working directory. */
static void search(const Library *library, Source *source, const char *path) {
    TvArena *arena = library->arena;
    const char *beside = tv_folder_of(arena, library->dump->path);
    const char *folders[] = {beside, tv_join_path(arena, beside, "src"), "."};
    for (const char *end = path; end; end = after(end, '/'))
        for (size_t i = 0; i < TV_COUNT_OF(folders); i++)
            if (try_path(arena, source, tv_join_path(arena, folders[i], end)))
                return;
}

static const Source *source_named(Library *library, const char *path) {
    void **place = tv_map_place(&library->sources, path, strlen(path));
    if (!*place) {
        Source *source = *place = TV_NEW(library->arena, Source);
        if (strcmp(path, library->dump->path) == 0)
            index_lines(library->arena, source, library->dump);
        else if (tv_has_extension(path, source_extensions))
            search(library, source, path);
    }
    return *place;
}

static bool attach_line(Library *library, json_t *site, const char *path, int64_t line, int64_t column) {
    if (line < 1)
        return false;
    const Source *source = source_named(library, path);
    if ((size_t)line > source->lines.count)
        return false;
    const char *start = source->lines.items[line - 1];
    size_t length = strcspn(start, "\r\n");
    char *text = tv_copy_text(library->arena, start, length < LONGEST_LINE ? length : LONGEST_LINE);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    json_t *shown = tv_json_add_object(site, "source");
    tv_json_set_text(shown, "file", source->path);
    tv_json_set_integer(shown, "line", line);
    tv_json_set_integer(shown, "column", column);
    tv_json_set_text(shown, "text", text);
    tv_json_set_flag(shown, "in_dump", source->path == library->dump->path);
    return true;
}

static bool attach_place(Library *library, json_t *site, const json_t *place) {
    return attach_line(library, site, tv_json_text(place, "file"), tv_json_integer(place, "line"),
                       tv_json_integer(place, "column"));
}

/* The innermost place may be in a library, whose source is not here. The outermost call is the kernel's own
 * line, so it gets its source too. */
static void attach_source(Library *library, json_t *site) {
    const json_t *callers = json_object_get(site, "callers");
    bool is_attached = attach_place(library, site, site);
    TV_EACH_JSON (caller, callers)
        if (!is_attached)
            is_attached = attach_place(library, site, caller);
        else if (caller_index + 1 == json_array_size(callers))
            attach_place(library, caller, caller);
    if (!is_attached)
        attach_line(library, site, library->dump->path, tv_json_integer(site, "dump_line"), 0);
}

void tv_attach_sources(TvArena *arena, json_t *record, const TvFile *dump) {
    Library library = {arena, dump, {.arena = arena}};
    TV_EACH_JSON (race, json_object_get(record, "races")) {
        attach_source(&library, json_object_get(race, "first"));
        attach_source(&library, json_object_get(race, "second"));
    }
    TV_EACH_JSON (warning, json_object_get(record, "warnings"))
        attach_source(&library, warning);
}
