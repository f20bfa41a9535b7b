#include "encoder/check/atomic.h"

#include "base/error.h"
#include "encoder/check/resolve.h"
#include "model/library.h"

/* The width of the integers that it accesses; 0 for floats, single bits and multicast memory, whose values
 * are not modelled. */
static int width_of(const TvAccess *access) {
    const TvScalar scalar = access->op->roles.target->type->scalar;
    return tv_scalar_is_integer(scalar) && tv_scalar_bits(scalar) >= 8 && !tv_is_multicast(access->op)
               ? tv_scalar_bits(scalar)
               : 0;
}

bool tv_is_integer_atomic(const TvAccess *access) {
    return tv_is_device_wide(access) && access->origin && width_of(access);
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

bool tv_is_atomic_update(const TvAccess *access, TvAtomicMode mode) {
    return tv_is_integer_atomic(access) && tv_op_effect(access->op->code) == TV_EFFECT_UPDATE &&
           access->op->code != TV_OP_ATOMIC_CAS_TKO && access->op->attributes.mode == mode;
}

/* The key says what the function means, so all who ask for it may share it. */
static TvTerm value_named(TvEncoding *encoding, const char *key, const TvAccess *access, TvTerms at) {
    const int width = width_of(access);
    TV_REQUIRE(width > 0);
    const TvRange range = tv_signed_range(width);
    return tv_application(encoding->logic, tv_symbol(encoding->logic, TV_ROLE_AUXILIARY, range, key), at);
}

TvTerm tv_value_found(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    if (tv_returns_value(access))
        return tv_at(instance, tv_resolve(encoding, tv_found_in_memory(encoding, access->op, access->lane)));
    TvTerms at = {instance->place.items, instance->place.count, 0};
    tv_terms_append(encoding->arena, &at, instance->lane);
    return value_named(encoding, tv_format(encoding->arena, "found@%zu", access->op->index), access, at);
}

static TvTerm value_at(TvEncoding *encoding, const TvInstance *instance, const TvValue *value) {
    TvTerm integer = tv_resolve(encoding, tv_integer_of(encoding, value, instance->access->lane, false));
    return tv_at(instance, tv_simplify(instance->access->context, integer));
}

TvTerm tv_operand_value(TvEncoding *encoding, const TvInstance *write) {
    return value_at(encoding, write, write->access->op->roles.value);
}

TvTerm tv_expected_value(TvEncoding *encoding, const TvInstance *swap) {
    return value_at(encoding, swap, swap->access->op->roles.expected);
}

TvTerm tv_initial_value_at(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    const char *key = tv_format(encoding->arena, "initial@i%d", width_of(access));
    TvTerm value = value_named(encoding, key, access, TV_TERMS(access->base, access->offset));
    value =
        tv_contents_at(encoding, access->footprint.element, access->op->roles.target->type->scalar, value);
    return tv_at(instance, tv_simplify(access->context, value));
}

TvTerm tv_value_left(TvEncoding *encoding, const TvInstance *write) {
    const TvOp *op = write->access->op;
    const int width = width_of(write->access);
    TvTerm operand = width && tv_writes(write->access) ? tv_operand_value(encoding, write) : NULL;
    if (!operand || tv_op_effect(op->code) == TV_EFFECT_WRITE)
        return operand;
    TvTerm found = tv_value_found(encoding, write);
    if (op->code == TV_OP_ATOMIC_CAS_TKO)
        return tv_choose(tv_equal(found, tv_expected_value(encoding, write)), operand, found);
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

TvTerm tv_may_produce(TvEncoding *encoding, const TvInstance *write, TvTerm value) {
    const TvAccess *access = write->access;
    TvTerm left = tv_value_left(encoding, write), may = left ? tv_equal(left, value) : encoding->logic->truth;
    if (!width_of(access) || !tv_is_device_wide(access) || tv_op_effect(access->op->code) != TV_EFFECT_UPDATE)
        return may;
    return tv_and(may, tv_not(tv_equal(tv_value_found(encoding, write), value)));
}

bool tv_instance_beside(TvEncoding *encoding, TvAccess *access, const TvInstance *other, TvInstance *beside) {
    const TvOp *loop = tv_enclosing_loop(access->op);
    if (loop && !tv_is_within(other->access->op, loop))
        return false;
    TvTerms place = {other->place.items, TV_GRID_AXES + access->iterations.count, 0}, lane = {0};
    while (lane.count < access->lane.count)
        TV_PUSH(encoding->arena, lane, tv_constant(encoding, 0));
    *beside = tv_instance_at(encoding, access, place, lane);
    return true;
}

TvAccesses tv_writes_near(TvEncoding *encoding, TvAccess *access) {
    TvAccesses writes = {0};
    TV_EACH (write, encoding->accesses)
        if (tv_writes(*write) && tv_may_share_allocation(encoding, access, *write))
            TV_PUSH(encoding->arena, writes, *write);
    return writes;
}

TvTerm tv_publishes(TvEncoding *encoding, const TvInstance *write, const TvInstance *published) {
    if (!tv_releases(write->access))
        return encoding->logic->falsehood;
    return tv_or(tv_same_instance(published, write), tv_precedes(encoding, published, write));
}
