/* The search against brute force. Each tactic is asked for the exact bound, which it must often find, and for
 * one step more, which it must never. The checker must follow whatever it finds. */
#include "encoder/search/combination.h"
#include "encoder/search/digits.h"
#include "encoder/search/division.h"
#include "encoder/search/hints.h"
#include "encoder/search/inverse.h"
#include "encoder/search/local.h"
#include "encoder/search/matching.h"
#include "encoder/search/print.h"
#include "encoder/search/refute.h"
#include "encoder/search/rows.h"
#include "encoder/search/simplify.h"
#include "encoder/search/table.h"
#include "encoder/semantics/term.h"
#include "tests/unit/harness.h"
#include "tests/unit/random/terms.h"

enum { WITHOUT_SOLVER = 6000, WITH_SOLVER = 300, WORK = 100000 };

/* Some facts, and the points at which they hold. */
typedef struct {
    uint64_t seed;
    TvSpace *space;
    TvFacts *facts;
    bool holds[TV_POINTS];
} Setting;

typedef enum { NOTHING_TO_PROVE, NOT_PROVED, PROVED } Success;

static void expect(const Setting *setting, bool holds, const char *what, TvTerm term) {
    if (!holds)
        ck_abort_msg("seed %llu: %s: %.1000s", (unsigned long long)setting->seed, what, tv_term_text(term));
}

static Success followed(const Setting *setting, TvContext *context, TvTerm formula) {
    expect(setting, tv_holds(context, formula), "the checker does not follow", formula);
    return PROVED;
}

static void assume(Setting *setting, TvTerm fact) {
    setting->facts = tv_facts_child(setting->facts, tv_assuming(setting->facts->context, fact));
    tv_add_fact(setting->facts, fact, TV_FACT_GIVEN);
}

static TvTerm restrict_by_random_fact(Setting *setting) {
    const TvSpecimen *fact =
        tv_random_formula(setting->space, TV_PICK(&setting->space->dice, int, 0, 0, 1, 1, 2));
    for (int point = 0; point < TV_POINTS; point++)
        setting->holds[point] &= fact->at[point] != 0;
    return fact->term;
}

static void add_random_facts(Setting *setting) {
    for (int count = 1 + tv_roll(&setting->space->dice, 3); count > 0; count--)
        assume(setting, restrict_by_random_fact(setting));
}

static void try_seeds(int count, Success (*attempt)(Setting *setting), int least_percent) {
    TvSmt *smt = tv_smt_new(test_arena);
    int results[PROVED + 1] = {0};
    for (int seed = 0; seed < count; seed++) {
        Setting setting = {.seed = (uint64_t)seed, .space = tv_random_space(test_arena, smt, (uint64_t)seed)};
        TvEncoding encoding = {test_arena, setting.space->logic, .options.hinter = tv_find_hint,
                               .answers.arena = test_arena};
        encoding.launch = tv_new_context(&encoding, NULL, encoding.logic->truth);
        setting.facts = tv_facts_of(encoding.launch);
        memset(setting.holds, true, sizeof setting.holds);
        tv_set_budget(smt, WORK);
        results[attempt(&setting)]++;
        expect(&setting, !encoding.rejected_steps, "a step was rejected", setting.facts->context->assumption);
    }
    tv_smt_free(smt);
    ck_assert_int_gt(results[PROVED], count / 50);
    ck_assert_int_ge(100 * results[PROVED] / (results[PROVED] + results[NOT_PROVED]), least_percent);
}

static Success prove_least_value(Setting *setting, const TvSpecimen *specimen, TvProver proves) {
    TvInt least = TV_INFINITY;
    for (int point = 0; point < TV_POINTS; point++)
        least = setting->holds[point] ? tv_min(least, specimen->at[point]) : least;
    if (!tv_is_finite(least))
        return NOTHING_TO_PROVE;
    TvTerm margin = tv_plus(specimen->term, -least);
    expect(setting, !proves(setting->facts, tv_positive(margin)), "proved positive", margin);
    expect(setting, !proves(setting->facts, tv_not(tv_is_zero(margin))), "proved not zero", margin);
    expect(setting, tv_range_in(setting->facts, margin).low <= 0, "bounded too closely", margin);
    if (tv_is_true(tv_not_negative(margin)))
        return NOTHING_TO_PROVE;
    return proves(setting->facts, tv_not_negative(margin))
               ? followed(setting, setting->facts->context, tv_not_negative(margin))
               : NOT_PROVED;
}

