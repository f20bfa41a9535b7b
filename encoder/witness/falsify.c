#include "encoder/witness/falsify.h"

#include <string.h>

#include "encoder/accept.h"
#include "encoder/check/contents.h"
#include "encoder/combine.h"
#include "encoder/describe.h"
#include "encoder/search/budgets.h"
#include "encoder/search/refute.h"
#include "encoder/witness/candidate.h"
#include "encoder/witness/contents.h"
#include "encoder/witness/launch.h"
#include "encoder/witness/sample.h"
#include "model/argument.h"

/* An operation that chooses between arrays is an access for each, and a race on one says nothing of another.
 */
bool tv_is_event_of(const TvEvent *event, const TvAccess *access) {
    const char *name = tv_array_name(access);
    size_t length = strcspn(name, "[");
    bool may_differ = access->origin && !access->is_stray && !tv_is_true(access->condition) && event->array;
    return event->site.op == access->op->index &&
           (!may_differ || (strcspn(event->array, "[") == length && !strncmp(event->array, name, length)));
}

static bool is_race_of(const TvRace *race, const TvPair *pair) {
    return race->kind == pair->kind &&
           ((tv_is_event_of(&race->first, pair->first) && tv_is_event_of(&race->second, pair->second)) ||
            (tv_is_event_of(&race->first, pair->second) && tv_is_event_of(&race->second, pair->first)));
}

static bool shows(TvRaces races, const TvPair *pair) {
    TV_EACH (race, races)
        if (is_race_of(race, pair))
            return true;
    return false;
}

bool tv_has_race(const TvFalsifier *falsifier, const TvPair *pair) {
    return shows(falsifier->races, pair);
}

bool tv_has_unaccepted_race(const TvFalsifier *falsifier, const TvPair *pair) {
    TV_EACH (race, falsifier->races) {
        tv_mark_accepted(falsifier->encoding->problem, race);
        if (!race->accepted && is_race_of(race, pair))
            return true;
    }
    return false;
}

static bool is_allowed(TvFalsifier *falsifier, const TvLaunch *launch) {
    TvError error;
    if (tv_launch_is_allowed(falsifier->encoding->problem, launch, false, &error))
        return true;
    falsifier->obstacle =
        tv_format(falsifier->encoding->arena, "the launch that was tried falls outside the assumptions: %s",
                  error.message);
    return false;
}

static TvReplayResult run(TvFalsifier *falsifier, TvReplayRequest request) {
    TvEncoding *encoding = falsifier->encoding;
    request.checks =
        falsifier->checks & TV_CHECK_BOUNDS; /* so that a broken `inbounds` is not taken for a race */
    request.omit_values = true;              /* tv_make_convincing finds them */
    request.omit_causes = true;
    request.launch = tv_duplicate(encoding->arena, request.launch, 1, sizeof(TvLaunch));
    TvReplayResult result = falsifier->replay(encoding->arena, encoding->problem, &request);
    falsifier->obstacle =
        result.stopped ? tv_format(encoding->arena, "the replay of a candidate stopped: %s", result.stopped)
                       : "a candidate launch did not show it";
    return result;
}

static bool has_atomics(const TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if (!tv_is_weak(*access))
            return true;
    return false;
}

static bool is_small(const TvLaunch *launch) {
    return (TvInt)launch->grid[0] * launch->grid[1] * launch->grid[2] <= TV_RACE_MAX_EXPLORED_BLOCKS;
}

TvBlocks tv_blocks_of(TvArena *arena, TvValuation *model, const TvInstance *instances, size_t count) {
    TvBlocks blocks = {0};
    for (size_t i = 0; i < count; i++) {
        TvBlock block;
        bool is_new = i == 0;
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
            block.id[axis] = (int64_t)tv_value_of(model, instances[i].place.items[axis]);
            is_new = is_new || block.id[axis] != blocks.items[0].id[axis];
        }
        if (is_new)
            TV_PUSH(arena, blocks, block);
    }
    return blocks;
}

