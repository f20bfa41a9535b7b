#include "encoder/semantics/parameters.h"

#include "encoder/semantics/array.h"
#include "encoder/semantics/contract.h"
#include "encoder/semantics/defaults.h"
#include "encoder/semantics/recorded.h"
#include "model/argument.h"

enum { LENGTH_BITS = 60 }; /* so that the bytes of an allocation fit an address */

TvSymbol *tv_new_origin(TvEncoding *encoding, TvOrigin allocation, const char *key) {
    TvSymbol *origin = tv_symbol(encoding->logic, TV_ROLE_ORIGIN, tv_signed_range(64),
                                 tv_format(encoding->arena, "&%s", key));
    origin->owner = tv_duplicate(encoding->arena, &allocation, 1, sizeof allocation);
    return origin;
}

static TvRange range_of_scalar(const TvParam *param) {
    int bits = tv_scalar_bits(param->scalar);
    return param->is_unsigned || bits == 1 ? tv_unsigned_range(bits) : tv_signed_range(bits);
}

static TvRange range_of_extent(const TvParam *param) {
    return tv_unsigned_range(param->index_bits - !param->index_is_unsigned);
}

/* A size or stride: a number where the dump or the only launch fixes it. */
static TvTerm extent(TvEncoding *encoding, const TvParam *param, const TvExtentFacts *facts,
                     const int64_t *given, TvTerms index, const char *name) {
    if (facts && facts->is_fixed)
        return tv_constant(encoding, facts->value);
    if (given)
        return tv_constant(encoding, *given);
    return tv_application(
        encoding->logic,
        tv_symbol(encoding->logic, TV_ROLE_LAUNCH, range_of_extent(param), tv_launch_key(encoding, name)),
        index);
}

static TvArray declare_array(TvEncoding *encoding, const TvParam *param, const TvArgument *given,
                             TvTerms index) {
    TvArena *arena = encoding->arena;
    TvArray array = {.name = index.count ? tv_format(arena, "%s[]", param->name) : param->name,
                     .element_bits = tv_scalar_storage_bits(param->scalar)};
    for (int axis = 0; axis < param->rank; axis++)
        TV_PUSH(arena, array.shape,
                extent(encoding, param, &param->shape[axis], given ? &given->shape[axis] : NULL, index,
                       tv_format(arena, "%s.shape[%d]", array.name, axis)));
    for (int axis = 0; axis < param->rank; axis++)
        TV_PUSH(arena, array.stride,
                extent(encoding, param, &param->stride[axis], given ? &given->stride[axis] : NULL, index,
                       tv_format(arena, "%s.stride[%d]", array.name, axis)));
    return array;
}

static TvSymbol *declare_origin(TvEncoding *encoding, size_t position, bool is_item) {
    const TvParam *param = &encoding->problem->params.items[position];
    bool is_entry = is_item && param->kind != TV_PARAM_LIST;
    TvOrigin allocation = {.name = is_item ? tv_format(encoding->arena, "%s[]", param->name) : param->name,
                           .is_parameter = true,
                           .param = position,
                           .is_item = is_item,
                           .element_bits = tv_scalar_storage_bits(is_entry ? param->pointee : param->scalar)};
    return tv_new_origin(encoding, allocation, tv_launch_key(encoding, allocation.name));
}

static void declare_list(TvEncoding *encoding, size_t position, const TvArgument *given) {
    const TvParam *param = &encoding->problem->params.items[position];
    TvParameter *list = &encoding->parameters[position];
    TvLogic *logic = encoding->logic;
    list->length =
        given ? tv_constant(encoding, (TvInt)given->items.count)
              : tv_variable(logic, TV_ROLE_LAUNCH, tv_unsigned_range(31),
                            tv_launch_key(encoding, tv_format(encoding->arena, "len(%s)", param->name)));
    list->item_index = tv_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, tv_launch_key(encoding, "i"));
    list->item = declare_array(encoding, param, NULL, TV_TERMS(list->item_index));
    list->item_address =
        tv_application(logic, declare_origin(encoding, position, true), TV_TERMS(list->item_index));
    TvArray words = {.name = param->name, .element_bits = 64};
    TV_PUSH(encoding->arena, words.shape, tv_times(list->length, 1 + 2 * param->rank));
    TV_PUSH(encoding->arena, words.stride, tv_constant(encoding, 1));
    TV_PUSH(encoding->arena, list->arrays, words);
}

