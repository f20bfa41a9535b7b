#include "encoder/semantics/encoding.h"

#include "model/usage.h"

enum { MAX_SIZED_ENTRIES = 64 };

/* Defaults 1 and 2. They never exclude a recorded launch; one that they do not cover is judged by itself. */
static void assume_grid(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    const TvLaunch *launch = encoding->options.only_launch;
    const bool is_default = !launch && !problem->has_grid;
    TvTerm lanes = tv_constant(encoding, problem->largest_tile);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvRange range = launch ? tv_point(launch->grid[axis]) : (TvRange){1, TV_MAX_GRID_SIZE};
        const char *name = tv_format(encoding->arena, "grid[%zu]", axis);
        TvTerm size = tv_declare(encoding, TV_ROLE_LAUNCH, range, (TvTerms){0}, name);
        tv_push(&encoding->grid, size);
        lanes = tv_multiply(lanes, size);
        if (is_default && !problem->axis_is_used[axis])
            tv_assume(encoding, tv_premise(encoding, TV_PREMISE_UNUSED_AXIS, axis),
                      tv_is_zero(tv_plus(size, -1)));
    }
    if (is_default)
        tv_assume(encoding, tv_premise(encoding, TV_PREMISE_GRID_LANES, 0),
                  tv_in_range(lanes, tv_unsigned_range(31)));
    if (problem->has_grid)
        tv_assume_contract_grid(encoding);
}

/* A fact about a parameter's array, or about each array of its list. */
static void assume_of(TvEncoding *encoding, const TvParameter *own, TvPremise *premise, TvTerm fact) {
    TvTerm is_meant = own->length ? tv_below(own->item_index, own->length) : encoding->logic->truth;
    const TvTerms parts = own->length && fact->kind == TV_TERM_AND ? tv_arguments(fact) : TV_TERMS(fact);
    TV_EACH (conjunct, parts)
        tv_assume(encoding, premise, tv_implies(is_meant, *conjunct));
}

static TvTerm with_extents(TvTerm stated, TvTerms extents, const TvExtentFacts *facts) {
    for (size_t axis = 0; axis < extents.count; axis++)
        if (!facts[axis].is_fixed) {
            stated = tv_and(stated, tv_is_multiple(extents.items[axis], facts[axis].multiple));
            stated =
                tv_and(stated, tv_not_negative(tv_plus(extents.items[axis], -(TvInt)facts[axis].minimum)));
        }
    return stated;
}

bool tv_is_launch_fact(const TvEncoding *encoding, const TvOp *op) {
    size_t slot = 0;
    return op->code == TV_OP_ASSUME && !tv_enclosing_op(op) && op->index < encoding->unconditional_ops &&
           tv_is_slot(encoding->problem->entry, tv_operand(op, 0), &slot);
}

/* Default 6. A pointer that is not aligned to its element is undefined behaviour. */
static void assume_what_the_dump_states(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    TvPremise *premise = tv_premise(encoding, TV_PREMISE_PARAMETERS, 0);
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        const TvParameter *own = &encoding->parameters[i];
        if (param->kind == TV_PARAM_SCALAR)
            continue;
        const TvArray array = own->arrays.count && !own->length ? own->arrays.items[0] : own->item;
        const TvInt alignment = tv_max(param->alignment, tv_scalar_storage_bits(param->scalar) / 8);
        TvTerm stated = tv_is_multiple(own->length ? own->item_address : own->value, alignment);
        stated = with_extents(with_extents(stated, array.shape, param->shape), array.stride, param->stride);
        assume_of(encoding, own, premise, stated);
    }
    TV_EACH (op, problem->entry->body->ops) {
        const TvValue *slot = tv_is_launch_fact(encoding, *op) ? tv_strip_assumes(tv_operand(*op, 0)) : NULL;
        if (slot && tv_slot_term(encoding, slot->position))
            tv_assume(encoding, premise, tv_predicate_holds(*op, tv_slot_term(encoding, slot->position)));
    }
}

static void assume_recorded(TvEncoding *encoding, TvPremise *premise, TvTerm term, int64_t value) {
    if (!tv_is_number(term))
        tv_assume(encoding, premise, tv_equal(term, tv_constant(encoding, value)));
}

