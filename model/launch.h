/* One concrete launch: recorded in a contract, or the witness of a race. */
#ifndef TV_MODEL_LAUNCH_H
#define TV_MODEL_LAUNCH_H

#include "base/arena.h"
#include "model/type.h"

enum { TV_MAX_ITEMS = 1 << 14 }; /* of a recorded list or table */
enum { TV_DEFAULT_SEED = 1 };    /* of a recorded launch */
enum { TV_GRID_AXES = 3, TV_MAX_GRID_SIZE = (1 << 24) - 1 };

typedef struct {
    int64_t id[TV_GRID_AXES];
} TvBlock;

typedef TV_LIST(TvBlock) TvBlocks;

/* An integer, or a float as it is written; the element type says which. */
typedef union {
    int64_t integer;
    double real;
} TvNumber;

/* One element, by its row-major position. */
typedef struct {
    int64_t position;
    TvNumber value;
} TvCell;

/* A parameter, or one of the arrays of its list or table. */
typedef struct {
    size_t param;
    bool is_item;
    size_t item;
} TvPlace;

typedef struct TvArgument TvArgument;
struct TvArgument {
    bool given; /* one that is left out has zeros for its values, sizes and contents */
    TvNumber scalar;

    /* A pointer with `elements: N` is shape {N}, stride {1}; so is each entry of a table of pointers. A
     * pointer may also have a shape of any rank. */
    int rank;
    int64_t shape[TV_MAX_RANK], stride[TV_MAX_RANK], tile[TV_MAX_RANK];

    /* Contents: every element, row-major; or, for an array too large for that, its cells that are not zero,
     * in rising position. With neither, the launch's `seed` decides. */
    TV_LIST(TvNumber) values;
    TV_LIST(TvCell) cells;

    /* Of an integer array that capture saw only in part, and that gives no contents: the part that it saw. */
    TV_LIST(TvCell) known;

    TV_LIST(TvNumber) expected; /* every element after the launch, row-major, where the user gives that */

    /* A list's arrays, or the allocations that a table of pointers names, in row-major order. */
    TV_LIST(TvArgument) items;

    bool is_alias;
    TvPlace same_as;
    int64_t offset; /* from the start of `same_as`, in this argument's elements */
};

typedef struct {
    int64_t grid[TV_GRID_AXES];
    TvArgument *arguments; /* one for each of the problem's parameters */
    uint64_t seed;         /* of the contents that no argument gives; 0 makes them all zero */
    bool is_made_up;       /* its contents stand in for the real ones */
    bool is_faulty;        /* with its real contents it races or is unsafe */
    const char *unchecked; /* why a contract's own launch could not be held to it, or NULL */
} TvLaunch;

#endif
