/* A contract with a clause `a or b`, judged once under each. The equations of one alternative can then remove
 * variables, which under the disjunction they cannot. A traced contract has one for each path of its
 * wrappers. */
#ifndef TV_ENCODER_ALTERNATIVES_H
#define TV_ENCODER_ALTERNATIVES_H

#include "encoder/attempt.h"

/* That of the traced cases; else the disjunction with the most alternatives, within a limit; or NULL. */
const TvClause *tv_find_disjunction(const TvProblem *problem);

TvVerdict tv_judge_alternatives(const TvCase *judged, const TvClause *disjunction);

#endif
