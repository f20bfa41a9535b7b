/* What a contract says of the globals that a kernel may write. No launch gives their contents, so every
 * witness meets such a clause, and the interpreter makes it true. */
#ifndef TV_MODEL_GLOBALS_H
#define TV_MODEL_GLOBALS_H

#include "model/problem.h"

/* One that the entry takes the address of, or NULL. */
const TvGlobal *tv_find_used_global(const TvFunction *entry, const char *name);

/* Finds the position of `zeroed(globals.NAME)` in `requires`. */
bool tv_find_zeroing_clause(const TvProblem *problem, const char *name, size_t *clause);

static inline bool tv_has_zeroed_global(const TvProblem *problem) {
    TV_EACH (clause, problem->requires)
        if (clause->expr->global)
            return true;
    return false;
}

#endif
