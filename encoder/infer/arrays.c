/* Guesses about arrays as a whole. Contents count only where every launch gives them, or there is no launch.
 */
#include "encoder/infer/guess.h"

#include "model/text.h"

enum { MAX_GUESSED_RANK = 3, MAX_EXACT_ELEMENTS = 64 };

/* "x[i, j]" and " for i in range(x.shape[0]) for j in range(x.shape[1])" */
typedef struct {
    const char *element, *generators;
} Sweep;

static const char *variable(const TvSurvey *survey, int axis) {
    const char *name = tv_format(survey->arena, "%c", 'i' + axis);
    for (size_t param = 0; tv_find_param(survey->problem, name, &param);)
        name = tv_format(survey->arena, "%s_", name);
    return name;
}

static Sweep sweep(const TvSurvey *survey, const TvParam *array) {
    TvText element = {.arena = survey->arena};
    TvText generators = {.arena = survey->arena};
    tv_append(&element, array->name);
    for (int axis = 0; axis < array->rank; axis++) {
        tv_appendf(&element, "%s%s", axis > 0 ? ", " : "[", variable(survey, axis));
        tv_appendf(&generators, " for %s in range(%s.shape[%d])", variable(survey, axis), array->name, axis);
    }
    tv_append(&element, "]");
    return (Sweep){tv_text_string(&element), tv_text_string(&generators)};
}

static TvInt greatest_content(const TvSurvey *survey, size_t param) {
    TvInt greatest = 1;
    TV_EACH (launch, survey->problem->launches)
        TV_EACH (value, launch->arguments[param].values)
            greatest = tv_max(greatest, value->integer);
    return greatest;
}

static void guess_content_range(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    Sweep all = sweep(survey, &survey->problem->params.items[param]);
    tv_guess(guesser, "all(%s >= 0%s)", all.element, all.generators);
    tv_guess_bound(guesser, tv_format(survey->arena, "all(%s <= ", all.element),
                   greatest_content(survey, param), tv_format(survey->arena, "%s)", all.generators));
}

static void guess_order(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const TvParam *array = &survey->problem->params.items[param];
    const char *name = array->name;
    bool is_written = survey->roles[param].is_written;
    if ((is_written || survey->launches.count > 0) && tv_guess(guesser, "zeroed(%s)", name))
        return;
    const char *i = variable(survey, 0);
    const char *j = variable(survey, 1);
    if (!tv_guess(guesser, "distinct(%s)", name)) {
        /* Negative slots are padding; the rows of a table may be independent. */
        tv_guess(guesser,
                 "all(%s[%s] != %s[%s] for %s in range(%s.shape[0]) for %s in range(%s) if %s[%s] >= 0)",
                 name, i, name, j, i, name, j, i, name, i);
        const char *k = variable(survey, 2);
        tv_guess(guesser, "all(%s[%s, %s] != %s[%s, %s]%s for %s in range(%s))", name, i, j, name, i, k,
                 sweep(survey, array).generators, k, j);
    }
    tv_guess(guesser, "ascending(%s)", name);
}

/* Lengths that are the differences of offsets. */
static void guess_lengths(TvGuesser *guesser, const TvParam *lengths) {
    const TvSurvey *survey = guesser->survey;
    const char *i = variable(survey, 0);
    Sweep all = sweep(survey, lengths);
    for (size_t param = 0; param < survey->problem->params.count && survey->launches.count > 0; param++) {
        const char *offsets = survey->problem->params.items[param].name;
        if (survey->roles[param].gives_indices && offsets != lengths->name)
            tv_guess(guesser, "all(%s <= %s[%s + 1] - %s[%s]%s)", all.element, offsets, i, offsets, i,
                     all.generators);
    }
}

static void guess_exact_contents(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const TvArgument *first = &survey->problem->launches.items[0].arguments[param];
    TvText text = {.arena = survey->arena};
    for (size_t i = 0; i < first->values.count && first->values.count <= MAX_EXACT_ELEMENTS; i++)
        tv_appendf(&text, "%s%s[%zu] == %s", i > 0 ? " and " : "", survey->problem->params.items[param].name,
                   i, tv_int_text(survey->arena, first->values.items[i].integer));
    tv_guess(guesser, "%s", tv_text_string(&text));
}

static void guess_contents(TvGuesser *guesser, size_t param) {
    const TvParam *array = &guesser->survey->problem->params.items[param];
    if (guesser->tier == TV_TIER_RELATIONS) {
        tv_guess(guesser, "disjoint(%s)", array->name);
        guess_order(guesser, param);
        guess_lengths(guesser, array);
    }
    if ((guesser->tier == TV_TIER_RELATIONS || guesser->tier == TV_TIER_TIGHT) &&
        array->rank <= MAX_GUESSED_RANK)
        guess_content_range(guesser, param);
    if (guesser->tier == TV_TIER_LAUNCHES)
        guess_exact_contents(guesser, param);
}

static void guess_item_size(TvGuesser *guesser, size_t param, int axis) {
    const TvSurvey *survey = guesser->survey;
    const char *name = survey->problem->params.items[param].name;
    const char *i = variable(survey, 0);
    const char *size = tv_format(survey->arena, "%s[%s].shape[%d]", name, i, axis);
    const char *generator = tv_format(survey->arena, " for %s in range(len(%s)))", i, name);
    TvInt greatest = 1;
    TV_EACH (launch, survey->problem->launches)
        TV_EACH (item, launch->arguments[param].items)
            greatest = tv_max(greatest, item->shape[axis]);
    if (guesser->tier == TV_TIER_RANGES || guesser->tier == TV_TIER_TIGHT)
        tv_guess_bound(guesser, tv_format(survey->arena, "all(%s <= ", size), greatest, generator);
    if (guesser->tier != TV_TIER_RELATIONS || !survey->roles[param].is_written)
        return;
    TV_EACH (other, survey->problem->params)
        for (int theirs = 0; other->kind == TV_PARAM_LIST && other->name != name && theirs < other->rank;
             theirs++)
            tv_guess(guesser, "all(%s == %s[%s].shape[%d]%s", size, other->name, i, theirs, generator);
}

void tv_guess_arrays(TvGuesser *guesser) {
    const TvSurvey *survey = guesser->survey;
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const TvParam *array = &survey->problem->params.items[param];
        const TvRole *role = &survey->roles[param];
        bool is_list = array->kind == TV_PARAM_LIST;
        if (is_list && role->is_written && guesser->tier == TV_TIER_RELATIONS)
            tv_guess(guesser, "disjoint(%s)", array->name);
        for (int axis = 0; is_list && axis < array->rank; axis++)
            guess_item_size(guesser, param, axis);
        if (!is_list && role->gives_indices)
            guess_contents(guesser, param);
        bool has_free_stride = array->rank > 1 || !array->stride[0].is_fixed;
        if ((role->is_written || role->gives_indices) && has_free_stride &&
            guesser->tier == TV_TIER_RELATIONS)
            tv_guess(guesser, "contiguous(%s)", array->name);
    }
}
