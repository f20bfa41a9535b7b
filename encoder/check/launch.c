#include "encoder/check/launch.h"

#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/matching.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/array.h"
#include "encoder/semantics/contract.h"
#include "encoder/semantics/defaults.h"
#include "encoder/semantics/parameters.h"
#include "encoder/semantics/recorded.h"

#include "model/usage.h"

static void substitute_in_parameter(TvSubstitution *substitution, TvParameter *parameter) {
    if (parameter->value)
        parameter->value = tv_substitute(substitution, parameter->value);
    if (parameter->length)
        parameter->length = tv_substitute(substitution, parameter->length);
    if (parameter->elements)
        parameter->elements = tv_substitute(substitution, parameter->elements);
    parameter->tile = tv_substitute_all(substitution, parameter->tile);
    TV_EACH (array, parameter->arrays)
        tv_substitute_in_array(substitution, array);
}

/* Puts the value in the variable's place everywhere. The variable's range stays behind as a fact. */
static void eliminate(TvEncoding *encoding, TvTerm variable, TvTerm value) {
    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind(&substitution, variable, value);
    ((TvSymbol *)variable->symbol)->defined_by = value;
    TvTerms facts = {0};
    TV_EACH (fact, encoding->launch_facts)
        tv_add_conjuncts(&facts, tv_substitute(&substitution, *fact));
    tv_add_conjuncts(&facts, tv_in_range(value, variable->range));
    encoding->launch_facts = facts;
    encoding->grid = tv_substitute_all(&substitution, encoding->grid);
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        substitute_in_parameter(&substitution, &encoding->parameters[i]);
    TV_EACH (axiom, encoding->logic->axioms)
        *axiom =
            tv_duplicate(encoding->arena,
                         &(TvAxiom){(*axiom)->variables, tv_substitute_all(&substitution, (*axiom)->triggers),
                                    tv_substitute(&substitution, (*axiom)->body)},
                         1, sizeof(TvAxiom));
}

/* The variable that an equation gives in the simplest terms: with no negative part if possible, and else the
 * latest, so that a grid size goes before a parameter. NULL where it gives none. */
static TvTerm solve_for(TvTerm term, TvTerm *value) {
    TvTerm best = NULL;
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm variable = tv_monomial(term, i);
        if (!tv_is_variable(variable) || tv_abs(tv_coefficient(term, i)) != 1)
            continue;
        TvTerm solution = tv_subtract(variable, tv_times(term, tv_coefficient(term, i)));
        if (!tv_mentions(solution, variable) && (!best || solution->constant >= 0)) {
            best = variable;
            *value = solution;
        }
    }
    return best;
}

static bool eliminate_one(TvEncoding *encoding) {
    TV_EACH (fact, encoding->launch_facts) {
        bool is_equation = (*fact)->kind == TV_TERM_ZERO && (*fact)->roles == TV_ROLE_LAUNCH;
        TvTerm value = NULL, variable = is_equation ? solve_for((*fact)->arguments[0], &value) : NULL;
        if (variable) {
            eliminate(encoding, variable, value);
            return true;
        }
    }
    return false;
}

/* A size that a positive one divides becomes their product, so that the quotient is a variable. */
static bool factor_one(TvEncoding *encoding) {
    TV_EACH (fact, encoding->launch_facts) {
        TvTerm remainder = (*fact)->kind == TV_TERM_ZERO ? (*fact)->arguments[0] : NULL;
        if (!remainder || remainder->kind != TV_TERM_MODULO || remainder->roles != TV_ROLE_LAUNCH)
            continue;
        TvTerm size = remainder->arguments[0], divisor = remainder->arguments[1];
        if (!tv_is_variable(size) || size->range.low < 0 || !tv_is_variable(divisor) ||
            divisor->range.low < 1 || size == divisor)
            continue;
        TvSymbol *quotient =
            tv_symbol(encoding->logic, TV_ROLE_LAUNCH, (TvRange){size->range.low > 0, size->range.high},
                      tv_launch_key(encoding, tv_format(encoding->arena, "(%s // %s)", size->symbol->name,
                                                        divisor->symbol->name)));
        quotient->defined_by = size;
        eliminate(encoding, size,
                  tv_multiply(divisor, tv_application(encoding->logic, quotient, (TvTerms){0})));
        return true;
    }
    return false;
}

