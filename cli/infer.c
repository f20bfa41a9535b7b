/* `tileverify infer`. Standard output has the contract, or else the report. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/dump.h"
#include "cli/inference.h"
#include "cli/inputs.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "cli/producers.h"
#include "cli/workers.h"
#include "reader/encoding.h"
#include "report/escape.h"
#include "report/terminal.h"

enum { DEFAULT_TIMEOUT_SECONDS = 600 };

static const TvOption infer_options[] = {
    {"write", 'w', NULL, "save the contract, and so confirm its `unconfirmed` clauses"},
    {"checks", 0, "races,bounds,values,hardware", "what the contract must prove (default: all)"},
    {"timeout", 0, "SECONDS", "per dump (default: 600)"},
    {"memory", 0, "N", "MiB per dump (default: 4096)"},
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
    TvText confirmed; /* a line for each condition that the contract gains, with its function */
    TvStatus status;
    TvError error;
} InferenceTask;

static void note(InferenceTask *task, const TvProblem *problem, const char *text) {
    tv_appendf(
        &task->report, "%s\n",
        tv_escape(task->arena, TV_FOR_TERMINAL,
                  tv_format(task->arena, "%s: %s: %s", task->dump.file.path, problem->function_name, text)));
}

static void report_failure(InferenceTask *task, const TvProblem *problem, const TvInference *inference) {
    json_t *record = tv_record_verdict(task->arena, problem, &inference->verdict);
    tv_append(&task->report, tv_record_text(task->arena, record, tv_wants_colour(task->arguments)));
    task->status = tv_worse_status(task->status, tv_record_status(record));
    json_decref(record);
    note(task, problem, tv_format(task->arena, "no contract: %s", tv_why_not_proved(inference)));
}

static void list_clauses(InferenceTask *task, const TvProblem *problem, TvAmendments clauses) {
    TV_EACH (clause, clauses)
        tv_appendf(&task->confirmed, "  %s\n",
                   tv_escape(task->arena, TV_FOR_TERMINAL,
                             tv_format(task->arena, "%s: %s", problem->function_name, clause->text)));
    TV_EACH (clause, clauses)
        tv_appendf(&task->report, "  %s\n",
                   tv_escape(task->arena, TV_FOR_TERMINAL,
                             tv_format(task->arena, "%s%s%s", clause->text, clause->comment ? "  # " : "",
                                       clause->comment ? clause->comment : "")));
}

static void report_proof(InferenceTask *task, const TvProblem *problem, const TvInference *inference,
                         TvAmendments clauses) {
    if (clauses.count == 0)
        note(task, problem, "proved");
    else if (problem->launches.count == 0)
        note(task, problem,
             "proved, but with no recorded launch to vouch for these conditions; confirm each:");
    else if (inference->is_exact)
        note(task, problem, "proved only for exact recorded values, the last resort:");
    else
        note(task, problem, "proved, if every caller meets these conditions:");
    list_clauses(task, problem, clauses);
}

/* With no launch to show more, the weakest: only an axis that the kernel never uses is 1. */
static TvAmendments any_grid(TvArena *arena, const TvProblem *problem) {
    const bool *is_used = problem->axis_is_used;
    TvAmendments grid = {0};
    TV_PUSH(arena, grid,
            (TvAmendment){.kind = TV_ADD_VALUE,
                          .key = "grid",
                          .text = tv_format(arena, "[%s, %s, %s]", is_used[0] ? "any" : "1",
                                            is_used[1] ? "any" : "1", is_used[2] ? "any" : "1")});
    return grid;
}

/* What a capture has generalised, and what the user's own grid already proves, need nothing more. */
static bool generalise(TvArena *arena, TvDraft *draft, const TvInferOptions *options) {
    const TvProblem *problem = tv_bind_draft(draft, false);
    if (!problem || !tv_amend_draft(draft, tv_admit_launches(arena, problem)) ||
        !(problem = tv_bind_draft(draft, true)))
        return false;
    if (options->is_traced || tv_draft_has_key(draft, "observed"))
        return true;
    if (problem->launches.count == 0)
        return problem->has_grid || tv_amend_draft(draft, any_grid(arena, problem));
    TvAmendments observed = tv_observe_launches(arena, problem, options);
    return observed.count == 0 || (problem->has_grid && tv_gate_passes(arena, problem, options)) ||
           tv_set_observed(draft, observed);
}

static bool infer_entry(InferenceTask *task, const TvFunction *entry) {
    TvDraft draft = {task->contract, task->path, task->dump.module, entry, &task->error};
    TvInferOptions options = tv_infer_options(tv_draft_has_key(&draft, "host"));
    options.checks = tv_verify_options(task->arguments).checks;
    TvAmendments clauses;
    const TvProblem *given = tv_bind_draft(&draft, false), *problem = NULL;
    if (!given ||
        !tv_confirm_clauses(
            &draft, tv_with_producers_proved(task->arena, &task->dump, entry, given, &(TvEnsuredList){0}),
            &clauses))
        return false;
    task->contract = draft.text;
    if (!generalise(task->arena, &draft, &options) || !(problem = tv_bind_draft(&draft, true)))
        return false;
    TvInference inference = tv_infer_contract(task->arena, problem, &options);
    if (!tv_passes(&inference.verdict)) {
        if (!given->has_grid && given->launches.count == 0 && tv_gate_passes(task->arena, given, &options))
            note(task, problem, "proved under the defaults");
        else
            report_failure(task, problem, &inference);
        if (clauses.count > 0 && tv_flag(task->arguments, "write")) {
            note(task, problem, "confirmed all the same:");
            list_clauses(task, problem, clauses);
        }
        return true;
    }
    TV_EACH (clause, inference.clauses)
        TV_PUSH(task->arena, clauses, *clause);
    report_proof(task, problem, &inference, clauses);
    if (!tv_amend_draft(&draft, inference.clauses))
        return false;
    task->contract = draft.text;
    return tv_bind_draft(&draft, true) != NULL;
}

