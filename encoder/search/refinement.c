#include "encoder/search/refinement.h"

#include "encoder/search/budgets.h"
#include "encoder/search/lemma.h"
#include "encoder/search/local.h"
#include "encoder/search/matching.h"
#include "encoder/search/products.h"
#include "encoder/search/state.h"

typedef struct {
    TvFact fact;
    TvTerms parts; /* its atoms and products */
    bool is_shown;
} HeldFact;

struct TvRefinement {
    TvLogic *logic;
    TvSolver solver;
    TvVocabulary vocabulary;
    TvTerms goals; /* what the caller has asserted */
    size_t shown_goals;
    bool is_open, needs_all_bounds;
    const TvRefinement *earlier; /* to be followed, or NULL */
    TvTerms lemmas, shown_instances;
    TvTerms names, undefined, postponed;
    TvTerms far_bounds; /* of names; each is shown once a model breaks it */
    TvMap asserted, compared, functions;
    TV_LIST(HeldFact) held;
    TV_LIST(const TvAxiom *) axioms;

    /* An application that first occurs in an instance is one generation later than those that caused it. */
    TvTerms triggers;
    size_t matched_triggers;
    int generation;
    TvTerms instances; /* not shown yet */

    TvValuation *model, *start_of_guess;
    int pin_count;
};

static bool is_declared(const TvRefinement *search, TvTerm term) {
    return tv_lookup(&search->vocabulary.declared, term) != NULL;
}

static bool uses_function(const TvRefinement *search, const TvSymbol *function) {
    return tv_map_get(&search->functions, &function->id, sizeof function->id) != NULL;
}

static void declare(TvRefinement *search, TvTerm term) {
    TvArena *arena = search->logic->arena;
    if (tv_is_number(term) || !tv_insert(&search->vocabulary.declared, term))
        return;
    TV_EACH (argument, tv_arguments(term))
        declare(search, *argument);
    if (term->kind == TV_TERM_SUM || tv_is_formula(term))
        return;
    TV_PUSH(arena, search->names, term);
    TV_PUSH(arena, search->undefined, term);
    if (term->kind == TV_TERM_PRODUCT)
        TV_PUSH(arena, search->vocabulary.products, term);
    if (term->kind == TV_TERM_DIVIDE && !tv_is_number(term->arguments[1]))
        TV_PUSH(arena, search->vocabulary.divisors, term->arguments[1]);
    if (term->kind == TV_TERM_SYMBOL && term->count) {
        *tv_map_place(&search->functions, &term->symbol->id, sizeof term->symbol->id) = search;
        if (search->triggers.count < TV_REFINE_MAX_TRIGGERS)
            TV_PUSH(arena, search->triggers, term);
    }
}

static void note_comparisons(TvRefinement *search, TvTerm formula) {
    if (!tv_insert(&search->compared, tv_is_literal(formula) ? formula->arguments[0] : formula))
        return;
    if (tv_is_literal(formula))
        TV_PUSH(search->logic->arena, search->vocabulary.comparisons, formula->arguments[0]);
    else
        TV_EACH (part, tv_arguments(formula))
            note_comparisons(search, *part);
}

static bool show_lemma(TvRefinement *search, TvTerm formula) {
    if (tv_is_true(formula) || !tv_insert(&search->asserted, formula))
        return false;
    declare(search, formula);
    tv_query_assert(&search->solver.query, formula);
    return true;
}

void tv_refinement_assert(TvRefinement *search, TvTerm formula) {
    tv_push(&search->goals, formula);
}

static void show_fact(TvRefinement *search, TvTerm formula) {
    note_comparisons(search, formula);
    show_lemma(search, formula);
}

/* Many proofs need only the bounds of a quotient or remainder by a symbol, and not its product. A wide
 * bitwise and is left to bits.h, since its digits would stall the solver. */
static void define(TvRefinement *search, TvTerm atom) {
    bool is_division =
        (atom->kind == TV_TERM_DIVIDE || atom->kind == TV_TERM_MODULO) && !tv_is_number(atom->arguments[1]);
    TvTerms parts = {0};
    if (atom->kind != TV_TERM_BIT_AND || atom->bits <= TV_REFINE_MAX_DEFINED_BITS)
        tv_add_conjuncts(&parts, tv_definition(atom));
    TV_EACH (part, parts)
        if (is_division && (*part)->kind == TV_TERM_ZERO)
            TV_PUSH(search->logic->arena, search->postponed, *part);
        else
            show_fact(search, *part);
}

