#include "encoder/search/table.h"

#include "encoder/search/simplify.h"

enum { MAX_VALUES = 8, MAX_CASES = 20000 };

static bool is_fixed_element(TvTerm term) {
    bool is_fixed = term->kind == TV_TERM_SYMBOL && term->symbol->role == TV_ROLE_CONTENTS;
    TV_EACH (index, tv_arguments(term))
        is_fixed = is_fixed && tv_is_number(*index);
    return is_fixed;
}

/* If the formula is an equation that gives such an element, adds the newest. */
static void add_definition(TvTable *table, TvTerm formula) {
    TvTerm term = formula->kind == TV_TERM_ZERO ? formula->arguments[0] : NULL;
    for (size_t i = term ? tv_monomial_count(term) : 0; i-- > 0;) {
        TvTerm element = tv_monomial(term, i);
        if (!is_fixed_element(element) || tv_abs(tv_coefficient(term, i)) != 1)
            continue;
        TvTerm value = tv_subtract(element, tv_times(term, tv_coefficient(term, i)));
        if (tv_mentions(value, element))
            continue;
        TV_PUSH(term->logic->arena, table->elements, element);
        TV_PUSH(term->logic->arena, table->values, value);
        return;
    }
}

/* Leaves the formula as it is where its image would be too large. */
static TvTerm try_substituting(TvTerm formula, TvTerms from, TvTerms to) {
    TvLogic *logic = formula->logic;
    if (logic->overflowed || !from.count)
        return formula;
    TvSubstitution substitution = tv_substitution(logic);
    tv_bind_all(&substitution, from, to);
    TvTerm image = tv_substitute(&substitution, formula);
    image = logic->overflowed ? formula : image;
    logic->overflowed = false;
    return image;
}

TvTerm tv_unfold(TvTable table, TvTerm formula) {
    return try_substituting(formula, table.elements, table.values);
}

TvTable tv_table_of(const TvContext *context) {
    TvTable table = {0};
    TV_EACH (fact, context->facts)
        if (fact->formula->kind == TV_TERM_ZERO && fact->formula->roles == TV_ROLE_CONTENTS)
            add_definition(&table, tv_unfold(table, fact->formula));
    return table;
}

/* An array of which only constants are given, such as a first offset of 0, is no table. */
static bool is_in_table(TvTable table, TvTerm element) {
    for (size_t i = 0; i < table.elements.count; i++)
        if (table.elements.items[i]->symbol == element->symbol && !tv_is_number(table.values.items[i]))
            return true;
    return false;
}

bool tv_reads_table(TvTable table, TvTerms formulas) {
    if (!table.elements.count)
        return false;
    TvTerms elements = tv_symbols_in(tv_all(table.elements.items[0]->logic, formulas), TV_ROLE_CONTENTS);
    TV_EACH (element, elements)
        if (is_in_table(table, *element))
            return true;
    return false;
}

/* Adds at most scale * monomial, in parts that may cancel others. */
static void add_lower_bound(TvSum *sum, TvInt scale, TvTerm monomial) {
    const TvTerm *parts = monomial->arguments;
    if (monomial->kind == TV_TERM_DIVIDE && tv_is_number(parts[1]) && scale % parts[1]->constant == 0) {
        tv_sum_add(sum, scale / parts[1]->constant, parts[0]);
        tv_sum_add(sum, -scale / parts[1]->constant, tv_modulo(parts[0], parts[1]));
    } else if (monomial->kind == TV_TERM_CHOICE && !tv_is_number(parts[1]) && tv_is_value(parts[2], 0) &&
               parts[1]->range.low >= 0) {
        tv_sum_add(sum, scale, parts[scale > 0 ? 2 : 1]);
    } else {
        tv_sum_add(sum, scale, monomial);
    }
}

static bool is_always_positive(TvTerm term, TvInt sign) {
    TvSum sum;
    tv_sum_start(&sum, term->logic);
    tv_sum_add_constant(&sum, sign * term->constant);
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        add_lower_bound(&sum, sign * tv_coefficient(term, i), tv_monomial(term, i));
    TvRange range = tv_point(sum.constant);
    for (size_t i = 0; i < sum.count; i++)
        range =
            tv_range_add(range, tv_range_multiply(tv_point(sum.coefficients[i]), sum.monomials[i]->range));
    return !sum.overflowed && range.low > 0;
}

static TvTerms conjuncts_of(TvTerm formula) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    return conjuncts;
}

static bool is_plainly_false(TvTerm formula) {
    TvTerms parts = conjuncts_of(formula);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_ZERO &&
            (is_always_positive((*part)->arguments[0], 1) || is_always_positive((*part)->arguments[0], -1)))
            return true;
    return tv_is_false(formula);
}

