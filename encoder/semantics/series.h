/* Prefix sums as uninterpreted functions, with the theorems about sums that proofs need. */
#ifndef TV_ENCODER_SEMANTICS_SERIES_H
#define TV_ENCODER_SEMANTICS_SERIES_H

#include "encoder/semantics/rewrite.h"

/* The sum of `addend` for `index`, a variable, from 0 up to but not including `count`, which is at most one
 * more than the variable's greatest value. Equal addends give one function, so blocks share it. */
TvTerm tv_prefix_sum(TvTerm addend, TvTerm index, TvTerm count);

/* The fact holds for all integer values of the variables that meet the condition. If it is about x[i] and
 * x[i+1], for the last variable i, this lets the solver use it at any distance. */
void tv_add_induction_on_steps(TvTerms variables, TvTerm condition, TvTerm fact);

#endif
