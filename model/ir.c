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
