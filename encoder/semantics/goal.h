/* A clause of `ensures` as the ways in which it could be false. */
#ifndef TV_ENCODER_SEMANTICS_GOAL_H
#define TV_ENCODER_SEMANTICS_GOAL_H

#include "encoder/semantics/encoding.h"

/* Formulas with variables of their own. Where the clause is false or Python would raise an exception, one of
 * them holds for some values of those. What is not modelled gives the formula "true". */
TvTerms tv_breaches_of(TvEncoding *encoding, size_t clause);

/* What the parameter holds when the launch has ended; a function like its `contents`, or NULL.
 * Booleans have none: a write may leave any byte there, which no value of one bit equals. */
const TvSymbol *tv_final_contents(TvEncoding *encoding, size_t param);

/* That these coordinates, or this offset from a pointer, name an element. A pointer without a `len` reaches
 * its whole allocation. */
TvTerm tv_names_element(const TvEncoding *encoding, size_t param, TvTerms at, bool in_allocation);

#endif
