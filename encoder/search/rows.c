#include "encoder/search/rows.h"

static void add_row(TvFacts *facts, TvKnowledge *knowledge, TvTerm row) {
    TV_PUSH(facts->logic->arena, knowledge->rows, row);
}

static TvTerm from_equation(TvContext *context, TvTerm row) {
    tv_note(context, tv_not_negative(row), TV_BY_BOUND, TV_TERMS(row));
    return row;
}

TvRemainderRows tv_remainder_rows(TvContext *context, TvTerm a, TvTerm d, TvTerm q) {
    TvTerm remainder = tv_subtract(a, tv_multiply(d, q));
    tv_note(context, tv_below(remainder, d), TV_BY_QUOTIENT, TV_TERMS(a, d, q));
    tv_note_weaker(context, d, tv_plus(d, -1));
    return (TvRemainderRows){remainder, tv_plus(tv_subtract(d, remainder), -1)};
}

TvTerm tv_bound_remainder(TvContext *context, TvTerm remainder) {
    TvTerm a = remainder->arguments[0], d = remainder->arguments[1], q = tv_divide(a, d),
           one = tv_number(a->logic, 1);
    const TvRemainderRows rows = tv_remainder_rows(context, a, d, q);
    TvTerm gap = tv_subtract(rows.low, remainder);
    tv_note(context, tv_is_zero(gap), TV_BY_REMAINDER, TV_TERMS(a, d, q, remainder));
    tv_note_combination(context, remainder, one,
                        TV_TERMS(rows.low, one, from_equation(context, tv_times(gap, -1)), one));
    tv_note_combination(context, tv_plus(tv_subtract(d, remainder), -1), one,
                        TV_TERMS(rows.high, one, from_equation(context, gap), one));
    return gap;
}

void tv_bound_quotient(TvContext *context, TvTerm quotient, TvTerm n) {
    TvTerm a = quotient->arguments[0], d = quotient->arguments[1], one = tv_number(a->logic, 1);
    TvTerm low = tv_remainder_rows(context, a, d, quotient).low;
    tv_note_combination(context, tv_plus(tv_subtract(n, quotient), -1), d,
                        TV_TERMS(low, one, tv_plus(tv_subtract(tv_multiply(n, d), a), -1), one));
}

static void add_stated_rows(TvFacts *facts, TvKnowledge *knowledge, TvTerm monomial) {
    for (size_t i = facts->list.count; i-- > 0;) {
        TvTerm formula = facts->list.items[i].formula;
        if ((formula->kind != TV_TERM_NOT_NEGATIVE && formula->kind != TV_TERM_ZERO) ||
            !tv_coefficient_of(formula->arguments[0], monomial))
            continue;
        for (int sign = 1; sign >= (formula->kind == TV_TERM_ZERO ? -1 : 1); sign -= 2) {
            TvTerm row = tv_times(formula->arguments[0], sign);
            add_row(facts, knowledge,
                    formula->kind == TV_TERM_ZERO ? from_equation(facts->context, row) : row);
        }
    }
}

static bool others_fail(TvFacts *facts, TvTerm disjunction, TvTerm kept) {
    TvTerm others = facts->logic->falsehood;
    TV_EACH (other, tv_arguments(disjunction))
        if (*other != kept && ((*other)->kind != TV_TERM_NOT_NEGATIVE ||
                               !tv_is_at_least(facts, tv_times((*other)->arguments[0], -1), 1)))
            return false;
    TV_EACH (other, tv_arguments(disjunction))
        others = *other == kept ? others : tv_or(others, *other);
    return tv_note(facts->context, kept, TV_BY_RESOLUTION, TV_TERMS(kept, others));
}

/* From facts like "the array is empty, or its span is small". */
static void add_conditional_rows(TvFacts *facts, TvKnowledge *knowledge, TvTerm monomial) {
    TV_EACH (fact, facts->list) {
        if (fact->formula->kind != TV_TERM_OR)
            continue;
        TV_EACH (part, tv_arguments(fact->formula)) {
            TvTerm row = (*part)->kind == TV_TERM_NOT_NEGATIVE ? (*part)->arguments[0] : NULL;
            if (row && (tv_monomial_count(row) > 1 || !tv_is_atom(monomial)) &&
                tv_coefficient_of(row, monomial) && others_fail(facts, fact->formula, *part))
                add_row(facts, knowledge, row);
        }
    }
}

