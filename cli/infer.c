/* `tileverify infer`. Standard output has the contract, or else the report. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/dump.h"
#include "cli/inputs.h"
#include "cli/workers.h"
#include "encoder/infer/infer.h"
#include "reader/amend.h"
#include "reader/encoding.h"
#include "report/escape.h"
#include "report/terminal.h"
#include "runner/replay.h"

enum { DEFAULT_TIMEOUT_SECONDS = 300 };

static const TvOption infer_options[] = {
    {"write", 'w', NULL, "add what was found to the contract, or save a new one beside the dump"},
    {"timeout", 0, "SECONDS", "per dump (default: 300)"},
    {0},
};

/* One dump, in its worker. */
typedef struct {
    TvArena *arena;
    const TvArguments *arguments;
    const TvInput *input;
    const char *path; /* of the contract, which need not exist */
    TvDump dump;
    TvText contract, report;
    TvStatus status;
    TvError error;
} Task;

static const TvProblem *bind_entry(Task *task, const TvFunction *entry, bool checks_launches) {
    const TvContractFile *contract = tv_read_contract(
        task->arena, task->path, tv_text_string(&task->contract), task->contract.length, &task->error);
    if (!contract)
        return NULL;
    return (checks_launches ? tv_bind_problem : tv_bind_unchecked)(task->arena, task->dump.module, entry,
                                                                   contract, &task->error);
}

static void note(Task *task, const TvProblem *problem, const char *text) {
    tv_appendf(
        &task->report, "%s\n",
        tv_escape(task->arena, TV_FOR_TERMINAL,
                  tv_format(task->arena, "%s: %s: %s", task->dump.file.path, problem->function_name, text)));
}

static void report_failure(Task *task, const TvProblem *problem, const TvVerdict *verdict) {
    TvStatus status = TV_STATUS_UNKNOWN;
    if (verdict->outcome == TV_RACE_FREE || verdict->rest_is_proved) {
        note(task, problem,
             "unknown: the recorded launches are race-free, but no contract was found that proves them so");
    } else {
        json_t *record = tv_record_verdict(task->arena, problem, verdict);
        tv_append(&task->report, tv_record_text(task->arena, record, tv_wants_colour(task->arguments)));
        status = tv_record_status(record);
        json_decref(record);
        note(task, problem,
             verdict->outcome == TV_RACE && problem->launches.count > 0
                 ? "no contract: a recorded launch races (an array without `values` may hold anything)"
                 : "no contract was found");
    }
    task->status = tv_worse_status(task->status, status);
}

static const char *summary(const TvInference *inference) {
    if (inference->is_unconfirmed)
        return "proved, but with no recorded launch to vouch for the conditions: confirm each that is marked";
    if (inference->is_exact)
        return "proved only for exact recorded values, the last resort";
    return inference->amendments.count > 0 ? "proved" : "proved, with nothing to add";
}

static bool infer_entry(Task *task, const TvFunction *entry) {
    const TvText before = task->contract;
    const TvProblem *problem = bind_entry(task, entry, false);
    if (!problem ||
        !tv_amend_contract(&task->contract, task->path, entry, tv_admit_launches(task->arena, problem),
                           &task->error) ||
        !(problem = bind_entry(task, entry, true)))
        return false;
    TvInference inference = tv_infer(task->arena, problem, &(TvInferOptions){tv_replay, tv_parse_expression});
    if (!inference.is_proved) {
        task->contract = before;
        report_failure(task, problem, &inference.verdict);
        return true;
    }
    note(task, problem, summary(&inference));
    if (!tv_amend_contract(&task->contract, task->path, entry, inference.amendments, &task->error))
        return false;
    return bind_entry(task, entry, true) != NULL;
}

static bool serves_an_entry(const TvDump *dump) {
    for (size_t document = 0; document < tv_contract_document_count(dump->contract); document++)
        TV_EACH (entry, dump->entries)
            if (tv_contract_document_serves(dump->contract, document, *entry))
                return true;
    return false;
}

