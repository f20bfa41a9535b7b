/* The operators of a contract's expressions, which mean the same in a fact and in a goal. */
#ifndef TV_ENCODER_SEMANTICS_OPERATORS_H
#define TV_ENCODER_SEMANTICS_OPERATORS_H

#include "encoder/semantics/term.h"
#include "model/expression.h"

/* A number, or for a comparison a formula. NULL for a product that is too large, and for a power. An operator
 * with one operand ignores `b`. */
TvTerm tv_operator_term(TvExprKind kind, TvTerm a, TvTerm b);

#endif
