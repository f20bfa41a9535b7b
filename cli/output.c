#include "cli/output.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"

enum { OPENING_BYTES = 512, MOST_SIGNATURES = 5, WHOLE_FILE = 16 << 20 };

/* A signature is a shell pattern for a file's first bytes, of which only the visible ASCII counts: so line
 * ends, indentation and byte order marks make no difference. What a release has written must match for ever.
 */
static const struct {
    const char *name, *signatures[MOST_SIGNATURES];
    size_t length; /* of the opening, where it is not OPENING_BYTES */
} kinds[] = {
    [TV_OUTPUT_NEW] = {.name = "a file"},
    [TV_OUTPUT_SARIF] = {"a SARIF report", .signatures = {"{*\"driver\":{\"name\":\"tileverify\"*"}},
    [TV_OUTPUT_JUNIT] = {"a JUnit report", .signatures = {"<?xml*<testsuitesname=\"tileverify\"*"}},
    [TV_OUTPUT_OVERVIEW] = {"a run's page", .signatures = {"<!DOCTYPEhtml><!--Arunoftileverify.-->*"}},
    [TV_OUTPUT_BASELINE] = {"a baseline", .signatures = {"{*\"format\":\"tileverify-baseline\"*"},
                            WHOLE_FILE},
    [TV_OUTPUT_EVIDENCE] = {"a trace or a proof",
                            .signatures = {"[%;]Writtenbytileverify.*", "<!--Writtenbytileverify.-->*",
                                           "<!DOCTYPEhtml><!--Writtenbytileverify.-->*",
                                           "{\"format\":\"tileverify-trace\"*",
                                           "{\"format\":\"tileverify-certificate\"*"}},
    /* NumPy ends its header with `), }`. */
    [TV_OUTPUT_ARRAY] = {"an array",
                         .signatures = {"NUMPY*{'descr':'<[a-z][0-9]','fortran_order':False,'shape':(*,)}*",
                                        "NUMPY*{'descr':'<[a-z][0-9]','fortran_order':False,'shape':()}*"},
                         256},
    [TV_OUTPUT_TRIAL] = {"a trial", .signatures = {"tileverifytrial[0-9]*"}},
    [TV_OUTPUT_RUNNER] = {"a program", .signatures = {"ELF*Runsthetrialsofatileverifybundle*"}, WHOLE_FILE},
    [TV_OUTPUT_BYTECODE] = {"a dump", .signatures = {"TileIR*", "#loc*", "module{*"}},
    [TV_OUTPUT_PAIR] = {"a pair of launches", .signatures = {"#Writtenbytileverifycapture*"}},
    [TV_OUTPUT_CACHE] = {"a cache entry", .signatures = {"[0-9a-f]*{\"key\":\"*\",\"dependencies\":*"}},
    [TV_OUTPUT_SEAL] = {"a seal", .signatures = {"{\"format\":\"tileverify-seal\"*"}},
    [TV_OUTPUT_INCOMPLETE] = {"a note", .signatures = {"thelasttileverifycapture*"}},
    [TV_OUTPUT_RECOGNISED] = {"a file", .signatures = {"*"}},
};

static bool has_signature(TvOutputKind kind, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    TvArena *scratch = tv_arena_new();
    size_t length = kinds[kind].length ? kinds[kind].length : OPENING_BYTES, kept = 0;
    char *opening = tv_allocate(scratch, length + 1, 1);
    length = fread(opening, 1, length, file);
    (void)fclose(file);
    for (size_t i = 0; i < length; i++)
        if (isgraph((unsigned char)opening[i]))
            opening[kept++] = opening[i];
    opening[kept] = '\0';
    bool matches = false;
    for (size_t i = 0; i < MOST_SIGNATURES && kinds[kind].signatures[i]; i++)
        matches |= fnmatch(kinds[kind].signatures[i], opening, 0) == 0;
    tv_arena_free(scratch);
    return matches;
}

/* By device and inode, which all the names of a file share. */
static TvMap inputs;

void tv_protect_input(const char *path) {
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return;
    inputs.arena = inputs.arena ? inputs.arena : tv_arena_new();
    uint64_t identity[] = {status.st_dev, status.st_ino};
    *tv_map_place(&inputs, identity, sizeof identity) = &inputs;
}

static bool is_input(const struct stat *status) {
    uint64_t identity[] = {status->st_dev, status->st_ino};
    return tv_map_get(&inputs, identity, sizeof identity) != NULL;
}

bool tv_may_write_output(TvOutputKind kind, const char *path, TvError *error) {
    struct stat status;
    if (stat(path, &status) != 0 || tv_is_stream(path))
        return true;
    if (S_ISDIR(status.st_mode))
        return tv_fail(error, "%s: cannot write: it is a folder", path);
    if (is_input(&status))
        return tv_fail(error, "%s: not replaced, as it is an input of this run; write somewhere else", path);
    return status.st_size == 0 || has_signature(kind, path) ||
           tv_fail(
               error,
               "%s: not replaced, as it is not %s that tileverify wrote; write somewhere else, or delete it",
               path, kinds[kind].name);
}

bool tv_write_output(TvOutputKind kind, const char *path, const void *bytes, size_t length, TvError *error) {
    return tv_may_write_output(kind, path, error) && tv_write_file(path, bytes, length, error);
}

bool tv_is_output(TvOutputKind kind, const char *path) {
    return tv_is_regular_file(path) && has_signature(kind, path);
}

bool tv_remove_output(TvOutputKind kind, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || tv_is_stream(path) || is_input(&status) ||
        !has_signature(kind, path))
        return false;
    TvArena *scratch = tv_arena_new();
    bool is_removed = unlink(tv_link_target(scratch, path)) == 0;
    tv_arena_free(scratch);
    return is_removed;
}

bool tv_edit_file(const TvFile *original, const void *bytes, size_t length, TvError *error) {
    TvArena *scratch = tv_arena_new();
    TvFile now;
    bool is_unchanged = tv_is_regular_file(original->path) &&
                        tv_read_file(scratch, original->path, &now, error) &&
                        now.length == original->length && memcmp(now.bytes, original->bytes, now.length) == 0;
    tv_arena_free(scratch);
    if (!is_unchanged)
        return tv_fail(error, "%s: not edited, as it no longer holds what was read; run the command again",
                       original->path);
    return tv_write_file(original->path, bytes, length, error);
}
