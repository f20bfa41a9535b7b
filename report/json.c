#include "report/json.h"

#include <string.h>

#include "report/escape.h"

json_t *tv_json_new_text(const char *text) {
    json_t *string = json_string(text);
    if (!string) {
        TvArena *scratch = tv_arena_new();
        string = json_string(tv_escape(scratch, TV_FOR_JSON, text));
        tv_arena_free(scratch);
    }
    return string;
}

json_t *tv_json_new_integers(const int64_t *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        tv_json_push(array, json_integer(values[i]));
    return array;
}

void tv_json_set(json_t *object, const char *key, json_t *value) {
    TV_REQUIRE(json_object_set_new(object, key, value) == 0);
}

void tv_json_push(json_t *array, json_t *value) {
    TV_REQUIRE(json_array_append_new(array, value) == 0);
}

void tv_json_set_text(json_t *object, const char *key, const char *text) {
    if (text)
        tv_json_set(object, key, tv_json_new_text(text));
}

void tv_json_set_integer(json_t *object, const char *key, int64_t value) {
    tv_json_set(object, key, json_integer(value));
}

void tv_json_set_flag(json_t *object, const char *key, bool value) {
    tv_json_set(object, key, json_boolean(value));
}

json_t *tv_json_add_array(json_t *object, const char *key) {
    tv_json_set(object, key, json_array());
    return json_object_get(object, key);
}

json_t *tv_json_add_object(json_t *object, const char *key) {
    tv_json_set(object, key, json_object());
    return json_object_get(object, key);
}

json_t *tv_json_push_object(json_t *array) {
    json_t *object = json_object();
    tv_json_push(array, object);
    return object;
}

const char *tv_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *tv_json_copy_text(TvArena *arena, const json_t *object, const char *key) {
    const char *text = tv_json_text(object, key);
    return *text ? tv_copy_text(arena, text, strlen(text)) : NULL;
}

int64_t tv_json_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool tv_json_flag(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

bool tv_json_has(const json_t *object, const char *key) {
    return json_object_get(object, key) != NULL;
}

bool tv_json_is(const json_t *object, const char *key, const char *text) {
    return strcmp(tv_json_text(object, key), text) == 0;
}

static int collect(const char *bytes, size_t length, void *text) {
    tv_append_bytes(text, bytes, length);
    return 0;
}

static void append_on_one_line(TvText *text, const json_t *value, int digits) {
    TV_REQUIRE(json_dump_callback(value, collect, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits)) == 0);
}

/* 17 digits keep every double, but would spell 0.1 as 0.10000000000000001. */
static void append_scalar(TvText *text, const json_t *value) {
    enum { PLAIN_DIGITS = 15, EXACT_DIGITS = 17 };
    bool is_plain = json_is_real(value) &&
                    strtod(tv_format(text->arena, "%.*g", PLAIN_DIGITS, json_real_value(value)), NULL) ==
                        json_real_value(value);
    append_on_one_line(text, value, is_plain ? PLAIN_DIGITS : EXACT_DIGITS);
}

static bool holds_only_numbers(const json_t *value) {
    TV_EACH_JSON (item, value)
        if (!holds_only_numbers(item))
            return false;
    return json_is_number(value) || json_is_array(value);
}

static void append_readable(TvText *text, const json_t *value, int indent) {
    if (holds_only_numbers(value) && json_is_array(value)) {
        tv_appendf(text, "[%s]", tv_json_joined(text->arena, value));
    } else if (json_is_array(value)) {
        TV_EACH_JSON (item, value) {
            tv_appendf(text, "%c\n%*s", item_index ? ',' : '[', indent + 2, "");
            append_readable(text, item, indent + 2);
        }
        tv_appendf(text, "\n%*s]", indent, "");
    } else if (json_object_size(value)) {
        char opening = '{';
        for (void *at = json_object_iter((json_t *)value); at;
             at = json_object_iter_next((json_t *)value, at)) {
            json_t *key = json_string(json_object_iter_key(at));
            tv_appendf(text, "%c\n%*s", opening, indent + 2, "");
            append_scalar(text, key);
            json_decref(key);
            tv_append(text, ": ");
            append_readable(text, json_object_iter_value(at), indent + 2);
            opening = ',';
        }
        tv_appendf(text, "\n%*s}", indent, "");
    } else {
        append_scalar(text, value);
    }
}

const char *tv_json_line(TvArena *arena, const json_t *value) {
    TvText text = {.arena = arena};
    append_scalar(&text, value);
    tv_append(&text, "\n");
    return tv_text_string(&text);
}

const char *tv_json_readable(TvArena *arena, const json_t *value) {
    TvText text = {.arena = arena};
    append_readable(&text, value, 0);
    tv_append(&text, "\n");
    return tv_text_string(&text);
}

const char *tv_json_joined(TvArena *arena, const json_t *array) {
    TvText text = {.arena = arena};
    TV_EACH_JSON (item, array) {
        tv_append(&text, item_index ? ", " : "");
        append_scalar(&text, item);
    }
    return tv_text_string(&text);
}

json_t *tv_json_new_stored(TvStoredFormat format) {
    return json_pack("{s:s, s:i}", "format", format.name, "version", format.version);
}

json_t *tv_json_read_stored(TvStoredFormat format, const char *path, const char *bytes, size_t length,
                            TvError *error) {
    json_error_t problem;
    json_t *stored = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, &problem);
    int64_t version = tv_json_integer(stored, "version");
    if (!stored)
        tv_fail(error, "%s:%d:%d: not a %s: %s", path, problem.line, problem.column, format.name,
                problem.text);
    else if (!tv_json_is(stored, "format", format.name))
        tv_fail(error, "%s: expected \"format\": \"%s\"", path, format.name);
    else if (version < 1)
        tv_fail(error, "%s: expected a whole number from 1 up as its \"version\"", path);
    else if (version > format.version)
        tv_fail(error, "%s: this release reads %s up to version %d, and the file has version %lld", path,
                format.name, format.version, (long long)version);
    else
        return stored;
    json_decref(stored);
    return NULL;
}
