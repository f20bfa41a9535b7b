/* When two accesses race (docs/memory-model.md): between blocks, within a block, or between the lanes of one
 * execution. */
#ifndef TV_ENCODER_CHECK_CONFLICT_H
#define TV_ENCODER_CHECK_CONFLICT_H

#include "encoder/check/instance.h"

/* Two arbitrary instances that stand in one of those relations. */
typedef struct {
    TvInstance a, b;
    TvQuestion meeting; /* both run, they differ as the kind says, and they overlap */
    TvTerm overlap;
    bool is_tried, is_refuted; /* the meeting, briefly */
} TvConflict;

const TvConflict *tv_conflict(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind);

/* Holds only if one of the two waits for the other. */
TvTerm tv_are_ordered(TvEncoding *encoding, const TvConflict *conflict, TvRaceKind kind);

/* Whether two instances of the accesses can stand in that relation at all. */
bool tv_kind_applies(const TvEncoding *encoding, const TvAccess *first, const TvAccess *second,
                     TvRaceKind kind);

/* Why they cannot race, if that needs no look at the pair's own addresses; else TV_NOT_DISCHARGED. */
TvJustification tv_justify_at_sight(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind);

/* A load is taken to see the contents at launch only if no write can reach it. By induction on the execution,
 * the first write to reach such a load has an address and a guard that are encoded rightly. Marks, by
 * operation, in a cleared array, those so taken that a write may reach; if there is one, the encoding is
 * wrong. */
bool tv_mark_overwritten_loads(TvEncoding *encoding, bool *is_overwritten);

#endif
