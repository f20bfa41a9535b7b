/* A clause about one specialisation, for another. `ids[i] < len(table) // 128` says that the ids are rows of
 * the table, and where the rows are compiled as 129 wide it must say so. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "encoder/infer/guess.h"

typedef TV_LIST(const char *) Conditions;

/* With `#` for each number that multiplies or divides; or, since a factor of 1 is not written, with nothing.
 */
static const char *form_of(TvArena *arena, const char *clause, bool drops_scales) {
    static const char *const signs[] = {" // ", " * ", " // ("};
    TvText form = {.arena = arena};
    while (*clause) {
        size_t length = 0;
        for (size_t i = 0; i < TV_COUNT_OF(signs); i++)
            if (strncmp(clause, signs[i], strlen(signs[i])) == 0 &&
                isdigit((unsigned char)clause[strlen(signs[i])]))
                length = strlen(signs[i]);
        if (length == 0) {
            tv_append_bytes(&form, clause++, 1);
            continue;
        }
        if (!drops_scales)
            tv_appendf(&form, "%.*s#", (int)length, clause);
        clause += length + strspn(clause + length, "0123456789");
    }
    return tv_text_string(&form);
}

/* Then a limit that counts tiles is not one on the elements, though the two differ by just a factor. */
static bool divides_contents(const TvSurvey *survey) {
    int64_t side = 0;
    TV_EACH (clue, survey->clues.all)
        if (clue->kind == TV_CLUE_DIVISOR && tv_is_literal(clue->text, &side) && side > 1)
            for (size_t param = 0; param < survey->problem->params.count; param++)
                if (clue->sources & tv_contents_source(param))
                    return true;
    return false;
}

static const char *adapt(const TvSurvey *survey, const char *clause, Conditions own) {
    TvArena *arena = survey->arena;
    bool may_lose_scale = !strstr(clause, " * ") || !divides_contents(survey);
    for (int drops_scales = 0; drops_scales <= may_lose_scale; drops_scales++) {
        const char *form = form_of(arena, clause, drops_scales), *found = NULL;
        bool is_ambiguous = false;
        TV_EACH (text, own) {
            if (strcmp(form_of(arena, *text, drops_scales), form) != 0)
                continue;
            is_ambiguous |= found && strcmp(found, *text) != 0;
            found = *text;
        }
        if (found)
            return is_ambiguous ? clause : found;
    }
    return clause;
}

/* `ids[i] < 8` follows the number of classes that the ids are compared with. No other plain bound moves. */
static const char *adapt_classes(const TvSurvey *survey, const char *clause, Conditions own) {
    const char *sign = strstr(clause, "] < ");
    size_t digits = sign ? strspn(sign + strlen("] < "), "0123456789") : 0;
    TV_EACH (clue, survey->clues.all) {
        if (clue->kind != TV_CLUE_CLASSES || digits == 0)
            continue;
        const char *moved = tv_format(survey->arena, "%.*s] < %s%s", (int)(sign - clause), clause, clue->text,
                                      sign + strlen("] < ") + digits);
        TV_EACH (text, own)
            if (strcmp(*text, moved) == 0)
                return moved;
    }
    return clause;
}

/* `all(starts[i] % 128 == 0 ...)` follows the tile by which the kernel divides those offsets. */
static const char *adapt_alignment(const TvSurvey *survey, const char *clause) {
    const char *sign = strstr(clause, "] % ");
    const size_t digits = sign ? strspn(sign + strlen("] % "), "0123456789") : 0;
    int64_t side = 0;
    for (size_t param = 0; digits && param < survey->problem->params.count; param++) {
        const char *start = tv_format(survey->arena, "all(%s[", survey->problem->params.items[param].name);
        TV_EACH (clue, survey->clues.all)
            if (clue->kind == TV_CLUE_UNIT && clue->sources == tv_contents_source(param) &&
                strncmp(clause, start, strlen(start)) == 0 && tv_is_literal(clue->text, &side) && side > 1)
                return tv_format(survey->arena, "%.*s] %% %s%s", (int)(sign - clause), clause, clue->text,
                                 sign + strlen("] % ") + digits);
    }
    return clause;
}

TvAmendments tv_adapt_clauses(TvArena *arena, const TvProblem *problem, const TvInferOptions *options,
                              TvAmendments clauses) {
    if (clauses.count == 0)
        return clauses;
    TvProblem unlaunched = *problem;
    unlaunched.launches.count = 0;
    TvSurvey survey = tv_survey(arena, &unlaunched, options);
    TvGuesser guesser = {.survey = &survey};
    tv_guesses_up_to(&guesser, TV_TIER_CONTENTS);
    Conditions own = {0};
    TV_EACH (guess, guesser.guesses) {
        TV_PUSH(arena, own, guess->text);
        TV_EACH (text, guess->weaker)
            TV_PUSH(arena, own, *text);
    }
    TvAmendments adapted = {0};
    TV_EACH (clause, clauses) {
        TV_PUSH(arena, adapted, *clause);
        const char *text = adapt_classes(&survey, adapt(&survey, clause->text, own), own);
        /* A user who confirmed one alignment has not promised another. */
        const bool is_confirmed = strcmp(clause->key, "requires") == 0;
        adapted.items[adapted.count - 1].text = is_confirmed ? text : adapt_alignment(&survey, text);
    }
    return adapted;
}
