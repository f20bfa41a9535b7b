#include "encoder/search/refute.h"

#include "encoder/check/bits.h"
#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/digits.h"
#include "encoder/search/division.h"
#include "encoder/search/inverse.h"
#include "encoder/search/refinement.h"
#include "encoder/search/simplify.h"
#include "encoder/search/table.h"

/* Every step replaces the formulas by ones that follow from them, so a contradiction is one of the original.
 */

enum {
    MAX_STEPS = 60,
    MAX_TWINS = 12,
    MAX_CASES = 5,
    LONG_FORMULA = 60,
    BRIEF_ROUNDS = 12,
    STAGE_ROUNDS = 8,
    FULL_ROUNDS = 60
};

enum { LOOP_ROLES = TV_ROLE_CARRIED | TV_ROLE_AUXILIARY };

typedef struct {
    const TvContext *background;
    TvLogic *logic;
    TvTerms formulas, consequences;
    TvTerms learnt; /* for the certificate */
    TvContext *context;
    const char *script; /* the certificate of a refutation by bits */
} Refuter;

static void rebuild_context(Refuter *refuter) {
    refuter->context = tv_context_child(refuter->background);
    TV_EACH (formula, refuter->formulas)
        tv_add_fact(refuter->context, *formula, TV_FACT_GIVEN);
    TV_EACH (formula, refuter->consequences)
        tv_add_fact(refuter->context, *formula, TV_FACT_DERIVED);
}

static TvTerms substituted(TvSubstitution *substitution, TvTerms formulas) {
    TvTerms images = {0};
    TV_EACH (formula, formulas)
        tv_add_conjuncts(&images, tv_substitute(substitution, *formula));
    return images;
}

/* An equation that gives an atom as a number, or as an earlier atom plus a number. The atom must
 * belong to an instance, so that the background says nothing about it. */
static bool solves_for_atom(TvTerm equation, TvTerm *atom, TvTerm *value) {
    if (equation->kind != TV_TERM_ZERO)
        return false;
    TvTerm term = equation->arguments[0];
    size_t count = tv_monomial_count(term);
    *atom = tv_monomial(term, count - 1);
    TvInt coefficient = tv_coefficient(term, count - 1);
    if (count > 2 || tv_abs(coefficient) != 1 || !tv_is_atom(*atom) || !((*atom)->roles & TV_INSTANCE_ROLES))
        return false;
    if (count == 2 && (*atom)->kind != tv_monomial(term, 0)->kind && !tv_is_variable(*atom))
        return false;
    *value = tv_subtract(*atom, tv_times(term, coefficient));
    return true;
}

static bool occurs_elsewhere(const Refuter *refuter, TvTerm atom, TvTerm equation) {
    TV_EACH (formula, refuter->formulas)
        if (*formula != equation && tv_mentions(*formula, atom))
            return true;
    return false;
}

/* An atom that is replaced leaves behind its range, and the equation that ties it to its arguments. */
static bool eliminate_atom(Refuter *refuter) {
    TV_EACH (equation, refuter->formulas) {
        TvTerm atom = NULL, value = NULL;
        if (!solves_for_atom(*equation, &atom, &value) ||
            (!tv_is_variable(atom) && !occurs_elsewhere(refuter, atom, *equation)))
            continue;
        TvTerm kept = tv_is_variable(atom) ? tv_in_range(value, atom->range) : *equation;
        TvSubstitution substitution = tv_substitution(refuter->logic);
        tv_bind(&substitution, atom, value);
        refuter->consequences = substituted(&substitution, refuter->consequences);
        refuter->formulas = substituted(&substitution, refuter->formulas);
        tv_add_conjuncts(&refuter->formulas, kept);
        return true;
    }
    return false;
}

static bool learn(Refuter *refuter, TvTerm formula) {
    size_t count = refuter->formulas.count;
    tv_add_conjuncts(&refuter->formulas, formula);
    return refuter->formulas.count > count;
}

static bool replace_formulas(Refuter *refuter, TvTerm after) {
    if (after == tv_all(refuter->logic, refuter->formulas))
        return false;
    refuter->formulas = (TvTerms){0};
    tv_add_conjuncts(&refuter->formulas, after);
    return true;
}

static void drop(Refuter *refuter, size_t position) {
    refuter->formulas.items[position] = refuter->formulas.items[--refuter->formulas.count];
}

