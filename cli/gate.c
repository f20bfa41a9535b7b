#include "cli/gate.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/version.h"
#include "cli/console.h"
#include "cli/evidence.h"
#include "cli/excuse.h"
#include "cli/incomplete.h"
#include "cli/output.h"
#include "encoder/verify.h"
#include "report/baseline.h"
#include "report/caveats.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/phrases.h"
#include "report/terminal.h"

const TvOption tv_gate_options[] = {
    {"format", 0, "text|json|sarif|junit", "what goes to standard output (default: text)"},
    {"sarif", 0, "FILE", "write SARIF there as well"},
    {"sarif-for-github", 0, NULL, "leave excused findings out of SARIF (default: under GitHub Actions)"},
    {"junit", 0, "FILE", "write JUnit XML there as well"},
    {"html", 0, "FILE", "write a page that sums up the run, and links to its traces and proofs"},
    {"quiet", 'q', NULL, "in text, show only the kernels that fail"},
    {"verbose", 'v', NULL, "in text, show each kernel by itself, with its assumptions"},
    {"color", 0, "auto|always|never", "colour in text (default: on a terminal, unless NO_COLOR is set)"},
    {"checks", 0, "races,bounds,values,hardware", "what to check; races always are (default: all)"},
    {"strict", 0, NULL, "fail a proof that assumes accesses stay in bounds"},
    {"baseline", 0, "FILE", "let the findings and unknowns listed there pass"},
    {"write-baseline", 0, "FILE", "list this run's findings and unknowns there"},
    {"shard", 0, "I/N", "judge only the I-th of N parts of the dumps, from 1"},
    {0},
};

typedef struct {
    TvArena *arena;
    const TvArguments *arguments;
    bool is_text;
    TvExcuses *excuses;
    json_t *records, *fixed;
    TvEpilogue epilogue;
    json_t *more;   /* what that adds to the JSON report */
    size_t settled; /* how many records have their status, and are shown */
    TvStatus status;
    size_t failures;
} Gate;

static void fail_with(Gate *gate, const char *message) {
    tv_complain("%s", message);
    gate->status = tv_worse_status(gate->status, TV_STATUS_ERROR);
}

static void settle_next(Gate *gate, TvArena *arena) {
    json_t *record = json_array_get(gate->records, gate->settled++);
    TvStatus status = tv_record_status(record);
    gate->status = tv_worse_status(gate->status, status);
    gate->failures += status != TV_STATUS_PASS;
    if (gate->is_text)
        tv_log_progress(gate->failures);
    tv_json_set_flag(record, "passed", status == TV_STATUS_PASS);
    bool colour = tv_wants_colour(gate->arguments);
    if (gate->is_text && tv_flag(gate->arguments, "verbose"))
        tv_show(status == TV_STATUS_PASS && tv_flag(gate->arguments, "quiet")
                    ? tv_passing_record_text(arena, record, colour)
                    : tv_record_text(arena, record, colour));
    if (tv_record_outcome(record) == TV_ERROR && !tv_streams_are_joined())
        tv_complain("%s", tv_json_text(record, "reason"));
}

/* To keep the order, the records after one that must wait for the whole run wait too. */
static void take_record(void *context, TvArena *arena, json_t *record) {
    Gate *gate = context;
    tv_json_push(gate->records, json_incref(record));
    if (tv_excuse(gate->excuses, record) && gate->settled + 1 == json_array_size(gate->records))
        settle_next(gate, arena);
}

static void take_mention(void *context, const char *file, const char *kernel, const char *function) {
    tv_note_other_shard(((Gate *)context)->excuses, file, kernel, function);
}

static const char *checkout_root(TvArena *arena) {
    const char *workspace = getenv("GITHUB_WORKSPACE");
    return tv_absolute_path(arena, workspace && *workspace ? workspace : ".");
}

static bool is_on_github(void) {
    const char *actions = getenv("GITHUB_ACTIONS");
    return actions && strcmp(actions, "true") == 0;
}

static const char *sarif_report(const Gate *gate) {
    return tv_sarif_report(gate->arena, gate->records, checkout_root(gate->arena),
                           is_on_github() || tv_flag(gate->arguments, "sarif-for-github"));
}

static const char *junit_report(const Gate *gate) {
    return tv_junit_report(gate->arena, gate->records);
}

