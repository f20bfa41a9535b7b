#include "cli/pair/judge.h"

#include "cli/pair/replay.h"
#include "cli/sources.h"
#include "cli/workers.h"
#include "reader/pair/file.h"
#include "report/launch.h"
#include "report/names.h"
#include "report/record.h"
#include "runner/replay.h"

typedef struct {
    TvArena *arena;
    TvPairFile file;
    TvDump dumps[TV_SIDES];
    TvLaunchPair pair;
    TvPairReplayer replayer;
    TV_LIST(TvLaunch) joined; /* for each recorded pair */
    size_t first_own_clause;  /* of the replayer's composition: those of the file's `requires` */
    TvVerdict verdict;
    TvError error;
} PairCase;

/* With the contract that the gate would give it. */
static bool load_kernel(PairCase *judged, const TvJob *job, const TvSettings *settings, size_t side) {
    TvArena *arena = judged->arena;
    const char *path = judged->file.dumps[side];
    TvDump *dump = &judged->dumps[side];
    TvArguments alone = *job->arguments;
    TvInputs inputs;
    alone.operands = (TvNames){0};
    TV_PUSH(arena, alone.operands, path);
    if (!tv_is_regular_file(path))
        return tv_fail(&judged->error, "%s: there is no dump %s; if its kernel is gone, delete this file",
                       job->input->path, path);
    if (!tv_find_inputs(arena, &alone, settings, &inputs, &judged->error) ||
        (inputs.items->error && !tv_fail(&judged->error, "%s", inputs.items->error)) ||
        !tv_load_dump(arena, path, inputs.items->contract, dump, &judged->error))
        return false;
    if (dump->entries.count != 1)
        return tv_fail(&judged->error, "%s: a dump in a pair must have one entry", path);
    judged->pair.kernels[side] =
        tv_bind_problem(arena, dump->module, dump->entries.items[0], dump->contract, &judged->error);
    return judged->pair.kernels[side] != NULL;
}

static bool join_recorded(PairCase *judged) {
    TvProblem *whole = judged->replayer.whole.problem;
    judged->first_own_clause = whole->requires.count;
    if (!tv_bind_pair_clauses(&judged->file, whole, whole))
        return false;
    TV_EACH (recorded, judged->pair.recorded) {
        TvLaunch joined;
        TvError why;
        if (!tv_join_launches(&judged->replayer, recorded, &joined, &why) ||
            !tv_meets_links(&judged->replayer, &joined, &why))
            return tv_fail(&judged->error, "%s: in entry %zu of `launches`, %s", judged->file.file.path,
                           judged->joined.count + 1, why.message);
        TV_PUSH(judged->arena, judged->joined, joined);
    }
    return true;
}

static void assume(PairCase *judged, TvSource source, const char *text) {
    TV_PUSH(judged->arena, judged->verdict.assumptions, (TvAssumption){text, source, false});
}

/* Of the prover's list only what the kernels' own verdicts may lack is kept. */
static void list_assumptions(PairCase *judged, const TvVerdict *proved) {
    const TvLaunchPair *pair = &judged->pair;
    const TvProblem *whole = judged->replayer.whole.problem;
    assume(judged, TV_FROM_CONTRACT, "each launch meets the assumptions of its kernel's own verdict");
    for (size_t i = judged->first_own_clause; i < whole->requires.count; i++)
        assume(judged, TV_FROM_CONTRACT, whole->requires.items[i].text);
    TV_EACH (shared, pair->shared)
        assume(judged, TV_FROM_OBSERVATION,
               tv_format(judged->arena, "first.%s %s second.%s",
                         pair->kernels[0]->params.items[shared->params[0]].name,
                         shared->is_same ? "is" : "may overlap",
                         pair->kernels[1]->params.items[shared->params[1]].name));
    assume(judged, TV_FROM_OBSERVATION, "the launches reach no other memory in common");
    TV_EACH (assumption, proved->assumptions)
        if (assumption->unchecked || assumption->source == TV_FROM_UNCONFIRMED)
            TV_PUSH(judged->arena, judged->verdict.assumptions, *assumption);
}

static const char *meeting_text(TvArena *arena, const TvRace *race) {
    const TvEvent *one = &race->first, *other = &race->second;
    return tv_format(arena, "the %s of %s at %s and the %s of %s at %s", tv_effect_word(one->effect),
                     one->array, tv_site_text(arena, &one->site), tv_effect_word(other->effect), other->array,
                     tv_site_text(arena, &other->site));
}

