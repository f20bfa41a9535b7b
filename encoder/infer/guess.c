/* Guesses about sizes, scalars and the grid. Without launches, only such as can all hold together. */
#include "encoder/infer/guess.h"

#include <string.h>

#include "base/text.h"
#include "encoder/infer/formulas.h"

enum { GENEROUS_EXPONENT = 10, MAX_EXACT_VALUES = 16, MAX_FORMULAS = 2 };
enum {
    MAX_FIELDS = 8
}; /* a short axis that never varies may be a record, with a constant index for each field */

TvGuess *tv_guess(TvGuesser *guesser, const char *format, ...) {
    const TvSurvey *survey = guesser->survey;
    va_list arguments;
    va_start(arguments, format);
    TvGuess guess = {.tier = guesser->tier,
                     .text = tv_vformat(survey->arena, format, arguments),
                     .arrays = guesser->arrays,
                     .is_range = guesser->is_range};
    va_end(arguments);
    TV_EACH (known, guesser->guesses)
        if (strcmp(known->text, guess.text) == 0)
            return known;
    TV_EACH (known, guesser->refuted)
        if (strcmp(known->text, guess.text) == 0)
            return NULL;
    guess.expr = tv_parse_guess(survey, guess.text);
    if (!guess.expr)
        return NULL;
    bool holds = tv_holds_at_launches(survey, guess.expr);
    TvGuesses *list = holds ? &guesser->guesses : &guesser->refuted;
    TV_PUSH(survey->arena, *list, guess);
    return holds ? &list->items[list->count - 1] : NULL;
}

void tv_add_weaker(TvGuesser *guesser, TvGuess *guess, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (guess && guess->tier == guesser->tier)
        TV_PUSH(guesser->survey->arena, guess->weaker, tv_vformat(guesser->survey->arena, format, arguments));
    va_end(arguments);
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

const char *tv_constant_text(const TvSurvey *survey, TvInt value) {
    const char *name = NULL;
    size_t count = 0;
    TV_EACH (constant, survey->problem->constants)
        if (constant->has_value && constant->value == value && count++ == 0)
            name = constant->name;
    return count == 1 ? name : tv_int_text(survey->arena, value);
}

static bool is_blind(const TvGuesser *guesser) {
    return guesser->survey->launches.count == 0;
}

static void guess_range(TvGuesser *guesser, const TvQuantity *quantity) {
    bool is_generous = guesser->tier == TV_TIER_RANGES;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) /* no test made the block id wrap */
        if ((quantity->wraps & tv_block_source(axis)) && !guesser->spares_sizes)
            tv_guess(guesser, "grid[%d] <= %s", axis, quantity->text);
    if (quantity->kind == TV_QUANTITY_SCALAR && is_generous) {
        TvGuess *positive = tv_guess(guesser, "%s >= 1", quantity->text);
        tv_add_weaker(guesser, positive, "%s >= 0", quantity->text);
        if (!positive)
            tv_guess(guesser, "%s >= 0", quantity->text);
        else if (!is_blind(guesser) && !guesser->spares_sizes &&
                 tv_has_packed_sequences(guesser->survey)) /* which make a batch of one */
            tv_guess(guesser, "%s == 1", quantity->text);
    }
    bool is_product = quantity->kind == TV_QUANTITY_DERIVED && strchr(quantity->text, '*');
    if (quantity->kind <= TV_QUANTITY_SCALAR || (is_product && !is_blind(guesser)))
        tv_guess_bound(guesser, tv_format(guesser->survey->arena, "%s <= ", quantity->text),
                       quantity->greatest, "");
    if (quantity->kind == TV_QUANTITY_SIZE && is_generous)
        tv_guess(guesser, "%s >= 1", quantity->text);
}

/* By the largest constant of the kernel that will do. */
static void guess_whole_tiles(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    const int64_t *constants = survey->constants.items;
    for (size_t i = 0; i < survey->constants.count; i++) {
        if (is_blind(guesser) ? constants[i] != survey->tile_extent : quantity->greatest < constants[i])
            continue;
        TvGuess *guess =
            tv_guess(guesser, "%s %% %s == 0", quantity->text, tv_constant_text(survey, constants[i]));
        for (size_t j = survey->constants.count; j-- > i;)
            tv_add_weaker(guesser, guess, "%s >= %s", quantity->text, tv_constant_text(survey, constants[j]));
        for (size_t j = survey->constants.count; --j > i;)
            tv_add_weaker(guesser, guess, "%s %% %s == 0", quantity->text,
                          tv_constant_text(survey, constants[j]));
        if (guess)
            return;
    }
}

