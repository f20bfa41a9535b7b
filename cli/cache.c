/* An entry is a file named by its key: a line with the digest of the rest, then JSON that repeats the key. */
#define _GNU_SOURCE
#include "cli/cache.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cli/judge.h"
#include "cli/output.h"
#include "model/launch_pair.h"

enum { DAY = 24 * 60 * 60, DAYS_KEPT = 30 };

struct TvCache {
    const char *folder;
    const char *context;
    bool is_prepared;
};

/* The first object is the program; the linker has put a hash of it among its notes. */
static int append_build_id(struct dl_phdr_info *program, size_t size, void *text) {
    (void)size;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_NOTE)
            continue;
        const char *at =
            (const char *)(program->dlpi_addr + segment->p_vaddr); // NOLINT(performance-no-int-to-ptr)
        for (const char *end = at + segment->p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
            const ElfW(Nhdr) *note = (const void *)at;
            const char *content = at + sizeof *note + (note->n_namesz + 3) / 4 * 4;
            if (note->n_type == NT_GNU_BUILD_ID)
                tv_append(text, tv_digest(content, note->n_descsz).hex);
            at = content + (note->n_descsz + 3) / 4 * 4;
        }
    }
    return 1;
}

const char *tv_build_id(TvArena *arena) {
    TvText id = {.arena = arena};
    dl_iterate_phdr(append_build_id, &id);
    return tv_text_string(&id);
}

const char *tv_cache_folder(TvArena *arena, const TvArguments *arguments) {
    static const struct {
        const char *variable, *suffix;
    } places[] = {
        {"TILEVERIFY_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/tileverify"}, {"HOME", "/.cache/tileverify"}};
    const char *folder = tv_option(arguments, "cache-dir");
    for (size_t i = 0; !folder && i < TV_COUNT_OF(places); i++) {
        const char *value = getenv(places[i].variable);
        if (value && *value)
            folder = tv_format(arena, "%s%s", value, places[i].suffix);
    }
    return folder;
}

TvCache *tv_cache_open(TvArena *arena, const TvArguments *arguments) {
    const char *folder = tv_cache_folder(arena, arguments);
    TvText context = {.arena = arena};
    tv_append(&context, tv_build_id(arena));
    TvError ignored;
    bool command_caches = tv_find_option(arena, arguments->command, "no-cache", &ignored) != NULL;
    if (!command_caches || tv_flag(arguments, "no-cache") || !folder || !context.length)
        return NULL;
    TvVerifyOptions options = tv_verify_options(arguments);
    tv_appendf(&context, " %s %s checks=%u launches=%d contents=%d exhaustive=%d strict=%d timeout=%g",
               tv_solver_version(), arguments->command->name, options.checks, options.recorded_launches_only,
               options.keeps_recorded_contents, options.is_exhaustive, options.insists_on_bounds,
               tv_option_number(arguments, "timeout", 0));
    TvCache cache = {.folder = tv_join_path(arena, folder, "verdicts"), .context = tv_text_string(&context)};
    return tv_duplicate(arena, &cache, 1, sizeof cache);
}

static void append_file(TvText *text, const char *role, const TvFile *file) {
    if (file)
        tv_appendf(text, "\n%s %s %s", role, tv_digest(file->bytes, file->length).hex,
                   tv_digest(file->path, strlen(file->path)).hex);
}

TvDigest tv_cache_key(TvArena *arena, const TvCache *cache, const TvDump *dump) {
    TvText text = {.arena = arena};
    tv_append(&text, cache->context);
    append_file(&text, "dump", &dump->file);
    append_file(&text, "contract", dump->contract_file);
    append_file(&text, "twin", dump->twin);
    for (size_t side = 0; dump->halves && side < TV_SIDES; side++)
        tv_appendf(&text, "\nhalf %s", tv_cache_key(arena, cache, &dump->halves[side]).hex);
    return tv_digest(text.bytes, text.length);
}

/* "" for a file that cannot be read. */
static TvDigest digest_of_file(const char *path) {
    TvArena *scratch = tv_arena_new();
    TvFile file;
    TvError error;
    TvDigest digest = {""};
    if (tv_is_regular_file(path) && tv_read_file(scratch, path, &file, &error))
        digest = tv_digest(file.bytes, file.length);
    tv_arena_free(scratch);
    return digest;
}

json_t *tv_cache_dependencies(const char *const *paths, size_t count) {
    json_t *dependencies = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *dependency = tv_json_push_object(dependencies);
        tv_json_set_text(dependency, "path", paths[i]);
        tv_json_set_text(dependency, "sha256", digest_of_file(paths[i]).hex);
    }
    return dependencies;
}

static bool are_unchanged(const json_t *dependencies) {
    TV_EACH_JSON (dependency, dependencies) {
        TvDigest digest = digest_of_file(tv_json_text(dependency, "path"));
        if (!*digest.hex || !tv_json_is(dependency, "sha256", digest.hex))
            return false;
    }
    return true;
}

json_t *tv_cache_get(TvArena *arena, const TvCache *cache, const TvDigest *key) {
    TvFile file;
    TvError error;
    if (!tv_read_file(arena, tv_join_path(arena, cache->folder, key->hex), &file, &error) ||
        file.length <= TV_DIGEST_LENGTH)
        return NULL;
    const char *body = file.bytes + TV_DIGEST_LENGTH + 1;
    size_t length = file.length - TV_DIGEST_LENGTH - 1;
    if (memcmp(file.bytes, tv_digest(body, length).hex, TV_DIGEST_LENGTH) != 0)
        return NULL;
    json_t *entry = json_loadb(body, length, 0, NULL), *result = NULL;
    if (tv_json_is(entry, "key", key->hex) && are_unchanged(json_object_get(entry, "dependencies")))
        result = json_incref(json_object_get(entry, "result"));
    json_decref(entry);
    return result;
}

static bool is_older_than(const char *path, int days) {
    struct stat status;
    return lstat(path, &status) != 0 || difftime(time(NULL), status.st_mtime) > (double)days * DAY;
}

/* Once a day at most. */
static void remove_old_entries(TvArena *arena, const TvCache *cache) {
    const char *stamp = tv_join_path(arena, cache->folder, "swept");
    TvNames names;
    TvError error;
    if (!is_older_than(stamp, 1) || !tv_write_output(TV_OUTPUT_CACHE, stamp, "", 0, &error) ||
        !tv_list_folder(arena, cache->folder, &names, &error))
        return;
    TV_EACH (name, names) {
        const char *path = tv_join_path(arena, cache->folder, *name);
        if (strspn(*name, "0123456789abcdef") == TV_DIGEST_LENGTH && !(*name)[TV_DIGEST_LENGTH] &&
            is_older_than(path, DAYS_KEPT))
            tv_remove_output(TV_OUTPUT_CACHE, path);
    }
}

void tv_cache_put(TvArena *arena, TvCache *cache, const TvDigest *key, json_t *dependencies, json_t *result) {
    TvError ignored;
    if (!cache->is_prepared && tv_make_folder(cache->folder, &ignored))
        remove_old_entries(arena, cache);
    cache->is_prepared = true;
    json_t *entry =
        json_pack("{s:s, s:O, s:O}", "key", key->hex, "dependencies", dependencies, "result", result);
    const char *body = tv_json_line(arena, entry);
    json_decref(entry);
    tv_write_text(tv_join_path(arena, cache->folder, key->hex),
                  tv_format(arena, "%s\n%s", tv_digest(body, strlen(body)).hex, body), &ignored);
}