/* A race counts only if all that it rests on was seen. Otherwise it is the reason for `unknown`. */
static void take_races(PairCase *judged, TvRaces races, bool is_recorded) {
    TvArena *arena = judged->arena;
    TvVerdict *verdict = &judged->verdict;
    TV_EACH (race, races) {
        const char *invented = is_recorded ? tv_invented_array(&judged->replayer, race) : NULL;
        race->is_recorded = is_recorded;
        if (invented && !verdict->reason) {
            verdict->reason = tv_format(arena, "with made-up contents in `%s`, %s race", invented,
                                        meeting_text(arena, race));
        } else if (judged->pair.unseen && !verdict->reason) {
            verdict->reason = tv_format(arena, "%s race, unless something orders them that was not seen: %s",
                                        meeting_text(arena, race), judged->pair.unseen);
        } else if (!invented && !judged->pair.unseen) {
            TV_PUSH(arena, verdict->races, *race);
        }
    }
}

/* Contracts do not say how the arguments of two launches go together, so where some were recorded, a race at
 * any others may be one that the program never has. */
static void follow_witness(PairCase *judged, const TvComposition *sample, const TvRace *race) {
    TvBlock blocks[TV_SIDES];
    for (size_t side = 0; side < TV_SIDES; side++)
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
            blocks[side].id[axis] = race->launch.arguments[sample->block[side] + axis].scalar.integer;
    TvLaunch launch = race->launch;
    TvRaces races = {0};
    if (tv_complete_witness(&judged->replayer, &launch))
        races = tv_replay_pair(&judged->replayer, launch, blocks);
    if (!judged->joined.count)
        take_races(judged, races, false);
    if (judged->verdict.reason)
        return;
    judged->verdict.reason = tv_format(
        judged->arena,
        races.count ? "%s race at launches that the two contracts allow, though at none that was recorded"
                    : "%s may touch one element, so that a proof of either kernel alone does not cover them",
        meeting_text(judged->arena, races.count ? races.items : race));
    TV_PUSH(judged->arena, judged->verdict.warnings,
            (TvWarning){"this is where they meet", true, true, race->first.site, race->launch});
}

static TvVerdict prove(PairCase *judged, TvComposition *sample) {
    TvArena *arena = judged->arena;
    const TvVerifyOptions options = {.replay = tv_replay};
    if (!tv_compose(arena, &judged->pair, TV_TO_PROVE, sample, &judged->error) ||
        !tv_bind_pair_clauses(&judged->file, judged->replayer.whole.problem, sample->problem))
        return (TvVerdict){TV_UNKNOWN, .reason = judged->error.message};
    const TvVerdict verdict = tv_verify(arena, sample->problem, &options);
    if (verdict.outcome != TV_UNKNOWN || verdict.open_pairs || !judged->joined.count)
        return verdict;
    /* It may only have found no launch that meets both contracts. */
    TvLaunch launch = judged->joined.items[0];
    launch.arguments = TV_NEW_ARRAY(arena, TvArgument, sample->problem->params.count);
    for (size_t i = 0; i < sample->problem->params.count; i++)
        launch.arguments[i] =
            i < sample->block[0] ? judged->joined.items[0].arguments[i] : (TvArgument){.given = true};
    TV_PUSH(arena, sample->problem->launches, launch);
    return tv_verify(arena, sample->problem, &options);
}

static void decide(PairCase *judged) {
    TvVerdict *verdict = &judged->verdict, proved = {0};
    TvComposition sample;
    for (size_t i = 0; i < judged->joined.count && !verdict->races.count; i++)
        take_races(judged, tv_replay_pair(&judged->replayer, judged->joined.items[i], NULL), true);
    if (!verdict->races.count)
        proved = prove(judged, &sample);
    if (proved.races.count)
        follow_witness(judged, &sample, proved.races.items);
    list_assumptions(judged, &proved);
    verdict->outcome = verdict->races.count                            ? TV_RACE
                       : proved.races.count || proved.violations.count ? TV_UNKNOWN
                                                                       : proved.outcome;
    if (verdict->outcome == TV_RACE || verdict->outcome == TV_RACE_FREE) {
        verdict->reason = NULL;
        verdict->warnings.count = 0;
        return;
    }
    verdict->reason = verdict->reason ? verdict->reason : proved.reason;
    verdict->open_pairs = proved.open_pairs + proved.races.count;
    verdict->advice = "order the launches, or say under `requires` in this file what keeps them apart";
    TV_EACH (assumption, proved.assumptions)
        if (assumption->source == TV_FROM_UNCONFIRMED && !verdict->open_pairs)
            verdict->advice = "confirm those conditions in the kernels' own contracts";
}

static void describe_event(PairCase *judged, const TvRace *race, const TvEvent *event, json_t *described) {
    TvBlock block = event->block;
    const size_t side = tv_side_of(&judged->replayer, &race->launch, &block);
    tv_json_set_text(described, "launch", tv_side_name(side));
    tv_json_set(described, "block", tv_json_new_integers(block.id, TV_GRID_AXES));
    tv_json_set_integer(described, "op_index",
                        (int64_t)judged->replayer.whole.originals[event->site.op]->index);
    json_t *places = json_pack("{s:[O]}", "warnings", described);
    tv_attach_sources(judged->arena, places, &judged->dumps[side].file);
    json_decref(places);
}

