/* Small questions about one operation. */
#ifndef TV_MODEL_OP_H
#define TV_MODEL_OP_H

#include "model/ir.h"

/* The operation to which a yield, continue or break gives its operands; NULL for any other. */
const TvOp *tv_exited_op(const TvOp *op);

static inline bool tv_is_fold(const TvOp *op) {
    return op->code == TV_OP_REDUCE || op->code == TV_OP_SCAN;
}

/* A `for` has its bounds and step before the initial values, and its counter before the carried ones. */
static inline size_t tv_first_initial(const TvOp *loop) {
    return loop->code == TV_OP_FOR ? 3 : 0;
}

static inline size_t tv_first_carried(const TvOp *loop) {
    return loop->code == TV_OP_FOR ? 1 : 0;
}

static inline bool tv_acquires(const TvOp *op) {
    return op->attributes.ordering == TV_ACQUIRE || op->attributes.ordering == TV_ACQ_REL;
}

static inline bool tv_releases(const TvOp *op) {
    return op->attributes.ordering == TV_RELEASE || op->attributes.ordering == TV_ACQ_REL;
}

static inline bool tv_is_weak(const TvOp *op) {
    return op->attributes.ordering == TV_WEAK;
}

static inline bool tv_writes(const TvOp *op) {
    return tv_op_effect(op->code) != TV_EFFECT_READ;
}

/* The tile that an access gives back, or NULL. */
static inline const TvValue *tv_loaded_value(const TvOp *op) {
    return op->results.count > 1 ? tv_result(op, 0) : NULL;
}

#endif
