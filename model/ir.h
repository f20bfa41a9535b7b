/* Tile IR as every reader delivers it: validated, in SSA form, and the same for text and bytecode. */
#ifndef TV_MODEL_IR_H
#define TV_MODEL_IR_H

#include "base/arena.h"
#include "model/type.h"

typedef enum {
#define TV_OP(name, ...) TV_OP_##name,
#include "model/ops.def"
#undef TV_OP
    TV_OP_COUNT
} TvOpcode;

typedef enum {
    TV_EFFECT_PURE,
    TV_EFFECT_CONTROL,
    TV_EFFECT_READ,
    TV_EFFECT_WRITE,
    TV_EFFECT_UPDATE,  /* an atomic read-modify-write */
    TV_EFFECT_RELAY,   /* passes token order on and touches no memory */
    TV_EFFECT_UNKNOWN, /* may do anything, so no proof can pass it */
} TvEffect;

/* These enumerations have their bytecode numbers. */
typedef enum { TV_WEAK, TV_RELAXED, TV_ACQUIRE, TV_RELEASE, TV_ACQ_REL } TvOrdering;
typedef enum { TV_SCOPE_BLOCK, TV_SCOPE_DEVICE, TV_SCOPE_SYSTEM } TvScope;
typedef enum { TV_WRAPS, TV_NO_SIGNED_WRAP, TV_NO_UNSIGNED_WRAP, TV_NO_WRAP } TvOverflow;
typedef enum { TV_EQUAL, TV_NOT_EQUAL, TV_LESS, TV_LESS_EQUAL, TV_GREATER, TV_GREATER_EQUAL } TvComparison;
typedef enum {
    TV_RMW_AND,
    TV_RMW_OR,
    TV_RMW_XOR,
    TV_RMW_ADD,
    TV_RMW_ADDF,
    TV_RMW_MAX,
    TV_RMW_MIN,
    TV_RMW_UMAX,
    TV_RMW_UMIN,
    TV_RMW_XCHG,
} TvAtomicMode;
typedef enum {
    TV_MULTIMEM_ADD,
    TV_MULTIMEM_MIN,
    TV_MULTIMEM_MAX,
    TV_MULTIMEM_AND,
    TV_MULTIMEM_OR,
    TV_MULTIMEM_XOR,
    TV_MULTIMEM_UMIN,
    TV_MULTIMEM_UMAX,
} TvMultimemReduction;
typedef enum {
    TV_ROUND_NEAREST_EVEN,
    TV_ROUND_ZERO,
    TV_ROUND_NEGATIVE_INF,
    TV_ROUND_POSITIVE_INF,
    TV_ROUND_APPROX,
    TV_ROUND_FULL,
    TV_ROUND_NEAREST_INT_TO_ZERO,
    TV_ROUND_NEAREST_AWAY,
} TvRounding;

typedef enum { TV_ASSUME_BOUNDED, TV_ASSUME_DIV_BY, TV_ASSUME_SAME_ELEMENTS } TvPredicateKind;

typedef struct {
    TvPredicateKind kind;
    bool has_lower, has_upper;
    int64_t lower, upper;
    int64_t divisor;
    int64_t every; /* 0 without `every .. along ..` */
    int along;
    const int64_t *groups; /* same_elements: one size per axis, where 0 says nothing */
} TvPredicate;

/* Bit patterns, zero-extended, one per element in row-major order; or a single one for them all.
 * A tf32 has the bits of the same f32. */
typedef struct {
    const uint64_t *bits;
    size_t count;
} TvConstant;

/* Where the producer's debug information puts an operation. `file` is NULL where it says nothing. */
typedef struct TvLocation TvLocation;
struct TvLocation {
    const char *file;
    int line, column;
    const TvLocation *caller; /* the call site, for inlined code */
};

/* Advice to the assembler, with no meaning. An architecture listed without advice has one with no name. */
typedef struct {
    const char *architecture, *name;
    int64_t value;
    bool is_flag;
} TvHint;

typedef TV_LIST(TvHint) TvHints;

typedef struct {
    const char *name;
    const TvType *type; /* a tile */
    TvConstant initial;
    int64_t alignment;
    bool is_constant, is_private;
    size_t part; /* as for a function */
} TvGlobal;

typedef struct TvOp TvOp;
typedef struct TvRegion TvRegion;

typedef struct {
    const TvType *type;
    size_t id;              /* dense within the function */
    const TvOp *op;         /* the operation whose result this is, or NULL */
    const TvRegion *region; /* else the region whose argument it is */
    size_t position;        /* among those results or arguments */
} TvValue;

typedef TV_LIST(const TvValue *) TvValues;
typedef TV_LIST(const TvOp *) TvOps;

/* Always ends with a terminator: yield, continue, break or return. */
struct TvRegion {
    const TvOp *owner; /* NULL for a function's body */
    TvValues arguments;
    TvOps ops;
};

/* The operands of a `_tko` operation by their roles; NULL where one is absent. */
typedef struct {
    const TvValue *target; /* the pointers, or the view */
    TvValues indices;
    const TvValue *value; /* what is stored, or an atomic's argument */
    const TvValue *expected, *mask, *padding, *token;
} TvRoles;

