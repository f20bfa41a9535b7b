#include "cli/guard/seal.h"

#include <string.h>

#include "cli/cache.h"

const char *tv_seal_path(TvArena *arena, const char *folder) {
    return tv_join_path(arena, folder, "seal.json");
}

json_t *tv_read_seal(TvArena *arena, const char *folder, TvError *error) {
    const char *path = tv_seal_path(arena, folder), *build = tv_build_id(arena);
    TvFile file;
    if (!tv_path_exists(path)) {
        tv_fail(error, "%s has no seal, so nothing in it is known to be proved; run `tileverify seal %s`",
                folder, folder);
        return NULL;
    }
    json_t *seal = tv_read_text_file(arena, path, &file, error)
                       ? tv_json_read_stored(TV_SEAL_FORMAT, path, file.bytes, file.length, error)
                       : NULL;
    if (!seal || (*build && tv_json_is(seal, "build", build)))
        return seal;
    tv_fail(error, "%s was made by another build of tileverify; run `tileverify seal %s`", path, folder);
    json_decref(seal);
    return NULL;
}

static bool read_unchanged(TvArena *arena, const char *folder, const json_t *sealed, const char *key,
                           TvFile *file, TvError *error) {
    const char *path = tv_join_path(arena, folder, tv_json_text(sealed, key));
    return tv_read_file(arena, path, file, error) &&
           (tv_json_is(sealed, tv_format(arena, "%s_digest", key),
                       tv_digest(file->bytes, file->length).hex) ||
            tv_fail(error, "%s has changed since it was proved; run `tileverify seal %s`", path, folder));
}

const TvProblem *tv_sealed_problem(TvArena *arena, const char *folder, const json_t *sealed, TvError *error) {
    const char *path = tv_join_path(arena, folder, tv_json_text(sealed, "dump"));
    if (!tv_json_is(sealed, "verdict", "race-free")) {
        tv_fail(error, "%s is not proved: its verdict is `%s`%s%s", path, tv_json_text(sealed, "verdict"),
                tv_json_has(sealed, "reason") ? ": " : "", tv_json_text(sealed, "reason"));
        return NULL;
    }
    TvFile *contract = tv_json_has(sealed, "contract") ? TV_NEW(arena, TvFile) : NULL;
    TvDump dump = {.contract_file = contract};
    if (!read_unchanged(arena, folder, sealed, "dump", &dump.file, error) ||
        (contract && !read_unchanged(arena, folder, sealed, "contract", contract, error)) ||
        !tv_parse_dump(arena, &dump, error))
        return NULL;
    TV_EACH (entry, dump.entries)
        if (tv_json_is(sealed, "kernel", (*entry)->name))
            return tv_bind_problem(arena, dump.module, *entry, dump.contract, error);
    tv_fail(error, "%s has no entry `%s`", path, tv_json_text(sealed, "kernel"));
    return NULL;
}
