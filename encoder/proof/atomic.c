#include "encoder/proof/atomic.h"

#include "encoder/kernel/contents.h"
#include "encoder/kernel/loop.h"
#include "encoder/kernel/resolve.h"
#include "encoder/kernel/value.h"
#include "encoder/logic/simplify.h"

enum { MAX_OBSERVATIONS = 24, MAX_LANES = 4 };

static const TvType *target_of(const TvAccess *access) {
    return access->op->roles.target->type;
}

static int width_of(const TvAccess *access) {
    return tv_scalar_bits(target_of(access)->scalar);
}

static bool holds_integers(const TvAccess *access) {
    return tv_scalar_is_integer(target_of(access)->scalar) && width_of(access) >= 8;
}

bool tv_is_integer_atomic(const TvAccess *access) {
    return tv_is_device_wide(access) && access->origin && holds_integers(access);
}

static bool returns_value(const TvAccess *access) {
    return tv_result(access->op, 0)->type->kind == TV_TYPE_TILE;
}

bool tv_acquires(const TvAccess *access) {
    TvOrdering ordering = access->op->attributes.ordering;
    return tv_is_integer_atomic(access) && returns_value(access) &&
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

static TvTerm new_unknown(TvEncoding *encoding, const TvAccess *access, const char *name, TvTerms arguments) {
    TvUnknown *unknown =
        tv_unknown(encoding->logic, TV_ROLE_AUXILIARY, tv_signed_range(width_of(access)), name);
    return tv_application(encoding->logic, unknown, arguments);
}

TvTerm tv_value_found(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    if (!returns_value(access))
        return new_unknown(encoding, access, "found", (TvTerms){0});
    return tv_at(instance, tv_resolve(encoding, tv_found_in_memory(encoding, access->op, access->lane)));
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
    TvTerm unnamed = new_unknown(encoding, access, "initial", TV_TERMS(access->base, access->offset));
    TvTerm contents = tv_contents_at(encoding, access->footprint.element, target_of(access)->scalar, unnamed);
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
    TvTerm changes =
        tv_is_device_wide(write->access) ? tv_not(tv_equal(found, value)) : encoding->logic->truth;
    return left == found && tv_is_device_wide(write->access) ? encoding->logic->falsehood
           : left                                            ? tv_and(changes, tv_equal(left, value))
                                                             : changes;
}

typedef struct {
    TvEncoding *encoding;
    const TvInstance *later, *hint;
    TvAccess *read;
    TvOps loops; /* around the read, outermost first */
    TvObservations found;
} Finder;

static void observe_at(Finder *finder, TvTerms place, TvTerms lane) {
    TvEncoding *encoding = finder->encoding;
    TvInstance instance = tv_instance_at(encoding, finder->read, place, lane);
    TvTerm happened = tv_precedes(encoding, &instance, finder->later);
    happened = tv_and(happened, tv_at(&instance, tv_is_unmasked(encoding, finder->read)));
    if (!tv_is_false(happened) && finder->found.count < MAX_OBSERVATIONS)
        TV_PUSH(encoding->arena, finder->found,
                (TvObservation){instance, happened, tv_value_found(encoding, &instance)});
}

static void observe_lanes(Finder *finder, TvTerms place) {
    const TvType *type = target_of(finder->read);
    for (int64_t position = 0; position < tv_min(tv_type_lanes(type), MAX_LANES); position++) {
        TvTerms lane = {0};
        for (int64_t axis = 0, below = tv_type_lanes(type); axis < type->rank; axis++) {
            below /= type->shape[axis];
            TV_PUSH(finder->encoding->arena, lane,
                    tv_constant(finder->encoding, position / below % type->shape[axis]));
        }
        observe_at(finder, place, lane);
    }
}

static TvTerm at_place(Finder *finder, const TvOp *loop, TvTerms place, TvTerm term) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind_all(&substitution, tv_instance_of(finder->encoding, loop), place);
    return tv_substitute(&substitution, tv_resolve(finder->encoding, term));
}

