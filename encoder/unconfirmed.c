#include "encoder/unconfirmed.h"

#include <string.h>

#include "base/text.h"

static const char *clauses_text(TvArena *arena, const TvProblem *problem) {
    TvText text = {.arena = arena};
    TV_EACH (clause, problem->requires)
        if (clause->source == TV_FROM_UNCONFIRMED)
            tv_appendf(&text, "%s`%s`", text.length ? " and " : "", clause->text);
    return tv_text_string(&text);
}

bool tv_find_harm(TvArena *arena, const TvVerdict *verdict, TvWarning *harm) {
    TV_EACH (race, verdict->races)
        if (!race->accepted) {
            const char *first = tv_site_text(arena, &race->first.site),
                       *second = tv_site_text(arena, &race->second.site);
            const char *text =
                !strcmp(first, second)
                    ? tv_format(arena, "the access at %s races with itself on %s", first, race->first.array)
                    : tv_format(arena, "the accesses at %s and %s race on %s", first, second,
                                race->first.array);
            *harm = (TvWarning){text, true, true, race->first.site, race->launch};
            return true;
        }
    TV_EACH (violation, verdict->violations)
        if (!violation->accepted) {
            bool has_site = violation->access.site.name != NULL;
            const char *text = has_site
                                   ? tv_format(arena, "at %s, %s",
                                               tv_site_text(arena, &violation->access.site), violation->text)
                                   : violation->text;
            *harm = (TvWarning){text, has_site, true, violation->access.site, violation->launch};
            return true;
        }
    return false;
}

static const char *harm_without(TvArena *arena, const TvVerdict *without, TvVerdict *verdict) {
    TvWarning harm;
    if (!tv_find_harm(arena, without, &harm))
        return without->reason ? without->reason : "not every access is proved to stay in bounds";
    const char *text = harm.text;
    harm.text = "this is where it goes wrong without the unconfirmed clauses";
    TV_PUSH(arena, verdict->warnings, harm);
    return text;
}

TvVerdict tv_judge_with_unconfirmed(TvCase judged, TvVerdict (*judge)(TvCase judged)) {
    TvArena *arena = judged.arena;
    TvCase bare = judged;
    bare.problem = tv_enter_split(&judged, tv_drop_unconfirmed(arena, judged.problem))->parts.items[0];
    if (bare.problem->requires.count == judged.problem->requires.count)
        return judge(judged);
    TvVerdict without = judge(bare);
    if (tv_passes(&without) && !without.bounds_assumed)
        return without;
    TvVerdict verdict = judge(judged);
    /* An explored specialisation takes over guesses that its own sizes may rule out. */
    if (verdict.outcome == TV_ERROR && without.outcome != TV_ERROR && !judged.problem->launches.count) {
        verdict.outcome = TV_UNKNOWN;
        verdict.advice = "move the unconfirmed clauses that are true into `requires`, and delete the others";
    }
    if (tv_passes(&without) && (verdict.bounds_assumed || !tv_passes(&verdict)))
        return tv_passes(&verdict) || verdict.outcome == TV_UNKNOWN ? without : verdict;
    if (verdict.reason || (!tv_passes(&verdict) && !judged.options->is_exhaustive))
        return verdict;
    verdict.outcome = verdict.outcome == TV_RACE_FREE ? TV_UNKNOWN : verdict.outcome;
    verdict.rest_is_proved = false;
    verdict.reason = tv_format(arena, "safe only if %s, which nothing guarantees; otherwise %s",
                               clauses_text(arena, judged.problem), harm_without(arena, &without, &verdict));
    verdict.advice = tv_format(
        arena,
        "mend the kernel; or if every caller keeps to that, confirm it with `tileverify infer --write %s`",
        judged.problem->module->path);
    return verdict;
}
