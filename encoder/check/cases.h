/* Splits a problem into parts that together allow every launch that it does. */
#ifndef TV_ENCODER_CHECK_CASES_H
#define TV_ENCODER_CHECK_CASES_H

#include "encoder/check/context.h"
#include "model/host.h"

typedef struct {
    const TvProblem *whole;
    TV_LIST(TvProblem *) parts; /* the search may drop recorded launches from them, which no proof reads */

    /* How it was made. With neither a clause nor a quantity, the one part lacks the unconfirmed clauses. */
    const TvClause *disjunction;
    bool separates;
    const TvEncoding *encoding;
    const TvExpr *quantity;
    TvTerms values;
} TvCaseSplit;

const TvCaseSplit *tv_drop_unconfirmed(TvArena *arena, const TvProblem *whole);

/* With `separates`, arrays that a traced case says are apart are so in its part. */
const TvCaseSplit *tv_split_disjunction(TvArena *arena, const TvProblem *whole, const TvClause *disjunction,
                                        bool separates);

#define TV_CASE_CLAUSE "the value is that of this case"

/* For a scalar, an array's size or a grid size. NULL unless the launch facts alone, in an encoding
 * without accesses, show that it has one of the values. */
const TvCaseSplit *tv_split_values(TvEncoding *encoding, const TvExpr *quantity, TvTerms values);

const TvHostCase *tv_traced_case(const TvProblem *problem, const TvExpr *condition);

#endif