/* The later instance's own pass, and the one before; the last of a wait loop; for a `for` that is over, its
 * last pass, the passes of the later instance, and the one whose counter is the hint's block. */
static TvTerms likely_passes(Finder *finder, const TvOp *op, TvTerms place) {
    TvArena *arena = finder->encoding->arena;
    const TvLoop *loop = tv_loop(finder->encoding, op);
    TvTerms passes = {0};
    if (tv_is_within(finder->later->access->op, op)) {
        TV_PUSH(arena, passes, finder->later->place.items[place.count]);
        TV_PUSH(arena, passes, tv_plus(passes.items[0], -1));
    } else if (!loop->counter) {
        TV_PUSH(arena, passes, at_place(finder, op, place, loop->last_pass));
    } else {
        TV_PUSH(arena, passes, tv_plus(at_place(finder, op, place, loop->trips), -1));
        for (size_t i = place.count; i < finder->later->place.count; i++)
            TV_PUSH(arena, passes, finder->later->place.items[i]);
        for (size_t i = 0; finder->hint && i < finder->hint->place.count; i++)
            if (!tv_is_number(finder->hint->place.items[i]))
                TV_PUSH(arena, passes,
                        tv_subtract(finder->hint->place.items[i], at_place(finder, op, place, loop->lower)));
    }
    return passes;
}

static void observe_passes(Finder *finder, TvTerms place) {
    size_t depth = place.count - TV_GRID_AXES;
    if (depth == finder->loops.count) {
        observe_lanes(finder, place);
        return;
    }
    TvTerms passes = likely_passes(finder, finder->loops.items[depth], place);
    TV_EACH (pass, passes) {
        TvTerms longer = {place.items, place.count, 0};
        TV_PUSH(finder->encoding->arena, longer, *pass);
        observe_passes(finder, longer);
    }
}

static TvOps loops_around(TvArena *arena, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    TvOps loops = loop ? loops_around(arena, loop) : (TvOps){0};
    if (loop)
        TV_PUSH(arena, loops, loop);
    return loops;
}

TvObservations tv_observations_before(TvEncoding *encoding, const TvInstance *instance,
                                      const TvInstance *hint) {
    Finder finder = {.encoding = encoding, .later = instance, .hint = hint};
    TV_EACH (read, encoding->accesses) {
        if (!tv_is_integer_atomic(*read) || !returns_value(*read))
            continue;
        finder.read = *read;
        finder.loops = loops_around(encoding->arena, (*read)->op);
        observe_passes(&finder, tv_block_of(instance));
    }
    return finder.found;
}

bool tv_instance_beside(TvEncoding *encoding, TvAccess *access, const TvInstance *instance,
                        TvInstance *beside) {
    const TvOp *loop = tv_enclosing_loop(access->op);
    if (loop && !tv_is_within(instance->access->op, loop))
        return false;
    TvTerms lane = {0};
    for (size_t axis = 0; axis < access->lane.count; axis++)
        TV_PUSH(encoding->arena, lane, tv_constant(encoding, 0));
    *beside = tv_instance_at(encoding, access,
                             (TvTerms){instance->place.items, TV_GRID_AXES + access->passes.count, 0}, lane);
    return true;
}

TvAccesses tv_writes_near(TvEncoding *encoding, const TvAccess *access) {
    TvAccesses writes = {0};
    TV_EACH (write, encoding->accesses)
        if (tv_writes(*write) && tv_may_share_allocation(encoding, access, *write))
            TV_PUSH(encoding->arena, writes, *write);
    return writes;
}

TvTerm tv_publishes(TvEncoding *encoding, const TvInstance *write, const TvInstance *published) {
    if (!tv_releases(write->access))
        return encoding->logic->falsehood;
    TvTerm is_part = tv_same_instance(published, write);
    return tv_or(is_part, tv_precedes(encoding, published, write));
}
