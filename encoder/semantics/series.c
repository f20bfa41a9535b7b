#include "encoder/semantics/term.h"

#include <string.h>

/* A fact that rests on all addends of a stretch is stated about one: "either the sum rises, or the addend
 * at some point between falls". That is true of any sum, and leaves the solver to rule the point out. */

enum { MAX_COUNT = 1 << 16 };

struct TvSeries {
    TvTerm addend, index;
    TvTerms parameters;
    const char *suffix; /* of the keys of its symbols */
    const TvSymbol *function;
    TvTerm m, n; /* any two counts */
};

static TvTerm sum_to(const TvSeries *series, TvTerm count) {
    return tv_application(count->logic, series->function, tv_joined(series->parameters, TV_TERMS(count)));
}

static TvTerm addend_at(const TvSeries *series, TvTerm index) {
    return tv_replace(series->addend, series->index, index);
}

/* Each law has a point of its own. */
static TvTerm point_of(const TvSeries *series, const char *law, TvTerms counts) {
    TvLogic *logic = series->n->logic;
    const char *key = tv_format(logic->arena, "point@%s.%s", series->suffix, law);
    TvSymbol *point = tv_symbol(logic, TV_ROLE_AUXILIARY, series->index->range, key);
    return tv_application(logic, point, tv_joined(series->parameters, counts));
}

static void add_law(const TvSeries *series, TvTerms counts, TvTerm law) {
    TvTerms triggers = {0};
    TV_EACH (count, counts)
        tv_push(&triggers, sum_to(series, *count));
    tv_add_axiom(tv_joined(counts, series->parameters), triggers, law);
}

/* The sum of n addends is at least n * bound, or with `sign` -1 at most that, unless an addend is not. */
static TvTerm bounding_law(const TvSeries *series, TvInt sign, TvInt bound) {
    TvTerm n = series->n, point = point_of(series, sign > 0 ? "least" : "most", TV_TERMS(n));
    TvTerm breaks = tv_positive(tv_times(tv_plus(addend_at(series, point), -bound), -sign));
    TvTerm holds = tv_not_negative(tv_times(tv_subtract(sum_to(series, n), tv_times(n, bound)), sign));
    return tv_or(holds, tv_and(tv_less(point, n), breaks));
}

/* T where the term has T(index + 1) - T(index) in it, for a multiple T of an application; else NULL. */
static TvTerm stepped_by(TvTerm term, TvTerm index) {
    TvTerms applications = tv_in_stable_order(term->logic->arena, tv_symbols_in(term, ~0U));
    TV_EACH (here, applications) {
        const TvInt scale = -tv_coefficient_of(term, *here);
        if (scale && tv_coefficient_of(term, tv_replace(*here, index, tv_plus(index, 1))) == scale)
            return tv_times(*here, scale);
    }
    return NULL;
}

/* What a term gains from index to index + 1. */
static TvTerm difference(TvTerm term, TvTerm index) {
    return tv_subtract(tv_replace(term, index, tv_plus(index, 1)), term);
}

/* The sum of an addend like x[i + 1] - x[i] + c, or NULL. */
static TvTerm telescoped(TvTerm addend, TvTerm index, TvTerm count) {
    TvTerm whole = tv_number(addend->logic, 0);
    for (TvTerm part; (part = stepped_by(addend, index)) != NULL; whole = tv_add(whole, part))
        addend = tv_subtract(addend, difference(part, index));
    if (tv_mentions(addend, index))
        return NULL;
    TvTerm end = tv_replace(whole, index, count),
           start = tv_replace(whole, index, tv_number(index->logic, 0));
    return tv_add(tv_subtract(end, start), tv_multiply(addend, count));
}

