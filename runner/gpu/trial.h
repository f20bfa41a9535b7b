/* A trial is all that it takes to run one kernel on a GPU and judge the result: the machine code, and for
 * each launch the memory before it and what the interpreter made of that. It refers to no IR and no contract.
 */
#ifndef TV_RUNNER_GPU_TRIAL_H
#define TV_RUNNER_GPU_TRIAL_H

#include "base/error.h"
#include "model/launch_pair.h"

/* On the GPU every buffer starts at a multiple of this, with at least as many bytes on each side. */
enum { TV_GUARD_BYTES = 16384 };

/* How one byte is compared. A mark is TV_MARK(check, scalar); both sets of numbers are stored in bundles. */
typedef enum {
    TV_CHECK_UNTOUCHED,
    TV_CHECK_EXACT,
    TV_CHECK_CLOSE,
    TV_CHECK_UNDEFINED, /* skipped: the IR leaves it open */
    TV_CHECK_SCHEDULED, /* skipped: it depends on the schedule */
    TV_CHECK_OPAQUE,    /* skipped: it comes from a function that cannot be interpreted */
    TV_CHECK_UNSAMPLED, /* skipped: a block outside the sample may write it */
    TV_CHECK_COUNT
} TvCheck;

#define TV_MARK(check, scalar) ((uint8_t)((check)*32 + (scalar)))
#define TV_MARK_CHECK(mark) ((TvCheck)((mark) / 32))
#define TV_MARK_SCALAR(mark) ((TvScalar)((mark) % 32))

typedef struct {
    const char *name;
    TvScalar scalar;
    int64_t offset;      /* in bytes */
    TvArgument geometry; /* only its rank, shape and stride */
} TvTrialArray;

typedef struct {
    size_t size;
    uint8_t *initial, *expected, *marks;
    double relative, absolute; /* a close element may be off by relative * |expected| + absolute */
    TV_LIST(TvTrialArray) arrays;
    TV_LIST(uint64_t) address_words; /* the byte offsets of a list's or table's pointers */
} TvTrialBuffer;

/* Addresses, here and in the buffers, are the interpreter's. */
typedef struct {
    uint64_t bits;
    bool is_address;
} TvTrialSlot;

typedef struct {
    const char *name; /* "launch 1" */
    int64_t grid[TV_GRID_AXES];
    uint64_t seed;
    bool is_repeatable;      /* bit for bit */
    uint64_t sampled_blocks; /* how many the interpreter ran; 0 for all */
    TV_LIST(TvTrialSlot) slots;
    TV_LIST(TvTrialBuffer) buffers;
} TvTrialLaunch;

typedef struct TvTrial TvTrial;
struct TvTrial {
    const char *file, *function, *entry;
    const char *architecture, *assembler;
    const uint8_t *cubin;
    size_t cubin_size;
    TV_LIST(TvTrialLaunch) launches;

    /* What a block of a Triton kernel is launched with. A Tile IR kernel's are in its code, and 0 here. */
    unsigned threads, shared_bytes, scratch_bytes;

    /* A pair of launches has the code of two kernels. Its slots are the first's, the second's, and their
     * grids. */
    TvTrial *halves;
    bool is_dependent;
    unsigned slot_count; /* of a half */
};

/* The grid of one half in a launch of a pair. */
static inline const TvTrialSlot *tv_grid_of_half(const TvTrialLaunch *launch, size_t side) {
    return launch->slots.items + launch->slots.count - (TV_SIDES - side) * TV_GRID_AXES;
}

typedef enum {
    TV_TRIAL_MATCHES,
    TV_TRIAL_DIFFERS,
    TV_TRIAL_FAULTS,       /* or hangs; this process can use the GPU no more */
    TV_TRIAL_INCONCLUSIVE, /* nothing that the kernel wrote could be compared */
    TV_TRIAL_UNAVAILABLE,  /* no GPU, or none that can run it */
    TV_TRIAL_OUTCOME_COUNT
} TvTrialOutcome;

typedef struct {
    TvTrialOutcome outcome;
    const char *reason;                /* unless it matches */
    uint64_t elements[TV_CHECK_COUNT]; /* over all launches */
    double relative, absolute;         /* the widest tolerances */
    double worst;                      /* the largest share of its tolerance that an element took */
    int runs;                          /* over all launches */
    bool repeats_compared;
    const char *sampling; /* see tv_trial_sampling */
    const char *overlap;  /* how the launches of a pair ran, or NULL */
} TvTrialResult;

/* One element of a buffer, by its marks. Bytes that make no whole element are elements of type i8. */
typedef struct {
    TvCheck check;
    TvScalar scalar;
    int width;
} TvMarkedElement;

TvMarkedElement tv_marked_element(const TvTrialBuffer *buffer, int64_t bit);

/* How much of the element's tolerance a value takes up: over 1 is a difference. */
double tv_deviation(const TvTrialBuffer *buffer, TvMarkedElement element, uint64_t expected, uint64_t found);

bool tv_is_in_array(const TvTrialBuffer *buffer, int64_t bit);

/* "out[3, 17]", or what else lies at a bit of the buffer or beside it. */
const char *tv_trial_place(TvArena *arena, const TvTrialBuffer *buffer, int64_t bit);

/* Adds to the result. `found` has each buffer's bytes after the launch. */
void tv_compare_launch(TvArena *arena, const TvTrialLaunch *launch, uint8_t *const *found,
                       TvTrialResult *result);

int tv_trial_status(TvTrialOutcome outcome); /* as an exit status */

/* "matches", "differs", ... and a line about what was compared, or the reason. */
const char *tv_trial_word(TvTrialOutcome outcome);
const char *tv_trial_summary(TvArena *arena, const TvTrialResult *result);

/* "launch 1 is compared in a sample of 96 of its 16384 blocks", or NULL where none is sampled. */
const char *tv_trial_sampling(TvArena *arena, const TvTrial *trial);

/* A trial as one file of a bundle. */
const uint8_t *tv_encode_trial(TvArena *arena, const TvTrial *trial, size_t *size);
const TvTrial *tv_decode_trial(TvArena *arena, const char *path, const void *bytes, size_t size,
                               TvError *error);

#endif
