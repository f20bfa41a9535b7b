/* Guesses about what an array of indices, offsets or lengths holds. None pins a value, since tests draw them
 * at random. Where no launch gives the contents, only the usual ones are made, which can all hold together.
 */
#include <string.h>

#include "base/text.h"
#include "encoder/infer/guess.h"
#include "model/argument.h"

enum { MAX_GUESSED_RANK = 4, MAX_LIMITS = 12, MAX_RANGES = 6, MAX_PADDINGS = 2 };

typedef TV_LIST(const char *) Texts;

/* "x[i, j]" and " for i in range(x.shape[0]) for j in range(x.shape[1])" */
typedef struct {
    const char *element, *generators;
} ElementSweep;

typedef struct {
    TvGuesser *guesser;
    const TvSurvey *survey;
    TvArena *arena;
    size_t param;
    const TvParam *array;
    ElementSweep all;
    bool is_given;
    Texts limits;  /* that its elements may have to stay below */
    Texts markers; /* values that may stand for padding */
} Subject;

static ElementSweep sweep(const TvSurvey *survey, const TvParam *array, int first_variable) {
    TvText element = {.arena = survey->arena};
    TvText generators = {.arena = survey->arena};
    tv_append(&element, array->name);
    for (int axis = 0; axis < array->rank; axis++) {
        const char *variable = tv_variable_name(survey, first_variable + axis);
        tv_appendf(&element, "%s%s", axis > 0 ? ", " : "[", variable);
        tv_appendf(&generators, " for %s in range(%s.shape[%d])", variable, array->name, axis);
    }
    tv_append(&element, "]");
    return (ElementSweep){tv_text_string(&element), tv_text_string(&generators)};
}

static bool is_given(const TvSurvey *survey, size_t param) {
    TV_EACH (launch, survey->problem->launches)
        if (tv_gives_contents(&launch->arguments[param]))
            return true;
    return false;
}

static void add_text(const Subject *subject, Texts *texts, const char *text) {
    TV_EACH (known, *texts)
        if (strcmp(*known, text) == 0)
            return;
    if (texts->count < MAX_LIMITS && tv_values_at_launches(subject->survey, text))
        TV_PUSH(subject->arena, *texts, text);
}

static bool is_driven(const Subject *subject, const TvClue *clue, TvClueKind kind) {
    return clue->kind == kind && (clue->drivers & tv_contents_driver(subject->param));
}

/* An element may count tiles, pages or rows of the size. */
static void add_scaled_limits(Subject *subject, const char *size) {
    TV_EACH (clue, subject->survey->clues.all) {
        if (strcmp(clue->text, "1") == 0 || strstr(clue->text, ".stride["))
            continue;
        if (is_driven(subject, clue, TV_CLUE_STEP))
            add_text(subject, &subject->limits,
                     tv_format(subject->arena, strchr(clue->text, '*') ? "%s // (%s)" : "%s // %s", size,
                               clue->text));
        if (is_driven(subject, clue, TV_CLUE_DIVISOR))
            add_text(subject, &subject->limits, tv_format(subject->arena, "%s * %s", size, clue->text));
    }
}

static void find_limits(Subject *subject) {
    const TvSurvey *survey = subject->survey;
    int64_t literal = 0;
    for (TvClueKind kind = TV_CLUE_LIMIT; kind <= TV_CLUE_TARGET; kind++) {
        TV_EACH (clue, survey->clues.all) {
            if (!is_driven(subject, clue, kind) || (tv_is_literal(clue->text, &literal) && literal <= 1))
                continue;
            add_text(subject, &subject->limits, tv_tile_count(subject->arena, clue->text, clue->tile));
            if (subject->is_given)
                add_text(subject, &subject->limits, clue->text);
        }
    }
    Texts plain = subject->limits;
    TV_EACH (limit, plain)
        add_scaled_limits(subject, *limit);
    TV_EACH (clue, survey->clues.all)
        if (is_driven(subject, clue, TV_CLUE_MARKER))
            add_text(subject, &subject->markers, clue->text);
}

static bool guess_range_below(const Subject *subject, const char *limit) {
    TvGuesser *guesser = subject->guesser;
    const char *element = subject->all.element, *generators = subject->all.generators;
    TvGuess *guess = tv_guess(guesser, "all(0 <= %s < %s%s)", element, limit, generators);
    if (guess) {
        tv_add_weaker(guesser, guess, "all(%s >= 0%s)", element, generators);
        tv_add_weaker(guesser, guess, "all(%s <= %s%s)", element, limit, generators);
        tv_add_weaker(guesser, guess, "all(%s < %s%s)", element, limit, generators);
        TV_EACH (marker, subject->markers)
            tv_add_weaker(guesser, guess, "all(0 <= %s < %s%s if %s != %s)", element, limit, generators,
                          element, *marker);
        tv_add_weaker(guesser, guess, "all(0 <= %s <= %s%s)", element, limit, generators);
        return true;
    }
    TV_EACH (marker, subject->markers)
        if (tv_guess(guesser, "all(0 <= %s < %s%s if %s != %s)", element, limit, generators, element,
                     *marker))
            return true;
    guess = tv_guess(guesser, "all(0 <= %s <= %s%s)", element, limit, generators);
    tv_add_weaker(guesser, guess, "all(%s >= 0%s)", element, generators);
    if (!guess) {
        guess = tv_guess(guesser, "all(-1 <= %s < %s%s)", element, limit, generators);
        tv_add_weaker(guesser, guess, "all(%s < %s%s)", element, limit, generators);
    }
    return guess || tv_guess(guesser, "all(%s < %s%s)", element, limit, generators);
}