static Success bound_by_combination(Setting *setting) {
    add_random_facts(setting);
    return prove_least_value(setting, tv_random_term(setting->space, 1 + (int)(setting->seed % 3)),
                             tv_is_obvious);
}

START_TEST(a_short_proof_is_right) {
    try_seeds(WITHOUT_SOLVER, bound_by_combination, 15);
}
END_TEST

static Success guess_model(Setting *setting) {
    TvTerm all = restrict_by_random_fact(setting);
    all = tv_and(all, restrict_by_random_fact(setting));
    const bool has_model = memchr(setting->holds, true, sizeof setting->holds) != NULL;
    TvLocalSearch *search = tv_local_search(test_arena, all->logic, NULL);
    tv_local_require(search, all);
    if (!tv_local_solve(search, &(int){25}))
        return has_model ? NOT_PROVED : NOTHING_TO_PROVE;
    expect(setting, tv_value_of(tv_local_model(search), all), "the model breaks", all);
    return PROVED;
}

START_TEST(a_local_search_finds_true_models) {
    try_seeds(WITHOUT_SOLVER / 3, guess_model, 90);
}
END_TEST

static Success bound_by_solver(Setting *setting) {
    add_random_facts(setting);
    return prove_least_value(setting, tv_random_term(setting->space, 3), tv_can_prove);
}

START_TEST(an_entailment_is_right) {
    try_seeds(WITH_SOLVER, bound_by_solver, 60);
}
END_TEST

static Success simplify_with(Setting *setting, TvTerm (*simplify)(TvContext *, TvTerm)) {
    const TvSpecimen *specimen =
        setting->seed % 2 ? tv_random_term(setting->space, 3) : tv_random_formula(setting->space, 2);
    TvTerm simpler = simplify(setting->facts->context, specimen->term);
    for (int point = 0; point < TV_POINTS; point++)
        expect(setting,
               !setting->holds[point] || tv_meaning_at(setting->space, simpler, point) == specimen->at[point],
               "changed its value", specimen->term);
    return simpler == specimen->term ? NOT_PROVED : PROVED;
}

static Success simplify_quickly(Setting *setting) {
    add_random_facts(setting);
    return simplify_with(setting, tv_simplify_quickly);
}

START_TEST(simplifying_keeps_the_value_where_the_facts_hold) {
    try_seeds(WITHOUT_SOLVER, simplify_quickly, 10);
}
END_TEST

static Success assume_and_simplify(Setting *setting) {
    for (int i = 0; i < 2; i++)
        setting->facts = tv_facts_of(tv_assuming(setting->facts->context, restrict_by_random_fact(setting)));
    Success success = simplify_with(setting, tv_simplify);
    TvLogic *logic = setting->space->logic;
    TvTerm given = tv_all(logic, tv_facts_of_kind(setting->facts, TV_FACT_GIVEN));
    TvTerm derived = tv_all(logic, tv_facts_of_kind(setting->facts, TV_FACT_DERIVED));
    followed(setting, setting->facts->context, tv_and(given, derived));
    for (int point = 0; point < TV_POINTS; point++) {
        bool admitted = !setting->facts->is_impossible && tv_meaning_at(setting->space, given, point) &&
                        tv_meaning_at(setting->space, derived, point);
        expect(setting, admitted == setting->holds[point], "is not what was assumed", given);
    }
    return success;
}

START_TEST(a_context_holds_exactly_where_its_assumptions_do) {
    try_seeds(4 * WITH_SOLVER, assume_and_simplify, 20);
}
END_TEST

