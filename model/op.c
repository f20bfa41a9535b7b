#include "model/op.h"

const TvOp *tv_exited_op(const TvOp *op) {
    if (op->code != TV_OP_YIELD && op->code != TV_OP_CONTINUE && op->code != TV_OP_BREAK)
        return NULL;
    const TvOp *owner = tv_enclosing_op(op);
    while (op->code != TV_OP_YIELD && !tv_is_loop(owner))
        owner = tv_enclosing_op(owner);
    return owner;
}
