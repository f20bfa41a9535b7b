#include "encoder/search/products.h"

#include "encoder/search/budgets.h"
#include "encoder/search/lemma.h"
#include "encoder/search/terms.h"

typedef struct {
    TvArena *arena;
    const TvVocabulary *vocabulary;
    TvValuation *valuation;
    TvTerms wrong;
    TvTerms lemmas;
} LemmaChooser;

/* A polynomial whose product with some multiplier is in the query. */
typedef struct {
    TvTerm term;
    TvInt value, product; /* the latter as the model has it */
} Cofactor;

typedef TV_LIST(Cofactor) Cofactors;

TvTerms tv_wrong_products(const TvVocabulary *vocabulary, TvValuation *valuation) {
    TvTerms wrong = {0};
    TV_EACH (product, vocabulary->products)
        if (tv_value_of(valuation, *product) != tv_product_of_factors(valuation, *product))
            TV_PUSH(vocabulary->declared.arena, wrong, *product);
    return wrong;
}

static TvInt value(LemmaChooser *chooser, TvTerm term) {
    return tv_value_of(chooser->valuation, term);
}

static bool is_full(const LemmaChooser *chooser) {
    return chooser->lemmas.count >= TV_PRODUCT_MAX_LEMMAS;
}

static void add_once(TvArena *arena, TvTerms *terms, TvTerm term) {
    if (!tv_terms_contain(*terms, term))
        TV_PUSH(arena, *terms, term);
}

static void offer(LemmaChooser *chooser, TvTerm lemma) {
    if (!is_full(chooser) && !value(chooser, lemma))
        add_once(chooser->arena, &chooser->lemmas, lemma);
}

/* Whether p is below, at or above zero settles the same of p*q, by a margin of q. */
static TvTerm trichotomy(TvTerm p, TvTerm q) {
    TvTerm above = tv_sign_lemma(tv_plus(p, -1), q);
    TvTerm below = tv_sign_lemma(tv_plus(tv_times(p, -1), -1), q);
    return tv_and(tv_and(above, below), tv_zero_lemma(p, q));
}

TvTerm tv_basic_lemmas(TvTerm product) {
    TvTerm last = product->arguments[product->count - 1], rest = tv_monomial_quotient(product, last);
    TvTerm lemmas = trichotomy(last, rest);
    return product->count == 2 ? tv_and(lemmas, trichotomy(rest, last)) : lemmas;
}

/* The proper parts of the wrong products, and the divisors that are sums. */
static TvTerms multipliers_of(LemmaChooser *chooser) {
    TvTerms multipliers = {0};
    TV_EACH (product, chooser->wrong) {
        size_t degree = (size_t)tv_min((*product)->count, 5);
        for (unsigned subset = 1; subset + 1 < 1U << degree; subset++) {
            TvTerm part = *product;
            for (size_t i = 0; i < degree; i++)
                if (subset >> i & 1)
                    part = tv_monomial_quotient(part, (*product)->arguments[i]);
            add_once(chooser->arena, &multipliers, part);
        }
    }
    TV_EACH (divisor, chooser->vocabulary->divisors)
        if ((tv_monomial_count(*divisor) > 1 || (*divisor)->constant) &&
            tv_terms_contain(multipliers, tv_monomial(*divisor, tv_monomial_count(*divisor) - 1)))
            add_once(chooser->arena, &multipliers, *divisor);
    return multipliers;
}

static TvTerm leading_monomial(TvTerm multiplier) {
    return tv_monomial(multiplier, tv_monomial_count(multiplier) - 1);
}

/* False where the product has a monomial that the query does not. */
static bool measure(LemmaChooser *chooser, TvTerm term, TvTerm multiplier, Cofactor *cofactor) {
    TvInt product = tv_saturating_product(term->constant, value(chooser, multiplier));
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvInt part = tv_saturating_product(multiplier->constant, value(chooser, tv_monomial(term, i)));
        for (size_t j = 0; j < tv_monomial_count(multiplier); j++) {
            TvTerm monomial = tv_monomial_product(tv_monomial(term, i), tv_monomial(multiplier, j));
            if (!monomial || !tv_lookup(&chooser->vocabulary->declared, monomial))
                return false;
            part += tv_saturating_product(tv_coefficient(multiplier, j), value(chooser, monomial));
            if (!tv_is_finite(part))
                return false;
        }
        product += tv_saturating_product(tv_coefficient(term, i), part);
        if (!tv_is_finite(product))
            return false;
    }
    *cofactor = (Cofactor){term, value(chooser, term), product};
    return true;
}

