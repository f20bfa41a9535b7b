/* One argument of a recorded launch. */
#include <stdlib.h>
#include <string.h>

#include "model/argument.h"
#include "reader/contract/launches.h"

static int64_t least_allowed(const TvExtentFacts *facts, TvInt at_least) {
    TvInt rounded = tv_ceil_divide(tv_max(at_least, facts->minimum), facts->multiple) * facts->multiple;
    return facts->is_fixed ? facts->value : (int64_t)tv_min(rounded, INT64_MAX);
}

static TvInt reach_of(const TvArgument *array, int axis) {
    return tv_min((TvInt)array->stride[axis] * tv_max(array->shape[axis], 1), INT64_MAX);
}

/* Each stride that the dump leaves free steps over the later axes, and over those whose strides are fixed. */
static void set_dense_strides(const TvParam *param, TvArgument *array) {
    TvInt next = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        array->stride[axis] = param->stride[axis].value;
        if (param->stride[axis].is_fixed && array->shape[axis] > 1)
            next = tv_max(next, reach_of(array, axis));
    }
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (!param->stride[axis].is_fixed) {
            array->stride[axis] = (int64_t)next;
            next = reach_of(array, axis);
        }
    }
}

/* Row-major, unless the dump fixes a stride at something else. */
static void set_default_strides(const TvParam *param, TvArgument *array) {
    TvInt next = 1;
    bool fits = true;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        array->stride[axis] = (int64_t)next;
        next = reach_of(array, axis);
        fits &= !param->stride[axis].is_fixed || array->shape[axis] <= 1 ||
                array->stride[axis] == param->stride[axis].value;
    }
    if (!fits)
        set_dense_strides(param, array);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] <= 1 || tv_element_count(array) == 0)
            array->stride[axis] = least_allowed(&param->stride[axis], array->stride[axis]);
}

TvArgument tv_least_argument(const TvParam *param) {
    TvArgument argument = {.given = true, .rank = param->kind == TV_PARAM_LIST ? 0 : param->rank};
    for (int axis = 0; axis < argument.rank; axis++) {
        argument.shape[axis] = least_allowed(&param->shape[axis], 1);
        argument.tile[axis] = param->kind == TV_PARAM_PARTITION;
    }
    if (param->kind == TV_PARAM_POINTER)
        argument.rank = 1;
    set_default_strides(param, &argument);
    return argument;
}

static bool bind_extents(const TvBinder *binder, const TvYaml *node, const TvParam *param, int rank,
                         int64_t *extents) {
    TvYamlNodes items = tv_yaml_items(binder->arena, node);
    if (items.count != (size_t)rank)
        return tv_yaml_fail(&binder->file, node, "expected %d %s for `%s`, but found %zu", rank,
                            rank == 1 ? "number" : "numbers", param->name, items.count);
    for (int axis = 0; axis < rank; axis++) {
        TvInt value = 0;
        if (!tv_bind_integer(binder, items.items[axis], 0, INT64_MAX, &value))
            return false;
        extents[axis] = (int64_t)value;
    }
    return true;
}

/* Without `shape` or `elements`, the contents or the dump may still tell the sizes. */
static bool infer_shape(const TvParam *param, const TvNpy *file, TvArgument *array) {
    if (file && file->rank == array->rank) {
        memcpy(array->shape, file->shape, sizeof array->shape);
        return true;
    }
    array->shape[0] = (int64_t)(array->values.count + array->items.count);
    if (array->rank == 1 && array->shape[0] > 0)
        return true;
    bool is_fixed = true;
    array->shape[0] = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        array->shape[axis] = param->shape[axis].value;
        is_fixed &= param->shape[axis].is_fixed;
    }
    return is_fixed;
}

static bool refuse_key(const TvBinder *binder, const TvYaml *node, const char *key, const char *why) {
    const TvYaml *value = tv_yaml_get(node, key);
    return !value || tv_yaml_fail(&binder->file, value, "`%s` has no meaning here: %s", key, why);
}