static bool split_equation(Refuter *refuter, TvProver proves) {
    for (size_t i = 0; i < refuter->formulas.count; i++) {
        TvTerm equation = refuter->formulas.items[i];
        TvTerm parts = equation->kind == TV_TERM_ZERO
                           ? tv_split_digits(refuter->context, equation->arguments[0], proves)
                           : NULL;
        if (parts && parts != equation) {
            tv_certify_step(refuter->context, parts);
            drop(refuter, i);
            learn(refuter, parts);
            return true;
        }
    }
    return false;
}

static bool invert_equation(Refuter *refuter) {
    for (size_t i = 0; i < refuter->formulas.count; i++) {
        TvTerm equation = refuter->formulas.items[i];
        TvTerm inverse =
            equation->kind == TV_TERM_ZERO ? tv_invert(refuter->context, equation->arguments[0]) : NULL;
        if (!inverse || tv_terms_contain(refuter->learnt, inverse))
            continue;
        tv_certify_step(refuter->context, inverse);
        TV_PUSH(refuter->logic->arena, refuter->learnt, inverse);
        if (learn(refuter, inverse))
            return true;
    }
    return false;
}

/* Drops the alternatives of a disjunction that the other formulas plainly rule out. */
static bool prune_disjunction(Refuter *refuter) {
    for (size_t i = 0; i < refuter->formulas.count; i++) {
        TvTerm formula = refuter->formulas.items[i];
        TvTerms left = {0};
        if (formula->kind == TV_TERM_NOT_ZERO && tv_is_obvious(refuter->context, tv_not(formula)))
            return learn(refuter, refuter->logic->falsehood);
        if (formula->kind != TV_TERM_OR)
            continue;
        TV_EACH (part, tv_arguments(formula))
            if (!tv_is_obvious(refuter->context, tv_not(*part)))
                TV_PUSH(refuter->logic->arena, left, *part);
        if (left.count < formula->count) {
            drop(refuter, i);
            learn(refuter, tv_any(refuter->logic, left));
            return true;
        }
    }
    return false;
}

static bool has_impossible_equation(Refuter *refuter) {
    TV_EACH (formula, refuter->formulas)
        if ((*formula)->kind == TV_TERM_ZERO && tv_is_obvious(refuter->context, tv_not(*formula)))
            return true;
    return false;
}

static bool align_divisions(Refuter *refuter) {
    return replace_formulas(refuter,
                            tv_align_divisions(refuter->context, tv_all(refuter->logic, refuter->formulas)));
}

/* True at a contradiction. */
static bool take_apart(Refuter *refuter) {
    for (int step = 0; step < MAX_STEPS; step++) {
        for (int i = 0; i < MAX_STEPS && !tv_terms_contain(refuter->formulas, refuter->logic->falsehood); i++)
            if (!eliminate_atom(refuter))
                break;
        rebuild_context(refuter);
        if (refuter->context->is_impossible)
            return true;
        if (!invert_equation(refuter) && !split_equation(refuter, tv_is_obvious) &&
            !prune_disjunction(refuter) && !align_divisions(refuter))
            break;
    }
    rebuild_context(refuter);
    return refuter->context->is_impossible || has_impossible_equation(refuter);
}

static TvRefinement *open_search(const Refuter *refuter) {
    TvRefinement *search = tv_refinement_open(refuter->context);
    TV_EACH (formula, refuter->formulas)
        tv_refinement_assert(search, *formula);
    return search;
}

/* Whether the two differ only in the sides of their variables. */
static bool are_twins(TvTerm a, TvTerm b, int depth) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->count != b->count || a->symbol != b->symbol || a->roles != b->roles ||
        a->constant != b->constant)
        return false;
    if (a->kind == TV_TERM_SUM || a->kind == TV_TERM_PRODUCT || depth == 0)
        return true;
    for (size_t i = 0; i < a->count; i++)
        if (!are_twins(a->arguments[i], b->arguments[i], depth - 1) && a->kind != TV_TERM_MINIMUM)
            return false;
    return true;
}

static TvTerms twin_equations(TvLogic *logic, TvTerms names) {
    TvTerms equations = {0};
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < i; j++) {
            TvTerm a = names.items[i], b = names.items[j];
            if (tv_is_atom(a) && (a->roles & TV_INSTANCE_ROLES) && equations.count < MAX_TWINS &&
                are_twins(a, b, 2))
                TV_PUSH(logic->arena, equations, tv_equal(a, b));
        }
    return equations;
}

