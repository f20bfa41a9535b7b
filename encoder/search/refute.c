#include "encoder/search/refute.h"

#include "encoder/search/bit_vectors.h"
#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/digits.h"
#include "encoder/search/division.h"
#include "encoder/search/inverse.h"
#include "encoder/search/refinement.h"
#include "encoder/search/simplify.h"
#include "encoder/search/table.h"

/* Every step replaces the formulas by ones that follow from them, so a contradiction is one of the original.
 */

enum { LOOP_ROLES = TV_ROLE_CARRIED | TV_ROLE_AUXILIARY };

typedef struct {
    const TvFacts *background;
    TvLogic *logic;
    TvTerms formulas, consequences;
    TvTerms learnt; /* so that none is tried twice */
    TvContext *context;
    TvFacts *facts;
} Refuter;

static void rebuild_facts(Refuter *refuter) {
    refuter->facts = tv_facts_child(refuter->background, refuter->context);
    TV_EACH (formula, refuter->formulas)
        tv_add_fact(refuter->facts, *formula, TV_FACT_GIVEN);
    TV_EACH (formula, refuter->consequences)
        tv_add_fact(refuter->facts, *formula, TV_FACT_DERIVED);
}

static TvTerms rewritten(const Refuter *refuter, TvRewriting *rewriting, TvTerms pair, TvTerms formulas) {
    TvTerms images = {0};
    TV_EACH (formula, formulas)
        tv_add_conjuncts(&images,
                         tv_note_image(refuter->context, *formula, tv_rewrite(rewriting, *formula), pair));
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
        TvTerms kept = {0}, pair = TV_TERMS(atom, value);
        TvRewriting rewriting = tv_rewriting(refuter->logic, pair);
        for (int sign = 1; tv_is_variable(atom) && sign >= -1; sign -= 2) {
            const TvInt bound = sign > 0 ? atom->range.low : atom->range.high;
            if (tv_is_finite(bound))
                TV_PUSH(refuter->logic->arena, kept,
                        tv_literal(TV_TERM_NOT_NEGATIVE, tv_times(tv_plus(atom, -bound), sign)));
        }
        kept = tv_is_variable(atom) ? rewritten(refuter, &rewriting, pair, kept) : TV_TERMS(*equation);
        refuter->consequences = rewritten(refuter, &rewriting, pair, refuter->consequences);
        refuter->formulas = rewritten(refuter, &rewriting, pair, refuter->formulas);
        tv_add_conjuncts(&refuter->formulas, tv_all(refuter->logic, kept));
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
                           ? tv_split_digits(refuter->facts, equation->arguments[0], proves)
                           : NULL;
        if (parts && parts != equation) {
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
            equation->kind == TV_TERM_ZERO ? tv_invert(refuter->facts, equation->arguments[0]) : NULL;
        if (!inverse || tv_terms_contain(refuter->learnt, inverse))
            continue;
        TV_PUSH(refuter->logic->arena, refuter->learnt, inverse);
        if (learn(refuter, inverse))
            return true;
    }
    return false;
}

static bool is_plainly_false(Refuter *refuter, TvTerm formula) {
    if (!tv_is_obvious(refuter->facts, tv_not(formula)))
        return false;
    tv_note_clash(refuter->context, formula);
    return true;
}

/* Drops the alternatives of a disjunction that the other formulas plainly rule out. */
static bool prune_disjunction(Refuter *refuter) {
    for (size_t i = 0; i < refuter->formulas.count; i++) {
        TvTerm formula = refuter->formulas.items[i];
        TvTerms left = {0}, dropped = {0};
        if (formula->kind == TV_TERM_NOT_ZERO && is_plainly_false(refuter, formula))
            return learn(refuter, refuter->logic->falsehood);
        if (formula->kind != TV_TERM_OR)
            continue;
        TV_EACH (part, tv_arguments(formula))
            if (tv_is_obvious(refuter->facts, tv_not(*part)))
                TV_PUSH(refuter->logic->arena, dropped, *part);
            else
                TV_PUSH(refuter->logic->arena, left, *part);
        if (dropped.count) {
            TvTerm rest = tv_any(refuter->logic, left);
            drop(refuter, i);
            learn(refuter, tv_note(refuter->context, rest, TV_BY_RESOLUTION,
                                   TV_TERMS(rest, tv_any(refuter->logic, dropped))));
            return true;
        }
    }
    return false;
}

