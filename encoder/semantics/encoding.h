/* One kernel under one contract, as terms. Everything is built on demand and describes one arbitrary block,
 * at one arbitrary iteration of each loop, at one arbitrary lane. Defaults are numbered as in
 * docs/assumptions.md; chapters and operations are those of the Tile IR specification. Each file named below
 * calls only those before it. */
#ifndef TV_ENCODER_SEMANTICS_ENCODING_H
#define TV_ENCODER_SEMANTICS_ENCODING_H

#include "encoder/semantics/term.h"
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
    const TvGlobal *constant;   /* a global that nothing may write, or NULL */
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
    bool may_wrap;         /* a view that need not fit the address space */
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
    TvMap values, carried, resolved, answers, conflicts, families, outlines;
    const struct TvChains *chains; /* see check/chain.h; NULL until they are needed */
    size_t rejected_steps;
    size_t unconditional_ops; /* every block runs the body's operations with an index below this */
    TvAccesses accesses;
    bool has_accesses, has_tickets;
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

/* parameters.c. The parameters as symbols, laid out in slots as model/problem.h says, and the geometry of
 * arrays. */
void tv_declare_parameters(TvEncoding *encoding);
TvTerm tv_slot_term(const TvEncoding *encoding, size_t slot); /* NULL for a float */
void tv_substitute_in_array(TvSubstitution *substitution, TvArray *array);
TvArray tv_array_in_list(const TvParameter *list, TvTerm index);

/* `len` of a list or a pointer, or with `entry` of that entry of a table. Only while the launch is encoded.
 */
TvTerm tv_length_of(TvEncoding *encoding, size_t position, TvTerm entry);

/* How many elements the allocation holds, where that is known without an array; else NULL. */
TvTerm tv_elements_at(const TvEncoding *encoding, TvTerm origin);

TvTerm tv_has_elements(const TvArray *array, TvLogic *logic);
TvTerm tv_is_inside(const TvArray *array, TvTerms coordinates, TvLogic *logic);
TvTerm tv_span(const TvArray *array, TvLogic *logic); /* first to last element, if there are any */

/* The product of the sizes from this axis on; NULL where that is too large a term. */
TvTerm tv_size_from(const TvArray *array, size_t axis, TvLogic *logic);

/* Row-major with no gaps, on each axis for which tv_size_from gives the stride. Unless `strictly`, a stride
 * that reaches no element may be anything. */
TvTerm tv_is_row_major(const TvArray *array, bool strictly, TvLogic *logic);

/* loop.c. Control flow (`if`, `for`, `loop`, `break`, `continue` and `return`): a loop as one arbitrary
 * iteration, numbered from 0, and when control reaches an operation. The terms are not resolved. */
struct TvLoop {
    const TvOp *op;
    TvTerm iteration; /* the number 0 in a `loop` that never continues, which stands for an early return */
    TvOps continues, breaks;
    bool may_stop_early; /* an iteration may return, or stall in an inner `loop` */

    /* The last iteration that begins. For a `for` that is finished, the trip count; for a `loop` that never
     * ends, a number beyond all iterations that a proof looks at. */
    TvTerm last_iteration;
    TvTerm lower, upper, step, counter, trips; /* of a `for`; the counter is its value at `iteration` */
    TvTerm invariant;                          /* the checker's */
};

TvLoop *tv_loop(TvEncoding *encoding, const TvOp *op);
TvTerms tv_iterations_around(TvEncoding *encoding, const TvOp *op); /* outermost first */
TvTerms tv_instance_of(TvEncoding *encoding, const TvOp *op);       /* the block's id, and then those */

/* Some value, which may differ for each block, iteration and lane. */
TvTerm tv_unmodelled(TvEncoding *encoding, const TvValue *result, TvTerms lane);

TvTerm tv_block_exists(const TvEncoding *encoding);
TvTerm tv_iteration_begins(const TvLoop *loop);                 /* given that the loop is reached */
TvTerm tv_enters(TvEncoding *encoding, const TvRegion *region); /* given that its operation is reached */
TvTerm tv_goes_past(TvEncoding *encoding, const TvOp *op);      /* to the next, given that it is reached */
TvTerm tv_reached(TvEncoding *encoding, const TvOp *op);        /* exactly when the instance runs */

/* That an iteration which begins is followed by another, or for a `for` by its test. */
TvTerm tv_iteration_continues(TvEncoding *encoding, const TvLoop *loop);

