#include "encoder/semantics/encoding.h"

enum { LENGTH_BITS = 60 }; /* so that the bytes of an allocation fit an address */

static TvRange range_of_scalar(const TvParam *param) {
    const int bits = tv_scalar_bits(param->scalar);
    return param->is_unsigned || bits == 1 ? tv_unsigned_range(bits) : tv_signed_range(bits);
}

/* Sizes or strides: numbers where the dump (default 6) or the only launch fixes them. */
static TvTerms declare_extents(TvEncoding *encoding, const TvParam *param, const char *field,
                               const TvExtentFacts *facts, const int64_t *given, TvTerms index) {
    const TvRange any = tv_unsigned_range(param->index_bits - !param->index_is_unsigned);
    TvTerms extents = {0};
    for (int axis = 0; axis < param->rank; axis++) {
        const char *name =
            tv_format(encoding->arena, "%s%s.%s[%d]", param->name, index.count ? "[]" : "", field, axis);
        TvRange range = given ? tv_point(given[axis]) : any;
        range = facts && facts[axis].is_fixed ? tv_point(facts[axis].value) : range;
        tv_push(&extents, tv_declare(encoding, TV_ROLE_LAUNCH, range, index, name));
    }
    return extents;
}

static TvArray declare_array(TvEncoding *encoding, size_t position, const TvArgument *given, TvTerms index) {
    const TvParam *param = &encoding->problem->params.items[position];
    TvArray array = {position, .element_bits = tv_scalar_storage_bits(param->scalar)};
    array.shape = declare_extents(encoding, param, "shape", param->shape, given ? given->shape : NULL, index);
    array.stride =
        declare_extents(encoding, param, "stride", param->stride, given ? given->stride : NULL, index);
    return array;
}

/* The address of a parameter, of an array of its list, or in an entry of its table. */
static TvSymbol *declare_origin(TvEncoding *encoding, size_t position, bool is_item) {
    const TvParam *param = &encoding->problem->params.items[position];
    const bool is_entry = is_item && param->kind != TV_PARAM_LIST;
    const char *name = tv_format(encoding->arena, is_item ? "&%s[]" : "&%s", param->name);
    TvOrigin allocation = {name + 1, position, .is_parameter = true, .is_item = is_item};
    allocation.element_bits = tv_scalar_storage_bits(is_entry ? param->pointee : param->scalar);
    const TvRange range = is_entry ? range_of_scalar(param) : tv_signed_range(64);
    TvSymbol *origin = tv_launch_symbol(encoding, TV_ROLE_ORIGIN, range, name + is_entry);
    origin->owner = tv_duplicate(encoding->arena, &allocation, 1, sizeof allocation);
    return origin;
}

static void declare_list(TvEncoding *encoding, size_t position, const TvArgument *given) {
    const TvParam *param = &encoding->problem->params.items[position];
    TvParameter *list = &encoding->parameters[position];
    const char *name = tv_format(encoding->arena, "len(%s)", param->name);
    const TvRange lengths = given ? tv_point(given->items.count) : tv_unsigned_range(31);
    list->length = tv_declare(encoding, TV_ROLE_LAUNCH, lengths, (TvTerms){0}, name);
    list->item_index = tv_declare(encoding, TV_ROLE_BOUND, TV_ANY_INTEGER, (TvTerms){0}, "i");
    const TvTerms index = TV_TERMS(list->item_index);
    list->item = declare_array(encoding, position, NULL, index);
    list->item_address = tv_application(encoding->logic, declare_origin(encoding, position, true), index);
    TvArray words = {position, .element_bits = 64};
    tv_push(&words.shape, tv_times(list->length, 1 + 2 * param->rank));
    tv_push(&words.stride, tv_constant(encoding, 1));
    TV_PUSH(encoding->arena, list->arrays, words);
}

static bool requires_disjoint(const TvExpr *expr, size_t param) {
    const TvExpr *const *parts = expr->operands.items;
    if (expr->kind == TV_EXPR_AND)
        return requires_disjoint(parts[0], param) || requires_disjoint(parts[1], param);
    return expr->kind == TV_EXPR_DISJOINT && expr->param == param && !expr->item;
}

/* The premise by which a list's or table's allocations overlap nothing, or NULL. */
static TvPremise *disjointness_of(TvEncoding *encoding, size_t param) {
    const TvProblem *problem = encoding->problem;
    for (size_t i = 0; i < problem->requires.count; i++)
        if (requires_disjoint(problem->requires.items[i].expr, param))
            return tv_premise(encoding, TV_PREMISE_CLAUSE, i);
    const TvLaunch *launch = encoding->options.only_launch;
    bool is_apart = launch && launch->arguments[param].items.count;
    for (size_t i = 0; is_apart && i < problem->params.count; i++) {
        is_apart = !(launch->arguments[i].is_alias && launch->arguments[i].same_as.is_item);
        TV_EACH (item, launch->arguments[i].items)
            is_apart = is_apart && !item->is_alias;
    }
    return is_apart ? tv_premise(encoding, TV_PREMISE_RECORDED_LAUNCH, 0) : NULL;
}

