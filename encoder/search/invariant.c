#include "encoder/search/invariant.h"

#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/lemma.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"

typedef struct {
    TvEncoding *encoding;
    const TvLoop *loop;
    TvTerms formulas;
} Guesses;

/* A value that is moved, or not, by what an array holds: a bound of a binary search, or the best match so
 * far. */
static bool is_searching(const TvCarried *carried) {
    const TvTerms parts = carried->kind == TV_CARRIED_OPAQUE ? tv_subterms(carried->next_part) : (TvTerms){0};
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_CHOICE && ((*part)->arguments[0]->roles & TV_ROLE_CONTENTS) &&
            ((*part)->arguments[1] == carried->now || (*part)->arguments[2] == carried->now))
            return true;
    return false;
}

typedef TV_LIST(const TvCarried *) CarriedValues;

static CarriedValues searching_values(TvEncoding *encoding, const TvLoop *loop) {
    CarriedValues values = {0};
    for (size_t i = 0; i < tv_carried_count(loop->op); i++) {
        const TvValue *argument = tv_carried_argument(loop->op, i);
        if (tv_is_scalar_integer(argument) && is_searching(tv_carried(encoding, argument)))
            TV_PUSH(encoding->arena, values, tv_carried(encoding, argument));
    }
    return values;
}

static void guess(Guesses *guesses, TvTerm formula) {
    formula = tv_resolve(guesses->encoding, formula);
    if (!tv_is_true(formula) &&
        !tv_is_false(tv_at_iteration(guesses->encoding, guesses->loop, formula, false)))
        tv_add_conjuncts(&guesses->formulas, formula);
}

static void guess_about(Guesses *guesses, const TvValue *argument, const TvCarried *carried) {
    guess(guesses, tv_in_range(carried->now, tv_signed_range(tv_width(argument))));
    guess(guesses, tv_not_negative(carried->now));
    if (carried->kind == TV_CARRIED_CLOSED)
        return;
    guess(guesses, tv_positive(carried->now));
    guess(guesses, tv_at_most(carried->initial, carried->now));
    if (carried->kind == TV_CARRIED_OPAQUE)
        guess(guesses, tv_at_most(carried->now, carried->initial));
}

/* That b is ahead of a, and by less than one of its own steps: a tile number that chases a group's end. */
static void guess_relations(Guesses *guesses, const TvCarried *a, const TvCarried *b) {
    guess(guesses, tv_at_most(a->now, b->now));
    if (is_searching(a) && is_searching(b))
        guess(guesses, tv_less(a->now, b->now));
    if (b->unit && (b->now->roles & TV_ROLE_BLOCK))
        guess(guesses, tv_less(tv_subtract(b->now, a->now), b->unit));
}

/* The divisor of a division of the carried value in the term, if that is the same in every iteration; else
 * NULL.
 */
static TvTerm divisor_of(const TvCarried *carried, TvTerm term) {
    TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts)
        if (((*part)->kind == TV_TERM_DIVIDE || (*part)->kind == TV_TERM_MODULO) &&
            (*part)->arguments[0] == carried->now &&
            !((*part)->arguments[1]->roles & ~(unsigned)TV_ROLE_LAUNCH))
            return (*part)->arguments[1];
    return NULL;
}

/* Stream-K steps to the next tile's start or to the end of its share, whichever is nearer. */
static void guess_alignment(Guesses *guesses, const TvCarried *carried) {
    TvTerm iteration = guesses->loop->iteration;
    TvTerms parts = tv_subterms(carried->next_part);
    TV_EACH (part, parts)
        for (size_t i = 0; (*part)->kind == TV_TERM_MINIMUM && tv_mentions(*part, carried->now) && i < 2;
             i++) {
            TvTerm aligned = tv_replace(carried->next_part, *part, (*part)->arguments[i]);
            TvTerm end = tv_replace(carried->next_part, *part, (*part)->arguments[1 - i]);
            TvTerm divisor = tv_mentions(end, iteration) ? NULL : divisor_of(carried, aligned);
            if (divisor)
                guess(guesses, tv_any(iteration->logic, TV_TERMS(tv_is_zero(iteration),
                                                                 tv_is_zero(tv_modulo(carried->now, divisor)),
                                                                 tv_equal(carried->now, end))));
        }
}

/* That the value is still its first, or passes each test under which it was last set. */
static void guess_tests(Guesses *guesses, const TvCarried *carried, TvTerm next, TvTerm path) {
    if (next->kind == TV_TERM_CHOICE) {
        guess_tests(guesses, carried, next->arguments[1], tv_and(path, next->arguments[0]));
        guess_tests(guesses, carried, next->arguments[2], tv_and(path, tv_not(next->arguments[0])));
        return;
    }
    TvTerms tests = {0};
    tv_add_conjuncts(&tests, path);
    for (size_t i = 0; next != carried->now && i < tv_monomial_count(next); i++) {
        TvTerm probe = tv_monomial(next, i), rest = tv_subtract(next, probe);
        if (!tv_is_atom(probe) || !tv_mentions(probe, guesses->loop->iteration) ||
            tv_mentions(rest, guesses->loop->iteration))
            continue;
        TV_EACH (test, tests)
            if (tv_mentions(*test, probe))
                guess(guesses, tv_or(tv_equal(carried->now, carried->initial),
                                     tv_replace(*test, probe, tv_subtract(carried->now, rest))));
    }
}

