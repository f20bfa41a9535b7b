/* Decides formulas that mix bits, on bit-vectors wide enough that no term overflows. */
#ifndef TV_ENCODER_CHECK_BITS_H
#define TV_ENCODER_CHECK_BITS_H

#include "encoder/check/smt.h"

/* Whether there is a bitwise and of two symbols, which linear arithmetic is poor at, and no product of
 * two, which bit-vectors are poor at. */
bool tv_mixes_bits(TvLogic *logic, TvTerms formulas);

typedef struct {
    TvAnswer answer;
    TvTerm solution;    /* after "satisfiable": each variable's value, as equations */
    const char *script; /* after "unsatisfiable", with a certifier: the query in SMT-LIB */
} TvBitsResult;

/* Formulas with an unbounded term are left out, and applications are taken for unrelated variables. So
 * "unsatisfiable" is exact and "satisfiable" is a guess. */
TvBitsResult tv_solve_by_bits(TvLogic *logic, TvTerms formulas);

#endif
