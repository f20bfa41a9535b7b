#include "encoder/semantics/array.h"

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
