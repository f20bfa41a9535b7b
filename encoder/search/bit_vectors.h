/* Decides formulas that mix bits, on bit-vectors. */
#ifndef TV_ENCODER_SEARCH_BIT_VECTORS_H
#define TV_ENCODER_SEARCH_BIT_VECTORS_H

#include "encoder/search/solver.h"
#include "encoder/search/steps.h"

/* Whether there is a bitwise and of two symbols, which linear arithmetic is poor at, and no product of two,
 * which bit-vectors are poor at. */
bool tv_mixes_bits(TvLogic *logic, TvTerms formulas);

/* Whether the formulas, which hold in the context, give the goal. Those with too wide a term are left out. */
bool tv_prove_by_bits(TvContext *context, TvTerms formulas, TvTerm goal);

/* After "satisfiable", which is only a guess, `solution` has each variable's value as equations. */
TvAnswer tv_solve_by_bits(TvLogic *logic, TvTerms formulas, TvTerm *solution);

#endif