static bool show_postponed(TvRefinement *search) {
    bool any = search->postponed.count > 0;
    while (search->postponed.count)
        show_fact(search, search->postponed.items[--search->postponed.count]);
    return any;
}

/* Z3 is slow with numbers beyond 32 bits, and few proofs need every name to fit its type. */
static void bound_name(TvRefinement *search, TvTerm name, TvInt sign, TvInt bound) {
    if (!tv_is_finite(bound))
        return;
    TvTerm literal = tv_literal(TV_TERM_NOT_NEGATIVE, tv_times(tv_plus(name, -bound), sign));
    if (-sign * bound > TV_REFINE_FAR_BOUND && !search->needs_all_bounds)
        tv_push(&search->far_bounds, literal);
    else
        show_lemma(search, literal);
}

/* They tell how often a value can wrap, and keep a solver that has lost itself to a box. */
static void need_all_bounds(TvRefinement *search) {
    search->needs_all_bounds = true;
    while (search->far_bounds.count)
        show_lemma(search, search->far_bounds.items[--search->far_bounds.count]);
}

static void define_names(TvRefinement *search) {
    while (search->undefined.count) {
        TvTerm name = search->undefined.items[--search->undefined.count];
        if (name->kind == TV_TERM_WRAP)
            need_all_bounds(search);
        bound_name(search, name, 1, name->range.low);
        bound_name(search, name, -1, name->range.high);
        if (name->kind == TV_TERM_PRODUCT)
            show_lemma(search, tv_basic_lemmas(name));
        else
            define(search, name);
    }
}

static void hold(TvRefinement *search, TvFact fact) {
    const TvTerms *parts = tv_lookup(&tv_search_state(search->logic)->names_in, fact.formula);
    if (!parts) {
        TvTerms subterms = tv_subterms(fact.formula), *names = TV_NEW(search->logic->arena, TvTerms);
        TV_EACH (part, subterms)
            if ((*part)->kind != TV_TERM_SUM && !tv_is_formula(*part))
                TV_PUSH(search->logic->arena, *names, *part);
        tv_store(&tv_search_state(search->logic)->names_in, fact.formula, parts = names);
    }
    TV_PUSH(search->logic->arena, search->held, (HeldFact){fact, *parts, false});
}

void tv_refinement_hold_back(TvRefinement *search, TvTerm formula) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    TV_EACH (conjunct, conjuncts)
        hold(search, (TvFact){*conjunct, TV_FACT_LAUNCH});
}

static void add_axiom(TvRefinement *search, const TvAxiom *axiom) {
    TV_PUSH(search->logic->arena, search->axioms, axiom);
    search->matched_triggers = 0;
}

TvRefinement *tv_refinement_open(const TvFacts *facts) {
    TvLogic *logic = facts->logic;
    TvRefinement *search = TV_NEW(logic->arena, TvRefinement);
    search->logic = logic;
    search->needs_all_bounds = tv_search_state(logic)->has_stalled;

    search->vocabulary.declared = search->asserted = search->compared = search->functions =
        (TvMap){.arena = logic->arena};
    TV_EACH (fact, facts->list)
        hold(search, *fact);
    TV_EACH (axiom, logic->axioms)
        add_axiom(search, *axiom);
    return search;
}

void tv_refinement_close(TvRefinement *search) {
    if (search->is_open)
        tv_solver_close(&search->solver);
}

/* The solver is left alone until it is needed. */
static void show_goals(TvRefinement *search) {
    if (!search->is_open)
        search->solver = tv_solver_open(search->logic, false);
    search->is_open = true;
    while (search->shown_goals < search->goals.count)
        show_fact(search, search->goals.items[search->shown_goals++]);
}

/* A fact about the same symbols is shown at once, unless it would bring in new arithmetic. */
static bool is_wanted_at_once(const TvRefinement *search, const HeldFact *held) {
    bool is_connected = held->parts.count == 0, adds_arithmetic = false;
    TV_EACH (part, held->parts) {
        if ((*part)->kind == TV_TERM_SYMBOL)
            is_connected |=
                (*part)->count ? uses_function(search, (*part)->symbol) : is_declared(search, *part);
        else
            adds_arithmetic |= !is_declared(search, *part);
    }
    return is_connected && (!adds_arithmetic || held->fact.kind == TV_FACT_GIVEN);
}

static bool is_broken(const TvRefinement *search, const HeldFact *held) {
    return !tv_value_of(search->model, held->fact.formula);
}

static bool is_a_factor(const TvRefinement *search, TvTerm atom) {
    TV_EACH (product, search->vocabulary.products)
        if (tv_terms_contain(tv_arguments(*product), atom))
            return true;
    return false;
}

