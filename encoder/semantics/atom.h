/* The integer operations that are not polynomial. term.h says what each atom means. */
#ifndef TV_ENCODER_SEMANTICS_ATOM_H
#define TV_ENCODER_SEMANTICS_ATOM_H

#include "encoder/semantics/formula.h"

TvTerm tv_divide(TvTerm dividend, TvTerm divisor);
TvTerm tv_modulo(TvTerm dividend, TvTerm divisor);
TvTerm tv_is_multiple(TvTerm term, TvInt divisor); /* true for a divisor below 2 */
TvTerm tv_divide_up(TvTerm dividend, TvTerm divisor);
TvTerm tv_minimum(TvTerm a, TvTerm b);
TvTerm tv_maximum(TvTerm a, TvTerm b);

TvTerm tv_choose(TvTerm condition, TvTerm then, TvTerm otherwise);
TvTerm tv_usually(TvTerm condition, TvTerm then, TvTerm otherwise); /* where sensible launches take `then` */
TvTerm tv_indicator(TvTerm formula);                                /* 1 where it holds, else 0 */

/* apply(term, 2^amount), by cases. Right where 0 <= amount < limit, and NULL if that cannot be. */
TvTerm tv_shift(TvTerm term, TvTerm amount, int limit, TvTerm (*apply)(TvTerm, TvTerm));

TvTerm tv_reduce(TvTerm term, int bits); /* a simpler term with the same low bits */
TvTerm tv_wrap(TvTerm term, int bits);   /* the low bits, read as signed */
TvTerm tv_wrap_unsigned(TvTerm term, int bits);
TvTerm tv_bit_and(TvTerm a, TvTerm b, int bits);

#endif
