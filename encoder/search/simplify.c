#include "encoder/search/simplify.h"

#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/division.h"
#include "encoder/search/matching.h"
#include "encoder/search/refinement.h"

enum { ENTAILMENT_ROUNDS = 14, MODELS_TRIED = 8 };

static bool is_counterexample(const TvContext *context, TvTerm formula, TvValuation *model) {
    if (tv_value_of(model, formula) || tv_value_is_guessed(model, formula))
        return false;
    for (size_t i = context->facts.count; i-- > 0;) {
        const TvFact *fact = &context->facts.items[i];
        if (!tv_value_of(model, fact->formula) ||
            (fact->kind != TV_FACT_LAUNCH && tv_value_is_guessed(model, fact->formula)))
            return false;
    }
    return true;
}

/* Nested contexts ask the same things again. Giving up costs a proof at worst. */
static bool is_hopeless(const TvContext *context, TvTerm formula) {
    const TvLogic *logic = context->logic;

    if (tv_lookup(&context->unproved, formula) || tv_smt_is_exhausted(logic->smt) ||
        tv_lookup(&logic->undecided_twice, formula))
        return true;
    for (size_t age = 1; age <= MODELS_TRIED && age <= logic->models.count; age++)
        if (is_counterexample(context, formula, logic->models.items[logic->models.count - age]))
            return true;
    return false;
}

static bool search_proves(TvContext *context, TvTerm formula) {
    TvLogic *logic = context->logic;
    if (is_hopeless(context, formula))
        return false;
    if (tv_has_long_chain(context, formula))
        return true;
    TvRefinement *search = tv_refinement_open(context);
    tv_refinement_assert(search, tv_not(formula));
    TvAnswer answer = tv_refinement_solve(search, (TvTerms){0}, ENTAILMENT_ROUNDS);
    if (answer == TV_SATISFIABLE)
        TV_PUSH(logic->arena, logic->models, tv_refinement_model(search));
    tv_refinement_close(search);
    if (answer == TV_UNDECIDED && !tv_smt_is_exhausted(logic->smt) && !tv_insert(&logic->undecided, formula))
        tv_insert(&logic->undecided_twice, formula);
    if (answer != TV_UNSATISFIABLE)
        tv_insert(&context->unproved, formula);
    return answer == TV_UNSATISFIABLE;
}

static bool is_obvious(TvContext *context, TvTerm formula) {
    if (!tv_is_obvious(context, formula))
        return false;
    tv_certify_step(context, formula);
    return true;
}

bool tv_entails(TvContext *context, TvTerm formula) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            if (!tv_entails(context, *part))
                return false;
        return true;
    }
    if (is_obvious(context, formula))
        return true;
    if (tv_is_false(formula) || tv_is_obvious(context, tv_not(formula)) || !search_proves(context, formula))
        return false;
    tv_certify_step(context, formula);
    tv_add_fact(context, formula, TV_FACT_DERIVED);
    return true;
}

typedef struct {
    TvContext *context;
    bool may_ask_solver;
} Simplifier;

static TvTerm simplify(void *state, TvTerm term);

static bool proves(const Simplifier *simplifier, TvTerm formula) {
    return (simplifier->may_ask_solver ? tv_entails : is_obvious)(simplifier->context, formula);
}

/* An axiom about an array's elements applies only inside the array, so the solver must be told that much. */
static void keep_condition(Simplifier *simplifier, TvTerm condition) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, condition);
    TV_EACH (conjunct, conjuncts)
        if ((*conjunct)->kind == TV_TERM_NOT_NEGATIVE)
            tv_add_fact(simplifier->context, tv_map_arguments(*conjunct, simplify, simplifier),
                        TV_FACT_DERIVED);
}

static TvTerm simplify_choice(Simplifier *simplifier, TvTerm choice) {
    TvTerm condition = simplify(simplifier, choice->arguments[0]);
    if (tv_is_false(condition))
        return simplify(simplifier, choice->arguments[2]);
    if (tv_is_true(condition) && choice->is_expected && choice->arguments[1]->kind == TV_TERM_SYMBOL)
        keep_condition(simplifier, choice->arguments[0]);
    if (tv_is_true(condition) || (choice->is_expected && proves(simplifier, condition)))
        return simplify(simplifier, choice->arguments[1]);
    if (!choice->is_expected)
        return tv_map_arguments(choice, simplify, simplifier);
    TvTerm then = simplify(simplifier, choice->arguments[1]);
    return tv_usually(condition, then, tv_simplify_quickly(simplifier->context, choice->arguments[2]));
}