static bool infer_dump(Task *task) {
    if (!tv_load_dump(task->arena, task->input->path, task->input->contract, &task->dump, &task->error))
        return false;
    if (task->dump.contract && !task->input->contract_is_shared && !serves_an_entry(&task->dump))
        return tv_fail(&task->error, "%s: no `kernel` there names an entry of %s", task->path,
                       task->dump.file.path);
    const TvFile *original = task->dump.contract_file ? task->dump.contract_file : &(TvFile){.bytes = ""};
    tv_append_bytes(&task->contract, original->bytes, original->length);
    TV_EACH (entry, task->dump.entries)
        if (!infer_entry(task, *entry))
            return false;
    bool is_changed = task->contract.length != original->length;
    if (!tv_flag(task->arguments, "write") || !is_changed)
        return true;
    if (!tv_write_file(task->path, task->contract.bytes, task->contract.length, &task->error))
        return false;
    tv_appendf(&task->report, "wrote %s\n", tv_escape(task->arena, TV_FOR_TERMINAL, task->path));
    return true;
}

static void work(void *argument, int channel) {
    Task *task = argument;
    task->contract.arena = task->report.arena = task->arena = tv_arena_new();
    if (!infer_dump(task)) {
        tv_send(channel, "error", tv_json_new_text(task->error.message));
        return;
    }
    TvText decoded = tv_decode_text(task->arena, tv_text_string(&task->contract), task->contract.length);
    if (task->status == TV_STATUS_PASS && !tv_flag(task->arguments, "write"))
        tv_send(channel, "contract", tv_json_new_text(tv_text_string(&decoded)));
    tv_send(channel, "report", tv_json_new_text(tv_text_string(&task->report)));
    tv_send(channel, "status", json_integer(task->status));
}

static TvStatus show(const TvInput *input, const TvFinished *finished) {
    const json_t *results = finished->results;
    if (tv_json_has(results, "error"))
        return (TvStatus)tv_complain("%s", tv_json_text(results, "error"));
    if (!tv_json_has(results, "status")) {
        tv_complain(
            "%s: no contract was found: %s%s", input->path, finished->failure,
            finished->timed_out
                ? "; raise --timeout, or put the grid and what you know of the launches in the contract"
                : "");
        return TV_STATUS_UNKNOWN;
    }
    if (tv_json_has(results, "contract")) {
        tv_show(tv_json_text(results, "contract"));
        (void)fputs(tv_json_text(results, "report"), stderr);
    } else {
        tv_show(tv_json_text(results, "report"));
    }
    return (TvStatus)tv_json_integer(results, "status");
}

static TvStatus infer_input(TvArena *arena, const TvArguments *arguments, TvPool *pool,
                            const TvInput *input) {
    if (input->error)
        return (TvStatus)tv_complain("%s", input->error);
    Task task = {.arguments = arguments, .input = input, .path = input->contract};
    if (!task.path)
        task.path = tv_format(arena, "%s.yaml", tv_without_extension(arena, input->path));
    if (tv_flag(arguments, "write") && !input->contract &&
        (strcmp(input->path, "-") == 0 || tv_path_exists(task.path)))
        return (TvStatus)tv_complain(
            "%s: --write would have no file, or replace one that was not read; name it with --contract",
            input->path);
    tv_pool_start(pool, work, &task);
    TvFinished finished = tv_pool_wait(pool);
    TvStatus status = show(input, &finished);
    json_decref(finished.results);
    return status;
}

/* One dump at a time, since several may add to one contract. */
static int run_infer(TvArena *arena, TvArguments *arguments) {
    TvError error;
    TvSettings settings;
    TvInputs inputs;
    if (!tv_load_settings(arena, arguments, &settings, &error))
        return tv_complain("%s", error.message);
    settings.require_contract = false;
    if (!tv_find_inputs(arena, arguments, &settings, &inputs, &error))
        return tv_complain("%s", error.message);
    if (inputs.count > 1 && !tv_flag(arguments, "write"))
        return tv_complain("infer prints the contract of one dump; for several, add --write");
    TvPool *pool = tv_pool_new(arena, 1, tv_option_number(arguments, "timeout", DEFAULT_TIMEOUT_SECONDS));
    TvStatus status = TV_STATUS_PASS;
    TV_EACH (input, inputs)
        status = tv_worse_status(status, infer_input(arena, arguments, pool, input));
    return (int)status;
}

const TvCommand tv_infer_command = {"infer",
                                    "FILE",
                                    "Print a contract under which the kernel is proved",
                                    {tv_input_options, infer_options},
                                    run_infer};