bool tv_is_within_reach(TvValuation *model, const TvInstance *instances, size_t count, uint64_t work) {
    for (size_t i = 0; i < count; i++) {
        TvTerms iterations = tv_iterations_of(&instances[i]);
        TV_EACH (iteration, iterations)
            if (tv_value_of(model, *iteration) > (TvInt)(work / TV_RACE_LEAST_WORK_PER_ITERATION))
                return false;
    }
    return true;
}

typedef struct {
    TvFalsifier *falsifier;
    const TvObjective *objective;
    const TvPair *pair;
} Quarry;

static bool finds_race(TvFalsifier *falsifier, const TvPair *pair, TvReplayRequest request) {
    TvRaces races = run(falsifier, request).races;
    tv_add_races(falsifier->encoding->arena, &falsifier->races, races);
    return pair ? shows(races, pair) : races.count > 0;
}

static bool races_in(const Quarry *quarry, const TvLaunch *launch, TvBlocks blocks) {
    TvFalsifier *falsifier = quarry->falsifier;
    if (!is_allowed(falsifier, launch))
        return false;
    if (blocks.count && finds_race(falsifier, quarry->pair,
                                   (TvReplayRequest){launch, blocks, TV_REPLAY_WORK, .max_schedules = 1}))
        return true;
    TvReplayRequest exploring = {launch, is_small(launch) ? (TvBlocks){0} : blocks, TV_RACE_BLIND_WORK,
                                 TV_RACE_SCHEDULES, .stop_at_race = true};
    return finds_race(falsifier, quarry->pair, exploring);
}

/* Other data, or other aliasing, may do what the model could not say. */
static bool shows_race(void *state, const TvLaunch *launch, TvValuation *model) {
    const Quarry *quarry = state;
    TvEncoding *encoding = quarry->falsifier->encoding;
    if (!tv_is_within_reach(model, quarry->objective->instances, quarry->objective->instance_count,
                            TV_REPLAY_WORK)) {
        quarry->falsifier->obstacle = "that takes more iterations of a loop than can be replayed";
        return false;
    }
    TvBlocks blocks =
        tv_blocks_of(encoding->arena, model, quarry->objective->instances, quarry->objective->instance_count);
    TvLaunch variant = *launch;
    variant.seed = 1; /* where data does not matter, the two stored values are more telling than zeros */
    if ((!has_atomics(encoding) && races_in(quarry, &variant, blocks)) || races_in(quarry, launch, blocks))
        return true;
    variant.seed = 0;
    return tv_merge_tables(encoding, &variant) && races_in(quarry, &variant, blocks);
}

void tv_falsify_pair(TvFalsifier *falsifier, const TvPair *pair) {
    for (size_t clues = pair->clues.count + 1; clues-- > 0;) {
        TvObjective objective = {{pair->race.formulas.items, pair->race.formulas.count, 0},
                                 {pair->a, pair->b},
                                 2,
                                 falsifier->races.count == 0};
        if (clues)
            tv_add_conjuncts(&objective.formulas, pair->clues.items[clues - 1]);
        Quarry quarry = {.falsifier = falsifier, .objective = &objective, .pair = pair};
        if (tv_try_candidates(falsifier->encoding, &objective, shows_race, &quarry) == TV_SATISFIABLE)
            return;
    }
}

static bool soon_shows_race(void *state, const TvLaunch *launch, TvValuation *model) {
    const Quarry *quarry = state;
    const TvBlocks blocks =
        tv_blocks_of(quarry->falsifier->encoding->arena, model, quarry->objective->instances, 2);
    return is_allowed(quarry->falsifier, launch) &&
           shows(run(quarry->falsifier,
                     (TvReplayRequest){launch, blocks, TV_FIX_REPLAY_WORK, .max_schedules = 1})
                     .races,
                 quarry->pair);
}

