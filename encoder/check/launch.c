#include "encoder/check/launch.h"

#include "encoder/check/smt.h"
#include "model/usage.h"

/* Puts the value in the variable's place everywhere. The variable's range stays behind as a fact. */
static void eliminate(TvEncoding *encoding, TvTerm variable, TvTerm value) {
    TV_REQUIRE(tv_is_variable(variable) && !tv_mentions(value, variable));
    TvSubstitution change = tv_substitution(encoding->logic);
    tv_bind(&change, variable, value);
    ((TvSymbol *)variable->symbol)->defined_by = value;
    TvTerms facts = {0};
    TV_EACH (fact, encoding->launch_facts)
        tv_add_conjuncts(&facts, tv_substitute(&change, *fact));
    tv_add_conjuncts(&facts, tv_in_range(value, variable->range));
    encoding->launch_facts = facts;
    encoding->grid = tv_substitute_all(&change, encoding->grid);
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        TvParameter *own = &encoding->parameters[i];
        own->value = own->value ? tv_substitute(&change, own->value) : NULL;
        own->length = own->length ? tv_substitute(&change, own->length) : NULL;
        own->elements = own->elements ? tv_substitute(&change, own->elements) : NULL;
        own->tile = tv_substitute_all(&change, own->tile);
        TV_EACH (array, own->arrays)
            tv_substitute_in_array(&change, array);
    }
    TV_EACH (axiom, encoding->logic->axioms) {
        TvAxiom changed = {(*axiom)->variables, .triggers = tv_substitute_all(&change, (*axiom)->triggers)};
        changed.body = tv_substitute(&change, (*axiom)->body);
        *axiom = tv_duplicate(encoding->arena, &changed, 1, sizeof changed);
    }
}

/* Of the variables that an equation gives, takes one with no negative constant if possible, and else the
 * latest, so that a grid size goes before a parameter. */
static bool solve(TvEncoding *encoding, TvTerm zero) {
    TvTerm best = NULL, value = NULL;
    for (size_t i = 0; i < tv_monomial_count(zero); i++) {
        TvTerm variable = tv_monomial(zero, i);
        if (!tv_is_variable(variable) || tv_abs(tv_coefficient(zero, i)) != 1)
            continue;
        TvTerm solution = tv_subtract(variable, tv_times(zero, tv_coefficient(zero, i)));
        if (!tv_mentions(solution, variable) && (!best || solution->constant >= 0)) {
            best = variable;
            value = solution;
        }
    }
    if (best)
        eliminate(encoding, best, value);
    return best;
}

/* A size that a positive one divides becomes their product, so that the quotient is a variable. */
static bool factor(TvEncoding *encoding, TvTerm zero) {
    TvTerm size = zero->kind == TV_TERM_MODULO ? zero->arguments[0] : NULL,
           by = size ? zero->arguments[1] : NULL;
    if (!size || !tv_is_variable(size) || size->range.low < 0 || !tv_is_variable(by) || by->range.low < 1 ||
        size == by)
        return false;
    const char *name = tv_format(encoding->arena, "(%s // %s)", size->symbol->name, by->symbol->name);
    const TvRange range = {size->range.low > 0, size->range.high};
    TvSymbol *quotient = tv_launch_symbol(encoding, TV_ROLE_LAUNCH, range, name);
    quotient->defined_by = size;
    eliminate(encoding, size, tv_multiply(by, tv_application(encoding->logic, quotient, (TvTerms){0})));
    return true;
}

/* Until the step can use none of the equations among the launch's sizes and scalars. */
static void use_equations(TvEncoding *encoding, bool (*step)(TvEncoding *encoding, TvTerm zero)) {
    for (size_t i = 0; i < encoding->launch_facts.count;) {
        TvTerm fact = encoding->launch_facts.items[i];
        const bool is_equation = fact->kind == TV_TERM_ZERO && fact->roles == TV_ROLE_LAUNCH;
        i = is_equation && step(encoding, fact->arguments[0]) ? 0 : i + 1;
    }
}

static void settle_facts(TvEncoding *encoding) {
    use_equations(encoding, solve);
    encoding->launch = tv_new_context(encoding, NULL, tv_all(encoding->logic, encoding->launch_facts));
}

