#include "model/ir.h"

static const struct {
    const char *name;
    TvEffect effect;
} OPS[TV_OP_COUNT] = {
#define TV_OP(name, mnemonic, number, effect, ...) {mnemonic, TV_EFFECT_##effect},
#include "model/ops.def"
#undef TV_OP
};

const char *tv_op_name(TvOpcode code) {
    return OPS[code].name;
}

TvEffect tv_op_effect(TvOpcode code) {
    return OPS[code].effect;
}

const TvOp *tv_enclosing_loop(const TvOp *op) {
    do
        op = tv_enclosing_op(op);
    while (op && !tv_is_loop(op));
    return op;
}

bool tv_is_within(const TvOp *op, const TvOp *outer) {
    do
        op = tv_enclosing_op(op);
    while (op && op != outer);
    return op != NULL;
}

bool tv_is_in_reduction(const TvOp *op) {
    while (op && op->code != TV_OP_REDUCE && op->code != TV_OP_SCAN)
        op = tv_enclosing_op(op);
    return op != NULL;
}

bool tv_dominates(const TvOp *earlier, const TvOp *op) {
    while (op && op->parent != earlier->parent)
        op = tv_enclosing_op(op);
    return op && earlier->index < op->index;
}
