/* Changing the strings of bytecode, and nothing else in it. */
#ifndef TV_READER_RENAME_H
#define TV_READER_RENAME_H

#include "base/error.h"
#include "base/text.h"

typedef enum {
    TV_STRING_OTHER,
    TV_STRING_FOLDER, /* of a source file */
    TV_STRING_FILE,
} TvStringRole;

/* Returns `string` itself to leave it alone. */
typedef const char *TvRenamer(void *context, const char *string, TvStringRole role);

/* Into an empty `renamed`, which gets the very same bytes if no string changes. */
bool tv_rename_strings(TvText *renamed, const char *path, const void *bytes, size_t length, TvRenamer *rename,
                       void *context, TvError *error);

#endif