static const char *overview_page(const Gate *gate) {
    const char *folder = tv_folder_of(gate->arena, tv_option(gate->arguments, "html"));
    return tv_overview_page(
        gate->arena, &(TvOverview){gate->records, gate->fixed, gate->status, folder, tv_relative_path});
}

static const struct {
    const char *option;
    TvOutputKind kind;
    const char *(*text)(const Gate *gate);
} reports[] = {{"sarif", TV_OUTPUT_SARIF, sarif_report},
               {"junit", TV_OUTPUT_JUNIT, junit_report},
               {"html", TV_OUTPUT_OVERVIEW, overview_page}};

static void save_reports(Gate *gate) {
    for (size_t i = 0; i < TV_COUNT_OF(reports); i++) {
        const char *path = tv_option(gate->arguments, reports[i].option);
        const char *text = path ? reports[i].text(gate) : NULL;
        TvError error;
        if (text && !tv_write_output(reports[i].kind, path, text, strlen(text), &error))
            fail_with(gate, error.message);
    }
}

static void report_to_github(Gate *gate) {
    const char *summary_path = getenv("GITHUB_STEP_SUMMARY");
    if (!is_on_github())
        return;
    const char *annotations = tv_github_annotations(gate->arena, gate->records, checkout_root(gate->arena));
    if (gate->is_text)
        tv_show(annotations);
    else
        tv_write_all(STDERR_FILENO, annotations, strlen(annotations));
    if (!summary_path || !*summary_path)
        return;
    const char *summary = tv_github_summary(gate->arena, gate->records, gate->fixed);
    int descriptor = open(summary_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 || !tv_write_all(descriptor, summary, strlen(summary)))
        fail_with(gate, tv_format(gate->arena, "%s: cannot write the job summary", summary_path));
    if (descriptor >= 0)
        close(descriptor);
}

static const char *closing_text(const Gate *gate) {
    TvText text = {.arena = gate->arena};
    TV_EACH_JSON (finding, gate->fixed) {
        const char *line =
            tv_format(gate->arena, "fixed since the baseline: %s", tv_baseline_phrase(gate->arena, finding));
        tv_appendf(&text, "%s\n", tv_escape(gate->arena, TV_FOR_TERMINAL, line));
    }
    size_t partial = 0;
    TV_EACH_JSON (record, gate->records)
        partial += tv_json_has(record, "uncovered") && tv_record_status(record) == TV_STATUS_PASS;
    if (partial > 0 && tv_flag(gate->arguments, "quiet"))
        tv_appendf(&text,
                   "uncovered: some inputs of the wrappers of %zu passing kernel%s; without --quiet they are "
                   "listed\n",
                   partial, partial == 1 ? "" : "s");
    const char *bases = tv_phrase_bases(gate->arena, gate->records);
    if (*bases && json_array_size(gate->records) != 1 && !tv_flag(gate->arguments, "quiet"))
        tv_appendf(&text, "%s\n", bases);
    if (json_array_size(gate->records) != 1 || tv_flag(gate->arguments, "quiet"))
        tv_appendf(&text, "%s\n", tv_phrase_tally(gate->arena, gate->records));
    return tv_text_string(&text);
}

static const char *json_report(const Gate *gate, size_t cached) {
    json_t *report = json_pack("{s:i, s:{s:s, s:s}, s:O, s:O, s:I, s:i}", "version", 1, "tool", "version",
                               TV_VERSION, "z3", tv_solver_version(), "kernels", gate->records, "fixed",
                               gate->fixed, "cached", (json_int_t)cached, "status", gate->status);
    if (gate->more)
        json_object_update(report, gate->more);
    const char *text = tv_json_readable(gate->arena, report);
    json_decref(report);
    return text;
}

static const char *final_report(const Gate *gate, size_t cached) {
    if (gate->is_text)
        return closing_text(gate);
    if (tv_option_is(gate->arguments, "format", "sarif"))
        return sarif_report(gate);
    if (tv_option_is(gate->arguments, "format", "junit"))
        return junit_report(gate);
    return json_report(gate, cached);
}

static void protect_inputs(TvInputs inputs) {
    TV_EACH (input, inputs) {
        tv_protect_input(input->path);
        if (input->contract)
            tv_protect_input(input->contract);
    }
}

