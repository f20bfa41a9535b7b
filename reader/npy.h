/* NumPy's .npy files of integers, truths and floats. */
#ifndef TV_READER_NPY_H
#define TV_READER_NPY_H

#include "base/error.h"
#include "model/launch.h"

enum { TV_MAX_NPY_ELEMENTS = 1 << 26 };

typedef struct {
    TvScalar scalar;
    bool is_unsigned;
    int rank;
    int64_t shape[TV_MAX_RANK];
    TvNumber *values; /* row-major, whatever the file's order */
    size_t count;
} TvNpy;

/* `path` is only for messages. */
bool tv_read_npy(TvArena *arena, const char *path, const void *bytes, size_t length, TvNpy *array,
                 TvError *error);

bool tv_load_npy(TvArena *arena, const char *path, TvNpy *array, TvError *error);

#endif
