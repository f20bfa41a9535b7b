#include "encoder/check/access.h"

#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "model/overlap.h"

enum { MAX_CHOICES = 6 };

static TvContext *context_of(TvEncoding *encoding, const TvAccess *access) {
    TvContext *context = tv_context_at(encoding, access->op);
    if (encoding->options.uses_annotations)
        context = tv_after_lane_annotations(encoding, context, access->op);
    return tv_assuming(tv_assuming(context, access->condition), access->footprint.mask);
}

/* Cases must part each instance in the same way on every side, so no other variable may decide them. */
static void add_cases(TvEncoding *encoding, TvAccess access, int choices) {
    access.footprint.element.address = tv_reduce(access.footprint.element.address, 64);
    TvTerm choice = choices < MAX_CHOICES ? tv_choice_of_origin(access.footprint.element.address) : NULL;
    if (!choice || !tv_has_only_own_variables(encoding, access.op, choice->arguments[0])) {
        access.origin = tv_origin_of(access.footprint.element.address);
        access.number = encoding->accesses.count;
        /* A constant's contents are taken from the dump, so no launch may change them. */
        if (tv_writes(&access) && tv_is_constant_global(access.origin))
            encoding->unsupported = access.op;
        TV_PUSH(encoding->arena, encoding->accesses,
                tv_duplicate(encoding->arena, &access, 1, sizeof access));
        return;
    }
    for (size_t branch = 1; branch <= 2; branch++) {
        TvTerm condition = branch == 1 ? choice->arguments[0] : tv_not(choice->arguments[0]);
        if (branch == 2 && choice->is_expected) {
            TvContext *context = context_of(encoding, &access);
            if (tv_entails(context, tv_simplify(context, choice->arguments[0])))
                continue;
        }
        TvSubstitution substitution = tv_taking_branch(choice, branch);
        TvAccess taken = access;
        taken.condition = tv_and(access.condition, condition);
        taken.footprint.element = tv_map_element(access.footprint.element, tv_substituter, &substitution);
        taken.footprint.mask = tv_substitute(&substitution, access.footprint.mask);
        add_cases(encoding, taken, choices + 1);
    }
}

/* Default 7 of docs/assumptions.md. */
static void add_stray_cases(TvEncoding *encoding, TvAccess access) {
    if (tv_is_true(access.footprint.is_regular))
        return;
    TvContext *context = tv_context_at(encoding, access.op);
    TvTerm is_regular = tv_resolve(encoding, access.footprint.is_regular);
    if (tv_proves(context, TV_HINT_REGULAR_INDEX, is_regular, access.op))
        return;
    access.is_stray = true;
    access.condition = tv_not(tv_simplify_quickly(context, is_regular));
    access.footprint =
        tv_map_footprint(tv_stray_footprint(encoding, access.op, access.lane), tv_resolver, encoding);
    add_cases(encoding, access, 0);
}

static bool comes_from_tensor_view(const TvValue *view) {
    const TvOp *op = view->op;
    if (!op || op->code == TV_OP_MAKE_TENSOR_VIEW)
        return op != NULL;
    return op->operands.count == 1 && !op->regions.count &&
           (op->code == TV_OP_ASSUME || tv_operand(op, 0)->type->kind == TV_TYPE_TENSOR_VIEW) &&
           comes_from_tensor_view(tv_operand(op, 0));
}

/* docs/assumptions.md, "Never proved". */
const char *tv_obstacle_in(const TvOp *op) {
    if (tv_op_effect(op->code) == TV_EFFECT_UNKNOWN)
        return "its effects are not in the dump";
    TV_EACH (operand, op->operands)
        if ((*operand)->type->kind != TV_TYPE_TILE && (*operand)->type->kind != TV_TYPE_TOKEN &&
            !comes_from_tensor_view(*operand))
            return "its view is not made straight from a tensor view";
    return NULL;
}

void tv_find_accesses(TvEncoding *encoding) {
    TV_EACH (op, encoding->problem->entry->ops)
        if (tv_obstacle_in(*op)) {
            encoding->unsupported = *op;
            if ((*op)->code != TV_OP_CALL) /* the accesses beside a call are still searched for a race */
                return;
        }
    TV_EACH (op, encoding->problem->entry->ops) {
        if (!tv_op_is_access(*op))
            continue;
        TvAccess access = {.op = *op,
                           .iterations = tv_iterations_around(encoding, *op),
                           .condition = encoding->logic->truth};
        access.lane = tv_any_lane(encoding, (*op)->roles.target->type);
        access.footprint = tv_map_footprint(tv_footprint(encoding, *op, access.lane), tv_resolver, encoding);
        add_cases(encoding, access, 0);
        add_stray_cases(encoding, access);
    }
    encoding->has_accesses = true;
}

TvArrays tv_arrays_at(TvEncoding *encoding, TvTerm origin) {
    const TvOrigin *allocation = tv_allocation_of(origin);
    const TvParameter *parameter = allocation->is_parameter ? &encoding->parameters[allocation->param] : NULL;
    TvArrays arrays = {0};
    if (parameter && !allocation->is_item)
        arrays = (TvArrays){parameter->arrays.items, parameter->arrays.count, 0};
    else if (parameter && parameter->length)
        TV_PUSH(encoding->arena, arrays, tv_array_in_list(parameter, origin->arguments[0]));
    return arrays;
}

static TvTerm simplifier(void *context, TvTerm term) {
    return tv_simplify(context, term);
}

