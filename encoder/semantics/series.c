#include "encoder/semantics/series.h"

#include <string.h>

#include "base/error.h"
#include "encoder/search/print.h"
#include "encoder/semantics/rewrite.h"

/* A fact that rests on all addends of a stretch is stated about one: "either the sum rises, or the addend
 * at some point between falls". That is true of any sum, and leaves the solver to rule the point out. */

enum { MAX_COUNT = 1 << 16 };

struct TvSeries {
    TvTerm addend, index;
    TvTerms parameters;
    const TvSymbol *function;
};

static TvTerm apply_after(const TvSymbol *function, TvTerms parameters, TvTerms more) {
    TvLogic *logic = more.items[0]->logic;
    TvTerms arguments = {0};
    tv_terms_append(logic->arena, &arguments, parameters);
    tv_terms_append(logic->arena, &arguments, more);
    return tv_application(logic, function, arguments);
}

static TvTerm sum_to(const TvSeries *series, TvTerm count) {
    return apply_after(series->function, series->parameters, TV_TERMS(count));
}

static TvTerm addend_at(const TvSeries *series, TvTerm index) {
    return tv_replace(series->addend, series->index, index);
}

/* The key of a symbol in one of the series' laws. */
static const char *key_in(const TvSeries *series, const char *name, const char *law) {
    return tv_format(series->addend->logic->arena, "%s@%s %llx %llx", name, law,
                     (unsigned long long)series->addend->digest, (unsigned long long)series->index->digest);
}

static TvTerm any_count(const TvSeries *series, const char *name) {
    return tv_variable(series->addend->logic, TV_ROLE_BOUND,
                       tv_range_add(series->index->range, (TvRange){0, 1}), key_in(series, name, "count"));
}

static TvTerm new_point(const TvSeries *series, const char *law, TvTerms counts) {
    TvSymbol *point = tv_symbol(series->addend->logic, TV_ROLE_AUXILIARY, series->index->range,
                                key_in(series, "point", law));
    return apply_after(point, series->parameters, counts);
}

static void add_law(const TvSeries *series, TvTerms counts, TvTerm law) {
    TvArena *arena = law->logic->arena;
    TvTerms variables = {0}, triggers = {0};
    tv_terms_append(arena, &variables, counts);
    tv_terms_append(arena, &variables, series->parameters);
    TV_EACH (count, counts)
        TV_PUSH(arena, triggers, sum_to(series, *count));
    tv_add_axiom(variables, triggers, law);
}

/* The sum of n addends is at least n * bound, or with `sign` -1 at most that, unless an addend is not. */
static TvTerm bounding_law(const TvSeries *series, TvTerm count, TvInt sign, TvInt bound) {
    TvTerm point = new_point(series, sign > 0 ? "least" : "most", TV_TERMS(count));
    TvTerm breaks = tv_positive(tv_times(tv_plus(addend_at(series, point), -bound), -sign));
    TvTerm holds =
        tv_not_negative(tv_times(tv_subtract(sum_to(series, count), tv_times(count, bound)), sign));
    return tv_or(holds, tv_and(tv_less(point, count), breaks));
}

/* The sum of an addend like x[i + 1] - x[i] + c, or NULL. */
static TvTerm telescoped(TvTerm addend, TvTerm index, TvTerm count) {
    TvTerm rest = addend, total = tv_number(addend->logic, 0);
    TvTerms monomials =
        tv_in_stable_order(addend->logic->arena, addend->coefficients ? tv_arguments(addend) : (TvTerms){0});
    TV_EACH (monomial, monomials) {
        TvTerm here = *monomial, ahead = tv_replace(here, index, tv_plus(index, 1));
        TvInt coefficient = -tv_coefficient_of(addend, here);
        if (here->kind != TV_TERM_SYMBOL || ahead == here || tv_coefficient_of(rest, ahead) != coefficient)
            continue;
        rest = tv_subtract(rest, tv_times(tv_subtract(ahead, here), coefficient));
        TvTerm end = tv_replace(here, index, count);
        total = tv_add(total, tv_times(tv_subtract(end, tv_replace(here, index, tv_number(addend->logic, 0))),
                                       coefficient));
    }
    return tv_mentions(rest, index) ? NULL : tv_add(total, tv_multiply(rest, count));
}

