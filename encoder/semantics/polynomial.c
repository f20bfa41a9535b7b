#include "encoder/semantics/term.h"

#include <string.h>

TvInt tv_coefficient_of(TvTerm term, TvTerm monomial) {
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if (tv_monomial(term, i) == monomial)
            return tv_coefficient(term, i);
    return 0;
}

TvInt tv_content(TvTerm term) {
    TvInt content = 0;
    for (size_t i = 0; i < tv_monomial_count(term) && content != 1; i++)
        content = tv_gcd(tv_coefficient(term, i), content);
    return content;
}

static TvTerm monomial_of(TvLogic *logic, TvTerm *factors, size_t count) {
    if (count <= 1)
        return count ? factors[0] : tv_number(logic, 1);
    return tv_atom(TV_TERM_PRODUCT, (TvTerms){factors, count, 0}, 0);
}

TvTerm tv_monomial_quotient(TvTerm monomial, TvTerm divisor) {
    TvTerm factors[TV_MAX_DEGREE];
    size_t count = 0, matched = 0;
    for (size_t i = 0; i < tv_degree(monomial); i++)
        if (matched < tv_degree(divisor) && tv_factor(monomial, i) == tv_factor(divisor, matched))
            matched++;
        else
            factors[count++] = tv_factor(monomial, i);
    return matched == tv_degree(divisor) ? monomial_of(monomial->logic, factors, count) : NULL;
}

TvTerm tv_monomial_product(TvTerm a, TvTerm b) {
    size_t left = tv_degree(a), right = tv_degree(b);
    if (left + right > TV_MAX_DEGREE)
        return NULL;
    TvTerm factors[TV_MAX_DEGREE];
    for (size_t i = 0, j = 0; i < left || j < right;) {
        size_t at = i + j;
        bool from_left = j == right || (i < left && tv_factor(a, i)->id <= tv_factor(b, j)->id);
        factors[at] = from_left ? tv_factor(a, i++) : tv_factor(b, j++);
    }
    return monomial_of(a->logic, factors, left + right);
}

void tv_sum_start(TvSum *sum, TvLogic *logic) {
    sum->logic = logic;
    sum->constant = sum->count = 0;
    sum->overflowed = false;
}

static void accumulate(TvSum *sum, TvInt *total, TvInt amount) {
    if (tv_is_finite(amount) && tv_is_finite(*total + amount))
        *total += amount;
    else
        sum->overflowed = true;
}

void tv_sum_add_constant(TvSum *sum, TvInt constant) {
    accumulate(sum, &sum->constant, constant);
}

static void add_monomial(TvSum *sum, TvInt coefficient, TvTerm monomial) {
    if (coefficient == 0)
        return;
    size_t at = sum->count;
    while (at > 0 && sum->monomials[at - 1]->id >= monomial->id)
        at--;
    size_t later = sum->count - at;
    if (!later || sum->monomials[at] != monomial) {
        if (sum->count == TV_MAX_MONOMIALS) {
            sum->overflowed = true;
            return;
        }
        memmove(&sum->monomials[at + 1], &sum->monomials[at], later * sizeof(TvTerm));
        memmove(&sum->coefficients[at + 1], &sum->coefficients[at], later * sizeof(TvInt));
        sum->monomials[at] = monomial;
        sum->coefficients[at] = 0;
        sum->count++;
    }
    accumulate(sum, &sum->coefficients[at], coefficient);
    if (sum->coefficients[at] == 0) {
        later = --sum->count - at;
        memmove(&sum->monomials[at], &sum->monomials[at + 1], later * sizeof(TvTerm));
        memmove(&sum->coefficients[at], &sum->coefficients[at + 1], later * sizeof(TvInt));
    }
}

void tv_sum_add(TvSum *sum, TvInt scale, TvTerm term) {
    tv_sum_add_constant(sum, tv_saturating_product(scale, term->constant));
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        add_monomial(sum, tv_saturating_product(scale, tv_coefficient(term, i)), tv_monomial(term, i));
}

