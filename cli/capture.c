/* `tileverify capture`. The command has standard output to itself, so all is said on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cache.h"
#include "cli/capture/contract.h"
#include "cli/capture/launch.h"
#include "cli/capture/paths.h"
#include "cli/capture/watch.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "model/allowed.h"
#include "reader/contract.h"
#include "reader/dump.h"
#include "report/escape.h"

#define DUMP_EXTENSION ".tileirbc"

static const TvOption capture_options[] = {
    {"output", 'o', "DIR", "the folder of dumps and contracts"},
    {"check", 0, NULL,
     "write nothing; fail on a stale, missing or orphaned dump, or a launch outside its contract"},
    {"no-gpu", 0, NULL, "put a stand-in in the driver's place, and run the kernels on the interpreter"},
    {"gpu-name", 0, "NAME", "the architecture that --no-gpu poses as (default: sm_90)"},
    {"keep-values", 0, NULL, "save the program's own array contents in contracts, in place of made-up ones"},
    {"no-trace", 0, NULL, "do not trace PyTorch wrappers"},
    {"explore", 0, "N", "specialisations to add, for each kernel, to those that were launched (default: 8)"},
    {"timeout", 0, "SECONDS", "for each contract; one that takes longer is not written (default: 600)"},
    {0},
};

typedef struct {
    TvArena *arena;
    const char *folder;
    double timeout;
    bool only_checks, keeps_values;
    TvSettings settings;
    TvMap claimed; /* the dumps that this run's kernels have, by file name */
    size_t written, findings, unchecked;
    bool has_error;
} Capture;

static void say(const Capture *capture, const char *word, const char *path, const char *detail) {
    const char *line = tv_format(capture->arena, "%-9s %s%s%s", word, path, *detail ? ": " : "", detail);
    tv_clear_progress();
    (void)fprintf(stderr, "%s\n", tv_escape(capture->arena, TV_FOR_TERMINAL, line));
}

static void find(Capture *capture, const char *word, const char *path, const char *detail) {
    say(capture, word, path, detail);
    capture->findings++;
}

static bool note_written(Capture *capture, const char *word, const char *path, const char *detail) {
    say(capture, word, path, detail);
    capture->written++;
    return true;
}

static bool save(Capture *capture, TvOutputKind kind, const TvFile *file, const char *detail,
                 TvError *error) {
    const char *word = tv_path_exists(file->path) ? "updated" : "new";
    return tv_make_folder(capture->folder, error) &&
           tv_write_output(kind, file->path, file->bytes, file->length, error) &&
           note_written(capture, word, file->path, detail);
}

static bool has_code(TvArena *arena, const char *path, const char *code, TvFile *saved) {
    TvError ignored;
    const char *its = tv_read_file(arena, path, saved, &ignored) ? tv_code_of(arena, saved, &ignored) : NULL;
    return its && strcmp(its, code) == 0;
}

/* Without the folders, which differ from one checkout to the next. */
static const char *source_lines(TvArena *arena, const TvFile *dump) {
    TvText text = {.arena = arena};
    TvError ignored;
    const TvModule *module = tv_read_dump(arena, dump->path, dump->bytes, dump->length, &ignored);
    TV_REQUIRE(module);
    TV_EACH (function, module->functions)
        TV_EACH (op, (*function)->ops)
            for (const TvLocation *at = &(*op)->source; at && at->file; at = at->caller)
                tv_appendf(&text, "%s:%d:%d ", tv_base_name(at->file), at->line, at->column);
    return tv_text_string(&text);
}

static bool has_absolute_paths(TvArena *arena, TvFile dump) {
    const char *before = dump.bytes;
    return tv_make_paths_relative(arena, &dump, &(TvError){0}) && dump.bytes != before;
}

static bool update_dump(Capture *capture, const TvCaughtKernel *kernel, const char *path, TvError *error) {
    TvArena *arena = capture->arena;
    TvFile saved, fresh = {path, kernel->bytecode.bytes, kernel->bytecode.length};
    bool exists = tv_path_exists(path), is_current = exists && has_code(arena, path, kernel->code, &saved);
    if (is_current && strcmp(source_lines(arena, &saved), source_lines(arena, &fresh)) == 0)
        return capture->only_checks || !has_absolute_paths(arena, saved) ||
               save(capture, TV_OUTPUT_BYTECODE, &fresh, "its source paths are now relative", error);
    if (!capture->only_checks)
        return save(capture, TV_OUTPUT_BYTECODE, &fresh, is_current ? "its source lines moved" : "", error);
    if (is_current)
        say(capture, "moved", path, "its code is the same, but its source lines are not");
    else
        find(capture, exists ? "stale" : "missing", path,
             exists ? "the kernel now compiles to other code" : "this kernel was launched, and has no dump");
    return true;
}