/* The tiles of all segments together cover little more than the segments do. */
static void add_law_of_quotients(const TvSeries *series, TvTerm count) {
    TvTerm addend = series->addend;
    bool is_quotient = addend->kind == TV_TERM_DIVIDE && tv_is_number(addend->arguments[1]);
    TvTerm whole = is_quotient ? telescoped(addend->arguments[0], series->index, count) : NULL;
    if (whole)
        add_law(series, TV_TERMS(count),
                tv_at_most(tv_multiply(sum_to(series, count), addend->arguments[1]), whole));
}

/* A scan includes the lane's own addend, and a compaction turns on that one. */
static void add_laws_of_counts(const TvSeries *series, TvTerm m, TvTerm n) {
    TvTerm last = addend_at(series, tv_plus(n, -1));
    TvTerm law = tv_implies(tv_positive(n), tv_at_most(last, sum_to(series, n)));
    add_law(series, TV_TERMS(n),
            tv_and(law, tv_at_most(sum_to(series, n), tv_times(n, series->addend->range.high))));
    add_law(series, TV_TERMS(m, n),
            tv_implies(tv_less(m, n), tv_at_most(tv_add(sum_to(series, m), last), sum_to(series, n))));
}

static void add_laws(const TvSeries *series) {
    TvTerm m = any_count(series, "m"), n = any_count(series, "n");
    TvTerm is_empty = tv_is_zero(n), last = tv_plus(n, -1);
    add_law(series, TV_TERMS(n), tv_implies(is_empty, tv_is_zero(sum_to(series, n))));
    add_law(series, TV_TERMS(n), bounding_law(series, n, 1, 0));
    add_law_of_quotients(series, n);
    if (tv_range_within(series->addend->range, (TvRange){0, MAX_COUNT}))
        add_laws_of_counts(series, m, n);
    TvInt fitting = tv_min(series->addend->range.high, (tv_power_of_two(31) - 1) / n->range.high);
    add_law(series, TV_TERMS(n), bounding_law(series, n, -1, tv_max(fitting, 1)));

    TvTerm point = new_point(series, "falls", TV_TERMS(m, n));
    TvTerm after_m = tv_add(sum_to(series, m), addend_at(series, m));
    TvTerm falls = tv_and(tv_and(tv_less(m, point), tv_less(point, n)),
                          tv_positive(tv_times(addend_at(series, point), -1)));
    add_law(series, TV_TERMS(m, n),
            tv_implies(tv_less(m, n), tv_or(tv_at_most(after_m, sum_to(series, n)), falls)));
    add_law(series, TV_TERMS(m, n), tv_implies(tv_equal(m, last), tv_equal(after_m, sum_to(series, n))));
}

/* Two sums agree unless two addends differ. This ties a contract's sum to a kernel's. */
static void relate(const TvSeries *series, const TvSeries *other) {
    if (series->parameters.count || other->parameters.count ||
        !(series->addend->roles & other->addend->roles & TV_ROLE_CONTENTS))
        return;
    TvTerm n = any_count(series, "n"),
           point = new_point(series, strchr(other->function->key, ' '), TV_TERMS(n));
    TvTerm differs =
        tv_and(tv_less(point, n), tv_not(tv_equal(addend_at(series, point), addend_at(other, point))));
    TvTerm fits = tv_in_range(n, tv_range_add(other->index->range, (TvRange){0, 1}));
    TvTerms sums = TV_TERMS(sum_to(series, n), sum_to(other, n));
    tv_add_axiom(TV_TERMS(n), sums, tv_implies(fits, tv_or(tv_equal(sums.items[0], sums.items[1]), differs)));
}

/* Which caller comes first must not show, so the index is renamed and the keys come from the addend. */
static const TvSeries *series_for(TvTerm addend, TvTerm index) {
    TvLogic *logic = addend->logic;
    TvSeries *series = TV_NEW(logic->arena, TvSeries);
    TV_REQUIRE(index->range.low == 0);
    series->index =
        tv_variable(logic, TV_ROLE_BOUND, index->range,
                    tv_format(logic->arena, "k@%s", tv_int_text(logic->arena, index->range.high)));
    series->addend = tv_replace(addend, index, series->index);
    TV_EACH (known, logic->series)
        if ((*known)->index == series->index && addend_at(*known, index) == addend_at(series, index) &&
            !tv_terms_contain((*known)->parameters, index))
            return *known;
    TvTerms variables =
        tv_in_stable_order(logic->arena, tv_variables_in(series->addend, TV_INSTANCE_ROLES | TV_ROLE_BOUND));
    TV_EACH (variable, variables)
        if (*variable != series->index)
            TV_PUSH(logic->arena, series->parameters, *variable);
    TvRange range = tv_range_multiply(series->addend->range, tv_range_add(index->range, (TvRange){0, 1}));
    TvSymbol *function = tv_symbol(logic, TV_ROLE_AUXILIARY, range, key_in(series, "sum", "of"));
    function->name = tv_format(logic->arena, "sum%zu", logic->series.count + 1);
    function->meaning = tv_format(logic->arena, "the sum of %s over all %s below the last argument",
                                  tv_term_text(addend), tv_term_text(index));
    function->defined_by = addend;
    series->function = function;
    add_laws(series);
    TV_EACH (known, logic->series) {
        const int order = strcmp(function->key, (*known)->function->key);
        TV_REQUIRE(order != 0);
        relate(order < 0 ? series : *known, order < 0 ? *known : series);
    }
    TV_PUSH(logic->arena, logic->series, series);
    return series;
}