/* Among the points with one launch variable, which is their highest digit. */
static bool has_collision(const Setting *setting, const TvSpecimen *index) {
    for (int point = 0; point < TV_POINTS; point++)
        for (int other = point - point % (TV_SPAN * TV_SPAN); other < point; other++)
            if (setting->holds[point] && setting->holds[other] && index->at[point] == index->at[other])
                return true;
    return false;
}

static Success refute_collision(Setting *setting, TvEffort effort) {
    TvSpace *space = setting->space;
    const TvSpecimen *index = tv_random_index(space);
    TvTerm guard = space->logic->truth, differ = space->logic->falsehood;
    if (setting->seed % 2) {
        guard = tv_less(space->variables[0], tv_plus(space->variables[2], tv_one_in(&space->dice, 4)));
        for (int point = 0; point < TV_POINTS; point++)
            setting->holds[point] = tv_meaning_at(space, guard, point);
    }
    guard = setting->seed % 3 ? guard : tv_and(guard, restrict_by_random_fact(setting));
    TvSubstitution other = tv_substitution(space->logic);
    for (int i = 0; i < 2; i++) {
        TvTerm copy = tv_copy_on_side(space->variables[i], 1);
        tv_bind(&other, space->variables[i], copy);
        differ = tv_or(differ, tv_not(tv_equal(space->variables[i], copy)));
    }
    TvTerms formulas = TV_TERMS(differ, guard, tv_substitute(&other, guard),
                                tv_equal(index->term, tv_substitute(&other, index->term)));
    bool is_refuted =
        tv_refute(setting->facts->context, (TvQuestion){.formulas = formulas}, effort) == TV_UNSATISFIABLE;
    if (!has_collision(setting, index))
        return is_refuted
                   ? followed(setting, tv_assuming(setting->facts->context, tv_all(space->logic, formulas)),
                              space->logic->falsehood)
                   : NOT_PROVED;
    expect(setting, !is_refuted, "proved one-to-one", index->term);
    return NOTHING_TO_PROVE;
}

static Success refute_by_digits(Setting *setting) {
    return refute_collision(setting, TV_EFFORT_NO_SOLVER);
}

static Success refute_by_all_means(Setting *setting) {
    return refute_collision(setting, TV_EFFORT_FULL);
}

START_TEST(equal_indices_are_taken_apart_rightly) {
    try_seeds(WITHOUT_SOLVER, refute_by_digits, 40);
}
END_TEST

START_TEST(a_refutation_is_right) {
    try_seeds(WITH_SOLVER, refute_by_all_means, 70);
}
END_TEST

static Success check_consequence(Setting *setting, TvTerm vanishing, TvTerm consequence) {
    for (int point = 0; point < TV_POINTS && consequence; point++)
        expect(setting,
               tv_meaning_at(setting->space, vanishing, point) != 0 ||
                   tv_meaning_at(setting->space, consequence, point),
               "does not follow", consequence);
    return consequence ? followed(setting, setting->facts->context, consequence) : NOT_PROVED;
}

/* Two instances of one index mirror each other, which would hide a bound that is checked on one side only. */
static TvTerm lopsided(TvSpace *space) {
    TvTerm high =
        tv_multiply(space->variables[1], tv_one_in(&space->dice, 2)
                                             ? space->variables[2]
                                             : tv_number(space->logic, tv_between(&space->dice, 2, 8)));
    TvTerm low = tv_times(space->variables[0], tv_one_in(&space->dice, 2) ? -1 : 1);
    return tv_plus(tv_add(high, low), tv_between(&space->dice, -6, 6));
}

static Success split_digits(Setting *setting) {
    TvTerm term = lopsided(setting->space);
    assume(setting, tv_is_zero(term));
    return check_consequence(setting, term, tv_split_digits(setting->facts, term, tv_is_obvious));
}

START_TEST(an_equation_is_split_into_what_follows) {
    try_seeds(WITHOUT_SOLVER, split_digits, 5);
}
END_TEST

