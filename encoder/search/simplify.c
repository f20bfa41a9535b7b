#include "encoder/search/simplify.h"

#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/division.h"
#include "encoder/search/matching.h"
#include "encoder/search/quotient.h"
#include "encoder/search/refinement.h"
#include "encoder/search/rows.h"
#include "encoder/search/state.h"
#include "encoder/search/table.h"

static bool is_counterexample(const TvFacts *facts, TvTerm formula, TvValuation *model) {
    if (tv_value_of(model, formula) || tv_value_is_guessed(model, formula))
        return false;
    for (size_t i = facts->list.count; i-- > 0;) {
        const TvFact *fact = &facts->list.items[i];
        if (!tv_value_of(model, fact->formula) ||
            (fact->kind != TV_FACT_LAUNCH && tv_value_is_guessed(model, fact->formula)))
            return false;
    }
    return true;
}

/* Nested contexts ask the same things again. Giving up costs a proof at worst. */
static bool is_hopeless(const TvFacts *facts, TvTerm formula) {
    TvLogic *logic = facts->logic;
    const TvSearchState *state = tv_search_state(logic);
    if (tv_lookup(&facts->unproved, formula) || tv_smt_is_exhausted(logic->smt) ||
        tv_lookup(&state->undecided_twice, formula))
        return true;
    for (size_t age = 1; age <= TV_SIMPLIFY_MODELS_TRIED && age <= state->models.count; age++)
        if (is_counterexample(facts, formula, state->models.items[state->models.count - age]))
            return true;
    return false;
}

/* Bounds on one term mostly have like proofs, in any context. */
static TvTerm subject_of(TvTerm formula) {
    TvTerm term = tv_is_literal(formula) ? formula->arguments[0] : NULL;
    return term ? tv_monomial(term, tv_monomial_count(term) - 1) : formula;
}

static TvAnswer refute_negation(TvFacts *facts, TvTerm formula, const TvRefinement *earlier, int rounds) {
    TvSearchState *state = tv_search_state(facts->logic);
    TvRefinement *search = tv_refinement_open(facts);
    tv_refinement_assert(search, tv_not(formula));
    tv_refinement_follow(search, earlier);
    const TvAnswer answer = tv_refinement_solve(search, (TvTerms){0}, rounds);
    if (answer == TV_SATISFIABLE)
        TV_PUSH(facts->logic->arena, state->models, tv_refinement_model(search));
    if (answer == TV_UNSATISFIABLE) {
        tv_note_solved(search, facts->context, formula);
        tv_store(&state->proofs, subject_of(formula), search);
        if (!tv_lookup(&state->solved, formula))
            tv_store(&state->solved, formula, search);
    }
    tv_refinement_close(search);
    return answer;
}

/* An earlier proof's lemmas may mislead, so the search starts afresh unless they soon settle it. */
static bool search_proves(TvFacts *facts, TvTerm formula) {
    TvLogic *logic = facts->logic;
    TvSearchState *state = tv_search_state(logic);
    const TvRefinement *same = tv_lookup(&state->solved, formula);
    if (same && tv_refinement_holds_in(same, facts)) {
        tv_note_solved(same, facts->context, formula);
        return true;
    }
    if (is_hopeless(facts, formula))
        return false;
    const TvRefinement *earlier = tv_lookup(&state->proofs, subject_of(formula));
    TvAnswer answer =
        earlier ? refute_negation(facts, formula, earlier, TV_SIMPLIFY_FOLLOWING_ROUNDS) : TV_UNDECIDED;
    if (answer == TV_UNDECIDED)
        answer = refute_negation(facts, formula, NULL, TV_SIMPLIFY_ENTAILMENT_ROUNDS);
    if (answer == TV_UNDECIDED && tv_has_long_combination(facts, formula))
        return true;
    if (answer == TV_UNDECIDED && !tv_smt_is_exhausted(logic->smt) && !tv_insert(&state->undecided, formula))
        tv_insert(&state->undecided_twice, formula);
    if (answer != TV_UNSATISFIABLE)
        tv_insert(&facts->unproved, formula);
    return answer == TV_UNSATISFIABLE;
}

bool tv_can_prove(TvFacts *facts, TvTerm formula) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            if (!tv_can_prove(facts, *part))
                return false;
        return true;
    }
    if (tv_is_obvious(facts, formula))
        return true;
    if (tv_is_false(formula) || tv_is_plain(facts, tv_not(formula)) || !search_proves(facts, formula))
        return false;
    tv_add_fact(facts, formula, TV_FACT_DERIVED);
    return true;
}