/* Then the wrapper has said what the indices are for. */
static bool is_bounded_by_host(const Subject *subject) {
    const char *element = tv_format(subject->arena, "%s[", subject->array->name);
    TV_EACH (clause, subject->survey->problem->requires) {
        const char *found = clause->source == TV_FROM_HOST ? strstr(clause->text, element) : NULL;
        if (found && (found == clause->text || strchr(" (", found[-1])) && strstr(found, "] <"))
            return true;
    }
    return false;
}

static void guess_ranges(const Subject *subject) {
    size_t count = 0;
    TV_EACH (limit, subject->limits)
        count += count < MAX_RANGES && guess_range_below(subject, *limit);
    if (count == 0)
        tv_guess(subject->guesser, "all(%s >= 0%s)", subject->all.element, subject->all.generators);
}

/* No value twice among the elements that meet the condition. */
static const char *distinct_where(const Subject *subject, const char *condition) {
    const TvSurvey *survey = subject->survey;
    int rank = subject->array->rank;
    ElementSweep other = sweep(survey, subject->array, rank);
    TvText differ = {.arena = subject->arena};
    for (int axis = 0; axis < rank; axis++)
        tv_appendf(&differ, "%s%s != %s", axis > 0 ? " or " : "", tv_variable_name(survey, axis),
                   tv_variable_name(survey, rank + axis));
    if (rank == 1)
        return tv_format(subject->arena, "all(%s != %s%s for %s in range(%s) if %s)", subject->all.element,
                         other.element, subject->all.generators, tv_variable_name(survey, 1),
                         tv_variable_name(survey, 0), condition);
    return tv_format(subject->arena, "all(%s != %s%s%s if (%s) and %s)", subject->all.element, other.element,
                     subject->all.generators, other.generators, tv_text_string(&differ), condition);
}

static bool guess_distinct_but_for_padding(const Subject *subject) {
    const char *element = subject->all.element;
    Texts conditions = {0};
    TV_PUSH(subject->arena, conditions, tv_format(subject->arena, "%s >= 0", element));
    TV_EACH (marker, subject->markers)
        TV_PUSH(subject->arena, conditions, tv_format(subject->arena, "%s != %s", element, *marker));
    TV_EACH (limit, subject->limits)
        TV_PUSH(subject->arena, conditions, tv_format(subject->arena, "0 <= %s < %s", element, *limit));
    size_t count = 0;
    TV_EACH (condition, conditions)
        count +=
            count < MAX_PADDINGS && tv_guess(subject->guesser, "%s", distinct_where(subject, *condition));
    return count > 0;
}

/* The rows of a table may be independent. Two arrays may be the coordinates of one place. */
static void guess_distinct_in_part(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    const char *name = subject->array->name;
    const char *i = tv_variable_name(survey, 0), *j = tv_variable_name(survey, 1),
               *k = tv_variable_name(survey, 2);
    if (subject->array->rank == 2 &&
        !tv_guess(subject->guesser, "all(%s[%s, %s] != %s[%s, %s]%s for %s in range(%s))", name, i, j, name,
                  i, k, subject->all.generators, k, j))
        tv_guess(subject->guesser, "all(%s[%s, %s] != %s[%s, %s]%s for %s in range(%s) if %s >= 0)", name, i,
                 j, name, i, k, subject->all.generators, k, j, subject->all.element);
    for (size_t param = 0; subject->array->rank == 1 && param < subject->param; param++) {
        const char *other = survey->problem->params.items[param].name;
        if (survey->roles[param].is_callers && is_given(survey, param))
            tv_guess(subject->guesser, "all(%s[%s] != %s[%s] or %s[%s] != %s[%s]%s for %s in range(%s))",
                     other, i, other, j, name, i, name, j, subject->all.generators, j, i);
    }
}