/* Puts in the elements that the formula itself sets to a number. */
static TvTerm propagated(TvTerm formula) {
    TvTable known = {0};
    TvTerms parts = conjuncts_of(formula);
    TV_EACH (part, parts)
        if (tv_is_literal(*part) && tv_monomial_count((*part)->arguments[0]) == 1)
            add_definition(&known, *part);
    return tv_unfold(known, formula);
}

typedef struct {
    TvTable table;
    int cases_left;
} Enumerator;

/* Follows from the formula and `term == value`. */
static TvTerm in_case(TvTerm formula, TvTerm term, TvInt value) {
    TvTerm number = tv_number(term->logic, value);
    TvTerm rest = try_substituting(formula, TV_TERMS(term), TV_TERMS(number));
    return tv_is_variable(term) ? rest : tv_and(rest, tv_equal(term, number));
}

static TvTerms small_variables(TvTerm formula, unsigned roles) {
    TvTerms variables = tv_variables_in(formula, roles), small = {0};
    TV_EACH (variable, variables)
        if (tv_range_within((*variable)->range, (TvRange){0, MAX_VALUES - 1}))
            TV_PUSH(formula->logic->arena, small, *variable);
    return small;
}

/* Splits at most `depth` lanes. One is often enough, but only the right one. */
static bool refutes_by_lanes(Enumerator *enumerator, TvTerm formula, int depth) {
    if (is_plainly_false(formula))
        return true;
    TvTerms lanes = depth ? small_variables(formula, TV_ROLE_LANE) : (TvTerms){0};
    TV_EACH (lane, lanes) {
        TvInt value = (*lane)->range.low;
        while (value <= (*lane)->range.high && enumerator->cases_left-- > 0 &&
               refutes_by_lanes(enumerator, propagated(in_case(formula, *lane, value)), depth - 1))
            value++;
        if (value > (*lane)->range.high)
            return true;
    }
    return false;
}

/* Each term lies in its range wherever the formula holds. */
static bool refutes_by_indices(Enumerator *enumerator, TvTerm formula, TvTerms terms, const TvRange *ranges) {
    if (tv_is_false(formula) || !terms.count) {
        formula = tv_unfold(enumerator->table, formula);
        return refutes_by_lanes(enumerator, formula, 1) || refutes_by_lanes(enumerator, formula, 2);
    }
    for (TvInt value = ranges->low; value <= ranges->high; value++)
        if (enumerator->cases_left-- <= 0 ||
            !refutes_by_indices(enumerator, in_case(formula, terms.items[0], value),
                                (TvTerms){terms.items + 1, terms.count - 1, 0}, ranges + 1))
            return false;
    return true;
}

/* The loaded values that pick elements of the table. */
static TvTerms loaded_indices(TvTable table, TvTerm formula) {
    TvTerms elements = tv_symbols_in(formula, TV_ROLE_CONTENTS), indices = {0};
    TV_EACH (element, elements) {
        TvTerm innermost = tv_symbols_in(*element, TV_ROLE_CONTENTS).items[0];
        if (innermost != *element && is_in_table(table, *element) && !tv_terms_contain(indices, innermost))
            TV_PUSH(formula->logic->arena, indices, innermost);
    }
    return indices;
}

/* The least range from 0 to a power of two that the context shows the index to be in. */
static bool find_range(TvContext *context, TvTerm index, TvRange *range) {
    for (*range = (TvRange){0, 3}; range->high < MAX_VALUES; range->high = 2 * range->high + 1)
        if (tv_entails(context, tv_in_range(index, *range)))
            return true;
    return false;
}

bool tv_is_refuted_by_enumeration(TvContext *context, TvTable table, TvTerms formulas) {
    TvArena *arena = context->logic->arena;
    TvTerms kept = {0};
    TV_EACH (formula, formulas)
        if ((*formula)->kind == TV_TERM_ZERO || !((*formula)->roles & TV_ROLE_CONTENTS))
            TV_PUSH(arena, kept, *formula);
    TvTerm formula = tv_all(context->logic, kept);
    TvTerms terms = loaded_indices(table, formula);
    tv_terms_append(arena, &terms, small_variables(formula, TV_ROLE_BLOCK | TV_ROLE_ITERATION));
    TvRange *ranges = TV_NEW_ARRAY(arena, TvRange, terms.count);
    for (size_t i = 0; i < terms.count; i++) {
        ranges[i] = terms.items[i]->range;
        if (!tv_is_variable(terms.items[i]) && !find_range(context, terms.items[i], &ranges[i]))
            return false;
    }
    return refutes_by_indices(&(Enumerator){table, MAX_CASES}, formula, terms, ranges);
}
