/* To show that sums come to at most U, spread U over their steps at some rate: after x steps they come to at
 * most min(U, rate * x). Each step is then such a bound on the addends, which may be sums again. */
#include "encoder/search/sums.h"

#include <string.h>

enum { MAX_LEMMAS = 12, MAX_RATIO = 8 };

static bool is_sum(TvTerm term) {
    return term->kind == TV_TERM_SYMBOL && term->count && !strncmp(term->symbol->key, "sum@", 4);
}

static TvTerm count_of(TvTerm sum) {
    return sum->arguments[sum->count - 1];
}

static bool is_over_tile(TvTerm sum) {
    return ((TvTerm)sum->symbol->owner)->roles == TV_ROLE_BOUND;
}

static TvInt most_steps(TvTerm sum) {
    return ((TvTerm)sum->symbol->owner)->range.high + 1;
}

static TvTerm with_count(TvTerm sum, TvTerm count) {
    return tv_application(sum->logic, sum->symbol,
                          tv_joined((TvTerms){(TvTerm *)sum->arguments, sum->count - 1, 0}, TV_TERMS(count)));
}

/* The arguments before the count stand for the addend's other variables, in stable order. */
static TvTerm addend_at(TvTerm sum, TvTerm position) {
    TvTerm addend = sum->symbol->defined_by, index = sum->symbol->owner;
    const TvTerms variables =
        tv_in_stable_order(sum->logic->arena, tv_variables_in(addend, TV_INSTANCE_ROLES | TV_ROLE_BOUND));
    TvSubstitution substitution = tv_substitution(sum->logic);
    size_t next = 0;
    TV_EACH (variable, variables)
        tv_bind(&substitution, *variable,
                *variable == index || next == sum->count ? position : sum->arguments[next++]);
    return tv_substitute(&substitution, addend);
}

static TvTerms sums_in(TvTerm term) {
    TvTerms sums = {0};
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if (is_sum(tv_monomial(term, i)))
            tv_push(&sums, tv_monomial(term, i));
    return tv_in_stable_order(term->logic->arena, sums);
}

static TvTerm sums_of(TvTerm term) {
    const TvTerms sums = sums_in(term);
    TvTerm total = tv_number(term->logic, 0);
    TV_EACH (sum, sums)
        total = tv_add(total, tv_times(*sum, tv_coefficient_of(term, *sum)));
    return total;
}

static TvTerm unwrapped(TvTerm term) {
    TvTerm result = term;
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm part = tv_monomial(term, i);
        if (part->kind == TV_TERM_WRAP && (part->roles & TV_ROLE_AUXILIARY))
            result = tv_add(
                result, tv_times(tv_subtract(unwrapped(part->arguments[0]), part), tv_coefficient(term, i)));
    }
    return result;
}

static void add_lemma(TvTerms *hint, TvTerm slack, TvTerm count) {
    for (size_t i = 0; i < hint->count; i += 2)
        if (hint->items[i] == slack && hint->items[i + 1] == count)
            return;
    if (hint->count < 2 * (size_t)MAX_LEMMAS)
        tv_terms_append(slack->logic->arena, hint, TV_TERMS(slack, count));
}

/* One that needs no induction. */
static void add_fact(TvTerms *hint, TvTerm formula) {
    if (!tv_is_true(formula))
        add_lemma(hint, tv_plus(tv_indicator(formula), -1), tv_number(formula->logic, 0));
}

/* A sum over part of a tile gives way to that over the whole tile, or to nothing. */
static TvTerm with_whole_tiles(TvTerms *hint, TvTerm total) {
    const TvTerms sums = sums_in(total);
    TV_EACH (sum, sums) {
        TvTerm length = tv_number(total->logic, most_steps(*sum));
        const TvInt coefficient = tv_coefficient_of(total, *sum);
        if (!is_over_tile(*sum) || tv_is_number(count_of(*sum)) || (*sum)->range.low < 0)
            continue;
        TvTerm other = coefficient > 0 ? with_count(*sum, length) : tv_number(total->logic, 0);
        add_fact(hint, tv_not_negative(tv_times(tv_subtract(other, *sum), coefficient)));
        total = tv_add(total, tv_times(tv_subtract(other, *sum), coefficient));
    }
    return total;
}

