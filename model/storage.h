/* Where a launch's arguments lie in memory, and what that memory holds at launch. The interpreter, the GPU
 * and the contract's evaluator all read contents here, so that they agree on arrays that share storage. */
#ifndef TV_MODEL_STORAGE_H
#define TV_MODEL_STORAGE_H

#include "model/argument.h"

/* So that a position in bits fits 64 of them. */
#define TV_MAX_ALLOCATION_BYTES (INT64_C(1) << 59)

typedef struct TvPlacement TvPlacement;

/* One pointer, array, list or item. A list itself is a contiguous array of 64-bit words. */
struct TvPlacement {
    TvPlace place;
    const TvArgument *argument;
    TvScalar scalar;
    size_t allocation;
    int64_t offset, size; /* in bytes, within the allocation */
    TvPlacement *items;   /* one for each of the argument's items */

    bool is_list, is_contiguous;
    TV_LIST(TvCell) scattered; /* unless contiguous: what it gives, by rising offset from its base */
};

/* Its start has any alignment that a parameter asks for. */
typedef struct {
    int64_t size;                         /* in bytes; it covers all of its members */
    TV_LIST(const TvPlacement *) members; /* the first is the one that the others are `same_as` */
    bool is_seeded;                       /* no member gives contents, and the launch has a seed */
} TvAllocation;

typedef struct {
    const TvProblem *problem;
    const TvLaunch *launch;
    TvPlacement *params; /* by parameter; a scalar's is not filled in */
    TV_LIST(TvAllocation) allocations;
} TvStorage;

/* NULL where a size or stride is negative, contents do not fit their array, `same_as` leads nowhere or in a
 * circle, or an allocation is too large. Never NULL for a launch that tv_launch_is_allowed accepts. */
const TvStorage *tv_lay_out(TvArena *arena, const TvProblem *problem, const TvLaunch *launch, TvError *error);

static inline const TvPlacement *tv_placement(const TvStorage *storage, TvPlace place) {
    const TvPlacement *param = &storage->params[place.param];
    return place.is_item ? &param->items[place.item] : param;
}

/* In bytes: that of its elements, or more where the dump says so. */
int64_t tv_required_alignment(const TvStorage *storage, const TvPlacement *placement);

typedef struct {
    TvScalar scalar;
    int64_t start; /* in bits from the start of the allocation */
    TvNumber value;
    const TvPlacement *pointee; /* or NULL; in a list or table, the element is this one's address */
} TvInitialElement;

/* The element that covers a bit of an allocation at launch; the bit may lie outside it. The first member that
 * gives a value there decides. Elsewhere memory is seeded or zero. Seeded integers are small and not
 * negative, and seeded floats are small and exact in their type. */
TvInitialElement tv_initial_element(const TvStorage *storage, size_t allocation, int64_t bit);

/* Among cells in rising position; or NULL. */
const TvCell *tv_find_cell(const TvCell *cells, size_t count, int64_t position);

/* What a seed puts in the element that starts at a bit. Stored bundles rely on these very values. */
TvNumber tv_seeded_value(uint64_t seed, size_t allocation, int64_t bit, TvScalar scalar);
void tv_seeded_values(uint64_t seed, size_t allocation, int64_t first_bit, TvScalar scalar, double *values,
                      size_t count);

/* As tv_initial_element, for the element of an array at a row-major position. Its type is another's where
 * arrays of different types share storage. */
TvInitialElement tv_initial_element_of(const TvStorage *storage, const TvPlacement *array, int64_t position);

#endif
