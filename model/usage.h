/* What a kernel's text says about its parameters, before any proof. */
#ifndef TV_MODEL_USAGE_H
#define TV_MODEL_USAGE_H

#include "model/ir.h"

/* The value without the `assume` operations around it. */
const TvValue *tv_strip_assumes(const TvValue *value);

/* Whether it is one of the function's slots, unchanged but for `assume`. */
bool tv_is_slot(const TvFunction *function, const TvValue *value, size_t *slot);

/* The operations of the body before the first that may return; every block runs them. */
size_t tv_unconditional_op_count(const TvFunction *function);

/* By value id: whether an access, a print, an assertion or the path to one depends on the value. */
const bool *tv_live_values(TvArena *arena, const TvFunction *function);

#endif
