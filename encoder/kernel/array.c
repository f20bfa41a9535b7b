#include "encoder/kernel/array.h"

TvTerm tv_has_elements(const TvArray *array, TvLogic *logic) {
    TvTerm has_elements = logic->truth;
    TV_EACH (size, array->shape)
        has_elements = tv_and(has_elements, tv_positive(*size));
    return has_elements;
}

TvTerm tv_is_inside(const TvArray *array, TvTerms coordinates, TvLogic *logic) {
    TvTerm inside = logic->truth;
    for (size_t axis = 0; axis < coordinates.count; axis++)
        inside = tv_and(inside, tv_below(coordinates.items[axis], array->shape.items[axis]));
    return inside;
}

static TvTerm dot(TvLogic *logic, TvTerms a, TvTerms b) {
    TvSum sum;
    tv_sum_start(&sum, logic);
    for (size_t i = 0; i < a.count; i++)
        tv_sum_add_product(&sum, 1, a.items[i], b.items[i]);
    return tv_sum_finish(&sum);
}

TvTerm tv_span(const TvArray *array, TvLogic *logic) {
    TvTerms last = {0};
    TV_EACH (size, array->shape)
        TV_PUSH(logic->arena, last, tv_plus(*size, -1));
    return tv_plus(dot(logic, last, array->stride), 1);
}

TvTerm tv_size_from(const TvArray *array, size_t axis, TvLogic *logic) {
    TvTerm size = tv_number(logic, 1);
    for (; axis < array->shape.count && size; axis++)
        size = tv_try_multiply(size, array->shape.items[axis]);
    return size;
}

TvTerm tv_is_row_major(const TvArray *array, bool strictly, TvLogic *logic) {
    TvTerm row_major = logic->truth;
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        TvTerm size = array->shape.items[axis], later = tv_size_from(array, axis + 1, logic);
        TvTerm matters = strictly ? tv_boolean(logic, !tv_is_value(size, 1))
                                  : tv_and(tv_has_elements(array, logic), tv_positive(tv_plus(size, -1)));
        if (later)
            row_major = tv_and(row_major, tv_implies(matters, tv_equal(array->stride.items[axis], later)));
    }
    return row_major;
}

TvTerm tv_bit_offset(const TvElement *element, TvTerm origin) {
    TvTerm bytes = tv_subtract(element->address, origin);
    return tv_add(tv_times(bytes, 8),
                  tv_times(dot(origin->logic, element->coordinates, element->strides), element->bits));
}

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
static TvTerm distribute(const TvArray *array, TvTerm offset, TvTerms coordinates) {
    Steps steps = steps_of(array, offset->logic);
    while (steps.count && !tv_is_value(offset, 0)) {
        AxisStep *next = steps.items;
        TV_EACH (step, steps)
            next = is_coarser(step->stride, next->stride) ? step : next;
        TvTerm count = steps_in(offset, next->stride);
        coordinates.items[next->axis] = tv_add(coordinates.items[next->axis], count);
        offset = tv_subtract(offset, tv_multiply(count, next->stride));
        *next = steps.items[--steps.count];
    }
    return offset;
}

bool tv_find_coordinates(const TvArray *array, const TvElement *element, TvTerm origin,
                         TvTerms *coordinates) {
    TvLogic *logic = origin->logic;
    TvSplit base = tv_split_by_number(tv_times(tv_subtract(element->address, origin), 8), element->bits);
    if (element->bits != array->element_bits || !tv_is_value(base.remainder, 0))
        return false;
    *coordinates = (TvTerms){0};
    for (size_t axis = 0; axis < array->shape.count; axis++)
        TV_PUSH(logic->arena, *coordinates, tv_number(logic, 0));
    TvTerm offset = base.quotient;
    for (size_t view_axis = 0; view_axis < element->coordinates.count; view_axis++) {
        size_t axis = matching_axis(array, element, view_axis);
        TvTerm coordinate = element->coordinates.items[view_axis];
        if (axis < array->shape.count)
            coordinates->items[axis] = tv_add(coordinates->items[axis], coordinate);
        else
            offset = tv_add(offset, tv_multiply(coordinate, element->strides.items[view_axis]));
    }
    return tv_is_value(distribute(array, offset, *coordinates), 0);
}
