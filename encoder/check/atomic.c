#include "encoder/check/atomic.h"

#include "encoder/check/contents.h"
#include "encoder/check/resolve.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/value.h"

static TvScalar scalar_of(const TvAccess *access) {
    return access->op->roles.target->type->scalar;
}

static int width_of(const TvAccess *access) {
    return tv_scalar_bits(scalar_of(access));
}

static bool holds_integers(const TvAccess *access) {
    return tv_scalar_is_integer(scalar_of(access)) && width_of(access) >= 8;
}

bool tv_is_integer_atomic(const TvAccess *access) {
    return tv_is_device_wide(access) && access->origin && holds_integers(access);
}

bool tv_returns_value(const TvAccess *access) {
    return tv_result(access->op, 0)->type->kind == TV_TYPE_TILE;
}

bool tv_acquires(const TvAccess *access) {
    TvOrdering ordering = access->op->attributes.ordering;
    return tv_is_integer_atomic(access) && tv_returns_value(access) &&
           (ordering == TV_ACQUIRE || ordering == TV_ACQ_REL);
}

bool tv_releases(const TvAccess *access) {
    TvOrdering ordering = access->op->attributes.ordering;
    return tv_is_integer_atomic(access) && (ordering == TV_RELEASE || ordering == TV_ACQ_REL);
}

bool tv_is_atomic_add(const TvAccess *access) {
    return tv_is_integer_atomic(access) && tv_op_effect(access->op->code) == TV_EFFECT_UPDATE &&
           access->op->code != TV_OP_ATOMIC_CAS_TKO && access->op->attributes.mode == TV_RMW_ADD;
}

/* The name and the number say what the function means, so all who ask for it may share it. */
static TvTerm value_named(TvEncoding *encoding, const char *name, size_t number, int width, TvTerms at) {
    const char *key = tv_format(encoding->arena, "%s@%zu", name, number);
    const TvSymbol *function = tv_symbol(encoding->logic, TV_ROLE_AUXILIARY, tv_signed_range(width), key);
    return tv_application(encoding->logic, function, at);
}

TvTerm tv_value_found(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    if (tv_returns_value(access))
        return tv_at(instance, tv_resolve(encoding, tv_found_in_memory(encoding, access->op, access->lane)));
    TvTerms at = {instance->place.items, instance->place.count, 0};
    tv_terms_append(encoding->arena, &at, instance->lane);
    return value_named(encoding, "found", access->op->index, width_of(access), at);
}

static TvTerm value_at(TvEncoding *encoding, const TvInstance *instance, const TvValue *value) {
    TvTerm integer = tv_resolve(encoding, tv_integer_of(encoding, value, instance->access->lane, false));
    return tv_at(instance, tv_simplify(instance->access->context, integer));
}

TvTerm tv_operand_value(TvEncoding *encoding, const TvInstance *instance) {
    return value_at(encoding, instance, instance->access->op->roles.value);
}

TvTerm tv_initial_value_at(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    const int width = width_of(access);
    TvTerm unnamed = value_named(encoding, "initial", width, width, TV_TERMS(access->base, access->offset));
    TvTerm contents = tv_contents_at(encoding, access->footprint.element, scalar_of(access), unnamed);
    return tv_at(instance, tv_simplify(access->context, contents));
}

static TvTerm updated(TvEncoding *encoding, const TvInstance *write, TvTerm found) {
    const TvOp *op = write->access->op;
    TvTerm operand = tv_operand_value(encoding, write);
    int width = width_of(write->access);
    if (op->code == TV_OP_ATOMIC_CAS_TKO)
        return tv_choose(tv_equal(found, value_at(encoding, write, op->roles.expected)), operand, found);
    TvTerm sum = tv_add(found, operand);
    switch (op->attributes.mode) {
    case TV_RMW_XCHG: return operand;
    case TV_RMW_ADD: return tv_wrap(sum, width);
    case TV_RMW_MAX: return tv_maximum(found, operand);
    case TV_RMW_MIN: return tv_minimum(found, operand);
    case TV_RMW_AND:
        return tv_is_value(operand, -1) ? found : tv_wrap(tv_bit_and(found, operand, width), width);
    case TV_RMW_OR: return tv_wrap(tv_subtract(sum, tv_bit_and(found, operand, width)), width);
    case TV_RMW_XOR: return tv_wrap(tv_subtract(sum, tv_times(tv_bit_and(found, operand, width), 2)), width);
    default: return NULL;
    }
}

TvTerm tv_value_left(TvEncoding *encoding, const TvInstance *write) {
    if (!holds_integers(write->access))
        return NULL;
    if (tv_op_effect(write->access->op->code) == TV_EFFECT_WRITE)
        return tv_operand_value(encoding, write);
    return updated(encoding, write, tv_value_found(encoding, write));
}

TvTerm tv_may_produce(TvEncoding *encoding, const TvInstance *write, TvTerm value) {
    if (!holds_integers(write->access))
        return encoding->logic->truth;
    if (tv_op_effect(write->access->op->code) == TV_EFFECT_WRITE)
        return tv_equal(tv_operand_value(encoding, write), value);
    TvTerm found = tv_value_found(encoding, write), left = updated(encoding, write, found);
    TvTerm leaves = left ? tv_equal(left, value) : encoding->logic->truth;
    return tv_is_device_wide(write->access) ? tv_and(leaves, tv_not(tv_equal(found, value))) : leaves;
}

bool tv_instance_beside(TvEncoding *encoding, TvAccess *access, const TvInstance *instance,
                        TvInstance *beside) {
    const TvOp *loop = tv_enclosing_loop(access->op);
    if (loop && !tv_is_within(instance->access->op, loop))
        return false;
    TvTerms lane = {0};
    for (size_t axis = 0; axis < access->lane.count; axis++)
        TV_PUSH(encoding->arena, lane, tv_constant(encoding, 0));
    *beside = tv_instance_at(
        encoding, access, (TvTerms){instance->place.items, TV_GRID_AXES + access->iterations.count, 0}, lane);
    return true;
}

TvAccesses tv_writes_near(TvEncoding *encoding, TvAccess *access) {
    TvAccesses writes = {0};
    TV_EACH (write, encoding->accesses)
        if (tv_writes(*write) && tv_may_share_allocation(encoding, access, *write))
            TV_PUSH(encoding->arena, writes, *write);
    return writes;
}

TvTerm tv_may_touch(TvEncoding *encoding, const TvInstance *write, const TvInstance *place) {
    return tv_and(tv_may_run(write), tv_overlap_of(encoding, place, write));
}

TvTerm tv_lane_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvTerm precedes = tv_precedes(encoding, earlier, later);
    return tv_and(precedes, tv_at(earlier, tv_is_unmasked(encoding, earlier->access)));
}

TvTerm tv_publishes(TvEncoding *encoding, const TvInstance *write, const TvInstance *published) {
    if (!tv_releases(write->access))
        return encoding->logic->falsehood;
    return tv_or(tv_same_instance(published, write), tv_precedes(encoding, published, write));
}
