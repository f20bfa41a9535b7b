/* The comment beside a clause. */
#include <string.h>

#include "encoder/infer/search.h"

static const char *describe_race(TvArena *arena, const TvRace *race) {
    static const char *const kinds[] = {"two blocks", "two accesses of one block", "two lanes of one store"};
    const char *first = tv_site_text(arena, &race->first.site);
    const char *second = tv_site_text(arena, &race->second.site);
    return tv_format(arena, "else %s race on `%s` at %s", kinds[race->kind], race->first.array,
                     strcmp(first, second) == 0 ? first : tv_format(arena, "%s and %s", first, second));
}

/* A violation's own text has the numbers of its counterexample, which would change with every release. */
static const char *describe_violation(TvArena *arena, const TvViolation *violation) {
    const TvEvent *access = &violation->access;
    const char *site = tv_site_text(arena, &access->site),
               *array = access->array ? access->array : "its array";
    switch (violation->kind) {
    case TV_OUT_OF_BOUNDS: return tv_format(arena, "else an access leaves `%s` at %s", array, site);
    case TV_BROKEN_ASSUMPTION: return tv_format(arena, "else the behaviour is undefined at %s", site);
    case TV_UNDEFINED_VALUE: return tv_format(arena, "else an undefined value is used at %s", site);
    case TV_UNWRITTEN: return tv_format(arena, "else part of `%s` is never written", array);
    default: return "else the driver refuses the grid";
    }
}

/* A reason names the two accesses, and after a colon says what stopped the prover. */
static const char *describe_doubt(TvArena *arena, const char *reason) {
    const char *end = reason ? strstr(reason, ": ") : NULL;
    return end ? tv_format(arena, "else %.*s", (int)(end - reason), reason) : "the proof needs it";
}

/* A contract is shared between machines, so its comments name files without their folders. */
static const char *without_folders(const TvContractSearch *search, const char *text) {
    char *plain = tv_format(search->arena, "%s", text);
    TV_EACH (op, search->survey.problem->entry->ops) {
        const char *path = tv_site(search->survey.problem, *op).file;
        const char *slash = path ? strrchr(path, '/') : NULL;
        for (char *found = slash ? strstr(plain, path) : NULL; found; found = strstr(found, path)) {
            const char *rest = found + (slash + 1 - path);
            memmove(found, rest, strlen(rest) + 1);
        }
    }
    return plain;
}

/* Of a counterexample that only this guess rules out, a race if there is one; or NULL. */
static const char *describe_known_fault(const TvContractSearch *search, size_t at) {
    TvGuesses all = search->kept, others = tv_kept_without(search, at, at + 1);
    const TvFault *best = NULL;
    TV_EACH (fault, search->counterexamples)
        if ((!best || (fault->race && !best->race)) && tv_meets_guesses(search, fault, others) &&
            !tv_meets_guesses(search, fault, all))
            best = fault;
    if (!best)
        return NULL;
    return best->race ? describe_race(search->arena, best->race)
                      : describe_violation(search->arena, best->violation);
}

const char *tv_explain_guess(TvContractSearch *search, size_t at) {
    const char *why = describe_known_fault(search, at);
    TvGuesses others = tv_kept_without(search, at, at + 1);
    bool is_of_contents = search->kept.items[at].arrays &&
                          search->kept.items[at].tier <= TV_TIER_RARE_CONTENTS &&
                          search->survey.launches.count > 0;
    if (!why && is_of_contents) {
        tv_search_recorded_sizes(search, others);
        why = describe_known_fault(search, at);
    }
    /* A search over all sizes is slow where a race is neither ruled out nor easily shown. */
    if (!why && is_of_contents && search->survey.problem->accepted.count == 0) {
        TvVerdict proof = tv_verify_under(
            search, search->arena, others,
            (TvVerifyOptions){.proof_only = true, .budget_halvings = TV_INFER_USUAL_HALVINGS});
        why = tv_passes(&proof) ? NULL : describe_doubt(search->arena, proof.reason);
    }
    if (!why) {
        TvVerdict verdict = tv_judge_guesses(search, others, TV_INFER_COMMENT_HALVINGS);
        if (tv_passes(&verdict) &&
            !(verdict.bounds_assumed && (search->survey.options->checks & TV_CHECK_BOUNDS)))
            return NULL;
        why = describe_known_fault(search, at);
        if (!why)
            why = tv_passes(&verdict) ? "else the bounds are not proved"
                                      : describe_doubt(search->arena, verdict.reason);
    }
    why = without_folders(search, why);
    if (search->survey.launches.count == 0)
        return tv_format(search->arena, "to confirm: %s", why);
    return search->kept.items[at].tier == TV_TIER_EXACT
               ? tv_format(search->arena, "exact recorded values, as a last resort: %s", why)
               : why;
}