/* Proves the two instances' corresponding atoms equal, one at a time. */
static bool equate_twins(Refuter *refuter, TvRefinement *search) {
    TvTerms equations = twin_equations(refuter->logic, tv_refinement_names(search));
    TV_EACH (equation, equations) {
        if (tv_is_known(refuter->context, *equation) || tv_terms_contain(refuter->learnt, *equation) ||
            tv_refinement_solve(search, TV_TERMS(tv_not(*equation)), STAGE_ROUNDS) != TV_UNSATISFIABLE)
            continue;
        tv_certify_by_search(search, *equation);
        TV_PUSH(refuter->logic->arena, refuter->learnt, *equation);
        return learn(refuter, *equation);
    }
    return false;
}

/* Where an equation has x[i] - x[j], i == j is usually so for a linear reason, such as ascending offsets. */
static bool equate_indices(Refuter *refuter) {
    TvTerms applications = {0};
    TV_EACH (formula, refuter->formulas) {
        TvTerm term = (*formula)->kind == TV_TERM_ZERO ? (*formula)->arguments[0] : NULL;
        for (size_t i = 0; term && i < tv_monomial_count(term); i++)
            if (tv_monomial(term, i)->kind == TV_TERM_SYMBOL && tv_monomial(term, i)->count)
                TV_PUSH(refuter->logic->arena, applications, tv_monomial(term, i));
    }
    TV_EACH (a, applications)
        for (const TvTerm *b = applications.items; b < a; b++) {
            TvTerm same = (*a)->symbol == (*b)->symbol
                              ? tv_all_equal(refuter->logic, tv_arguments(*a), tv_arguments(*b))
                              : NULL;
            if (!same || tv_is_true(same) || tv_is_false(same) || tv_terms_contain(refuter->learnt, same))
                continue;
            TV_PUSH(refuter->logic->arena, refuter->learnt, same);
            TvRefinement *search = open_search(refuter);
            bool holds = tv_refinement_refutes_linearly(search, TV_TERMS(tv_not(same)));
            tv_refinement_close(search);
            if (holds) {
                tv_certify_step(refuter->context, same);
                return learn(refuter, same);
            }
        }
    return false;
}

static bool is_long_disjunction(TvTerm formula) {
    return formula->kind == TV_TERM_OR && tv_subterms(formula).count > LONG_FORMULA;
}

