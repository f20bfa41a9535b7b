#include "encoder/search/table.h"

#include "encoder/search/budgets.h"
#include "encoder/search/rows.h"
#include "encoder/search/simplify.h"
#include "encoder/search/state.h"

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
        tv_terms_append(term->logic->arena, &table->pairs, TV_TERMS(element, value));
        return;
    }
}

TvTerm tv_unfold(TvContext *context, TvTable table, TvTerm formula) {
    TvRewriting rewriting = tv_rewriting(formula->logic, table.pairs);
    return tv_note_image(context, formula, tv_rewrite(&rewriting, formula), table.pairs);
}

TvTable tv_table_of(const TvFacts *facts) {
    TvTable table = {0};
    TV_EACH (fact, facts->list)
        if (fact->formula->kind == TV_TERM_ZERO && fact->formula->roles == TV_ROLE_CONTENTS)
            add_definition(&table, tv_unfold(facts->context, table, fact->formula));
    return table;
}

/* An array of which only constants are given, such as a first offset of 0, is no table. */
static bool is_in_table(TvTable table, TvTerm element) {
    for (size_t i = 0; i < table.pairs.count; i += 2)
        if (table.pairs.items[i]->symbol == element->symbol && !tv_is_number(table.pairs.items[i + 1]))
            return true;
    return false;
}

bool tv_reads_table(TvTable table, TvTerms formulas) {
    if (!table.pairs.count)
        return false;
    TvTerms elements = tv_symbols_in(tv_all(table.pairs.items[0]->logic, formulas), TV_ROLE_CONTENTS);
    TV_EACH (element, elements)
        if (is_in_table(table, *element))
            return true;
    return false;
}

/* The formula holds at each value of the index, and so wherever that is in the range. */
static void note_at_each(TvFacts *facts, TvTable table, TvTerm formula, TvTerm index, TvRange range) {
    TvContext *otherwise = tv_assuming(facts->context, tv_not(formula));
    for (TvInt value = range.low; value <= range.high; value++) {
        TvTerm number = tv_number(facts->logic, value);
        TvContext *context = tv_assuming(otherwise, tv_equal(index, number));
        tv_unfold(context, table, tv_unfold(context, (TvTable){TV_TERMS(index, number)}, tv_not(formula)));
    }
    tv_note_all_cases(otherwise, index, range);
    tv_add_fact(facts, tv_note(facts->context, formula, TV_BY_CONTRADICTION, TV_TERMS(formula)),
                TV_FACT_DERIVED);
}

void tv_bound_by_table(TvFacts *facts, TvTerm element) {
    if (element->count != 1 || !(element->roles & TV_INSTANCE_ROLES))
        return;
    const TvTable table = tv_table_of(tv_facts_of(facts->context->encoding->launch));
    TvRange indices = {TV_INFINITY, -TV_INFINITY}, values = indices;
    TvInt count = 0;
    for (size_t i = 0; i < table.pairs.count; i += 2)
        if (table.pairs.items[i]->symbol == element->symbol) {
            indices = tv_range_hull(indices, table.pairs.items[i]->arguments[0]->range);
            values = tv_range_hull(values, table.pairs.items[i + 1]->range);
            count++;
        }
    if (!is_in_table(table, element) || indices.high - indices.low + 1 != count ||
        tv_range_within(element->range, values) ||
        !tv_can_prove(facts, tv_in_range(element->arguments[0], indices)))
        return;
    const TvRange own = element->arguments[0]->range;
    indices = (TvRange){tv_max(indices.low, own.low), tv_min(indices.high, own.high)};
    TvTerms bounds = {0};
    tv_add_conjuncts(&bounds, tv_in_range(element, values));
    TV_EACH (bound, bounds)
        if (!tv_is_known(facts, *bound))
            note_at_each(facts, table, *bound, element->arguments[0], indices);
}

static bool is_whole_quotient(TvInt scale, TvTerm monomial) {
    return monomial->kind == TV_TERM_DIVIDE && tv_is_number(monomial->arguments[1]) &&
           scale % monomial->arguments[1]->constant == 0;
}

static TvTerm remainder_of(TvTerm quotient) {
    TvMap *remainders = &tv_search_state(quotient->logic)->remainders;
    if (!tv_lookup(remainders, quotient))
        tv_store(remainders, quotient, tv_modulo(quotient->arguments[0], quotient->arguments[1]));
    return tv_lookup(remainders, quotient);
}

