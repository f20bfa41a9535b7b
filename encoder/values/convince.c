#include "encoder/values/convince.h"

#include <string.h>

#include "encoder/search/budgets.h"
#include "encoder/values/data.h"
#include "encoder/witness/sample.h"

/* In rising order of weight. */
enum {
    HAS_DATA = 1,
    SHOWS_DAMAGE = 2,
    IS_CLEAN = 4,
    IS_RECORDED = 8,
    BEST_INVENTED = IS_CLEAN | SHOWS_DAMAGE
};

static bool is_same_access(const TvEvent *a, const TvEvent *b) {
    return a->site.op == b->site.op && !strcmp(a->array, b->array);
}

static const TvRace *find_same(TvRaces races, const TvRace *race) {
    TV_EACH (other, races)
        if (other->kind == race->kind && other->data_dependent == race->data_dependent &&
            ((is_same_access(&other->first, &race->first) && is_same_access(&other->second, &race->second)) ||
             (is_same_access(&other->first, &race->second) && is_same_access(&other->second, &race->first))))
            return other;
    return NULL;
}

static bool shows_damage(const TvRace *race) {
    const char *first = race->first.value, *second = race->second.value;
    if (race->kind == TV_BETWEEN_BLOCKS)
        return race->damage != NULL;
    return first && second ? strcmp(first, second) != 0 : race->launch.seed != 0;
}

typedef struct {
    const TvFalsifier *falsifier;
    TvMap *replays;
    TvRace best;
    int merit;
} BestRace;

/* One launch often shows several races. */
static const TvReplayResult *replay(const BestRace *choice, TvReplayRequest request) {
    const TvEncoding *encoding = choice->falsifier->encoding;
    const TvLaunch *launch = request.launch;
    TvCoordinates key = {0};
    const int64_t fixed[] = {(int64_t)(uintptr_t)launch->arguments,
                             (int64_t)launch->seed,
                             (int64_t)request.max_work,
                             request.omit_values,
                             launch->grid[0],
                             launch->grid[1],
                             launch->grid[2],
                             (int64_t)request.blocks.count};
    for (size_t i = 0; i < TV_COUNT_OF(fixed); i++)
        TV_PUSH(encoding->arena, key, fixed[i]);
    TV_EACH (block, request.blocks)
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
            TV_PUSH(encoding->arena, key, block->id[axis]);
    TV_EACH (step, request.schedule)
        TV_PUSH(encoding->arena, key, *step);
    void **known = tv_map_place(choice->replays, key.items, key.count * sizeof *key.items);
    if (!*known) {
        const TvReplayResult result = choice->falsifier->replay(encoding->arena, encoding->problem, &request);
        *known = tv_duplicate(encoding->arena, &result, 1, sizeof result);
    }
    return *known;
}

/* False if the race does not show at all. */
static bool consider(BestRace *choice, TvReplayRequest request, bool is_recorded) {
    request.max_work = TV_CONVINCE_WITNESS_WORK;
    request.omit_causes = true;
    request.checks = choice->falsifier->checks & (TV_CHECK_BOUNDS | TV_CHECK_VALUES);
    const TvReplayResult result = *replay(choice, request);
    const TvRace *same = find_same(result.races, &choice->best);
    if (!same)
        return false;
    const int merit = (is_recorded ? IS_RECORDED : 0) | (result.violations.count ? 0 : IS_CLEAN) |
                      (shows_damage(same) ? SHOWS_DAMAGE : 0) | (same->launch.seed ? HAS_DATA : 0);
    if (merit <= choice->merit)
        return true;
    TvRace better = *same;
    better.is_recorded = is_recorded;
    better.fix = choice->best.fix;
    better.accepted = choice->best.accepted;
    better.accepted_reason = choice->best.accepted_reason;
    choice->best = better;
    choice->merit = merit;
    return true;
}

/* The whole grid only finds the two blocks. Unless they need others, they alone are then run for their
 * values. */
static void consider_whole_grid(BestRace *choice, const TvLaunch *launch, bool is_recorded, uint64_t work) {
    const TvReplayRequest whole = {launch, .max_work = work, .omit_values = true};
    const TvRace *same = find_same(replay(choice, whole)->races, &choice->best);
    if (!same)
        return;
    TvBlock blocks[] = {same->first.block, same->second.block};
    if (!consider(choice,
                  (TvReplayRequest){launch, .blocks = {blocks, same->kind == TV_BETWEEN_BLOCKS ? 2 : 1, 0}},
                  is_recorded))
        consider(choice, (TvReplayRequest){.launch = launch}, is_recorded);
}

/* The smallest launch may be too small for two values to differ, as for the index of a maximum among one. */
static bool consider_sample(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    BestRace *choice = state;
    const TvEncoding *encoding = choice->falsifier->encoding;
    const TvLaunch *telling =
        tv_with_telling_data(encoding->arena, encoding->problem, launch, TV_DEFAULT_SEED);
    if (telling && (choice->merit & BEST_INVENTED) != BEST_INVENTED)
        consider_whole_grid(choice, telling, false, TV_CONVINCE_SAMPLE_WORK);
    return false;
}

static void consider_records(BestRace *choice, bool whole_ones) {
    const TvEncoding *encoding = choice->falsifier->encoding;
    const TvLaunch *only = encoding->options.only_launch;
    size_t tried = 0;
    TV_EACH (launch, encoding->problem->launches)
        if ((!only || launch == only) && choice->merit < (IS_RECORDED | IS_CLEAN) &&
            tried++ < TV_CONVINCE_MAX_RECORDS && tv_is_whole_record(encoding, launch) == whole_ones &&
            tv_launch_is_allowed(encoding->problem, launch, false, &(TvError){0}))
            consider_whole_grid(choice, launch, whole_ones, TV_CONVINCE_RECORD_WORK);
}

static void make_convincing(const TvFalsifier *falsifier, TvMap *replays, TvRace *race) {
    const TvEncoding *encoding = falsifier->encoding;
    const TvProblem *problem = encoding->problem;
    const TvLaunch *only = encoding->options.only_launch;
    const TvRace found = *race;
    const TvReplayRequest as_found = {&found.launch, found.blocks, .schedule = found.schedule};
    BestRace choice = {falsifier, replays, found, -1};
    if (found.is_recorded)
        consider(&choice, as_found, true);
    consider_records(&choice, true);
    if (choice.merit < IS_RECORDED) {
        consider(&choice, as_found, found.is_recorded);
        consider_records(&choice, false);
    }
    for (uint64_t seed = 1;
         seed <= TV_CONVINCE_SEEDS && choice.merit < IS_RECORDED && !shows_damage(&choice.best); seed++) {
        const TvLaunch *telling = tv_with_telling_data(encoding->arena, problem, &choice.best.launch, seed);
        if (telling)
            consider(&choice,
                     (TvReplayRequest){telling, choice.best.blocks, .schedule = choice.best.schedule}, false);
    }
    if (!only && choice.merit < BEST_INVENTED)
        tv_try_samples(falsifier->encoding, TV_CONVINCE_SAMPLES, consider_sample, &choice);
    *race = choice.best;
}

/* Each replay describes every race again, so of very many only the first are dealt with. */
void tv_make_convincing(const TvFalsifier *falsifier, TvRaces races) {
    TvMap replays = {.arena = falsifier->encoding->arena};
    for (size_t i = 0; i < races.count && i * races.count < TV_CONVINCE_MAX_DESCRIPTIONS; i++)
        make_convincing(falsifier, &replays, &races.items[i]);
}
