/* What a block has read from atomic locations before it goes on. */
#ifndef TV_ENCODER_CHECK_OBSERVATION_H
#define TV_ENCODER_CHECK_OBSERVATION_H

#include "encoder/check/atomic.h"

/* A lane of an integer atomic that returns a value. */
typedef struct {
    TvInstance instance;
    TvTerm happened; /* holds only if it did, unmasked */
    TvTerm value;
    TvTerm sequel; /* holds if it happened: the iterations around it that the block has left behind went on */
} TvObservation;

typedef TV_LIST(TvObservation) TvObservations;

/* Those that come before the instance in token order. Any choice of iterations is sound; `hint` suggests some
 * more, and may be NULL. */
TvObservations tv_observations_before(TvEncoding *encoding, const TvInstance *instance,
                                      const TvInstance *hint);

/* The updates that the instance's block ran on its way there, in token order or not. */
TvObservations tv_updates_on_the_way(TvEncoding *encoding, const TvInstance *instance);

/* Holds only if two different updates of one location both happened, and found the same value. */
TvTerm tv_are_rivals(const TvObservation *a, const TvObservation *b);

/* That the read happened and the formula holds, which may be known only from its sequel. */
TvTerm tv_shows(const TvObservation *read, TvTerm formula);

/* Holds if the instance runs: each iteration around it is its loop's last, or goes on to another. */
TvTerm tv_iterations_go_on(TvEncoding *encoding, const TvInstance *instance);

#endif