static bool is_natural_or_zero(TvTerm monomial) {
    const TvTerm *parts = monomial->arguments;
    return monomial->kind == TV_TERM_CHOICE && !tv_is_number(parts[1]) && tv_is_value(parts[2], 0) &&
           parts[1]->range.low >= 0;
}

/* A polynomial that is not negative, and that leaves of scale * monomial parts that may cancel others; or
 * NULL. Its steps hold in every case, so they go into the launch's context. */
static TvTerm excess_of(TvContext *context, TvInt scale, TvTerm monomial) {
    const TvTerm *parts = monomial->arguments;
    context = context->encoding->launch;
    if (is_whole_quotient(scale, monomial)) {
        TvTerm remainder = remainder_of(monomial);
        TvTerm zero = tv_times(tv_add(tv_subtract(tv_multiply(monomial, parts[1]), parts[0]), remainder),
                               scale / parts[1]->constant);
        tv_note(context, tv_is_zero(zero), TV_BY_REMAINDER,
                TV_TERMS(parts[0], parts[1], monomial, remainder));
        tv_note(context, tv_not_negative(zero), TV_BY_BOUND, TV_TERMS(zero));
        return zero;
    }
    if (!is_natural_or_zero(monomial))
        return NULL;
    TvTerm excess = tv_times(tv_subtract(monomial, parts[scale > 0 ? 2 : 1]), scale);
    tv_note(context, tv_not_negative(excess), TV_BY_BRANCHES,
            TV_TERMS(excess, monomial, tv_number(monomial->logic, scale)));
    return excess;
}

/* The same sum as note_positive leaves, without building its parts. */
static bool is_always_positive(TvTerm term, TvInt sign) {
    TvSum rest;
    tv_sum_start(&rest, term->logic);
    tv_sum_add_constant(&rest, sign * term->constant);
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm monomial = tv_monomial(term, i);
        const TvTerm *parts = monomial->arguments;
        const TvInt scale = sign * tv_coefficient(term, i);
        if (is_whole_quotient(scale, monomial)) {
            tv_sum_add(&rest, scale / parts[1]->constant, parts[0]);
            tv_sum_add(&rest, -scale / parts[1]->constant, remainder_of(monomial));
        } else {
            tv_sum_add(&rest, scale, is_natural_or_zero(monomial) ? parts[scale > 0 ? 2 : 1] : monomial);
        }
    }
    TvRange range = tv_point(rest.constant);
    for (size_t i = 0; i < rest.count; i++)
        range =
            tv_range_add(range, tv_range_multiply(tv_point(rest.coefficients[i]), rest.monomials[i]->range));
    return !rest.overflowed && range.low > 0;
}

static void note_positive(TvContext *context, TvTerm term) {
    TvTerm one = tv_number(term->logic, 1);
    TvTerms products = {0};
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm excess = excess_of(context, tv_coefficient(term, i), tv_monomial(term, i));
        if (excess)
            tv_terms_append(term->logic->arena, &products, TV_TERMS(excess, one));
    }
    tv_note_combination(context, tv_plus(term, -1), one, products);
    tv_derive(context, TV_BY_STRICTNESS, TV_TERMS(term));
}

static TvTerms conjuncts_of(TvTerm formula) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    return conjuncts;
}

static bool is_plainly_false(TvContext *context, TvTerm formula) {
    TvTerms parts = conjuncts_of(formula);
    TV_EACH (part, parts)
        for (int sign = 1; (*part)->kind == TV_TERM_ZERO && sign >= -1; sign -= 2)
            if (is_always_positive((*part)->arguments[0], sign)) {
                note_positive(context, tv_times((*part)->arguments[0], sign));
                tv_note_clash(context, *part);
                return true;
            }
    return tv_is_false(formula);
}

/* Puts in the elements that the formula itself sets to a number. */
static TvTerm propagated(TvContext *context, TvTerm formula) {
    TvTable known = {0};
    TvTerms parts = conjuncts_of(formula);
    TV_EACH (part, parts)
        if (tv_is_literal(*part) && tv_monomial_count((*part)->arguments[0]) == 1)
            add_definition(&known, *part);
    return tv_unfold(context, known, formula);
}