static bool update_contract(Capture *capture, const TvCaughtKernel *kernel, const TvContractRequest *request,
                            TvError *error) {
    TvCapturedContract contract;
    if (!tv_capture_contract(capture->arena, kernel, request, &contract, error))
        return false;
    if (contract.misfit)
        find(capture, "unfit", contract.misfit, "");
    if (contract.breach)
        find(capture, "outside", request->path, contract.breach);
    if (contract.has_stale_host)
        find(capture, "stale", request->path, "its `host` is not what the wrapper now does");
    TvFile file = {request->path, contract.text.bytes, contract.text.length};
    if (file.length == 0)
        return true;
    if (!request->saved)
        return save(capture, TV_OUTPUT_NEW, &file, contract.summary, error);
    return tv_edit_file(request->saved, file.bytes, file.length, error) &&
           note_written(capture, "updated", file.path, contract.summary);
}

static bool settle(Capture *capture, const TvCaughtKernel *kernel, const char *name, TvError *error) {
    TvArena *arena = capture->arena;
    const char *dump = tv_join_path(arena, capture->folder, name);
    if (kernel->runs.skipped > 0)
        say(capture, "not run", dump,
            tv_format(arena, "%zu of %zu launches, whose outputs are unknown; %s", kernel->runs.skipped,
                      kernel->runs.skipped + kernel->runs.ran, kernel->runs.why));
    size_t written = capture->written;
    if (!update_dump(capture, kernel, dump, error))
        return false;
    if (!tv_path_exists(dump))
        return true;
    TvArguments gate = {.command = &tv_check_command};
    TvInputs inputs;
    TV_PUSH(arena, gate.operands, dump);
    if (!tv_find_inputs(arena, &gate, &capture->settings, &inputs, error))
        return false;
    const TvInput *input = inputs.items;
    TvFile saved;
    TvContractRequest request = {.path = input->contract
                                             ? input->contract
                                             : tv_format(arena, "%s.yaml", tv_without_extension(arena, dump)),
                                 .saved = input->contract ? &saved : NULL,
                                 .timeout = capture->timeout,
                                 .dump_has_changed = capture->written > written,
                                 .is_read_only = capture->only_checks || input->contract_is_shared};
    if (input->contract || !capture->only_checks)
        return (!input->contract || tv_read_file(arena, input->contract, &saved, error)) &&
               update_contract(capture, kernel, &request, error);
    find(capture, "missing", request.path, "this dump has no contract");
    return true;
}

/* The contract that the gate would use for this dump, bound to the kernel. NULL where there is none that
 * fits.
 */
static const TvProblem *saved_contract(const Capture *capture, TvArena *arena, const TvCaughtKernel *kernel,
                                       const char *dump) {
    TvArguments gate = {.command = &tv_check_command};
    TvInputs inputs;
    TvFile file;
    TvError ignored;
    TV_PUSH(arena, gate.operands, dump);
    const char *path =
        tv_path_exists(dump) && tv_find_inputs(arena, &gate, &capture->settings, &inputs, &ignored)
            ? inputs.items->contract
            : tv_mapped_contract(arena, &capture->settings, dump);
    if (!path || !tv_read_file(arena, path, &file, &ignored))
        return NULL;
    const TvProblem *own = kernel->layout.problem;
    const TvContractFile *contract = tv_read_contract(arena, file.path, file.bytes, file.length, &ignored);
    return contract ? tv_bind_problem(arena, own->module, own->entry, contract, &ignored) : NULL;
}

static void find_unchecked(Capture *capture, const TvCaughtKernel *kernel, const char *dump) {
    TvArena *arena = tv_arena_new();
    const TvProblem *problem = saved_contract(capture, arena, kernel, dump);
    const char *detail = NULL;
    for (size_t i = 0; problem && !detail && i < kernel->launches.count; i++) {
        TvArena *scratch = tv_arena_new();
        const TvCaughtLaunch *caught = &kernel->launches.items[i];
        TvLaunch launch;
        TvError why;
        TvLaunchCheck check = tv_read_raw_launch(scratch, problem, caught->raw, &launch, &why)
                                  ? tv_check_launch(problem, &launch, true, &why)
                                  : TV_LAUNCH_UNCHECKED;
        if (check == TV_LAUNCH_UNCHECKED || (check == TV_LAUNCH_LACKS_CONTENTS && !caught->awaits_contents))
            detail = tv_format(arena, "%s, in the launch %.300s", why.message, caught->text);
        tv_arena_free(scratch);
    }
    if (detail)
        say(capture, "unchecked", problem->contract_path ? problem->contract_path : dump, detail);
    capture->unchecked += detail != NULL;
    tv_arena_free(arena);
}

/* Kernels of one stem are numbered. */
static const char *dump_name(TvArena *arena, const TvCaughtKernel *kernel, size_t number) {
    return number == 1 ? tv_format(arena, "%s" DUMP_EXTENSION, kernel->stem)
                       : tv_format(arena, "%s-%zu" DUMP_EXTENSION, kernel->stem, number);
}

