/* Prefix sums as uninterpreted functions, with the facts about sums that proofs need. */
#ifndef TV_ENCODER_LOGIC_SERIES_H
#define TV_ENCODER_LOGIC_SERIES_H

#include "encoder/logic/term.h"

/* The sum of `addend` for `index`, a variable, from 0 up to but not including `count`, which is at most one
 * more than the variable's greatest value. Equal addends give one function, so blocks share it. */
TvTerm tv_prefix_sum(TvTerm addend, TvTerm index, TvTerm count);

/* Lets the solver pass from f(i) <= f(i + 1) to f(i) <= f(j), and likewise for <. */
void tv_add_induction_on_steps(TvLogic *logic, const TvUnknown *function);

#endif