static bool has_impossible_equation(Refuter *refuter) {
    TV_EACH (formula, refuter->formulas)
        if ((*formula)->kind == TV_TERM_ZERO && is_plainly_false(refuter, *formula))
            return true;
    return false;
}

static bool align_divisions(Refuter *refuter) {
    TvTerms pairs;
    TvTerm all = tv_all(refuter->logic, refuter->formulas),
           aligned = tv_align_divisions(refuter->facts, all, &pairs);
    return replace_formulas(refuter, tv_note_image(refuter->context, all, aligned, pairs));
}

/* One alternative of it is a fact, so it only distracts the solver. */
static void drop_met_disjunctions(Refuter *refuter) {
    for (size_t i = refuter->formulas.count; i-- > 0;) {
        TvTerm formula = refuter->formulas.items[i];
        bool is_met = false;
        for (size_t j = 0; formula->kind == TV_TERM_OR && j < formula->count; j++)
            is_met = is_met || tv_is_known(refuter->facts, formula->arguments[j]);
        if (is_met)
            drop(refuter, i);
    }
}

/* True at a contradiction. */
static bool take_apart(Refuter *refuter) {
    for (int step = 0; step < TV_REFUTE_MAX_STEPS; step++) {
        for (int i = 0;
             i < TV_REFUTE_MAX_STEPS && !tv_terms_contain(refuter->formulas, refuter->logic->falsehood); i++)
            if (!eliminate_atom(refuter))
                break;
        rebuild_facts(refuter);
        if (refuter->facts->is_impossible)
            return true;
        if (!invert_equation(refuter) && !split_equation(refuter, tv_is_obvious) &&
            !prune_disjunction(refuter) && !align_divisions(refuter))
            break;
    }
    drop_met_disjunctions(refuter);
    rebuild_facts(refuter);
    return refuter->facts->is_impossible || has_impossible_equation(refuter);
}

static TvRefinement *open_search(const Refuter *refuter) {
    TvRefinement *search = tv_refinement_open(refuter->facts);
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
            if (tv_is_atom(a) && (a->roles & TV_INSTANCE_ROLES) && equations.count < TV_REFUTE_MAX_TWINS &&
                are_twins(a, b, 2))
                TV_PUSH(logic->arena, equations, tv_equal(a, b));
        }
    return equations;
}

/* Proves the two instances' corresponding atoms equal, one at a time. */
static bool equate_twins(Refuter *refuter, TvRefinement *search) {
    TvTerms equations = twin_equations(refuter->logic, tv_refinement_names(search));
    TV_EACH (equation, equations) {
        if (tv_is_known(refuter->facts, *equation) || tv_terms_contain(refuter->learnt, *equation) ||
            tv_refinement_solve(search, TV_TERMS(tv_not(*equation)), TV_REFUTE_STAGE_ROUNDS) !=
                TV_UNSATISFIABLE)
            continue;
        tv_note_solved(search, refuter->context, *equation);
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
            if (holds)
                tv_note_solved(search, refuter->context, same);
            tv_refinement_close(search);
            if (holds)
                return learn(refuter, same);
        }
    return false;
}

static bool is_long_disjunction(TvTerm formula) {
    return formula->kind == TV_TERM_OR && tv_subterms(formula).count > TV_REFUTE_LONG_FORMULA;
}

