#include "report/certificate.h"

static const TvStoredFormat certificate_format = {"tileverify-certificate", 1};
static const TvOriginFormat origin_format = {"from_certificate", true};

const char *tv_certificate_text(TvArena *arena, const TvCertificateFile *file) {
    json_t *stored = tv_json_new_stored(certificate_format);
    tv_add_origin(stored, origin_format, &file->origin);
    tv_json_set_text(stored, "kernel", file->kernel);
    tv_json_set_integer(stored, "entry", (int64_t)file->origin.entry);
    json_t *proof = tv_json_add_array(stored, "proof");
    TV_EACH (line, file->lines)
        tv_json_push(proof, tv_json_new_text(*line));
    const char *text = tv_json_readable(arena, stored);
    json_decref(stored);
    return text;
}

/* Returns what is missing or malformed, or NULL. */
static const char *read_parts(TvArena *arena, const json_t *stored, TvCertificateFile *file) {
    TvTraceOrigin *origin = &file->origin;
    const json_t *entry = json_object_get(stored, "entry");
    const char *missing = tv_read_origin(arena, stored, origin_format, origin);
    if (missing)
        return missing;
    file->kernel = tv_json_copy_text(arena, stored, "kernel");
    if (!file->kernel || !json_is_integer(entry) || json_integer_value(entry) < 0)
        return "the name of the `kernel` and the number of the `entry`";
    origin->entry = (size_t)json_integer_value(entry);
    TV_EACH_JSON (line, json_object_get(stored, "proof")) {
        if (!json_is_string(line))
            return "a `proof` of strings";
        TV_PUSH(arena, file->lines, tv_format(arena, "%s", json_string_value(line)));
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