/* Several long disjunctions are usually several arguments, of which one is enough. */
static bool is_refuted_by_one_disjunction(Refuter *refuter) {
    TvTerms longs = {0}, others = {0};
    TV_EACH (formula, refuter->formulas)
        tv_add_conjuncts(is_long_disjunction(*formula) ? &longs : &others, *formula);
    for (size_t i = 0; longs.count > 1 && i < longs.count && i < MAX_CASES; i++) {
        TvQuestion question = {
            {others.items, others.count, 0}, refuter->consequences, "a part of the question"};
        tv_add_conjuncts(&question.formulas, longs.items[i]);
        if (tv_refute(refuter->background, question, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE)
            return true;
    }
    return false;
}

static bool has_only(TvTerm formula, TvTerms symbols) {
    TvTerms own = tv_symbols_in(formula, LOOP_ROLES);
    TV_EACH (symbol, own)
        if (!tv_terms_contain(symbols, *symbol))
            return false;
    return true;
}

/* Much of what is known of a loop's other iterations and values has no bearing on the equations. */
static bool is_refuted_by_core(Refuter *refuter) {
    TvTerm equations = refuter->logic->truth;
    TV_EACH (formula, refuter->formulas)
        equations = (*formula)->kind == TV_TERM_ZERO ? tv_and(equations, *formula) : equations;
    TvTerms symbols = tv_symbols_in(equations, LOOP_ROLES);
    TvQuestion core = {.claim = "a part of the question"};
    TV_EACH (formula, refuter->formulas)
        if (has_only(*formula, symbols))
            tv_add_conjuncts(&core.formulas, *formula);
    TV_EACH (formula, refuter->consequences)
        if (has_only(*formula, symbols))
            tv_add_conjuncts(&core.formulas, *formula);
    size_t size = tv_subterms(tv_all(refuter->logic, refuter->formulas)).count;
    return symbols.count && 3 * tv_subterms(tv_all(refuter->logic, core.formulas)).count < 2 * size &&
           tv_refute(refuter->background, core, TV_EFFORT_FULL) == TV_UNSATISFIABLE;
}

/* A block id or iteration with a few values that picks an array's element, or NULL. */
static TvTerm variable_to_split(const Refuter *refuter) {
    TvTerms applications = tv_symbols_in(tv_all(refuter->logic, refuter->formulas), TV_ROLE_CONTENTS);
    TV_EACH (application, applications) {
        TvTerms variables = tv_variables_in(*application, TV_ROLE_BLOCK | TV_ROLE_ITERATION);
        TV_EACH (variable, variables)
            if ((*variable)->range.high < MAX_CASES)
                return *variable;
    }
    return NULL;
}

/* Each case has a certificate of its own. */
static TvAnswer decide_by_cases(Refuter *refuter, TvTerm variable) {
    for (TvInt value = variable->range.low; value <= variable->range.high; value++) {
        TvQuestion question = {
            {refuter->formulas.items, refuter->formulas.count, 0}, refuter->consequences, "one case"};
        TvTerm is_case = tv_is_zero(tv_plus(variable, -value));
        tv_add_conjuncts(&question.formulas, is_case);
        TvAnswer answer = tv_refute(refuter->background, question, TV_EFFORT_FULL);
        if (answer != TV_UNSATISFIABLE)
            return answer;
        tv_add_fact(refuter->context, tv_not(is_case), TV_FACT_GIVEN);
    }
    return TV_UNSATISFIABLE;
}

static bool is_refuted_by_bits(Refuter *refuter) {
    TvBitsResult result =
        tv_solve_by_bits(refuter->logic, tv_facts_about(refuter->context, refuter->formulas));
    refuter->script = result.script;

    return result.answer == TV_UNSATISFIABLE;
}

static bool unfold_table(Refuter *refuter, TvTable table) {
    return replace_formulas(refuter, tv_unfold(table, tv_all(refuter->logic, refuter->formulas)));
}

static TvAnswer decide(Refuter *refuter, TvEffort effort) {
    bool has_tried_bits = false;
    for (int stage = 0; stage < MAX_STEPS; stage++) {
        if (take_apart(refuter))
            return TV_UNSATISFIABLE;
        if (effort == TV_EFFORT_NO_SOLVER || tv_smt_is_exhausted(refuter->logic->smt))
            break;
        TvTable table = tv_table_of(refuter->background);
        bool reads_table = tv_reads_table(table, refuter->formulas);
        if (reads_table && effort == TV_EFFORT_BRIEF)
            break;
        if (reads_table && tv_is_refuted_by_enumeration(refuter->context, table, refuter->formulas))
            return TV_UNSATISFIABLE;
        if (reads_table ? unfold_table(refuter, table) : equate_indices(refuter))
            continue;
        if (effort == TV_EFFORT_FULL && stage == 0 &&
            (is_refuted_by_core(refuter) || is_refuted_by_one_disjunction(refuter)))
            return TV_UNSATISFIABLE;
        bool tries_bits = !has_tried_bits && tv_mixes_bits(refuter->logic, refuter->formulas);
        if (tries_bits && effort == TV_EFFORT_BRIEF)
            break;
        if (tries_bits && is_refuted_by_bits(refuter))
            return TV_UNSATISFIABLE;
        has_tried_bits |= tries_bits;
        TvTerm variable = effort == TV_EFFORT_FULL ? variable_to_split(refuter) : NULL;
        if (variable)
            return decide_by_cases(refuter, variable);
        TvRefinement *search = open_search(refuter);
        TvAnswer answer = tv_refinement_solve(search, (TvTerms){0}, BRIEF_ROUNDS);
        bool goes_on = answer == TV_UNDECIDED && effort == TV_EFFORT_FULL;
        bool advanced = goes_on && (split_equation(refuter, tv_entails) || equate_twins(refuter, search));
        if (goes_on && !advanced)
            answer = tv_refinement_solve(search, (TvTerms){0}, FULL_ROUNDS);
        if (answer == TV_UNSATISFIABLE)
            tv_note_contradiction(refuter->logic, search);
        tv_refinement_close(search);
        if (!advanced)
            return answer;
    }
    return TV_UNDECIDED;
}

TvAnswer tv_refute(const TvContext *background, TvQuestion question, TvEffort effort) {
    Refuter refuter = {
        .background = background, .logic = background->logic, .consequences = question.consequences};
    TV_EACH (formula, question.formulas)
        tv_add_conjuncts(&refuter.formulas, *formula);
    size_t mark = tv_certificate_mark(refuter.logic);
    TvAnswer answer = decide(&refuter, effort);
    if (answer == TV_UNSATISFIABLE)
        tv_insert(&refuter.logic->refuted, tv_all(refuter.logic, question.formulas));
    if (refuter.script)
        tv_add_certificate(refuter.logic, tv_claim_after_steps(refuter.logic, question.claim),
                           refuter.script);
    else if (answer == TV_UNSATISFIABLE)
        tv_certify_refutation(background, question, refuter.context, mark);
    else
        tv_discard_certificates(refuter.logic, mark);
    return answer;
}
