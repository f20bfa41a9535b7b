#include "encoder/logic/search.h"

#include "encoder/logic/products.h"
#include "encoder/logic/schema.h"

enum {
    GENERATIONS = 4,
    LINEAR_ROUNDS = 4,
    SMALL_VALUE = 1024,
    MAX_DEFINED_BITS = 8,
    MAX_INSTANCES = 600,
    MAX_TRIGGERS = 48
};

typedef struct {
    TvFact fact;
    TvTerms parts; /* its atoms and products */
    bool is_shown;
} HeldFact;

struct TvSearch {
    TvLogic *logic;
    TvQuery *query;
    TvVocabulary vocabulary;
    TvTerms names, undefined, postponed, assertions;
    TvMap asserted, compared, functions;
    TV_LIST(HeldFact) held;
    TV_LIST(const TvSchema *) schemas;

    /* An application that first occurs in an instance is one generation later than those that caused it. */
    TvTerms triggers;
    size_t matched_triggers, instance_count;
    int generation;
    TvTerms instances; /* not shown yet */

    TvValuation *model;
    int pin_count;
};

static bool is_declared(const TvSearch *search, TvTerm term) {
    return tv_lookup(&search->vocabulary.declared, term) != NULL;
}

static bool uses_function(const TvSearch *search, const TvUnknown *function) {
    return tv_map_get(&search->functions, &function->id, sizeof function->id) != NULL;
}

static void declare(TvSearch *search, TvTerm term) {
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
    if (term->kind == TV_TERM_UNKNOWN && term->count) {
        *tv_map_place(&search->functions, &term->unknown->id, sizeof term->unknown->id) = search;
        if (search->triggers.count < MAX_TRIGGERS)
            TV_PUSH(arena, search->triggers, term);
    }
}

static void note_comparisons(TvSearch *search, TvTerm formula) {
    if (!tv_insert(&search->compared, tv_is_literal(formula) ? formula->arguments[0] : formula))
        return;
    if (tv_is_literal(formula))
        TV_PUSH(search->logic->arena, search->vocabulary.comparisons, formula->arguments[0]);
    else
        TV_EACH (part, tv_arguments(formula))
            note_comparisons(search, *part);
}

static bool show_lemma(TvSearch *search, TvTerm formula) {
    if (tv_is_true(formula) || !tv_insert(&search->asserted, formula))
        return false;
    declare(search, formula);
    tv_query_assert(search->query, formula);
    TV_PUSH(search->logic->arena, search->assertions, formula);
    return true;
}

void tv_search_assert(TvSearch *search, TvTerm formula) {
    note_comparisons(search, formula);
    show_lemma(search, formula);
}

/* Many proofs need only the bounds of a quotient or remainder by an unknown, and not its product. A wide
 * bitwise and is left to bits.h, since its digits would stall the solver. */
static void define(TvSearch *search, TvTerm atom) {
    bool is_division =
        (atom->kind == TV_TERM_DIVIDE || atom->kind == TV_TERM_MODULO) && !tv_is_number(atom->arguments[1]);
    TvTerms parts = {0};
    if (atom->kind != TV_TERM_BIT_AND || atom->bits <= MAX_DEFINED_BITS)
        tv_add_conjuncts(&parts, tv_definition(atom));
    TV_EACH (part, parts)
        if (is_division && (*part)->kind == TV_TERM_ZERO)
            TV_PUSH(search->logic->arena, search->postponed, *part);
        else
            tv_search_assert(search, *part);
}

static bool show_postponed(TvSearch *search) {
    bool any = search->postponed.count > 0;
    while (search->postponed.count)
        tv_search_assert(search, search->postponed.items[--search->postponed.count]);
    return any;
}

static void define_names(TvSearch *search) {
    while (search->undefined.count) {
        TvTerm name = search->undefined.items[--search->undefined.count];
        if (tv_is_finite(name->range.low))
            show_lemma(search, tv_literal(TV_TERM_NOT_NEGATIVE, tv_plus(name, -name->range.low)));
        if (tv_is_finite(name->range.high))
            show_lemma(search,
                       tv_literal(TV_TERM_NOT_NEGATIVE, tv_plus(tv_times(name, -1), name->range.high)));
        if (name->kind == TV_TERM_PRODUCT)
            show_lemma(search, tv_basic_lemmas(name));
        else
            define(search, name);
    }
}