static Success invert(Setting *setting) {
    TvSpace *space = setting->space;
    TvInt scale = tv_between(&space->dice, 1, 6), by = tv_between(&space->dice, 2, 12);
    TvTerm sides[2], divisor = setting->seed % 5 ? tv_number(space->logic, by) : space->variables[2];
    for (int i = 0; i < 2; i++) {
        TvTerm argument = tv_times(tv_plus(space->variables[i], tv_between(&space->dice, -6, 6)), scale);
        argument = setting->seed % 2 ? tv_add(argument, space->variables[2]) : argument;
        sides[i] = setting->seed % 3 == 0
                       ? tv_wrap(argument, 1 + (int)by / 3)
                       : (setting->seed % 3 == 1 ? tv_modulo : tv_divide)(argument, divisor);
    }
    TvTerm equation = tv_equal(sides[0], sides[1]);
    if (equation->kind != TV_TERM_ZERO)
        return NOTHING_TO_PROVE;
    assume(setting, equation);
    return check_consequence(setting, equation->arguments[0],
                             tv_invert(setting->facts, equation->arguments[0]));
}

START_TEST(an_equation_is_inverted_into_what_follows) {
    try_seeds(WITHOUT_SOLVER, invert, 20);
}
END_TEST

/* Sums over the lane, up to the lane and a little beyond, or up to a number. */
static Success bound_difference_of_sums(Setting *setting) {
    TvSpace *space = setting->space;
    const TvSpecimen *addend = tv_random_term(space, 1 + (int)(setting->seed % 2));
    TvTerm lane = space->variables[0];
    TvTerm counts[] = {tv_plus(lane, tv_roll(&space->dice, 2)),
                       setting->seed % 3 ? tv_number(space->logic, tv_roll(&space->dice, TV_SPAN + 1))
                                         : lane};
    TvInt sign = tv_one_in(&space->dice, 2) ? -1 : 1;
    TvSpecimen difference = {.term = tv_number(space->logic, 0)};
    for (int i = 0; i < 2; i++, sign = -sign) {
        difference.term =
            tv_add(difference.term, tv_times(tv_prefix_sum(addend->term, lane, counts[i]), sign));
        for (int point = 0; point < TV_POINTS; point++)
            for (TvInt step = tv_meaning_at(space, counts[i], point); step-- > 0;)
                difference.at[point] += sign * addend->at[point - point % TV_SPAN + step];
    }
    return prove_least_value(setting, &difference, tv_can_prove);
}

START_TEST(the_laws_of_sums_are_right) {
    try_seeds(WITH_SOLVER, bound_difference_of_sums, 10);
}
END_TEST

static TvTerm any_variable(TvSpace *space) {
    return space->variables[tv_roll(&space->dice, TV_VARIABLES)];
}

static void add_fact(Setting *setting, TvTerm fact) {
    for (int point = 0; point < TV_POINTS; point++)
        setting->holds[point] &= tv_meaning_at(setting->space, fact, point) != 0;
    assume(setting, fact);
}

static bool follows_by_bounds(TvFacts *facts, TvTerm formula) {
    return formula->kind == TV_TERM_NOT_NEGATIVE && tv_follows_by_bounds(facts, formula->arguments[0]);
}

/* A polynomial whose digits are each bounded by the next, with weights of either sign. */
static Success bound_by_substitution(Setting *setting) {
    TvSpace *space = setting->space;
    for (int digit = 0; digit < 2; digit++) {
        TvTerm scaled = tv_times(space->variables[digit], TV_PICK(&space->dice, int, 1, 1, 2, 3, -1, -2));
        TvTerm limit = space->variables[tv_between(&space->dice, digit + 1, 2)];
        add_fact(setting, tv_less(tv_plus(scaled, tv_between(&space->dice, -3, 1)), limit));
    }
    TvSpecimen polynomial = {.term = tv_number(space->logic, 0)};
    for (int count = 1 + tv_roll(&space->dice, 3); count > 0; count--) {
        TvTerm monomial = tv_number(space->logic, TV_PICK(&space->dice, int, 1, -1, 2, -3));
        for (int degree = 1 + tv_roll(&space->dice, 3); degree > 0; degree--)
            monomial = tv_multiply(monomial, any_variable(space));
        polynomial.term = tv_add(polynomial.term, monomial);
    }
    for (int point = 0; point < TV_POINTS; point++)
        polynomial.at[point] = tv_meaning_at(space, polynomial.term, point);
    return prove_least_value(setting, &polynomial, follows_by_bounds);
}

