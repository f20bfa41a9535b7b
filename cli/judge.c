#include "cli/judge.h"

#include "cli/cache.h"
#include "cli/decide.h"
#include "cli/evidence.h"
#include "cli/pair/judge.h"
#include "cli/producers.h"
#include "cli/twin.h"
#include "cli/workers.h"
#include "reader/contract/entry_name.h"
#include "report/accepted.h"
#include "runner/replay.h"

static json_t *survey(TvArena *arena, const TvDump *dump) {
    size_t document_count = dump->contract ? tv_contract_document_count(dump->contract) : 0;
    json_t *result = json_object(), *entries = tv_json_add_array(result, "entries");
    TV_EACH (entry, dump->entries) {
        json_t *described = tv_json_push_object(entries),
               *documents = tv_json_add_array(described, "documents");
        tv_json_set_text(described, "kernel", (*entry)->name);
        tv_json_set_text(described, "function", tv_function_name(arena, *entry));
        for (size_t document = 0; document < document_count; document++)
            if (tv_contract_document_serves(dump->contract, document, *entry))
                tv_json_push(documents, json_integer((json_int_t)document));
    }
    json_t *wanted = tv_json_add_array(result, "documents");
    for (size_t document = 0; document < document_count; document++) {
        const char *kernel = tv_contract_document_kernel(dump->contract, document);
        tv_json_push(wanted, tv_json_new_text(kernel ? kernel : ""));
    }
    TvPaths named = dump->contract ? tv_contract_files(arena, dump->contract) : (TvPaths){0};
    tv_add_producer_files(arena, dump->contract, &named);
    tv_json_set(result, "dependencies", tv_cache_dependencies(named.items, named.count));
    return result;
}

static json_t *refuse(TvArena *arena, const TvJob *job, const char *reason) {
    const TvFunction *entry = job->dump->entries.items[job->entry];
    json_t *record = tv_record_failure(job->dump->file.path, entry->name, tv_function_name(arena, entry),
                                       TV_ERROR, reason);
    tv_json_set_text(record, "contract", job->input->contract);
    return record;
}

TvVerifyOptions tv_verify_options(const TvArguments *arguments) {
    return (TvVerifyOptions){
        .replay = tv_replay,
        .checks = (tv_option_lists(arguments, "checks", "bounds") ? TV_CHECK_BOUNDS : 0) |
                  (tv_option_lists(arguments, "checks", "values") ? TV_CHECK_VALUES : 0) |
                  (tv_option_lists(arguments, "checks", "hardware") ? TV_CHECK_HARDWARE : 0),
        .recorded_launches_only = tv_flag(arguments, "launches"),
        .keeps_recorded_contents = tv_flag(arguments, "recorded-contents"),
        .is_exhaustive = tv_flag(arguments, "baseline") || tv_flag(arguments, "write-baseline"),
        .suggests_fixes = true,
        .insists_on_bounds = tv_flag(arguments, "strict")};
}

TvVerifyOptions tv_report_options(const TvArguments *arguments, TvVerifyOptions options) {
    options.describe_proof = true;
    options.certify = !tv_flag(arguments, "no-certificates");
    return options;
}

bool tv_judges_launches_only(const TvJob *job, const TvProblem *problem) {
    return tv_flag(job->arguments, "launches") && (problem->launches.count || !problem->host);
}

bool tv_secure_verdict(const TvJob *job, int channel, TvSequel sequel, const json_t *record) {
    const bool has_evidence = tv_evidence_is_due(job->arguments, record);
    if (has_evidence || sequel)
        tv_send(channel, "verdict", json_deep_copy(record));
    if (has_evidence)
        tv_extend_timeout(channel);
    return tv_flag(job->arguments, "proofs") && tv_record_status(record) == TV_STATUS_PASS;
}

static json_t *record_of(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                         const TvVerifyOptions *options, TvEnsuredList lost) {
    json_t *record = tv_record_verdict(arena, problem, verdict);
    TV_EACH (each, lost)
        tv_record_warn(record, "other",
                       tv_format(arena, "%s is not proved to ensure `%s`", each->dump, each->ensures),
                       problem->contract_path, 0);
    tv_record_doubt(record, TV_DOUBT_BOUNDS,
                    options->insists_on_bounds && verdict->bounds_assumed && verdict->outcome != TV_ERROR);
    tv_review_acceptances(arena, problem, verdict, options->checks, record);
    return record;
}

static json_t *judge_entry(TvArena *arena, const TvJob *job, int channel, TvSequel sequel) {
    const TvDump *dump = job->dump;
    const TvFunction *entry = dump->entries.items[job->entry];
    TvError error;
    const TvProblem *problem = tv_bind_problem(arena, dump->module, entry, dump->contract, &error);
    if (!problem)
        return refuse(arena, job, error.message);

    TvEnsuredList lost = {0};
    problem = tv_with_producers_proved(arena, dump, entry, problem, &lost);
    TvVerifyOptions options = tv_verify_options(job->arguments);
    options.recorded_launches_only = tv_judges_launches_only(job, problem);
    options.keeps_recorded_contents &= options.recorded_launches_only;
    if (options.recorded_launches_only && !problem->launches.count)
        return refuse(arena, job,
                      tv_format(arena,
                                "%s: --launches needs a contract with `launches`, and this kernel has none",
                                dump->file.path));
    TvVerdict verdict = tv_decide(arena, problem, options);
    json_t *record = record_of(arena, problem, &verdict, &options, lost);
    if (tv_secure_verdict(job, channel, sequel, record)) {
        json_decref(record);
        verdict = tv_decide(arena, problem, tv_report_options(job->arguments, options));
        record = record_of(arena, problem, &verdict, &options, lost);
    }
    tv_send(channel, "files", tv_compose_evidence(arena, job, problem, &verdict, record));
    if (sequel)
        sequel(arena, job, problem, &verdict, record);
    return record;
}

static bool pass_over_twin(TvArena *arena, const TvJob *job, int channel) {
    TvLikeness likeness = tv_compare_twins(arena, &job->dump->file, job->dump->twin);
    if (likeness == TV_TWINS_DIFFER)
        return false;
    json_t *message = json_pack("{s:[]}", "dependencies");
    if (likeness == TV_TWIN_IS_PARTIAL)
        tv_json_set_text(
            message, "remark",
            tv_format(arena, "%s: passed over, as the compiler left operands out of it; only %s is judged",
                      job->dump->file.path, job->dump->twin->path));
    tv_send(channel, "passed_over", message);
    return true;
}

/* The process ends after this, and its memory with it. */
void tv_judge_then(const TvJob *job, int channel, TvSequel sequel) {
    TvArena *arena = tv_arena_new();
    if (job->input->is_pair) {
        tv_judge_pair(arena, job, channel, sequel);
        return;
    }
    if (!job->dump->module) {
        if (job->dump->twin && pass_over_twin(arena, job, channel))
            return;
        TvError error;
        if (!tv_parse_dump(arena, job->dump, &error)) {
            tv_send(channel, "error", tv_json_new_text(error.message));
            return;
        }
        tv_send(channel, "survey", survey(arena, job->dump));
        if (job->dump->entries.count > 1 || job->input->in_other_shard)
            return;
    }
    tv_send(channel, "record", judge_entry(arena, job, channel, sequel));
}

void tv_judge(void *task, int channel) {
    tv_judge_then(task, channel, NULL);
}
