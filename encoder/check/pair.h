/* One proof obligation: that two accesses never race in one of the three ways. */
#ifndef TV_ENCODER_CHECK_PAIR_H
#define TV_ENCODER_CHECK_PAIR_H

#include "encoder/check/instance.h"
#include "encoder/search/refute.h"

typedef struct {
    TvAccess *first, *second;
    TvRaceKind kind;
    TvJustification justification;
    const char *argument;

    /* Unless it was settled at sight: two instances, and what holds if they race. */
    TvInstance a, b;
    TvQuestion race;
    bool leans_on_tokens;
    TvAnswer answer;
    TvTerms clues;   /* further conditions for a race, from rules that failed */
    bool is_excused; /* an `accept` entry covers all its instances, or all that are not refuted */
} TvPair;

typedef TV_LIST(TvPair *) TvPairs;

/* Whether two instances of the accesses can stand in that relation at all. */
bool tv_kind_applies(const TvEncoding *encoding, const TvAccess *first, const TvAccess *second,
                     TvRaceKind kind);

/* Sets the instances, and `race` to: both run, they differ as the kind says, and they overlap. */
void tv_pose_conflict(TvEncoding *encoding, TvPair *pair);

/* Refutes `race` together with one more formula. */
TvAnswer tv_refute_with(TvEncoding *encoding, const TvPair *pair, TvTerm formula, TvEffort effort);

/* Sets the justification. May be repeated with more effort while that is TV_NOT_DISCHARGED. */
void tv_discharge(TvEncoding *encoding, TvPair *pair, TvEffort effort);

#endif