START_TEST(a_bound_substitution_is_right) {
    try_seeds(WITHOUT_SOLVER / 3, bound_by_substitution, 25);
}
END_TEST

static TvTerm now_and_then_off_by_one(TvSpace *space, TvTerm term) {
    return tv_plus(term, tv_one_in(&space->dice, 4));
}

/* Divisors may be zero or negative, and may just miss the form that is looked for. */
static Success align_divisions(Setting *setting) {
    TvSpace *space = setting->space;
    add_random_facts(setting);
    TvTerm dividend =
        tv_add(tv_times(space->variables[0], tv_between(&space->dice, -9, 9)), any_variable(space));
    TvTerm divisor = tv_times(space->variables[2], TV_PICK(&space->dice, int, 1, 1, 1, 2, -1));
    divisor = now_and_then_off_by_one(space, divisor);
    TvTerm factor = tv_plus(any_variable(space), tv_between(&space->dice, -2, 2));
    TvTerm multiple = now_and_then_off_by_one(space, tv_multiply(divisor, factor));
    TvTerm low = tv_multiply(tv_modulo(dividend, divisor), factor);
    TvTerm term = tv_add(low, setting->seed % 2 ? tv_divide(dividend, multiple)
                                                : tv_multiply(tv_divide(dividend, divisor), multiple));
    TvTerms pairs;
    TvTerm aligned = tv_align_divisions(setting->facts, term, &pairs);
    followed(setting, setting->facts->context, tv_all(space->logic, tv_equalities(space->logic, pairs)));
    for (int point = 0; point < TV_POINTS; point++)
        expect(setting,
               !setting->holds[point] ||
                   tv_meaning_at(space, aligned, point) == tv_meaning_at(space, term, point),
               "changed its value", term);
    return aligned == term ? NOT_PROVED : PROVED;
}

START_TEST(aligning_divisions_keeps_the_value) {
    try_seeds(WITHOUT_SOLVER / 3, align_divisions, 40);
}
END_TEST

static TvTerm element(TvLogic *logic, const TvSymbol *array, TvInt index) {
    return tv_application(logic, array, TV_TERMS(tv_number(logic, index)));
}

/* Offsets that rise by their lengths wherever a condition holds, and elsewhere fall. The condition is a
 * range, which may have a hole. */
static Success bound_running_offsets(Setting *setting) {
    enum { COUNT = 8 };
    TvLogic *logic = setting->space->logic;
    TvDice *dice = &setting->space->dice;
    const TvSymbol *offsets = tv_fresh_symbol(logic, TV_ROLE_CONTENTS, tv_signed_range(8), "offsets");
    const TvSymbol *lengths =
        tv_fresh_symbol(logic, TV_ROLE_CONTENTS, (TvRange){tv_between(dice, -1, 1), 3}, "lengths");
    TvRange range = {tv_roll(dice, 2), COUNT - 1 - tv_roll(dice, 3)};
    TvInt hole = tv_one_in(dice, 3) ? tv_roll(dice, COUNT) : -1,
          least = tv_between(dice, (int64_t)lengths->range.low, 1);
    TvInt values[COUNT + 1] = {0};
    for (int k = 0; k < COUNT; k++) {
        bool is_ruled = range.low <= k && k <= range.high && k != hole;
        values[k + 1] = values[k] + (is_ruled ? least + tv_one_in(dice, 8) : -9);
    }

    TvTerm i = tv_fresh_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, "i");
    TvTerm length = tv_application(logic, lengths, TV_TERMS(i)), condition = tv_in_range(i, range);
    if (hole >= 0)
        condition = tv_and(condition, tv_not(tv_is_zero(tv_plus(i, -hole))));
    TvTerm end = tv_add(tv_application(logic, offsets, TV_TERMS(i)), length);
    TvTerm step = (setting->seed % 2 ? tv_at_most : tv_equal)(
        end, tv_application(logic, offsets, TV_TERMS(tv_plus(i, 1))));
    tv_add_axiom(TV_TERMS(i), (TvTerms){0}, tv_implies(condition, tv_not_negative(tv_plus(length, -least))));
    tv_add_induction_on_steps(TV_TERMS(i), condition, step);

    int64_t from = tv_roll(dice, COUNT / 2), to = tv_between(dice, from + 1, COUNT);
    TvTerm rise = tv_subtract(element(logic, offsets, to), element(logic, offsets, from));
    expect(setting,
           !tv_entails(setting->facts->context, tv_positive(tv_plus(rise, values[from] - values[to]))),
           "rises too far", rise);
    if (values[to] < values[from])
        return NOTHING_TO_PROVE;
    return tv_entails(setting->facts->context, tv_not_negative(rise)) ? PROVED : NOT_PROVED;
}