static void add_laws(const TvSeries *series) {
    TvTerm m = series->m, n = series->n, addend = series->addend, to_n = sum_to(series, n);
    add_law(series, TV_TERMS(n), tv_implies(tv_is_zero(n), tv_is_zero(to_n)));
    add_law(series, TV_TERMS(n), bounding_law(series, 1, 0));

    /* The tiles of all segments together cover little more than the segments do. */
    const bool is_quotient = addend->kind == TV_TERM_DIVIDE && tv_is_number(addend->arguments[1]);
    TvTerm whole = is_quotient ? telescoped(addend->arguments[0], series->index, n) : NULL;
    if (whole && addend->arguments[1]->constant > 0)
        add_law(series, TV_TERMS(n), tv_at_most(tv_multiply(to_n, addend->arguments[1]), whole));

    /* A scan includes the lane's own addend, and a compaction turns on that one. */
    if (tv_range_within(addend->range, (TvRange){0, MAX_COUNT})) {
        TvTerm last = addend_at(series, tv_plus(n, -1)),
               law = tv_implies(tv_positive(n), tv_at_most(last, to_n));
        add_law(series, TV_TERMS(n), tv_and(law, tv_at_most(to_n, tv_times(n, addend->range.high))));
        law = tv_at_most(tv_add(sum_to(series, m), last), to_n);
        add_law(series, TV_TERMS(m, n), tv_implies(tv_less(m, n), law));
    }
    const TvInt fitting = tv_min(addend->range.high, INT32_MAX / n->range.high);
    add_law(series, TV_TERMS(n), bounding_law(series, -1, tv_max(fitting, 1)));

    TvTerm point = point_of(series, "falls", TV_TERMS(m, n));
    TvTerm after_m = tv_add(sum_to(series, m), addend_at(series, m));
    TvTerm is_between = tv_and(tv_less(m, point), tv_less(point, n));
    TvTerm falls = tv_and(is_between, tv_positive(tv_times(addend_at(series, point), -1)));
    add_law(series, TV_TERMS(m, n), tv_implies(tv_less(m, n), tv_or(tv_at_most(after_m, to_n), falls)));
    add_law(series, TV_TERMS(m, n), tv_implies(tv_equal(tv_plus(m, 1), n), tv_equal(after_m, to_n)));
}

/* An array's contents, or the sizes of a list's arrays. */
static bool reads_input(const TvSeries *series) {
    const TvTerms inputs = tv_symbols_in(series->addend, TV_ROLE_CONTENTS | TV_ROLE_LAUNCH);
    TV_EACH (input, inputs)
        if ((*input)->count)
            return true;
    return false;
}

/* Two sums agree unless two addends differ. This ties a contract's sum to a kernel's. */
static void relate(const TvSeries *a, const TvSeries *b) {
    if (a->parameters.count || b->parameters.count || !reads_input(a) || !reads_input(b))
        return;
    TvTerm n = a->n, point = point_of(a, b->suffix, TV_TERMS(n));
    TvTerm differs = tv_and(tv_less(point, n), tv_not(tv_equal(addend_at(a, point), addend_at(b, point))));
    TvTerms sums = TV_TERMS(sum_to(a, n), sum_to(b, n));
    TvTerm law = tv_or(tv_equal(sums.items[0], sums.items[1]), differs);
    tv_add_axiom(TV_TERMS(n), sums, tv_implies(tv_in_range(n, b->n->range), law));
}

static TvTerm any_up_to(TvLogic *logic, const char *name, TvInt most) {
    const char *key = tv_format(logic->arena, "%s@to%s", name, tv_int_text(logic->arena, most));
    return tv_variable(logic, TV_ROLE_BOUND, (TvRange){0, tv_min(most, TV_INFINITY)}, key);
}