/* The count that each sum's is a small multiple of, or NULL. */
static TvTerm common_count(TvTerms sums) {
    TvTerm least = sums.count ? count_of(sums.items[0]) : NULL;
    TV_EACH (sum, sums)
        if (tv_is_number(least) && tv_is_number(count_of(*sum)) && count_of(*sum)->constant < least->constant)
            least = count_of(*sum);
    TV_EACH (sum, sums) {
        TvTerm own = count_of(*sum);
        if (own != least &&
            !(tv_is_number(own) && tv_is_number(least) && least->constant > 0 &&
              own->constant % least->constant == 0 && own->constant / least->constant <= MAX_RATIO))
            return NULL;
    }
    return least;
}

/* A count as cdiv(size, tile). */
typedef struct {
    TvTerm size;
    TvInt tile;
} Chunks;

static Chunks chunks_of(TvTerm count) {
    TvTerm inner = unwrapped(count);
    const TvTerms parts = tv_subterms(inner);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_DIVIDE && tv_is_number((*part)->arguments[1]) &&
            (*part)->arguments[1]->constant > 0) {
            TvTerm size = (*part)->arguments[0];
            return (Chunks){tv_plus(size, -size->constant), (*part)->arguments[1]->constant};
        }
    return (Chunks){count, 1};
}

/* `gain` is what all the steps together may gain; 0 if the bound is to tell. */
static void add_bound(TvTerms *hint, TvTerm total, TvTerm bound, TvInt gain) {
    total = with_whole_tiles(hint, total);
    const TvTerms sums = sums_in(total);
    TvTerm count = common_count(sums), x = tv_hint_parameter(total->logic, 0);
    if (!count || tv_is_value(count, 0))
        return;
    const Chunks chunks = chunks_of(count);
    TvInt rate = tv_is_number(count) ? tv_ceil_divide(gain ? gain : bound->constant, count->constant) : 0;
    if (!tv_is_number(count) && tv_monomial_count(chunks.size) == 1)
        rate = tv_coefficient_of(bound, tv_monomial(chunks.size, 0)) * chunks.tile /
               tv_coefficient(chunks.size, 0);
    TvTerm slack = rate > 0 ? tv_minimum(bound, tv_times(x, rate)) : tv_number(x->logic, 0);
    TV_EACH (sum, sums) {
        const TvInt ratio = count_of(*sum) == count ? 1 : count_of(*sum)->constant / count->constant;
        slack = tv_subtract(slack,
                            tv_times(with_count(*sum, tv_times(x, ratio)), tv_coefficient_of(total, *sum)));
    }
    add_lemma(hint, slack, count);
}

/* Unfolds each sum by the step, and bounds the addends by what the step allows. */
static void add_step_lemmas(TvTerms *hint, TvTerm slack, TvTerm position) {
    TvTerm x = tv_hint_parameter(slack->logic, 0), gained = tv_number(slack->logic, 0);
    const TvTerms sums = sums_in(slack);
    TV_EACH (sum, sums) {
        const TvInt ratio = tv_coefficient_of(count_of(*sum), x);
        for (TvInt i = 0; i < ratio; i++) {
            TvTerm at = tv_plus(tv_times(position, ratio), i), addend = addend_at(*sum, at);
            add_fact(hint, tv_equal(with_count(*sum, tv_plus(at, 1)), tv_add(with_count(*sum, at), addend)));
            gained = tv_subtract(gained, tv_times(unwrapped(addend), tv_coefficient_of(slack, *sum)));
        }
    }
    TvTerm allowed = tv_subtract(slack, sums_of(slack));
    TvTerm step = tv_subtract(tv_replace(allowed, x, tv_plus(position, 1)), tv_replace(allowed, x, position));
    TvInt rate = 0;
    const TvTerms parts = tv_subterms(allowed);
    TV_EACH (part, parts)
        rate = tv_max(rate, tv_is_formula(*part) ? 0 : tv_abs(tv_coefficient_of(*part, x)));
    add_bound(hint, sums_of(gained), step, rate);
}

