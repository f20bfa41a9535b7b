#include "cli/sources.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "cli/project.h"
#include "reader/contract/entry_name.h"
#include "reader/dump.h"
#include "reader/encoding.h"

/* A place inside a line of an unrelated file is the start of a token about one time in three. */
enum { LONGEST_LINE = 2000, TELLING_PLACES = 6 };

typedef struct {
    const char *path; /* NULL where the file was not found */
    TvNames lines;    /* where each starts */
} Source;

typedef struct {
    TvArena *arena;
    const TvFile *dump;
    const TvModule *module; /* read when first needed */
    TvMap sources;
} Library;

static Source index_lines(TvArena *arena, const TvFile *file) {
    Source source = {.path = file->path};
    TvText text = tv_decode_text(arena, file->bytes, file->length);
    for (const char *line = tv_text_string(&text); line; line = (line = strchr(line, '\n')) ? line + 1 : NULL)
        TV_PUSH(arena, source.lines, line);
    return source;
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* How a file compares with the places that the dump gives in it. */
typedef struct {
    const char *debug_path;
    const Source *source;
    TvMap telling; /* the places that fit, and are not at the start of a line */
    bool has_misfit;
} SourceComparison;

/* A compiler puts an operation at the start of a token. */
static void compare_place(SourceComparison *comparison, const TvLocation *place) {
    static const char *const counts_from_zero[] = {".py", ".rs", NULL};
    if (place->line < 1 || strcmp(place->file, comparison->debug_path) != 0)
        return;
    if ((size_t)place->line > comparison->source->lines.count) {
        comparison->has_misfit = true;
        return;
    }
    const char *line = comparison->source->lines.items[place->line - 1];
    size_t length = strcspn(line, "\r\n"), indent = strspn(line, " \t");
    size_t at =
        place->column < 1 ? 0 : (size_t)place->column - !tv_has_extension(place->file, counts_from_zero);
    /* Compilers differ on what a column is beyond ASCII. */
    for (size_t i = 0; i < at && i < length; i++)
        if (line[i] & 0x80)
            return;
    if (at == 0)
        at = indent;
    if (at >= length || isspace((unsigned char)line[at]) ||
        (at > 0 && is_in_word(line[at - 1]) && is_in_word(line[at])))
        comparison->has_misfit = true;
    else if (at > indent)
        tv_map_place(&comparison->telling, (int[]){place->line, place->column}, sizeof(int[2]));
}

/* Whether the text has the function's name, without its namespaces, before a list of parameters. */
static bool names_function(TvArena *arena, const char *text, const TvFunction *function) {
    TvNamePart bare = tv_find_function_name(function->name);
    char *name = tv_copy_text(arena, bare.start, bare.length);
    name[strcspn(name, "<(")] = '\0';
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        const char *next = at + strlen(name);
        next += strspn(next, " ");
        if ((at == text || !is_in_word(at[-1])) && (*next == '(' || *next == '<'))
            return true;
    }
    return false;
}

/* Every place must fit. Beyond that the file must name its kernel, or fit in too many places for chance; only
 * a helper's file that is just where the dump says needs neither. */
static bool matches(const Library *library, const char *debug_path, const Source *source, bool is_whole) {
    SourceComparison comparison = {debug_path, source, {.arena = library->arena}, false};
    bool holds_kernel = false, names_kernel = false;
    TV_EACH (each, library->module->functions) {
        const TvFunction *function = *each;
        TV_EACH (op, function->ops)
            for (const TvLocation *place = &(*op)->source; place && place->file; place = place->caller)
                compare_place(&comparison, place);
        bool is_here = function->source.file && strcmp(function->source.file, debug_path) == 0;
        holds_kernel |= is_here;
        if (is_here || !function->source.file)
            names_kernel = names_kernel || names_function(library->arena, source->lines.items[0], function);
    }
    return !comparison.has_misfit &&
           (names_kernel || comparison.telling.count >= TELLING_PLACES || (is_whole && !holds_kernel));
}

static Source find_source(Library *library, const char *debug_path) {
    TvArena *arena = library->arena;
    const TvFile *dump = library->dump;
    if (strcmp(debug_path, dump->path) == 0)
        return tv_is_bytecode(dump->bytes, dump->length) ? (Source){0} : index_lines(arena, dump);
    TvCandidates candidates = tv_source_candidates(arena, dump->path, debug_path);
    TV_EACH (candidate, candidates) {
        TvFile file;
        TvError ignored;
        if (!library->module)
            library->module = tv_read_dump(arena, dump->path, dump->bytes, dump->length, &ignored);
        if (!library->module || !tv_read_file(arena, candidate->path, &file, &ignored))
            continue;
        Source source = index_lines(arena, &file);
        if (matches(library, debug_path, &source, candidate->is_whole))
            return source;
    }
    return (Source){0};
}

static const Source *source_named(Library *library, const char *path) {
    void **place = tv_map_place(&library->sources, path, strlen(path));
    if (!*place) {
        Source source = find_source(library, path);
        *place = tv_duplicate(library->arena, &source, 1, sizeof source);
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
    Library library = {arena, dump, NULL, {.arena = arena}};
    TV_EACH_JSON (race, json_object_get(record, "races")) {
        attach_source(&library, json_object_get(race, "first"));
        attach_source(&library, json_object_get(race, "second"));
    }
    TV_EACH_JSON (violation, json_object_get(record, "violations"))
        attach_source(&library, json_object_get(violation, "access"));
    TV_EACH_JSON (warning, json_object_get(record, "warnings"))
        attach_source(&library, warning);
}