bool tv_still_races(TvFalsifier falsifier, const TvPair *pair, TvTerm condition) {
    TvObjective objective = {
        tv_joined(pair->race.formulas, TV_TERMS(condition)), {pair->a, pair->b}, 2, false};

    tv_set_budget(condition->logic->smt, TV_FIX_COUNTEREXAMPLE_WORK);
    return tv_is_false(condition) ||
           tv_try_candidates(falsifier.encoding, &objective, soon_shows_race,
                             &(Quarry){.falsifier = &falsifier, .objective = &objective, .pair = pair}) ==
               TV_SATISFIABLE;
}

/* The sizes and scalars that the formula multiplies or divides by. */
static TvTerms factors_in(const TvEncoding *encoding, TvTerm formula) {
    TvTerms parts = tv_subterms(formula), factors = {0};
    TV_EACH (part, parts) {
        bool divides = (*part)->kind == TV_TERM_DIVIDE || (*part)->kind == TV_TERM_MODULO;
        if (!divides && (*part)->kind != TV_TERM_PRODUCT)
            continue;
        TvTerms variables = tv_variables_in(divides ? (*part)->arguments[1] : *part, TV_ROLE_LAUNCH);
        TV_EACH (variable, variables)
            if (!tv_terms_contain(factors, *variable))
                TV_PUSH(encoding->arena, factors, *variable);
    }
    return factors;
}

TvTerms tv_with_factors_fixed(TvEncoding *encoding, TvTerms formulas, int attempt) {
    TvTerm all = tv_all(encoding->logic, formulas), fixed = encoding->logic->truth;
    TvTerms factors = factors_in(encoding, all), linear = {0};
    TvTerm blocks = tv_add(tv_add(encoding->grid.items[0], encoding->grid.items[1]), encoding->grid.items[2]);
    TV_EACH (factor, factors) {
        const int small = attempt > !tv_mentions(blocks, *factor) ? 2 : 1;
        const int value = attempt == TV_FIXING_LARGE ? 1 << 16 : small;
        TvTerm number =
            tv_constant(encoding, tv_min(tv_max(value, (*factor)->range.low), (*factor)->range.high));
        all = tv_replace(all, *factor, number);
        fixed = tv_and(fixed, tv_equal(*factor, number));
    }
    if (factors.count)
        tv_terms_append(encoding->arena, &linear, TV_TERMS(all, fixed));
    return linear;
}

void tv_falsify_with_factors_fixed(TvFalsifier *falsifier, const TvPair *pair, int attempt) {
    TvObjective objective = {tv_with_factors_fixed(falsifier->encoding, pair->race.formulas, attempt),
                             {pair->a, pair->b},
                             2,
                             true};
    if (objective.formulas.count)
        tv_try_candidates(falsifier->encoding, &objective, shows_race,
                          &(Quarry){.falsifier = falsifier, .objective = &objective, .pair = pair});
}

void tv_replay_recorded_launches(TvFalsifier *falsifier) {
    const TvLaunch *only = falsifier->encoding->options.only_launch;
    TV_EACH (launch, falsifier->encoding->problem->launches)
        if (!only || launch == only)
            races_in(&(Quarry){.falsifier = falsifier}, launch, (TvBlocks){0});
}

typedef struct {
    TvFalsifier *falsifier;
    const TvPair *pair;
    TvLaunch smallest;
    uint64_t seed;
} Sampling;

static bool sample_races(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    Sampling *sampling = state;
    TvLaunch seeded = *launch;
    sampling->seed += !sampling->smallest.arguments; /* a launch that races is shrunk with the same data */
    seeded.seed = sampling->seed % 2;
    if (sampling->seed % 3 == 0)
        tv_vary_contents(sampling->falsifier->encoding, &seeded, sampling->seed);
    if (!is_allowed(sampling->falsifier, &seeded) ||
        !shows(run(sampling->falsifier, (TvReplayRequest){&seeded, .max_work = TV_RACE_SAMPLE_WORK}).races,
               sampling->pair))
        return false;
    sampling->smallest = seeded;
    return true;
}

