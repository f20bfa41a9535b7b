#include "model/argument.h"

static int64_t saturate(TvInt value) {
    return (int64_t)tv_min(value, INT64_MAX);
}

int64_t tv_element_count(const TvArgument *array) {
    int64_t count = array->given;
    for (int axis = 0; axis < array->rank; axis++)
        count = saturate((TvInt)count * tv_max(array->shape[axis], 0));
    return count;
}

int64_t tv_element_span(const TvArgument *array) {
    if (tv_element_count(array) == 0)
        return 0;
    int64_t span = 1;
    for (int axis = 0; axis < array->rank; axis++)
        span = saturate(span + (array->shape[axis] - 1) * tv_abs(array->stride[axis]));
    return span;
}

int64_t tv_element_offset(const TvArgument *array, int64_t position) {
    int64_t offset = 0;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        offset += position % array->shape[axis] * array->stride[axis];
        position /= array->shape[axis];
    }
    return offset;
}

bool tv_is_contiguous(const TvArgument *array) {
    if (tv_element_count(array) == 0)
        return true;
    TvInt expected = 1;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (array->shape[axis] != 1 && array->stride[axis] != expected)
            return false;
        expected *= array->shape[axis];
    }
    return true;
}

int64_t tv_take_dense_run(TvArgument *array) {
    int64_t run = 1;
    for (int round = 0; round < array->rank; round++)
        for (int axis = 0; axis < array->rank; axis++)
            if (array->shape[axis] > 1 && array->stride[axis] <= run) {
                run = saturate(run + (TvInt)(array->shape[axis] - 1) * array->stride[axis]);
                array->shape[axis] = 1;
            }
    return run;
}

bool tv_gives_contents(const TvArgument *array) {
    return array->values.count > 0 || array->cells.count > 0 || array->items.count > 0;
}

/* A view reads its sizes and strides as unsigned. */
static int64_t extent_value(const TvProblem *problem, const TvLaunch *launch, const TvExtent *extent) {
    if (extent->is_constant)
        return extent->value;
    TvScalar scalar = problem->params.items[extent->param].scalar;
    return saturate(tv_integer_value(launch->arguments[extent->param].scalar.integer, scalar, true));
}

TvArgument tv_view_geometry(const TvProblem *problem, const TvLaunch *launch, const TvViewArray *view) {
    TvArgument array = {.given = true, .rank = view->rank};
    for (int axis = 0; axis < view->rank; axis++) {
        array.shape[axis] = extent_value(problem, launch, &view->shape[axis]);
        array.stride[axis] = extent_value(problem, launch, &view->stride[axis]);
    }
    return array;
}

const TvArgument *tv_argument_at(const TvLaunch *launch, TvPlace place) {
    const TvArgument *argument = &launch->arguments[place.param];
    return place.is_item ? &argument->items.items[place.item] : argument;
}

const char *tv_place_name(TvArena *arena, const TvProblem *problem, TvPlace place) {
    const char *name = problem->params.items[place.param].name;
    return place.is_item ? tv_format(arena, "%s[%zu]", name, place.item) : name;
}

TvInt tv_integer_value(int64_t bits, TvScalar scalar, bool is_unsigned) {
    TvInt modulus = tv_power_of_two(tv_scalar_bits(scalar));
    TvInt value = bits & (modulus - 1);
    return is_unsigned || scalar == TV_I1 || value < modulus / 2 ? value : value - modulus;
}

size_t tv_slot_count(TvParamKind kind, int rank) {
    switch (kind) {
    case TV_PARAM_SCALAR:
    case TV_PARAM_POINTER: return 1;
    case TV_PARAM_ARRAY: return 1 + 2 * (size_t)rank;
    case TV_PARAM_PARTITION: return 1 + 4 * (size_t)rank;
    case TV_PARAM_LIST: return 2;
    }
    TV_UNREACHABLE();
}

static size_t param_of_slot(const TvProblem *problem, size_t slot) {
    size_t low = 0;
    size_t high = problem->params.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (problem->params.items[middle].slot <= slot)
            low = middle;
        else
            high = middle;
    }
    return low;
}

TvSlot tv_slot(const TvProblem *problem, size_t slot) {
    size_t index = param_of_slot(problem, slot);
    const TvParam *param = &problem->params.items[index];
    TV_REQUIRE(slot - param->slot < tv_slot_count(param->kind, param->rank));
    int within = (int)(slot - param->slot);
    if (within == 0)
        return (TvSlot){index, param->kind == TV_PARAM_SCALAR ? TV_SLOT_SCALAR : TV_SLOT_BASE, 0};
    if (param->kind == TV_PARAM_LIST)
        return (TvSlot){index, TV_SLOT_LENGTH, 0};
    return (TvSlot){index, (TvSlotRole)(TV_SLOT_SHAPE + (within - 1) / param->rank),
                    (within - 1) % param->rank};
}

const char *tv_slot_name(TvArena *arena, const TvProblem *problem, size_t slot) {
    TvSlot what = tv_slot(problem, slot);
    const char *name = problem->params.items[what.param].name;
    switch (what.role) {
    case TV_SLOT_SCALAR:
    case TV_SLOT_BASE: return name;
    case TV_SLOT_SHAPE: return tv_format(arena, "%s.shape[%d]", name, what.axis);
    case TV_SLOT_STRIDE:
    case TV_SLOT_TILE_STRIDE: return tv_format(arena, "%s.stride[%d]", name, what.axis);
    case TV_SLOT_TILE: return tv_format(arena, "%s.tile[%d]", name, what.axis);
    case TV_SLOT_LENGTH: return tv_format(arena, "len(%s)", name);
    }
    TV_UNREACHABLE();
}

TvNumber tv_slot_value(const TvProblem *problem, const TvLaunch *launch, size_t slot) {
    TvSlot what = tv_slot(problem, slot);
    const TvArgument *argument = &launch->arguments[what.param];
    switch (what.role) {
    case TV_SLOT_SCALAR: return argument->scalar;
    case TV_SLOT_SHAPE: return (TvNumber){.integer = argument->shape[what.axis]};
    case TV_SLOT_STRIDE:
    case TV_SLOT_TILE_STRIDE: return (TvNumber){.integer = argument->stride[what.axis]};
    case TV_SLOT_TILE: return (TvNumber){.integer = argument->tile[what.axis]};
    case TV_SLOT_LENGTH: return (TvNumber){.integer = (int64_t)argument->items.count};
    case TV_SLOT_BASE: break;
    }
    TV_UNREACHABLE();
}
