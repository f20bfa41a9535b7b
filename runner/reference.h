/* Runs a whole launch on the CPU for its values. It looks for no race. */
#ifndef TV_RUNNER_REFERENCE_H
#define TV_RUNNER_REFERENCE_H

#include "runner/cpu/memory.h"
#include "runner/cpu/plan.h"

enum { TV_WRITTEN_UNKNOWN = 0x80 };

/* One allocation of a launch. */
typedef struct {
    uint8_t *bytes;   /* the caller may change them before a run, and read them after it */
    uint8_t *written; /* by byte: 0, or 1 + the TvScalar that was last stored there */
    TvOps accessors;  /* the operations that touched it */
} TvAllocationImage;

typedef struct {
    const TvStorage *storage;
    TvAllocationImage *allocations;

    /* What the run was like. */
    bool used_fill, has_atomics;
    bool is_too_big;                           /* it ran out of work, or would have */
    TV_LIST(const TvGlobal *) nonzero_globals; /* at its end, of those that the contract has `zeroed` */
    uint64_t work;
    uint64_t longest_sum; /* the most terms that one block's matrix multiplies, reductions and scans took */
} TvImage;

/* When blocks fall, so do the lanes of an atomic. Interleaved blocks take turns at each atomic access. */
typedef enum {
    TV_ORDER_RISING,
    TV_ORDER_FALLING,
    TV_ORDER_SHUFFLED,
    TV_ORDER_INTERLEAVED,
    TV_ORDER_COUNT
} TvBlockOrder;

typedef struct {
    TvFill fill; /* for the values that the IR leaves undefined; globals always have their initial values */
    TvBlockOrder order;
    unsigned threads;    /* more than 1 only for a launch that has no race between blocks */
    uint64_t max_work;   /* of each thread; 0 for some minutes' worth */
    bool gives_up_early; /* once its first blocks show that the rest would not fit `max_work` */
    bool marks_unknown;  /* a value that cannot be interpreted may be stored: `written` gains
                            TV_WRITTEN_UNKNOWN */
    TvBlocks blocks;     /* those to run; empty for the whole grid */

    /* Hears of each block that starts, by its position in the order. May be NULL, and must be with threads.
     */
    void (*on_start)(const void *context, int64_t ordinal);
    const void *context;
    int64_t barrier; /* the blocks below this one on axis 0 end before any other starts */
} TvReferenceOptions;

/* Whether blocks that do not race can have no effect on each other. */
bool tv_blocks_are_independent(const TvFunction *entry, const TvRunPlan *plan);

/* Memory as the launch has it. NULL where that is too much to hold. */
TvImage *tv_launch_image(TvArena *arena, const TvStorage *storage, TvError *error);
TvImage *tv_copy_image(TvArena *arena, const TvImage *image);

/* Fails where the launch leaves an allocation, has a view index that is not masked, breaks a promise, fails
 * an `assert` or spins for ever. */
bool tv_run_reference(TvArena *arena, TvImage *image, const TvReferenceOptions *options, TvError *error);

/* The bits of an array's element, by its row-major position; see model/real.h for floats. */
uint64_t tv_image_element(const TvImage *image, const TvPlacement *array, int64_t position);

#endif
