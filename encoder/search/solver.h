/* The search's use of Z3: its settings, its models, and the budget that both draw on. */
#ifndef TV_ENCODER_SEARCH_SOLVER_H
#define TV_ENCODER_SEARCH_SOLVER_H

#include "encoder/check/smt.h"

TvSmt *tv_smt_new(TvArena *arena);
void tv_smt_free(TvSmt *smt);

/* Starts Z3 for the next tv_smt_new. */
void tv_smt_prepare(void);
const char *tv_smt_version(void);

/* Once this much more work is done, every check is undecided. Z3 counts it alike on every machine. Our own
 * steps, such as building a term, have a budget in proportion. */
void tv_set_budget(TvSmt *smt, uint64_t work);
bool tv_smt_is_exhausted(const TvSmt *smt);

/* All the work and steps so far, in units of work. */
uint64_t tv_smt_effort(const TvSmt *smt);

/* Sets aside all but 1/parts of the work that is left, until it is given back. */
uint64_t tv_smt_set_aside(TvSmt *smt, uint64_t parts);
void tv_smt_give_back(TvSmt *smt, uint64_t work);

typedef struct {
    TvQuery query;
    Z3_model model; /* the last that was found */
} TvSolver;

TvSolver tv_solver_open(TvLogic *logic, bool is_bits);
void tv_solver_close(TvSolver *solver);

/* The assumptions hold for this check only. */
TvAnswer tv_solver_check(TvSolver *solver, TvTerms assumptions);

/* False where the value is too large to hold. */
bool tv_solver_value(TvSolver *solver, TvTerm term, TvInt *value);

#endif
