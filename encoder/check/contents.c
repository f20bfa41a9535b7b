#include "encoder/check/contents.h"

#include "model/globals.h"

enum { MAX_CONSTANT_WORDS = 256 };

/* Another origin anywhere in the offset could carry the address over into that allocation. */
TvTerm tv_origin_of(TvTerm address) {
    TvTerm origin = NULL;
    for (size_t i = 0; i < tv_monomial_count(address); i++) {
        TvTerm part = tv_monomial(address, i);
        if (!(part->roles & TV_ROLE_ORIGIN))
            continue;
        if (origin || part->kind != TV_TERM_SYMBOL || part->symbol->role != TV_ROLE_ORIGIN ||
            tv_coefficient(address, i) != 1)
            return NULL;
        origin = part;
    }
    return origin;
}

TvTerm tv_choice_of_origin(TvTerm address) {
    for (size_t i = 0; i < tv_monomial_count(address); i++) {
        TvTerm part = tv_monomial(address, i);
        if (part->kind == TV_TERM_CHOICE &&
            ((part->arguments[1]->roles | part->arguments[2]->roles) & TV_ROLE_ORIGIN))
            return part;
    }
    return NULL;
}

TvSubstitution tv_taking_branch(TvTerm choice, size_t branch) {
    TvSubstitution substitution = tv_substitution(choice->logic);
    tv_bind(&substitution, choice->arguments[0], tv_boolean(choice->logic, branch == 1));
    tv_bind(&substitution, tv_not(choice->arguments[0]), tv_boolean(choice->logic, branch != 1));
    return substitution;
}

/* A stride that reaches no element may be anything in a contiguous array, but then its coordinate is 0. */
TvTerm tv_coordinates_in(TvEncoding *encoding, TvPlaceInArray place, TvTerms *coordinates) {
    const TvArray *array = place.array;
    TvLogic *logic = encoding->logic;
    TvTerm rest = tv_bit_offset(place.element, place.origin);
    TvTerms key = TV_TERMS(rest, tv_boolean(logic, array->contiguity), tv_boolean(logic, place.may_wrap));
    tv_terms_append(encoding->arena, &key, array->shape);
    tv_terms_append(encoding->arena, &key, array->stride);
    tv_terms_append(encoding->arena, &key, place.element->coordinates);
    if (place.element->bits != array->element_bits)
        return logic->falsehood;
    const TvTerms hint = tv_ask(encoding, (TvRequest){encoding->launch, TV_HINT_COORDINATES, key, &place});
    if (hint.count != 2 * array->shape.count || !tv_has_sorts(hint, "", "i"))
        return logic->falsehood;
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        TvTerm coordinate = hint.items[2 * axis], stride = hint.items[2 * axis + 1];
        if (stride != array->stride.items[axis] &&
            !(array->contiguity && stride == tv_size_from(array, axis + 1, logic)))
            return logic->falsehood;
        rest = tv_subtract(rest, tv_times(tv_multiply(coordinate, stride), array->element_bits));
        TV_PUSH(encoding->arena, *coordinates, coordinate);
    }
    return tv_is_zero(rest);
}

/* A list's buffer holds, for each array, its address, its sizes and its strides. */
static TvTerm list_word(TvEncoding *encoding, const TvParameter *list, TvTerm word, TvTerm otherwise) {
    TvInt rank = (TvInt)list->item.shape.count;
    TvTerm record = tv_constant(encoding, 1 + 2 * rank), index = tv_divide(word, record),
           field = tv_modulo(word, record);
    if (!tv_is_number(field))
        return otherwise;
    TvArray item = tv_array_in_list(list, index);
    TvTerm value = field->constant == 0      ? tv_replace(list->item_address, list->item_index, index)
                   : field->constant <= rank ? item.shape.items[field->constant - 1]
                                             : item.stride.items[field->constant - 1 - rank];
    return tv_usually(tv_below(index, list->length), value, otherwise);
}

/* What lies at no coordinates of the array is a function of its offset. */
static TvTerm array_element(TvEncoding *encoding, const TvParameter *parameter, TvElement where,
                            TvTerm offset) {
    const TvArray *array = parameter->arrays.items;
    TvTerms at = {0};
    TvTerm stray = tv_application(encoding->logic, parameter->stray, TV_TERMS(offset));
    TvTerm names = tv_coordinates_in(encoding, (TvPlaceInArray){array, &where, parameter->value, true}, &at);
    if (tv_is_false(names))
        return stray;
    TvTerm is_element = tv_and(names, tv_is_inside(array, at, encoding->logic));
    return tv_usually(is_element, tv_application(encoding->logic, parameter->contents, at), stray);
}