/* A `for` has its counter's bound to show that a closed form does not wrap, and needs no induction for it. */
static TvTerms make_guesses(TvEncoding *encoding, const TvLoop *loop) {
    Guesses guesses = {encoding, loop, {0}};
    CarriedValues related = {0};
    for (size_t i = 0; i < tv_carried_count(loop->op); i++) {
        const TvValue *argument = tv_carried_argument(loop->op, i);
        const TvCarried *carried = tv_is_scalar_integer(argument) ? tv_carried(encoding, argument) : NULL;
        if (!carried || !carried->now || (loop->counter && carried->kind == TV_CARRIED_CLOSED))
            continue;
        guess_about(&guesses, argument, carried);
        if (carried->kind == TV_CARRIED_OPAQUE)
            guess_alignment(&guesses, carried);
        if (carried->kind != TV_CARRIED_CLOSED && related.count < TV_INVARIANT_MAX_RELATED)
            TV_PUSH(encoding->arena, related, carried);
    }
    TV_EACH (a, related)
        TV_EACH (b, related)
            if (a != b)
                guess_relations(&guesses, *a, *b);
    return guesses.formulas;
}

static bool follows_once_simplified(TvFacts *facts, TvTerm formula) {
    TvTerm image = NULL;
    const TvTerms pairs = tv_find_rewrites(facts, formula, true, &image);
    if (!tv_can_prove(facts, image))
        return false;
    tv_note_preimage(facts->context, formula, pairs);
    return true;
}

/* The goal holds with either argument in the place of the minimum. */
static bool prove_by_arguments(TvFacts *facts, TvTerm goal, TvTerm minimum) {
    TvContext *otherwise = tv_assuming(facts->context, tv_not(goal));
    TvTerms terms = {0};
    tv_terms_append(goal->logic->arena, &terms, TV_TERMS(goal->logic->falsehood, tv_definition(minimum)));
    TV_EACH (argument, tv_arguments(minimum)) {
        const TvTerms pair = TV_TERMS(minimum, *argument);
        TvRewriting rewriting = tv_rewriting(goal->logic, pair);
        if (!follows_once_simplified(facts, tv_rewrite(&rewriting, goal)))
            return false;
        TvTerm is_other = tv_not(tv_equal(minimum, *argument));
        TvContext *taken = tv_assuming(otherwise, tv_not(is_other));
        tv_note_preimage(taken, goal, pair);
        tv_note_clash(taken, goal);
        TV_PUSH(goal->logic->arena, terms,
                tv_note(otherwise, is_other, TV_BY_CONTRADICTION, TV_TERMS(is_other)));
    }
    tv_note(otherwise, goal->logic->falsehood, TV_BY_SOLVER, terms);
    tv_add_fact(facts, tv_note(facts->context, goal, TV_BY_CONTRADICTION, TV_TERMS(goal)), TV_FACT_DERIVED);
    return true;
}

/* Outside a search only an alignment is a disjunction, and the solver is poor at those. */
static bool is_carried_over(TvContext *context, const TvLoop *loop, TvTerm formula, bool uses_solver) {
    TvTerm goal = tv_simplify(context, tv_at_iteration(context->encoding, loop, formula, true));
    if (uses_solver)
        return tv_entails(context, goal);
    TvTerms parts = formula->kind == TV_TERM_OR ? tv_subterms(goal) : (TvTerms){0};
    bool is_proved = !parts.count;
    for (size_t i = parts.count; i-- > 0 && !is_proved;)
        is_proved = parts.items[i]->kind == TV_TERM_MINIMUM && (parts.items[i]->roles & TV_ROLE_CARRIED) &&
                    prove_by_arguments(tv_facts_of(context), goal, parts.items[i]);
    return (is_proved || tv_is_obvious(tv_facts_of(context), goal)) && tv_entails(context, goal);
}

/* Drops guesses until those that are left, together, are carried over by every iteration that continues. Only
 * a search is worth the solver's time. */
static TvTerms inductive_part(TvContext *before, const TvLoop *loop, TvTerms guesses, bool uses_solver) {
    TvEncoding *encoding = before->encoding;
    TvTerms kept = {0};
    TV_EACH (formula, guesses)
        if (tv_is_obvious(tv_facts_of(before),
                          tv_simplify(before, tv_at_iteration(encoding, loop, *formula, false))))
            TV_PUSH(encoding->arena, kept, *formula);
    do {
        guesses = kept;
        kept = (TvTerms){0};
        TvContext *context = guesses.count
                                 ? tv_induction_step(encoding, loop, before, tv_all(encoding->logic, guesses))
                                 : NULL;
        TV_EACH (formula, guesses)
            if (is_carried_over(context, loop, *formula, uses_solver))
                TV_PUSH(encoding->arena, kept, *formula);
    } while (kept.count < guesses.count);
    return kept;
}

/* The tests of a search are read under its bounds, which rid them of wraps and of loads from outside the
 * array. */
TvTerms tv_guess_invariants(TvContext *before, const TvLoop *loop) {
    TvEncoding *encoding = before->encoding;
    Guesses guesses = {encoding, loop, make_guesses(encoding, loop)};
    const CarriedValues searching = searching_values(encoding, loop);
    if (searching.count) {
        const TvTerms bounds = inductive_part(before, loop, guesses.formulas, true);
        TvContext *body = tv_induction_step(encoding, loop, before, tv_all(encoding->logic, bounds));
        TvTerm begins = loop->counter ? tv_resolve(encoding, tv_less(loop->counter, loop->upper))
                                      : encoding->logic->truth;
        TV_EACH (carried, searching)
            guess_tests(&guesses, *carried, tv_simplify(body, tv_resolve(encoding, (*carried)->next_part)),
                        tv_simplify(before, begins));
    }
    return inductive_part(before, loop, guesses.formulas, searching.count);
}
