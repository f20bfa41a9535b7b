/* Lists the obligations of a kernel, checks the proof of each, and alone lets a verdict stand as proved. */
#ifndef TV_ENCODER_CHECK_THEOREM_H
#define TV_ENCODER_CHECK_THEOREM_H

#include "encoder/check/cases.h"
#include "encoder/check/hazard.h"

typedef struct {
    bool of_bounds;         /* else they count as proved only where masks alone keep to them */
    bool assumes_no_strays; /* as `--checks races` does */
    bool skips_ensures;
} TvClaim;

typedef struct {
    TvAccess *first, *second;
    TvRaceKind kind;
} TvOpenPair;

/* About every launch that the encoding's problem and options allow. */
typedef struct {
    const TvEncoding *encoding;
    TvClaim claim;
    bool is_sound; /* nothing else here counts without it */
    TV_LIST(TvOpenPair) open;
    bool has_bounds;
    uint64_t ensured;          /* bit k: clause k of `ensures` holds */
    bool assumes_of_execution; /* something that no look at a launch could confirm */
} TvTheorem;

/* Call once the search has left all its steps. */
const TvTheorem *tv_check(TvEncoding *encoding, TvClaim claim);

/* The outcome for the theorem's own launches. */
TvOutcome tv_outcome_of(const TvTheorem *theorem);

/* What a `for` needs, and is not proved to have: a positive step, and a counter that does not overflow. Each
 * is NULL, or holds in the loop's body if the loop is as the encoding takes it to be. */
typedef struct {
    TvTerm step, counter;
} TvCounterNeeds;

TvCounterNeeds tv_counter_needs(TvEncoding *encoding, const TvOp *op);

/* All that has been proved about one kernel. */
typedef struct {
    TV_LIST(const TvTheorem *) theorems;
    TV_LIST(const TvCaseSplit *) splits;
    bool is_of_recorded_launches, keeps_contents; /* as `--launches` and `--recorded-contents` ask */
} TvLedger;

#define TV_PROOF_REFUSED "the checker could not follow the proof that the search found"

/* Takes back whatever the verdict claims, of races or of bounds, that the theorems do not cover. It passes
 * only if they cover all of `ensures`. */
void tv_seal(const TvLedger *ledger, const TvProblem *problem, TvVerdict *verdict);

#endif