START_TEST(a_fact_about_neighbours_reaches_no_further_than_it_should) {
    try_seeds(WITH_SOLVER / 2, bound_running_offsets, 60);
}
END_TEST

/* A table counts each key. The question adds a random term to the count of the lane's key. */
static Success enumerate_counts(Setting *setting) {
    enum { KEYS = 4 };
    TvSpace *space = setting->space;
    TvLogic *logic = space->logic;
    const TvSymbol *keys = tv_fresh_symbol(logic, TV_ROLE_CONTENTS, (TvRange){0, KEYS - 1}, "keys");
    const TvSymbol *counts = tv_fresh_symbol(logic, TV_ROLE_CONTENTS, tv_signed_range(8), "counts");
    for (int key = 0; key < KEYS; key++) {
        TvTerm count = tv_number(logic, 0);
        for (int lane = 0; lane < TV_SPAN; lane++)
            count = tv_add(count, tv_indicator(tv_is_zero(tv_plus(element(logic, keys, lane), -key))));
        assume(setting, tv_equal(element(logic, counts, key), count));
    }
    TvTable table = tv_table_of(setting->facts);

    /* Any count from 1 to the number of lanes is possible, so the question is true at the point. */
    const TvSpecimen *extra = tv_random_term(space, 2);
    int point = tv_roll(&space->dice, TV_POINTS);
    TvTerm lane = space->variables[0], key = tv_application(logic, keys, TV_TERMS(lane));
    TvTerm count = tv_application(logic, counts, TV_TERMS(key));
    TvTerm total = tv_number(logic, extra->at[point] + TV_PICK(&space->dice, int, 1, 2, TV_SPAN));
    TvTerms question = TV_TERMS(tv_equal(tv_add(count, extra->term), total),
                                tv_is_zero(tv_plus(key, -tv_roll(&space->dice, KEYS))),
                                tv_not_negative(tv_plus(lane, -tv_coordinate(space, 0, point))));
    TvFacts *possible =
        tv_facts_child(setting->facts, tv_assuming(setting->facts->context, tv_all(logic, question)));
    expect(setting, !tv_is_refuted_by_enumeration(possible, table, question), "refuted", question.items[0]);
    assume(setting, tv_is_zero(count));
    return tv_is_refuted_by_enumeration(setting->facts, table, TV_TERMS(tv_is_zero(count)))
               ? followed(setting, setting->facts->context, logic->falsehood)
               : NOT_PROVED;
}

START_TEST(an_enumeration_misses_no_case) {
    try_seeds(WITH_SOLVER / 2, enumerate_counts, 100);
}
END_TEST

TV_TEST_MAIN(a_short_proof_is_right, a_local_search_finds_true_models, an_entailment_is_right,
             simplifying_keeps_the_value_where_the_facts_hold,
             a_context_holds_exactly_where_its_assumptions_do, equal_indices_are_taken_apart_rightly,
             a_refutation_is_right, an_equation_is_split_into_what_follows,
             an_equation_is_inverted_into_what_follows, the_laws_of_sums_are_right,
             a_bound_substitution_is_right, aligning_divisions_keeps_the_value,
             a_fact_about_neighbours_reaches_no_further_than_it_should, an_enumeration_misses_no_case)