typedef struct {
    TvFacts *facts;
    bool may_ask_solver;
} Simplifier;

static TvTerm simplify(void *state, TvTerm term);

static TvTerm equated(TvFacts *facts, TvTerm from, TvTerm to) {
    if (from != to)
        tv_store(&facts->equals, from, to);
    return to;
}

static TvTerm collapsed(TvFacts *facts, TvTerm atom, int which, TvTerm value) {
    tv_note(facts->context, tv_equal(atom, value), TV_BY_COLLAPSE,
            TV_TERMS(atom, tv_number(facts->logic, which)));
    return equated(facts, atom, value);
}

static bool proves(const Simplifier *simplifier, TvTerm formula) {
    return (simplifier->may_ask_solver ? tv_can_prove : tv_is_obvious)(simplifier->facts, formula);
}

/* An axiom about an array's elements applies only inside the array, so the solver must be told that much. */
static void keep_condition(Simplifier *simplifier, TvTerm condition) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, condition);
    TV_EACH (conjunct, conjuncts)
        if ((*conjunct)->kind == TV_TERM_NOT_NEGATIVE)
            tv_add_fact(simplifier->facts, tv_map_arguments(*conjunct, simplify, simplifier),
                        TV_FACT_DERIVED);
}

static TvTerm simplify_choice(Simplifier *simplifier, TvTerm choice) {
    TvTerm condition = simplify(simplifier, choice->arguments[0]);
    if (tv_is_false(condition))
        return simplify(simplifier, choice->arguments[2]);
    if (tv_is_true(condition) && choice->is_expected && choice->arguments[1]->kind == TV_TERM_SYMBOL)
        keep_condition(simplifier, choice->arguments[0]);
    if (choice->is_expected && proves(simplifier, condition))
        condition = equated(simplifier->facts, condition, choice->logic->truth);
    if (tv_is_true(condition))
        return simplify(simplifier, choice->arguments[1]);
    if (!choice->is_expected)
        return tv_map_arguments(choice, simplify, simplifier);
    TvTerm then = simplify(simplifier, choice->arguments[1]);
    return tv_usually(condition, then,
                      simplify(&(Simplifier){simplifier->facts, false}, choice->arguments[2]));
}

static TvTerm simplify_bit_and(TvFacts *facts, TvTerm term) {
    for (size_t i = 0; i < 2; i++) {
        TvRange range = tv_range_in(facts, term->arguments[i]);
        int bits = tv_bit_length(range.high);
        if (range.low < 0 || bits >= term->bits)
            continue;
        TvTerm fits = tv_in_range(term->arguments[i], tv_unsigned_range(bits));
        if (!tv_is_obvious(facts, fits))
            continue;
        tv_derive(facts->context, TV_BY_WEAKENING,
                  TV_TERMS(fits, tv_in_range(term->arguments[1 - i], tv_unsigned_range(bits))));
        return collapsed(facts, term, bits, tv_bit_and(term->arguments[0], term->arguments[1], bits));
    }
    return term;
}

/* The signs of a division that stays are kept as facts, which spares the solver finding them again. */
static TvTerm simplify_division(TvFacts *facts, TvTerm term) {
    TvTerm dividend = term->arguments[0], divisor = term->arguments[1];
    if (tv_is_plain(facts, tv_below(dividend, divisor)))
        return collapsed(facts, term, 0, term->kind == TV_TERM_DIVIDE ? tv_number(term->logic, 0) : dividend);
    TvTerms signs = TV_TERMS(tv_not_negative(dividend), NULL);
    signs.items[1] = tv_positive(divisor);
    TV_EACH (sign, signs)
        if (!tv_is_number(divisor) && tv_is_obvious(facts, *sign))
            tv_add_fact(facts, *sign, TV_FACT_DERIVED);
    return term;
}

/* Whether the formula bounds this element by what is the same in every block. */
static bool is_bound_on(TvTerm element, TvTerm formula) {
    TvTerm row = formula->kind == TV_TERM_NOT_NEGATIVE ? formula->arguments[0] : NULL;
    TvInt coefficient = row ? tv_coefficient_of(row, element) : 0;
    return coefficient && !(tv_subtract(row, tv_times(element, coefficient))->roles &
                            ~(unsigned)(TV_ROLE_LAUNCH | TV_ROLE_CONTENTS));
}