/* Several long disjunctions are usually several arguments, of which one is enough. */
static bool is_refuted_by_one_disjunction(Refuter *refuter) {
    TvTerms longs = {0}, others = {0};
    TV_EACH (formula, refuter->formulas)
        tv_add_conjuncts(is_long_disjunction(*formula) ? &longs : &others, *formula);
    for (size_t i = 0; longs.count > 1 && i < longs.count && i < TV_REFUTE_MAX_CASES; i++) {
        TvQuestion question = {{others.items, others.count, 0}, refuter->consequences};
        tv_add_conjuncts(&question.formulas, longs.items[i]);
        if (tv_refute_in(refuter->context, question, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE)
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
    TvQuestion core = {0};
    TV_EACH (formula, refuter->formulas)
        if (has_only(*formula, symbols))
            tv_add_conjuncts(&core.formulas, *formula);
    TV_EACH (formula, refuter->consequences)
        if (has_only(*formula, symbols))
            tv_add_conjuncts(&core.formulas, *formula);
    size_t size = tv_subterms(tv_all(refuter->logic, refuter->formulas)).count;
    return symbols.count && 3 * tv_subterms(tv_all(refuter->logic, core.formulas)).count < 2 * size &&
           tv_refute_in(refuter->context, core, TV_EFFORT_FULL) == TV_UNSATISFIABLE;
}

/* A block id or iteration with a few values that picks an array's element, or NULL. */
static TvTerm variable_to_split(const Refuter *refuter) {
    TvTerms applications = tv_symbols_in(tv_all(refuter->logic, refuter->formulas), TV_ROLE_CONTENTS);
    TV_EACH (application, applications) {
        TvTerms variables = tv_variables_in(*application, TV_ROLE_BLOCK | TV_ROLE_ITERATION);
        TV_EACH (variable, variables)
            if ((*variable)->range.high < TV_REFUTE_MAX_CASES)
                return *variable;
    }
    return NULL;
}

static TvAnswer decide_by_cases(Refuter *refuter, TvTerm variable) {
    for (TvInt value = variable->range.low; value <= variable->range.high; value++) {
        TvQuestion question = {{refuter->formulas.items, refuter->formulas.count, 0}, refuter->consequences};
        TvTerm is_case = tv_is_zero(tv_plus(variable, -value));
        tv_add_conjuncts(&question.formulas, is_case);
        TvAnswer answer = tv_refute_in(tv_assuming(refuter->context, is_case), question, TV_EFFORT_FULL);
        if (answer != TV_UNSATISFIABLE)
            return answer;
    }
    tv_note_all_cases(refuter->context, variable, variable->range);
    return TV_UNSATISFIABLE;
}

static bool divides_an_instance(TvTerm formula) {
    TvTerms parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if (((*part)->kind == TV_TERM_DIVIDE || (*part)->kind == TV_TERM_MODULO) &&
            ((*part)->roles & TV_INSTANCE_ROLES))
            return true;
    return false;
}

/* Once the digits have been compared, the divisions that gave them only hold the solver up. */
static bool is_refuted_without_divisions(Refuter *refuter) {
    TvQuestion plain = {0};
    bool has_division = false;
    TV_EACH (formula, refuter->formulas) {
        const bool divides = divides_an_instance(*formula);
        if (!divides && tv_is_literal(*formula))
            tv_add_conjuncts(&plain.formulas, *formula);
        has_division |= divides;
    }
    return has_division && refuter->learnt.count &&
           tv_refute_in(refuter->context, plain, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE;
}

/* A mask on a flat index repeats all its products, long after the equations have been rid of them. */
static bool is_refuted_without_masks(Refuter *refuter) {
    TvTerm equations = refuter->logic->truth;
    TV_EACH (formula, refuter->formulas)
        equations = (*formula)->kind == TV_TERM_ZERO ? tv_and(equations, *formula) : equations;
    const TvTerms needed = tv_subterms(equations);
    TvQuestion light = {0};
    TV_EACH (formula, refuter->formulas) {
        const TvTerms parts = tv_subterms(*formula);
        size_t strange = 0;
        TV_EACH (part, parts)
            strange += (*part)->kind == TV_TERM_PRODUCT && !tv_terms_contain(needed, *part);
        if (strange <= TV_REFUTE_FEW_PRODUCTS)
            tv_push(&light.formulas, *formula);
    }
    light.consequences = refuter->consequences;
    return !tv_is_true(equations) && light.formulas.count < refuter->formulas.count &&
           tv_refute_in(refuter->context, light, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE;
}

static bool is_refuted_by_bits(Refuter *refuter) {
    TvRefinement *search = open_search(refuter);
    const bool has_model = tv_refinement_guess(search, (TvTerms){0}, TV_LOCAL_FIRST_MOVES);
    tv_refinement_close(search);
    return !has_model && tv_prove_by_bits(refuter->context, tv_facts_about(refuter->facts, refuter->formulas),
                                          refuter->logic->falsehood);
}

static bool unfold_table(Refuter *refuter, TvTable table) {
    return replace_formulas(refuter,
                            tv_unfold(refuter->context, table, tv_all(refuter->logic, refuter->formulas)));
}

static TvAnswer decide(Refuter *refuter, TvEffort effort) {
    bool has_tried_bits = false;
    for (int stage = 0; stage < TV_REFUTE_MAX_STEPS; stage++) {
        if (take_apart(refuter))
            return TV_UNSATISFIABLE;
        if (effort == TV_EFFORT_NO_SOLVER || tv_smt_is_exhausted(refuter->logic->smt))
            break;
        TvTable table = tv_table_of(refuter->background);
        bool reads_table = tv_reads_table(table, refuter->formulas);
        if (reads_table && effort == TV_EFFORT_BRIEF)
            break;
        if (reads_table && tv_is_refuted_by_enumeration(refuter->facts, table, refuter->formulas))
            return TV_UNSATISFIABLE;
        if (reads_table ? unfold_table(refuter, table) : equate_indices(refuter))
            continue;
        if (stage == 0 && is_refuted_without_masks(refuter))
            return TV_UNSATISFIABLE;
        if (effort == TV_EFFORT_FULL && stage == 0 &&
            (is_refuted_without_divisions(refuter) || is_refuted_by_core(refuter) ||
             is_refuted_by_one_disjunction(refuter)))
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
        TvAnswer answer = tv_refinement_solve(search, (TvTerms){0}, TV_REFUTE_BRIEF_ROUNDS);
        bool goes_on = answer == TV_UNDECIDED && effort == TV_EFFORT_FULL;
        bool advanced = goes_on && (split_equation(refuter, tv_can_prove) || equate_twins(refuter, search));
        if (goes_on && !advanced)
            answer = tv_refinement_solve(search, (TvTerms){0}, TV_REFUTE_FULL_ROUNDS);
        if (answer == TV_UNSATISFIABLE)
            tv_note_solved(search, refuter->context, refuter->logic->falsehood);
        tv_refinement_close(search);
        if (!advanced)
            return answer;
    }
    return TV_UNDECIDED;
}

TvAnswer tv_refute_in(TvContext *context, TvQuestion question, TvEffort effort) {
    TvEncoding *encoding = context->encoding;
    if (context->is_impossible || tv_step_for(context, encoding->logic->falsehood).count)
        return TV_UNSATISFIABLE;
    Refuter refuter = {.background = tv_facts_of(encoding->launch),
                       .logic = encoding->logic,
                       .consequences = question.consequences,
                       .context = context};
    TV_EACH (formula, question.formulas)
        tv_add_conjuncts(&refuter.formulas, *formula);
    return decide(&refuter, effort);
}

TvAnswer tv_refute(TvContext *launch, TvQuestion question, TvEffort effort) {
    return tv_refute_in(tv_context_of_question(launch->encoding, question, launch->encoding->logic->truth),
                        question, effort);
}