static void add_cofactor(LemmaChooser *chooser, Cofactors *cofactors, TvTerm term, TvTerm multiplier) {
    if (tv_is_number(term) || cofactors->count >= TV_PRODUCT_MAX_COFACTORS)
        return;
    TvInt content = tv_coefficient(term, 0) < 0 ? -tv_content(term) : tv_content(term);
    term = tv_split_by_number(term, content).quotient;
    TV_EACH (known, *cofactors)
        if (known->term == term)
            return;
    Cofactor cofactor;
    if (measure(chooser, term, multiplier, &cofactor))
        TV_PUSH(chooser->arena, *cofactors, cofactor);
}

static Cofactors cofactors_of(LemmaChooser *chooser, TvTerm multiplier) {
    Cofactors cofactors = {0};
    TvTerm leading = leading_monomial(multiplier);
    TV_EACH (comparison, chooser->vocabulary->comparisons) {
        if (leading->id > leading_monomial(*comparison)->id)
            continue;
        TvTerm cofactor = tv_split(*comparison, 1, leading).quotient;
        add_cofactor(chooser, &cofactors, cofactor, multiplier);
        if (tv_monomial_count(cofactor) > 2) {
            add_cofactor(chooser, &cofactors, tv_part_with_sign(cofactor, true), multiplier);
            add_cofactor(chooser, &cofactors, tv_part_with_sign(cofactor, false), multiplier);
        }
    }
    TV_EACH (product, chooser->vocabulary->products) {
        TvTerm cofactor = tv_monomial_quotient(*product, leading);
        if (cofactor)
            add_cofactor(chooser, &cofactors, cofactor, multiplier);
    }
    return cofactors;
}

/* Whether the model breaks the trichotomy of a factor with this value and this product. */
static bool breaks_order(TvInt factor, TvInt multiplier, TvInt product) {
    if (multiplier < 0)
        return breaks_order(factor, -multiplier, -product);
    return factor > 0 ? product < multiplier : factor < 0 ? product > -multiplier : product != 0;
}

static TvTerm oriented(LemmaChooser *chooser, TvTerm term) {
    return value(chooser, term) < 0 ? tv_times(term, -1) : term;
}

static void compare_cofactors(LemmaChooser *chooser, TvTerm multiplier) {
    Cofactors cofactors = cofactors_of(chooser, multiplier);
    TvInt scale = value(chooser, multiplier);
    for (size_t i = 0; i < cofactors.count && !is_full(chooser); i++) {
        const Cofactor *a = &cofactors.items[i];
        if (breaks_order(a->value, scale, a->product))
            offer(chooser, trichotomy(a->term, oriented(chooser, multiplier)));
        for (const Cofactor *b = cofactors.items; b < a; b++)
            if (breaks_order(a->value - b->value, scale, a->product - b->product))
                offer(chooser, trichotomy(tv_subtract(a->term, b->term), oriented(chooser, multiplier)));
    }
}

/* Multiplies each of the query's comparisons, as the model has it, by something that is not negative. Few
 * have all their products in the query, and the last monomial mostly tells. */
static void scale_comparisons(LemmaChooser *chooser, TvTerm multiplier) {
    if (tv_is_number(multiplier))
        return;
    TvTerms partners = {0};
    TV_EACH (product, chooser->vocabulary->products) {
        TvTerm partner = tv_monomial_quotient(*product, leading_monomial(multiplier));
        if (partner)
            TV_PUSH(chooser->arena, partners, partner);
    }
    TV_EACH (comparison, chooser->vocabulary->comparisons) {
        Cofactor row;
        if (is_full(chooser) || !tv_terms_contain(partners, leading_monomial(*comparison)) ||
            !measure(chooser, *comparison, multiplier, &row))
            continue;
        if (row.value == 0 && row.product != 0)
            offer(chooser, tv_zero_lemma(row.term, multiplier));
        if (row.value >= 0 && row.product < 0)
            offer(chooser, tv_sign_lemma(row.term, multiplier));
        if (row.value < 0 && row.product > -value(chooser, multiplier))
            offer(chooser, tv_sign_lemma(tv_plus(tv_times(row.term, -1), -1), multiplier));
    }
}