typedef struct {
    TvOrdering ordering;
    TvScope scope; /* meaningless where the ordering is weak */
    TvAtomicMode mode;
    uint32_t inbounds; /* bit d: index d carries the promise */
    TvOverflow overflow;
    TvRounding rounding;
    TvComparison comparison;
    bool is_unsigned;     /* the signedness of any operation that has one; `for unsigned`; mmai's left side */
    bool rhs_is_unsigned; /* mmai */
    bool ordered, flush_to_zero, propagate_nan, fast_accumulation, saturating, reverse;
    int dim;                    /* cat, reduce, scan */
    const int64_t *permutation; /* result axis d is source axis permutation[d] */
    TvConstant constant;        /* a constant's value; the identities of a reduce or scan */
    TvPredicate predicate;
    int64_t elements, alignment; /* alloca */
    bool is_shared;              /* `alloca .. global` */
    const TvGlobal *global;
    const char *text;       /* an assert's message, a print's format, a callee */
    const char *const_args; /* a call's compile-time arguments, as text */
    TvMultimemReduction reduction;
    TvHints hints;
} TvAttributes;

/* Some bits of a lane's position on one axis of a load, and as many of one on an axis of a write. */
typedef struct {
    int load_axis, load_shift, write_axis, write_shift, bits;
} TvLaneField;

/* Triton's order besides tokens. A lane of the load happens before a lane of the write in the same block if
 * they agree in every field, and in the iterations of the loops around both. */
typedef struct {
    const TvOp *load;
    size_t loops; /* how many are around both */
    TV_LIST(TvLaneField) fields;
    bool is_unsure; /* neither a proof nor a race may rest on it */
} TvLaneOrder;

typedef TV_LIST(TvLaneOrder) TvLaneOrders;

/* Operands, results and region arguments are in bytecode order:
 *   for: lower, upper, step, initial values; its region takes the induction variable, then the carried values
 *   if: the condition; it always has both regions
 *   make_tensor_view: base, dynamic sizes, dynamic strides
 *   reduce, scan: the region takes two arguments for each operand
 * A result token comes last. */
struct TvOp {
    TvOpcode code;
    size_t index; /* in the function's `ops` */
    const TvRegion *parent;
    TvValues operands, results;
    TV_LIST(const TvRegion *) regions;
    TvRoles roles;
    TvAttributes attributes;
    TvLaneOrders lane_orders; /* of a write */
    const char *remark;       /* why an access of Triton's is ordered less than it looks, or NULL */
    bool escapes_barriers;    /* no tl.debug_barrier() is sure to order it */
    const char *spelling;     /* the TTIR operation that it is part of, or NULL */
    TvLocation source;
    int line, column; /* in a text dump; 0 in bytecode */
    size_t offset;    /* the byte at which it starts in the dump */
};

typedef struct TvTritonSource TvTritonSource;

typedef struct {
    const char *name;
    bool is_entry;
    const TvRegion *body; /* its arguments are the parameter slots, and have the first value ids */
    TvOps ops;            /* of every depth, in the order of the text */
    size_t value_count;
    TvLocation source;
    const char *unreadable; /* why it cannot be judged (a newer opcode, a token parameter), or NULL */
    size_t part;            /* which of the file's modules it is in; names are unique only within one */
    TvHints hints;
    size_t offset;                 /* as for an operation */
    const char *const *slot_names; /* where the dump gives them */
    const TvTritonSource *triton;  /* what a Triton kernel was made from, or NULL */
    bool is_overloaded;    /* in C++, another of the file's functions has its name and template arguments */
    bool has_layout_hints; /* tl.max_contiguous and the like, where no `assume` stands for them */
} TvFunction;

typedef enum {
    TV_DIALECT_BYTECODE,
    TV_DIALECT_NVIDIA_TEXT,
    TV_DIALECT_RUST_TEXT,
    TV_DIALECT_TRITON
} TvDialect;

typedef struct {
    const char *path;
    const char *name; /* or NULL */
    TvDialect dialect;
    int major, minor; /* of bytecode; 0 for text */
    TV_LIST(const TvGlobal *) globals;
    TV_LIST(const TvFunction *) functions;
    const char *ttir; /* the text that it was translated from, or NULL */
} TvModule;

const char *tv_op_name(TvOpcode code);
TvEffect tv_op_effect(TvOpcode code);

static inline bool tv_is_loop(const TvOp *op) {
    return op->code == TV_OP_FOR || op->code == TV_OP_LOOP;
}

static inline bool tv_op_is_access(const TvOp *op) {
    TvEffect effect = tv_op_effect(op->code);
    return effect == TV_EFFECT_READ || effect == TV_EFFECT_WRITE || effect == TV_EFFECT_UPDATE;
}

static inline const TvValue *tv_operand(const TvOp *op, size_t position) {
    return op->operands.items[position];
}

static inline const TvValue *tv_result(const TvOp *op, size_t position) {
    return op->results.items[position];
}

/* The operation in whose region this one stands, or NULL. */
static inline const TvOp *tv_enclosing_op(const TvOp *op) {
    return op->parent->owner;
}

static inline const TvOp *tv_terminator(const TvRegion *region) {
    return region->ops.items[region->ops.count - 1];
}

const TvOp *tv_enclosing_loop(const TvOp *op); /* or NULL */
bool tv_is_within(const TvOp *op, const TvOp *outer);

/* Whether it is a `reduce` or a `scan`, or stands in the body of one. */
bool tv_is_in_reduction(const TvOp *op);

/* Whether `earlier` has run, in the same iteration of its loops, whenever `op` runs. */
bool tv_dominates(const TvOp *earlier, const TvOp *op);

/* What a loop carries: the arguments of its body but for the counter of a `for`. */
static inline size_t tv_carried_count(const TvOp *loop) {
    return loop->regions.items[0]->arguments.count - (loop->code == TV_OP_FOR);
}

static inline const TvValue *tv_carried_argument(const TvOp *loop, size_t position) {
    return loop->regions.items[0]->arguments.items[position + (loop->code == TV_OP_FOR)];
}

static inline const TvValue *tv_initial_value(const TvOp *loop, size_t position) {
    return tv_operand(loop, position + (loop->code == TV_OP_FOR ? 3 : 0));
}

#endif
