#include "encoder/semantics/recorded.h"

#include "model/argument.h"

enum { MAX_SPELT_OUT = 256, MAX_READ = 1 << 22 };

bool tv_keeps_contents(const TvEncoding *encoding, size_t param) {
    const TvLaunch *launch = encoding->options.only_launch;
    const TvSymbol *contents = encoding->parameters[param].contents;
    return encoding->options.keeps_contents && launch && !launch->is_made_up && contents &&
           contents->role == TV_ROLE_CONTENTS && tv_gives_contents(&launch->arguments[param]);
}

/* A pointer's contents go by offset, an array's by coordinates. */
static TvTerm element_at(TvEncoding *encoding, size_t param, int64_t position) {
    const TvArgument *given = &encoding->options.only_launch->arguments[param];
    TvTerms index = {TV_NEW_ARRAY(encoding->arena, TvTerm, TV_MAX_RANK), (size_t)given->rank, 0};
    if (encoding->problem->params.items[param].kind == TV_PARAM_POINTER) {
        index.count = 1;
        index.items[0] = tv_constant(encoding, tv_element_offset(given, position));
    } else {
        for (int axis = given->rank; axis-- > 0; position /= given->shape[axis])
            index.items[axis] = tv_constant(encoding, position % given->shape[axis]);
    }
    return tv_application(encoding->logic, encoding->parameters[param].contents, index);
}

/* As the memory holds it, which for arguments that share it need not be what each gives. */
static TvInt value_at(const TvEncoding *encoding, size_t param, size_t position) {
    const TvParam *declared = &encoding->problem->params.items[param];
    const TvInitialElement element =
        tv_initial_element_of(encoding->storage, &encoding->storage->params[param], (int64_t)position);
    return tv_integer_value(element.value.integer, declared->scalar, declared->is_unsigned);
}

static size_t count_of(const TvEncoding *encoding, size_t param) {
    return (size_t)tv_element_count(&encoding->options.only_launch->arguments[param]);
}

static bool can_be_read(const TvEncoding *encoding, size_t param) {
    const TvPlacement *array = &encoding->storage->params[param];
    TV_EACH (member, encoding->storage->allocations.items[array->allocation].members)
        if ((*member)->scalar != array->scalar || (*member)->argument->items.count)
            return false;
    return 0 < count_of(encoding, param) && count_of(encoding, param) <= MAX_READ;
}

/* An arbitrary element, with the condition that it is one. NULL for a pointer with gaps. */
static TvTerm any_element(TvEncoding *encoding, size_t param, TvTerms *variables, TvTerm *exists) {
    const TvArgument *given = &encoding->options.only_launch->arguments[param];
    bool is_pointer = encoding->problem->params.items[param].kind == TV_PARAM_POINTER;
    TvTerms index = {0};
    for (int axis = 0; axis < (is_pointer ? 1 : given->rank); axis++) {
        TV_PUSH(encoding->arena, index,
                tv_variable(encoding->logic, TV_ROLE_BOUND, TV_ANY_INTEGER, tv_launch_key(encoding, "i")));
        TvTerm size = tv_constant(encoding, is_pointer ? tv_element_count(given) : given->shape[axis]);
        *exists = tv_and(*exists, tv_below(index.items[axis], size));
    }
    tv_terms_append(encoding->arena, variables, index);
    return is_pointer && !tv_is_contiguous(given)
               ? NULL
               : tv_application(encoding->logic, encoding->parameters[param].contents, index);
}

static void assume_summary(TvEncoding *encoding, TvPremise *premise, size_t param) {
    const size_t count = count_of(encoding, param);
    TvRange range = tv_point(value_at(encoding, param, 0));
    TvMap seen = {.arena = encoding->arena};
    bool ascends = true;
    for (size_t i = 0; i < count; i++) {
        TvInt value = value_at(encoding, param, i);
        ascends = ascends && value >= range.high;
        range = tv_range_hull(range, tv_point(value));
        tv_map_place(&seen, &value, sizeof value);
    }
    TvTerms variables = {0};
    TvTerm exist = encoding->logic->truth, first = any_element(encoding, param, &variables, &exist);
    if (!first)
        return;
    tv_assume_for_all(encoding, premise, variables, tv_implies(exist, tv_in_range(first, range)));
    variables.capacity = 0;
    TvTerm second = any_element(encoding, param, &variables, &exist);
    if (seen.count == count)
        tv_assume_for_all(
            encoding, premise, variables,
            tv_implies(tv_and(exist, tv_equal(first, second)),
                       tv_all_equal(encoding->logic, tv_arguments(first), tv_arguments(second))));
    if (ascends && first->count == 1)
        tv_assume_for_all(encoding, premise, variables,
                          tv_implies(tv_and(exist, tv_less(first->arguments[0], second->arguments[0])),
                                     tv_at_most(first, second)));
}

void tv_assume_recorded_contents(TvEncoding *encoding) {
    for (size_t param = 0; param < encoding->problem->params.count; param++) {
        if (!tv_keeps_contents(encoding, param) || !can_be_read(encoding, param))
            continue;
        TvPremise *premise =
            tv_premise(encoding, TV_FROM_CONTRACT, "integer arrays hold what the launch records");
        const size_t count = count_of(encoding, param);
        assume_summary(encoding, premise, param);
        for (size_t i = 0; count <= MAX_SPELT_OUT && i < count; i++)
            tv_assume(
                encoding, premise,
                tv_is_zero(tv_plus(element_at(encoding, param, (int64_t)i), -value_at(encoding, param, i))));
    }
}