static json_t *own_launch(const PairCase *judged, const TvLaunch *joined, size_t side) {
    const TvComposition *whole = &judged->replayer.whole;
    json_t *all = tv_launch_to_json(judged->arena, whole->problem, joined), *launch = json_object();
    json_t *grid = tv_json_add_array(launch, "grid"), *arguments = tv_json_add_object(launch, "args");
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        tv_json_push(grid, json_integer(joined->arguments[whole->grid[side] + axis].scalar.integer));
    for (size_t i = 0; i < judged->pair.kernels[side]->params.count; i++) {
        json_t *argument = json_object_get(json_object_get(all, "args"),
                                           whole->problem->params.items[whole->own[side] + i].name);
        if (argument)
            tv_json_set(arguments, judged->pair.kernels[side]->params.items[i].name, json_incref(argument));
    }
    json_decref(all);
    return launch;
}

/* In the terms of the two launches, and not of their composition. */
static void describe_race(PairCase *judged, const TvRace *race, json_t *described) {
    json_t *first = json_object_get(described, "first"), *second = json_object_get(described, "second");
    json_t *launches = tv_json_add_array(described, "launches");
    for (size_t side = 0; side < TV_SIDES; side++)
        tv_json_push(launches, own_launch(judged, &race->launch, side));
    json_object_del(described, "launch");
    json_object_del(described, "blocks");
    describe_event(judged, race, &race->first, first);
    describe_event(judged, race, &race->second, second);
    tv_json_set_text(described, "kind", TV_BETWEEN_LAUNCHES);
    tv_json_set_flag(described, "data_dependent", false);
    tv_json_set_text(described, "explanation",
                     tv_json_is(first, "launch", tv_json_text(second, "launch"))
                         ? "this launch has no such race alone, but the other changes memory that it reads"
                     : judged->pair.is_dependent
                         ? "the second is a dependent launch, and makes its access before any gdc_wait"
                         : "no stream, event or synchronisation orders the two launches");
}

static json_t *record_of(PairCase *judged, const char *path, const char *name) {
    TvArena *arena = judged->arena;
    TvComposition *whole = &judged->replayer.whole;
    if (!tv_compose(arena, &judged->pair, TV_TO_REPLAY, whole, &judged->error)) {
        json_t *record =
            tv_record_failure(path, name, name, TV_UNKNOWN,
                              tv_format(arena, "the pair cannot be judged: %s", judged->error.message));
        tv_record_doubt(record, TV_DOUBT_UNSUPPORTED, 1);
        return record;
    }
    if (!join_recorded(judged))
        return tv_record_failure(path, name, name, TV_ERROR, judged->error.message);
    decide(judged);
    TvWarnings warnings = judged->verdict.warnings;
    judged->verdict.warnings.count = 0;
    json_t *record = tv_record_verdict(arena, whole->problem, &judged->verdict);
    tv_json_set_text(record, "file", path);
    tv_json_set_text(record, "kernel", name);
    tv_json_set_text(record, "function", name);
    TV_EACH_JSON (race, json_object_get(record, "races"))
        describe_race(judged, &judged->verdict.races.items[race_index], race);
    TV_EACH (warning, warnings)
        for (size_t side = 0; side < TV_SIDES; side++) {
            json_t *described = tv_json_push_object(json_object_get(record, "warnings"));
            tv_json_set_text(described, "kind", "other");
            tv_json_set_text(described, "text",
                             tv_format(arena, "%s, in the %s launch", warning->text, tv_side_name(side)));
            tv_json_set(described, "launch", own_launch(judged, &warning->launch, side));
        }
    return record;
}

/* The process ends after this, and its memory with it. */
void tv_judge_pair(const TvJob *job, const TvSettings *settings, int channel) {
    TvArena *arena = tv_arena_new();
    const TvFile *file = &job->dump->file;
    PairCase judged = {.arena = arena};
    judged.replayer = (TvPairReplayer){arena, .pair = &judged.pair};
    if (!tv_read_pair_file((TvYamlFile){arena, file->path, &judged.error}, file->bytes, file->length,
                           &judged.file) ||
        !load_kernel(&judged, job, settings, 0) || !load_kernel(&judged, job, settings, 1) ||
        !tv_bind_pair(&judged.file, &judged.pair)) {
        tv_send(channel, "error", tv_json_new_text(judged.error.message));
        return;
    }
    const char *name =
        tv_format(arena, "%s %s %s", judged.pair.kernels[0]->function_name,
                  judged.pair.is_dependent ? "then" : "beside", judged.pair.kernels[1]->function_name);
    tv_send(channel, "survey",
            json_pack("{s:[{s:o, s:o}]}", "entries", "kernel", tv_json_new_text(name), "function",
                      tv_json_new_text(name)));
    if (!job->input->in_other_shard)
        tv_send(channel, "record", record_of(&judged, file->path, name));
}
