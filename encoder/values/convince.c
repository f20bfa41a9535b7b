#include "encoder/values/convince.h"

#include <string.h>

#include "encoder/values/data.h"

enum { RECORD_WORK = 2000000, WITNESS_WORK = 20000000, MAX_RECORDS = 4, SEEDS = 3 };

/* In rising order of weight. */
enum { SHOWS_DAMAGE = 1, IS_CLEAN = 2, IS_RECORDED = 4 };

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
    const TvHunt *hunt;
    TvRace best;
    int merit;
} Choice;

static void consider(Choice *choice, TvReplayRequest request, bool is_recorded) {
    const TvEncoding *encoding = choice->hunt->encoding;
    request.max_work = WITNESS_WORK;
    request.checks = choice->hunt->checks & (TV_CHECK_BOUNDS | TV_CHECK_VALUES);
    const TvReplayResult result = choice->hunt->replay(encoding->arena, encoding->problem, &request);
    const TvRace *same = find_same(result.races, &choice->best);
    if (!same)
        return;
    const int merit = (is_recorded ? IS_RECORDED : 0) | (result.violations.count ? 0 : IS_CLEAN) |
                      (shows_damage(same) ? SHOWS_DAMAGE : 0);
    if (merit <= choice->merit)
        return;
    TvRace better = *same;
    better.is_recorded = is_recorded;
    better.fix = choice->best.fix;
    better.accepted = choice->best.accepted;
    better.accepted_reason = choice->best.accepted_reason;
    choice->best = better;
    choice->merit = merit;
}

/* The whole grid only finds the two blocks, which are then run for their values. */
static void consider_record(Choice *choice, const TvLaunch *launch) {
    const TvEncoding *encoding = choice->hunt->encoding;
    if (!tv_launch_is_allowed(encoding->problem, launch, false, &(TvError){0}))
        return;
    const TvReplayRequest whole = {launch, .max_work = RECORD_WORK, .omit_values = true};
    const TvRace *same =
        find_same(choice->hunt->replay(encoding->arena, encoding->problem, &whole).races, &choice->best);
    if (!same)
        return;
    TvBlock blocks[] = {same->first.block, same->second.block};
    const bool is_recorded = tv_is_whole_record(encoding, launch);
    const int merit = choice->merit;
    consider(choice,
             (TvReplayRequest){launch, .blocks = {blocks, same->kind == TV_BETWEEN_BLOCKS ? 2 : 1, 0}},
             is_recorded);
    if (choice->merit == merit && is_recorded && merit < IS_RECORDED)
        consider(choice, (TvReplayRequest){.launch = launch}, is_recorded);
}

void tv_make_convincing(const TvHunt *hunt, TvRace *race) {
    const TvEncoding *encoding = hunt->encoding;
    const TvProblem *problem = encoding->problem;
    const TvLaunch *only = encoding->options.only_launch;
    const TvRace found = *race;
    Choice choice = {hunt, found, -1};
    consider(&choice, (TvReplayRequest){&found.launch, found.blocks, .schedule = found.schedule},
             found.is_recorded);
    size_t tried = 0;
    TV_EACH (launch, problem->launches)
        if ((!only || launch == only) && choice.merit < (IS_RECORDED | IS_CLEAN) && tried++ < MAX_RECORDS)
            consider_record(&choice, launch);
    for (uint64_t seed = 1; seed <= SEEDS && choice.merit < IS_RECORDED && !shows_damage(&choice.best);
         seed++) {
        const TvLaunch *telling = tv_with_telling_data(encoding->arena, problem, &choice.best.launch, seed);
        if (telling)
            consider(&choice,
                     (TvReplayRequest){telling, choice.best.blocks, .schedule = choice.best.schedule}, false);
    }
    *race = choice.best;
}
