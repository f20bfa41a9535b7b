/* Conveniences over jansson. The getters accept any value, NULL too, and give an empty answer for a misfit.
 */
#ifndef TV_REPORT_JSON_H
#define TV_REPORT_JSON_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* `break` does not leave this loop. */
#define TV_EACH_JSON(item, array)                                                                            \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)                     \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

/* Bytes that are not UTF-8 are replaced. */
json_t *tv_json_new_text(const char *text);
json_t *tv_json_new_integers(const int64_t *values, size_t count);

/* Takes over the reference to `value`. */
void tv_json_set(json_t *object, const char *key, json_t *value);
void tv_json_push(json_t *array, json_t *value);

/* A NULL text leaves the key out. */
void tv_json_set_text(json_t *object, const char *key, const char *text);
void tv_json_set_integer(json_t *object, const char *key, int64_t value);
void tv_json_set_flag(json_t *object, const char *key, bool value);

/* Each adds an empty value and lends it. */
json_t *tv_json_add_array(json_t *object, const char *key);
json_t *tv_json_add_object(json_t *object, const char *key);
json_t *tv_json_push_object(json_t *array);

const char *tv_json_text(const json_t *object, const char *key); /* "" where there is none */
const char *tv_json_copy_text(TvArena *arena, const json_t *object, const char *key); /* or NULL */
int64_t tv_json_integer(const json_t *object, const char *key);
bool tv_json_flag(const json_t *object, const char *key);
bool tv_json_has(const json_t *object, const char *key);
bool tv_json_is(const json_t *object, const char *key, const char *text);

/* Both end with a newline. The readable form keeps lists of numbers on one line. */
const char *tv_json_line(TvArena *arena, const json_t *value);
const char *tv_json_readable(TvArena *arena, const json_t *value);

/* "3, 1, 4" */
const char *tv_json_joined(TvArena *arena, const json_t *array);

/* A stored file is an object that starts with its `format` and `version`. */
typedef struct {
    const char *name;
    int version;
} TvStoredFormat;

json_t *tv_json_new_stored(TvStoredFormat format);
json_t *tv_json_read_stored(TvStoredFormat format, const char *path, const char *bytes, size_t length,
                            TvError *error);

#endif