/* The sizes of the items of its lists and tables. Its other sizes were declared as numbers. */
static void assume_only_launch(TvEncoding *encoding, const TvLaunch *launch) {
    TvPremise *premise = tv_premise(encoding, TV_PREMISE_RECORDED_LAUNCH, 0);
    for (size_t param = 0; param < encoding->problem->params.count; param++) {
        const TvParameter *own = &encoding->parameters[param];
        const TvArgument *whole = &launch->arguments[param];
        TV_EACH (given, whole->items) {
            TvTerm index = tv_constant(encoding, given - whole->items.items);
            const TvArray item = own->length ? tv_array_in_list(own, index) : (TvArray){0};
            if (!own->length && whole->rank == 1 && whole->items.count <= MAX_SIZED_ENTRIES)
                assume_recorded(encoding, premise, tv_length_of(encoding, param, index),
                                tv_element_span(given));
            for (size_t axis = 0; axis < item.shape.count; axis++) {
                assume_recorded(encoding, premise, item.shape.items[axis], given->shape[axis]);
                assume_recorded(encoding, premise, item.stride.items[axis], given->stride[axis]);
            }
        }
    }
}

/* For an index that is not known to be inside: a stride is positive, and clears any axis of stride 1. */
static TvTerm follows_from_separation(const TvArray *array, TvLogic *logic) {
    const TvTerm *shape = array->shape.items, *stride = array->stride.items;
    TvTerm facts = logic->truth;
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        TvTerm least = tv_number(logic, 1);
        for (size_t other = 0; other < array->shape.count; other++)
            if (other != axis && tv_is_value(stride[other], 1) && !tv_is_value(shape[other], 1))
                least = shape[other];
        TvTerm has_two = tv_and(tv_has_elements(array, logic), tv_positive(tv_plus(shape[axis], -1)));
        facts = tv_and(facts, tv_implies(has_two, tv_at_most(least, stride[axis])));
    }
    return facts;
}

/* Defaults 4 and 5. `self_overlap` reads as if it allowed any stride, so the verdict says what it does not.
 */
static void assume_array(TvEncoding *encoding, const TvParameter *own, TvArray *array, bool may_overlap,
                         int64_t max_elements) {
    TvLogic *logic = encoding->logic;
    if (!may_overlap)
        array->separation = tv_premise(encoding, TV_PREMISE_SEPARATION, array->number);
    else if (!array->is_view)
        tv_premise(encoding, TV_PREMISE_SIGNS, array->number);
    assume_of(encoding, own, array->separation, follows_from_separation(array, logic));
    if (!max_elements)
        return;
    TvTerm limit = tv_constant(encoding, max_elements), count = tv_size_from(array, 0, logic);
    TvPremise *span = tv_premise(encoding, TV_PREMISE_SPAN, array->number);
    assume_of(encoding, own, span,
              tv_implies(tv_has_elements(array, logic), tv_less(tv_span(array, logic), limit)));
    if (array->separation && count) { /* this needs both premises */
        tv_push(&array->separation->facts, tv_less(count, limit));
        assume_of(encoding, own, span, tv_less(count, limit));
    }
}

/* A view reads its sizes and strides as unsigned. */
static TvTerm view_extent(TvEncoding *encoding, TvExtent extent) {
    if (extent.is_constant)
        return tv_constant(encoding, extent.value);
    const int bits = tv_scalar_bits(encoding->problem->params.items[extent.param].scalar);
    return tv_wrap_unsigned(encoding->parameters[extent.param].value, bits);
}

static void assume_arrays(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    size_t number = 0;
    TV_EACH (param, problem->params) {
        TvParameter *own = &encoding->parameters[number];
        if (own->arrays.count)
            assume_array(encoding, own, own->length ? &own->item : own->arrays.items, param->may_overlap_self,
                         param->max_elements);
        if (param->is_strided)
            tv_premise(encoding, TV_PREMISE_GAPS, number);
        number++;
    }
    TV_EACH (view, problem->view_arrays) {
        TvParameter *own = &encoding->parameters[view->param];
        TvArray array = {number++, .is_view = true};
        array.element_bits = tv_scalar_storage_bits(tv_result(view->view, 0)->type->scalar);
        for (int axis = 0; axis < view->rank; axis++) {
            tv_push(&array.shape, view_extent(encoding, view->shape[axis]));
            tv_push(&array.stride, view_extent(encoding, view->stride[axis]));
        }
        assume_array(encoding, own, &array, view->may_overlap_self, view->max_elements);
        TV_PUSH(encoding->arena, own->arrays, array);
    }
}

void tv_assume_launch(TvEncoding *encoding) {
    tv_declare_parameters(encoding);
    assume_grid(encoding);
    assume_what_the_dump_states(encoding);
    if (encoding->options.only_launch)
        assume_only_launch(encoding, encoding->options.only_launch);
    tv_assume_requirements(encoding);
    for (size_t param = 0; param < encoding->problem->params.count; param++)
        if (tv_keeps_contents(encoding, param))
            tv_assume_recorded_contents(encoding, param);
    assume_arrays(encoding);
}
