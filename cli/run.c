#include "cli/run.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "cli/cache.h"
#include "cli/console.h"
#include "cli/coverage.h"
#include "cli/evidence.h"
#include "cli/judge.h"
#include "cli/pair/open.h"
#include "cli/sources.h"
#include "encoder/verify.h"
#include "report/phrases.h"

enum { DEFAULT_TIMEOUT_SECONDS = 60 };

const TvOption tv_run_options[] = {
    {"jobs", 'j', "N", "kernels judged at once (default: one per processor)"},
    {"timeout", 0, "SECONDS", "per kernel; then it is unknown (default: 60)"},
    {"memory", 0, "N", "MiB per kernel; beyond that it is unknown (default: 4096)"},
    {0},
};

/* One input on its way. */
typedef struct {
    const TvInput *input;
    TvArena *arena; /* from opening to delivery */
    TvDump dump;
    TvContractUse *contract;
    TvDigest key;
    json_t *survey, *records;
    size_t tasks, started, finished;
    bool may_be_cached;
} Item;

typedef struct {
    TvJob job;
    Item *item;
} EntryTask;

typedef struct {
    TvArena *arena;
    const TvRunRequest *run;
    TvPool *pool;
    TvCache *cache;
    TvMap contracts;
    Item *items;
    size_t count, opened, completed, delivered;
    bool solver_is_prepared;
    TvRunSummary summary;
} Scheduler;

static TvContractUse *use_contract(Scheduler *scheduler, const char *path) {
    void **place = tv_map_place(&scheduler->contracts, path, strlen(path));
    if (!*place) {
        TvContractUse *contract = *place = TV_NEW(scheduler->arena, TvContractUse);
        TvError error;
        if (!tv_read_file(scheduler->arena, path, &contract->file, &error))
            contract->error = tv_format(scheduler->arena, "%s", error.message);
    }
    return *place;
}

static const json_t *surveyed_entry(const Item *item, size_t entry) {
    return json_array_get(json_object_get(item->survey, "entries"), entry);
}

static json_t *failure_record(const Item *item, size_t entry, TvOutcome outcome, const char *reason) {
    const json_t *names = surveyed_entry(item, entry);
    json_t *record = tv_record_failure(item->dump.file.path, tv_json_text(names, "kernel"),
                                       tv_json_text(names, "function"), outcome, reason);
    tv_json_set_text(record, "contract", item->input->contract);
    return record;
}

static void take_survey(Scheduler *scheduler, Item *item, json_t *survey) {
    item->survey = json_incref(survey);
    if (item->contract && tv_json_has(survey, "entries"))
        tv_note_matches(scheduler->arena, item->contract, survey);
}

static bool wants_evidence(const TvArguments *arguments, const json_t *records) {
    TV_EACH_JSON (record, records)
        if (tv_evidence_is_due(arguments, record))
            return true;
    return false;
}

static bool answer_from_cache(Scheduler *scheduler, Item *item) {
    item->key = tv_cache_key(item->arena, scheduler->cache, &item->dump);
    json_t *result = tv_cache_get(item->arena, scheduler->cache, &item->key);
    json_t *records = json_object_get(result, "records");
    bool is_hit = result && !wants_evidence(scheduler->run->arguments, records);
    if (is_hit) {
        take_survey(scheduler, item, json_object_get(result, "survey"));
        TV_EACH_JSON (record, records)
            tv_json_set(record, "seconds", json_real(0));
        json_array_extend(item->records, records);
        scheduler->summary.cached += item->input->in_other_shard ? 0 : json_array_size(records);
    }
    json_decref(result);
    return is_hit;
}