void tv_sum_add_product(TvSum *sum, TvInt scale, TvTerm a, TvTerm b) {
    tv_sum_add(sum, tv_saturating_product(scale, a->constant), b);
    for (size_t i = 0; i < tv_monomial_count(a) && !sum->overflowed; i++) {
        TvInt coefficient = tv_saturating_product(scale, tv_coefficient(a, i));
        add_monomial(sum, tv_saturating_product(coefficient, b->constant), tv_monomial(a, i));
        for (size_t j = 0; j < tv_monomial_count(b); j++) {
            TvTerm product = tv_monomial_product(tv_monomial(a, i), tv_monomial(b, j));
            sum->overflowed |= !product;
            if (product)
                add_monomial(sum, tv_saturating_product(coefficient, tv_coefficient(b, j)), product);
        }
    }
}

TvTerm tv_sum_finish(const TvSum *sum) {
    sum->logic->overflowed |= sum->overflowed;
    if (sum->count == 1 && sum->coefficients[0] == 1 && sum->constant == 0)
        return sum->monomials[0];
    struct TvTermNode node = {.kind = TV_TERM_SUM, .count = sum->count, .constant = sum->constant};
    node.arguments = sum->monomials;
    node.coefficients = sum->coefficients;
    return tv_intern(sum->logic, node);
}

static TvTerm combine(TvInt scale_a, TvTerm a, TvInt scale_b, TvTerm b, TvInt constant) {
    TvSum sum;
    tv_sum_start(&sum, a->logic);
    tv_sum_add(&sum, scale_a, a);
    if (b)
        tv_sum_add(&sum, scale_b, b);
    tv_sum_add_constant(&sum, constant);
    return tv_sum_finish(&sum);
}

TvTerm tv_add(TvTerm a, TvTerm b) {
    return combine(1, a, 1, b, 0);
}

TvTerm tv_subtract(TvTerm a, TvTerm b) {
    return combine(1, a, -1, b, 0);
}

TvTerm tv_plus(TvTerm term, TvInt constant) {
    return constant == 0 ? term : combine(1, term, 0, NULL, constant);
}

TvTerm tv_times(TvTerm term, TvInt scale) {
    return scale == 1 ? term : combine(scale, term, 0, NULL, 0);
}

TvTerm tv_try_multiply(TvTerm a, TvTerm b) {
    TvSum sum;
    tv_sum_start(&sum, a->logic);
    tv_sum_add_product(&sum, 1, a, b);
    return sum.overflowed ? NULL : tv_sum_finish(&sum);
}

TvTerm tv_multiply(TvTerm a, TvTerm b) {
    TvTerm product = tv_try_multiply(a, b);
    a->logic->overflowed |= !product;
    return product ? product : a;
}

TvSplit tv_split(TvTerm term, TvInt scale, TvTerm monomial) {
    TvSum quotient, remainder;
    tv_sum_start(&quotient, term->logic);
    tv_sum_start(&remainder, term->logic);
    TV_REQUIRE(scale != 0 && (monomial->kind != TV_TERM_SUM || tv_is_value(monomial, 1)));
    quotient.constant = tv_is_number(monomial) && term->constant % scale == 0 ? term->constant / scale : 0;
    remainder.constant = term->constant - quotient.constant * scale;
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvInt coefficient = tv_coefficient(term, i);
        TvTerm part = coefficient % scale == 0 ? tv_monomial_quotient(tv_monomial(term, i), monomial) : NULL;
        if (part)
            tv_sum_add(&quotient, coefficient / scale, part);
        else
            tv_sum_add(&remainder, coefficient, tv_monomial(term, i));
    }
    return (TvSplit){tv_sum_finish(&quotient), tv_sum_finish(&remainder)};
}

TvSplit tv_split_by_number(TvTerm term, TvInt scale) {
    return tv_split(term, scale, tv_number(term->logic, 1));
}