static void choose_order_lemmas(LemmaChooser *chooser) {
    TvTerms multipliers = multipliers_of(chooser);
    TV_EACH (multiplier, multipliers) {
        compare_cofactors(chooser, *multiplier);
        scale_comparisons(chooser, oriented(chooser, *multiplier));
    }
}

/* The term less its lower bound, and its upper bound less the term. */
static TvTerms margins_of(LemmaChooser *chooser, TvTerm term) {
    TvTerms margins = {0};
    TvInt now = value(chooser, term);
    TV_PUSH(chooser->arena, margins, tv_plus(oriented(chooser, term), now ? -1 : 0));
    if (term->range.low > 1)
        TV_PUSH(chooser->arena, margins, tv_plus(term, -term->range.low));
    if (term->range.high < tv_power_of_two(31) - 1)
        TV_PUSH(chooser->arena, margins, tv_plus(tv_times(term, -1), term->range.high));
    return margins;
}

/* A contract's bounds tend to be powers of two, and may reach a factor only through a quotient. */
static void bound_by_power_of_two(LemmaChooser *chooser, TvTerm factor, TvTerm cofactor) {
    TvInt now = value(chooser, factor);
    if (now > 1 && now < tv_power_of_two(31))
        offer(chooser, tv_sign_lemma(tv_plus(tv_times(factor, -1), tv_power_of_two(tv_bit_length(now - 1))),
                                     cofactor));
}

static void split_small_factor(LemmaChooser *chooser, TvTerm factor, TvTerm cofactor) {
    TvTerm cases = factor->logic->truth;
    for (TvInt point = 0; point <= factor->range.high; point++)
        cases = tv_and(cases, tv_zero_lemma(tv_plus(factor, -point), cofactor));
    offer(chooser, cases);
}

static void choose_bound_lemmas(LemmaChooser *chooser) {
    TV_EACH (product, chooser->wrong)
        TV_EACH (factor, tv_arguments(*product)) {
            TvTerm cofactor = tv_monomial_quotient(*product, *factor);
            if ((*factor)->range.high <= TV_PRODUCT_SMALL_FACTOR)
                split_small_factor(chooser, *factor, cofactor);
            bound_by_power_of_two(chooser, *factor, cofactor);
            TvTerms left = margins_of(chooser, *factor), right = margins_of(chooser, cofactor);
            TV_EACH (p, left)
                TV_EACH (q, right)
                    offer(chooser, tv_sign_lemma(*p, *q));
        }
    TvTerms multipliers = multipliers_of(chooser);
    TV_EACH (multiplier, multipliers) {
        TvTerms margins = margins_of(chooser, *multiplier);
        TV_EACH (margin, margins)
            scale_comparisons(chooser, *margin);
    }
}

/* b*d - a*c == (b - a)*d + a*(d - c), with a margin of one wherever the model has one. */
static void compare_products(LemmaChooser *chooser, const Cofactor *a, TvTerm c, const Cofactor *b,
                             TvTerm d) {
    TvInt small = value(chooser, c), large = value(chooser, d);
    if (a->value < 0 || a->value > b->value || small < 0 || small > large)
        return;
    TvInt first_margin = a->value < b->value, second_margin = small < large;
    TvInt gap = b->product - a->product;
    if (gap >= first_margin * large + second_margin * a->value)
        return;
    if (gap < 0)
        first_margin = second_margin = 0;
    TvTerm rise = tv_plus(tv_subtract(b->term, a->term), -first_margin);
    offer(chooser, tv_double_sign_lemma(rise, d, a->term, tv_plus(tv_subtract(d, c), -second_margin)));
}

static bool are_alike(TvTerm a, TvTerm b) {
    return a->kind == b->kind && a->roles == b->roles && a->symbol == b->symbol;
}