/* A carry and a scan of what a loop loads do not wrap if each chunk keeps to its share of 32 bits. */
static void add_carry_lemmas(TvTerms *hint, TvTerms sums) {
    TvTerm x = tv_hint_parameter(sums.items[0]->logic, 0);
    TvInt share = INT32_MAX;
    TV_EACH (sum, sums)
        share = is_over_tile(*sum) ? share : tv_min(share, INT32_MAX / (most_steps(*sum) + 1));
    TV_EACH (sum, sums) {
        const TvInt rate = is_over_tile(*sum) ? share / most_steps(*sum) : share;
        add_lemma(hint, with_count(*sum, x), count_of(*sum));
        add_lemma(hint, tv_subtract(tv_times(x, rate), with_count(*sum, x)), count_of(*sum));
    }
}

/* Sums of counts do not wrap if no step gains more than the largest of them can. */
static void add_wrap_lemma(TvTerms *hint, TvTerm total) {
    const TvTerms sums = sums_in(total);
    TvTerm count = common_count(sums);
    TvInt rate = 0;
    if (!count && sums.count)
        add_carry_lemmas(hint, sums);
    TV_EACH (sum, sums)
        rate = tv_max(rate, (*sum)->symbol->defined_by->range.high);
    const Chunks chunks = count ? chunks_of(count) : (Chunks){0};
    if (count && !tv_is_number(count) && rate < INT32_MAX && rate % chunks.tile == 0)
        add_bound(hint, total, tv_times(chunks.size, rate / chunks.tile), 0);
}

static bool is_final(TvTerm term) {
    return term->kind == TV_TERM_SYMBOL && !strncmp(term->symbol->key, "final@", 6);
}

/* Puts what is written for each final value, and bounds the sums in each comparison that is left. */
static void add_goal_lemmas(TvTerms *hint, TvTerm given) {
    TvSubstitution written = tv_substitution(given->logic);
    TvTerms facts = {0};
    tv_add_conjuncts(&facts, given);
    facts = tv_in_stable_order(given->logic->arena, facts);
    TV_EACH (fact, facts) {
        TvTerm zero = (*fact)->kind == TV_TERM_ZERO ? unwrapped((*fact)->arguments[0]) : NULL;
        for (size_t i = 0; zero && i < tv_monomial_count(zero); i++)
            if (is_final(tv_monomial(zero, i)) && tv_abs(tv_coefficient(zero, i)) == 1 &&
                sums_in(zero).count && !tv_lookup(&written.images, tv_monomial(zero, i))) {
                TvTerm value = tv_subtract(tv_monomial(zero, i), tv_times(zero, tv_coefficient(zero, i)));
                tv_bind(&written, tv_monomial(zero, i), value);
                add_wrap_lemma(hint, sums_of(value));
            }
    }
    TV_EACH (fact, facts)
        for (int sign = 1; sign >= ((*fact)->kind == TV_TERM_NOT_ZERO ? -1 : 1); sign -= 2) {
            if ((*fact)->kind != TV_TERM_NOT_NEGATIVE && (*fact)->kind != TV_TERM_NOT_ZERO)
                continue;
            TvTerm excess = tv_times(unwrapped(tv_substitute(&written, (*fact)->arguments[0])), sign);
            TvTerm total = sums_of(excess);
            if (total->range.high > 0)
                add_bound(hint, total,
                          tv_plus(tv_subtract(total, excess), -((*fact)->kind == TV_TERM_NOT_NEGATIVE)), 0);
        }
}

TvTerms tv_guess_lemmas(const TvInduction *induction) {
    TvTerms hint = {0};
    if (induction->lemma)
        add_step_lemmas(&hint, induction->lemma, induction->position);
    else
        add_goal_lemmas(&hint, induction->given);
    return hint;
}