typedef struct {
    TvTable table;
    int cases_left;
} Enumerator;

/* Goes on to the context where `term == value`, and gives what follows there from the formula. */
static TvTerm in_case(TvContext **context, TvTerm formula, TvTerm term, TvInt value) {
    TvTerm number = tv_number(term->logic, value), is_case = tv_equal(term, number);
    *context = tv_assuming(*context, is_case);
    TvTerm rest = tv_unfold(*context, (TvTable){TV_TERMS(term, number)}, formula);
    return tv_is_variable(term) ? rest : tv_and(rest, is_case);
}

static TvTerms small_variables(TvTerm formula, unsigned roles) {
    TvTerms variables = tv_variables_in(formula, roles), small = {0};
    TV_EACH (variable, variables)
        if (tv_range_within((*variable)->range, (TvRange){0, TV_TABLE_MAX_VALUES - 1}))
            TV_PUSH(formula->logic->arena, small, *variable);
    return small;
}

/* Splits at most `depth` lanes. One is often enough, but only the right one. */
static bool refutes_by_lanes(Enumerator *enumerator, TvContext *context, TvTerm formula, int depth) {
    if (is_plainly_false(context, formula))
        return true;
    TvTerms lanes = depth ? small_variables(formula, TV_ROLE_LANE) : (TvTerms){0};
    TV_EACH (lane, lanes) {
        bool is_refuted = true;
        for (TvInt value = (*lane)->range.low; is_refuted && value <= (*lane)->range.high; value++) {
            TvContext *inner = context;
            TvTerm rest = in_case(&inner, formula, *lane, value);
            is_refuted = enumerator->cases_left-- > 0 &&
                         refutes_by_lanes(enumerator, inner, propagated(inner, rest), depth - 1);
        }
        if (is_refuted) {
            tv_note_all_cases(context, *lane, (*lane)->range);
            return true;
        }
    }
    return false;
}

/* Each term lies in its range. */
static bool refutes_by_indices(Enumerator *enumerator, TvContext *context, TvTerm formula, TvTerms terms,
                               const TvRange *ranges) {
    if (tv_is_false(formula) || !terms.count) {
        formula = tv_unfold(context, enumerator->table, formula);
        return refutes_by_lanes(enumerator, context, formula, 1) ||
               refutes_by_lanes(enumerator, context, formula, 2);
    }
    for (TvInt value = ranges->low; value <= ranges->high; value++) {
        TvContext *inner = context;
        TvTerm rest = in_case(&inner, formula, terms.items[0], value);
        if (enumerator->cases_left-- <= 0 ||
            !refutes_by_indices(enumerator, inner, rest, tv_after(terms, 1), ranges + 1))
            return false;
    }
    tv_note_all_cases(context, terms.items[0], *ranges);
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

/* The least range from 0 to a power of two that the facts shows the index to be in. */
static bool find_range(TvFacts *facts, TvTerm index, TvRange *range) {
    for (*range = (TvRange){0, 3}; range->high < TV_TABLE_MAX_VALUES; range->high = 2 * range->high + 1)
        if (tv_can_prove(facts, tv_in_range(index, *range)))
            return true;
    return false;
}

bool tv_is_refuted_by_enumeration(TvFacts *facts, TvTable table, TvTerms formulas) {
    TvArena *arena = facts->logic->arena;
    TvTerms kept = {0};
    TV_EACH (formula, formulas)
        if ((*formula)->kind == TV_TERM_ZERO || !((*formula)->roles & TV_ROLE_CONTENTS))
            TV_PUSH(arena, kept, *formula);
    TvTerm formula = tv_all(facts->logic, kept);
    TvTerms terms = loaded_indices(table, formula);
    tv_terms_append(arena, &terms, small_variables(formula, TV_ROLE_BLOCK | TV_ROLE_ITERATION));
    TvRange *ranges = TV_NEW_ARRAY(arena, TvRange, terms.count);
    for (size_t i = 0; i < terms.count; i++) {
        ranges[i] = terms.items[i]->range;
        if (!tv_is_variable(terms.items[i]) && !find_range(facts, terms.items[i], &ranges[i]))
            return false;
    }
    return refutes_by_indices(&(Enumerator){table, TV_TABLE_MAX_CASES}, facts->context, formula, terms,
                              ranges);
}