/* A pitch is at least a tile; a width may be at most a tile. */
static void guess_against_constants(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    const int64_t *constants = survey->constants.items;
    size_t count = survey->constants.count;
    size_t above = 0; /* the constants that no value exceeds */
    while (above < count &&
           constants[above] >= (is_blind(guesser) ? survey->tile_extent : quantity->greatest))
        above++;
    size_t below = 0; /* the first that no value falls short of */
    while (below < count && constants[below] > (is_blind(guesser) ? survey->tile_extent : quantity->least))
        below++;
    if (below < count && quantity->kind != TV_QUANTITY_GRID) {
        TvGuess *guess =
            tv_guess(guesser, "%s >= %s", quantity->text, tv_constant_text(survey, constants[below]));
        for (size_t i = count - 1; i > below; i--)
            tv_add_weaker(guesser, guess, "%s >= %s", quantity->text, tv_constant_text(survey, constants[i]));
    }
    if (above > 0 && quantity->kind != TV_QUANTITY_STRIDE) {
        TvGuess *guess =
            tv_guess(guesser, "%s <= %s", quantity->text, tv_constant_text(survey, constants[above - 1]));
        for (size_t i = 0; i + 1 < above; i++)
            tv_add_weaker(guesser, guess, "%s <= %s", quantity->text, tv_constant_text(survey, constants[i]));
    }
}

static void guess_equation(TvGuesser *guesser, const TvQuantity *subject, const char *formula) {
    TvGuess *guess = tv_guess(guesser, "%s == %s", subject->text, formula);
    tv_add_weaker(guesser, guess, "%s >= %s", subject->text, formula);
    tv_add_weaker(guesser, guess, "%s <= %s", subject->text, formula);
}

static bool is_free(const TvQuantity *quantity) {
    return tv_is_size_or_scalar(quantity) && !quantity->is_determined;
}

/* Without launches, each is tied to the first alone. */
static void guess_against_others(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    TV_EACH (other, survey->quantities) {
        if (other == quantity || !is_free(other))
            continue;
        bool is_equal = tv_same_values(survey, quantity->values, other->values);
        if (is_equal && other < quantity && is_free(quantity))
            guess_equation(guesser, quantity, other->text);
        if (is_blind(guesser))
            return;
        if (!is_equal && (!quantity->sources || !other->sources || (quantity->sources & other->sources)))
            tv_guess(guesser, "%s >= %s", quantity->text, other->text);
    }
}

/* It was the same in every launch, and no size or scalar can be a factor of it. */
static bool is_compiled_in(const TvSurvey *survey, const TvQuantity *axis) {
    TV_EACH (other, survey->quantities)
        if (tv_is_size_or_scalar(other) && !tv_varies(other) && other->least > 1 &&
            axis->least % other->least == 0)
            return false;
    return !tv_varies(axis) && survey->launches.count > 1;
}

/* With no launch to tell which, the grid is at most each count of tiles that the kernel knows. */
static void guess_grid(TvGuesser *guesser, const TvQuantity *axis) {
    const TvSurvey *survey = guesser->survey;
    TV_EACH (other, survey->quantities) {
        if (other->kind == TV_QUANTITY_GRID || other->kind == TV_QUANTITY_STRIDE ||
            !(is_blind(guesser) || (other->sources & axis->sources) || (!other->sources && is_free(other))))
            continue;
        tv_guess(guesser, "%s <= %s", axis->text, other->text);
        if (other->kind != TV_QUANTITY_DERIVED && survey->tile_extent > 1)
            tv_guess(guesser, "%s <= %s", axis->text,
                     tv_tile_count(survey->arena, other->text, survey->tile_extent));
    }
    if (axis->greatest == 1 && !is_blind(guesser))
        tv_guess(guesser, "%s == 1", axis->text);
    else if (is_compiled_in(survey, axis))
        tv_guess(guesser, "%s <= %s", axis->text, tv_int_text(survey->arena, axis->greatest));
}

/* The pitch of an axis over a short one, whose size is in no parameter. */
static void guess_nested_pitch(TvGuesser *guesser, const TvQuantity *pitch) {
    TV_EACH (inner, guesser->survey->quantities) {
        TvInt count = inner->kind == TV_QUANTITY_SCALAR && inner->least > 1 ? pitch->least / inner->least : 0;
        if (1 < count && count <= MAX_FIELDS && !inner->is_determined)
            guess_equation(guesser, pitch,
                           tv_format(guesser->survey->arena, "%d * %s", (int)count, inner->text));
    }
}