TvTerm tv_prefix_sum(TvTerm addend, TvTerm index, TvTerm count) {
    TvTerm closed = telescoped(addend, index, count);
    return closed ? closed : sum_to(series_for(addend, index), count);
}

/* For step = T(index + 1) - T(index) - gain, gives T; NULL for a step of another form. */
static TvTerm stepped_by(TvTerm step, TvTerm index) {
    for (size_t i = 0; i < tv_monomial_count(step); i++) {
        TvTerm here = tv_monomial(step, i), ahead = tv_replace(here, index, tv_plus(index, 1));
        if (here->kind == TV_TERM_SYMBOL && ahead != here &&
            tv_coefficient_of(step, ahead) == -tv_coefficient(step, i))
            return tv_times(here, -tv_coefficient(step, i));
    }
    return NULL;
}

static bool has_no_negative_part(TvTerm term) {
    return term->constant >= 0 && tv_is_number(tv_part_with_sign(term, false));
}

/* Whether the condition holds between any two values of the index at which it does. */
static bool is_convex(TvTerm condition, TvTerm index) {
    TvTerms parts = {0};
    tv_add_conjuncts(&parts, condition);
    TV_EACH (part, parts) {
        TvTerm row = (*part)->kind == TV_TERM_NOT_NEGATIVE ? (*part)->arguments[0] : NULL;
        if (tv_mentions(row ? tv_subtract(row, tv_times(index, tv_coefficient_of(row, index))) : *part,
                        index))
            return false;
    }
    return true;
}

/* The steps from i to j add up, unless there is a point at which the gain is negative. One such point serves
 * all i and j. */
static void add_induction(TvTerms variables, TvTerm condition, TvTerm step, bool is_one_of_two) {
    TvLogic *logic = step->logic;
    TvTerm i = variables.items[variables.count - 1], here = stepped_by(step, i);
    TvTerm gain = here ? tv_subtract(tv_subtract(tv_replace(here, i, tv_plus(i, 1)), here), step) : NULL;
    if (!gain || !is_convex(condition, i) || (is_one_of_two && !has_no_negative_part(gain)))
        return;
    TvTerm point = tv_application(logic,
                                  tv_symbol(logic, TV_ROLE_AUXILIARY, TV_ANY_INTEGER,
                                            tv_format(logic->arena, "point@axiom%zu", logic->axioms.count)),
                                  (TvTerms){variables.items, variables.count - 1, 0});
    TvTerm falls = tv_replace(tv_and(condition, tv_not(tv_not_negative(gain))), i, point);
    TvTerm j = tv_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, "j@induction"),
           there = tv_replace(here, i, j);
    TvTerm later_gains = tv_times(tv_plus(tv_subtract(j, i), -1), tv_max(gain->range.low, 0));
    TvTerm rises = tv_at_most(tv_add(tv_add(here, gain), later_gains), there);
    TvTerm spans = tv_and(tv_and(condition, tv_less(i, j)), tv_replace(condition, i, tv_plus(j, -1)));
    TvTerms triggers = tv_symbols_in(tv_and(condition, tv_at_most(here, there)), ~0U);
    variables.capacity = 0; /* the caller's list stays as it is */
    TV_PUSH(logic->arena, variables, j);
    tv_add_axiom(variables, triggers, tv_implies(spans, tv_or(rises, falls)));
}

void tv_add_induction_on_steps(TvTerms variables, TvTerm condition, TvTerm fact) {
    if (fact->kind == TV_TERM_NOT_NEGATIVE || fact->kind == TV_TERM_ZERO)
        add_induction(variables, condition, fact->arguments[0], fact->kind == TV_TERM_ZERO);
    if (fact->kind == TV_TERM_ZERO)
        add_induction(variables, condition, tv_times(fact->arguments[0], -1), true);
}
