#include "encoder/semantics/defaults.h"

#include "encoder/search/print.h"
#include "encoder/semantics/annotation.h"
#include "encoder/semantics/array.h"
#include "encoder/semantics/contract.h"
#include "encoder/semantics/parameters.h"
#include "model/usage.h"

enum { MAX_SIZED_ENTRIES = 64 };

static void assume_default_grid(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    TvTerm lanes = tv_constant(encoding, problem->largest_tile);
    TvTerms sizes = encoding->grid;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        lanes = tv_multiply(lanes, sizes.items[axis]);
        if (!problem->axis_is_used[axis])
            tv_assume(
                encoding,
                tv_premise(encoding, TV_FROM_DEFAULT, tv_format(encoding->arena, "grid[%zu] == 1", axis)),
                tv_is_zero(tv_plus(sizes.items[axis], -1)));
    }
    const char *text = tv_format(encoding->arena, "grid[0] * grid[1] * grid[2] * %lld < 2**31",
                                 (long long)problem->largest_tile);
    tv_assume(encoding, tv_premise(encoding, TV_FROM_DEFAULT, text),
              tv_in_range(lanes, tv_unsigned_range(31)));
}

/* Defaults 1 and 2 never exclude a recorded launch; one that they do not cover is judged by itself. */
void tv_assume_grid(TvEncoding *encoding) {
    const TvLaunch *launch = encoding->options.only_launch;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        TV_PUSH(encoding->arena, encoding->grid,
                launch ? tv_constant(encoding, launch->grid[axis])
                       : tv_variable(encoding->logic, TV_ROLE_LAUNCH, (TvRange){1, TV_MAX_GRID_SIZE},
                                     tv_format(encoding->arena, "grid[%zu]", axis)));
    if (encoding->problem->has_grid)
        tv_assume_contract_grid(encoding);
    else if (!launch)
        assume_default_grid(encoding);
}

static TvTerm is_multiple(TvTerm term, TvInt divisor) {
    return tv_is_zero(tv_modulo(term, tv_number(term->logic, tv_max(divisor, 1))));
}

static TvTerm stated_of_extents(TvLogic *logic, TvTerms extents, const TvExtentFacts *facts) {
    TvTerm stated = logic->truth;
    for (size_t axis = 0; axis < extents.count; axis++)
        if (!facts[axis].is_fixed)
            stated =
                tv_and(stated, tv_and(is_multiple(extents.items[axis], facts[axis].multiple),
                                      tv_not_negative(tv_plus(extents.items[axis], -facts[axis].minimum))));
    return stated;
}

/* A pointer that is not aligned to its element is undefined behaviour. */
static TvTerm stated_of_array(const TvParam *param, TvTerm address, const TvArray *array) {
    TvLogic *logic = address->logic;
    TvTerm aligned =
        is_multiple(address, tv_max(param->alignment, tv_scalar_storage_bits(param->scalar) / 8));
    if (!array)
        return aligned;
    return tv_and(aligned, tv_and(stated_of_extents(logic, array->shape, param->shape),
                                  stated_of_extents(logic, array->stride, param->stride)));
}

static void assume_of_items(TvEncoding *encoding, TvPremise *premise, const TvParameter *list, TvTerm fact) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, fact);
    TV_EACH (conjunct, conjuncts)
        tv_assume_for_all(encoding, premise, TV_TERMS(list->item_index),
                          tv_implies(tv_below(list->item_index, list->length), *conjunct));
}

bool tv_is_launch_fact(const TvEncoding *encoding, const TvOp *op) {
    size_t slot = 0;
    return op->code == TV_OP_ASSUME && !tv_enclosing_op(op) && op->index < encoding->unconditional_ops &&
           tv_is_slot(encoding->problem->entry, tv_operand(op, 0), &slot);
}

static void assume_only_launch(TvEncoding *encoding, const TvLaunch *launch) {
    TvPremise *premise = tv_premise(encoding, TV_FROM_CONTRACT, TV_RECORDED_LAUNCH);
    if (premise)
        premise->is_used = premise->is_essential = true;
    for (size_t position = 0; position < encoding->problem->params.count; position++) {
        const TvParameter *list = &encoding->parameters[position];
        const TvArgument *table = &launch->arguments[position];
        for (size_t i = 0; !list->length && table->rank == 1 && table->items.count <= MAX_SIZED_ENTRIES &&
                           i < table->items.count;
             i++)
            tv_assume(encoding, premise,
                      tv_is_zero(tv_plus(tv_length_of(encoding, position, tv_constant(encoding, (TvInt)i)),
                                         -tv_element_span(&table->items.items[i]))));
        for (size_t i = 0; list->length && i < launch->arguments[position].items.count; i++) {
            const TvArgument *given = &launch->arguments[position].items.items[i];
            TvArray item = tv_array_in_list(list, tv_constant(encoding, (TvInt)i));
            for (size_t axis = 0; axis < item.shape.count; axis++) {
                if (!tv_is_number(item.shape.items[axis]))
                    tv_assume(encoding, premise,
                              tv_is_zero(tv_plus(item.shape.items[axis], -given->shape[axis])));
                if (!tv_is_number(item.stride.items[axis]))
                    tv_assume(encoding, premise,
                              tv_is_zero(tv_plus(item.stride.items[axis], -given->stride[axis])));
            }
        }
    }
}

