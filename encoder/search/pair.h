/* The search for a proof that two accesses never race in one of the three ways. */
#ifndef TV_ENCODER_SEARCH_PAIR_H
#define TV_ENCODER_SEARCH_PAIR_H

#include "encoder/check/conflict.h"
#include "encoder/search/refute.h"

typedef struct {
    TvAccess *first, *second;
    TvRaceKind kind;
    TvJustification justification; /* as the search believes, until the checker has had its say */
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

typedef struct {
    TvPairs pairs; /* but for those counted below, and those settled at sight unless all are to be listed */
    size_t read_only, separate;
} TvObligations;

/* Lists the pairs and makes a brief attempt at each. */
TvObligations tv_list_obligations(TvEncoding *encoding, bool lists_all);

/* Refutes `race` together with one more formula. */
TvAnswer tv_refute_with(TvEncoding *encoding, const TvPair *pair, TvTerm formula, TvEffort effort);

/* Sets the justification. May be repeated with more effort while that is TV_NOT_DISCHARGED. */
void tv_discharge(TvEncoding *encoding, TvPair *pair, TvEffort effort);

#endif