/* Which caller comes first must not show, so the index is renamed and the keys come from the addend. */
static const TvSeries *series_for(TvTerm addend, TvTerm index) {
    TV_REQUIRE(tv_is_variable(index) && index->range.low == 0);
    TvLogic *logic = addend->logic;
    TvSeries *series = TV_NEW(logic->arena, TvSeries);
    series->index = any_up_to(logic, "k", index->range.high);
    series->addend = tv_replace(addend, index, series->index);
    TV_EACH (known, logic->series)
        if ((*known)->index == series->index && addend_at(*known, index) == addend_at(series, index) &&
            !tv_terms_contain((*known)->parameters, index))
            return *known;
    TvTerms variables = tv_variables_in(series->addend, TV_INSTANCE_ROLES | TV_ROLE_BOUND);
    TV_EACH (variable, variables)
        if (*variable != series->index)
            tv_push(&series->parameters, *variable);
    series->parameters = tv_in_stable_order(logic->arena, series->parameters);
    series->m = any_up_to(logic, "m", index->range.high + 1);
    series->n = any_up_to(logic, "n", index->range.high + 1);
    series->suffix = tv_int_text(logic->arena, series->addend->digest + series->index->digest);
    const TvRange range = tv_range_multiply(series->addend->range, series->n->range);
    TvSymbol *sum =
        tv_symbol(logic, TV_ROLE_AUXILIARY, range, tv_format(logic->arena, "sum@%s", series->suffix));
    sum->name = tv_format(logic->arena, "sum%zu", logic->series.count + 1);
    sum->defined_by = addend;
    sum->owner = index;
    series->function = sum;
    add_laws(series);
    TV_EACH (known, logic->series) {
        const int order = strcmp(series->suffix, (*known)->suffix);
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

/* Whether the condition holds between any two values of the index at which it does. */
static bool is_convex(TvTerm condition, TvTerm index) {
    TvTerms parts = {0};
    tv_add_conjuncts(&parts, condition);
    TV_EACH (part, parts) {
        TvTerm rest = (*part)->kind == TV_TERM_NOT_NEGATIVE ? (*part)->arguments[0] : NULL;
        rest = rest ? tv_subtract(rest, tv_times(index, tv_coefficient_of(rest, index))) : *part;
        if (tv_mentions(rest, index))
            return false;
    }
    return true;
}

/* For step = T(i + 1) - T(i) - gain, which is not negative: the steps from i to j add up, unless there is a
 * point at which the gain is negative. One such point serves all i and j. */
static void add_induction(TvTerms variables, TvTerm condition, TvTerm step, bool is_equation) {
    TvLogic *logic = step->logic;
    TvTerm i = variables.items[variables.count - 1], here = stepped_by(step, i);
    TvTerm gain = here && is_convex(condition, i) ? tv_subtract(difference(here, i), step) : NULL;
    bool is_useful = gain && (!is_equation || gain->constant >= 0); /* of an equation, the half that rises */
    for (size_t at = 0; is_useful && is_equation && at < tv_monomial_count(gain); at++)
        is_useful = tv_coefficient(gain, at) > 0;
    if (!is_useful)
        return;
    const char *key = tv_format(logic->arena, "point@axiom%zu", logic->axioms.count);
    TvSymbol *function = tv_symbol(logic, TV_ROLE_AUXILIARY, TV_ANY_INTEGER, key);
    TvTerm point = tv_application(logic, function, (TvTerms){variables.items, variables.count - 1, 0});
    TvTerm falls = tv_replace(tv_and(condition, tv_not(tv_not_negative(gain))), i, point);
    TvTerm j = tv_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, "j@induction"),
           there = tv_replace(here, i, j);
    TvTerm later_gains = tv_times(tv_plus(tv_subtract(j, i), -1), tv_max(gain->range.low, 0));
    TvTerm rises = tv_at_most(tv_add(tv_add(here, gain), later_gains), there);
    TvTerm spans = tv_and(tv_and(condition, tv_less(i, j)), tv_replace(condition, i, tv_plus(j, -1)));
    TvTerms triggers = tv_symbols_in(tv_and(condition, tv_at_most(here, there)), ~0U);
    tv_add_axiom(tv_joined(variables, TV_TERMS(j)), triggers, tv_implies(spans, tv_or(rises, falls)));
}

void tv_add_induction_on_steps(TvTerms variables, TvTerm condition, TvTerm fact) {
    if (fact->kind == TV_TERM_NOT_NEGATIVE || fact->kind == TV_TERM_ZERO)
        add_induction(variables, condition, fact->arguments[0], fact->kind == TV_TERM_ZERO);
    if (fact->kind == TV_TERM_ZERO)
        add_induction(variables, condition, tv_times(fact->arguments[0], -1), true);
}
