#include "encoder/search/rows.h"

static void add_row(TvContext *context, TvKnowledge *knowledge, TvTerm row) {
    TV_PUSH(context->logic->arena, knowledge->rows, row);
}

static void add_stated_rows(TvContext *context, TvKnowledge *knowledge, TvTerm monomial) {
    for (size_t i = context->facts.count; i-- > 0;) {
        TvTerm formula = context->facts.items[i].formula;
        if ((formula->kind != TV_TERM_NOT_NEGATIVE && formula->kind != TV_TERM_ZERO) ||
            !tv_coefficient_of(formula->arguments[0], monomial))
            continue;
        add_row(context, knowledge, formula->arguments[0]);
        if (formula->kind == TV_TERM_ZERO)
            add_row(context, knowledge, tv_times(formula->arguments[0], -1));
    }
}

static bool others_fail(TvContext *context, TvTerm disjunction, TvTerm kept) {
    TV_EACH (other, tv_arguments(disjunction))
        if (*other != kept && ((*other)->kind != TV_TERM_NOT_NEGATIVE ||
                               !tv_is_at_least(context, tv_times((*other)->arguments[0], -1), 1)))
            return false;
    return true;
}

/* From facts like "the array is empty, or its span is small". */
static void add_conditional_rows(TvContext *context, TvKnowledge *knowledge, TvTerm monomial) {
    TV_EACH (fact, context->facts) {
        if (fact->formula->kind != TV_TERM_OR)
            continue;
        TV_EACH (part, tv_arguments(fact->formula)) {
            TvTerm row = (*part)->kind == TV_TERM_NOT_NEGATIVE ? (*part)->arguments[0] : NULL;
            if (row && (tv_monomial_count(row) > 1 || !tv_is_atom(monomial)) &&
                tv_coefficient_of(row, monomial) && others_fail(context, fact->formula, *part))
                add_row(context, knowledge, row);
        }
    }
}

/* For q = a / d with d > 0, the multiple q*d lies within d of a. */
static void add_rows_of_remainder(TvContext *context, TvKnowledge *knowledge, TvTerm quotient,
                                  TvTerm multiple) {
    TvTerm remainder = tv_subtract(quotient->arguments[0], multiple);
    add_row(context, knowledge, remainder);
    add_row(context, knowledge, tv_plus(tv_subtract(quotient->arguments[1], remainder), -1));
}

/* The sizes that the term is known to be below. */
static TvTerms limits_of(TvContext *context, TvTerm term) {
    TvTerms limits = {0};
    if (tv_is_number(term))
        return limits;
    const TvKnowledge *knowledge = tv_knowledge_of(context, tv_monomial(term, tv_monomial_count(term) - 1));
    TV_EACH (row, knowledge->rows) {
        TvTerm limit = tv_plus(tv_add(*row, term), 1);
        if (limit->roles == TV_ROLE_LAUNCH)
            TV_PUSH(context->logic->arena, limits, limit);
    }
    return limits;
}

/* For d > 0, a < n * d gives a / d < n. */
static void add_rows_of_limits(TvContext *context, TvKnowledge *knowledge, TvTerm quotient) {
    TvTerm divisor = quotient->arguments[1];
    TvTerms limits =
        quotient->roles != TV_ROLE_LAUNCH ? limits_of(context, quotient->arguments[0]) : (TvTerms){0};
    TV_EACH (limit, limits) {
        TvSplit split = tv_is_number(divisor)
                            ? tv_split_by_number(*limit, divisor->constant)
                            : tv_split(*limit, tv_coefficient(divisor, 0), tv_monomial(divisor, 0));
        if (!tv_is_value(split.remainder, 0) && tv_is_known(context, tv_is_zero(tv_modulo(*limit, divisor))))
            split.quotient = tv_divide(*limit, divisor);
        else if (tv_try_multiply(split.quotient, divisor) != *limit)
            continue;
        add_row(context, knowledge, tv_plus(tv_subtract(split.quotient, quotient), -1));
    }
}

