/* Library calls and multicast accesses in an entry that is bound to a contract; see docs/libraries.md. */
#ifndef TV_MODEL_LIBRARY_H
#define TV_MODEL_LIBRARY_H

#include <string.h>

#include "model/ir.h"

/* A call has become `opaque` operations, whose text is the function's name, and the accesses that `calls`
 * states. Where nothing is stated of its pointers, a call with no results stays beside them. */
static inline bool tv_stands_for_call(const TvOp *op) {
    return op->code == TV_OP_OPAQUE && op->spelling && !strcmp(op->spelling, tv_op_name(TV_OP_CALL));
}

static inline bool tv_is_multicast(const TvOp *access) {
    return access->roles.target->type->pointer_attribute == TV_POINTER_MULTICAST;
}

/* It updates memory through a view, and gives nothing back. */
static inline bool tv_is_view_reduction(const TvOp *op) {
    return op->code == TV_OP_ATOMIC_RED_VIEW_TKO || op->code == TV_OP_MULTIMEM_REDUCE_VIEW_TKO;
}

#endif