void tv_sample_launches(TvFalsifier *falsifier, const TvPair *pair, int count) {
    Sampling sampling = {.falsifier = falsifier, .pair = pair};
    if (tv_try_samples(falsifier->encoding, count, sample_races, &sampling))
        finds_race(falsifier, pair, (TvReplayRequest){&sampling.smallest, .max_work = TV_REPLAY_WORK});
}

static bool schedules_race(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    Sampling *sampling = state;
    TvReplayRequest request = {launch, .max_work = TV_RACE_GLANCE_WORK,
                               .max_schedules = TV_RACE_GLANCED_SCHEDULES, .stop_at_race = true};
    if (!is_small(launch) || !is_allowed(sampling->falsifier, launch) ||
        !run(sampling->falsifier, request).races.count)
        return false;
    sampling->smallest = *launch;
    return true;
}

void tv_sample_schedules(TvFalsifier *falsifier, int count) {
    Sampling sampling = {.falsifier = falsifier};
    if (tv_try_samples(falsifier->encoding, count, schedules_race, &sampling))
        races_in(&(Quarry){.falsifier = falsifier}, &sampling.smallest, (TvBlocks){0});
}

static TvTerm block_count(const TvEncoding *encoding) {
    return tv_multiply(tv_multiply(encoding->grid.items[0], encoding->grid.items[1]),
                       encoding->grid.items[2]);
}

void tv_replay_small_launches(TvFalsifier *falsifier) {
    TvEncoding *encoding = falsifier->encoding;
    for (TvInt blocks = 2; blocks <= 6 && !falsifier->races.count; blocks += blocks / 2) {
        TvObjective objective = {.formulas =
                                     TV_TERMS(tv_not_negative(tv_plus(block_count(encoding), -blocks)))};
        tv_try_candidates(encoding, &objective, shows_race,
                          &(Quarry){.falsifier = falsifier, .objective = &objective});
    }
}

static bool steers(const TvEncoding *encoding, const TvSymbol *contents) {
    TV_EACH (term, encoding->consulted) {
        TvTerms elements = tv_symbols_in(*term, TV_ROLE_CONTENTS);
        TV_EACH (element, elements)
            if ((*element)->symbol == contents)
                return true;
    }
    TV_EACH (access, encoding->accesses) {
        const TvOrigin *origin = (*access)->origin ? tv_allocation_of((*access)->origin) : NULL;
        bool is_read = tv_op_effect((*access)->op->code) != TV_EFFECT_WRITE;
        if (origin && origin->is_parameter && encoding->parameters[origin->param].contents == contents &&
            is_read && (!tv_is_weak(*access) || encoding->options.is_overwritten[(*access)->op->index]))
            return true;
    }
    return false;
}

bool tv_is_whole_record(const TvEncoding *encoding, const TvLaunch *recorded) {
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvArgument *argument = &recorded->arguments[i];
        bool is_given = tv_gives_contents(argument) && !recorded->is_made_up;
        if (!is_given && encoding->parameters[i].contents &&
            steers(encoding, encoding->parameters[i].contents))
            return false;
    }
    return true;
}

static bool meets_assumptions(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    return tv_launch_is_allowed(state, launch, false, &(TvError){0});
}

TvAnswer tv_exhibit_launch(TvEncoding *encoding, TvTerm formula) {
    void *problem = (void *)encoding->problem;
    if (!tv_is_true(formula) && tv_refute(encoding->launch, (TvQuestion){.formulas = TV_TERMS(formula)},
                                          TV_EFFORT_NO_SOLVER) == TV_UNSATISFIABLE)
        return TV_UNSATISFIABLE;

    TvAnswer answer = tv_try_candidates(encoding, &(TvObjective){.formulas = TV_TERMS(formula)},
                                        meets_assumptions, problem);
    bool is_sampled = answer == TV_UNDECIDED && tv_is_true(formula) &&
                      tv_try_samples(encoding, TV_RACE_SAMPLED_LAUNCHES, meets_assumptions, problem);
    return is_sampled ? TV_SATISFIABLE : answer;
}
