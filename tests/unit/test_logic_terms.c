/* Ranges, constructors, definitions and substitution, against the true values of random terms. */
#include "encoder/search/lemma.h"
#include "encoder/search/print.h"
#include "encoder/search/valuation.h"
#include "encoder/semantics/term.h"
#include "tests/unit/harness.h"
#include "tests/unit/meaning.h"
#include "tests/unit/random/terms.h"

enum { SEEDS = 4000, REACH = 5 };

static void expect(bool holds, const char *what, TvTerm term, uint64_t seed) {
    if (!holds)
        ck_abort_msg("seed %llu: %s: %.1000s", (unsigned long long)seed, what, tv_term_text(term));
}

static bool contains(TvRange range, TvInt value) {
    return (!tv_is_finite(range.low) || range.low <= value) &&
           (!tv_is_finite(range.high) || value <= range.high);
}

/* A bound at the reach stands for an infinite one. */
static TvRange range_between(TvInt low, TvInt high) {
    return (TvRange){low == -REACH ? -TV_INFINITY : low, high == REACH ? TV_INFINITY : high};
}

static void check_ranges(TvRange left, TvRange right) {
    static const TvInt values[] = {-1000, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 1000};
    for (size_t i = 0; i < TV_COUNT_OF(values) * TV_COUNT_OF(values); i++) {
        TvInt a = values[i / TV_COUNT_OF(values)], b = values[i % TV_COUNT_OF(values)];
        if (contains(left, a) && contains(right, b) &&
            !(contains(tv_range_add(left, right), a + b) && contains(tv_range_multiply(left, right), a * b) &&
              contains(tv_range_divide(left, right), tv_meaning_of_operation(TV_TERM_DIVIDE, 0, a, b)) &&
              contains(tv_range_modulo(left, right), tv_meaning_of_operation(TV_TERM_MODULO, 0, a, b))))
            ck_abort_msg("a result of %d and %d is left out", (int)a, (int)b);
    }
}

START_TEST(a_range_holds_every_result) {
    for (int a = -REACH; a <= REACH; a++)
        for (int b = a; b <= REACH; b++)
            for (int c = -REACH; c <= REACH; c++)
                for (int d = c; d <= REACH; d++)
                    check_ranges(range_between(a, b), range_between(c, d));
}
END_TEST

START_TEST(a_huge_bound_becomes_infinite) {
    TvRange huge = tv_point(tv_power_of_two(100)), square = tv_range_multiply(huge, huge);
    ck_assert(tv_is_finite(square.low) && square.low > 0 && !tv_is_finite(square.high));
    ck_assert(!tv_is_finite(tv_range_multiply(square, tv_point(-1)).low));
    TvLogic *logic = tv_logic_new(test_arena, NULL, TV_NEW(test_arena, uint64_t));
    TvTerm number = tv_number(logic, huge.low);
    ck_assert(!tv_try_multiply(number, number) && !logic->overflowed);
    (void)tv_multiply(number, number);
    ck_assert(logic->overflowed);
}
END_TEST

static void for_each_seed(int count, void (*check)(TvSpace *space, uint64_t seed)) {
    for (uint64_t seed = 0; seed < (uint64_t)count; seed++) {
        TvArena *arena = tv_arena_new();
        check(tv_random_space(arena, tv_smt_new(arena), seed), seed);
        tv_arena_free(arena);
    }
}

static void check_value(TvSpace *space, uint64_t seed) {
    const TvSpecimen *specimen =
        seed % 3 ? tv_random_term(space, 1 + (int)(seed % 4)) : tv_random_formula(space, 2);
    for (int point = 0; point < TV_POINTS; point++) {
        expect(tv_meaning_at(space, specimen->term, point) == specimen->at[point], "wrong value",
               specimen->term, seed);
        expect(contains(specimen->term->range, specimen->at[point]), "outside its range", specimen->term,
               seed);
    }
    TvValuation *valuation = tv_valuation_new(space->logic);
    int point = tv_roll(&space->dice, TV_POINTS);
    TvTerms symbols = tv_symbols_in(specimen->term, ~0U);
    TV_EACH (symbol, symbols)
        tv_choose_value(valuation, *symbol, tv_meaning_at(space, *symbol, point));
    expect(tv_value_of(valuation, specimen->term) == specimen->at[point], "wrong valuation", specimen->term,
           seed);
}

START_TEST(constructors_keep_the_meaning) {
    for_each_seed(4 * SEEDS, check_value);
}
END_TEST

/* Whether a low digit can be divided out hangs on one value, which random terms seldom hit. */
static void check_division(TvSpace *space, uint64_t seed) {
    TvTerm high = tv_times(space->variables[1], tv_between(&space->dice, 2, 12));
    TvTerm dividend = tv_plus(tv_add(high, space->variables[0]), tv_between(&space->dice, -2, 3));
    for (TvInt divisor = 2; divisor <= 24; divisor++) {
        TvTerm quotient = tv_divide(dividend, tv_number(space->logic, divisor));
        for (int point = 0; point < TV_SPAN * TV_SPAN; point++)
            expect(tv_meaning_at(space, quotient, point) ==
                       tv_meaning_of_operation(TV_TERM_DIVIDE, 0, tv_meaning_at(space, dividend, point),
                                               divisor),
                   "wrong quotient", quotient, seed);
    }
}

