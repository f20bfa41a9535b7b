/* Made-up contents. Each candidate is a pattern built from the launch's sizes alone, so all that it can give
 * away of the real contents is which of the guesses they meet. */
#include <string.h>

#include "base/text.h"
#include "encoder/infer/guess.h"
#include "model/argument.h"

enum { MAX_WRITTEN_OUT = 256, MAX_TRIED = 1 << 14, MAX_TOPS = 8, ROUNDS = 2 };

/* What it costs to differ from the real contents. */
enum { MEETS_REFUTED_GUESS = 1, BREAKS_GUESS = 100, DIFFERS_ON_CLAUSE = 10000 };

/* `top` is one of the launch's sizes. */
typedef enum {
    FALLING,
    RISING,
    CYCLING,         /* through the values below the top */
    OFFSETS,         /* rising from 0 to the top */
    STARTS,          /* the same without the last */
    SHARES,          /* that add up to the top */
    PADDED_WITH_TOP, /* distinct below the top, then padding */
    PADDED_NEGATIVE,
    PADDED_WITH_ZERO,
    CYCLING_NEGATIVE, /* the last is -1 */
    EACH_ROW_FALLING,
    ALL_TOP,
    ALL_ONE,
    ALL_ZERO,
    PATTERN_COUNT,
} FillPattern;

struct TvDisguiser {
    TvSurvey survey;
    TvGuesser guesser;
};

typedef struct {
    const TvDisguiser *disguiser;
    const TvProblem *problem;
    TvLaunch launch;
    bool *meets_clause; /* at the real launch */
} Draft;

static int64_t element_of(FillPattern pattern, int64_t at, const TvArgument *array, int64_t top) {
    int64_t count = tv_element_count(array), row = array->rank > 0 ? array->shape[array->rank - 1] : 1;
    int64_t used = (int64_t)tv_min(top - (pattern == PADDED_WITH_ZERO), count - 2);
    switch (pattern) {
    case FALLING: return count - 1 - at;
    case RISING: return at;
    case CYCLING: return (count - 1 - at) % (int64_t)tv_min(top, tv_max(count - 1, 1));
    case OFFSETS: return at * top / (int64_t)tv_max(count - 1, 1);
    case STARTS: return at * top / count;
    case SHARES: return (at + 1) * top / count - at * top / count;
    case PADDED_WITH_TOP: return at < used ? used - 1 - at : top;
    case PADDED_NEGATIVE: return at < used ? used - 1 - at : -1;
    case PADDED_WITH_ZERO: return at < used ? used - at : 0;
    case CYCLING_NEGATIVE: return at + 1 < count ? at / 2 % top : -1;
    case EACH_ROW_FALLING: return row - 1 - at % row;
    case ALL_TOP: return top;
    case ALL_ONE: return 1;
    default: return 0;
    }
}

static bool meets(TvArena *arena, const TvStorage *storage, const TvExpr *expr) {
    TvEvaluation result = tv_evaluate(arena, storage, expr, true);
    return result.status == TV_NOT_GIVEN || (result.status == TV_EVALUATED && result.value != 0);
}

/* Of the conditions that name the array. It stops counting at `enough`. */
static int64_t penalty_of(const Draft *draft, size_t param, int64_t enough) {
    const char *name = draft->problem->params.items[param].name;
    TvArena *scratch = tv_arena_new();
    TvError ignored;
    const TvStorage *storage = tv_lay_out(scratch, draft->problem, &draft->launch, &ignored);
    int64_t penalty = storage ? 0 : INT32_MAX;
    for (size_t i = 0; penalty < enough && i < draft->problem->requires.count; i++) {
        const TvClause *clause = &draft->problem->requires.items[i];
        if ((clause->source == TV_FROM_HOST || strstr(clause->text, name)) &&
            meets(scratch, storage, clause->expr) != draft->meets_clause[i])
            penalty += DIFFERS_ON_CLAUSE;
    }
    TV_EACH (guess, draft->disguiser->guesser.guesses)
        if (penalty < enough && strstr(guess->text, name) && !meets(scratch, storage, guess->expr))
            penalty += BREAKS_GUESS;
    TV_EACH (guess, draft->disguiser->guesser.refuted)
        if (penalty < enough && strstr(guess->text, name) && meets(scratch, storage, guess->expr))
            penalty += MEETS_REFUTED_GUESS;
    tv_arena_free(scratch);
    return penalty;
}

static void clear(TvArgument *array) {
    array->values.items = NULL;
    array->values.count = array->values.capacity = 0;
    array->cells.count = array->cells.capacity = array->known.count = array->expected.count = 0;
}

/* False where the elements' type cannot hold it. A large array can only be zero. */
static bool fill(TvArena *arena, const TvParam *param, TvArgument *array, FillPattern pattern, int64_t top) {
    int64_t count = tv_element_count(array);
    clear(array);
    if (count > MAX_WRITTEN_OUT) {
        TV_PUSH(arena, array->cells, (TvCell){0});
        return pattern == ALL_ZERO;
    }
    for (int64_t at = 0; at < count; at++) {
        int64_t value = element_of(pattern, at, array, top);
        if (tv_integer_value(value, param->scalar, param->is_unsigned) != value)
            return false;
        TV_PUSH(arena, array->values, (TvNumber){.integer = value});
    }
    return true;
}

static size_t find_tops(const Draft *draft, int64_t tops[MAX_TOPS]) {
    const TvSurvey *survey = &draft->disguiser->survey;
    TvError ignored;
    const TvStorage *storage = tv_lay_out(survey->arena, draft->problem, &draft->launch, &ignored);
    size_t count = 0;
    TV_EACH (quantity, survey->quantities) {
        if (!storage || !tv_is_size_or_scalar(quantity))
            continue;
        TvInt top = tv_evaluate(survey->arena, storage, tv_parse_guess(survey, quantity->text), true).value;
        bool is_new = top > 0 && top <= INT32_MAX && count < MAX_TOPS - 1;
        for (size_t i = 0; i < count; i++)
            is_new &= tops[i] != top;
        if (is_new)
            tops[count++] = (int64_t)top;
    }
    tops[count++] = 2;
    return count;
}