static void guess_products(TvGuesser *guesser, const TvQuantity *subject) {
    const TvSurvey *survey = guesser->survey;
    if (tv_is_pitch(survey, subject))
        guess_nested_pitch(guesser, subject);
    TvFormulas factors = {0};
    TV_EACH (other, survey->quantities) {
        bool is_factor = other->kind == TV_QUANTITY_GRID
                             ? subject->kind != TV_QUANTITY_GRID
                             : other->kind == TV_QUANTITY_DERIVED || is_free(other);
        if (!is_factor || strstr(other->text, subject->text))
            continue;
        tv_offer_factor(
            survey, subject, &factors,
            (TvFormula){.text = other->text, .cost = other->sources ? 2 : 3, .may_repeat = tv_varies(other)});
        if (is_free(other) && other->least > 1 && !tv_same_values(survey, subject->values, other->values))
            tv_guess(guesser, "%s %% %s == 0", subject->text, other->text);
    }
    TV_EACH (constant, survey->constants)
        tv_offer_factor(survey, subject, &factors,
                        (TvFormula){.text = tv_constant_text(survey, *constant), .cost = 3});
    TvFormulas products = tv_find_products(survey, subject, factors);
    size_t count = 0;
    TV_EACH (product, products) {
        const TvExpr *expr = tv_parse_guess(survey, product->text);
        if (subject->greatest > 1 && expr && expr->kind != TV_EXPR_NUMBER && count++ < MAX_FORMULAS)
            guess_equation(guesser, subject, product->text);
    }
}

/* Blocks that differ only on an unused axis may still be counted, so one that a launch fills is not idle. */
static bool is_idle_axis(const TvSurvey *survey, const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_GRID && !survey->problem->axis_is_used[quantity->axis] &&
           quantity->greatest <= 1;
}

/* `a == 1 or a == 5` */
static void guess_exact(TvGuesser *guesser, const TvQuantity *quantity) {
    const TvSurvey *survey = guesser->survey;
    TvText text = {.arena = survey->arena};
    size_t count = 0;
    for (TvInt value = quantity->least; value <= quantity->greatest; count++) {
        tv_appendf(&text, "%s%s == %s", count > 0 ? " or " : "", quantity->text,
                   tv_int_text(survey->arena, value));
        TvInt next = quantity->greatest + 1;
        for (size_t i = 0; i < survey->launches.count; i++)
            next = quantity->values[i] > value ? tv_min(next, quantity->values[i]) : next;
        value = next;
    }
    TvGuess *guess = count <= MAX_EXACT_VALUES ? tv_guess(guesser, "%s", tv_text_string(&text)) : NULL;
    tv_add_weaker(guesser, guess, "%s <= %s", quantity->text, tv_int_text(survey->arena, quantity->greatest));
}

static const char *launch_text(const TvSurvey *survey, size_t launch) {
    TvText text = {.arena = survey->arena};
    TV_EACH (quantity, survey->quantities)
        if (!quantity->is_determined && quantity->kind != TV_QUANTITY_DERIVED &&
            !is_idle_axis(survey, quantity))
            tv_appendf(&text, "%s%s == %s", text.length > 0 ? " and " : "", quantity->text,
                       tv_int_text(survey->arena, quantity->values[launch]));
    return tv_text_string(&text);
}

const TvGuess *tv_guess_recorded_launches(TvGuesser *guesser) {
    const TvSurvey *survey = guesser->survey;
    TvText text = {.arena = survey->arena};
    size_t count = 0;
    for (size_t i = 0; i < survey->launches.count; i++) {
        const char *own = tv_format(survey->arena, "(%s)", launch_text(survey, i));
        if (!strstr(tv_text_string(&text), own))
            tv_appendf(&text, "%s%s", count++ > 0 ? " or " : "", own);
    }
    return count <= MAX_EXACT_VALUES ? tv_guess(guesser, "%s", tv_text_string(&text)) : NULL;
}

/* Without the bounds, a pointer's length only says how far the facts about its contents reach. */
static bool is_mere_length(const TvSurvey *survey, const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_SIZE && !(survey->options->checks & TV_CHECK_BOUNDS) &&
           tv_has_exact_length(survey->problem, &survey->problem->params.items[quantity->param]);
}

static void guess_relations(TvGuesser *guesser, const TvQuantity *quantity) {
    if (is_mere_length(guesser->survey, quantity)) {
        guess_against_others(guesser, quantity);
        return;
    }
    if (tv_is_size_or_scalar(quantity) && !tv_varies(quantity) && 1 < quantity->least &&
        quantity->least <= MAX_FIELDS)
        tv_guess(guesser, "%s >= %s", quantity->text, tv_int_text(guesser->survey->arena, quantity->least));
    if (tv_is_size_or_scalar(quantity) && !is_blind(guesser))
        guess_whole_tiles(guesser, quantity);
    if (quantity->kind != TV_QUANTITY_GRID)
        guess_against_others(guesser, quantity);
    else if (!is_blind(guesser))
        guess_grid(guesser, quantity);
    if (quantity->kind != TV_QUANTITY_GRID || !is_blind(guesser))
        guess_against_constants(guesser, quantity);
}

