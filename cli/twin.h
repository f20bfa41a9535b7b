/* Text that lies beside bytecode of the same stem. It needs no verdict of its own only if it is the same
 * program. */
#ifndef TV_CLI_TWIN_H
#define TV_CLI_TWIN_H

#include "cli/files.h"

typedef enum {
    TV_TWINS_DIFFER, /* or one of them is faulty */
    TV_TWINS_AGREE,
    TV_TWIN_IS_PARTIAL, /* the compiler left operands out of the text, so it can be neither compared nor
                           judged */
} TvLikeness;

/* Parses both, so it is for a worker. */
TvLikeness tv_compare_twins(TvArena *arena, const TvFile *text, const TvFile *bytecode);

#endif