/* It is mostly about the query's symbols, and multiplies one that the query multiplies. */
static bool may_bound_a_product(const TvRefinement *search, const HeldFact *held) {
    size_t symbols = 0, declared = 0;
    bool shares_factor = false;
    TV_EACH (part, held->parts) {
        symbols += (*part)->kind == TV_TERM_SYMBOL;
        declared += (*part)->kind == TV_TERM_SYMBOL && is_declared(search, *part);
        if ((*part)->kind == TV_TERM_PRODUCT)
            TV_EACH (factor, tv_arguments(*part))
                shares_factor |= is_a_factor(search, *factor);
    }
    return shares_factor && 2 * declared > symbols;
}

static bool show_held(TvRefinement *search, bool (*is_wanted)(const TvRefinement *, const HeldFact *)) {
    bool showed = false;
    TV_EACH (held, search->held)
        if (!held->is_shown && is_wanted(search, held)) {
            show_fact(search, held->fact.formula);
            showed = held->is_shown = true;
        }
    return showed;
}

static void match_axioms(TvRefinement *search) {
    if (search->matched_triggers == search->triggers.count || search->generation >= TV_REFINE_GENERATIONS)
        return;
    search->generation++;
    search->matched_triggers = search->triggers.count;
    search->instances.count = 0;
    TV_EACH (axiom, search->axioms)
        tv_suggest_instances(*axiom, search->triggers, &search->instances);
}

/* Shows the instances that the model breaks, or else those that it says nothing about. */
static bool show_instances(TvRefinement *search, bool guessed) {
    bool showed = false;
    TV_EACH (instance, search->instances) {
        if (tv_lookup(&search->asserted, *instance) ||
            search->shown_instances.count >= TV_REFINE_MAX_INSTANCES ||
            tv_value_is_guessed(search->model, *instance) != guessed ||
            (!guessed && tv_value_of(search->model, *instance)))
            continue;
        show_fact(search, *instance);
        tv_push(&search->shown_instances, *instance);
        showed = true;
    }
    return showed;
}

static bool refine_axioms(TvRefinement *search) {
    if (show_instances(search, false))
        return true;
    match_axioms(search);
    bool showed = show_instances(search, false);
    return show_instances(search, true) || showed;
}

static const TvValuation *plain_launch(const TvRefinement *search) {
    TvSearchState *state = tv_search_state(search->logic);
    if (!state->plain_launch) {
        TvArena *scratch = tv_arena_new();
        TvLocalSearch *local = tv_local_search(scratch, search->logic, NULL);
        TV_EACH (held, search->held)
            if (held->fact.formula->roles == TV_ROLE_LAUNCH && held->fact.kind == TV_FACT_LAUNCH)
                tv_local_require(local, held->fact.formula);
        tv_local_solve(local, &(int){TV_LOCAL_LAUNCH_MOVES});
        state->plain_launch = tv_local_model(local);
        tv_arena_free(scratch);
    }
    return state->plain_launch;
}

static bool show_far_bounds(TvRefinement *search, TvValuation *model) {
    bool showed = false;
    TV_EACH (bound, search->far_bounds)
        showed |= !tv_value_of(model, *bound) && show_lemma(search, *bound);
    return showed;
}

/* What the solver has not been shown is as in a plain launch, so facts about it alone stay out. */
static TvAnswer check(TvRefinement *search, TvTerms assumptions) {
    TV_EACH (assumption, assumptions)
        declare(search, *assumption);

    do
        define_names(search);
    while (show_held(search, is_wanted_at_once));
    TvAnswer answer = tv_solver_check(&search->solver, assumptions);
    if (answer != TV_SATISFIABLE)
        return answer;
    TvValuation *model = tv_valuation_new(search->logic);
    TV_EACH (name, search->names) {
        TvInt value = 0;
        if (!tv_solver_value(&search->solver, *name, &value))
            return TV_UNDECIDED;
        tv_choose_value(model, *name, value);
    }
    model->base = plain_launch(search);
    if (show_far_bounds(search, model))
        return check(search, assumptions);
    search->model = model;
    return answer;
}

/* The solver can lose itself among large integers. Any model does for choosing lemmas, so a small one is
 * tried. */