/* nvcc gives every table as bytes, the least significant first. */
static TvTerm constant_word(TvEncoding *encoding, const TvGlobal *global, TvInt index, int bits) {
    const int width = tv_scalar_bits(global->type->scalar), parts = bits / width;
    uint64_t word = 0;
    for (int part = 0; part < parts; part++)
        word |= global->initial.bits[global->initial.count > 1 ? index * parts + part : 0] << (part * width);
    return tv_wrap(tv_constant(encoding, word), bits);
}

static bool is_whole_bytes(TvScalar scalar) {
    return tv_scalar_is_integer(scalar) && tv_scalar_bits(scalar) >= 8;
}

static TvTerm constant_contents(TvEncoding *encoding, const TvGlobal *global, TvTerm bit, TvScalar scalar,
                                TvTerm otherwise) {
    const int bits = tv_scalar_bits(scalar), width = tv_scalar_bits(global->type->scalar);
    if (!is_whole_bytes(scalar) || !is_whole_bytes(global->type->scalar) || bits < width ||
        !global->initial.count)
        return otherwise;
    const TvInt count = tv_type_lanes(global->type) / (bits / width);
    const TvSplit offset = tv_split_by_number(bit, bits);
    TvTerm index = offset.quotient, is_inside = tv_below(index, tv_constant(encoding, count));
    if (!tv_is_value(offset.remainder, 0) || count == 0)
        return otherwise;
    if (tv_is_number(index) && tv_is_true(is_inside))
        return constant_word(encoding, global, index->constant, bits);
    if (count > MAX_CONSTANT_WORDS)
        return otherwise;
    TvTerm value = constant_word(encoding, global, 0, bits);
    for (TvInt i = 1; i < count; i++)
        value = tv_choose(tv_is_zero(tv_plus(index, -i)), constant_word(encoding, global, i, bits), value);
    return tv_usually(is_inside, value, otherwise);
}

/* The origin of a global is named "@NAME". */
static TvTerm global_contents(TvEncoding *encoding, const TvElement *where, TvTerm origin, TvTerm otherwise) {
    const TvOrigin *global = tv_allocation_of(origin);
    size_t clause = 0;
    TvPremise *premise = tv_find_zeroing_clause(encoding->problem, global->name + 1, &clause)
                             ? tv_premise(encoding, TV_PREMISE_CLAUSE, clause)
                             : NULL;
    if (!premise)
        return otherwise;
    premise->is_used = true;
    TvTerm starts = tv_plus(tv_times(global->elements, global->element_bits), 1 - where->bits);
    return tv_usually(tv_below(tv_bit_offset(where, origin), starts), tv_constant(encoding, 0), otherwise);
}

TvTerm tv_contents_at(TvEncoding *encoding, TvElement where, TvScalar scalar, TvTerm otherwise) {
    where.address = tv_reduce(where.address, 64);
    TvTerm choice = tv_choice_of_origin(where.address), origin = tv_origin_of(where.address), values[3] = {0};
    for (size_t branch = 1; choice && branch <= 2; branch++) {
        TvSubstitution taking = tv_taking_branch(choice, branch);
        values[branch] =
            tv_contents_at(encoding, tv_map_element(where, tv_substituter, &taking), scalar, otherwise);
    }
    if (choice)
        return (choice->is_expected ? tv_usually : tv_choose)(choice->arguments[0], values[1], values[2]);
    if (tv_is_constant_global(origin))
        return constant_contents(encoding, tv_allocation_of(origin)->constant, tv_bit_offset(&where, origin),
                                 scalar, otherwise);
    if (origin && !tv_allocation_of(origin)->is_parameter && !tv_allocation_of(origin)->is_item &&
        !tv_allocation_of(origin)->is_private)
        return global_contents(encoding, &where, origin, otherwise);
    if (!origin || !tv_allocation_of(origin)->is_parameter || tv_allocation_of(origin)->is_item)
        return otherwise;
    const TvParam *param = &encoding->problem->params.items[tv_allocation_of(origin)->param];
    const TvParameter *parameter = &encoding->parameters[tv_allocation_of(origin)->param];
    TvSplit offset = tv_split_by_number(tv_bit_offset(&where, origin), where.bits);
    if (scalar != (parameter->length ? TV_I64 : param->scalar) || !tv_is_value(offset.remainder, 0))
        return otherwise;
    if (parameter->length)
        return list_word(encoding, parameter, offset.quotient, otherwise);
    /* A table's entries differ if their indices do, so those must be the true ones. */
    if (parameter->contents->role == TV_ROLE_ORIGIN)
        offset.quotient = tv_wrap(offset.quotient, TV_ADDRESS_BITS - tv_bit_length(where.bits - 1));
    TvTerm value = param->kind == TV_PARAM_POINTER
                       ? tv_application(encoding->logic, parameter->contents, TV_TERMS(offset.quotient))
                       : array_element(encoding, parameter, where, offset.quotient);
    return scalar == TV_I1 ? value : tv_wrap(value, tv_scalar_bits(scalar));
}