static TvTerm simplify_bit_and(TvContext *context, TvTerm term) {
    for (size_t i = 0; i < 2; i++) {
        TvRange range = tv_range_in(context, term->arguments[i]);
        int bits = tv_bit_length(range.high);
        if (range.low >= 0 && bits < term->bits &&
            is_obvious(context, tv_in_range(term->arguments[i], tv_unsigned_range(bits))))
            return tv_bit_and(term->arguments[0], term->arguments[1], bits);
    }
    return term;
}

/* The signs of a division that stays are kept as facts, which spares the solver finding them again. */
static TvTerm simplify_division(TvContext *context, TvTerm term) {
    TvTerm dividend = term->arguments[0], divisor = term->arguments[1];
    if (is_obvious(context, tv_below(dividend, divisor)))
        return term->kind == TV_TERM_DIVIDE ? tv_number(term->logic, 0) : dividend;
    TvTerms signs = TV_TERMS(tv_not_negative(dividend), NULL);
    signs.items[1] = tv_positive(divisor);
    TV_EACH (sign, signs)
        if (!tv_is_number(divisor) && is_obvious(context, *sign))
            tv_add_fact(context, *sign, TV_FACT_DERIVED);
    return term;
}

/* Whether the formula bounds this element by the launch's sizes alone. */
static bool is_bound_on(TvTerm element, TvTerm formula) {
    TvTerm row = formula->kind == TV_TERM_NOT_NEGATIVE ? formula->arguments[0] : NULL;
    TvInt coefficient = row ? tv_coefficient_of(row, element) : 0;
    return coefficient &&
           !(tv_subtract(row, tv_times(element, coefficient))->roles & ~(unsigned)TV_ROLE_LAUNCH);
}

static void learn_bounds(TvContext *context, TvTerm element, TvTerm truth) {
    if (is_bound_on(element, truth) && !tv_is_known(context, truth)) {
        tv_certify_step(context, truth);
        tv_add_fact(context, truth, TV_FACT_DERIVED);
    }
    if (truth->kind == TV_TERM_AND)
        TV_EACH (part, tv_arguments(truth))
            learn_bounds(context, element, *part);
    TvTerm left = NULL;
    for (size_t i = 0; truth->kind == TV_TERM_OR && i < truth->count; i++) {
        if (tv_is_obvious(context, tv_not(truth->arguments[i])))
            continue;
        if (left)
            return;
        left = truth->arguments[i];
    }
    if (left)
        learn_bounds(context, element, left);
}

/* What the contract says of each element of an array is otherwise known only to the solver, not to chains. */
static void learn_of_element(TvContext *context, TvTerm element) {
    TvTerms instances = {0};
    TV_EACH (axiom, context->logic->axioms)
        if ((*axiom)->variables.count <= element->count)
            tv_suggest_instances(*axiom, TV_TERMS(element), &instances);
    TV_EACH (instance, instances)
        learn_bounds(context, element, *instance);
}

/* The arguments have been simplified. */
static TvTerm simplify_top(Simplifier *simplifier, TvTerm term) {
    TvContext *context = simplifier->context;
    const TvTerm *arguments = term->arguments;
    switch (term->kind) {
    case TV_TERM_WRAP: {
        TvTerm exact = tv_align_divisions(context, arguments[0]);
        return proves(simplifier, tv_in_range(exact, term->range)) ? exact : term;
    }
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: return simplify_division(context, term);
    case TV_TERM_MINIMUM:
        for (size_t i = 0; i < 2; i++)
            if (is_obvious(context, tv_at_most(arguments[i], arguments[1 - i])))
                return arguments[i];
        return term;
    case TV_TERM_BIT_AND: return simplify_bit_and(context, term);
    case TV_TERM_SYMBOL:
        if (term->symbol->role == TV_ROLE_CONTENTS && term->count)
            learn_of_element(context, term);
        return term;
    default: break;
    }
    if (!tv_is_formula(term) || tv_is_true(term) || tv_is_false(term))
        return term;
    if (is_obvious(context, term))
        return term->logic->truth;
    return is_obvious(context, tv_not(term)) ? term->logic->falsehood : term;
}

static TvTerm simplify(void *state, TvTerm term) {
    Simplifier *simplifier = state;
    if (term->roles == TV_ROLE_ITERATION && tv_is_variable(term) &&
        tv_is_known(simplifier->context, tv_not_negative(tv_times(term, -1))))
        return tv_number(term->logic, 0);
    if (!term->count)
        return term;
    TvTerm result = tv_lookup(&simplifier->context->simplified[simplifier->may_ask_solver], term);
    if (result)
        return result;
    if (term->kind == TV_TERM_CHOICE) {
        result = simplify_choice(simplifier, term);
    } else {
        result = tv_map_arguments(term, simplify, simplifier);
        /* A constructor may have put the atom in a sum. */
        bool is_reshaped = tv_is_atom(term) && result->kind == TV_TERM_SUM;
        result = is_reshaped ? simplify(simplifier, result) : simplify_top(simplifier, result);
    }
    tv_store(&simplifier->context->simplified[simplifier->may_ask_solver], term, result);
    return result;
}