/* What the exit that an iteration takes hands on: `evaluate` on its operand, under the exits' conditions. */
typedef TvTerm (*TvExitEvaluator)(void *state, const TvValue *value);
TvTerm tv_handed_on(TvEncoding *encoding, TvOps exits, size_t position, TvExitEvaluator evaluate,
                    void *state);
TvTerm tv_next_value(TvEncoding *encoding, const TvLoop *loop, size_t position, TvTerms lane);
TvTerm tv_loop_argument(TvEncoding *encoding, const TvValue *argument, TvTerms lane);
TvTerm tv_loop_result(TvEncoding *encoding, const TvValue *result, TvTerms lane);

/* footprint.c. The element that one lane of an access touches, and whether it does: tiles of pointers, and
 * the partition, strided and gather views of the specification's type system. */
/* The start of one element: `address` in bytes, plus each coordinate times its stride in elements. */
typedef struct {
    TvTerm address;
    TvTerms coordinates, strides; /* a view's */
    int bits;
} TvElement;

enum { TV_ADDRESS_BITS = 64 + 3 };
TvTerm tv_bit_offset(const TvElement *element, TvTerm origin); /* modulo 2^TV_ADDRESS_BITS */

/* The last three are about a view's indices, and are never resolved. */
typedef struct {
    TvElement element;
    TvTerm mask;
    TvTerm index_is_valid; /* they lie in the index space */
    TvTerm is_regular;     /* or the assembler masks them, so that the lane touches nothing else */
    TvTerm keeps_inbounds; /* the lane is inside the view on each axis marked `inbounds` */
} TvFootprint;

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane); /* where irregular */
TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state);
TvFootprint tv_map_footprint(TvFootprint footprint, TvRewriter rewrite, void *state); /* and its mask */

/* The placeholder for what the lane finds in memory, and the result, which differs for a masked lane. */
TvTerm tv_found_in_memory(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvTerm tv_value_read(TvEncoding *encoding, const TvOp *access, TvTerms lane);

TvTerm tv_view_base(TvEncoding *encoding, const TvValue *view);
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result); /* of a `get_*_shape` */

/* integer.c. The elementwise operations on integers and pointers, and what a dump promises of their results:
 * `assume` operations and no-wrap flags. Such an annotation holds only where its operation runs. */
TvTerm tv_elementwise(TvEncoding *encoding, const TvOp *op, TvTerms lane); /* NULL where not modelled */

bool tv_is_annotated(const TvOp *op);
TvTerm tv_predicate_holds(const TvOp *assume, TvTerm value); /* true for a predicate that relates lanes */
TvTerm tv_annotation_at(TvEncoding *encoding, const TvOp *op, TvTerms lane); /* or something weaker */

/* All that the operation promises, at an arbitrary lane. NULL where that cannot be put. */
TvTerm tv_whole_annotation(TvEncoding *encoding, const TvOp *op);

/* value.c. The term of each value, by the operation that makes it. One that is not modelled is any value. */
TvTerm tv_define_value(TvEncoding *encoding, const TvValue *value, TvTerms lane); /* for tv_bits_of */

/* Where a result lane comes from, if the condition holds. */
typedef struct {
    const TvValue *value;
    TvTerms lane;
    TvTerm condition;
} TvLaneSource;

typedef struct {
    TvLaneSource items[2];
    size_t count;
} TvLaneSources;

/* None unless the operation only moves values between lanes. The conditions exclude each other, and where
 * none holds the result is undefined. */
TvLaneSources tv_lane_sources(TvEncoding *encoding, const TvOp *op, TvTerms lane);

/* What the placeholder of a long `reduce` or `scan` stands for, at tv_instance_of and tv_any_lane. `refine`
 * gives a term equal to an element. */
TvTerm tv_define_reduction(TvEncoding *encoding, const TvValue *result, TvRewriter refine, void *state);

/* contract.c. The contract's expressions (docs/contracts.md) as launch facts. What cannot be stated exactly
 * is stated more weakly, or not at all. */
void tv_assume_contract_grid(TvEncoding *encoding);
void tv_assume_requirements(TvEncoding *encoding);

/* For `--recorded-contents`: whether the parameter's contents are those that the only launch gives. */
bool tv_keeps_contents(const TvEncoding *encoding, size_t param);
void tv_assume_recorded_contents(TvEncoding *encoding, size_t param);

/* defaults.c. All the facts of a launch: the defaults, with the contract in its place among them. */
/* Declares the parameters and the grid, and states the facts. */
void tv_assume_launch(TvEncoding *encoding);

/* Whether the operation is an `assume` that is among those facts. */
bool tv_is_launch_fact(const TvEncoding *encoding, const TvOp *op);

#endif
