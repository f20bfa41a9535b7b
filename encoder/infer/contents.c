/* Guesses about what an array of indices, offsets or lengths holds. None pins a value, since tests draw them
 * at random. Where no launch gives the contents, only the usual ones are made, which can all hold together.
 */
#include <string.h>

#include "base/text.h"
#include "encoder/infer/guess.h"
#include "model/argument.h"

enum { MAX_GUESSED_RANK = 4, MAX_LIMITS = 20, MAX_RANGES = 6, MAX_PADDINGS = 2 };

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
    int rank;
    ElementSweep all;
    const char *size, *last; /* of its first axis, and the element at the end of that */
    bool is_given;
    bool wants_all;      /* and not only the guesses of its likeliest meaning */
    Texts limits;        /* that its elements may have to stay below */
    Texts markers;       /* values that may stand for padding */
    const char *padding; /* a limit that does; or NULL */
} Subject;

static ElementSweep sweep(const TvSurvey *survey, const TvParam *array, int first_variable) {
    TvText element = {.arena = survey->arena};
    TvText generators = {.arena = survey->arena};
    tv_append(&element, array->name);
    for (int axis = 0; axis < tv_indexed_rank(array); axis++) {
        const char *variable = tv_variable_name(survey, first_variable + axis);
        tv_appendf(&element, "%s%s", axis > 0 ? ", " : "[", variable);
        tv_appendf(&generators, " for %s in range(%s)", variable, tv_size_text(survey->arena, array, axis));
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

/* By an equation of the contract, or by two. */
static bool are_one(const Subject *subject, const char *a, const char *b, int steps) {
    TV_EACH (clause, subject->survey->problem->requires) {
        const char *sign = steps > 0 ? strstr(clause->text, " == ") : NULL;
        if (!sign || clause->expr->kind != TV_EXPR_EQUAL)
            continue;
        const char *left = tv_copy_text(subject->arena, clause->text, (size_t)(sign - clause->text)),
                   *right = sign + 4;
        const char *other = strcmp(left, a) == 0 ? right : strcmp(right, a) == 0 ? left : NULL;
        if (other && are_one(subject, other, b, steps - 1))
            return true;
    }
    return strcmp(a, b) == 0;
}

static void add_text(const Subject *subject, Texts *texts, const char *text) {
    int64_t literal = 0;
    if (tv_is_literal(text, &literal) && (literal < 0 || literal > 1))
        text = tv_constant_text(subject->survey, literal);
    TV_EACH (known, *texts)
        if (are_one(subject, *known, text, 2))
            return;
    if (texts->count < MAX_LIMITS && tv_values_at_launches(subject->survey, text))
        TV_PUSH(subject->arena, *texts, text);
}

static bool holds(const Subject *subject, const char *text) {
    const TvExpr *expr = tv_parse_guess(subject->survey, text);
    return expr && tv_holds_at_launches(subject->survey, expr);
}

static bool is_about(const Subject *subject, const TvClue *clue, TvClueKind kind) {
    return clue->kind == kind && (clue->sources & tv_contents_source(subject->param));
}

/* An element may count tiles, pages or rows of the size. */
static void add_scaled_limits(Subject *subject, const char *size) {
    TV_EACH (clue, subject->survey->clues.all) {
        if (strcmp(clue->text, "1") == 0 || strstr(clue->text, ".stride["))
            continue;
        if (is_about(subject, clue, TV_CLUE_STEP))
            add_text(subject, &subject->limits,
                     tv_format(subject->arena, strchr(clue->text, '*') ? "%s // (%s)" : "%s // %s", size,
                               clue->text));
        if (is_about(subject, clue, TV_CLUE_DIVISOR))
            add_text(subject, &subject->limits, tv_format(subject->arena, "%s * %s", size, clue->text));
    }
}

/* A count that the device computed, and that no block id picks among others. */
static bool has_one_element(const Subject *subject) {
    const TvQuantity *size = tv_find_quantity(subject->survey, subject->size);
    return subject->is_given && size && size->greatest == 1 && !(size->sources & TV_BLOCK_SOURCES);
}

/* A kernel for packed sequences is mostly given their total length, though it may not use it. */
static void add_total(Subject *subject) {
    const TvSurvey *survey = subject->survey;
    if (!subject->is_given || !survey->rows[subject->param].is_offsets)
        return;
    const TvInt *totals = tv_values_at_launches(survey, subject->last);
    TV_EACH (param, survey->problem->params)
        if (param->kind == TV_PARAM_SCALAR && tv_scalar_is_integer(param->scalar) &&
            tv_same_values(survey, totals, tv_values_at_launches(survey, param->name)))
            add_text(subject, &subject->limits, param->name);
}

/* Places to write are padded with the limit that masks them. */
static void add_padding(Subject *subject) {
    if (!subject->is_given || !subject->survey->roles[subject->param].locates_write)
        return;
    const char *element = subject->all.element, *generators = subject->all.generators;
    TV_EACH (clue, subject->survey->clues.all)
        if (is_about(subject, clue, TV_CLUE_LIMIT) && !clue->access && strcmp(clue->text, "0") != 0 &&
            holds(subject, tv_format(subject->arena, "max(%s%s) == %s", element, generators, clue->text)))
            subject->padding = clue->text;
}

static void find_limits(Subject *subject) {
    const TvSurvey *survey = subject->survey;
    int64_t literal = 0;
    bool is_count = has_one_element(subject);
    /* They may be only one slab of the classes, so some launch must bear it out. */
    TV_EACH (clue, survey->clues.all)
        if (!survey->options->is_never_launched && is_about(subject, clue, TV_CLUE_CLASSES))
            TV_PUSH(subject->arena, subject->limits, clue->text);
    const size_t class_counts = subject->limits.count;
    add_total(subject);
    if (subject->limits.count > 0 && !(survey->options->checks & TV_CHECK_BOUNDS))
        return;
    for (TvClueKind kind = TV_CLUE_LIMIT; kind <= TV_CLUE_TARGET; kind++) {
        TV_EACH (clue, survey->clues.all) {
            if (!is_about(subject, clue, kind) || (tv_is_literal(clue->text, &literal) && literal <= 1))
                continue;
            if (clue->is_divided && is_count) /* of tiles, which are then split among several axes */
                continue;
            add_text(subject, &subject->limits, tv_tile_count(subject->arena, clue->text, clue->tile));
            if (subject->is_given)
                add_text(subject, &subject->limits, clue->text);
        }
    }

    Texts plain = subject->limits;
    TV_EACH (limit, plain)
        if (limit >= plain.items + class_counts && !strstr(*limit, " // "))
            add_scaled_limits(subject, *limit);
    if (subject->limits.count == 0 && is_count) /* the longest of the output's pieces */
        TV_EACH (size, survey->quantities)
            if (size->kind == TV_QUANTITY_SIZE && size->axis == 0 && survey->roles[size->param].is_written)
                add_text(subject, &subject->limits, size->text);
    TV_EACH (clue, survey->clues.all)
        if (is_about(subject, clue, TV_CLUE_MARKER))
            add_text(subject, &subject->markers, clue->text);
    add_padding(subject);
}

static bool guess_range_below(const Subject *subject, const char *limit) {
    TvGuesser *guesser = subject->guesser;
    const char *element = subject->all.element, *generators = subject->all.generators;
    /* A length may reach its limit, though no test drew that. */
    bool is_index =
        subject->survey->roles[subject->param].locates && (subject->wants_all || !has_one_element(subject));
    TvGuess *guess = is_index ? tv_guess(guesser, "all(0 <= %s < %s%s)", element, limit, generators) : NULL;
    if (guess) {
        tv_add_weaker(guesser, guess, "all(%s >= 0%s)", element, generators);
        tv_add_weaker(guesser, guess, "all(%s < %s%s)", element, limit, generators);
        TV_EACH (marker, subject->markers)
            if (strcmp(*marker, "0") != 0)
                tv_add_weaker(guesser, guess, "all(0 <= %s < %s%s if %s != %s)", element, limit, generators,
                              element, *marker);
        tv_add_weaker(guesser, guess, "all(0 <= %s <= %s%s)", element, limit, generators);
        return true;
    }
    TV_EACH (marker, subject->markers)
        if (is_index && tv_guess(guesser, "all(0 <= %s < %s%s if %s != %s)", element, limit, generators,
                                 element, *marker))
            return true;
    if (is_index && subject->padding && !are_one(subject, subject->padding, limit, 2) &&
        tv_guess(guesser, "all(0 <= %s < %s%s if %s != %s)", element, limit, generators, element,
                 subject->padding))
        return true;
    guess = tv_guess(guesser, "all(0 <= %s <= %s%s)", element, limit, generators);
    tv_add_weaker(guesser, guess, "all(%s >= 0%s)", element, generators);
    tv_add_weaker(guesser, guess, "all(%s <= %s%s)", element, limit, generators);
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

static TvInt total_of(const Subject *subject, const char *limit) {
    const TvInt *values = tv_values_at_launches(subject->survey, limit);
    TvInt total = 0;
    for (size_t i = 0; i < subject->survey->launches.count; i++)
        total += values[i];
    return total;
}

/* Of the limits that no element exceeds. The others follow from these in every launch that was seen. */
static Texts least_limits(const Subject *subject) {
    Texts least = {0};
    TV_EACH (limit, subject->limits) {
        if (least.count > 0 && total_of(subject, *limit) > total_of(subject, least.items[0]))
            continue;
        if (!holds(subject, tv_format(subject->arena, "all(%s <= %s%s)", subject->all.element, *limit,
                                      subject->all.generators)))
            continue;
        if (least.count > 0 && total_of(subject, *limit) < total_of(subject, least.items[0]))
            least.count = 0;
        TV_PUSH(subject->arena, least, *limit);
    }
    return least.count > 0 ? least : subject->limits;
}

static void guess_ranges(const Subject *subject) {
    size_t count = 0;
    Texts limits = subject->wants_all ? subject->limits : least_limits(subject);
    subject->guesser->is_range = true;
    TV_EACH (limit, limits)
        count += count < MAX_RANGES && guess_range_below(subject, *limit);
    if (count == 0)
        tv_guess(subject->guesser, "all(%s >= 0%s)", subject->all.element, subject->all.generators);
    subject->guesser->is_range = false;
}

/* The tables have room for all the tiles that are counted. */
static bool guess_room_for_count(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    bool has_guessed = false;
    subject->guesser->is_range = true;
    TV_EACH (counted, survey->clues.counted) {
        if (counted->count != subject->param)
            continue;
        const char *room = tv_size_text(subject->arena, &survey->problem->params.items[counted->table], 0);
        if (counted->share != counted->step && counted->share > 1)
            room = tv_format(subject->arena, "%s // %s", room, tv_constant_text(survey, counted->share));
        if (counted->share != counted->step && counted->step > 1)
            room = tv_format(subject->arena, "%s * %s", room, tv_constant_text(survey, counted->step));
        has_guessed |= tv_guess(subject->guesser, "0 <= %s[0] <= %s", subject->array->name, room) != NULL;
    }
    subject->guesser->is_range = false;
    return has_guessed;
}

/* The rest of a counted table is often left as it was allocated, so only its counted part is spoken of. */
static void sweep_counted_part(Subject *subject, const TvCountedTable *counted) {
    const TvSurvey *survey = subject->survey;
    const char *end = tv_format(subject->arena, "%s[0]", survey->problem->params.items[counted->count].name);
    if (counted->share != counted->step && counted->step > 1)
        end = tv_format(subject->arena, "cdiv(%s, %s)", end, tv_constant_text(survey, counted->step));
    if (counted->share != counted->step && counted->share > 1)
        end = tv_format(subject->arena, "%s * %s", end, tv_constant_text(survey, counted->share));
    subject->all.generators = tv_format(subject->arena, " for %s in range(min(%s, %s))",
                                        tv_variable_name(survey, 0), subject->size, end);
    subject->guesser->arrays |= tv_contents_source(counted->count);
}

static bool is_within_a_limit(const Subject *subject) {
    TV_EACH (limit, subject->limits)
        if (holds(subject, tv_format(subject->arena, "all(-1 <= %s <= %s%s)", subject->all.element, *limit,
                                     subject->all.generators)))
            return subject->is_given;
    return false;
}

static const TvCountedTable *counted_table(const Subject *subject) {
    TV_EACH (counted, subject->survey->clues.counted)
        if (counted->table == subject->param && is_given(subject->survey, counted->count))
            return counted;
    return NULL;
}

/* No value twice among the elements that meet the condition. */
static const char *distinct_where(const Subject *subject, const char *condition) {
    const TvSurvey *survey = subject->survey;
    int rank = subject->rank;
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
        count += count < (subject->wants_all ? MAX_PADDINGS : 1) &&
                 tv_guess(subject->guesser, "%s", distinct_where(subject, *condition));
    return count > 0;
}

/* The rows of a table may be independent. Two arrays may be the coordinates of one place. */
static void guess_distinct_in_part(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    const char *name = subject->array->name;
    const char *i = tv_variable_name(survey, 0), *j = tv_variable_name(survey, 1),
               *k = tv_variable_name(survey, 2);
    if (subject->rank == 2 &&
        !tv_guess(subject->guesser, "all(%s[%s, %s] != %s[%s, %s]%s for %s in range(%s))", name, i, j, name,
                  i, k, subject->all.generators, k, j))
        tv_guess(subject->guesser, "all(%s[%s, %s] != %s[%s, %s]%s for %s in range(%s) if %s >= 0)", name, i,
                 j, name, i, k, subject->all.generators, k, j, subject->all.element);
    for (size_t param = 0; subject->rank == 1 && param < subject->param; param++) {
        const char *other = survey->problem->params.items[param].name;
        if (survey->roles[param].is_callers && survey->roles[param].locates_write && is_given(survey, param))
            tv_guess(subject->guesser, "all(%s[%s] != %s[%s] or %s[%s] != %s[%s]%s for %s in range(%s))",
                     other, i, other, j, name, i, name, j, subject->all.generators, j, i);
    }
}

static void guess_distinct(const Subject *subject) {
    TvGuess *guess = tv_guess(subject->guesser, "distinct(%s)", subject->array->name);
    TV_EACH (clue, subject->survey->clues.all)
        if (is_about(subject, clue, TV_CLUE_LIMIT) && strcmp(clue->text, "0") == 0 && guess &&
            !guess->weaker.count)
            tv_add_weaker(
                subject->guesser, guess, "%s",
                distinct_where(subject, tv_format(subject->arena, "%s >= 0", subject->all.element)));
    if (!guess && !guess_distinct_but_for_padding(subject))
        guess_distinct_in_part(subject);
}

static void leaves_no_hole(TvGuess *guess) {
    if (guess)
        guess->leaves_no_hole = true;
}

/* The total is a size, and so is the longest piece, for which an array may have room. */
static bool guess_offsets(const Subject *subject) {
    TvGuesser *guesser = subject->guesser;
    const char *name = subject->array->name, *i = tv_variable_name(subject->survey, 0);
    if (!tv_guess(guesser, "ascending(%s)", name) || !subject->is_given ||
        !holds(subject, tv_format(subject->arena, "%s[0] < %s", name, subject->last)))
        return false;
    if (subject->wants_all)
        leaves_no_hole(tv_guess(guesser, "%s[0] == 0", name));
    int64_t literal = 0;
    TV_EACH (limit, subject->limits) {
        if (tv_is_literal(*limit, &literal) || tv_find_constant(subject->survey->problem, *limit) ||
            (strchr(*limit, ' ') && strncmp(*limit, "len(", 4) != 0))
            continue;
        if (!holds(subject, tv_format(subject->arena, "%s <= %s", subject->last, *limit)))
            tv_guess(guesser, "all(%s[%s + 1] - %s[%s] <= %s for %s in range(%s - 1))", name, i, name, i,
                     *limit, i, subject->size);
        else if (subject->wants_all)
            leaves_no_hole(tv_guess(guesser, "%s == %s", subject->last, *limit));
    }
    return true;
}

/* Of pieces that start at the elements of another array. Returns whether each ends before the next. */
static bool guess_pieces(const Subject *subject, size_t param) {
    TvGuesser *guesser = subject->guesser;
    const char *i = tv_variable_name(subject->survey, 0), *length = subject->all.element,
               *each = subject->all.generators, *starts = subject->survey->problem->params.items[param].name;
    if (tv_guess(guesser, "all(%s <= %s[%s + 1] - %s[%s]%s)", length, starts, i, starts, i, each)) {
        if (subject->wants_all)
            leaves_no_hole(
                tv_guess(guesser, "all(%s == %s[%s + 1] - %s[%s]%s)", length, starts, i, starts, i, each));
        return true;
    }
    bool fits = tv_guess(guesser, "all(%s <= %s[%s + 1] - %s[%s] for %s in range(%s - 1))", length, starts, i,
                         starts, i, i, subject->size);
    TV_EACH (limit, subject->limits)
        if (param < subject->param && (fits || subject->wants_all) &&
            tv_guess(guesser, "all(%s[%s] + %s <= %s%s)", starts, i, length, *limit, each))
            break;
    return fits;
}

/* Or they lie end to end. */
static bool guess_lengths(const Subject *subject) {
    const TvSurvey *survey = subject->survey;
    bool has_starts = false;
    for (size_t param = 0; param < survey->problem->params.count; param++)
        if (survey->roles[param].is_callers && survey->roles[param].locates && param != subject->param &&
            is_given(survey, param))
            has_starts |= guess_pieces(subject, param);
    TV_EACH (limit, subject->limits)
        if (subject->wants_all && tv_guess(subject->guesser, "sum(%s%s) <= %s", subject->all.element,
                                           subject->all.generators, *limit))
            break;
    return has_starts;
}

/* Lengths add up to a size, whatever else they look like. Indices may do so by chance, but a kernel does not
 * count their tiles. */
static void guess_total(const Subject *subject) {
    bool is_divided = false;
    TV_EACH (clue, subject->survey->clues.all)
        is_divided |= is_about(subject, clue, TV_CLUE_DIVISOR);
    TV_EACH (limit, subject->limits)
        if (is_divided && subject->wants_all && subject->is_given && subject->rank == 1)
            leaves_no_hole(tv_guess(subject->guesser, "sum(%s%s) == %s", subject->all.element,
                                    subject->all.generators, *limit));
}

/* Routing tables are padded to whole tiles. */
static void guess_padded_count(const Subject *subject) {
    int64_t side = 0;
    TV_EACH (clue, subject->survey->clues.all)
        if (is_about(subject, clue, TV_CLUE_DIVISOR) && tv_is_literal(clue->text, &side) && side > 1)
            tv_guess(subject->guesser, "%s[0] %% %s == 0", subject->array->name,
                     tv_constant_text(subject->survey, side));
}

/* The host sizes the grid for the longest piece. */
static void guess_covered_by_grid(const Subject *subject, const char *length, const char *generators) {
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        int64_t side = 0, least = INT64_MAX;
        const char *tightest = NULL;
        TV_EACH (clue, subject->survey->clues.all) {
            if (clue->kind != TV_CLUE_STEP || clue->sources != tv_block_source(axis) || clue->is_divided ||
                !tv_is_literal(clue->text, &side) || side <= 1 || side >= least)
                continue;
            const char *text =
                tv_format(subject->arena, "all(%s <= grid[%d] * %s%s)", length, axis, clue->text, generators);
            if (holds(subject, text)) {
                least = side;
                tightest = text;
            }
        }
        if (tightest)
            leaves_no_hole(tv_guess(subject->guesser, "%s", tightest));
    }
}

static void guess_longest_in(const Subject *subject, const char *name, const char *length,
                             const char *generators) {
    if (holds(subject, tv_format(subject->arena, "max(%s%s) == %s", length, generators, name)))
        leaves_no_hole(tv_guess(subject->guesser, "all(%s <= %s%s)", length, name, generators));
}

/* Or it passes that length, as a scalar, a constant or an array's only element. */
static void guess_covered(const Subject *subject, const char *length, const char *generators) {
    const TvSurvey *survey = subject->survey;
    guess_covered_by_grid(subject, length, generators);
    TV_EACH (quantity, survey->quantities) {
        const char *name = survey->problem->params.items[quantity->param].name;
        if (quantity->kind == TV_QUANTITY_SCALAR)
            guess_longest_in(subject, quantity->text, length, generators);
        else if (quantity->kind == TV_QUANTITY_SIZE && quantity->greatest == 1 &&
                 quantity->param != subject->param && survey->roles[quantity->param].is_callers &&
                 is_given(survey, quantity->param))
            guess_longest_in(subject, tv_format(subject->arena, "%s[0]", name), length, generators);
    }
    TV_EACH (constant, survey->problem->constants)
        if (constant->has_value && constant->value > 1 &&
            tv_constant_text(survey, constant->value) == constant->name)
            guess_longest_in(subject, constant->name, length, generators);
}

/* The kernel turns an offset into the number of a tile. */
static void guess_aligned_offsets(const Subject *subject) {
    int64_t side = 0;
    TV_EACH (clue, subject->survey->clues.all)
        if (is_about(subject, clue, TV_CLUE_UNIT) && tv_is_literal(clue->text, &side) && side > 1)
            tv_guess(subject->guesser, "all(%s %% %s == 0%s)", subject->all.element,
                     tv_constant_text(subject->survey, side), subject->all.generators);
}

static void guess_meaning(Subject *subject) {
    bool is_counter = subject->survey->roles[subject->param].is_written;
    if (is_counter && tv_guess(subject->guesser, "zeroed(%s)", subject->array->name))
        return;
    if (subject->rank == 0 || subject->rank > MAX_GUESSED_RANK)
        return;
    if (tv_is_table(&subject->survey->rows[subject->param])) {
        tv_guess_table(subject->guesser, subject->param);
        return;
    }
    if (!is_bounded_by_host(subject))
        find_limits(subject);
    guess_total(subject);
    const TvCountedTable *counted = counted_table(subject);
    if (counted && (counted->share == 1 || !is_within_a_limit(subject)))
        sweep_counted_part(subject, counted);
    if (!guess_room_for_count(subject) || subject->wants_all)
        guess_ranges(subject);
    bool is_flat = subject->rank == 1;
    if (is_flat && has_one_element(subject)) {
        guess_padded_count(subject);
        return;
    }
    bool is_offsets = is_flat && !counted && guess_offsets(subject);
    if (is_offsets) {
        tv_guess_chunk_offsets(subject->guesser, subject->param);
        guess_aligned_offsets(subject);
    }
    bool is_read_as_offsets = is_offsets && subject->survey->rows[subject->param].is_offsets;
    bool is_lengths =
        is_flat && !counted && subject->is_given && !is_read_as_offsets && guess_lengths(subject);
    TV_EACH (guess, subject->guesser->guesses)
        guess->is_range_of_lengths |=
            is_lengths && !is_offsets && guess->is_range && guess->arrays == subject->guesser->arrays;
    const char *name = subject->array->name, *i = tv_variable_name(subject->survey, 0);
    if (subject->wants_all && is_offsets)
        guess_covered(subject, tv_format(subject->arena, "%s[%s + 1] - %s[%s]", name, i, name, i),
                      tv_format(subject->arena, " for %s in range(%s - 1)", i, subject->size));
    if (subject->wants_all && is_lengths)
        guess_covered(subject, subject->all.element, subject->all.generators);
    /* Repeated indices are the classic fault of a backward pass, which may never have been launched. */
    if (subject->survey->roles[subject->param].locates_write &&
        !subject->survey->options->is_never_launched && !is_read_as_offsets &&
        (subject->wants_all || !(is_offsets || is_lengths)))
        guess_distinct(subject);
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
    const char *size = tv_size_text(survey->arena, array, 0);
    if (array->kind == TV_PARAM_POINTER && !tv_has_exact_length(survey->problem, array)) {
        if (guesser->tier == TV_TIER_CONTENTS && survey->roles[param].is_written)
            tv_guess(guesser, "zeroed(%s)", array->name);
        return;
    }
    Subject subject = {guesser,
                       survey,
                       survey->arena,
                       param,
                       array,
                       tv_indexed_rank(array),
                       sweep(survey, array, 0),
                       size,
                       array->kind == TV_PARAM_POINTER
                           ? tv_format(survey->arena, "%s[%s - 1]", array->name, size)
                           : tv_format(survey->arena, "%s[-1]", array->name),
                       .is_given = is_given(survey, param)};
    guesser->arrays = tv_contents_source(param);
    subject.wants_all = guesser->tier > TV_TIER_CONTENTS || !subject.is_given;
    if (guesser->tier <= TV_TIER_RARE_CONTENTS)
        guess_meaning(&subject);
    if (guesser->tier == TV_TIER_RANGES && !tv_is_table(&survey->rows[param]))
        tv_guess_bound(guesser, tv_format(survey->arena, "all(%s <= ", subject.all.element),
                       greatest_content(survey, param),
                       tv_format(survey->arena, "%s)", subject.all.generators));
    if (guesser->tier == TV_TIER_PRODUCTS && subject.is_given)
        guess_against_parameters(&subject);
    guesser->arrays = 0;
}
