#include "cli/host/lapses.h"

#include "encoder/likely.h"
#include "model/host.h"

static void doubt(TvVerdict *verdict, const char *reason, const char *advice) {
    if (!verdict->reason) {
        verdict->reason = reason;
        verdict->advice = advice;
    }
    verdict->has_other_doubt = true;
    verdict->rest_is_proved = verdict->is_complete = false;
    verdict->outcome = verdict->outcome == TV_RACE_FREE ? TV_UNKNOWN : verdict->outcome;
}

/* With those arrays as outputs, which `is_unrehearsed` then marks by parameter; NULL if there are none. */
static const TvProblem *with_unrehearsed(TvArena *arena, const TvProblem *problem, bool *is_unrehearsed) {
    TvProblem *strict = tv_duplicate(arena, problem, 1, sizeof *problem);
    TvHost *host = tv_duplicate(arena, problem->host, 1, sizeof *host);
    strict->host = host;
    strict->params.items = tv_duplicate(arena, problem->params.items, problem->params.count, sizeof(TvParam));
    host->cases.items = tv_duplicate(arena, host->cases.items, host->cases.count, sizeof(TvHostCase));
    bool has_any = false;
    TV_EACH (each, host->cases) {
        each->outputs.capacity = each->outputs.count; /* so that pushing copies them */
        TV_EACH (param, each->unrehearsed) {
            TV_PUSH(arena, each->outputs, *param);
            strict->params.items[*param].is_output |= host->cases.count == 1;
            has_any = is_unrehearsed[*param] = true;
        }
    }
    return has_any ? strict : NULL;
}

static void doubt_unfilled(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                           TvVerdict *verdict) {
    bool *is_unrehearsed = TV_NEW_ARRAY(arena, bool, problem->params.count);
    const TvProblem *strict = with_unrehearsed(arena, problem, is_unrehearsed);
    if (!strict)
        return;
    const TvVerifyOptions plain = {.replay = options->replay,
                                   .checks = options->checks,
                                   .is_exhaustive = options->is_exhaustive,
                                   .budget_halvings = options->budget_halvings};
    const TvVerdict found = tv_verify_likely_launches(arena, strict, &plain);
    const char *why = tv_passes(verdict) && !tv_passes(&found)
                          ? found.reason ? found.reason : "the launch may leave a part unwritten"
                          : NULL;
    TV_EACH (each, found.violations) {
        size_t param = 0;
        if (!each->accepted && (each->kind == TV_UNWRITTEN || each->kind == TV_UNDEFINED_VALUE) &&
            each->access.array && tv_find_param(problem, each->access.array, &param) && is_unrehearsed[param])
            why = tv_format(arena, "this launch does not write all of `%s` first", each->access.array);
    }
    if (why)
        doubt(verdict,
              tv_format(arena, "no rehearsal could tell whether the call reads memory that nothing wrote: %s",
                        why),
              "write all of it, or allocate it with `zeros`; `uncovered` says what stopped the rehearsal");
}

void tv_doubt_lapses(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                     TvVerdict *verdict) {
    if (!problem->host)
        return;
    if (options->checks & TV_CHECK_VALUES && (tv_passes(verdict) || options->is_exhaustive))
        doubt_unfilled(arena, problem, options, verdict);
    TV_EACH (each, problem->host->doubts)
        if (!(each->checks & ~options->checks))
            doubt(verdict, each->text, each->advice);
}
