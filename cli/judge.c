#include "cli/judge.h"

#include "cli/cache.h"
#include "cli/workers.h"
#include "encoder/verify.h"
#include "runner/replay.h"

static json_t *survey(TvArena *arena, const TvDump *dump) {
    size_t document_count = dump->contract ? tv_contract_document_count(dump->contract) : 0;
    json_t *result = json_object(), *entries = tv_json_add_array(result, "entries");
    TV_EACH (entry, dump->entries) {
        json_t *described = tv_json_push_object(entries),
               *documents = tv_json_add_array(described, "documents");
        tv_json_set_text(described, "kernel", (*entry)->name);
        for (size_t document = 0; document < document_count; document++)
            if (tv_contract_document_serves(dump->contract, document, *entry))
                tv_json_push(documents, json_integer((json_int_t)document));
    }
    tv_json_set_integer(result, "document_count", (int64_t)document_count);
    TvPaths named = dump->contract ? tv_contract_files(arena, dump->contract) : (TvPaths){0};
    tv_json_set(result, "dependencies", tv_cache_dependencies(named.items, named.count));
    return result;
}

static json_t *refuse(const TvJob *job, const char *function, const char *reason) {
    json_t *record = tv_record_failure(job->dump->file.path, job->dump->entries.items[job->entry]->name,
                                       function, TV_ERROR, reason);
    tv_json_set_text(record, "contract", job->input->contract);
    return record;
}

static json_t *judge_entry(TvArena *arena, const TvJob *job, int channel) {
    const TvDump *dump = job->dump;
    const TvFunction *entry = dump->entries.items[job->entry];
    TvError error;
    const TvProblem *problem = tv_bind_problem(arena, dump->module, entry, dump->contract, &error);
    if (!problem)
        return refuse(job, entry->name, error.message);
    tv_send(channel, "function", tv_json_new_text(problem->function_name));

    TvVerifyOptions options = {.replay = tv_replay,
                               .recorded_launches_only = tv_flag(job->arguments, "launches")};
    if (options.recorded_launches_only && !problem->launches.count)
        return refuse(job, problem->function_name,
                      tv_format(arena,
                                "%s: --launches needs a contract with `launches`, and this kernel has none",
                                dump->file.path));
    TvVerdict verdict = tv_verify(arena, problem, &options);
    return tv_record_verdict(arena, problem, &verdict);
}

/* The process ends after this, and its memory with it. */
void tv_judge(void *task, int channel) {
    const TvJob *job = task;
    TvArena *arena = tv_arena_new();
    if (!job->dump->module) {
        TvError error;
        if (!tv_parse_dump(arena, job->dump, &error)) {
            tv_send(channel, "error", tv_json_new_text(error.message));
            return;
        }
        tv_send(channel, "survey", survey(arena, job->dump));
        if (job->dump->entries.count > 1 || job->input->in_other_shard)
            return;
    }
    tv_send(channel, "record", judge_entry(arena, job, channel));
}
