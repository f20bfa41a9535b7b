/* Guesses about sizes, scalars and the grid. Without launches, only such as can all hold together. */
#include "encoder/infer/guess.h"

#include <string.h>

#include "model/text.h"

enum { GENEROUS_EXPONENT = 10, MAX_EXACT_VALUES = 16 };

TvGuess *tv_guess(TvGuesser *guesser, const char *format, ...) {
    const TvSurvey *survey = guesser->survey;
    va_list arguments;
    va_start(arguments, format);
    TvGuess guess = {.tier = guesser->tier, .text = tv_vformat(survey->arena, format, arguments)};
    va_end(arguments);
    TV_EACH (known, guesser->guesses)
        if (strcmp(known->text, guess.text) == 0)
            return NULL;
    TV_EACH (clause, survey->problem->requires)
        if (strcmp(clause->text, guess.text) == 0)
            return NULL;
    guess.expr = tv_holds_at_launches(survey, guess.text);
    if (!guess.expr)
        return NULL;
    TV_PUSH(survey->arena, guesser->guesses, guess);
    return &guesser->guesses.items[guesser->guesses.count - 1];
}

const char *tv_bound_text(TvArena *arena, const TvGuess *bound, int exponent) {
    if (exponent <= GENEROUS_EXPONENT)
        return tv_format(arena, "%s%d%s", bound->before, 1 << exponent, bound->after);
    return tv_format(arena, "%s2**%d%s", bound->before, exponent, bound->after);
}

void tv_guess_bound(TvGuesser *guesser, const char *before, TvInt greatest, const char *after) {
    const TvSurvey *survey = guesser->survey;
    TvGuess bound = {.before = before, .after = after};
    while (tv_power_of_two(bound.exponent) < (survey->launches.count > 0 ? greatest : survey->tile_extent))
        bound.exponent++;
    if (guesser->tier != TV_TIER_TIGHT)
        bound.exponent = (int)tv_max(bound.exponent + 2, GENEROUS_EXPONENT);
    TvGuess *guess = tv_guess(guesser, "%s", tv_bound_text(survey->arena, &bound, bound.exponent));
    if (guess) {
        guess->before = before;
        guess->after = after;
        guess->exponent = bound.exponent;
    }
}

static const char *number(const TvGuesser *guesser, TvInt value) {
    return tv_int_text(guesser->survey->arena, value);
}

static void guess_range(TvGuesser *guesser, const TvQuantity *quantity) {
    TvArena *arena = guesser->survey->arena;
    if (quantity->kind == TV_QUANTITY_SCALAR && guesser->tier == TV_TIER_RANGES) {
        TvGuess *positive = tv_guess(guesser, "%s >= 1", quantity->text);
        if (positive)
            TV_PUSH(arena, positive->weaker, tv_format(arena, "%s >= 0", quantity->text));
        else
            tv_guess(guesser, "%s >= 0", quantity->text);
    }
    bool is_product = quantity->kind == TV_QUANTITY_DERIVED && strchr(quantity->text, '*');
    if (quantity->kind <= TV_QUANTITY_SIZE || (is_product && guesser->survey->launches.count > 0))
        tv_guess_bound(guesser, tv_format(arena, "%s <= ", quantity->text), quantity->greatest, "");
    if (quantity->kind == TV_QUANTITY_SIZE && guesser->tier == TV_TIER_RANGES)
        tv_guess(guesser, "%s >= 1", quantity->text);
}

static bool is_equal(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    return survey->launches.count == 0 ||
           memcmp(a->values, b->values, survey->launches.count * sizeof(TvInt)) == 0;
}

static bool is_parameter(const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_SCALAR || quantity->kind == TV_QUANTITY_SIZE;
}

/* Each is tied to the first that it equals. */
static void guess_equality(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    for (const TvQuantity *other = survey->quantities.items; other < quantity; other++) {
        if (!is_parameter(other) || !is_equal(survey, quantity, other))
            continue;
        TvGuess *guess = tv_guess(guesser, "%s == %s", quantity->text, other->text);
        if (guess) {
            TV_PUSH(survey->arena, guess->weaker,
                    tv_format(survey->arena, "%s >= %s", quantity->text, other->text));
            TV_PUSH(survey->arena, guess->weaker,
                    tv_format(survey->arena, "%s <= %s", quantity->text, other->text));
        }
        return;
    }
}

