/* Whether a kernel is plainly meant to fill an array that nobody has called an output. */
#ifndef TV_CLI_CAPTURE_FILLING_H
#define TV_CLI_CAPTURE_FILLING_H

#include "cli/capture/catch.h"
#include "model/storage.h"

/* Of several launches, the greatest counts. */
typedef enum { TV_NO_LAUNCH, TV_TOO_BIG_TO_TELL, TV_FILLED, TV_NOT_FILLED } TvFilling;

/* Only if it stores to the array and never loads from it, and no array's contents decide where. It runs the
 * kernel's recorded launches on the interpreter, or else `example`, which may be NULL. */
TvFilling tv_filling(const TvCaughtKernel *kernel, size_t param, const TvStorage *example);

/* At one launch, and whether or not it loads from the array too. */
TvFilling tv_filling_at(const TvCaughtKernel *kernel, size_t param, const TvStorage *launch);

/* Whether this scalar, or what this array holds, decides where, or whether, the kernel writes, or else reads.
 */
bool tv_steers_accesses(const TvCaughtKernel *kernel, size_t param, bool counts_reads);

#endif
