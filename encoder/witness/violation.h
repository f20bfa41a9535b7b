/* Looks for launches in which the interpreter shows an access out of bounds, or a broken assumption. */
#ifndef TV_ENCODER_WITNESS_VIOLATION_H
#define TV_ENCODER_WITNESS_VIOLATION_H

#include "encoder/check/hazard.h"
#include "encoder/witness/falsify.h"

/* The hunt's violation that shows the hazard, or NULL. */
TvViolation *tv_violation_of(const TvFalsifier *falsifier, const TvHazard *hazard);

/* The first that shows an `assume` or a no-wrap flag false, or NULL. */
const TvViolation *tv_broken_annotation(const TvFalsifier *falsifier);

/* Not so for a bare pointer or a table's entry, whose size a witness makes up. */
bool tv_has_known_extent(const TvEncoding *encoding, const TvAccess *access);

/* Each adds what it finds to the search's violations. The first says whether it ran the whole launch. */
bool tv_replay_for_violations(TvFalsifier *falsifier, const TvLaunch *recorded);
void tv_sample_violations(TvFalsifier *falsifier, int count);

/* Adds to `violations` what the solver leads to. The whole question gets one share of the work, and its
 * linear cases the rest. True if that share ran out. */
bool tv_falsify_hazard(TvFalsifier *falsifier, const TvHazard *hazard, uint64_t shares);

#endif
