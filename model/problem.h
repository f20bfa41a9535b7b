/* What is to be judged: one entry with all that its dump, its contract and the defaults say of its launches.
 * The defaults are numbered as in docs/assumptions.md. */
#ifndef TV_MODEL_PROBLEM_H
#define TV_MODEL_PROBLEM_H

#include "base/error.h"
#include "model/expression.h"
#include "model/ir.h"
#include "model/launch.h"

/* Who owns an assumption. */
typedef enum {
    TV_FROM_DEFAULT,
    TV_FROM_DUMP,
    TV_FROM_CONTRACT,
    TV_FROM_HOST,        /* traced from the wrapper */
    TV_FROM_OBSERVATION, /* a relation that every recorded launch shows */
    TV_FROM_UNCONFIRMED, /* nobody yet: the proof needs it, and nothing guarantees it */
} TvSource;

typedef enum { TV_BETWEEN_BLOCKS, TV_WITHIN_BLOCK, TV_WITHIN_OP, TV_RACE_KIND_COUNT } TvRaceKind;

typedef enum {
    TV_OUT_OF_BOUNDS,
    TV_BROKEN_ASSUMPTION,
    TV_UNDEFINED_VALUE,
    TV_UNWRITTEN,
    TV_LAUNCH_LIMIT,
    TV_BROKEN_ENSURES,
    TV_VIOLATION_KIND_COUNT
} TvViolationKind;

/* The groups of `--checks` besides races, which are always checked. */
enum {
    TV_CHECK_BOUNDS = 1,
    TV_CHECK_VALUES = 2,
    TV_CHECK_HARDWARE = 4,
    TV_ALL_CHECKS = TV_CHECK_BOUNDS | TV_CHECK_VALUES | TV_CHECK_HARDWARE,
    TV_CHECK_ENSURES = 8 /* only for a replay, since `ensures` is always checked */
};

/* Slots: a scalar or pointer has one; an array a pointer, its sizes and its strides; a partition those, then
 * its tile sizes and tile strides; a list a pointer to 1 + 2 * rank 64-bit words per array, then its length.
 */
typedef enum {
    TV_PARAM_SCALAR,
    TV_PARAM_POINTER,
    TV_PARAM_ARRAY,
    TV_PARAM_PARTITION,
    TV_PARAM_LIST
} TvParamKind;

/* What the dump states of one size or stride (default 6). Sizes and strides are never negative. */
typedef struct {
    bool is_fixed; /* by the entry name, or by a view's constant that stands for a slot that is never used */
    int64_t value;
    int64_t multiple; /* 1 where nothing is stated */
    int64_t minimum;
} TvExtentFacts;

typedef struct {
    const char *name;
    TvParamKind kind;
    size_t slot;          /* its first */
    TvScalar scalar;      /* its type, or that of its elements */
    bool is_unsigned;     /* the entry name says that a contract reads these bits as unsigned */
    bool holds_addresses; /* the kernel takes its elements for addresses */
    TvScalar pointee;     /* the widest type behind those */
    int rank;
    int index_bits;         /* of its sizes and strides: 32 or 64 */
    bool index_is_unsigned; /* so they may reach 2^32 - 1 */
    TvExtentFacts shape[TV_MAX_RANK], stride[TV_MAX_RANK];
    int64_t alignment;     /* of its base in bytes; 1 where nothing is stated */
    bool may_overlap_self; /* default 4 does not apply */
    bool items_may_alias;  /* a list's arrays, unless `disjoint` is required */
    int64_t max_elements;  /* it spans fewer elements than this (default 5); 0 for no limit */
    bool is_strided;       /* a pointer whose `len` may count gaps, which accesses are assumed to miss */
    bool is_output;        /* it starts empty, and the launch must write every element */
} TvParam;

/* A size or stride of a view that counts as an array. */
typedef struct {
    bool is_constant;
    int64_t value;
    size_t param; /* a scalar */
} TvExtent;

/* A view of a `pointer` parameter whose sizes and strides are constants or parameters (defaults 4 and 5). */
typedef struct {
    size_t param;
    const TvOp *view; /* the first make_tensor_view of this form */
    int rank;
    TvExtent shape[TV_MAX_RANK], stride[TV_MAX_RANK];
    bool may_overlap_self;
    int64_t max_elements;
} TvViewArray;