/* For q = a / d with d > 0, the multiple q*d lies within d of a. */
static void add_rows_of_remainder(TvFacts *facts, TvKnowledge *knowledge, TvTerm quotient) {
    const TvRemainderRows rows =
        tv_remainder_rows(facts->context, quotient->arguments[0], quotient->arguments[1], quotient);
    add_row(facts, knowledge, rows.low);
    add_row(facts, knowledge, rows.high);
}

/* The sizes that the term is known to be below. */
static TvTerms limits_of(TvFacts *facts, TvTerm term) {
    TvTerms limits = {0};
    if (tv_is_number(term))
        return limits;
    const TvKnowledge *knowledge = tv_knowledge_of(facts, tv_monomial(term, tv_monomial_count(term) - 1));
    TV_EACH (row, knowledge->rows) {
        TvTerm limit = tv_plus(tv_add(*row, term), 1);
        if (limit->roles == TV_ROLE_LAUNCH)
            TV_PUSH(facts->logic->arena, limits, limit);
    }
    return limits;
}

/* a < limit gives a < d * (limit / d), where d divides the limit. */
static void note_exact_limit(TvContext *context, TvTerm quotient, TvTerm limit) {
    TvTerm a = quotient->arguments[0], d = quotient->arguments[1], one = tv_number(a->logic, 1);
    TvTerm n = tv_divide(limit, d), r = tv_modulo(limit, d), excess = tv_subtract(tv_multiply(d, n), limit);
    tv_derive(context, TV_BY_REMAINDER, TV_TERMS(limit, d, n, r));
    tv_derive(context, TV_BY_EQUATIONS, TV_TERMS(tv_add(excess, r), one, r, tv_times(one, -1)));
    TvTerm room = tv_plus(tv_subtract(limit, a), -1);
    tv_note_combination(context, tv_add(room, excess), one,
                        TV_TERMS(room, one, from_equation(context, excess), one));
}

/* For d > 0, a < n * d gives a / d < n. */
static void add_rows_of_limits(TvFacts *facts, TvKnowledge *knowledge, TvTerm quotient) {
    TvTerm divisor = quotient->arguments[1];
    TvTerms limits =
        quotient->roles != TV_ROLE_LAUNCH ? limits_of(facts, quotient->arguments[0]) : (TvTerms){0};
    TV_EACH (limit, limits) {
        TvSplit split = tv_is_number(divisor)
                            ? tv_split_by_number(*limit, divisor->constant)
                            : tv_split(*limit, tv_coefficient(divisor, 0), tv_monomial(divisor, 0));
        if (!tv_is_value(split.remainder, 0) && tv_is_known(facts, tv_is_zero(tv_modulo(*limit, divisor)))) {
            split.quotient = tv_divide(*limit, divisor);
            note_exact_limit(facts->context, quotient, *limit);
        } else if (tv_try_multiply(split.quotient, divisor) != *limit) {
            continue;
        }
        tv_bound_quotient(facts->context, quotient, split.quotient);
        add_row(facts, knowledge, tv_plus(tv_subtract(split.quotient, quotient), -1));
    }
}

/* For a >= 0 and d > 0, the quotient and the remainder lie between 0 and a. */
static void note_natural_division(TvContext *context, TvTerm atom, TvTerm quotient) {
    TvTerm a = atom->arguments[0], d = atom->arguments[1], one = tv_number(a->logic, 1);
    const TvRemainderRows rows = tv_remainder_rows(context, a, d, quotient);
    tv_note_combination(context, quotient, d, TV_TERMS(rows.high, one, a, one));
    tv_note_combination(context, tv_subtract(a, atom), one,
                        atom == quotient ? TV_TERMS(rows.low, one, quotient, tv_plus(d, -1))
                                         : TV_TERMS(tv_subtract(rows.low, atom), one, quotient, d));
}