/* A pitch is a size times another pitch, or else holds a row. */
static void guess_layout(TvGuesser *guesser, const TvQuantity *pitch) {
    const TvSurvey *survey = guesser->survey;
    if (guesser->tier != TV_TIER_RELATIONS || !tv_is_pitch(survey, pitch))
        return;
    TV_EACH (inner, survey->quantities)
        TV_EACH (size, survey->quantities)
            if (inner != pitch && size != inner && tv_is_size_or_scalar(size) && tv_is_pitch(survey, inner) &&
                tv_guess(guesser, "%s == %s * %s", pitch->text, size->text, inner->text))
                return;
    guess_against_constants(guesser, pitch);
}

static void guess_about(TvGuesser *guesser, const TvQuantity *quantity) {
    bool is_grid = quantity->kind == TV_QUANTITY_GRID;
    if (guesser->tier == TV_TIER_RANGES || guesser->tier == TV_TIER_TIGHT)
        guess_range(guesser, quantity);
    else if (quantity->kind == TV_QUANTITY_DERIVED)
        return;
    else if (guesser->spares_sizes)
        guess_layout(guesser, quantity);
    else if (guesser->tier == TV_TIER_RELATIONS)
        guess_relations(guesser, quantity);
    else if (guesser->tier == TV_TIER_PRODUCTS && !is_blind(guesser) && quantity->kind != TV_QUANTITY_STRIDE)
        guess_products(guesser, quantity);
    else if (guesser->tier == TV_TIER_PRODUCTS && quantity->kind != TV_QUANTITY_STRIDE)
        (is_grid ? guess_grid : guess_whole_tiles)(guesser, quantity);
    else if (guesser->tier == TV_TIER_EXACT)
        guess_exact(guesser, quantity);
}

static void bound_item_sizes(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const TvParam *list = &survey->problem->params.items[param];
    const char *i = tv_variable_name(survey, 0);
    for (int axis = 0; axis < list->rank; axis++) {
        TvInt greatest = 1;
        TV_EACH (launch, survey->problem->launches)
            TV_EACH (item, launch->arguments[param].items)
                greatest = tv_max(greatest, item->shape[axis]);
        tv_guess_bound(guesser, tv_format(survey->arena, "all(%s[%s].shape[%d] <= ", list->name, i, axis),
                       greatest, tv_format(survey->arena, " for %s in range(len(%s)))", i, list->name));
    }
}

static void guess_about_array(TvGuesser *guesser, size_t param) {
    const TvParam *array = &guesser->survey->problem->params.items[param];
    const TvParamUse *role = &guesser->survey->roles[param];
    bool is_list = array->kind == TV_PARAM_LIST;
    if (guesser->tier == TV_TIER_CONTENTS && (is_list ? role->is_written : array->holds_addresses))
        tv_guess(guesser, "disjoint(%s)", array->name);
    if (!is_list && role->is_callers && !array->holds_addresses)
        tv_guess_contents(guesser, param);
    if (is_list && (guesser->tier == TV_TIER_RANGES || guesser->tier == TV_TIER_TIGHT))
        bound_item_sizes(guesser, param);
    if (guesser->tier == TV_TIER_RELATIONS && is_blind(guesser) && role->is_accessed && array->rank > 0)
        tv_guess(guesser, "contiguous(%s)", array->name);
}

static bool is_required(const TvProblem *problem, const char *text) {
    TV_EACH (clause, problem->requires)
        if (strcmp(clause->text, text) == 0)
            return true;
    return false;
}

TvGuesses tv_guesses_up_to(TvGuesser *guesser, TvTier tier) {
    const TvSurvey *survey = guesser->survey;
    while (guesser->tier < tier) {
        guesser->tier++;
        for (size_t param = 0; param < survey->problem->params.count; param++)
            guess_about_array(guesser, param);
        TV_EACH (quantity, survey->quantities)
            if (!quantity->is_determined && !is_idle_axis(survey, quantity))
                guess_about(guesser, quantity);
    }
    TvGuesses guesses = {0};
    TV_EACH (guess, guesser->guesses)
        if (guess->tier <= tier && !is_required(survey->problem, guess->text))
            TV_PUSH(survey->arena, guesses, *guess);
    return guesses;
}