static void learn_bounds(TvFacts *facts, TvTerm element, TvTerm truth) {
    if (is_bound_on(element, truth) && !tv_is_known(facts, truth)) {
        tv_add_fact(facts, truth, TV_FACT_DERIVED);
    }
    if (truth->kind == TV_TERM_AND)
        TV_EACH (part, tv_arguments(truth))
            learn_bounds(facts, element, *part);
    for (size_t i = 0; truth->kind == TV_TERM_OR && i < truth->count; i++) {
        TvTerm left = truth->arguments[i], others = truth->logic->falsehood;
        if (tv_is_literal(left) ? !is_bound_on(element, left) || tv_is_known(facts, left)
                                : !tv_mentions(left, element))
            continue;
        TV_EACH (part, tv_arguments(truth))
            others = *part == left ? others : tv_or(others, *part);
        if (tv_is_obvious(facts, tv_not(others)))
            learn_bounds(facts, element,
                         tv_note(facts->context, left, TV_BY_RESOLUTION, TV_TERMS(left, others)));
    }
}

/* The element, and those of its array that the contract names, such as the first and the last. */
static TvTerms with_named_elements(const TvFacts *facts, TvTerm element) {
    TvTerms elements = {0};
    tv_push(&elements, element);
    TV_EACH (fact, facts->list) {
        const bool is_bound = fact->kind == TV_FACT_LAUNCH && tv_is_literal(fact->formula);
        const TvTerms named = is_bound ? tv_symbols_in(fact->formula, TV_ROLE_CONTENTS) : (TvTerms){0};
        TV_EACH (other, named)
            if ((*other)->symbol == element->symbol && !tv_terms_contain(elements, *other))
                tv_push(&elements, *other);
    }
    return elements;
}

/* What the contract says of each element of an array is otherwise known only to the solver, not to
 * combinations. */
static void learn_of_element(TvFacts *facts, TvTerm element) {
    TvTerms instances = {0};
    TV_EACH (axiom, facts->logic->axioms) {
        const size_t variables = (*axiom)->variables.count;
        const bool relates_two =
            variables == 2 && element->count == 1 && (element->roles & TV_INSTANCE_ROLES);
        const TvTerms elements = relates_two ? with_named_elements(facts, element) : TV_TERMS(element);
        if (relates_two ? elements.count <= 1 + TV_SIMPLIFY_MAX_NAMED_ELEMENTS : variables <= element->count)
            tv_suggest_instances(*axiom, elements, &instances);
    }
    TV_EACH (instance, instances)
        learn_bounds(facts, element, *instance);
}

static TvTerm simplify_wrap(Simplifier *simplifier, TvTerm wrap) {
    TvFacts *facts = simplifier->facts;
    TvTerms pairs;
    TvTerm wide = wrap->arguments[0], exact = tv_align_divisions(facts, wide, &pairs);
    if (simplifier->may_ask_solver && !tv_is_obvious(facts, tv_in_range(exact, wrap->range)))
        tv_bound_quotients(facts, exact);
    if (!proves(simplifier, tv_in_range(exact, wrap->range)))
        return wrap;
    if (exact == wide)
        return collapsed(facts, wrap, 0, wide);
    TvTerm one = tv_number(wrap->logic, 1), gap = tv_subtract(wide, exact);
    tv_note_image(facts->context, wide, tv_is_zero(gap), pairs);
    for (int sign = 1; sign >= -1; sign -= 2) {
        TvTerm margin = tv_times(tv_plus(exact, sign > 0 ? -wrap->range.low : -wrap->range.high), sign),
               shift = tv_times(gap, sign);
        tv_derive(facts->context, TV_BY_BOUND, TV_TERMS(shift));
        tv_note_combination(facts->context, tv_add(margin, shift), one, TV_TERMS(margin, one, shift, one));
    }
    collapsed(facts, wrap, 0, wide);
    tv_derive(facts->context, TV_BY_EQUATIONS, TV_TERMS(tv_subtract(wrap, wide), one, gap, one));
    return equated(facts, wrap, exact);
}

/* The arguments have been simplified. */
static TvTerm simplify_top(Simplifier *simplifier, TvTerm term) {
    TvFacts *facts = simplifier->facts;
    const TvTerm *arguments = term->arguments;
    switch (term->kind) {
    case TV_TERM_WRAP: return simplify_wrap(simplifier, term);
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: return simplify_division(facts, term);
    case TV_TERM_MINIMUM:
        for (size_t i = 0; i < 2; i++)
            if (tv_is_plain(facts, tv_at_most(arguments[i], arguments[1 - i])))
                return collapsed(facts, term, (int)i, arguments[i]);
        return term;
    case TV_TERM_BIT_AND: return simplify_bit_and(facts, term);
    case TV_TERM_SYMBOL:
        if (term->symbol->role == TV_ROLE_CONTENTS && term->count)
            learn_of_element(facts, term);
        if (term->symbol->role == TV_ROLE_CONTENTS && simplifier->may_ask_solver)
            tv_bound_by_table(facts, term);
        return term;
    default: break;
    }
    if (!tv_is_formula(term) || tv_is_true(term) || tv_is_false(term))
        return term;
    if (tv_is_obvious(facts, term))
        return equated(facts, term, term->logic->truth);
    return tv_is_plain(facts, tv_not(term)) ? equated(facts, term, term->logic->falsehood) : term;
}