/* Which dump will be the kernel's is not settled while the command runs. */
static void find_needs(void *context, TvCaughtKernel *kernel) {
    const Capture *capture = context;
    TvArena *arena = tv_arena_new();
    bool exists = true;
    for (size_t number = 1; exists; number++) {
        const char *dump = tv_join_path(arena, capture->folder, dump_name(arena, kernel, number));
        const TvProblem *contract = saved_contract(capture, arena, kernel, dump);
        if (contract)
            tv_mark_needed(contract, kernel->uses);
        exists = tv_path_exists(dump);
    }
    tv_arena_free(arena);
}

/* With `wants_own`, only a file that has this kernel's code will do. */
static const char *claim_name(Capture *capture, TvCaughtKernel *kernel, bool wants_own) {
    TvArena *arena = capture->arena;
    for (size_t number = 1;; number++) {
        const char *name = dump_name(arena, kernel, number);
        const char *path = tv_join_path(arena, capture->folder, name);
        void **owner = tv_map_place(&capture->claimed, name, strlen(name));
        TvFile saved;
        if (wants_own && !tv_path_exists(path))
            return NULL;
        if (!*owner && (!wants_own || has_code(arena, path, kernel->code, &saved))) {
            *owner = kernel;
            return name;
        }
    }
}

static void settle_all(Capture *capture, const TvCatch *catch) {
    const char **names = TV_NEW_ARRAY(capture->arena, const char *, catch->kernels.count);
    for (size_t i = 0; i < catch->kernels.count; i++)
        names[i] = claim_name(capture, catch->kernels.items[i], true);
    for (size_t i = 0; i < catch->kernels.count; i++) {
        TvCaughtKernel *kernel = catch->kernels.items[i];
        TvError error;
        const char *name = names[i] ? names[i] : claim_name(capture, kernel, false);
        kernel->keeps_values = capture->keeps_values;
        tv_show_progress(i, catch->kernels.count, name);
        if (!settle(capture, kernel, name, &error))
            capture->has_error = tv_complain("%s", error.message);
        find_unchecked(capture, kernel, tv_join_path(capture->arena, capture->folder, name));
    }
    tv_clear_progress();
}

/* Nothing is ever deleted: the command may have been only some of the tests. */
static void find_orphans(Capture *capture) {
    TvNames names = {0};
    TvError error;
    if (tv_is_folder(capture->folder) && !tv_list_folder(capture->arena, capture->folder, &names, &error))
        capture->has_error = tv_complain("%s", error.message);
    TV_EACH (name, names) {
        if (strcmp(tv_extension(*name), DUMP_EXTENSION) != 0 ||
            tv_map_get(&capture->claimed, *name, strlen(*name)))
            continue;
        say(capture, "orphaned", tv_join_path(capture->arena, capture->folder, *name),
            "no launch used it; if its kernel is gone, delete it and its contract");
        capture->findings += capture->only_checks;
    }
}

static int conclude(Capture *capture, const TvWatch *watch) {
    const TvCatch *catch = &watch->catch;
    if (watch->was_interrupted)
        return tv_complain("interrupted; nothing was saved");
    TV_EACH (fault, catch->faults)
        capture->has_error = tv_complain("%s", *fault);
    if (catch->kernels.count == 0 && !capture->has_error)
        capture->has_error = tv_complain(
            "%s", watch->lacks_driver ? "no kernel was launched, and there is no CUDA driver; see --no-gpu"
                                      : "the command launched no Tile IR kernel");
    settle_all(capture, catch);
    if (watch->status == 0 && catch->faults.count == 0)
        find_orphans(capture);
    TV_EACH (remark, catch->remarks)
        (void)fprintf(stderr, "%s\n", tv_escape(capture->arena, TV_FOR_TERMINAL, *remark));
    if (catch->kernels.count > 0)
        (void)fprintf(stderr, "captured %zu %s: %zu %s written, %zu to resolve\n", catch->kernels.count,
                      catch->kernels.count == 1 ? "kernel" : "kernels", capture->written,
                      capture->written == 1 ? "file" : "files", capture->findings + capture->unchecked);
    return capture->findings                          ? TV_STATUS_RACE
           : capture->has_error || capture->unchecked ? TV_STATUS_ERROR
                                                      : TV_STATUS_PASS;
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
    Capture capture = {.arena = arena,
                       .folder = tv_option(arguments, "output"),
                       .timeout = tv_option_number(arguments, "timeout", 600),
                       .only_checks = tv_flag(arguments, "check"),
                       .keeps_values = tv_flag(arguments, "keep-values"),
                       .claimed.arena = arena};
    TvWatch watch = {.command = arguments->operands,
                     .catch = {.find_needs = find_needs, .context = &capture}};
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
    if (!pass_on_options(arena, arguments, &error))
        return tv_complain("%s", error.message);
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