TvTerm tv_simplify_quickly(TvContext *context, TvTerm term) {
    return simplify(&(Simplifier){context, false}, term);
}

/* A fact that is learnt on the way may settle something that was passed earlier. */
TvTerm tv_simplify(TvContext *context, TvTerm term) {
    size_t fact_count = context->facts.count;
    term = simplify(&(Simplifier){context, true}, term);
    return context->facts.count == fact_count ? term : tv_simplify_quickly(context, term);
}

/* The branch of a choice that would make the formula false, or 0: an unsigned index below a size is not
 * negative, and an index that passes a bounds check is not the one that parks a lane. */
static size_t impossible_branch(TvContext *context, TvTerm formula, TvTerm choice) {
    for (size_t branch = 2; branch > choice->is_expected; branch--) {
        if (!choice->is_expected && (choice->arguments[branch]->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerm taken = tv_replace(formula, choice, choice->arguments[branch]);
        if (tv_is_false(taken) || is_obvious(context, tv_not(taken)))
            return branch;
    }
    return 0;
}

static void absorb(TvContext *context, TvTerm formula);

static bool absorb_by_branch(TvContext *context, TvTerm literal) {
    TvTerms parts = tv_subterms(literal);
    for (size_t i = parts.count; i-- > 0;) {
        TvTerm choice = parts.items[i];
        size_t branch = choice->kind == TV_TERM_CHOICE ? impossible_branch(context, literal, choice) : 0;
        if (branch) {
            absorb(context, branch == 2 ? choice->arguments[0] : tv_not(choice->arguments[0]));
            absorb(context, tv_replace(literal, choice, choice->arguments[3 - branch]));
            return true;
        }
    }
    return false;
}

/* For d > 0, a / d < n gives a < n * d. */
static void bound_dividend(TvContext *context, TvTerm fact) {
    TvTerm row = fact->kind == TV_TERM_NOT_NEGATIVE ? fact->arguments[0] : NULL;
    for (size_t i = 0; row && i < tv_monomial_count(row); i++) {
        TvTerm quotient = tv_monomial(row, i), limit = tv_plus(tv_add(row, quotient), 1);
        if (quotient->kind != TV_TERM_DIVIDE || tv_is_number(quotient->arguments[1]) ||
            (limit->roles & ~(unsigned)TV_ROLE_LAUNCH) || !(quotient->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerm bound = tv_try_multiply(limit, quotient->arguments[1]);
        if (bound && is_obvious(context, tv_positive(quotient->arguments[1]))) {
            tv_certify_step(context, tv_less(quotient->arguments[0], bound));
            tv_add_fact(context, tv_less(quotient->arguments[0], bound), TV_FACT_DERIVED);
        }
    }
}

static size_t size_if_wrapping(TvTerm formula) {
    TvTerms parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_WRAP)
            return parts.count;
    return 0;
}

/* The masks of the digits show that the whole index does not wrap, so they go first. */
static void absorb_all(TvContext *context, TvTerms formulas) {
    size_t *sizes = TV_NEW_ARRAY(context->logic->arena, size_t, formulas.count);
    for (size_t i = 0; i < formulas.count; i++)
        sizes[i] = size_if_wrapping(formulas.items[i]);
    for (size_t done = 0; done < formulas.count; done++) {
        size_t next = 0;
        for (size_t i = 1; i < formulas.count; i++)
            next = sizes[i] < sizes[next] ? i : next;
        sizes[next] = SIZE_MAX;
        absorb(context, formulas.items[next]);
    }
}

static void absorb(TvContext *context, TvTerm formula) {
    if (formula->kind != TV_TERM_AND)
        formula = tv_simplify_quickly(context, formula);
    if (formula->kind == TV_TERM_AND) {
        absorb_all(context, tv_arguments(formula));
    } else if (!tv_is_literal(formula) || !absorb_by_branch(context, formula)) {
        formula = tv_simplify(context, formula);
        tv_add_fact(context, formula, TV_FACT_GIVEN);
        bound_dividend(context, formula);
    }
}

TvContext *tv_assuming(TvContext *parent, TvTerm formula) {
    if (tv_is_true(formula))
        return parent;
    TvContext *context = (TvContext *)tv_lookup(&parent->children, formula);
    if (!context) {
        context = tv_context_child(parent);
        absorb(context, formula);
        tv_store(&parent->children, formula, context);
    }
    return context;
}