/* Of several arrays, the first that the access is proved to stay inside, or else the first that fits. */
static void find_array(TvEncoding *encoding, TvAccess *access, const TvElement *element) {
    const TvArrays arrays = tv_arrays_at(encoding, access->base);
    TV_EACH (array, arrays) {
        TvTerms at = {0};
        if (tv_is_true(access->is_inside) ||
            !tv_is_true(
                tv_coordinates_in(encoding, (TvPlaceInArray){array, element, access->base, false}, &at)))
            continue;
        TvTerm is_inside = tv_simplify(access->context, tv_is_inside(array, at, encoding->logic));
        const bool is_proved = tv_entails(access->context, is_inside);
        if (!access->array || is_proved) {
            access->array = array;
            access->coordinates = at;
            access->is_inside = is_proved ? encoding->logic->truth : is_inside;
        }
    }
}

/* Such an access is judged by its coordinates, so its offset is not worth the solver's time. */
static bool is_strided_read(const TvAccess *access) {
    return access->array && !access->array->contiguity && !tv_writes(access);
}

/* An element of a real array is nearer to its base than any address can wrap. */
void tv_locate(TvEncoding *encoding, TvAccess *access) {
    if (access->context)
        return;
    access->context = context_of(encoding, access);
    access->is_inside = encoding->logic->falsehood;
    access->base = access->origin ? tv_map_arguments(access->origin, simplifier, access->context)
                                  : tv_constant(encoding, 0);
    TvElement element = access->footprint.element;
    element.address = tv_subtract(element.address, access->origin ? access->origin : access->base);
    element = tv_map_element(element, simplifier, access->context);
    element.address = tv_add(element.address, access->base);
    if (access->origin)
        find_array(encoding, access, &element);
    access->offset = tv_bit_offset(&element, access->base);
    if (!tv_is_true(access->is_inside))
        access->offset = (is_strided_read(access) ? tv_simplify_quickly : tv_simplify)(
            access->context, tv_wrap(access->offset, TV_ADDRESS_BITS));
}

static TvTerm ends_within(const TvAccess *access, TvTerm elements, int element_bits) {
    TvTerm end = tv_plus(access->offset, access->footprint.element.bits);
    return tv_and(tv_not_negative(access->offset), tv_at_most(end, tv_times(elements, element_bits)));
}

/* A launch may give a pointer sizes and strides. The offset is taken apart, coarsest stride first. */
static TvTerm avoids_gaps(TvEncoding *encoding, const TvAccess *access) {
    const TvOrigin *origin = tv_allocation_of(access->origin);
    const TvLaunch *launch = encoding->options.only_launch;
    TvArgument given = launch && origin->is_parameter && !origin->is_item ? launch->arguments[origin->param]
                                                                          : (TvArgument){0};
    TvTerm avoids = encoding->logic->truth, rest = access->offset;
    if (tv_element_span(&given) == tv_element_count(&given) && tv_self_overlap(&given) == TV_APART)
        return avoids;
    for (int step = 0; step < given.rank; step++) {
        int axis = 0;
        for (int other = 0; other < given.rank; other++)
            axis = given.stride[other] > given.stride[axis] ? other : axis;
        if (given.shape[axis] > 1 && given.stride[axis] > 0) {
            TvTerm stride = tv_constant(encoding, (TvInt)given.stride[axis] * origin->element_bits);
            avoids =
                tv_and(avoids, tv_less(tv_divide(rest, stride), tv_constant(encoding, given.shape[axis])));
            rest = tv_modulo(rest, stride);
        }
        given.stride[axis] = -1;
    }
    return tv_and(avoids,
                  tv_in_range(rest, (TvRange){0, origin->element_bits - access->footprint.element.bits}));
}

/* A view of a bare pointer says nothing of what lies beyond it. In an array with no gaps, the offset alone
 * decides. */
static TvTerm inside_formula(TvEncoding *encoding, const TvAccess *access) {
    const TvOrigin *origin = tv_allocation_of(access->origin);
    TvContext *context = access->context;
    TvTerm elements = tv_elements_at(encoding, access->base);
    if (elements)
        return tv_simplify(context, tv_and(ends_within(access, elements, origin->element_bits),
                                           avoids_gaps(encoding, access)));
    if (tv_is_true(access->is_inside))
        return access->is_inside;
    TvArrays arrays = tv_arrays_at(encoding, access->base);
    const TvArray *array = arrays.count ? arrays.items : NULL;
    if (!array || encoding->problem->params.items[origin->param].kind == TV_PARAM_POINTER)
        return NULL;
    TvTerm count = tv_size_from(array, 0, encoding->logic),
           is_inside = tv_simplify(context, access->is_inside);
    if (!count)
        return is_inside;
    TvTerm is_dense = tv_simplify_quickly(context, tv_is_row_major(array, false, encoding->logic));
    TvTerm is_within = tv_and(is_dense, ends_within(access, count, array->element_bits));
    return tv_or(is_inside,
                 (is_strided_read(access) && !tv_is_true(is_dense) ? tv_simplify_quickly
                                                                   : tv_simplify)(context, is_within));
}

TvTerm tv_stays_inside(TvEncoding *encoding, TvAccess *access) {
    tv_locate(encoding, access);
    if (access->stays_inside || !access->origin)
        return access->stays_inside;
    TvTerm inside = inside_formula(encoding, access);
    if (inside)
        access->stays_inside =
            tv_proves(access->context, TV_HINT_INSIDE, inside, NULL) ? encoding->logic->truth : inside;
    return access->stays_inside;
}

TvTerm tv_is_unmasked(TvEncoding *encoding, const TvAccess *access) {
    return tv_simplify(tv_context_at(encoding, access->op),
                       tv_and(access->condition, access->footprint.mask));
}