/* The facts that gave a variable its range stay, so nothing is lost. */
static void narrow_variables(TvEncoding *encoding) {
    TvMap seen = {.arena = encoding->arena};
    const TvTerms facts = encoding->launch_facts; /* the loop adds to them */
    TV_EACH (fact, facts) {
        TvTerms variables = tv_is_literal(*fact) ? tv_variables_in(*fact, TV_ROLE_LAUNCH) : (TvTerms){0};
        TV_EACH (variable, variables) {
            if (!tv_insert(&seen, *variable))
                continue;
            const TvRange range = tv_proved_range(encoding->launch, *variable);
            TvRange *own = &((TvSymbol *)(*variable)->symbol)->range;
            if (range.low < range.high)
                *own = (TvRange){tv_max(own->low, range.low), tv_min(own->high, range.high)};
            else
                tv_add_conjuncts(&encoding->launch_facts, tv_is_zero(tv_plus(*variable, -range.low)));
        }
    }
    tv_refresh_ranges(encoding->logic);
}

/* A view does not overlap itself if each stride, in some order, clears the span of the axes before it. */
static bool is_proved_nested(TvContext *context, const TvArray *array) {
    const TvTerm *shape = array->shape.items, *stride = array->stride.items;
    const size_t rank = array->shape.count;
    bool is_placed[TV_MAX_RANK + 1] = {false};
    TvTerm inner = tv_constant(context->encoding, 1);
    for (size_t placed = 0; inner && placed < rank; placed++) {
        size_t next = rank;
        for (size_t axis = rank; axis-- > 0;)
            if (!is_placed[axis] && (next == rank || stride[axis] == inner) &&
                (tv_is_value(shape[axis], 1) ||
                 tv_entails(context, tv_simplify(context, tv_at_most(inner, stride[axis])))))
                next = axis;
        TvTerm reach = next < rank ? tv_try_multiply(tv_plus(shape[next], -1), stride[next]) : NULL;
        is_placed[next] = true;
        inner = reach ? tv_add(inner, reach) : NULL;
    }
    return inner;
}

/* Where a pointer has a `len`, nothing says that its allocation holds the view: a stride may be "negative".
 */
static void settle_view(TvEncoding *encoding, TvArray *array, bool has_length) {
    /* They were read as unsigned before their signs were known, and must be spelt as an access spells them.
     */
    for (size_t axis = 0; axis < array->shape.count; axis++) {
        array->shape.items[axis] = tv_simplify(encoding->launch, array->shape.items[axis]);
        array->stride.items[axis] = tv_simplify(encoding->launch, array->stride.items[axis]);
    }
    TvContext *context = tv_assuming(encoding->launch, tv_has_elements(array, encoding->logic));
    TvTerm most = tv_constant(encoding, tv_power_of_two(TV_ADDRESS_BITS - 1) / array->element_bits);
    array->may_wrap =
        has_length &&
        !tv_entails(context, tv_simplify(context, tv_at_most(tv_span(array, encoding->logic), most)));
    if (!array->separation && !array->may_wrap && is_proved_nested(context, array))
        array->separation = TV_NEW(encoding->arena, TvPremise); /* listed nowhere */
}

static void encode_launch(TvEncoding *encoding) {
    tv_assume_launch(encoding);
    settle_facts(encoding);
    narrow_variables(encoding);
    use_equations(encoding, factor);
    settle_facts(encoding);
    TV_EACH (size, encoding->grid) {
        const TvRange ids = {0, tv_max(1, tv_min((*size)->range.high, TV_MAX_GRID_SIZE)) - 1};
        const char *key = tv_format(encoding->arena, "block%zu", encoding->block.count);
        tv_symbol(encoding->logic, TV_ROLE_BLOCK, ids, key)->defined_by = *size;
        tv_push(&encoding->block, tv_variable(encoding->logic, TV_ROLE_BLOCK, ids, key));
    }
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        TV_EACH (array, encoding->parameters[i].arrays)
            if (array->is_view)
                settle_view(encoding, array, encoding->parameters[i].elements);
}

TvEncoding *tv_encode(TvArena *arena, TvSmt *smt, const TvProblem *problem, TvEncodingOptions options) {
    TvEncoding *encoding = TV_NEW(arena, TvEncoding);
    *encoding = (TvEncoding){arena, .problem = problem, .options = options, .define = tv_define_value};
    encoding->logic = tv_logic_new(arena, smt, &smt->steps);
    encoding->ops = TV_NEW_ARRAY(arena, TvOpState, problem->entry->ops.count);
    encoding->values = encoding->carried = encoding->resolved = encoding->answers = encoding->conflicts =
        encoding->families = (TvMap){.arena = arena};
    TvOps body = problem->entry->body->ops;
    encoding->unconditional_ops =
        body.items[tv_min(tv_unconditional_op_count(problem->entry), body.count - 1)]->index;
    if (options.only_launch)
        encoding->storage = tv_lay_out(arena, problem, options.only_launch, &(TvError){0});
    encode_launch(encoding);
    return encoding;
}
