/* One verdict: on all launches that the contract allows, or on one launch's geometry. */
#ifndef TV_ENCODER_ATTEMPT_H
#define TV_ENCODER_ATTEMPT_H

#include "encoder/check/smt.h"
#include "encoder/check/theorem.h"
#include "encoder/search/small_domain.h"
#include "encoder/semantics/encoding.h"
#include "encoder/verify.h"
#include "encoder/witness/falsify.h"

/* A pair that was shown to race, on which a fix can be tried before any proof. */
typedef struct {
    TvFalsifier falsifier;
    const TvPair *pair; /* or NULL */
} TvRacingPair;

typedef struct {
    TvArena *arena;
    TvSmt *smt;
    const TvProblem *problem;
    const TvVerifyOptions *options;
    const TvLaunch *only_launch;
    TvPremises left_out;  /* premises to do without */
    bool is_part;         /* the problem is one case of another */
    bool may_lack_launch; /* it is one alternative of several, and the cause would be told to nobody */
    bool has_launch;      /* some launch is known to meet the whole problem's assumptions */
    TvLedger *ledger;     /* where theorems and case splits go, or NULL */
    TvRacingPair *racing; /* where the first goes, or NULL */
} TvCase;

typedef struct {
    TvVerdict verdict;
    const TvEncoding *encoding;  /* the last that was tried */
    const TvSmallDomain *domain; /* where the verdict is unknown: what to split into cases by, or NULL */
} TvFinding;

static inline const TvCaseSplit *tv_enter_split(const TvCase *judged, const TvCaseSplit *split) {
    if (judged->ledger && split)
        TV_PUSH(judged->arena, judged->ledger->splits, split);
    return split;
}

TvFinding tv_try_case(const TvCase *judged);

#endif