static const char *read_item(Scheduler *scheduler, Item *item) {
    TvError error;
    if (item->input->error)
        return item->input->error;
    TvFile *twin = item->input->twin ? TV_NEW(item->arena, TvFile) : NULL;
    item->dump.twin = twin;
    if (!tv_read_file(item->arena, item->input->path, &item->dump.file, &error) ||
        (twin && !tv_read_file(item->arena, item->input->twin, twin, &error)) ||
        (item->input->is_pair && !tv_read_pair_halves(item->arena, scheduler->run->arguments,
                                                      scheduler->run->settings, &item->dump, &error)))
        return tv_format(item->arena, "%s", error.message);
    if (!item->input->contract)
        return NULL;
    item->contract = use_contract(scheduler, item->input->contract);
    item->dump.contract_file = &item->contract->file;
    return item->contract->error;
}

/* Another shard's dump is only surveyed: to learn its kernels, or which documents of a shared contract it
 * matches. */
static void open_item(Scheduler *scheduler, Item *item) {
    const TvInput *input = item->input;
    item->arena = tv_arena_new();
    item->records = json_array();
    item->dump.file.path = input->path;
    TvCache *cache = scheduler->cache;
    if (!input->in_other_shard || scheduler->run->mention || (input->contract && input->contract_is_shared)) {
        const char *error = read_item(scheduler, item);
        if (error)
            tv_json_push(item->records, failure_record(item, 0, TV_ERROR, error));
        else if (!cache || !answer_from_cache(scheduler, item))
            item->tasks = 1;
    }
    item->may_be_cached = cache && !input->in_other_shard;
    scheduler->completed += item->tasks == 0;
}

static void start_task(Scheduler *scheduler, Item *item) {
    if (!scheduler->solver_is_prepared)
        tv_verify_prepare();
    scheduler->solver_is_prepared = true;
    EntryTask *task = TV_NEW(item->arena, EntryTask);
    *task = (EntryTask){{scheduler->run->arguments, item->input, &item->dump, item->started++}, item};
    tv_pool_start(scheduler->pool, scheduler->run->judge, task);
}

/* A worker has shown that the dump is safe to parse, so we do, once, for the workers of all its entries. */
static void split_into_entries(Item *item) {
    TvError error;
    if (!tv_parse_dump(item->arena, &item->dump, &error)) {
        tv_json_push(item->records, failure_record(item, 0, TV_ERROR, error.message));
        item->may_be_cached = false;
        return;
    }
    item->tasks = item->dump.entries.count;
    item->started = item->finished = 0;
}

/* The worker failed after its verdict, which stands. */
static void note_late_failure(Scheduler *scheduler, const Item *item, const TvFinished *finished,
                              json_t *record) {
    const bool of_evidence = tv_evidence_is_due(scheduler->run->arguments, record);
    const char *text = finished->limit
                           ? tv_format(item->arena, "%s; %sraise --%s", finished->failure,
                                       of_evidence ? "" : "record a smaller launch, or ", finished->limit)
                           : finished->failure;
    if (of_evidence)
        tv_complain("%s: its %s not written: %s", tv_phrase_kernel(item->arena, record),
                    tv_record_status(record) == TV_STATUS_PASS ? "proof was" : "traces were", text);
    else
        tv_json_set(record, "gpu",
                    json_pack("{s:s, s:i, s:s}", "result", "inconclusive", "status", TV_STATUS_UNKNOWN,
                              "text", text));
    scheduler->summary.lost_evidence |= of_evidence;
}

static json_t *record_of(Scheduler *scheduler, const EntryTask *task, const TvFinished *finished) {
    json_t *record = json_object_get(finished->results, "record");
    if (!finished->failure && record)
        return json_incref(record);
    if (!finished->failure)
        return failure_record(task->item, task->job.entry, TV_ERROR,
                              tv_json_text(finished->results, "error"));
    TvArena *arena = task->item->arena;
    const char *limit = finished->limit;
    record = json_incref(json_object_get(finished->results, "verdict"));
    if (record) {
        note_late_failure(scheduler, task->item, finished, record);
        return record;
    }
    record = failure_record(task->item, task->job.entry, TV_UNKNOWN, finished->failure);
    tv_record_doubt(record, TV_DOUBT_UNFINISHED, 1);
    const bool has_launches = tv_find_option(arena, task->job.arguments->command, "launches", &(TvError){0});
    tv_json_set_text(
        record, "advice",
        limit ? tv_format(arena, "raise --%s, %s", limit,
                          has_launches
                              ? "narrow the contract, or judge only the recorded launches with --launches"
                              : "or narrow the contract")
              : "run it again with more memory; if it dies again, please report the dump as a bug in "
                "tileverify");
    return record;
}

