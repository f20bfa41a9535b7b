/* Random accesses. Each takes the name of a token to wait for, or NULL, and returns its own. */
#ifndef TV_TESTS_RANDOM_ACCESS_H
#define TV_TESTS_RANDOM_ACCESS_H

#include "tests/unit/random/draft.h"

typedef struct {
    const char *mnemonic; /* "store", "load" or "atomic_rmw" */
    const char *ordering; /* with its scope */
    const char *after;
} TvManner;

#define TV_WEAK_STORE(after) ((TvManner){"store", "weak", after})

/* It races with no other such store of its own block. */
#define TV_BLOCK_STORE(after) ((TvManner){"store", "relaxed tl_blk", after})

#define TV_NO_MASK ((TvOperand){0})

TvManner tv_random_manner(TvKernelDraft *draft, const char *after);

TvOperand tv_access_pointers(TvKernelDraft *draft, TvManner manner, TvOperand pointers, TvOperand mask);

/* A size or stride whose name is a number is static. */
typedef struct {
    const char *base;
    TvOperand shape[2], stride[2];
} TvMatrix;

TvMatrix tv_matrix_parameter(TvKernelDraft *draft, const char *name);

/* Through any kind of view. */
TvOperand tv_access_tile(TvKernelDraft *draft, TvManner manner, TvMatrix matrix, TvOperandType tile,
                         const TvOperand index[2]);

/* Some tile of the matrix "a" or "b", or of a matrix at "p", through any kind of view or through pointers. */
TvOperand tv_access_matrix(TvKernelDraft *draft, TvManner manner, const char *name, const TvOperand index[2]);

#endif
