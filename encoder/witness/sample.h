/* Small launches made without the solver, for races that almost any ragged launch shows. */
#ifndef TV_ENCODER_WITNESS_SAMPLE_H
#define TV_ENCODER_WITNESS_SAMPLE_H

#include "encoder/witness/candidate.h"

/* Tests launches of rising size, always the same ones, until one passes; then smaller ones like it. */
bool tv_try_samples(TvEncoding *encoding, int count, TvCandidateTest test, void *state);

#endif