void tv_assume_what_the_dump_states(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    TvPremise *premise =
        tv_premise(encoding, TV_FROM_DUMP,
                   problem->name_states_facts
                       ? "the parameters are as the entry name and the dump's assume operations state"
                       : "the parameters are as the dump's assume operations and its views' constants state");
    if (premise)
        premise->is_used = problem->name_states_facts;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        const TvParameter *parameter = &encoding->parameters[i];
        for (int axis = 0; axis < param->rank && premise; axis++)
            if (param->shape[axis].is_fixed || param->stride[axis].is_fixed)
                premise->is_used = premise->is_essential = true;
        if (param->kind == TV_PARAM_LIST)
            assume_of_items(encoding, premise, parameter,
                            stated_of_array(param, parameter->item_address, &parameter->item));
        else if (param->kind != TV_PARAM_SCALAR)
            tv_assume(encoding, premise,
                      stated_of_array(param, parameter->value,
                                      parameter->arrays.count ? parameter->arrays.items : NULL));
    }
    TV_EACH (op, problem->entry->body->ops) {
        TvTerm slot = tv_is_launch_fact(encoding, *op)
                          ? tv_slot_term(encoding, tv_strip_assumes(tv_operand(*op, 0))->position)
                          : NULL;
        if (slot)
            tv_assume(encoding, premise, tv_predicate_holds(*op, slot));
    }
    if (encoding->options.only_launch)
        assume_only_launch(encoding, encoding->options.only_launch);
}

/* Two consequences that are of use when an index is not known to be inside the array. */
static TvTerm follows_from_separation(const TvArray *array, TvLogic *logic) {
    TvTerm facts = logic->truth;
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        TvTerm least = tv_number(logic, 1);
        for (size_t other = 0; other < array->shape.count; other++)
            if (other != axis && tv_is_value(array->stride.items[other], 1) &&
                !tv_is_value(array->shape.items[other], 1))
                least = array->shape.items[other];
        TvTerm has_two =
            tv_and(tv_has_elements(array, logic), tv_positive(tv_plus(array->shape.items[axis], -1)));
        facts = tv_and(facts, tv_implies(has_two, tv_at_most(least, array->stride.items[axis])));
    }
    return facts;
}

static void assume_of_array(TvEncoding *encoding, const TvParameter *list, TvPremise *premise, TvTerm fact) {
    if (list)
        assume_of_items(encoding, premise, list, fact);
    else
        tv_assume(encoding, premise, fact);
}

static TvPremise *premise_about(TvEncoding *encoding, const TvArray *array, TvSource source,
                                const char *claim) {
    TvPremise *premise =
        tv_premise(encoding, source, tv_format(encoding->arena, "%s %s", claim, array->name));
    if (premise) {
        premise->of_arrays = claim;
        premise->array = array->name;
    }
    return premise;
}

static void assume_default_array(TvEncoding *encoding, const TvParameter *list, TvArray *array,
                                 bool may_overlap, int64_t max_elements) {
    TvLogic *logic = encoding->logic;
    if (!may_overlap)
        array->separation =
            premise_about(encoding, array, TV_FROM_DEFAULT, "no two elements share an address in");
    assume_of_array(encoding, list, array->separation, follows_from_separation(array, logic));
    /* `self_overlap` reads as if it allowed any stride, so the verdict says what is left out. */
    TvPremise *signs = may_overlap && !array->is_view
                           ? premise_about(encoding, array, TV_FROM_DEFAULT, "no stride is negative in")
                           : NULL;
    if (signs)
        signs->is_used = signs->is_essential = true;
    if (!max_elements)
        return;
    TvTerm limit = tv_constant(encoding, max_elements);
    TvPremise *premise =
        premise_about(encoding, array, max_elements == INT64_C(1) << 31 ? TV_FROM_DEFAULT : TV_FROM_CONTRACT,
                      tv_format(encoding->arena, "the span is below %s elements in", tv_term_text(limit)));
    assume_of_array(encoding, list, premise,
                    tv_implies(tv_has_elements(array, logic), tv_less(tv_span(array, logic), limit)));
    TvTerm count = tv_size_from(array, 0, logic);
    if (array->separation && count) {
        TV_PUSH(encoding->arena, array->separation->facts, tv_less(count, limit));
        assume_of_array(encoding, list, premise, tv_less(count, limit));
    }
}

static TvTerms view_extents(TvEncoding *encoding, const TvExtent *extents, int rank) {
    TvTerms terms = {0};
    for (int axis = 0; axis < rank; axis++) {
        const TvExtent *extent = &extents[axis];
        TV_PUSH(
            encoding->arena, terms,
            extent->is_constant
                ? tv_constant(encoding, extent->value)
                : tv_wrap_unsigned(encoding->parameters[extent->param].value,
                                   tv_scalar_bits(encoding->problem->params.items[extent->param].scalar)));
    }
    return terms;
}

void tv_assume_default_arrays(TvEncoding *encoding) {
    const TvProblem *problem = encoding->problem;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        TvParameter *parameter = &encoding->parameters[i];
        if (param->kind == TV_PARAM_LIST)
            assume_default_array(encoding, parameter, &parameter->item, param->may_overlap_self,
                                 param->max_elements);
        else if (parameter->arrays.count)
            assume_default_array(encoding, NULL, parameter->arrays.items, param->may_overlap_self,
                                 param->max_elements);
    }
    TV_EACH (view, problem->view_arrays) {
        TvArray array = {.shape = view_extents(encoding, view->shape, view->rank),
                         .stride = view_extents(encoding, view->stride, view->rank),
                         .element_bits = tv_scalar_storage_bits(tv_result(view->view, 0)->type->scalar),
                         .is_view = true};
        array.name = tv_format(encoding->arena, "the view of %s made by %s",
                               problem->params.items[view->param].name, tv_op_text(encoding, view->view));
        assume_default_array(encoding, NULL, &array, view->may_overlap_self, view->max_elements);
        TV_PUSH(encoding->arena, encoding->parameters[view->param].arrays, array);
    }
}
