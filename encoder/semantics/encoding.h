/* One kernel under one contract, as terms. Everything is built on demand and describes one arbitrary block,
 * at one arbitrary iteration of each loop, at one arbitrary lane. Defaults are numbered as in
 * docs/assumptions.md; chapters and operations are those of the Tile IR specification. */
#ifndef TV_ENCODER_SEMANTICS_ENCODING_H
#define TV_ENCODER_SEMANTICS_ENCODING_H

#include "encoder/semantics/rewrite.h"
#include "model/storage.h"

/* What an assumption is, and what its subject counts. */
typedef enum {
    TV_PREMISE_GRID,        /* the contract's size of an axis */
    TV_PREMISE_CLAUSE,      /* one of `requires` */
    TV_PREMISE_UNUSED_AXIS, /* default 1, of an axis */
    TV_PREMISE_GRID_LANES,  /* default 2 */
    TV_PREMISE_SEPARATION,  /* default 4, of an array by its number */
    TV_PREMISE_SPAN,        /* default 5, likewise */
    TV_PREMISE_SIGNS,       /* no stride is negative, likewise */
    TV_PREMISE_GAPS,        /* accesses miss the gaps of a `strided` parameter */
    TV_PREMISE_PARAMETERS,  /* default 6 */
    TV_PREMISE_RECORDED_LAUNCH,
    TV_PREMISE_RECORDED_CONTENTS,
    TV_PREMISE_ANNOTATION, /* the `assume` or no-wrap flag of an operation, by its index */
    TV_PREMISE_ALIGNED_ATOMICS,
    TV_PREMISE_REPORTED, /* only ever added to a report */
} TvPremiseKind;

typedef struct {
    TvPremiseKind kind;
    size_t subject;
    TvTerms facts;
    bool is_used;
} TvPremise;

typedef TV_LIST(TvPremise *) TvPremises;

/* The owner of a symbol that is an address. Each of its applications is another allocation. */
typedef struct {
    const char *name;
    size_t param;
    bool is_parameter, is_item; /* an item is one of the parameter's list or table */
    bool is_private;            /* an alloca */
    TvTerm elements;            /* of a global or an alloca */
    int element_bits;
} TvOrigin;

typedef struct {
    size_t number; /* its parameter's; the problem's views come after those */
    TvTerms shape, stride;
    int element_bits;
    TvPremise *separation; /* that it does not overlap itself; NULL where it may */
    TvPremise *contiguity; /* or NULL */
    bool is_view;          /* of a bare pointer */
} TvArray;

typedef struct {
    TvTerm value; /* a scalar, or the address; NULL for a float */
    TvTerms tile;
    TV_LIST(TvArray) arrays;        /* itself, a list's buffer of words, or a pointer's views */
    const TvSymbol *contents;       /* by coordinates, or by offset for a pointer; NULL unless integers */
    const TvSymbol *stray;          /* what lies outside the array's elements, by offset */
    TvPremise *disjoint;            /* that its items overlap nothing, or NULL */
    TvTerm elements;                /* `len` of a pointer; NULL where nothing speaks of it */
    const TvSymbol *entry_elements; /* likewise of a table's entries */
    TvTerm length, item_index, item_address; /* of a list */
    TvArray item;
} TvParameter;

typedef struct TvContext TvContext;
typedef struct TvRequest TvRequest;

typedef struct {
    const TvLaunch *only_launch; /* or NULL for all that the contract allows */
    const bool *is_overwritten;  /* by operation: a load that may not see the contents at launch */
    bool uses_annotations;       /* the `assume`s and no-wrap flags on computed values */
    TvPremises left_out;         /* by kind and subject: those to do without */
    TvTerms (*hinter)(const TvRequest *request); /* see check/context.h */
    void *hinter_state;
    bool keeps_contents; /* integer arrays hold what the only launch gives */
} TvEncodingOptions;

typedef struct TvLoop TvLoop;
typedef struct TvAccess TvAccess;
typedef struct TvEncoding TvEncoding;
typedef TV_LIST(TvAccess *) TvAccesses;

/* What is known of one operation, once it has been asked for. */
typedef struct {
    TvLoop *loop;
    TvTerm goes_past;
    TvContext *context;
    const TvSymbol *read;
    bool reads_contents; /* some term takes what it reads for the contents at launch */
    TV_LIST(TvTerms) annotated_lanes;
    TvMap *history;
} TvOpState;

struct TvEncoding {
    TvArena *arena;
    TvLogic *logic;
    const TvProblem *problem;
    TvEncodingOptions options;
    const TvStorage *storage; /* of the only launch, or NULL */
    TvTerm (*define)(TvEncoding *encoding, const TvValue *value, TvTerms lane); /* tv_define_value */

    TvPremises premises;
    TvTerms launch_facts; /* until they have been put in `launch` */
    TvContext *launch;
    TvParameter *parameters;
    TvTerms grid, block;
    size_t launch_symbols;

    TvOpState *ops;
    TvMap values, carried, resolved, answers, conflicts, families;
    size_t rejected_steps;
    size_t unconditional_ops; /* every block runs the body's operations with an index below this */
    TvAccesses accesses;
    bool has_accesses;
    TvTerms consulted;             /* for the report: what went into any term, if only to fold it away */
    TV_LIST(const char *) remarks; /* for the report */
    const TvOp *unsupported;       /* an operation that no proof can cover, or NULL */
};

static inline TvOpState *tv_op_state(const TvEncoding *encoding, const TvOp *op) {
    return &encoding->ops[op->index];
}

TvTerm tv_constant(const TvEncoding *encoding, TvInt value);

/* NULL where the options leave it out. Asking again gives the same one. */
TvPremise *tv_premise(TvEncoding *encoding, TvPremiseKind kind, size_t subject);

/* A fact of every launch, for all values of its bound variables. Does nothing if the premise is NULL. */
void tv_assume(TvEncoding *encoding, TvPremise *premise, TvTerm fact);

/* A new symbol while the launch is encoded, applied to the arguments. Its name may be the user's. */
TvSymbol *tv_launch_symbol(TvEncoding *encoding, TvRole role, TvRange range, const char *name);
TvTerm tv_declare(TvEncoding *encoding, TvRole role, TvRange range, TvTerms arguments, const char *name);

#define TV_SCALAR_LANE ((TvTerms){0})

int tv_width(const TvValue *value);
TvTerms tv_any_lane(TvEncoding *encoding, const TvType *type); /* of a tile, or of a view's tile */

/* A tile is a function from a lane's coordinates to a term. An integer of width w is any term that agrees
 * with it modulo 2^w; an i1 likewise, and a pointer is its byte address modulo 2^64. Where the bits are
 * compared, divided or widened, the term is wrapped first. */
TvTerm tv_bits_of(TvEncoding *encoding, const TvValue *value, TvTerms lane);
TvTerm tv_integer_of(TvEncoding *encoding, const TvValue *value, TvTerms lane, bool is_unsigned);
TvTerm tv_truth_of(TvEncoding *encoding, const TvValue *value, TvTerms lane);

/* The value's own function of the role, which it owns: what is read or carried, or what is not modelled. */
TvTerm tv_placeholder(TvEncoding *encoding, const TvValue *value, TvRole role, TvTerms instance,
                      TvTerms lane);

#endif