static void make_up(Draft *draft, size_t param) {
    TvArena *arena = draft->disguiser->survey.arena;
    TvArgument *array = &draft->launch.arguments[param];
    int64_t tops[MAX_TOPS];
    size_t top_count = find_tops(draft, tops);
    clear(array);
    TvArgument best = *array;
    bool is_wanted =
        draft->disguiser->survey.roles[param].gives_indices && tv_element_count(array) <= MAX_WRITTEN_OUT;
    int64_t least = penalty_of(draft, param, INT32_MAX) + (is_wanted ? BREAKS_GUESS / 2 : 0);
    for (FillPattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        bool has_top = pattern >= CYCLING && pattern <= ALL_TOP && pattern != EACH_ROW_FALLING;
        for (size_t i = 0; least > 0 && i < (has_top ? top_count : 1); i++) {
            if (!fill(arena, &draft->problem->params.items[param], array, pattern, tops[i]))
                continue;
            int64_t penalty = penalty_of(draft, param, least);
            best = penalty < least ? *array : best;
            least = (int64_t)tv_min(least, penalty);
        }
    }
    *array = best;
}

TvLaunch tv_without_contents(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    TvLaunch bare = *launch;
    bare.arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    for (size_t param = 0; param < problem->params.count; param++)
        clear(&bare.arguments[param]);
    return bare;
}

/* No contents are made up for those, and to try the guesses on them is slow. */
static const TvProblem *without_long_arrays(TvArena *arena, const TvProblem *problem) {
    TvProblem *rest = tv_duplicate(arena, problem, 1, sizeof *problem);
    rest->launches.items =
        tv_duplicate(arena, problem->launches.items, problem->launches.count, sizeof(TvLaunch));
    TV_EACH (launch, rest->launches) {
        launch->arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
        for (size_t param = 0; param < problem->params.count; param++)
            if (tv_element_count(&launch->arguments[param]) > MAX_TRIED)
                clear(&launch->arguments[param]);
    }
    return rest;
}

TvDisguiser *tv_new_disguiser(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvDisguiser *disguiser = TV_NEW(arena, TvDisguiser);
    disguiser->survey = tv_survey(arena, without_long_arrays(arena, problem), options);
    disguiser->guesser.survey = &disguiser->survey;
    tv_guesses_up_to(&disguiser->guesser, TV_TIER_RARE_CONTENTS);
    return disguiser;
}

TvLaunch tv_disguise(const TvDisguiser *disguiser, const TvLaunch *launch) {
    const TvSurvey *survey = &disguiser->survey;
    const TvProblem *problem = survey->problem;
    Draft draft = {disguiser, problem, tv_without_contents(survey->arena, problem, launch),
                   TV_NEW_ARRAY(survey->arena, bool, problem->requires.count)};
    TvError ignored;
    const TvStorage *real = tv_lay_out(survey->arena, problem, launch, &ignored);
    for (size_t i = 0; real && i < problem->requires.count; i++)
        draft.meets_clause[i] = meets(survey->arena, real, problem->requires.items[i].expr);
    for (size_t param = 0; param < problem->params.count; param++)
        if (!tv_scalar_is_integer(problem->params.items[param].scalar) &&
            launch->arguments[param].cells.count == 1)
            draft.launch.arguments[param].cells =
                launch->arguments[param].cells; /* says only if all are zero */
    for (int round = 0; real && round < ROUNDS; round++)
        for (size_t param = 0; param < problem->params.count; param++)
            if (launch->arguments[param].values.count > 0 &&
                (round == 0 || launch->arguments[param].values.count <= MAX_WRITTEN_OUT) &&
                !problem->params.items[param].holds_addresses)
                make_up(&draft, param);
    for (size_t param = 0; param < problem->params.count; param++)
        draft.launch.is_made_up |=
            draft.launch.arguments[param].values.count + draft.launch.arguments[param].cells.count > 0;
    return draft.launch;
}

bool tv_is_steered_by_contents(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvSurvey survey = tv_survey(arena, problem, options);
    for (size_t param = 0; param < problem->params.count; param++)
        if (survey.roles[param].is_callers || problem->params.items[param].kind == TV_PARAM_LIST)
            return true;
    return false;
}

static bool lists_more_than(const TvProblem *problem, size_t param, size_t most) {
    TV_EACH (launch, problem->launches)
        if (launch->arguments[param].values.count + launch->arguments[param].known.count > most)
            return true;
    return false;
}

const char *tv_facts_of_contents(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    bool has_contents = false;
    for (size_t param = 0; param < problem->params.count; param++)
        has_contents |= lists_more_than(problem, param, 0);
    if (!has_contents)
        return "";
    TvSurvey survey = tv_survey(arena, problem, options);
    TvGuesses guesses = tv_guesses_up_to(&(TvGuesser){.survey = &survey}, TV_TIER_RARE_CONTENTS);
    TvText text = {.arena = arena};
    TV_EACH (guess, guesses)
        tv_appendf(&text, "%s\n", guess->text);
    return tv_text_string(&text);
}

bool tv_has_long_indices(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvSurvey survey = tv_survey(arena, problem, options);
    for (size_t param = 0; param < problem->params.count; param++)
        if (survey.roles[param].is_callers && lists_more_than(problem, param, MAX_WRITTEN_OUT))
            return true;
    return false;
}