static TvTerm simplify(void *state, TvTerm term) {
    Simplifier *simplifier = state;
    if (term->roles == TV_ROLE_ITERATION && tv_is_variable(term) &&
        tv_is_known(simplifier->facts, tv_not_negative(tv_times(term, -1)))) {
        tv_note(simplifier->facts->context, tv_is_zero(term), TV_BY_SQUEEZE, TV_TERMS(term));
        return equated(simplifier->facts, term, tv_number(term->logic, 0));
    }
    if (!term->count)
        return term;
    TvTerm result = tv_lookup(&simplifier->facts->simplified[simplifier->may_ask_solver], term);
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
    tv_store(&simplifier->facts->simplified[simplifier->may_ask_solver], term, result);
    return result;
}

/* Goes through a term as tv_rewrite will, to see which of the known equalities it needs. */
typedef struct {
    const TvFacts *facts;
    TvMap images, used;
    TvTerms pairs;
} PairCollector;

static TvTerm collect_pairs(void *state, TvTerm term) {
    PairCollector *collector = state;
    TvTerm image = term->roles ? tv_lookup(&collector->images, term) : term;
    if (image)
        return image;
    image = tv_map_arguments(term, collect_pairs, state);
    TvTerm equal = tv_lookup(&collector->facts->equals, image);
    if (equal && tv_insert(&collector->used, image))
        tv_terms_append(term->logic->arena, &collector->pairs, TV_TERMS(image, equal));
    tv_store(&collector->images, term, equal ? equal : image);
    return equal ? equal : image;
}

/* A fact that is learnt on the way may settle something that was passed earlier. */
static TvTerm simplest(TvFacts *facts, TvTerm term, bool may_ask_solver) {
    const size_t fact_count = facts->list.count;
    term = simplify(&(Simplifier){facts, may_ask_solver}, term);
    return !may_ask_solver || facts->list.count == fact_count ? term : simplest(facts, term, false);
}

/* The checker applies each pair wherever it fits, which may lead it to a term that has not been looked at. */
TvTerms tv_find_rewrites(TvFacts *facts, TvTerm term, bool may_ask_solver, TvTerm *image) {
    TvTerms pairs = {0};
    *image = term;
    for (int attempt = 0; attempt < TV_SIMPLIFY_REWRITE_ATTEMPTS; attempt++) {
        TvTerm wanted = simplest(facts, *image, may_ask_solver), before = NULL;
        if (wanted == *image)
            break;
        PairCollector collector = {
            facts, {.arena = facts->logic->arena}, {.arena = facts->logic->arena}, {0}};
        *image = term;
        for (int round = 0; round < TV_MAX_REWRITES && *image != before; round++)
            *image = collect_pairs(&collector, before = *image);
        pairs = collector.pairs;
        if (wanted == *image)
            break;
    }
    return pairs;
}

static TvTerm simplest_fact(TvFacts *facts, TvTerm formula, bool may_ask_solver) {
    TvTerm image = NULL;
    const TvTerms pairs = tv_find_rewrites(facts, formula, may_ask_solver, &image);
    return tv_note_image(facts->context, formula, image, pairs);
}

/* What the formula is where the choice takes this branch; and steps for it, where the context shows both. */
static TvTerm on_branch(TvContext *context, TvTerm formula, TvTerm choice, size_t branch) {
    const TvTerms pair = TV_TERMS(choice, choice->arguments[branch]);
    TvRewriting rewriting = tv_rewriting(formula->logic, pair);
    if (!context)
        return tv_rewrite(&rewriting, formula);
    tv_derive(context, TV_BY_COLLAPSE, TV_TERMS(choice, tv_number(formula->logic, (TvInt)branch)));
    return tv_note_image(context, formula, tv_rewrite(&rewriting, formula), pair);
}

/* The branch of a choice that would make the formula false, or 0: an unsigned index below a size is not
 * negative, and an index that passes a bounds check is not the one that parks a lane. */