/* Returns false if a file could not be written. */
static bool write_evidence(Scheduler *scheduler, const Item *item, size_t entry, const json_t *files) {
    if (item->input->in_other_shard || !item->input->label)
        return true;
    const char *label = tv_evidence_label(item->arena, item->input, entry,
                                          json_array_size(json_object_get(item->survey, "entries")));
    TvError error;
    if (tv_write_evidence(item->arena, scheduler->run->arguments, label, files, &error))
        return true;
    if (!scheduler->summary.lost_evidence)
        tv_complain("%s", error.message);
    scheduler->summary.lost_evidence = true;
    return false;
}

static void keep_record(Scheduler *scheduler, const EntryTask *task, const TvFinished *finished) {
    Item *item = task->item;
    json_t *record = record_of(scheduler, task, finished),
           *files = json_object_get(finished->results, "files");
    tv_json_set(record, "seconds", json_real(round(finished->seconds * 1e4) / 1e4));
    if (!finished->failure && json_array_size(files) &&
        !write_evidence(scheduler, item, task->job.entry, files))
        tv_disown_evidence(record);
    /* A pair's race comes with its source lines, which may change. */
    if (finished->failure || json_array_size(files) || tv_record_outcome(record) == TV_ERROR ||
        (item->input->is_pair && tv_record_has_findings(record)))
        item->may_be_cached = false;
    while (json_array_size(item->records) <= task->job.entry)
        tv_json_push(item->records, json_null());
    json_array_set_new(item->records, task->job.entry, record);
}

static void finish_task(Scheduler *scheduler, TvFinished finished) {
    const EntryTask *task = finished.task;
    Item *item = task->item;
    item->finished++;
    json_t *survey = json_object_get(finished.results, "survey");
    json_t *passed_over = json_object_get(finished.results, "passed_over");
    if (survey || passed_over)
        take_survey(scheduler, item, survey ? survey : passed_over);
    if (json_array_size(json_object_get(survey, "entries")) > 1 && !item->input->in_other_shard)
        split_into_entries(item);
    else if (!passed_over)
        keep_record(scheduler, task, &finished);
    json_decref(finished.results);
    if (item->finished < item->tasks)
        return;
    scheduler->completed++;
    if (item->may_be_cached) {
        json_t *result = json_pack("{s:O, s:O}", "survey", item->survey, "records", item->records);
        tv_cache_put(item->arena, scheduler->cache, &item->key, json_object_get(item->survey, "dependencies"),
                     result);
        json_decref(result);
    }
}

/* Why an entry's verdict does not stand although it has one, or NULL. */
static const char *contract_fault(const Scheduler *scheduler, const Item *item, size_t entry) {
    if (!item->survey || !item->contract)
        return NULL;
    const json_t *surveyed = surveyed_entry(item, entry);
    bool has_document = json_array_size(json_object_get(surveyed, "documents")) > 0;
    const char *fault = has_document && item->input->contract_is_shared
                            ? NULL
                            : tv_unmatched_document(item->arena, item->contract, item->survey);
    if (!fault && !has_document && scheduler->run->settings->require_contract)
        return tv_format(item->arena, "%s: has no document for `%s`, and the settings have require_contract",
                         item->input->contract, tv_json_text(surveyed, "function"));
    return fault;
}

/* A shared contract's fault may yet be cured by a later dump. */
static bool is_ready(const Scheduler *scheduler, const Item *item) {
    if (item->finished < item->tasks)
        return false;
    for (size_t entry = 0; entry < json_array_size(item->records); entry++)
        if (scheduler->completed < scheduler->count && item->input->contract_is_shared &&
            contract_fault(scheduler, item, entry))
            return false;
    return true;
}