static void gather_facts(TvEncoding *encoding) {
    encoding->launch = tv_context_new(encoding->logic);
    TV_EACH (fact, encoding->launch_facts)
        tv_add_fact(encoding->launch, *fact, TV_FACT_LAUNCH);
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
            TvRange range = tv_range_in(encoding->launch, *variable);
            tv_certify_step(encoding->launch, tv_in_range(*variable, range));
            if (range.low < range.high)
                tv_narrow(*variable, range);
            else
                tv_add_conjuncts(&encoding->launch_facts, tv_is_zero(tv_plus(*variable, -range.low)));
        }
    }
    tv_refresh_ranges(encoding->logic);
}

static void settle_facts(TvEncoding *encoding) {
    while (eliminate_one(encoding)) {
    }
    gather_facts(encoding);
}

static void declare_blocks(TvEncoding *encoding) {
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        TvTerm size = encoding->grid.items[axis];
        TvInt most = tv_max(1, tv_min(size->range.high, TV_MAX_GRID_SIZE));
        TvSymbol *id = tv_symbol(encoding->logic, TV_ROLE_BLOCK, (TvRange){0, most - 1},
                                 tv_format(encoding->arena, "block%zu", axis));
        id->meaning = tv_format(encoding->arena, "the block's id on grid axis %zu", axis);
        id->defined_by = size;
        TV_PUSH(encoding->arena, encoding->block, tv_application(encoding->logic, id, (TvTerms){0}));
    }
}

/* Each stride, in some order, clears the span of the axes before it. */
static bool is_proved_nested(TvEncoding *encoding, const TvArray *array) {
    TvContext *context = tv_assuming(encoding->launch, tv_has_elements(array, encoding->logic));
    bool is_placed[TV_MAX_RANK] = {false};
    TvTerm inner = tv_constant(encoding, 1);
    for (size_t placed = 0; placed < array->shape.count; placed++) {
        size_t next = array->shape.count;
        for (size_t axis = array->shape.count; axis-- > 0;) {
            TvTerm stride = array->stride.items[axis];
            if (!is_placed[axis] && (next == array->shape.count || stride == inner) &&
                (tv_is_value(array->shape.items[axis], 1) ||
                 tv_entails(context, tv_simplify(context, tv_at_most(inner, stride)))))
                next = axis;
        }
        TvTerm reach = next < array->shape.count
                           ? tv_try_multiply(tv_plus(array->shape.items[next], -1), array->stride.items[next])
                           : NULL;
        if (!reach)
            return false;
        is_placed[next] = true;
        inner = tv_add(inner, reach);
    }
    return true;
}

static void prove_views_separate(TvEncoding *encoding) {
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        TV_EACH (array, encoding->parameters[i].arrays)
            if (array->is_view && !array->separation && is_proved_nested(encoding, array))
                array->separation = TV_NEW(encoding->arena, TvPremise);
}

static void encode_launch(TvEncoding *encoding) {
    tv_declare_parameters(encoding);
    tv_assume_grid(encoding);
    tv_assume_what_the_dump_states(encoding);
    tv_assume_requirements(encoding);
    tv_assume_recorded_contents(encoding);
    tv_assume_default_arrays(encoding);
    settle_facts(encoding);
    narrow_variables(encoding);
    while (factor_one(encoding)) {
    }
    settle_facts(encoding);
    declare_blocks(encoding);
    prove_views_separate(encoding);
}

TvEncoding *tv_encode(TvArena *arena, TvSmt *smt, const TvProblem *problem, TvEncodingOptions options) {
    TvEncoding *encoding = TV_NEW(arena, TvEncoding);
    *encoding = (TvEncoding){
        .arena = arena, .logic = tv_logic_new(arena, smt), .problem = problem, .options = options};
    encoding->ops = TV_NEW_ARRAY(arena, TvOpState, problem->entry->ops.count);
    encoding->values = encoding->carried = encoding->resolved = (TvMap){.arena = arena};
    TvOps body = problem->entry->body->ops;
    encoding->unconditional_ops =
        body.items[tv_min(tv_unconditional_op_count(problem->entry), body.count - 1)]->index;
    if (options.only_launch)
        encoding->storage = tv_lay_out(arena, problem, options.only_launch, &(TvError){0});
    encoding->logic->certifier = options.certifier;
    encode_launch(encoding);
    return encoding;
}
