#include "runner/gpu/noise.h"

#include <math.h>

#include "model/real.h"
#include "runner/cpu/operations.h"

/* In units of an f32's epsilon, or an f64's. They leave room for a chain of such steps. */
enum { ARITHMETIC_ERROR = 8, FUNCTION_ERROR = 64 };

/* The hardware's tanh keeps 11 bits, and Hopper's tensor cores add 8-bit products with about 14. */
static const double APPROXIMATE_TANH_ERROR = 0x1p-10;
static const double NARROW_PRODUCT_ERROR = 0x1p-12;

typedef struct {
    const TvImage *image;
    TvNoise *values, *allocations;
    bool has_changed;
} Estimator;

static TvNoise larger(TvNoise a, TvNoise b) {
    return (TvNoise){fmax(a.last, b.last), fmax(a.inner, b.inner), fmax(a.sum, b.sum)};
}

static void raise_to(Estimator *estimator, TvNoise *noise, TvNoise least) {
    estimator->has_changed |=
        least.last > noise->last || least.inner > noise->inner || least.sum > noise->sum;
    *noise = larger(*noise, least);
}

static void flow(Estimator *estimator, const TvValue *to, const TvValue *from) {
    raise_to(estimator, &estimator->values[to->id], estimator->values[from->id]);
}

static TvNoise rounded(TvNoise input, TvScalar scalar, int error) {
    const double working = tv_real_epsilon(scalar == TV_F64 ? TV_F64 : TV_F32);
    return (TvNoise){tv_real_epsilon(scalar), fmax(fmax(input.inner, input.last), error * working),
                     input.sum};
}

static TvNoise summed(TvNoise input, TvScalar scalar) {
    TvNoise noise = rounded(input, scalar, ARITHMETIC_ERROR);
    noise.sum = fmax(noise.sum, tv_real_epsilon(scalar));
    return noise;
}

TvNoise tv_noise_of_function(TvScalar scalar) {
    return rounded((TvNoise){0}, scalar, FUNCTION_ERROR);
}

static bool is_in_fold(const TvOp *op) {
    return tv_enclosing_op(op) && tv_is_fold(tv_enclosing_op(op));
}

static TvNoise after_float_op(const TvOp *op, TvNoise input, TvScalar scalar) {
    switch (op->code) {
    case TV_OP_FTOF: return input.last > 0 ? rounded(input, scalar, 0) : input;
    case TV_OP_ADDF:
    case TV_OP_SUBF:
    case TV_OP_MULF:
    case TV_OP_FMA: return is_in_fold(op) ? summed(input, scalar) : rounded(input, scalar, ARITHMETIC_ERROR);
    case TV_OP_MMAF:
    case TV_OP_MMAF_SCALED:
        if (tv_scalar_bits(tv_operand(op, 0)->type->scalar) <= 8)
            input.inner = fmax(input.inner, NARROW_PRODUCT_ERROR);
        return summed(input, scalar);
    case TV_OP_TANH:
        if (op->attributes.rounding == TV_ROUND_APPROX)
            input.inner = fmax(input.inner, APPROXIMATE_TANH_ERROR);
        return rounded(input, scalar, FUNCTION_ERROR);
    case TV_OP_ABSF:
    case TV_OP_NEGF:
    case TV_OP_MINF:
    case TV_OP_MAXF:
    case TV_OP_CEIL:
    case TV_OP_FLOOR:
    case TV_OP_ITOF: return input;
    default: return tv_float_function(op->code) ? rounded(input, scalar, FUNCTION_ERROR) : input;
    }
}

static void visit_access(Estimator *estimator, const TvOp *op) {
    const TvImage *image = estimator->image;
    for (size_t i = 0; i < image->storage->allocations.count; i++) {
        TvNoise *memory = &estimator->allocations[i];
        TV_EACH (accessor, image->allocations[i].accessors) {
            if (*accessor != op)
                continue;
            if (tv_loaded_value(op))
                raise_to(estimator, &estimator->values[tv_loaded_value(op)->id], *memory);
            if (!tv_writes(op))
                continue;
            const TvNoise value = estimator->values[op->roles.value->id];
            const bool adds =
                tv_op_effect(op->code) == TV_EFFECT_UPDATE && op->attributes.mode == TV_RMW_ADDF;
            raise_to(estimator, memory, adds ? summed(value, op->roles.value->type->scalar) : value);
        }
    }
    if (op->roles.padding)
        flow(estimator, tv_loaded_value(op), op->roles.padding);
}

static void visit_exit(Estimator *estimator, const TvOp *op, const TvOp *owner) {
    for (size_t i = 0; i < op->operands.count; i++) {
        if (op->code == TV_OP_CONTINUE)
            flow(estimator, owner->regions.items[0]->arguments.items[tv_first_carried(owner) + i],
                 tv_operand(op, i));
        else
            flow(estimator, tv_result(owner, i), tv_operand(op, i));
    }
}

static void visit_regions(Estimator *estimator, const TvOp *op) {
    const TvValues *arguments = &op->regions.items[0]->arguments;
    for (size_t i = tv_first_carried(op); i < arguments->count; i++) {
        const size_t position = tv_is_fold(op) ? i / 2 : i - tv_first_carried(op);
        flow(estimator, arguments->items[i], tv_operand(op, tv_first_initial(op) + position));
        if (op->code == TV_OP_FOR)
            flow(estimator, tv_result(op, position), arguments->items[i]);
    }
}

/* Integers pass noise on too, since the bits of a float may travel in one. A comparison's answer does not. */
static void visit_pure(Estimator *estimator, const TvOp *op) {
    TvNoise input = {0};
    TV_EACH (operand, op->operands)
        input = larger(input, estimator->values[(*operand)->id]);
    TV_EACH (result, op->results) {
        const TvType *type = (*result)->type;
        if (type->kind == TV_TYPE_TILE && !type->is_pointer && type->scalar != TV_I1)
            raise_to(estimator, &estimator->values[(*result)->id],
                     tv_scalar_is_integer(type->scalar) ? input : after_float_op(op, input, type->scalar));
    }
}

const TvNoise *tv_estimate_noise(TvArena *arena, const TvImage *image) {
    const TvFunction *entry = image->storage->problem->entry;
    Estimator estimator = {image, TV_NEW_ARRAY(arena, TvNoise, entry->value_count),
                           TV_NEW_ARRAY(arena, TvNoise, image->storage->allocations.count), true};
    while (estimator.has_changed) {
        estimator.has_changed = false;
        TV_EACH (op, entry->ops) {
            if (tv_op_is_access(*op))
                visit_access(&estimator, *op);
            else if (tv_exited_op(*op))
                visit_exit(&estimator, *op, tv_exited_op(*op));
            else if ((*op)->regions.count > 0)
                visit_regions(&estimator, *op);
            else
                visit_pure(&estimator, *op);
        }
    }
    return estimator.allocations;
}