static TvAnswer check_patiently(TvRefinement *search, TvTerms assumptions) {
    TvAnswer answer = check(search, assumptions);
    if (answer != TV_UNDECIDED || tv_smt_is_exhausted(search->logic->smt))
        return answer;
    tv_search_state(search->logic)->has_stalled = true;
    need_all_bounds(search);
    if (!search->vocabulary.products.count)
        return check(search, assumptions);
    TvTerms boxed = {0}, bounds = {0};
    TV_EACH (name, search->names)
        if ((*name)->kind == TV_TERM_SYMBOL && (*name)->range.low <= TV_REFINE_SMALL_VALUE)
            TV_PUSH(search->logic->arena, bounds,
                    tv_in_range(*name, (TvRange){-TV_REFINE_SMALL_VALUE, TV_REFINE_SMALL_VALUE}));
    tv_terms_append(search->logic->arena, &boxed, assumptions);
    TV_PUSH(search->logic->arena, boxed, tv_all(search->logic, bounds));
    if (check(search, boxed) == TV_SATISFIABLE)
        return TV_SATISFIABLE;
    return check(search, assumptions);
}

static bool show_lemmas(TvRefinement *search, TvLemmaKind kind) {
    TvTerms lemmas = tv_product_lemmas(&search->vocabulary, search->model, kind);
    const size_t count = search->lemmas.count;
    TV_EACH (lemma, lemmas)
        if (show_lemma(search, *lemma))
            tv_push(&search->lemmas, *lemma);
    return search->lemmas.count > count;
}

/* Looks for a model near this one in which every product is right. */
static bool pin_products(TvRefinement *search, TvTerms assumptions) {
    TvTerms pinned = {0};
    tv_terms_append(search->logic->arena, &pinned, assumptions);
    TV_PUSH(search->logic->arena, pinned,
            tv_pin_products(&search->vocabulary, search->model, search->pin_count++ % 2 == 0));
    return check(search, pinned) == TV_SATISFIABLE;
}

static bool refine_facts(TvRefinement *search) {
    bool showed = show_held(search, is_broken);
    return refine_axioms(search) || showed;
}

bool tv_refinement_refutes_linearly(TvRefinement *search, TvTerms assumptions) {
    show_goals(search);
    TvAnswer answer = check(search, assumptions);
    for (int round = 0; round < TV_REFINE_LINEAR_ROUNDS && answer == TV_SATISFIABLE && refine_facts(search);
         round++)
        answer = check(search, assumptions);
    return answer == TV_UNSATISFIABLE;
}

/* False when there is nothing more to say against the model. */
static bool refine_products(TvRefinement *search) {
    bool refined = show_held(search, may_bound_a_product);
    refined |= show_lemmas(search, TV_LEMMAS_OF_BOUNDS);
    refined |= show_lemmas(search, TV_LEMMAS_OF_TWO_SIDES);
    return refined || show_lemmas(search, TV_LEMMAS_OF_POINTS);
}

/* Requires the instances that the model breaks or says nothing about. False if there are none. */
static bool require_instances(TvLocalSearch *local, TvValuation *model, TvTerms instances) {
    bool required = false;
    TV_EACH (instance, instances)
        if (!tv_value_of(model, *instance) || tv_value_is_guessed(model, *instance)) {
            tv_local_require(local, *instance);
            required = true;
        }
    return required;
}

static TvValuation *model_with_axioms(const TvRefinement *search, TvLocalSearch *local, int moves) {
    TvTerms instances = {0};
    size_t matched = 0;
    for (int generation = 0; moves-- > 0 && tv_local_solve(local, &moves);) {
        TvValuation *model = tv_local_model(local);
        if (require_instances(local, model, instances))
            continue;
        const TvTerms triggers = {model->applications.items,
                                  (size_t)tv_min(model->applications.count, TV_REFINE_MAX_TRIGGERS), 0};
        if (triggers.count == matched || generation++ == TV_REFINE_GENERATIONS)
            return model;
        matched = triggers.count;
        instances.count = 0;
        TV_EACH (axiom, search->axioms)
            tv_suggest_instances(*axiom, triggers, &instances);
        if (!require_instances(local, model, instances))
            return model;
    }
    return NULL;
}

/* The solver learns nothing from this, so its proofs are as they would be without. */
static bool finds_model_locally(TvRefinement *search, TvTerms assumptions, const TvValuation *start,
                                int moves) {
    if (tv_smt_is_exhausted(search->logic->smt))
        return false;
    TvArena *scratch = tv_arena_new();
    TvLocalSearch *local = tv_local_search(scratch, search->logic, start ? start : plain_launch(search));
    TV_EACH (goal, search->goals)
        tv_local_require(local, *goal);
    TV_EACH (assumption, assumptions)
        tv_local_require(local, *assumption);
    for (size_t i = search->held.count; i-- > 0;)
        tv_local_require(local, search->held.items[i].fact.formula);
    TvValuation *model = model_with_axioms(search, local, moves);
    tv_arena_free(scratch);
    if (model)
        search->model = search->start_of_guess = model;
    return model != NULL;
}

