/* One kernel under one contract, as terms. Everything is built on demand and describes one arbitrary block,
 * at one arbitrary iteration of each loop, at one arbitrary lane. */
#ifndef TV_ENCODER_SEMANTICS_ENCODING_H
#define TV_ENCODER_SEMANTICS_ENCODING_H

#include "encoder/search/facts.h"
#include "model/storage.h"
#include "model/verdict.h"

/* Something assumed. It is listed with the verdict if the proof may have used it. */
typedef struct {
    TvAssumption assumption;
    TvTerms facts;
    const char *of_arrays, *array; /* for listing like ones as one: the claim in general, and its subject */
    bool is_used;
    bool is_essential; /* the encoding has no way to do without it */
} TvPremise;

#define TV_RECORDED_LAUNCH "the grid, sizes, scalars and aliasing are those of a recorded launch"

typedef TV_LIST(const char *) TvTexts;

/* The owner of a symbol that is an address. Its applications to different arguments are different
 * allocations. */
typedef struct {
    const char *name;
    bool is_parameter;
    size_t param;
    bool is_item;    /* one of the parameter's list or table */
    bool is_private; /* an alloca */
    TvTerm elements; /* of a global or an alloca */
    int element_bits;
} TvOrigin;

typedef struct {
    const char *name;
    TvTerms shape, stride;
    int element_bits;
    TvPremise *separation; /* that it does not overlap itself; NULL where it may */
    TvPremise *contiguity; /* or NULL */
    bool is_view;          /* of a bare pointer */
} TvArray;

typedef struct {
    TvTerm value; /* a scalar, or the address; NULL for a float */
    TvTerms tile;
    TV_LIST(TvArray) arrays;  /* itself, a list's buffer of words, or a pointer's views */
    const TvSymbol *contents; /* by coordinates, or by offset for a pointer; NULL unless integers */
    const TvSymbol *stray;    /* what lies outside the array's elements, by offset */
    TvPremise *disjoint;      /* that its items overlap nothing, or NULL */

    /* What `len` says of a pointer, or of a table's entries; NULL where nothing speaks of it. */
    TvTerm elements;
    const TvSymbol *entry_elements;

    /* A list. */
    TvTerm length, item_index, item_address;
    TvArray item;
} TvParameter;

typedef struct {
    const TvLaunch *only_launch; /* or NULL for all that the contract allows */
    const bool *is_overwritten;  /* by operation: a load that may not see the contents at launch */
    bool uses_annotations;       /* the `assume`s and no-wrap flags on computed values */
    TvTexts left_out;            /* premises to do without */
    TvCertifier *certifier;      /* or NULL */
    bool keeps_contents;         /* integer arrays hold what the only launch gives */
} TvEncodingOptions;

typedef struct TvLoop TvLoop;
typedef struct TvAccess TvAccess;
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

typedef struct {
    TvArena *arena;
    TvLogic *logic;
    const TvProblem *problem;
    TvEncodingOptions options;
    const TvStorage *storage; /* of the only launch, or NULL */

    TV_LIST(TvPremise *) premises;
    TvTerms launch_facts; /* until they have been put in `launch` */
    TvContext *launch;
    TvParameter *parameters;
    TvTerms grid, block;
    size_t launch_keys;

    TvOpState *ops;
    TvMap values, carried, resolved;
    size_t unconditional_ops; /* every block runs the body's operations with an index below this */
    TvAccesses accesses;
    TvTerms consulted; /* the parameters and contents that went into any term, if only to fold it away */
    TvTexts remarks;   /* on what the proof leans on */
    const char *unsupported; /* why no proof is possible, or NULL */
} TvEncoding;

static inline TvOpState *tv_op_state(const TvEncoding *encoding, const TvOp *op) {
    return &encoding->ops[op->index];
}

static inline TvTerm tv_constant(const TvEncoding *encoding, TvInt value) {
    return tv_number(encoding->logic, value);
}

/* A new key for a symbol of the launch, which is encoded in the same order in every run. No other key has
 * such a suffix, so the name may be the user's. */
static inline const char *tv_launch_key(TvEncoding *encoding, const char *name) {
    return tv_format(encoding->arena, "%s@launch%zu", name, encoding->launch_keys++);
}

/* "store_ptr_tko at kernel.py:12" */
const char *tv_op_text(const TvEncoding *encoding, const TvOp *op);

void tv_remark(TvEncoding *encoding, const char *text);

/* NULL where the options leave it out. Asking again with the same text gives the same one. */
TvPremise *tv_premise(TvEncoding *encoding, TvSource source, const char *text);

/* A fact of every launch, by a premise. Does nothing if that is NULL. */
void tv_assume(TvEncoding *encoding, TvPremise *premise, TvTerm fact);
void tv_assume_for_all(TvEncoding *encoding, TvPremise *premise, TvTerms variables, TvTerm fact);

/* Marks as used each premise that is linked, through shared symbols, to the terms. */
void tv_use_premises_about(TvEncoding *encoding, TvTerms terms);

#endif