static void guess_distinct(const Subject *subject) {
    TvGuess *guess = tv_guess(subject->guesser, "distinct(%s)", subject->array->name);
    TV_EACH (clue, subject->survey->clues.all)
        if (is_driven(subject, clue, TV_CLUE_LIMIT) && strcmp(clue->text, "0") == 0 && guess &&
            !guess->weaker.count)
            tv_add_weaker(
                subject->guesser, guess, "%s",
                distinct_where(subject, tv_format(subject->arena, "%s >= 0", subject->all.element)));
    if (!guess && !guess_distinct_but_for_padding(subject))
        guess_distinct_in_part(subject);
}

static bool holds(const Subject *subject, const char *text) {
    const TvExpr *expr = tv_parse_guess(subject->survey, text);
    return expr && tv_holds_at_launches(subject->survey, expr);
}

/* The total is a size, and so is the longest piece, for which an array may have room. */
static void guess_offsets(const Subject *subject) {
    TvGuesser *guesser = subject->guesser;
    const char *name = subject->array->name, *i = tv_variable_name(subject->survey, 0);

    if (!tv_guess(guesser, "ascending(%s)", name) || !subject->is_given ||
        !holds(subject, tv_format(subject->arena, "%s[0] < %s[-1]", name, name)))
        return;
    tv_guess(guesser, "%s[0] == 0", name);
    int64_t literal = 0;
    TV_EACH (limit, subject->limits)
        if (!tv_is_literal(*limit, &literal) && !strchr(*limit, ' ') &&
            !tv_guess(guesser, "%s[-1] == %s", name, *limit) &&
            !holds(subject, tv_format(subject->arena, "%s[-1] <= %s", name, *limit)))
            tv_guess(guesser, "all(%s[%s + 1] - %s[%s] <= %s for %s in range(%s.shape[0] - 1))", name, i,
                     name, i, *limit, i, name);
}

/* Of pieces that start at the elements of another array, or that lie end to end. */
static void guess_lengths(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    const char *i = tv_variable_name(survey, 0), *length = subject->all.element,
               *each = subject->all.generators;
    TV_EACH (limit, subject->limits)
        if (tv_guess(subject->guesser, "sum(%s%s) <= %s", length, each, *limit))
            break;
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const char *starts = survey->problem->params.items[param].name;
        if (!survey->roles[param].is_callers || param == subject->param || !is_given(survey, param))
            continue;
        if (tv_guess(subject->guesser, "all(%s <= %s[%s + 1] - %s[%s]%s)", length, starts, i, starts, i,
                     each))
            continue;
        tv_guess(subject->guesser, "all(%s <= %s[%s + 1] - %s[%s] for %s in range(%s.shape[0] - 1))", length,
                 starts, i, starts, i, i, subject->array->name);
        TV_EACH (limit, subject->limits)
            if (param < subject->param &&
                tv_guess(subject->guesser, "all(%s[%s] + %s <= %s%s)", starts, i, length, *limit, each))
                break;
    }
}

static void guess_meaning(Subject *subject) {
    bool is_counter = subject->survey->roles[subject->param].is_written;
    if (is_counter && tv_guess(subject->guesser, "zeroed(%s)", subject->array->name))
        return;
    if (subject->array->rank == 0 || subject->array->rank > MAX_GUESSED_RANK)
        return;
    if (!is_bounded_by_host(subject))
        find_limits(subject);
    guess_distinct(subject);
    guess_ranges(subject);
    if (subject->array->rank == 1)
        guess_offsets(subject);
    if (subject->array->rank == 1 && subject->is_given)
        guess_lengths(subject);
}

static TvInt greatest_content(const TvSurvey *survey, size_t param) {
    TvInt greatest = 1;
    TV_EACH (launch, survey->problem->launches)
        TV_EACH (value, launch->arguments[param].values)
            greatest = tv_max(greatest, value->integer);
    return greatest;
}

static void guess_against_parameters(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    TV_EACH (quantity, survey->quantities)
        if (quantity->kind == TV_QUANTITY_SCALAR && !quantity->is_determined)
            tv_guess(subject->guesser, "all(%s <= %s%s)", subject->all.element, quantity->text,
                     subject->all.generators);
    if (survey->tile_extent > 1)
        tv_guess(subject->guesser, "all(%s %% %s == 0%s)", subject->all.element,
                 tv_constant_text(survey, survey->tile_extent), subject->all.generators);
}

void tv_guess_contents(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const TvParam *array = &survey->problem->params.items[param];
    Subject subject = {guesser,
                       survey,
                       survey->arena,
                       param,
                       array,
                       sweep(survey, array, 0),
                       .is_given = is_given(survey, param)};
    if (guesser->tier == TV_TIER_CONTENTS)
        guess_meaning(&subject);
    if (guesser->tier == TV_TIER_RANGES)
        tv_guess_bound(guesser, tv_format(survey->arena, "all(%s <= ", subject.all.element),
                       greatest_content(survey, param),
                       tv_format(survey->arena, "%s)", subject.all.generators));
    if (guesser->tier == TV_TIER_PRODUCTS && subject.is_given)
        guess_against_parameters(&subject);
}
