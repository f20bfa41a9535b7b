/* What a kernel's text says about its parameters, before any proof. */
#ifndef TV_MODEL_USAGE_H
#define TV_MODEL_USAGE_H

#include "model/problem.h"

/* The value without the `assume` operations around it. */
const TvValue *tv_strip_assumes(const TvValue *value);

/* Whether it is one of the function's slots, unchanged but for `assume`. */
bool tv_is_slot(const TvFunction *function, const TvValue *value, size_t *slot);

/* The operations of the body before the first that may return; every block runs them. */
size_t tv_unconditional_op_count(const TvFunction *function);

/* By value id: whether an access, a print, an assertion or the path to one depends on the value. */
const bool *tv_live_values(TvArena *arena, const TvFunction *function);

/* By value id: whether it decides where, or whether, one of these accesses touches memory. Of any other
 * operation, all operands count. */
const bool *tv_address_values(TvArena *arena, const TvFunction *function, TvOps accesses);

/* Slots, counted from 1 so that 0 is none. */
typedef struct {
    size_t base;  /* a pointer or view made from this one */
    size_t table; /* an address, pointer or view made from what was loaded through this one */
} TvRoot;

/* By value id. A guess, not fit for a proof: where paths join, one of them is followed. */
const TvRoot *tv_guess_roots(TvArena *arena, const TvFunction *function);

/* The parameter that an access goes through, if that can be told. */
bool tv_find_owner(const TvProblem *problem, const TvRoot *roots, const TvOp *access, size_t *param);

#endif
