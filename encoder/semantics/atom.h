/* The integer operations that are not polynomial, and the linear facts that define them. */
#ifndef TV_ENCODER_SEMANTICS_ATOM_H
#define TV_ENCODER_SEMANTICS_ATOM_H

#include "encoder/semantics/formula.h"

TvTerm tv_divide(TvTerm dividend, TvTerm divisor);
TvTerm tv_modulo(TvTerm dividend, TvTerm divisor);
TvTerm tv_divide_up(TvTerm dividend, TvTerm divisor);
TvTerm tv_minimum(TvTerm a, TvTerm b);
TvTerm tv_maximum(TvTerm a, TvTerm b);

TvTerm tv_choose(TvTerm condition, TvTerm then, TvTerm otherwise);

/* The same choice, where the condition holds in any sensible launch. */
TvTerm tv_usually(TvTerm condition, TvTerm then, TvTerm otherwise);

/* 1 where the formula holds, else 0. */
TvTerm tv_indicator(TvTerm formula);

/* Right where 0 <= exponent < limit, and NULL if that cannot be. */
TvTerm tv_two_to_the(TvTerm exponent, int limit);

/* A simpler term with the same low bits. */
TvTerm tv_reduce(TvTerm term, int bits);

/* The low bits, read as signed and as unsigned. */
TvTerm tv_wrap(TvTerm term, int bits);
TvTerm tv_wrap_unsigned(TvTerm term, int bits);

TvTerm tv_bit_and(TvTerm a, TvTerm b, int bits);

/* Exactly as given. */
TvTerm tv_atom(TvTermKind kind, TvTerms arguments, int bits);

#endif