static bool check_keys_fit(const TvBinder *binder, const TvYaml *node, const TvParam *param) {
    if (param->kind != TV_PARAM_PARTITION && !refuse_key(binder, node, "tile", "only a partition has it"))
        return false;
    if (!tv_yaml_get(node, "same_as") && !refuse_key(binder, node, "offset", "it goes with `same_as`"))
        return false;
    if ((tv_yaml_get(node, "values") != NULL) + (tv_yaml_get(node, "cells") != NULL) +
            (tv_yaml_get(node, "file") != NULL) >
        1)
        return tv_yaml_fail(&binder->file, node, "give only one of `values`, `cells` and `file`");
    if (param->kind != TV_PARAM_POINTER)
        return refuse_key(binder, node, "elements", "an array is {shape: [...]}");
    return tv_yaml_get(node, "shape")
               ? refuse_key(binder, node, "elements", "a pointer has `elements` or `shape`")
               : refuse_key(binder, node, "stride", "it goes with `shape`");
}

static bool bind_geometry(const TvBinder *binder, const TvYaml *node, const TvParam *param, const TvNpy *file,
                          TvArgument *array) {
    const char *key = param->kind == TV_PARAM_POINTER && !tv_yaml_get(node, "shape") ? "elements" : "shape";
    const TvYaml *shape = tv_yaml_get(node, key);
    if (param->kind == TV_PARAM_POINTER && strcmp(key, "shape") == 0)
        array->rank = (int)tv_min(tv_max(tv_yaml_items(binder->arena, shape).count, 1), TV_MAX_RANK);
    const TvYaml *stride = tv_yaml_get(node, "stride");
    const TvYaml *tile = tv_yaml_get(node, "tile");
    if (shape && !bind_extents(binder, shape, param, array->rank, array->shape))
        return false;
    if (!shape && !infer_shape(param, file, array))
        return tv_yaml_fail(&binder->file, node, "`%s` needs `%s`", param->name, key);
    if (param->kind == TV_PARAM_PARTITION && !tile)
        return tv_yaml_fail(&binder->file, node, "`%s` is a partition, and needs `tile`", param->name);
    set_default_strides(param, array);
    return (!stride || bind_extents(binder, stride, param, array->rank, array->stride)) &&
           (!tile || bind_extents(binder, tile, param, array->rank, array->tile));
}

/* `name` or `name[item]`. */
static bool bind_place(const TvBinder *binder, const TvYaml *node, TvPlace *place) {
    const char *bracket = strrchr(node->text, '[');
    size_t digits = bracket ? strspn(bracket + 1, "0123456789") : 0;
    TvYaml name = *node;
    place->is_item = digits > 0 && strcmp(bracket + 1 + digits, "]") == 0 &&
                     !tv_find_param(binder->problem, node->text, &place->param);
    if (place->is_item) {
        name.text = tv_copy_text(binder->arena, node->text, (size_t)(bracket - node->text));
        place->item = strtoull(bracket + 1, NULL, 10);
    }
    return tv_bind_param_name(binder, &name, &place->param);
}

static bool bind_alias(const TvBinder *binder, const TvYaml *node, TvArgument *array) {
    const TvYaml *same_as = tv_yaml_get(node, "same_as");
    const TvYaml *offset = tv_yaml_get(node, "offset");
    TvInt elements = 0;
    if (!same_as)
        return true;
    if (!bind_place(binder, same_as, &array->same_as) ||
        (offset && !tv_bind_integer(binder, offset, -INT64_MAX, INT64_MAX, &elements)))
        return false;
    array->is_alias = true;
    array->offset = (int64_t)elements;
    return true;
}

static bool bind_array(const TvBinder *binder, const TvYaml *node, const TvParam *param, TvArgument *array);

