/* The door to Z3. It sees linear integer arithmetic with uninterpreted functions: a product or any other
 * atom is just a name there, and whoever asserts a formula must assert what its atoms mean. */
#ifndef TV_ENCODER_CHECK_SMT_H
#define TV_ENCODER_CHECK_SMT_H

#include "encoder/semantics/term.h"

typedef enum { TV_UNSATISFIABLE, TV_SATISFIABLE, TV_UNDECIDED } TvAnswer;

/* One for each kernel, so that its answers do not depend on the kernels before it. Z3 starts on first use. */
TvSmt *tv_smt_new(TvArena *arena);
void tv_smt_free(TvSmt *smt);

/* Starts Z3 for the next tv_smt_new. */
void tv_smt_prepare(void);
const char *tv_smt_version(void);

/* Once this much more work is done, every check is undecided. Z3 counts it alike on every machine. */
void tv_set_budget(TvSmt *smt, uint64_t work);

/* Sets aside all but 1/parts of the work that is left, until it is given back. */
uint64_t tv_smt_set_aside(TvSmt *smt, uint64_t parts);
void tv_smt_give_back(TvSmt *smt, uint64_t work);

/* Our own steps, such as building a term, have an budget in proportion. */
uint64_t *tv_smt_steps(TvSmt *smt);
bool tv_smt_is_exhausted(const TvSmt *smt);

typedef struct TvQuery TvQuery;

TvQuery *tv_query_open(TvLogic *logic);
void tv_query_close(TvQuery *query);
void tv_query_assert(TvQuery *query, TvTerm formula);

/* The assumptions hold for this check only. */
TvAnswer tv_query_check(TvQuery *query, TvTerms assumptions);

/* In the last model found. False where the value is too large to hold. */
bool tv_query_value(TvQuery *query, TvTerm term, TvInt *value);

#endif
