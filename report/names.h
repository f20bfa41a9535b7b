/* The words for the model's enumerations. They are part of the JSON format. */
#ifndef TV_REPORT_NAMES_H
#define TV_REPORT_NAMES_H

#include "model/verdict.h"

/* The kind of a race in a pair of launches. To the prover and the interpreter it is one of the others. */
#define TV_BETWEEN_LAUNCHES "between-launches"

const char *tv_outcome_word(TvOutcome outcome);
const char *tv_race_kind_word(TvRaceKind kind);
const char *tv_violation_kind_word(TvViolationKind kind);
unsigned tv_check_of(TvViolationKind kind); /* its group of `--checks` */
const char *tv_source_word(TvSource source);
const char *tv_effect_word(TvEffect effect); /* of an access */
const char *tv_ordering_word(TvOrdering ordering);
const char *tv_scope_word(TvScope scope);

#endif