static TvTerms compared_with(const LemmaChooser *chooser, TvTerm atom) {
    TvTerms monomials = {0};
    TV_EACH (comparison, chooser->vocabulary->comparisons) {
        const size_t count = tv_coefficient_of(*comparison, atom) ? tv_monomial_count(*comparison) : 0;
        for (size_t i = 0; i < count; i++)
            add_once(chooser->arena, &monomials, tv_monomial(*comparison, i));
    }
    return monomials;
}

static void choose_two_sided_lemmas(LemmaChooser *chooser) {
    TvTerms factors = {0};
    TV_EACH (product, chooser->vocabulary->products)
        TV_EACH (factor, tv_arguments(*product))
            add_once(chooser->arena, &factors, *factor);
    Cofactors *cofactors = TV_NEW_ARRAY(chooser->arena, Cofactors, factors.count);
    for (size_t i = 0; i < factors.count; i++)
        cofactors[i] = cofactors_of(chooser, factors.items[i]);
    for (size_t i = 0; i < factors.count; i++) {
        const TvTerms compared = compared_with(chooser, factors.items[i]);
        for (size_t j = 0; j < factors.count && !is_full(chooser); j++) {
            TvTerm c = factors.items[i], d = factors.items[j];
            if (c == d || !(are_alike(c, d) || tv_terms_contain(compared, d)))
                continue;
            TV_EACH (a, cofactors[i])
                TV_EACH (b, cofactors[j])
                    compare_products(chooser, a, c, b, d);
        }
    }
}

static void choose_point_lemmas(LemmaChooser *chooser) {
    TV_EACH (product, chooser->wrong) {
        TvTerm factor = (*product)->arguments[0], cofactor = tv_monomial_quotient(*product, factor);
        if (!tv_is_finite(value(chooser, cofactor)))
            continue;
        TvTerm p = tv_plus(factor, -value(chooser, factor)), q = tv_plus(cofactor, -value(chooser, cofactor));
        TvTerm tangents = tv_zero_lemma(p, q);
        for (int signs = 0; signs < 4; signs++)
            tangents = tv_and(
                tangents, tv_sign_lemma(tv_times(p, signs & 1 ? -1 : 1), tv_times(q, signs & 2 ? -1 : 1)));
        offer(chooser, tv_and(tangents, tv_zero_lemma(q, p)));
    }
}

TvTerms tv_product_lemmas(const TvVocabulary *vocabulary, TvValuation *valuation, TvLemmaKind kind) {
    LemmaChooser chooser = {.arena = vocabulary->declared.arena,
                            .vocabulary = vocabulary,
                            .valuation = valuation,
                            .wrong = tv_wrong_products(vocabulary, valuation)};
    switch (kind) {
    case TV_LEMMAS_OF_ORDER: choose_order_lemmas(&chooser); break;
    case TV_LEMMAS_OF_BOUNDS: choose_bound_lemmas(&chooser); break;
    case TV_LEMMAS_OF_TWO_SIDES: choose_two_sided_lemmas(&chooser); break;
    case TV_LEMMAS_OF_POINTS: choose_point_lemmas(&chooser); break;
    }
    return chooser.lemmas;
}

TvTerm tv_pin_products(const TvVocabulary *vocabulary, TvValuation *valuation, bool pin_earliest) {
    TvLogic *logic = vocabulary->products.items[0]->logic;
    TvTerms pinned = {0}, equations = {0};
    TV_EACH (product, vocabulary->products) {
        TvTerm linear = tv_number(logic, 1);
        for (size_t i = 0; i < (*product)->count; i++) {
            TvTerm factor = (*product)->arguments[pin_earliest ? (*product)->count - 1 - i : i];
            if (tv_is_number(linear) && !tv_terms_contain(pinned, factor) && linear->constant != 0) {
                linear = tv_times(factor, linear->constant);
                continue;
            }
            add_once(logic->arena, &pinned, factor);
            linear = tv_try_multiply(linear, tv_number(logic, tv_value_of(valuation, factor)));
            if (!linear)
                return logic->falsehood;
        }
        TV_PUSH(logic->arena, equations, tv_equal(*product, linear));
    }
    TV_EACH (factor, pinned)
        TV_PUSH(logic->arena, equations, tv_is_zero(tv_plus(*factor, -tv_value_of(valuation, *factor))));
    return tv_all(logic, equations);
}
