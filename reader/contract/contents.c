/* The numbers of a recorded launch: `values`, `cells` and .npy files. */
#include "reader/contract/launches.h"

#include "base/text.h"
#include "model/argument.h"

/* Only an entry name tells signed from unsigned, so elsewhere contents may be written either way. */
static void integer_range(const TvBinder *binder, TvElementType type, bool is_content, TvInt *low,
                          TvInt *high) {
    TvInt modulus = tv_power_of_two(tv_scalar_bits(type.scalar));
    bool is_unsigned = type.is_unsigned || type.scalar == TV_I1;
    *low = is_unsigned ? 0 : -modulus / 2;
    *high = (is_unsigned || (is_content && !binder->problem->name_states_facts) ? modulus : modulus / 2) - 1;
}

static bool bind_number(const TvBinder *binder, const TvYaml *node, TvElementType type, bool is_content,
                        TvNumber *number) {
    if (!tv_scalar_is_integer(type.scalar))
        return tv_bind_real(binder, node, &number->real);
    TvInt low = 0;
    TvInt high = 0;
    TvInt value = 0;
    integer_range(binder, type, is_content, &low, &high);
    if (!tv_bind_integer(binder, node, low, high, &value))
        return false;
    number->integer = (int64_t)value;
    return true;
}

bool tv_bind_scalar(const TvBinder *binder, const TvYaml *node, TvElementType type, TvNumber *number) {
    return bind_number(binder, node, type, false, number);
}

bool tv_bind_values(const TvBinder *binder, const TvYaml *node, TvElementType type, TvArgument *array) {
    if (node->kind == TV_YAML_SEQUENCE) {
        TV_EACH (item, node->items)
            if (!tv_bind_values(binder, *item, type, array))
                return false;
        return true;
    }
    TvNumber value;
    if (!bind_number(binder, node, type, true, &value))
        return false;
    TV_PUSH(binder->arena, array->values, value);
    return true;
}

bool tv_bind_cells(const TvBinder *binder, const TvYaml *node, TvElementType type, TvArgument *array) {
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SEQUENCE, "[[position, value], ...]"))
        return false;
    TvInt position = -1;
    TV_EACH (pair, node->items) {
        TvNumber value;
        if ((*pair)->kind != TV_YAML_SEQUENCE || (*pair)->items.count != 2)
            return tv_yaml_fail(&binder->file, *pair, "expected [position, value]");
        if (!tv_bind_integer(binder, (*pair)->items.items[0], position + 1, tv_element_count(array) - 1,
                             &position) ||
            !bind_number(binder, (*pair)->items.items[1], type, true, &value))
            return false;
        TV_PUSH(binder->arena, array->cells, (TvCell){(int64_t)position, value});
    }
    if (node->items.count == 0)
        tv_give_zeros(binder->arena, array);
    return true;
}

void tv_give_zeros(TvArena *arena, TvArgument *array) {
    if (tv_element_count(array) > 0)
        TV_PUSH(arena, array->cells, (TvCell){0});
}

static bool convert(const TvBinder *binder, const TvYaml *node, TvElementType type, TvNpy *file) {
    bool wants_integers = tv_scalar_is_integer(type.scalar);
    if (!tv_scalar_is_integer(file->scalar))
        return !wants_integers ||
               tv_yaml_fail(&binder->file, node, "%s holds floats, but the kernel takes %s", node->text,
                            tv_scalar_name(type.scalar));
    TvInt low = 0;
    TvInt high = 0;
    integer_range(binder, type, true, &low, &high);
    for (size_t i = 0; i < file->count; i++) {
        TvInt value = tv_integer_value(file->values[i].integer, file->scalar, file->is_unsigned);
        if (!wants_integers)
            file->values[i].real = (double)value;
        else if (value < low || value > high)
            return tv_yaml_fail(&binder->file, node,
                                "element %zu of %s is %s, which does not fit the kernel's %s", i, node->text,
                                tv_int_text(binder->arena, value), tv_scalar_name(type.scalar));
    }
    return true;
}

bool tv_bind_npy(const TvBinder *binder, const TvYaml *node, TvElementType type, TvNpy *file) {
    TvError error;
    if (!tv_load_npy(binder->arena, tv_path_beside(binder->arena, binder->file.path, node->text), file,
                     &error))
        return tv_yaml_fail(&binder->file, node, "%s", error.message);
    return convert(binder, node, type, file);
}

static const char *shape_text(TvArena *arena, const int64_t *shape, int rank) {
    TvText text = {.arena = arena};
    for (int axis = 0; axis < rank; axis++)
        tv_appendf(&text, "%s%lld", axis > 0 ? ", " : "", (long long)shape[axis]);
    return tv_text_string(&text);
}

bool tv_check_npy_shape(const TvBinder *binder, const TvYaml *node, const TvNpy *file,
                        const TvArgument *array) {
    bool fits = (int64_t)file->count == tv_element_count(array);
    for (int axis = 0; file->rank == array->rank && axis < file->rank; axis++)
        fits &= file->shape[axis] == array->shape[axis];
    return fits || tv_yaml_fail(&binder->file, node, "%s has the shape [%s], not [%s]", node->text,
                                shape_text(binder->arena, file->shape, file->rank),
                                shape_text(binder->arena, array->shape, array->rank));
}
