#include "model/globals.h"

#include <string.h>

const TvGlobal *tv_find_used_global(const TvFunction *entry, const char *name) {
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_GET_GLOBAL && strcmp((*op)->attributes.global->name, name) == 0)
            return (*op)->attributes.global;
    return NULL;
}

bool tv_find_zeroing_clause(const TvProblem *problem, const char *name, size_t *clause) {
    for (*clause = 0; *clause < problem->requires.count; ++*clause) {
        const TvExpr *expr = problem->requires.items[*clause].expr;
        if (expr->global && strcmp(expr->global, name) == 0)
            return true;
    }
    return false;
}