/* Text that is not its bytecode's program is named, and has a record unless that would be a plain pass. */
static bool yields_to_twin(const Item *item, const json_t *record) {
    if (!item->input->twin)
        return false;
    tv_complain("%s: not the same program as %s, so both are judged; one of them may be stale",
                item->input->path, item->input->twin);
    return tv_record_outcome(record) == TV_RACE_FREE && tv_record_status(record) == TV_STATUS_PASS;
}

static void deliver(Scheduler *scheduler, Item *item) {
    for (size_t entry = 0; !item->input->in_other_shard && entry < json_array_size(item->records); entry++) {
        json_t *record = json_incref(json_array_get(item->records, entry));
        const char *fault = contract_fault(scheduler, item, entry);
        if (fault) {
            json_t *refusal = failure_record(item, entry, TV_ERROR, fault);
            json_decref(record);
            record = refusal;
        }
        if (!tv_has_evidence(record))
            write_evidence(scheduler, item, entry, NULL);
        if (!item->input->is_pair)
            tv_attach_sources(item->arena, record, &item->dump.file);
        if (!yields_to_twin(item, record))
            scheduler->run->deliver(scheduler->run->context, item->arena, record);
        json_decref(record);
    }
    if (!item->input->in_other_shard && tv_json_has(item->survey, "remark"))
        tv_complain("%s", tv_json_text(item->survey, "remark"));
    if (item->input->in_other_shard && scheduler->run->mention)
        TV_EACH_JSON (entry, json_object_get(item->survey, "entries"))
            scheduler->run->mention(scheduler->run->context, item->dump.file.path,
                                    tv_json_text(entry, "kernel"), tv_json_text(entry, "function"));
    json_decref(item->records);
    json_decref(item->survey);
    tv_arena_free(item->arena);
}

/* Starts a task or opens an input. Returns false when there is nothing to do but wait. */
static bool advance(Scheduler *scheduler) {
    if (!tv_pool_has_room(scheduler->pool))
        return false;
    for (size_t i = scheduler->delivered; i < scheduler->opened; i++)
        if (scheduler->items[i].started < scheduler->items[i].tasks) {
            start_task(scheduler, &scheduler->items[i]);
            return true;
        }
    if (scheduler->opened == scheduler->count || tv_output_is_lost())
        return false;
    open_item(scheduler, &scheduler->items[scheduler->opened++]);
    return true;
}

TvPool *tv_pool_for(TvArena *arena, const TvArguments *arguments) {
    size_t jobs = (size_t)tv_option_number(arguments, "jobs", (double)tv_processor_count());
    return tv_pool_new(arena, jobs, tv_limits_of(arguments, DEFAULT_TIMEOUT_SECONDS));
}

TvRunSummary tv_run(TvArena *arena, const TvRunRequest *run, TvInputs inputs) {
    Scheduler scheduler = {.arena = arena,
                           .run = run,
                           .contracts.arena = arena,
                           .count = inputs.count,
                           .pool = tv_pool_for(arena, run->arguments),
                           .cache = tv_cache_open(arena, run->arguments),
                           .items = TV_NEW_ARRAY(arena, Item, inputs.count)};
    for (size_t i = 0; i < inputs.count; i++)
        scheduler.items[i].input = &inputs.items[i];
    for (;;) {
        bool advanced = advance(&scheduler);
        while (scheduler.delivered < scheduler.opened &&
               is_ready(&scheduler, &scheduler.items[scheduler.delivered]))
            deliver(&scheduler, &scheduler.items[scheduler.delivered++]);
        if (advanced)
            continue;
        if (tv_pool_is_idle(scheduler.pool))
            break;
        tv_show_progress(scheduler.completed, scheduler.count, inputs.items[scheduler.delivered].path);
        finish_task(&scheduler, tv_pool_wait(scheduler.pool));
    }
    tv_clear_progress();
    return scheduler.summary;
}