static void add_defining_rows(TvFacts *facts, TvKnowledge *knowledge, TvTerm atom) {
    if (atom->kind == TV_TERM_MINIMUM) {
        tv_derive(facts->context, TV_BY_MINIMUM, TV_TERMS(atom));
        add_row(facts, knowledge, tv_subtract(atom->arguments[0], atom));
        add_row(facts, knowledge, tv_subtract(atom->arguments[1], atom));
    }
    if (atom->kind != TV_TERM_DIVIDE && atom->kind != TV_TERM_MODULO)
        return;
    TvTerm a = atom->arguments[0], d = atom->arguments[1],
           quotient = atom->kind == TV_TERM_DIVIDE ? atom : tv_divide(a, d);
    if (!tv_try_multiply(quotient, d) || !tv_is_at_least(facts, d, 1))
        return;
    if (atom->kind == TV_TERM_DIVIDE)
        add_rows_of_limits(facts, knowledge, atom);
    if (atom->kind == TV_TERM_DIVIDE && tv_is_number(d)) {
        add_rows_of_remainder(facts, knowledge, atom);
        return;
    }
    knowledge->has_variable_divisor = atom->kind == TV_TERM_DIVIDE;
    bool is_natural = tv_is_at_least(facts, a, 0);
    TvTerm gap = atom->kind == TV_TERM_MODULO ? tv_bound_remainder(facts->context, atom) : NULL;
    if (is_natural)
        note_natural_division(facts->context, atom, quotient);
    if (is_natural || gap)
        add_row(facts, knowledge, atom);
    if (gap)
        add_row(facts, knowledge, tv_plus(tv_subtract(d, atom), -1));
    if (is_natural)
        add_row(facts, knowledge, tv_subtract(a, atom));
    if (gap)
        add_row(facts, knowledge, gap);
}

static void add_rows_of_multiple(TvFacts *facts, TvKnowledge *knowledge, TvTerm product) {
    for (size_t i = 0; i < product->count && product->kind == TV_TERM_PRODUCT; i++) {
        TvTerm quotient = product->arguments[i],
               divisor = quotient->kind == TV_TERM_DIVIDE ? quotient->arguments[1] : NULL;
        TvTerm whole = divisor ? tv_try_multiply(quotient, divisor) : NULL;
        if (!whole || !tv_coefficient_of(whole, product) || !tv_is_at_least(facts, divisor, 1))
            continue;
        add_rows_of_remainder(facts, knowledge, quotient);
    }
}

/* A product of naturals that is positive has positive parts, and is at least as large as each. */
static void add_rows_as_part(TvFacts *facts, TvKnowledge *knowledge, TvTerm monomial) {
    for (size_t i = 0; i < facts->list.count && monomial->range.low >= 0; i++) {
        TvTerm formula = facts->list.items[i].formula;
        TvTerm row = formula->kind == TV_TERM_NOT_NEGATIVE ? formula->arguments[0] : monomial;
        for (size_t j = 0; j < tv_monomial_count(row); j++) {
            TvTerm product = tv_monomial(row, j);
            TvTerm rest =
                tv_degree(product) > tv_degree(monomial) ? tv_monomial_quotient(product, monomial) : NULL;
            if (!rest || rest->range.low < 0 ||
                tv_terms_contain(knowledge->rows, tv_subtract(product, monomial)) ||
                !tv_is_at_least(facts, product, 1))
                continue;
            TvTerm one = tv_number(facts->logic, 1), spare = tv_plus(product, -1);
            tv_note_combination(facts->context, tv_plus(monomial, -1), rest, TV_TERMS(spare, one));
            tv_note_combination(facts->context, tv_plus(rest, -1), monomial, TV_TERMS(spare, one));
            tv_note_combination(facts->context, tv_subtract(product, monomial), one,
                                TV_TERMS(monomial, tv_plus(rest, -1)));
            if (monomial->range.low == 0 && !tv_terms_contain(knowledge->rows, tv_plus(monomial, -1)))
                add_row(facts, knowledge, tv_plus(monomial, -1));
            add_row(facts, knowledge, tv_subtract(product, monomial));
        }
    }
}

/* A search that is started from here sees what has been gathered so far, which ends the recursion. */
const TvKnowledge *tv_knowledge_of(TvFacts *facts, TvTerm monomial) {
    const TvKnowledge *known = tv_lookup(&facts->rows, monomial);
    if (known)
        return known;
    TvKnowledge *knowledge = TV_NEW(facts->logic->arena, TvKnowledge);
    tv_store(&facts->rows, monomial, knowledge);
    add_stated_rows(facts, knowledge, monomial);
    add_defining_rows(facts, knowledge, monomial);
    add_rows_of_multiple(facts, knowledge, monomial);
    knowledge->is_not_negative = tv_is_at_least(facts, monomial, 0);
    add_rows_as_part(facts, knowledge, monomial);
    add_conditional_rows(facts, knowledge, monomial);
    return knowledge;
}
