/* `tileverify capture`. The command has standard output to itself, so all is said on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cache.h"
#include "cli/capture/folder.h"
#include "cli/capture/watch.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/incomplete.h"
#include "cli/workers.h"
#include "report/escape.h"

static const TvOption capture_options[] = {
    {"output", 'o', "DIR", "the folder of dumps and contracts"},
    {"check", 0, NULL,
     "write nothing; fail on a stale, missing or orphaned dump, or a launch outside its contract"},
    {"no-gpu", 0, NULL, "put a stub in the driver's place, and run the kernels on the interpreter"},
    {"gpu-name", 0, "NAME", "the architecture that --no-gpu poses as (default: sm_90)"},
    {"keep-values", 0, NULL, "save the program's own array contents in contracts, in place of made-up ones"},
    {"guard-log", 0, "FILE", "add the launches that tileverify.guard logged there to the command's"},
    {"no-trace", 0, NULL, "do not trace PyTorch wrappers"},
    {"explore", 0, "COUNT",
     "specialisations to add, for each kernel, to those that were launched (default: 8)"},
    {"jobs", 'j', "N", "kernel functions whose contracts are made at once (default: one per processor)"},
    {"timeout", 0, "SECONDS", "for each contract; one that takes longer is not written (default: 600)"},
    {"memory", 0, "N", "MiB for each contract; one that needs more is not written (default: 4096)"},
    {0},
};

static const char unfinished[] = "did not finish";

/* `why` is NULL once the folder is whole. */
static bool mark_folder(const TvCapture *capture, const char *why) {
    TvError error;
    if (capture->only_checks)
        return true;
    if (!why)
        tv_mark_complete(capture->arena, capture->folder);
    else if (!tv_mark_incomplete(capture->arena, capture->folder, why, &error))
        return !tv_complain("%s", error.message);
    return true;
}

static const char *why_incomplete(const TvCapture *capture, const TvWatch *watch, bool has_error) {
    if (watch->status)
        return tv_format(capture->arena, "ran a command that failed with status %d", watch->status);
    if (has_error)
        return "ended with an error";
    return capture->tally.unsaved ? "saw a launch outside a contract that it may not edit" : NULL;
}

static int conclude(TvCapture *capture, const TvWatch *watch) {
    const TvCatch *catch = &watch->catch;
    const TvCaptureTally *tally = &capture->tally;
    if (watch->was_interrupted)
        return tv_complain("interrupted; nothing was saved");
    TV_EACH (fault, catch->faults)
        tv_complain("%s", *fault);
    if (catch->kernels.count == 0 && catch->faults.count == 0)
        tv_complain("%s", watch->lacks_driver
                              ? "no kernel was launched, and there is no CUDA driver; see --no-gpu"
                              : "the command launched no Tile IR or Triton kernel");
    /* Where the folder cannot be made, saving the first dump says so. */
    if (!capture->only_checks && catch->kernels.count > 0 && tv_make_folder(capture->folder, &(TvError){0}) &&
        !mark_folder(capture, unfinished))
        return TV_STATUS_ERROR;
    tv_settle_folder(capture, catch, watch->status == 0 && catch->faults.count == 0);
    TV_EACH (remark, catch->remarks)
        (void)fprintf(stderr, "%s\n", tv_escape(capture->arena, TV_FOR_TERMINAL, *remark));
    const size_t unresolved = tally->findings + tally->unchecked;
    if (catch->kernels.count > 0)
        (void)fprintf(
            stderr, "captured %zu %s: %zu %s written%s\n", catch->kernels.count,
            catch->kernels.count == 1 ? "kernel" : "kernels", tally->written,
            tally->written == 1 ? "file" : "files",
            unresolved ? tv_format(capture->arena, ", %zu to resolve", unresolved)
                       : tv_format(capture->arena, "; `tileverify %s` gives the verdicts", capture->folder));
    bool has_error =
        tally->errors || tally->unchecked || catch->faults.count > 0 || catch->kernels.count == 0;
    has_error |= !mark_folder(capture, why_incomplete(capture, watch, has_error));
    return tally->findings ? TV_STATUS_RACE : has_error ? TV_STATUS_ERROR : TV_STATUS_PASS;
}

