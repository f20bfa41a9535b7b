#include "runner/element.h"

#include "model/argument.h"
#include "model/real.h"

enum { COORDINATE_TRIES = 4096 };

/* Takes the open axis of the largest stride first, and backs up only where strides interleave. */
static bool solve_coordinates(const TvArgument *array, uint32_t open, int64_t offset, int64_t *element,
                              int *tries) {
    int axis = -1;
    for (int other = 0; other < array->rank; other++)
        if ((open >> other & 1) && (axis < 0 || array->stride[other] > array->stride[axis]))
            axis = other;
    if (axis < 0)
        return offset == 0;
    const int64_t stride = array->stride[axis];
    for (int64_t at = (int64_t)tv_min(stride > 0 ? offset / stride : 0, array->shape[axis] - 1);
         at >= 0 && --*tries > 0; at--) {
        element[axis] = at;
        if (solve_coordinates(array, open & ~(1U << axis), offset - at * stride, element, tries))
            return true;
    }
    return false;
}

bool tv_locate_element(const TvArgument *array, int64_t offset, int64_t *coordinates) {
    int tries = COORDINATE_TRIES;
    return offset >= 0 && solve_coordinates(array, (1U << array->rank) - 1, offset, coordinates, &tries);
}

const char *tv_element_text(TvArena *arena, TvScalar scalar, uint64_t bits) {
    if (tv_scalar_is_integer(scalar))
        return tv_int_text(arena, tv_integer_value((int64_t)bits, scalar, false));
    return tv_format(arena, "%.*g", scalar == TV_F64 ? 17 : 9, tv_decode_real(scalar, bits));
}
