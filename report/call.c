#include "report/call.h"

#include <string.h>

#include "base/text.h"
#include "model/host.h"
#include "model/shorthand.h"

enum { MAX_LISTED_ELEMENTS = 256 };

static bool append_elements(TvText *text, const TvStorage *storage, size_t param) {
    const TvPlacement *array = &storage->params[param];
    int64_t count = tv_element_count(array->argument);
    if (count > MAX_LISTED_ELEMENTS || !tv_scalar_is_integer(array->scalar))
        return false;
    tv_append(text, "[");
    for (int64_t position = 0; position < count; position++) {
        TvEvaluation element =
            tv_read_element(&(TvContents){.arena = text->arena, .storage = storage}, array, position);
        if (element.status != TV_EVALUATED)
            return false;
        tv_appendf(text, "%s%s", position ? ", " : "", tv_int_text(text->arena, element.value));
    }
    tv_append(text, "]");
    return true;
}

/* NULL where a part has no value. */
static const char *fill_in(TvArena *arena, const TvStorage *storage, TvTemplate template) {
    TvText text = {.arena = arena};
    TV_EACH (part, template) {
        tv_append(&text, part->text);
        if (part->lists_elements && !append_elements(&text, storage, part->param))
            return NULL;
        if (!part->number)
            continue;
        TvEvaluation number = tv_evaluate(arena, storage, part->number, false);
        if (number.status != TV_EVALUATED)
            return NULL;
        tv_append(&text, tv_int_text(arena, number.value));
    }
    return text.length > 0 ? tv_text_string(&text) : NULL;
}

static bool makes(TvArena *arena, const TvHostCall *call, const TvStorage *storage) {
    for (size_t i = 0; i < storage->problem->params.count; i++)
        if (storage->launch->arguments[i].is_alias && !call->is_aliased)
            return false;
    TV_EACH (condition, call->conditions) {
        TvEvaluation result = tv_evaluate(arena, storage, *condition, false);
        if (result.status != TV_EVALUATED || result.value == 0)
            return false;
    }
    return true;
}

static const char *broken_checks(TvArena *arena, const TvHostCall *call, const TvStorage *storage,
                                 const char *culprit) {
    TvText text = {.arena = arena};
    TV_EACH (check, call->unchecked) {
        TvEvaluation result = tv_evaluate(arena, storage, check->condition, false);
        const bool bears = strcmp(check->array, "*") == 0 ? !culprit || *culprit
                                                          : culprit && strcmp(check->array, culprit) == 0;
        if (bears && result.status == TV_EVALUATED && result.value == 0)
            tv_appendf(&text, "%s`%s`", text.length ? " and " : "", check->text);
    }
    return text.length > 0 ? tv_text_string(&text) : NULL;
}

bool tv_find_call(TvArena *arena, const TvProblem *problem, const TvLaunch *launch, const char *culprit,
                  TvCall *call) {
    TvError ignored;
    const TvStorage *storage = problem->host ? tv_lay_out(arena, problem, launch, &ignored) : NULL;
    if (!storage)
        return false;
    TV_EACH (known, problem->host->calls) {
        if (!makes(arena, known, storage))
            continue;
        *call = (TvCall){fill_in(arena, storage, known->summary), fill_in(arena, storage, known->test),
                         broken_checks(arena, known, storage, culprit)};
        if (call->summary)
            return true;
    }
    return false;
}