static size_t impossible_branch(TvFacts *facts, TvTerm formula, TvTerm choice) {
    for (size_t branch = 2; branch > choice->is_expected; branch--) {
        if (!choice->is_expected && (choice->arguments[branch]->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerm taken = on_branch(NULL, formula, choice, branch);
        if (tv_is_false(taken) || tv_is_plain(facts, tv_not(taken)))
            return branch;
    }
    return 0;
}

static void absorb(TvFacts *facts, TvTerm formula);

static bool absorb_by_branch(TvFacts *facts, TvTerm literal) {
    TvTerms parts = tv_subterms(literal);
    for (size_t i = parts.count; i-- > 0;) {
        TvTerm choice = parts.items[i];
        size_t branch = choice->kind == TV_TERM_CHOICE ? impossible_branch(facts, literal, choice) : 0;
        if (branch) {
            TvTerm holds = branch == 2 ? choice->arguments[0] : tv_not(choice->arguments[0]);
            TvContext *otherwise = tv_assuming(facts->context, tv_not(holds));
            tv_note_clash(otherwise, on_branch(otherwise, literal, choice, branch));
            tv_note(facts->context, holds, TV_BY_CONTRADICTION, TV_TERMS(holds));
            absorb(facts, holds);
            absorb(facts, on_branch(facts->context, literal, choice, 3 - branch));
            return true;
        }
    }
    return false;
}

/* For d > 0, a / d < n gives a < n * d. */
static void bound_dividend(TvFacts *facts, TvTerm fact) {
    TvTerm row = fact->kind == TV_TERM_NOT_NEGATIVE ? fact->arguments[0] : NULL;
    for (size_t i = 0; row && i < tv_monomial_count(row); i++) {
        TvTerm quotient = tv_monomial(row, i), limit = tv_plus(tv_add(row, quotient), 1);
        if (quotient->kind != TV_TERM_DIVIDE || tv_is_number(quotient->arguments[1]) ||
            (limit->roles & ~(unsigned)TV_ROLE_LAUNCH) || !(quotient->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerm bound = tv_try_multiply(limit, quotient->arguments[1]);
        TvTerm a = quotient->arguments[0], d = quotient->arguments[1], one = tv_number(facts->logic, 1);
        if (bound && tv_try_multiply(quotient, d) && tv_is_obvious(facts, tv_positive(d))) {
            TvTerm high = tv_remainder_rows(facts->context, a, d, quotient).high;
            tv_note_combination(facts->context, tv_plus(tv_subtract(bound, a), -1), one,
                                TV_TERMS(high, one, row, d));
            tv_add_fact(facts, tv_less(a, bound), TV_FACT_DERIVED);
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
static void absorb_all(TvFacts *facts, TvTerms formulas) {
    size_t *sizes = TV_NEW_ARRAY(facts->logic->arena, size_t, formulas.count);
    for (size_t i = 0; i < formulas.count; i++)
        sizes[i] = size_if_wrapping(formulas.items[i]);
    for (size_t done = 0; done < formulas.count; done++) {
        size_t next = 0;
        for (size_t i = 1; i < formulas.count; i++)
            next = sizes[i] < sizes[next] ? i : next;
        sizes[next] = SIZE_MAX;
        absorb(facts, formulas.items[next]);
    }
}

/* What held in a loop's previous iteration is long, and seldom has a wrap that a proof needs gone. */
static bool is_long_history(TvTerm formula) {
    return formula->kind == TV_TERM_OR && (formula->roles & TV_ROLE_CARRIED) &&
           tv_subterms(formula).count > TV_SIMPLIFY_LONG_HISTORY;
}

static void absorb(TvFacts *facts, TvTerm formula) {
    if (formula->kind != TV_TERM_AND)
        formula = simplest_fact(facts, formula, false);
    if (formula->kind == TV_TERM_AND) {
        absorb_all(facts, tv_arguments(formula));
    } else if (!tv_is_literal(formula) || !absorb_by_branch(facts, formula)) {
        formula = simplest_fact(facts, formula, !is_long_history(formula));
        tv_add_fact(facts, formula, TV_FACT_GIVEN);
        bound_dividend(facts, formula);
    }
}

TvFacts *tv_facts_of(TvContext *context) {
    TvSearchNotes *notes = tv_notes_of(context);
    if (notes->facts)
        return notes->facts;
    notes->facts = tv_facts_child(context->parent ? tv_facts_of(context->parent) : NULL, context);
    if (context->parent)
        absorb(notes->facts, context->assumption);
    else
        tv_add_fact(notes->facts, context->assumption, TV_FACT_LAUNCH);
    return notes->facts;
}
