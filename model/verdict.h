/* What is known about one kernel. A verdict holds no pointer into the IR, so it can be stored and sent. */
#ifndef TV_MODEL_VERDICT_H
#define TV_MODEL_VERDICT_H

#include "model/problem.h"

typedef enum { TV_UNKNOWN, TV_RACE_FREE, TV_RACE, TV_ERROR, TV_UNSAFE } TvOutcome;

/* An operation, for people and for finding it again. */
typedef struct {
    size_t op;        /* TvOp.index */
    const char *name; /* its mnemonic */
    const char *file; /* from debug information, else the dump */
    int line, column; /* 0 in bytecode that has no debug information */
    int dump_line;    /* 0 in bytecode */
} TvSite;

TvSite tv_site(const TvProblem *problem, const TvOp *op);

/* "kernel.py:12", or "operation 17" where no line is known. */
const char *tv_site_text(TvArena *arena, const TvSite *site);

typedef TV_LIST(int64_t) TvCoordinates;

/* One lane of one execution of an access. */
typedef struct {
    TvSite site;
    TvEffect effect;
    TvOrdering ordering;
    TvScope scope;
    TvBlock block;
    TvCoordinates iterations; /* of the enclosing loops, outermost first, counted from 0 */
    TvCoordinates lane;
    const char *array;      /* "out", "outs[1]", "@flag", "alloca" */
    TvCoordinates element;  /* its coordinates in the array; empty outside the array's shape */
    int64_t offset;         /* from the array's base, in this access's elements */
    const char *value;      /* what it stores, as text; NULL where it was not computed */
    const char *derivation; /* how the element follows from block, iteration and lane; or NULL */
} TvEvent;

typedef struct {
    TvRaceKind kind;
    TvEvent first, second;
    const char *explanation; /* why nothing orders the two */
    const char *damage;      /* what comes out wrong under two orders of the blocks, or NULL */
    const char *fix;         /* a change under which the race was proved absent, or NULL */
    unsigned ignored_axes;   /* bit k: neither address depends on the block id of grid axis k */
    bool data_dependent;
    bool accepted;
    const char *accepted_reason;
    const char *excess; /* why an `accept` entry that matches does not excuse it, or NULL */

    /* The replay that shows it. */
    TvLaunch launch;
    bool is_recorded;       /* one of the contract's, with no made-up contents that matter */
    TvBlocks blocks;        /* those that were run; empty for the whole grid */
    TvCoordinates schedule; /* the interpreter's choices */
} TvRace;

typedef TV_LIST(TvRace) TvRaces;

/* A fault other than a race, in a replayed execution. */
typedef struct {
    TvViolationKind kind;
    TvEvent access;          /* the operation at fault; `array` is NULL where it touches no memory */
    const char *text;        /* what happens, in one sentence */
    const char *explanation; /* its cause, or NULL */
    const char *fix;         /* a change under which it was proved absent, or NULL */
    bool accepted;
    const char *accepted_reason;
    const char *excess; /* why an `accept` entry that matches does not excuse it, or NULL */

    const TvHostHole *hole; /* where the wrapper's trace shows it; then there is no replay */

    /* The replay that shows it, as for a race. */
    TvLaunch launch;
    bool is_recorded;
    TvBlocks blocks;
    TvCoordinates schedule;
} TvViolation;

typedef TV_LIST(TvViolation) TvViolations;

typedef struct {
    const char *text;
    TvSource source;
    bool unchecked; /* about the execution, so that no look at a launch could confirm it */
} TvAssumption;

typedef struct {
    const char *text;
    bool has_site, has_launch;
    TvSite site;
    TvLaunch launch;
} TvWarning;

typedef TV_LIST(TvWarning) TvWarnings;

typedef struct {
    TvSite site;
    TvEffect effect;
    TvOrdering ordering;
    TvScope scope;
    const char *array;
    const char *footprint; /* "out[64*b0 + l0, l1]", in the contract's names */
    const char *guard;     /* when a lane runs, or NULL for always */
} TvAccessSummary;

/* Why a pair of accesses cannot race. */
typedef enum {
    TV_BY_SEPARATE_ALLOCATIONS,
    TV_BY_READ_ONLY,
    TV_BY_DISJOINT_FOOTPRINTS,
    TV_BY_TOKEN_ORDER,
    TV_BY_MORAL_STRENGTH,
    TV_BY_SYNCHRONISATION,
    TV_BY_ACCEPTANCE,
    TV_BY_ASSUMPTION, /* that no view index strays */
    TV_NOT_DISCHARGED,
} TvJustification;

/* Pairs that only read, or that lie in different allocations, are counted but not listed. */
typedef struct {
    size_t first, second; /* in TvProof.accesses */
    TvRaceKind kind;
    TvJustification justification;
    const char *argument; /* one sentence, or NULL where the justification says it all */
} TvObligation;

typedef TV_LIST(const char *) TvCertificateLines;

typedef struct {
    const char *name, *meaning;
} TvGlossaryEntry;

typedef struct {
    TV_LIST(TvAccessSummary) accesses;
    TV_LIST(TvGlossaryEntry) symbols; /* the names in footprints and guards that are not the contract's */
    TV_LIST(TvObligation) obligations;
    size_t read_only_pairs, separate_pairs;
    TV_LIST(const char *) remarks;
    TvCertificateLines certificate;
    const char *uncertified; /* why there is none although one was asked for, or NULL */
} TvProof;

typedef struct {
    TvOutcome outcome;
    const char *reason;   /* for unknown and error; beside races and violations, what else is not proved */
    const char *advice;   /* what to try next, or NULL */
    bool rest_is_proved;  /* every finding is accepted, and there is no other */
    bool is_complete;     /* beside findings: nothing else is in doubt but what `reason` names */
    bool has_other_doubt; /* beside the open pairs, such as one about the hardware */
    size_t open_pairs;    /* neither proved, nor accepted, nor shown to race */
    bool bounds_assumed;  /* some hazard of the `bounds` checks is neither proved absent nor shown */
    bool bounds_proved;   /* every such hazard is proved absent */
    bool only_bounds_in_doubt; /* --strict refuses the assumed bounds, and that is the whole `reason` */
    uint64_t ensured;          /* bit k: clause k of `ensures` is proved */
    TV_LIST(TvAssumption) assumptions;
    TvRaces races;
    TvViolations violations;
    TvWarnings warnings;
    TvProof proof; /* filled in on request */
} TvVerdict;

static inline bool tv_passes(const TvVerdict *verdict) {
    bool has_findings = verdict->outcome == TV_RACE || verdict->outcome == TV_UNSAFE;
    return verdict->outcome == TV_RACE_FREE || (has_findings && verdict->rest_is_proved);
}

#endif