static void declare_memory(TvEncoding *encoding, size_t position, const TvArgument *given) {
    const TvParam *param = &encoding->problem->params.items[position];
    TvParameter *parameter = &encoding->parameters[position];
    TvArena *arena = encoding->arena;
    if (tv_scalar_is_integer(param->scalar)) {
        const TvRange range = range_of_scalar(param);
        const bool is_table = (parameter->disjoint || param->holds_addresses) && param->scalar == TV_I64;
        const char *name = tv_format(arena, "%s[]", param->name),
                   *beside = tv_format(arena, "beside_%s", param->name);
        parameter->stray = tv_launch_symbol(encoding, TV_ROLE_CONTENTS, range, beside);
        parameter->contents = is_table ? declare_origin(encoding, position, true)
                                       : tv_launch_symbol(encoding, TV_ROLE_CONTENTS, range, name);
    }
    if (param->kind != TV_PARAM_POINTER)
        TV_PUSH(arena, parameter->arrays, declare_array(encoding, position, given, (TvTerms){0}));
    else if (given)
        parameter->elements = tv_constant(encoding, tv_element_span(given));
    if (param->kind == TV_PARAM_PARTITION)
        parameter->tile =
            declare_extents(encoding, param, "tile", NULL, given ? given->tile : NULL, (TvTerms){0});
}

void tv_declare_parameters(TvEncoding *encoding) {
    const TvLaunch *launch = encoding->options.only_launch;
    encoding->parameters = TV_NEW_ARRAY(encoding->arena, TvParameter, encoding->problem->params.count);
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParam *param = &encoding->problem->params.items[i];
        const TvArgument *given = launch && launch->arguments[i].given ? &launch->arguments[i] : NULL;
        TvParameter *parameter = &encoding->parameters[i];
        if (param->kind != TV_PARAM_SCALAR) {
            parameter->value =
                tv_application(encoding->logic, declare_origin(encoding, i, false), (TvTerms){0});
            parameter->disjoint = disjointness_of(encoding, i);
            (param->kind == TV_PARAM_LIST ? declare_list : declare_memory)(encoding, i, given);
        } else if (tv_scalar_is_integer(param->scalar)) {
            TvRange range = range_of_scalar(param);
            if (given)
                range = tv_point(tv_integer_value(given->scalar.integer, param->scalar, param->is_unsigned));
            parameter->value = tv_declare(encoding, TV_ROLE_LAUNCH, range, (TvTerms){0}, param->name);
        }
    }
}

TvTerm tv_length_of(TvEncoding *encoding, size_t position, TvTerm entry) {
    TvParameter *own = &encoding->parameters[position];
    if (own->length)
        return own->length;
    const TvRange range = tv_unsigned_range(LENGTH_BITS);
    const char *name = encoding->problem->params.items[position].name;
    name = tv_format(encoding->arena, entry ? "len(%s[])" : "len(%s)", name);
    if (entry && !own->entry_elements)
        own->entry_elements = tv_launch_symbol(encoding, TV_ROLE_LAUNCH, range, name);
    if (!entry && !own->elements)
        own->elements = tv_declare(encoding, TV_ROLE_LAUNCH, range, (TvTerms){0}, name);
    return entry ? tv_application(encoding->logic, own->entry_elements, TV_TERMS(entry)) : own->elements;
}

TvTerm tv_elements_at(const TvEncoding *encoding, TvTerm origin) {
    const TvOrigin *allocation = origin->symbol->owner;
    if (!allocation->is_item)
        return allocation->is_parameter ? encoding->parameters[allocation->param].elements
                                        : allocation->elements;
    const TvSymbol *lengths = encoding->parameters[allocation->param].entry_elements;
    return lengths && origin->count == 1 ? tv_application(encoding->logic, lengths, tv_arguments(origin))
                                         : NULL;
}

TvTerm tv_slot_term(const TvEncoding *encoding, size_t slot) {
    TvSlot place = tv_slot(encoding->problem, slot);
    const TvParameter *parameter = &encoding->parameters[place.param];
    switch (place.role) {
    case TV_SLOT_SCALAR:
    case TV_SLOT_BASE: return parameter->value;
    case TV_SLOT_SHAPE: return parameter->arrays.items[0].shape.items[place.axis];
    case TV_SLOT_STRIDE:
    case TV_SLOT_TILE_STRIDE: return parameter->arrays.items[0].stride.items[place.axis];
    case TV_SLOT_TILE: return parameter->tile.items[place.axis];
    case TV_SLOT_LENGTH: return parameter->length;
    }
    TV_UNREACHABLE();
}

void tv_substitute_in_array(TvSubstitution *substitution, TvArray *array) {
    array->shape = tv_substitute_all(substitution, array->shape);
    array->stride = tv_substitute_all(substitution, array->stride);
}

TvArray tv_array_in_list(const TvParameter *list, TvTerm index) {
    TvSubstitution substitution = tv_substitution(index->logic);
    tv_bind(&substitution, list->item_index, index);
    TvArray item = list->item;
    tv_substitute_in_array(&substitution, &item);
    return item;
}

TvTerm tv_has_elements(const TvArray *array, TvLogic *logic) {
    TvTerm has_elements = logic->truth;
    TV_EACH (size, array->shape)
        has_elements = tv_and(has_elements, tv_positive(*size));
    return has_elements;
}

TvTerm tv_is_inside(const TvArray *array, TvTerms coordinates, TvLogic *logic) {
    TV_REQUIRE(coordinates.count == array->shape.count);
    TvTerm inside = logic->truth;
    for (size_t axis = 0; axis < coordinates.count; axis++)
        inside = tv_and(inside, tv_below(coordinates.items[axis], array->shape.items[axis]));
    return inside;
}

TvTerm tv_span(const TvArray *array, TvLogic *logic) {
    TvTerm span = tv_number(logic, 1);
    for (size_t axis = 0; axis < array->shape.count; axis++)
        span = tv_add(span, tv_multiply(tv_plus(array->shape.items[axis], -1), array->stride.items[axis]));
    return span;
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
