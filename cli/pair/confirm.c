#include "cli/pair/confirm.h"

#include "cli/decide.h"
#include "model/grid_limit.h"

static json_t *inconclusive(const char *text) {
    return json_pack("{s:s, s:i, s:o}", "result", tv_trial_word(TV_TRIAL_INCONCLUSIVE), "status",
                     tv_trial_status(TV_TRIAL_INCONCLUSIVE), "text", tv_json_new_text(text));
}

static void widen(TvTolerance *whole, const TvTolerance *own) {
    whole->has_relative |= own->has_relative;
    whole->has_absolute |= own->has_absolute;
    whole->relative = whole->relative > own->relative ? whole->relative : own->relative;
    whole->absolute = whole->absolute > own->absolute ? whole->absolute : own->absolute;
}

json_t *tv_confirm_pair(const TvArguments *arguments, const TvLoadedPair *open, TvConfirmation confirmation) {
    TvLaunchPair unheld = open->pair;
    TvComposition whole;
    TvError error;
    unheld.is_dependent = false;
    if (!tv_compose(open->arena, &unheld, TV_TO_REPLAY, &whole, &error))
        return inconclusive(error.message);
    for (size_t side = 0; side < TV_SIDES; side++)
        widen(&whole.problem->tolerance, &unheld.kernels[side]->tolerance);
    TV_EACH (launch, confirmation.launches) {
        TvInt blocks = 0;
        for (size_t side = 0; side < TV_SIDES; side++) {
            const TvLaunch own = tv_own_launch(&open->replayer, launch, side);
            const TvViolation *refusal = tv_launch_limit_violation(open->arena, unheld.kernels[side], &own);
            if (refusal)
                return inconclusive(refusal->text);
            blocks += (TvInt)own.grid[0] * own.grid[1] * own.grid[2];
        }
        if (blocks > TV_MAX_GRID_SIZE)
            return inconclusive("the two launches have too many blocks to interpret");
        launch->grid[0] = (int64_t)blocks;
    }
    confirmation.problem = whole.problem;
    confirmation.pair = &open->pair;
    return tv_confirm(open->arena, arguments, &confirmation);
}

json_t *tv_confirm_proved_pair(TvArena *arena, const TvJob *job, const char *label) {
    TvError error;
    const TvLoadedPair *open = tv_open_whole_pair(arena, job->dump, &error);
    if (!open)
        return inconclusive(error.message);
    if (!open->joined.count)
        return open->pair.is_explored
                   ? NULL
                   : inconclusive("a pair is run at its `launches`, and this one has none");
    TvConfirmation confirmation = {.launches = {open->joined.items, open->joined.count, 0}, .label = label};
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvProblem *kernel = open->pair.kernels[side];
        const TvVerdict alone = tv_decide(arena, kernel, tv_verify_options(job->arguments));
        if (!tv_passes(&alone))
            return inconclusive(tv_format(arena, "not run, as %s does not pass alone", kernel->module->path));
        if (alone.races.count)
            confirmation.stance = TV_RACES_ACCEPTED;
    }
    return tv_confirm_pair(job->arguments, open, confirmation);
}
