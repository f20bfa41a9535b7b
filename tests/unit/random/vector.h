/* Arrays of one axis, from each place where a kernel can get one. */
#ifndef TV_TESTS_RANDOM_VECTOR_H
#define TV_TESTS_RANDOM_VECTOR_H

#include "tests/unit/random/access.h"

enum { TV_FIXED_VECTOR_SIZE = 16 }; /* of a global, an `alloca` or an entry of the table */

typedef enum { TV_IN_X, TV_IN_P, TV_IN_LIST, TV_IN_TABLE, TV_IN_GLOBAL, TV_IN_ALLOCA } TvHolder;

typedef struct {
    const char *base;
    TvOperand size, stride;
} TvVector;

/* `item` chooses among those of the list or the table, and is below the number of blocks. */
TvVector tv_random_vector(TvKernelDraft *draft, TvHolder holder, TvOperand item);

TvOperand tv_access_vector(TvKernelDraft *draft, TvManner manner, TvVector vector, TvOperand positions,
                           TvOperand mask);

#endif