static bool prepare_outputs(const TvArguments *arguments, TvError *error) {
    for (size_t i = 0; i < TV_COUNT_OF(reports); i++)
        if (tv_flag(arguments, reports[i].option) &&
            !tv_may_write_output(reports[i].kind, tv_option(arguments, reports[i].option), error))
            return false;
    const char *proofs = tv_option(arguments, "proofs"), *traces = tv_option(arguments, "counterexamples");
    return (!proofs || tv_make_folder(proofs, error)) && (!traces || tv_make_folder(traces, error));
}

void tv_withdraw_reports(TvArena *arena, const TvArguments *given) {
    TvError ignored;
    if (!tv_find_option(arena, given->command, "sarif", &ignored))
        return;
    TvArguments arguments = *given;
    TvSettings settings;
    tv_load_settings(arena, &arguments, &settings, &ignored);
    TV_EACH (operand, arguments.operands)
        tv_protect_input(*operand);
    for (size_t i = 0; i < TV_COUNT_OF(reports); i++)
        if (tv_flag(&arguments, reports[i].option))
            tv_remove_output(reports[i].kind, tv_option(&arguments, reports[i].option));
    if (tv_flag(&arguments, "proofs")) {
        TvInputs inputs = {0};
        tv_find_inputs(arena, &arguments, &settings, &inputs, &ignored);
        protect_inputs(inputs);
        tv_remove_proofs(arena, &arguments, inputs);
    }
}

bool tv_gate_shows_text(const TvArguments *arguments) {
    return !tv_flag(arguments, "format") || tv_option_is(arguments, "format", "text");
}

static void conclude(Gate *gate, TvRunSummary summary) {
    TvError error;
    bool is_closed = tv_close_excuses(gate->excuses, gate->fixed, &error);
    while (gate->settled < json_array_size(gate->records))
        settle_next(gate, gate->arena);
    if (gate->is_text && !tv_flag(gate->arguments, "verbose"))
        tv_show(tv_run_text(gate->arena, gate->records, tv_flag(gate->arguments, "quiet"),
                            tv_wants_colour(gate->arguments)));
    gate->more = gate->epilogue ? gate->epilogue(gate->arguments, gate->records) : NULL;
    if (!is_closed)
        fail_with(gate, error.message);
    save_reports(gate);
    report_to_github(gate);
    tv_show(final_report(gate, summary.cached));
}

int tv_run_gate_then(TvArena *arena, TvArguments *arguments, TvWork judge, TvEpilogue epilogue) {
    TvError error;
    TvSettings settings;
    TvInputs inputs;
    if (!tv_load_settings(arena, arguments, &settings, &error) ||
        !tv_find_inputs(arena, arguments, &settings, &inputs, &error))
        return tv_complain("%s", error.message);
    if (tv_flag(arguments, "recorded-contents") && !tv_flag(arguments, "launches"))
        return tv_complain("--recorded-contents needs --launches");
    tv_add_incomplete_folders(arena, &inputs);
    protect_inputs(inputs);
    Gate gate = {.arena = arena,
                 .arguments = arguments,
                 .excuses = tv_open_excuses(arena, arguments, &error),
                 .epilogue = epilogue,
                 .is_text = tv_gate_shows_text(arguments)};
    if (!gate.excuses || !prepare_outputs(arguments, &error))
        return tv_complain("%s", error.message);

    if (gate.is_text)
        tv_log_progress(0);
    gate.records = json_array();
    gate.fixed = json_array();
    bool has_baseline = tv_flag(arguments, "baseline") || tv_flag(arguments, "write-baseline");
    TvRunSummary summary = tv_run(
        arena,
        &(TvRunRequest){arguments, &settings, judge, take_record, has_baseline ? take_mention : NULL, &gate},
        inputs);
    if (summary.lost_evidence)
        gate.status = tv_worse_status(gate.status, TV_STATUS_ERROR);
    /* With its output lost the run has stopped early, and a report of the part would pass for the whole. */
    if (!tv_output_is_lost())
        conclude(&gate, summary);
    json_decref(gate.records);
    json_decref(gate.fixed);
    json_decref(gate.more);
    return (int)gate.status;
}

int tv_run_gate(TvArena *arena, TvArguments *arguments, TvWork judge) {
    return tv_run_gate_then(arena, arguments, judge, NULL);
}
