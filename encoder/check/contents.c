#include "encoder/check/contents.h"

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
bool tv_coordinates_in(TvEncoding *encoding, const TvArray *array, const TvElement *element, TvTerm origin,
                       TvTerms *coordinates) {
    TvTerm rest = tv_bit_offset(element, origin);
    TvTerms key = {0};
    tv_terms_append(encoding->arena, &key, TV_TERMS(rest, tv_boolean(encoding->logic, array->contiguity)));
    tv_terms_append(encoding->arena, &key, array->shape);
    tv_terms_append(encoding->arena, &key, array->stride);
    tv_terms_append(encoding->arena, &key, element->coordinates);
    if (element->bits != array->element_bits)
        return false;
    const TvTerms hint = tv_ask(encoding, (TvRequest){encoding->launch, TV_HINT_COORDINATES, key,
                                                      &(TvPlaceInArray){array, element, origin}});
    if (hint.count != 2 * array->shape.count || !tv_has_sorts(hint, "", "i"))
        return false;
    *coordinates = (TvTerms){0};
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        TvTerm coordinate = hint.items[2 * axis], stride = hint.items[2 * axis + 1];
        if (stride != array->stride.items[axis] &&
            !(array->contiguity && stride == tv_size_from(array, axis + 1, encoding->logic)))
            return false;
        rest = tv_subtract(rest, tv_times(tv_multiply(coordinate, stride), element->bits));
        TV_PUSH(encoding->arena, *coordinates, coordinate);
    }
    return tv_is_value(rest, 0);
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

static TvTerm array_element(TvEncoding *encoding, const TvParameter *parameter, const TvElement *element,
                            TvTerm offset) {
    const TvArray *array = parameter->arrays.items;
    TvTerm stray = tv_application(encoding->logic, parameter->stray, TV_TERMS(offset));
    TvElement plain = *element;
    if (array->stride.count != 1 || !(tv_is_value(array->stride.items[0], 1) || array->contiguity))
        plain.address = without_wraps(element->address);
    TvTerms coordinates;
    if (!tv_coordinates_in(encoding, array, &plain, parameter->value, &coordinates))
        return stray;
    TvTerm is_element =
        tv_and(tv_equal(plain.address, element->address), tv_is_inside(array, coordinates, encoding->logic));
    return tv_usually(is_element, tv_application(encoding->logic, parameter->contents, coordinates), stray);
}

static TvTerm contents_of_either(TvEncoding *encoding, const TvElement *element, TvScalar scalar,
                                 TvTerm otherwise, TvTerm choice) {
    TvTerm values[3];
    for (size_t branch = 1; branch <= 2; branch++) {
        TvSubstitution substitution = tv_taking_branch(choice, branch);
        TvElement taken = tv_map_element(*element, tv_substituter, &substitution);
        values[branch] = tv_contents_at(encoding, taken, scalar, otherwise);
    }
    return (choice->is_expected ? tv_usually : tv_choose)(choice->arguments[0], values[1], values[2]);
}

TvTerm tv_contents_at(TvEncoding *encoding, TvElement where, TvScalar scalar, TvTerm otherwise) {
    where.address = tv_reduce(where.address, 64);
    const TvElement *element = &where;
    TvTerm choice = tv_choice_of_origin(element->address);
    if (choice)
        return contents_of_either(encoding, element, scalar, otherwise, choice);
    TvTerm origin = tv_origin_of(element->address);
    if (!origin || !tv_allocation_of(origin)->is_parameter || tv_allocation_of(origin)->is_item)
        return otherwise;
    const TvParam *param = &encoding->problem->params.items[tv_allocation_of(origin)->param];
    const TvParameter *parameter = &encoding->parameters[tv_allocation_of(origin)->param];
    TvSplit offset = tv_split_by_number(tv_bit_offset(element, origin), element->bits);
    if (scalar != (parameter->length ? TV_I64 : param->scalar) || !tv_is_value(offset.remainder, 0))
        return otherwise;
    if (parameter->length)
        return list_word(encoding, parameter, offset.quotient, otherwise);
    /* A table's entries differ if their indices do, so those must be the true ones. */
    if (parameter->contents->role == TV_ROLE_ORIGIN)
        offset.quotient = tv_wrap(offset.quotient, TV_ADDRESS_BITS - tv_bit_length(element->bits - 1));
    TvTerm value = param->kind == TV_PARAM_POINTER
                       ? tv_application(encoding->logic, parameter->contents, TV_TERMS(offset.quotient))
                       : array_element(encoding, parameter, element, offset.quotient);
    return scalar == TV_I1 ? value : tv_wrap(value, tv_scalar_bits(scalar));
}
