#include "encoder/search/coordinates.h"

/* An axis, and a stride that moves along it. */
typedef struct {
    size_t axis;
    TvTerm stride;
} AxisStep;

typedef TV_LIST(AxisStep) Steps;

static void add_step(Steps *steps, size_t axis, TvTerm stride) {
    if (stride && (tv_is_number(stride) ? stride->constant > 0
                                        : tv_monomial_count(stride) == 1 && stride->constant == 0))
        TV_PUSH(stride->logic->arena, *steps, (AxisStep){axis, stride});
}

/* Inside a contiguous array, the product of the later sizes does as well as the stride. */
static Steps steps_of(const TvArray *array, TvLogic *logic) {
    Steps steps = {0};
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        if (tv_is_value(array->shape.items[axis], 1))
            continue;
        add_step(&steps, axis, array->stride.items[axis]);
        if (array->contiguity)
            add_step(&steps, axis, tv_size_from(array, axis + 1, logic));
    }
    return steps;
}

/* The array's axis with the stride of a view's axis, the one in the same place if possible; or the rank. */
static size_t matching_axis(const TvArray *array, const TvElement *element, size_t view_axis) {
    size_t rank = array->shape.count, found = rank;
    for (size_t axis = 0; axis < rank; axis++)
        if (array->stride.items[axis] == element->strides.items[view_axis] &&
            !tv_is_value(array->shape.items[axis], 1) && (found == rank || axis == view_axis))
            found = axis;
    return found;
}

static bool is_coarser(TvTerm stride, TvTerm other) {
    if (tv_is_number(stride) || tv_is_number(other))
        return tv_is_number(other) && (!tv_is_number(stride) || stride->constant > other->constant);
    return tv_degree(tv_monomial(stride, 0)) > tv_degree(tv_monomial(other, 0));
}

static TvTerm steps_in(TvTerm offset, TvTerm stride) {
    if (!tv_is_number(stride))
        return tv_split(offset, tv_coefficient(stride, 0), tv_monomial(stride, 0)).quotient;
    return tv_split_by_number(tv_plus(offset, -(offset->constant % stride->constant)), stride->constant)
        .quotient;
}

/* Takes the offset apart, coarsest stride first, and returns what is left. */
static TvTerm distribute(const TvArray *array, TvTerm offset, TvTerms found) {
    Steps steps = steps_of(array, offset->logic);
    while (steps.count && !tv_is_value(offset, 0)) {
        AxisStep *next = steps.items;
        TV_EACH (step, steps)
            next = is_coarser(step->stride, next->stride) ? step : next;
        TvTerm count = steps_in(offset, next->stride), *axis = &found.items[2 * next->axis];
        if (!tv_is_value(count, 0) && (tv_is_value(axis[0], 0) || axis[1] == next->stride)) {
            axis[0] = tv_add(axis[0], count);
            axis[1] = next->stride;
            offset = tv_subtract(offset, tv_multiply(count, next->stride));
        }
        *next = steps.items[--steps.count];
    }
    return offset;
}

/* The address as it would be if its flat 32-bit offsets did not wrap, so that their strides show. */
static TvTerm without_wraps(TvTerm address) {
    TvTerm plain = address;
    for (size_t i = 0; i < tv_monomial_count(address); i++) {
        TvTerm part = tv_monomial(address, i);
        if (part->kind == TV_TERM_WRAP)
            plain =
                tv_add(plain, tv_times(tv_subtract(part->arguments[0], part), tv_coefficient(address, i)));
    }
    return plain;
}

TvTerms tv_find_coordinates(const TvPlaceInArray *place) {
    const TvArray *array = place->array;
    const TvElement *element = place->element;
    TvLogic *logic = place->origin->logic;
    const bool is_flat =
        array->stride.count == 1 && (tv_is_value(array->stride.items[0], 1) || array->contiguity);
    TvTerm address = place->may_wrap && !is_flat ? without_wraps(element->address) : element->address;
    TvSplit base = tv_split_by_number(tv_times(tv_subtract(address, place->origin), 8), element->bits);
    TvTerms found = tv_terms_with_room(logic->arena, 2 * array->stride.count);
    TV_EACH (stride, array->stride)
        tv_terms_append(logic->arena, &found, TV_TERMS(tv_number(logic, 0), *stride));
    TvTerm offset = base.quotient;
    for (size_t view_axis = 0; view_axis < element->coordinates.count; view_axis++) {
        size_t axis = matching_axis(array, element, view_axis);
        TvTerm coordinate = element->coordinates.items[view_axis];
        if (axis < array->shape.count)
            found.items[2 * axis] = tv_add(found.items[2 * axis], coordinate);
        else
            offset = tv_add(offset, tv_multiply(coordinate, element->strides.items[view_axis]));
    }
    return tv_is_value(base.remainder, 0) && tv_is_value(distribute(array, offset, found), 0) ? found
                                                                                              : (TvTerms){0};
}