static void hold(TvSearch *search, TvFact fact) {
    const TvTerms *parts = tv_lookup(&search->logic->names_in, fact.formula);
    if (!parts) {
        TvTerms subterms = tv_subterms(fact.formula), *names = TV_NEW(search->logic->arena, TvTerms);
        TV_EACH (part, subterms)
            if ((*part)->kind != TV_TERM_SUM && !tv_is_formula(*part))
                TV_PUSH(search->logic->arena, *names, *part);
        tv_store(&search->logic->names_in, fact.formula, parts = names);
    }
    TV_PUSH(search->logic->arena, search->held, (HeldFact){fact, *parts, false});
}

void tv_search_hold_back(TvSearch *search, TvTerm formula) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    TV_EACH (conjunct, conjuncts)
        hold(search, (TvFact){*conjunct, TV_FACT_LAUNCH});
}

static void add_schema(TvSearch *search, const TvSchema *schema) {
    TV_PUSH(search->logic->arena, search->schemas, schema);
    search->matched_triggers = 0;
}

TvSearch *tv_search_open(const TvContext *context) {
    TvLogic *logic = context->logic;
    TvSearch *search = TV_NEW(logic->arena, TvSearch);
    search->logic = logic;
    search->query = tv_query_open(logic);
    search->vocabulary.declared = search->asserted = search->compared = search->functions =
        (TvMap){.arena = logic->arena};
    TV_EACH (fact, context->facts)
        hold(search, *fact);
    TV_EACH (schema, logic->schemas)
        add_schema(search, *schema);
    return search;
}

void tv_search_close(TvSearch *search) {
    tv_query_close(search->query);
}

/* A fact about the same unknowns is shown at once, unless it would bring in new arithmetic. */
static bool is_wanted_at_once(const TvSearch *search, const HeldFact *held) {
    bool is_connected = held->parts.count == 0, adds_arithmetic = false;
    TV_EACH (part, held->parts) {
        if ((*part)->kind == TV_TERM_UNKNOWN)
            is_connected |=
                (*part)->count ? uses_function(search, (*part)->unknown) : is_declared(search, *part);
        else
            adds_arithmetic |= !is_declared(search, *part);
    }
    return is_connected && (!adds_arithmetic || held->fact.kind == TV_FACT_GIVEN);
}

static bool is_broken(const TvSearch *search, const HeldFact *held) {
    return !tv_value_of(search->model, held->fact.formula);
}

static bool is_a_factor(const TvSearch *search, TvTerm atom) {
    TV_EACH (product, search->vocabulary.products)
        if (tv_terms_contain(tv_arguments(*product), atom))
            return true;
    return false;
}

/* It is mostly about the query's unknowns, and multiplies one that the query multiplies. */
static bool may_bound_a_product(const TvSearch *search, const HeldFact *held) {
    size_t unknowns = 0, declared = 0;
    bool shares_factor = false;
    TV_EACH (part, held->parts) {
        unknowns += (*part)->kind == TV_TERM_UNKNOWN;
        declared += (*part)->kind == TV_TERM_UNKNOWN && is_declared(search, *part);
        if ((*part)->kind == TV_TERM_PRODUCT)
            TV_EACH (factor, tv_arguments(*part))
                shares_factor |= is_a_factor(search, *factor);
    }
    return shares_factor && 2 * declared > unknowns;
}

static bool show_held(TvSearch *search, bool (*is_wanted)(const TvSearch *, const HeldFact *)) {
    bool showed = false;
    TV_EACH (held, search->held)
        if (!held->is_shown && is_wanted(search, held)) {
            tv_search_assert(search, held->fact.formula);
            showed = held->is_shown = true;
        }
    return showed;
}

static void match_schemas(TvSearch *search) {
    if (search->matched_triggers == search->triggers.count || search->generation >= GENERATIONS)
        return;
    search->generation++;
    search->matched_triggers = search->triggers.count;
    search->instances.count = 0;
    TV_EACH (schema, search->schemas)
        tv_suggest_instances(*schema, search->triggers, &search->instances);
}

/* Shows the instances that the model breaks, or else those that it says nothing about. */
static bool show_instances(TvSearch *search, bool guessed) {
    bool showed = false;
    TV_EACH (instance, search->instances) {
        if (tv_lookup(&search->asserted, *instance) || search->instance_count >= MAX_INSTANCES ||
            tv_value_is_guessed(search->model, *instance) != guessed ||
            (!guessed && tv_value_of(search->model, *instance)))
            continue;
        tv_search_assert(search, *instance);
        search->instance_count++;
        showed = true;
    }
    return showed;
}