TvValuation *tv_refinement_start(TvRefinement *search) {
    search->needs_all_bounds = true;
    search->start_of_guess = tv_valuation_new(search->logic);
    search->start_of_guess->base = plain_launch(search);
    return search->start_of_guess;
}

bool tv_refinement_guess(TvRefinement *search, TvTerms assumptions, int moves) {
    return finds_model_locally(search, assumptions, search->start_of_guess, moves);
}

void tv_refinement_follow(TvRefinement *search, const TvRefinement *earlier) {
    search->earlier = earlier;
}

bool tv_refinement_holds_in(const TvRefinement *search, const TvFacts *facts) {
    TV_EACH (held, search->held)
        if (held->is_shown && !tv_is_known(facts, held->fact.formula))
            return false;
    return true;
}

static bool was_shown_earlier(const TvRefinement *search, const HeldFact *held) {
    return tv_lookup(&search->earlier->asserted, held->fact.formula) != NULL;
}

static void show_earlier(TvRefinement *search) {
    const TvRefinement *earlier = search->earlier;
    show_held(search, was_shown_earlier);
    tv_terms_append(search->logic->arena, &search->shown_instances, earlier->shown_instances);
    TV_EACH (instance, earlier->shown_instances)
        show_fact(search, *instance);
    tv_terms_append(search->logic->arena, &search->lemmas, earlier->lemmas);
    TV_EACH (lemma, earlier->lemmas)
        show_lemma(search, *lemma);
    define_names(search);
    TV_EACH (bound, search->far_bounds)
        if (tv_lookup(&earlier->asserted, *bound))
            show_lemma(search, *bound);
    if (!earlier->postponed.count)
        show_postponed(search);
    search->earlier = NULL;
}

static TvAnswer refine(TvRefinement *search, TvTerms assumptions, int rounds, bool guesses) {
    show_goals(search);
    if (search->earlier)
        show_earlier(search);
    TV_EACH (assumption, assumptions)
        note_comparisons(search, *assumption);
    for (int round = 0; round < rounds; round++) {
        TvAnswer answer = check_patiently(search, assumptions);
        if (answer != TV_SATISFIABLE)
            return answer;
        if (guesses && round % 3 == 1 &&
            finds_model_locally(search, assumptions, round % 2 ? search->model : NULL, TV_LOCAL_LATER_MOVES))
            return TV_SATISFIABLE;
        bool refined = refine_facts(search);
        if (refined && search->postponed.count && round < TV_REFINE_LINEAR_ROUNDS)
            continue;
        if (show_postponed(search))
            continue;
        bool is_exact = tv_wrong_products(&search->vocabulary, search->model).count == 0;
        if (is_exact && !refined)
            return TV_SATISFIABLE;
        if (is_exact || show_lemmas(search, TV_LEMMAS_OF_ORDER) || refined)
            continue;
        TvValuation *inexact = search->model;
        if (pin_products(search, assumptions)) {
            if (!refine_facts(search) && !search->postponed.count &&
                !tv_wrong_products(&search->vocabulary, search->model).count)
                return TV_SATISFIABLE;
            continue;
        }
        search->model = inexact;
        if (!refine_products(search))
            break;
    }
    return TV_UNDECIDED;
}

TvAnswer tv_refinement_solve(TvRefinement *search, TvTerms assumptions, int rounds) {
    return tv_refinement_guess(search, assumptions, TV_LOCAL_FIRST_MOVES)
               ? TV_SATISFIABLE
               : refine(search, assumptions, rounds, true);
}

TvAnswer tv_refinement_ask_solver(TvRefinement *search, TvTerms assumptions, int rounds) {
    return refine(search, assumptions, rounds, false);
}

TvValuation *tv_refinement_model(const TvRefinement *search) {
    return search->model;
}

TvTerms tv_refinement_names(const TvRefinement *search) {
    return search->names;
}

void tv_note_solved(const TvRefinement *search, TvContext *context, TvTerm goal) {
    TvTerms terms = tv_terms_with_room(search->logic->arena, search->solver.query.asserted.count + 1);
    TV_PUSH(search->logic->arena, terms, goal);
    TV_EACH (assertion, search->solver.query.asserted)
        if (*assertion != tv_not(goal))
            TV_PUSH(search->logic->arena, terms, *assertion);
    tv_note(context, goal, TV_BY_SOLVER, terms);
}