/* A pitch is at least a tile or a width; a width may be at most a tile. */
static void guess_comparisons(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    TvArena *arena = survey->arena;
    const int64_t *constants = survey->constants.items;
    size_t count = survey->constants.count;
    size_t above = 0; /* the constants that no value exceeds */
    while (above < count &&
           constants[above] >= (survey->launches.count > 0 ? quantity->greatest : survey->tile_extent))
        above++;
    size_t below = 0; /* the first that no value falls short of */
    while (below < count &&
           constants[below] > (survey->launches.count > 0 ? quantity->least : survey->tile_extent))
        below++;
    TvGuess *guess = NULL;
    if (below < count && quantity->kind != TV_QUANTITY_GRID &&
        (guess = tv_guess(guesser, "%s >= %s", quantity->text, number(guesser, constants[below]))))
        for (size_t i = count - 1; i > below; i--)
            TV_PUSH(arena, guess->weaker,
                    tv_format(arena, "%s >= %s", quantity->text, number(guesser, constants[i])));
    if (above > 0 && quantity->kind != TV_QUANTITY_STRIDE &&
        (guess = tv_guess(guesser, "%s <= %s", quantity->text, number(guesser, constants[above - 1]))))
        for (size_t i = 0; i + 1 < above; i++)
            TV_PUSH(arena, guess->weaker,
                    tv_format(arena, "%s <= %s", quantity->text, number(guesser, constants[i])));
    TV_EACH (other, survey->quantities)
        if (quantity->kind == TV_QUANTITY_SCALAR && is_parameter(other) && !is_equal(survey, quantity, other))
            tv_guess(guesser, "%s >= %s", quantity->text, other->text);
}

static void guess_divisors(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    TV_EACH (other, survey->quantities)
        if (other != quantity && is_parameter(other) && other->least > 1 &&
            !is_equal(survey, quantity, other))
            tv_guess(guesser, "%s %% %s == 0", quantity->text, other->text);
    for (size_t i = survey->constants.count; i-- > 0;)
        if (survey->launches.count > 0 || survey->tile_extent % survey->constants.items[i] == 0)
            tv_guess(guesser, "%s %% %s == 0", quantity->text, number(guesser, survey->constants.items[i]));
}

/* `a == 1 or a == 5` */
static void guess_exact(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    TvText text = {.arena = survey->arena};
    size_t count = 0;
    for (TvInt value = quantity->least; value <= quantity->greatest; count++) {
        tv_appendf(&text, "%s%s == %s", count > 0 ? " or " : "", quantity->text, number(guesser, value));
        TvInt next = quantity->greatest + 1;
        for (size_t i = 0; i < survey->launches.count; i++)
            next = quantity->values[i] > value ? tv_min(next, quantity->values[i]) : next;
        value = next;
    }
    TvGuess *guess = count <= MAX_EXACT_VALUES ? tv_guess(guesser, "%s", tv_text_string(&text)) : NULL;
    if (guess)
        TV_PUSH(survey->arena, guess->weaker,
                tv_format(survey->arena, "%s <= %s", quantity->text, number(guesser, quantity->greatest)));
}

static void guess_launches(TvGuesser *guesser) {
    const TvSurvey *survey = guesser->survey;
    TvText text = {.arena = survey->arena};
    for (size_t i = 0; i < survey->launches.count; i++) {
        const char *joint = i > 0 ? " or (" : "(";
        TV_EACH (quantity, survey->quantities) {
            if (quantity->kind != TV_QUANTITY_DERIVED && quantity->least != quantity->greatest) {
                tv_appendf(&text, "%s%s == %s", joint, quantity->text, number(guesser, quantity->values[i]));
                joint = " and ";
            }
        }
        tv_append(&text, ")");
    }
    tv_guess(guesser, "%s", tv_text_string(&text));
}

static void guess_about(TvGuesser *guesser, const TvQuantity *quantity) {
    bool is_grid = quantity->kind == TV_QUANTITY_GRID;
    bool is_blind = guesser->survey->launches.count == 0;
    switch (guesser->tier) {
    case TV_TIER_RANGES:
    case TV_TIER_TIGHT: guess_range(guesser, quantity); break;
    case TV_TIER_RELATIONS:
        if (is_grid && quantity->greatest == 1 && !is_blind)
            tv_guess_equation(guesser, quantity, "1");
        if (quantity->kind != TV_QUANTITY_DERIVED && (!is_grid || !is_blind))
            guess_comparisons(guesser, quantity);
        if (is_grid && !is_blind)
            tv_guess_formulas(guesser, quantity, 3);
        if (is_parameter(quantity))
            guess_equality(guesser, quantity);
        break;
    case TV_TIER_PRODUCTS:
        if (is_parameter(quantity) || (is_grid && is_blind))
            tv_guess_formulas(guesser, quantity, 2);
        if (is_parameter(quantity) || (is_grid && !is_blind))
            guess_divisors(guesser, quantity);
        break;
    case TV_TIER_EXACT:
        if (quantity->kind != TV_QUANTITY_DERIVED)
            guess_exact(guesser, quantity);
        break;
    default: break;
    }
}

void tv_guess_tier(TvGuesser *guesser) {
    tv_guess_arrays(guesser);
    TV_EACH (quantity, guesser->survey->quantities)
        guess_about(guesser, quantity);
    if (guesser->tier == TV_TIER_LAUNCHES)
        guess_launches(guesser);
}