START_TEST(digits_are_divided_out_rightly) {
    for_each_seed(SEEDS / 10, check_division);
}
END_TEST

static void check_truths(TvSpace *space, uint64_t seed) {
    TvTerm p = tv_random_term(space, 3)->term, q = tv_random_term(space, 1)->term,
           r = tv_random_term(space, 1)->term;
    TvTerms truths =
        TV_TERMS(tv_sign_lemma(p, q), tv_zero_lemma(p, q), tv_double_sign_lemma(p, q, r, tv_add(q, r)));
    TvTerms parts = tv_subterms(p);
    TV_EACH (part, parts)
        if (tv_is_atom(*part))
            TV_PUSH(space->logic->arena, truths, tv_definition(*part));
    TV_EACH (truth, truths)
        for (int point = (int)(seed % 5); point < TV_POINTS; point += 5)
            expect(tv_meaning_at(space, *truth, point), "false", *truth, seed);
}

START_TEST(definitions_and_lemmas_always_hold) {
    for_each_seed(SEEDS, check_truths);
}
END_TEST

static void check_reduction(TvSpace *space, uint64_t seed) {
    const TvSpecimen *specimen = tv_random_term(space, 3);
    int bits = 1 + (int)(seed % 5);
    TvTerm reduced = tv_reduce(specimen->term, bits);
    for (int point = 0; point < TV_POINTS; point++)
        expect((tv_meaning_at(space, reduced, point) - specimen->at[point]) % (1 << bits) == 0,
               "other low bits", reduced, seed);
}

START_TEST(reducing_keeps_the_low_bits) {
    for_each_seed(SEEDS, check_reduction);
}
END_TEST

/* The lane is a point's lowest digit. */
static void check_substitution(TvSpace *space, uint64_t seed) {
    const TvSpecimen *whole = seed % 2 ? tv_random_term(space, 3) : tv_random_formula(space, 2),
                     *lane = tv_random_term(space, 2);
    TvTerm image = tv_replace(whole->term, space->variables[0], lane->term);
    for (int point = 0; point < TV_POINTS; point++)
        if (0 <= lane->at[point] && lane->at[point] < TV_SPAN)
            expect(tv_meaning_at(space, image, point) == whole->at[point - point % TV_SPAN + lane->at[point]],
                   "wrong image", image, seed);
}

START_TEST(substituting_keeps_the_meaning_within_range) {
    for_each_seed(SEEDS, check_substitution);
}
END_TEST

/* As when a certificate is replayed: the same constructors, where terms of the search have taken other ids.
 */
START_TEST(a_term_is_the_same_whatever_the_ids) {
    TvSmt *smt = tv_smt_new(test_arena);
    int moved = 0;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        TvArena *arena = tv_arena_new();
        TvSpace *plain = tv_random_space(arena, smt, seed), *busy = tv_random_space(arena, smt, seed);
        const TvDice dice = busy->dice;
        busy->dice = tv_dice(arena, seed + SEEDS);
        for (int i = 0; i < 8; i++)
            (void)tv_random_formula(busy, 2);
        busy->dice = dice;
        TvTerm first = tv_random_formula(plain, 3)->term, second = tv_random_formula(busy, 3)->term;
        expect(first->digest == second->digest, "another digest", first, seed);
        expect(first->digest != tv_not(second)->digest, "its negation's digest", first, seed);
        moved += first->id != second->id;
        tv_arena_free(arena);
    }
    ck_assert_int_gt(moved, SEEDS / 8);
}
END_TEST

START_TEST(a_sum_is_keyed_by_its_addend) {
    TvTerm sums[2][2];
    for (int run = 0; run < 2; run++) {
        TvLogic *logic = tv_logic_new(test_arena, NULL, TV_NEW(test_arena, uint64_t));
        TvTerm index = tv_variable(logic, TV_ROLE_BOUND, (TvRange){0, 9}, run ? "i@1" : "j@2");
        for (int i = 0; i < 2; i++) {
            const TvSymbol *array = tv_symbol(logic, TV_ROLE_CONTENTS, (TvRange){0, 5}, i == run ? "x" : "y");
            sums[run][i == run] =
                tv_prefix_sum(tv_application(logic, array, TV_TERMS(index)), index, tv_number(logic, 7));
        }
    }
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(sums[0][i]->symbol->key, sums[1][i]->symbol->key);
    ck_assert_str_ne(sums[0][0]->symbol->key, sums[0][1]->symbol->key);
}
END_TEST

TV_TEST_MAIN(a_term_is_the_same_whatever_the_ids, a_sum_is_keyed_by_its_addend, a_range_holds_every_result,
             a_huge_bound_becomes_infinite, constructors_keep_the_meaning, digits_are_divided_out_rightly,
             definitions_and_lemmas_always_hold, reducing_keeps_the_low_bits,
             substituting_keeps_the_meaning_within_range)
