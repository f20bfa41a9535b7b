#include "cli/pair/judge.h"

#include "cli/cache.h"
#include "cli/evidence.h"
#include "cli/pair/describe.h"
#include "cli/producers.h"
#include "cli/workers.h"
#include "report/names.h"
#include "report/record.h"
#include "runner/replay.h"

typedef struct {
    TvArena *arena;
    TvLoadedPair *open;
    TvVerifyOptions options;
    TvComposition sample;
    TvVerdict verdict;
} PairCase;

static void assume(PairCase *judged, TvSource source, const char *text) {
    TV_PUSH(judged->arena, judged->verdict.assumptions, (TvAssumption){text, source, false});
}

/* Of the prover's list only what the kernels' own verdicts may lack is kept. */
static void list_assumptions(PairCase *judged, const TvVerdict *proved) {
    const TvLaunchPair *pair = &judged->open->pair;
    const TvProblem *whole = judged->open->replayer.whole.problem;
    assume(judged, TV_FROM_CONTRACT, "each launch meets the assumptions of its kernel's own verdict");
    for (size_t i = judged->open->first_own_clause; i < whole->requires.count; i++)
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
        const char *invented = is_recorded ? tv_invented_array(&judged->open->replayer, race) : NULL;
        race->is_recorded = is_recorded;
        if (invented && !verdict->reason) {
            verdict->reason = tv_format(arena, "with made-up contents in `%s`, %s race", invented,
                                        meeting_text(arena, race));
        } else if (judged->open->pair.unseen && !verdict->reason) {
            verdict->reason = tv_format(arena, "%s race, unless something orders them that was not seen: %s",
                                        meeting_text(arena, race), judged->open->pair.unseen);
        } else if (judged->open->pair.is_explored && !verdict->reason) {
            verdict->reason = tv_format(arena,
                                        "%s race, if these specialisations run at once as others of the two "
                                        "functions did; a test that launches them decides it",
                                        meeting_text(arena, race));
        } else if (!invented && !judged->open->pair.unseen && !judged->open->pair.is_explored) {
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
    if (tv_complete_witness(&judged->open->replayer, &launch))
        races = tv_replay_pair(&judged->open->replayer, launch, blocks);
    if (!judged->open->joined.count)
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
    if (!tv_compose_sample(judged->open, sample))
        return (TvVerdict){TV_UNKNOWN, .reason = judged->open->error->message};
    /* No call may lead to both specialisations. The prover asks for a launch only where it has none. */
    if (judged->open->pair.is_explored)
        TV_PUSH(arena, sample->problem->launches,
                (TvLaunch){{2, 1, 1},
                           .arguments = TV_NEW_ARRAY(arena, TvArgument, sample->problem->params.count)});
    const TvVerdict verdict = tv_verify(arena, sample->problem, &judged->options);
    if (verdict.outcome != TV_UNKNOWN || verdict.open_pairs || !judged->open->joined.count)
        return verdict;
    /* It may only have found no launch that meets both contracts. */
    TvLaunch launch = judged->open->joined.items[0];
    launch.arguments = TV_NEW_ARRAY(arena, TvArgument, sample->problem->params.count);
    for (size_t i = 0; i < sample->problem->params.count; i++)
        launch.arguments[i] =
            i < sample->block[0] ? judged->open->joined.items[0].arguments[i] : (TvArgument){.given = true};
    TV_PUSH(arena, sample->problem->launches, launch);
    return tv_verify(arena, sample->problem, &judged->options);
}

static void decide(PairCase *judged) {
    TvVerdict *verdict = &judged->verdict, proved = {0};
    for (size_t i = 0; i < judged->open->joined.count && !verdict->races.count; i++)
        take_races(judged, tv_replay_pair(&judged->open->replayer, judged->open->joined.items[i], NULL),
                   true);
    if (!verdict->races.count)
        proved = prove(judged, &judged->sample);
    if (proved.races.count)
        follow_witness(judged, &judged->sample, proved.races.items);
    list_assumptions(judged, &proved);
    verdict->outcome = verdict->races.count                            ? TV_RACE
                       : proved.races.count || proved.violations.count ? TV_UNKNOWN
                                                                       : proved.outcome;
    if (verdict->outcome == TV_RACE || verdict->outcome == TV_RACE_FREE) {
        verdict->reason = NULL;
        verdict->proof = proved.proof;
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

static json_t *record_of(PairCase *judged) {
    TvArena *arena = judged->arena;
    TvWarnings warnings = judged->verdict.warnings;
    judged->verdict.warnings.count = 0;
    json_t *record = tv_record_verdict(arena, judged->open->replayer.whole.problem, &judged->verdict);
    TV_EACH_JSON (race, json_object_get(record, "races"))
        tv_describe_pair_race(judged->open, &judged->verdict.races.items[race_index], race);
    TV_EACH (warning, warnings)
        for (size_t side = 0; side < TV_SIDES; side++) {
            json_t *described = tv_json_push_object(json_object_get(record, "warnings"));
            tv_json_set_text(described, "kind", "other");
            tv_json_set_text(described, "text",
                             tv_format(arena, "%s, in the %s launch", warning->text, tv_side_name(side)));
            tv_json_set(described, "launch", tv_describe_own_launch(judged->open, &warning->launch, side));
        }
    return record;
}

static json_t *judge_open_pair(const TvJob *job, TvLoadedPair *open, int channel, TvSequel sequel) {
    TvArena *arena = open->arena;
    const char *path = open->pair.path, *name = open->pair.name;
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvProblem *own = open->pair.kernels[side];
        open->pair.kernels[side] =
            tv_with_producers_proved(arena, &open->dumps[side], own->entry, own, &(TvEnsuredList){0});
    }
    if (!tv_compose_whole(open)) {
        json_t *record = tv_record_failure(
            path, name, name, TV_UNKNOWN,
            tv_format(arena, "%s%s",
                      open->file.other ? "" : "the pair cannot be judged: ", open->error->message));
        if (open->file.other)
            tv_json_set_text(record, "advice",
                             "make the later one's stream wait for the earlier one's; if they keep to "
                             "different elements, pass a slice or use a baseline");
        tv_record_doubt(record, TV_DOUBT_UNSUPPORTED, 1);
        return record;
    }
    if (!tv_join_recorded(open))
        return tv_record_failure(path, name, name, TV_ERROR, open->error->message);
    PairCase judged = {arena, open, .options.replay = tv_replay};
    decide(&judged);
    json_t *record = record_of(&judged);
    if (tv_secure_verdict(job, channel, sequel, record)) {
        json_decref(record);
        judged = (PairCase){arena, open, .options = tv_report_options(job->arguments, judged.options)};
        decide(&judged);
        record = record_of(&judged);
    }
    const TvProblem *shown = (tv_passes(&judged.verdict) ? judged.sample : open->replayer.whole).problem;
    tv_send(channel, "files", tv_compose_evidence(arena, job, shown, &judged.verdict, record));
    if (sequel)
        sequel(arena, job, shown, &judged.verdict, record);
    return record;
}

static json_t *survey(const TvLoadedPair *open) {
    TvPaths named = tv_pair_files(&open->file);
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvContractFile *contract = open->dumps[side].contract;
        const TvPaths own = contract ? tv_contract_files(open->arena, contract) : (TvPaths){0};
        TV_EACH (path, own)
            TV_PUSH(open->arena, named, *path);
        tv_add_producer_files(open->arena, contract, &named);
    }
    return json_pack("{s:[{s:o, s:o}], s:o}", "entries", "kernel", tv_json_new_text(open->pair.name),
                     "function", tv_json_new_text(open->pair.name), "dependencies",
                     tv_cache_dependencies(named.items, named.count));
}

void tv_judge_pair(TvArena *arena, const TvJob *job, int channel, TvSequel sequel) {
    TvError error;
    TvLoadedPair *open = tv_open_pair(arena, job->dump, &error);
    if (!open) {
        tv_send(channel, "error", tv_json_new_text(error.message));
        return;
    }
    tv_send(channel, "survey", survey(open));
    if (!job->input->in_other_shard)
        tv_send(channel, "record", judge_open_pair(job, open, channel, sequel));
}
