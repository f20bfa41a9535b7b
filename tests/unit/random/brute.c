#include "tests/unit/random/brute.h"

#include "model/argument.h"
#include "runner/replay.h"

enum { DRAWS = 300 };

static const struct {
    size_t samples;
    unsigned schedules;
    uint64_t work;
} EFFORTS[] = {[TV_AIMS_AT_ADDRESSES] = {24, 4, 40000},
               [TV_AIMS_AT_SCHEDULES] = {12, 48, 120000},
               [TV_AIMS_AT_BOUNDS] = {24, 4, 40000}};

/* Only a stride that the caller passes for the purpose is the caller's duty. The launch check must not excuse
 * another, whatever the product's defaults say. */
static const TvProblem *with_strides_in_doubt(TvArena *arena, const TvRandomKernel *kernel,
                                              const TvProblem *problem) {
    if (!tv_has_feature(kernel->features, TV_WITH_WRONG_STRIDE))
        return problem;
    TvProblem *copy = tv_duplicate(arena, problem, 1, sizeof *problem);
    copy->view_arrays.items =
        tv_duplicate(arena, problem->view_arrays.items, problem->view_arrays.count, sizeof(TvViewArray));
    TV_EACH (view, copy->view_arrays)
        view->may_overlap_self = true;
    return copy;
}

/* A bare pointer is taken to hold its views, and here holds no more. */
static void fit_pointer_to_views(const TvProblem *problem, TvLaunch *launch) {
    int64_t *elements = &launch->arguments[TV_RANDOM_P].shape[0];
    TV_EACH (view, problem->view_arrays) {
        TvArgument geometry = tv_view_geometry(problem, launch, view);
        *elements =
            (int64_t)tv_max(view == problem->view_arrays.items ? 1 : *elements, tv_element_span(&geometry));
    }
}

/* A sample gives all that the contract speaks of, so it is held to the check of a user's own launches. That
 * check leaves the default grid out. */
bool tv_sample_is_allowed(const TvBrute *brute, TvSample *sample, int64_t margin) {
    sample->launch.arguments[TV_RANDOM_T].scalar.integer = margin;
    fit_pointer_to_views(brute->problem, &sample->launch);
    return tv_launch_is_allowed(brute->problem, &sample->launch, brute->problem->has_grid, &(TvError){0});
}

TvBrute tv_draw_samples(TvDice *dice, const TvRandomKernel *kernel, const TvProblem *problem, int64_t margin,
                        bool strays) {
    TvBrute brute = {kernel, with_strides_in_doubt(dice->arena, kernel, problem), .dice = dice};
    for (int draw = 0; draw < DRAWS && brute.samples.count < EFFORTS[kernel->aim].samples; draw++) {
        TvSample sample = tv_random_launch(dice, kernel, problem, strays);
        if (tv_sample_is_allowed(&brute, &sample, margin))
            TV_PUSH(dice->arena, brute.samples, sample);
    }
    return brute;
}

static bool does_harm(const TvBrute *brute, TvSample *sample, int64_t margin, unsigned harms) {
    if (!tv_sample_is_allowed(brute, sample, margin))
        return false;
    TvArena *arena = tv_arena_new();
    TvReplayResult result = tv_replay(
        arena, brute->problem,
        &(TvReplayRequest){&sample->launch, sample->blocks, EFFORTS[brute->kernel->aim].work,
                           EFFORTS[brute->kernel->aim].schedules, .stop_at_race = harms & TV_HARM_RACE,
                           .checks = harms & TV_HARM_VIOLATION ? TV_CHECK_BOUNDS : 0, .omit_values = true});
    unsigned found = (result.races.count && !result.broke_promise ? TV_HARM_RACE : 0) |
                     (result.violations.count ? TV_HARM_VIOLATION : 0);
    tv_arena_free(arena);
    return found & harms;
}

int64_t tv_last_harmful_margin(const TvBrute *brute, unsigned harms) {
    TvBounds bounds = brute->kernel->margin;
    int64_t harmful = bounds.low - 1;
    TV_EACH (sample, brute->samples) {
        if (bounds.low == bounds.high || harmful == bounds.high ||
            !does_harm(brute, sample, harmful + 1, harms))
            continue;
        harmful++;
        for (int64_t safe = bounds.high + 1; safe - harmful > 1;) {
            int64_t middle = harmful + (safe - harmful) / 2;
            *(does_harm(brute, sample, middle, harms) ? &harmful : &safe) = middle;
        }
    }
    return harmful;
}

const TvSample *tv_harmful_sample(const TvBrute *brute, TvBounds margin, unsigned harms) {
    TV_EACH (sample, brute->samples) {
        int64_t other = margin.low + tv_roll(brute->dice, 8);
        if (does_harm(brute, sample, margin.low, harms) ||
            (other > margin.low && other <= margin.high && does_harm(brute, sample, other, harms)))
            return sample;
    }
    return NULL;
}

static TvReplayResult replay_witness(TvArena *arena, const TvProblem *problem, TvReplayRequest request) {
    request.omit_values = true;
    return tv_launch_is_allowed(problem, request.launch, false, &(TvError){0})
               ? tv_replay(arena, problem, &request)
               : (TvReplayResult){0};
}

bool tv_plainly_violates(const TvProblem *problem, const TvLaunch *launch) {
    TvArena *arena = tv_arena_new();
    TvReplayRequest request = {launch, .max_work = EFFORTS[TV_AIMS_AT_BOUNDS].work,
                               .checks = TV_CHECK_BOUNDS};
    bool violates = replay_witness(arena, problem, request).violations.count > 0;
    tv_arena_free(arena);
    return violates;
}

bool tv_race_replays(const TvProblem *problem, const TvRace *race) {
    TvArena *arena = tv_arena_new();
    TvReplayResult result = replay_witness(
        arena, problem, (TvReplayRequest){&race->launch, race->blocks, .schedule = race->schedule});
    bool is_shown = false;
    TV_EACH (shown, result.races)
        is_shown |= shown->kind == race->kind && shown->first.site.op == race->first.site.op &&
                    shown->second.site.op == race->second.site.op;
    tv_arena_free(arena);
    return is_shown;
}

bool tv_violation_replays(const TvProblem *problem, const TvViolation *violation) {
    TvArena *arena = tv_arena_new();
    TvReplayResult result =
        replay_witness(arena, problem,
                       (TvReplayRequest){&violation->launch, violation->blocks,
                                         .schedule = violation->schedule, .checks = TV_ALL_CHECKS});
    bool is_shown = false;
    TV_EACH (shown, result.violations)
        is_shown |= shown->kind == violation->kind && shown->access.site.op == violation->access.site.op;
    tv_arena_free(arena);
    return is_shown;
}