typedef enum {
    TV_ALIAS_NEVER,    /* different allocations */
    TV_ALIAS_SLICES,   /* no shared element, though they may interleave in one allocation */
    TV_ALIAS_IN_PLACE, /* the very same array, or such slices */
    TV_ALIAS_ANY,
} TvAliasing;

typedef struct {
    const char *text; /* as written */
    const TvExpr *expr;
    int line;
    TvSource source;
} TvClause;

typedef struct {
    bool has_kind, has_array, has_data_dependent;
    TvRaceKind kind;
    bool is_violation; /* its kind is `violation`, and it excuses no race */
    TvViolationKind violation;
    size_t array; /* a parameter */
    size_t count; /* how many findings it excuses at most; 0 where the entry does not say */
    bool data_dependent;
    const char *reason;
    int line;
} TvAcceptance;

/* A compile-time constant that the contract names. */
typedef struct {
    const char *name;
    bool has_value; /* an integer or a truth, from the entry name or the contract */
    TvInt value;
} TvNamedConstant;

/* How far the GPU's floats may lie from the reference, where the contract says. */
typedef struct {
    bool has_relative, has_absolute;
    double relative, absolute;
} TvTolerance;

/* How Triton compiles the kernel; 0 for what the contract does not say. */
typedef struct {
    int major, minor;
    int num_warps, num_ctas, num_stages;
} TvCompiler;

typedef struct TvHost TvHost;
typedef struct TvHostHole TvHostHole;

typedef struct {
    const TvModule *module;
    const TvFunction *entry; /* for Triton, a copy of the module's that is ordered for `compiler` */
    TvCompiler compiler;
    const char *function_name; /* the entry's name without what its producer added */
    const char *contract_path; /* or NULL */
    bool name_states_facts;    /* a cuTile Python entry name gave the layout */

    TV_LIST(TvParam) params; /* without the compile-time constants */
    TV_LIST(TvNamedConstant) constants;
    int64_t max_elements; /* the key's value or its default, which a clause may name */
    TV_LIST(TvViewArray) view_arrays;
    const TvAliasing *aliasing; /* params.count squared and symmetric; see tv_aliasing */

    bool has_grid;               /* lifts defaults 1 and 2 */
    TvClause grid[TV_GRID_AXES]; /* `expr` is NULL for `any` */
    bool axis_is_used[TV_GRID_AXES];
    bool axis_counts_rows[TV_GRID_AXES]; /* the host says so, where bare pointers do not show it */
    int64_t largest_tile;                /* the lanes of the largest access */

    TV_LIST(TvClause) requires;
    TV_LIST(TvClause) likely;  /* no proof uses them; see encoder/likely.h */
    TV_LIST(TvClause) ensures; /* about the contents when the launch has ended */
    TV_LIST(TvAcceptance) accepted;
    TV_LIST(TvLaunch) launches;
    TvTolerance tolerance;
    const TvHost *host; /* the calls that a traced contract stands for, or NULL; see model/host.h */
} TvProblem;

enum { TV_MAX_PARAMS = 4096, TV_MAX_ENSURES = 64 };

/* One of which nothing is stated, not even its type. */
TvParam tv_plain_param(TvParamKind kind, int rank);

bool tv_find_param(const TvProblem *problem, const char *name, size_t *param);
const TvNamedConstant *tv_find_constant(const TvProblem *problem, const char *name); /* or NULL */

/* Whether the grid or a clause has `len` of the pointer in it, and the pointer is not `strided`. */
bool tv_has_flat_length(const TvProblem *problem, size_t param);

/* For two parameters, or for two arrays of one list. */
static inline TvAliasing tv_aliasing(const TvProblem *problem, size_t a, size_t b) {
    return problem->aliasing[a * problem->params.count + b];
}

/* Whether the contract, the entry name, the dump's statements about parameters and the defaults allow a
 * launch; if not, the error names the first thing that it breaks. Defaults 1 and 2 do not bind a launch with
 * `recorded` set. A witness is held to the contents that it really has, a recorded launch to those it gives.
 */
bool tv_launch_is_allowed(const TvProblem *problem, const TvLaunch *launch, bool recorded, TvError *error);

/* Every expression in the grid and in `requires`. */
TvExprParts tv_contract_parts(TvArena *arena, const TvProblem *problem);

#endif
