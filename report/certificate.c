#include "report/certificate.h"

#include <string.h>

#include "model/launch_pair.h"

static const TvStoredFormat certificate_format = {"tileverify-certificate", 1};

static void add_file(json_t *stored, const char *key, TvTracedFile file, const char *digest) {
    json_t *object = tv_json_add_object(stored, key);
    tv_json_set_text(object, "path", file.path);
    tv_json_set_text(object, "from_certificate", file.from_trace);
    tv_json_set_text(object, "sha256", digest);
}

static void add_origin(json_t *stored, const TvTraceOrigin *origin) {
    add_file(stored, "dump", origin->dump, origin->dump_digest);
    if (origin->contract.path)
        add_file(stored, "contract", origin->contract, origin->contract_digest);
    for (size_t side = 0; origin->halves && side < TV_SIDES; side++)
        add_origin(tv_json_add_object(stored, tv_side_name(side)), &origin->halves[side]);
}

const char *tv_certificate_text(TvArena *arena, const TvCertificateFile *file) {
    json_t *stored = tv_json_new_stored(certificate_format);
    add_origin(stored, &file->origin);
    tv_json_set_text(stored, "kernel", file->kernel);
    tv_json_set_integer(stored, "entry", (int64_t)file->origin.entry);
    json_t *proof = tv_json_add_array(stored, "proof");
    TV_EACH (line, file->lines)
        tv_json_push(proof, tv_json_new_text(*line));
    const char *text = tv_json_readable(arena, stored);
    json_decref(stored);
    return text;
}

static const char *kept(TvArena *arena, const json_t *string) {
    const char *text = json_string_value(string);
    return text ? tv_copy_text(arena, text, strlen(text)) : NULL;
}

static bool read_file(TvArena *arena, const json_t *object, TvTracedFile *file, const char **digest) {
    file->path = kept(arena, json_object_get(object, "path"));
    file->from_trace = kept(arena, json_object_get(object, "from_certificate"));
    *digest = kept(arena, json_object_get(object, "sha256"));
    return file->path && *digest;
}

/* These return what is missing or malformed, or NULL. */
static const char *read_origin(TvArena *arena, const json_t *stored, TvTraceOrigin *origin) {
    const json_t *contract = json_object_get(stored, "contract");
    if (!read_file(arena, json_object_get(stored, "dump"), &origin->dump, &origin->dump_digest))
        return "a `dump` with its `path` and `sha256`";
    if (contract && !read_file(arena, contract, &origin->contract, &origin->contract_digest))
        return "a `contract` with its `path` and `sha256`";
    TvTraceOrigin *halves =
        tv_json_has(stored, "first") ? TV_NEW_ARRAY(arena, TvTraceOrigin, TV_SIDES) : NULL;
    const char *missing = NULL;
    origin->halves = halves;
    for (size_t side = 0; halves && !missing && side < TV_SIDES; side++)
        missing = read_origin(arena, json_object_get(stored, tv_side_name(side)), &halves[side]);
    return missing;
}

static const char *read_parts(TvArena *arena, const json_t *stored, TvCertificateFile *file) {
    TvTraceOrigin *origin = &file->origin;
    const json_t *entry = json_object_get(stored, "entry");
    const char *missing = read_origin(arena, stored, origin);
    if (missing)
        return missing;
    file->kernel = kept(arena, json_object_get(stored, "kernel"));
    if (!file->kernel || !json_is_integer(entry) || json_integer_value(entry) < 0)
        return "the name of the `kernel` and the number of the `entry`";
    origin->entry = (size_t)json_integer_value(entry);
    TV_EACH_JSON (line, json_object_get(stored, "proof")) {
        if (!json_is_string(line))
            return "a `proof` of strings";
        TV_PUSH(arena, file->lines, kept(arena, line));
    }
    return file->lines.count ? NULL : "a `proof` of strings";
}

bool tv_read_certificate(TvArena *arena, const char *path, const char *bytes, size_t length,
                         TvCertificateFile *file, TvError *error) {
    *file = (TvCertificateFile){0};
    json_t *stored = tv_json_read_stored(certificate_format, path, bytes, length, error);
    if (!stored)
        return false;
    const char *missing = read_parts(arena, stored, file);
    json_decref(stored);
    return !missing || tv_fail(error, "%s: expected %s", path, missing);
}