static bool infer_dump(InferenceTask *task) {
    if (!tv_load_input(task->arena, task->input, &task->dump, &task->error))
        return false;
    const TvFile *original = task->dump.contract_file ? task->dump.contract_file : &(TvFile){.bytes = ""};
    tv_append_bytes(&task->contract, original->bytes, original->length);
    TV_EACH (entry, task->dump.entries)
        if (!infer_entry(task, *entry))
            return false;
    bool is_changed = task->contract.length != original->length ||
                      memcmp(tv_text_string(&task->contract), original->bytes, original->length) != 0;
    if (!tv_flag(task->arguments, "write") || !is_changed)
        return true;
    const TvText *text = &task->contract;
    if (!(task->dump.contract_file
              ? tv_edit_file(original, text->bytes, text->length, &task->error)
              : tv_write_output(TV_OUTPUT_NEW, task->path, text->bytes, text->length, &task->error)))
        return false;
    tv_appendf(&task->report, "wrote %s\n", tv_escape(task->arena, TV_FOR_TERMINAL, task->path));
    return true;
}

static void work(void *argument, int channel) {
    InferenceTask *task = argument;
    task->contract.arena = task->report.arena = task->confirmed.arena = task->arena = tv_arena_new();
    if (!infer_dump(task)) {
        tv_send(channel, "error", tv_json_new_text(task->error.message));
        return;
    }
    TvText decoded = tv_decode_text(task->arena, tv_text_string(&task->contract), task->contract.length);
    if (task->status == TV_STATUS_PASS && !tv_flag(task->arguments, "write"))
        tv_send(channel, "contract", tv_json_new_text(tv_text_string(&decoded)));
    tv_send(channel, "report", tv_json_new_text(tv_text_string(&task->report)));
    tv_send(channel, "confirmed", tv_json_new_text(tv_text_string(&task->confirmed)));
    tv_send(channel, "status", json_integer(task->status));
}

static TvStatus show(const TvInput *input, const TvFinished *finished) {
    const json_t *results = finished->results;
    if (tv_json_has(results, "error"))
        return (TvStatus)tv_complain("%s", tv_json_text(results, "error"));
    if (!tv_json_has(results, "status")) {
        if (finished->limit)
            tv_complain("%s: no contract was found: %s; raise --%s, or put the grid and what you know of the "
                        "launches in the contract",
                        input->path, finished->failure, finished->limit);
        else
            tv_complain("%s: no contract was found: %s", input->path, finished->failure);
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

/* The specialisations of a function mostly need the same. */
static void note_confirmed(TvArena *arena, const char *lines, TvNames *confirmed) {
    char *rest = NULL;
    for (const char *line = strtok_r(tv_format(arena, "%s", lines), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool is_new = true;
        TV_EACH (known, *confirmed)
            is_new &= strcmp(*known, line) != 0;
        if (is_new)
            TV_PUSH(arena, *confirmed, line);
    }
}

static void show_confirmed(TvArena *arena, TvNames confirmed) {
    tv_show(confirmed.count == 0
                ? "nothing was confirmed\n"
                : tv_format(arena, "confirmed %zu %s, which every caller must now meet:\n", confirmed.count,
                            confirmed.count == 1 ? "condition" : "conditions"));
    TV_EACH (line, confirmed)
        tv_show(tv_format(arena, "%s\n", *line));
}

static TvStatus infer_input(TvArena *arena, const TvArguments *arguments, TvPool *pool, const TvInput *input,
                            TvNames *confirmed) {
    if (input->error)
        return (TvStatus)tv_complain("%s", input->error);
    InferenceTask task = {.arguments = arguments, .input = input, .path = input->contract};
    if (!task.path)
        task.path = tv_format(arena, "%s.yaml", tv_without_extension(arena, input->path));
    if (tv_flag(arguments, "write") && !input->contract &&
        (strcmp(input->path, "-") == 0 || tv_path_exists(task.path)))
        return (TvStatus)tv_complain(
            "%s: --write would have no file, or replace one that was not read; name it with --contract",
            input->path);
    tv_pool_start(pool, work, &task);
    TvFinished finished = tv_pool_wait(pool);
    tv_clear_progress();
    TvStatus status = show(input, &finished);
    if (tv_json_has(finished.results, "confirmed"))
        note_confirmed(arena, tv_json_text(finished.results, "confirmed"), confirmed);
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
    TvPool *pool = tv_pool_new(arena, 1, tv_limits_of(arguments, DEFAULT_TIMEOUT_SECONDS));
    TvStatus status = TV_STATUS_PASS;
    TvNames confirmed = {0};
    TV_EACH (input, inputs) {
        tv_show_progress((size_t)(input - inputs.items), inputs.count, input->path);
        status = tv_worse_status(status, infer_input(arena, arguments, pool, input, &confirmed));
    }
    if (inputs.count > 1)
        show_confirmed(arena, confirmed);
    return (int)status;
}

const TvCommand tv_infer_command = {"infer",
                                    "PATH...",
                                    "Print a contract under which the kernel is proved",
                                    {tv_input_options, infer_options},
                                    run_infer};