static bool read_pose(const TvArguments *arguments, const char **pose, TvError *error) {
    const char *name = tv_option(arguments, "gpu-name");
    *pose = !tv_flag(arguments, "no-gpu") ? NULL : name ? name : "sm_90";
    if (name && !*pose)
        return tv_fail(error, "--gpu-name goes with --no-gpu");
    size_t digits = name && strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    return !name || (digits >= 2 && digits <= 3 && !name[3 + digits]) ||
           tv_fail(error, "--gpu-name: expected a name such as sm_100, found `%s`", name);
}

/* To the Python hooks. */
static bool pass_on_options(TvArena *arena, const TvArguments *arguments, TvError *error) {
    const char *explore = tv_option(arguments, "explore");
    if (explore && (!*explore || explore[strspn(explore, "0123456789")]))
        return tv_fail(error, "--explore: expected a whole number, found `%s`", explore);
    if (explore && tv_flag(arguments, "no-trace"))
        return tv_fail(error, "--explore needs the traces that --no-trace turns off");
    explore = tv_flag(arguments, "no-trace") ? "off" : explore;
    if (explore)
        setenv("TILEVERIFY_EXPLORE", explore, true);
    const char *cache = tv_cache_folder(arena, arguments);
    if (cache)
        setenv("TILEVERIFY_CACHE", tv_absolute_path(arena, cache), true);
    return true;
}

static int run_capture(TvArena *arena, TvArguments *arguments) {
    TvCapture capture = {.arena = arena,
                         .folder = tv_option(arguments, "output"),
                         .limits = tv_limits_of(arguments, 600),
                         .only_checks = tv_flag(arguments, "check"),
                         .keeps_values = tv_flag(arguments, "keep-values"),
                         .jobs = (size_t)tv_option_number(arguments, "jobs", (double)tv_processor_count()),
                         .lines.arena = arena};
    TvWatch watch = {.command = arguments->operands,
                     .catch = {.find_needs = tv_find_needs, .context = &capture}};
    TvError error;
    if (!capture.folder || watch.command.count == 0)
        return tv_complain("`capture` needs a folder and a command: tileverify capture -o DIR -- COMMAND...");
    if (getenv(TV_CAPTURE_FOLDER))
        return tv_complain("this already runs under `tileverify capture`");
    if (tv_path_exists(capture.folder) && !tv_is_folder(capture.folder))
        return tv_complain("%s is not a folder", capture.folder);
    if (!capture.only_checks && !tv_could_make_folder(arena, capture.folder, &error))
        return tv_complain("%s", error.message);
    /* The options in a project's settings are those of the gate. */
    if (!read_pose(arguments, &watch.pose, &error) ||
        !tv_load_settings(arena, &(TvArguments){.command = &tv_check_command}, &capture.settings, &error))
        return tv_complain("%s", error.message);
    const char *log = tv_option(arguments, "guard-log");
    if (!pass_on_options(arena, arguments, &error) ||
        (log && !tv_read_text_file(arena, log, &watch.guard_log, &error)))
        return tv_complain("%s", error.message);
    if (!mark_folder(&capture, unfinished))
        return TV_STATUS_ERROR;
    int status = tv_watch_command(arena, &watch, &error) ? conclude(&capture, &watch)
                                                         : tv_complain("%s", error.message);
    return watch.status ? watch.status : status;
}

const TvCommand tv_capture_command = {
    "capture",
    "-o DIR -- COMMAND...",
    "Run a program, and save a dump and a contract for each kernel it launches",
    {capture_options},
    run_capture};