static void add_defining_rows(TvContext *context, TvKnowledge *knowledge, TvTerm atom) {
    if (atom->kind == TV_TERM_MINIMUM) {
        add_row(context, knowledge, tv_subtract(atom->arguments[0], atom));
        add_row(context, knowledge, tv_subtract(atom->arguments[1], atom));
    }
    if ((atom->kind != TV_TERM_DIVIDE && atom->kind != TV_TERM_MODULO) ||
        !tv_is_at_least(context, atom->arguments[1], 1))
        return;
    if (atom->kind == TV_TERM_DIVIDE)
        add_rows_of_limits(context, knowledge, atom);
    if (atom->kind == TV_TERM_DIVIDE && tv_is_number(atom->arguments[1])) {
        add_rows_of_remainder(context, knowledge, atom, tv_multiply(atom, atom->arguments[1]));
        return;
    }
    knowledge->has_variable_divisor = atom->kind == TV_TERM_DIVIDE;
    bool is_natural = tv_is_at_least(context, atom->arguments[0], 0);
    if (is_natural || atom->kind == TV_TERM_MODULO)
        add_row(context, knowledge, atom);
    if (atom->kind == TV_TERM_MODULO)
        add_row(context, knowledge, tv_plus(tv_subtract(atom->arguments[1], atom), -1));
    if (is_natural)
        add_row(context, knowledge, tv_subtract(atom->arguments[0], atom));
    TvTerm whole =
        atom->kind == TV_TERM_MODULO
            ? tv_try_multiply(tv_divide(atom->arguments[0], atom->arguments[1]), atom->arguments[1])
            : NULL;
    if (whole)
        add_row(context, knowledge, tv_subtract(tv_subtract(atom->arguments[0], whole), atom));
}

static void add_rows_of_multiple(TvContext *context, TvKnowledge *knowledge, TvTerm product) {
    for (size_t i = 0; i < product->count && product->kind == TV_TERM_PRODUCT; i++) {
        TvTerm quotient = product->arguments[i],
               divisor = quotient->kind == TV_TERM_DIVIDE ? quotient->arguments[1] : NULL;
        TvTerm whole = divisor ? tv_try_multiply(quotient, divisor) : NULL;
        if (!whole || !tv_coefficient_of(whole, product) || !tv_is_at_least(context, divisor, 1))
            continue;
        add_rows_of_remainder(context, knowledge, quotient, whole);
    }
}

/* A product of naturals that is positive has positive parts, and is at least as large as each. */
static void add_rows_as_part(TvContext *context, TvKnowledge *knowledge, TvTerm monomial) {
    for (size_t i = 0; i < context->facts.count && monomial->range.low >= 0; i++) {
        TvTerm formula = context->facts.items[i].formula;
        TvTerm row = formula->kind == TV_TERM_NOT_NEGATIVE ? formula->arguments[0] : monomial;
        for (size_t j = 0; j < tv_monomial_count(row); j++) {
            TvTerm product = tv_monomial(row, j);
            TvTerm rest =
                tv_degree(product) > tv_degree(monomial) ? tv_monomial_quotient(product, monomial) : NULL;
            if (!rest || rest->range.low < 0 ||
                tv_terms_contain(knowledge->rows, tv_subtract(product, monomial)) ||
                !tv_is_at_least(context, product, 1))
                continue;
            if (monomial->range.low == 0 && !tv_terms_contain(knowledge->rows, tv_plus(monomial, -1)))
                add_row(context, knowledge, tv_plus(monomial, -1));
            add_row(context, knowledge, tv_subtract(product, monomial));
        }
    }
}

/* A search that is started from here sees what has been gathered so far, which ends the recursion. */
const TvKnowledge *tv_knowledge_of(TvContext *context, TvTerm monomial) {
    const TvKnowledge *known = tv_lookup(&context->rows, monomial);
    if (known)
        return known;
    TvKnowledge *knowledge = TV_NEW(context->logic->arena, TvKnowledge);
    tv_store(&context->rows, monomial, knowledge);
    add_stated_rows(context, knowledge, monomial);
    add_defining_rows(context, knowledge, monomial);
    add_rows_of_multiple(context, knowledge, monomial);
    knowledge->is_not_negative = tv_is_at_least(context, monomial, 0);
    add_rows_as_part(context, knowledge, monomial);
    add_conditional_rows(context, knowledge, monomial);
    return knowledge;
}