/* The entries of a table of pointers are origins. */
static void declare_contents(TvEncoding *encoding, size_t position) {
    const TvParam *param = &encoding->problem->params.items[position];
    TvParameter *parameter = &encoding->parameters[position];
    if (!tv_scalar_is_integer(param->scalar))
        return;
    const char *name = tv_format(encoding->arena, "%s[]", param->name);
    parameter->stray =
        tv_symbol(encoding->logic, TV_ROLE_CONTENTS, range_of_scalar(param),
                  tv_launch_key(encoding, tv_format(encoding->arena, "beside_%s", param->name)));
    bool is_table = (parameter->disjoint || param->holds_addresses) && param->scalar == TV_I64;
    TvSymbol *contents = is_table ? declare_origin(encoding, position, true)
                                  : tv_symbol(encoding->logic, TV_ROLE_CONTENTS, range_of_scalar(param),
                                              tv_launch_key(encoding, name));
    contents->name = name;
    contents->range = range_of_scalar(param);
    parameter->contents = contents;
}

static void declare_parameter(TvEncoding *encoding, size_t position) {
    const TvParam *param = &encoding->problem->params.items[position];
    const TvArgument *given =
        encoding->options.only_launch ? &encoding->options.only_launch->arguments[position] : NULL;
    given = given && given->given ? given : NULL;
    TvParameter *parameter = &encoding->parameters[position];
    if (param->kind == TV_PARAM_SCALAR) {
        if (tv_scalar_is_integer(param->scalar))
            parameter->value =
                given ? tv_constant(encoding, tv_integer_value(given->scalar.integer, param->scalar,
                                                               param->is_unsigned))
                      : tv_variable(encoding->logic, TV_ROLE_LAUNCH, range_of_scalar(param),
                                    tv_launch_key(encoding, param->name));
        return;
    }
    if (given && param->kind == TV_PARAM_POINTER)
        parameter->elements = tv_constant(encoding, tv_element_span(given));
    parameter->value =
        tv_application(encoding->logic, declare_origin(encoding, position, false), (TvTerms){0});
    parameter->disjoint = tv_disjointness_of(encoding, position);
    if (param->kind == TV_PARAM_LIST) {
        declare_list(encoding, position, given);
        return;
    }
    declare_contents(encoding, position);
    if (param->kind != TV_PARAM_POINTER)
        TV_PUSH(encoding->arena, parameter->arrays, declare_array(encoding, param, given, (TvTerms){0}));
    for (int axis = 0; axis < param->rank && param->kind == TV_PARAM_PARTITION; axis++)
        TV_PUSH(encoding->arena, parameter->tile,
                extent(encoding, param, NULL, given ? &given->tile[axis] : NULL, (TvTerms){0},
                       tv_format(encoding->arena, "%s.tile[%d]", param->name, axis)));
}

TvTerm tv_length_of(TvEncoding *encoding, size_t position, TvTerm entry) {
    TvParameter *parameter = &encoding->parameters[position];
    const char *name = encoding->problem->params.items[position].name;
    const TvRange range = tv_unsigned_range(LENGTH_BITS);
    if (parameter->length)
        return parameter->length;
    if (entry && !parameter->entry_elements)
        parameter->entry_elements =
            tv_symbol(encoding->logic, TV_ROLE_LAUNCH, range,
                      tv_launch_key(encoding, tv_format(encoding->arena, "len(%s[])", name)));
    if (!entry && !parameter->elements)
        parameter->elements =
            tv_variable(encoding->logic, TV_ROLE_LAUNCH, range,
                        tv_launch_key(encoding, tv_format(encoding->arena, "len(%s)", name)));
    return entry ? tv_application(encoding->logic, parameter->entry_elements, TV_TERMS(entry))
                 : parameter->elements;
}

TvTerm tv_elements_at(const TvEncoding *encoding, TvTerm origin) {
    const TvOrigin *allocation = origin->symbol->owner;
    if (!allocation->is_parameter)
        return allocation->elements;
    const TvParameter *parameter = &encoding->parameters[allocation->param];
    if (!allocation->is_item)
        return parameter->elements;
    return parameter->entry_elements && origin->count == 1
               ? tv_application(encoding->logic, parameter->entry_elements, tv_arguments(origin))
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

void tv_declare_parameters(TvEncoding *encoding) {
    encoding->parameters = TV_NEW_ARRAY(encoding->arena, TvParameter, encoding->problem->params.count);
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        declare_parameter(encoding, i);
}