static bool bind_items(const TvBinder *binder, const TvYaml *node, const TvParam *item_param,
                       TvArgument *whole) {
    if (node->kind == TV_YAML_SEQUENCE) {
        TV_EACH (child, node->items)
            if (!bind_items(binder, *child, item_param, whole))
                return false;
        return true;
    }
    TvArgument item = {0};
    if (whole->items.count == TV_MAX_ITEMS)
        return tv_yaml_fail(&binder->file, node, "a list or table may have at most %d entries", TV_MAX_ITEMS);
    if (!bind_array(binder, node, item_param, &item))
        return false;
    TV_PUSH(binder->arena, whole->items, item);
    return true;
}

static bool is_table(const TvYaml *values) {
    while (values->kind == TV_YAML_SEQUENCE && values->items.count > 0)
        values = values->items.items[0];
    return values->kind == TV_YAML_MAP;
}

static bool bind_table(const TvBinder *binder, const TvYaml *values, const TvParam *param,
                       TvArgument *table) {
    TvParam target = tv_plain_param(TV_PARAM_POINTER, 0);
    target.name = tv_format(binder->arena, "%s[i]", param->name);
    target.scalar = target.pointee = param->pointee;
    if (param->scalar != TV_I64)
        return tv_yaml_fail(&binder->file, values, "`%s` holds %s, so it cannot be a table of pointers",
                            param->name, tv_scalar_name(param->scalar));
    return bind_items(binder, values, &target, table);
}

static bool bind_expected(const TvBinder *binder, const TvYaml *node, TvElementType type, TvArgument *array) {
    TvNpy file = {0};
    if (node && (!tv_bind_npy(binder, node, type, &file) || !tv_check_npy_shape(binder, node, &file, array)))
        return false;
    array->expected.items = file.values;
    array->expected.count = array->expected.capacity = file.count;
    return true;
}

static bool bind_array(const TvBinder *binder, const TvYaml *node, const TvParam *param, TvArgument *array) {
    bool is_pointer = param->kind == TV_PARAM_POINTER;
    const char *form =
        tv_format(binder->arena, "%s for `%s`", is_pointer ? "{elements: N}" : "{shape: [...]}", param->name);
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_MAP, form) || !check_keys_fit(binder, node, param))
        return false;
    const TvYaml *values = tv_yaml_get(node, "values");
    const TvYaml *cells = tv_yaml_get(node, "cells");
    const TvYaml *path = tv_yaml_get(node, "file");
    TvElementType type = {param->scalar, param->is_unsigned};
    TvNpy file = {0};
    *array = (TvArgument){.given = true, .rank = is_pointer ? 1 : param->rank};
    if (path && !tv_bind_npy(binder, path, type, &file))
        return false;
    array->values.items = file.values;
    array->values.count = array->values.capacity = file.count;
    if (values && !(is_table(values) ? bind_table(binder, values, param, array)
                                     : tv_bind_values(binder, values, type, array)))
        return false;
    if (!bind_geometry(binder, node, param, path ? &file : NULL, array) ||
        (path && !tv_check_npy_shape(binder, path, &file, array)))
        return false;
    size_t given = array->values.count + array->items.count;
    if (values && (int64_t)given != tv_element_count(array))
        return tv_yaml_fail(&binder->file, values, "`%s` has %lld elements, but %zu values", param->name,
                            (long long)tv_element_count(array), given);
    return (!cells || tv_bind_cells(binder, cells, type, array)) && bind_alias(binder, node, array) &&
           bind_expected(binder, tv_yaml_get(node, "expect"), type, array);
}

bool tv_bind_argument(const TvBinder *binder, const TvYaml *node, const TvParam *param,
                      TvArgument *argument) {
    argument->given = true;
    if (param->kind == TV_PARAM_SCALAR)
        return tv_bind_scalar(binder, node, (TvElementType){param->scalar, param->is_unsigned},
                              &argument->scalar);
    if (param->kind != TV_PARAM_LIST)
        return bind_array(binder, node, param, argument);
    const char *form = tv_format(binder->arena, "a sequence of arrays for `%s`", param->name);
    return tv_yaml_expect(&binder->file, node, TV_YAML_SEQUENCE, form) &&
           bind_items(binder, node, param, argument);
}