static bool refine_schemas(TvSearch *search) {
    if (show_instances(search, false))
        return true;
    match_schemas(search);
    bool showed = show_instances(search, false);
    return show_instances(search, true) || showed;
}

static TvAnswer check(TvSearch *search, TvTerms assumptions) {
    TV_EACH (assumption, assumptions)
        declare(search, *assumption);

    do
        define_names(search);
    while (show_held(search, is_wanted_at_once));
    TvAnswer answer = tv_query_check(search->query, assumptions);
    if (answer != TV_SATISFIABLE)
        return answer;
    TvValuation *model = tv_valuation_new(search->logic);
    TV_EACH (name, search->names) {
        TvInt value = 0;
        if (!tv_query_value(search->query, *name, &value))
            return TV_UNDECIDED;
        tv_choose_value(model, *name, value);
    }
    search->model = model;
    return answer;
}

/* The solver can lose itself among large integers. Any model does for choosing lemmas, so a small one is
 * tried. */
static TvAnswer check_patiently(TvSearch *search, TvTerms assumptions) {
    TvAnswer answer = check(search, assumptions);
    if (answer != TV_UNDECIDED || tv_smt_is_exhausted(search->logic->smt))
        return answer;
    TvTerms boxed = {0}, bounds = {0};
    TV_EACH (name, search->names)
        if ((*name)->kind != TV_TERM_PRODUCT && (*name)->range.low <= SMALL_VALUE)
            TV_PUSH(search->logic->arena, bounds, tv_in_range(*name, (TvRange){-SMALL_VALUE, SMALL_VALUE}));
    tv_terms_append(search->logic->arena, &boxed, assumptions);
    TV_PUSH(search->logic->arena, boxed, tv_all(search->logic, bounds));
    if (check(search, boxed) == TV_SATISFIABLE)
        return TV_SATISFIABLE;
    return check(search, assumptions);
}

static bool show_lemmas(TvSearch *search, TvLemmaKind kind) {
    TvTerms lemmas = tv_product_lemmas(&search->vocabulary, search->model, kind);
    bool showed = false;
    TV_EACH (lemma, lemmas)
        showed |= show_lemma(search, *lemma);
    return showed;
}

/* Looks for a model near this one in which every product is right. */
static bool pin_products(TvSearch *search, TvTerms assumptions) {
    TvTerms pinned = {0};
    tv_terms_append(search->logic->arena, &pinned, assumptions);
    TV_PUSH(search->logic->arena, pinned,
            tv_pin_products(&search->vocabulary, search->model, search->pin_count++ % 2 == 0));
    return check(search, pinned) == TV_SATISFIABLE;
}

static bool refine_facts(TvSearch *search) {
    bool showed = show_held(search, is_broken);
    return refine_schemas(search) || showed;
}

bool tv_search_refutes_linearly(TvSearch *search, TvTerms assumptions) {
    TvAnswer answer = check(search, assumptions);
    for (int round = 0; round < LINEAR_ROUNDS && answer == TV_SATISFIABLE && refine_facts(search); round++)
        answer = check(search, assumptions);
    return answer == TV_UNSATISFIABLE;
}

/* False when there is nothing more to say against the model. */
static bool refine_products(TvSearch *search) {
    bool refined = show_held(search, may_bound_a_product);
    refined |= show_lemmas(search, TV_LEMMAS_OF_BOUNDS);
    refined |= show_lemmas(search, TV_LEMMAS_OF_TWO_SIDES);
    return refined || show_lemmas(search, TV_LEMMAS_OF_POINTS);
}

TvAnswer tv_search_solve(TvSearch *search, TvTerms assumptions, int rounds) {
    TV_EACH (assumption, assumptions)
        note_comparisons(search, *assumption);
    for (int round = 0; round < rounds; round++) {
        TvAnswer answer = check_patiently(search, assumptions);
        if (answer != TV_SATISFIABLE)
            return answer;
        bool refined = refine_facts(search);
        if (refined && search->postponed.count && round < LINEAR_ROUNDS)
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

TvValuation *tv_search_model(const TvSearch *search) {
    return search->model;
}

TvTerms tv_search_names(const TvSearch *search) {
    return search->names;
}

TvTerms tv_search_assertions(const TvSearch *search) {
    return search->assertions;
}
