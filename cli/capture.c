/* `tileverify capture`. The command has standard output to itself, so all is said on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/capture/contract.h"
#include "cli/capture/watch.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "reader/amend.h"
#include "reader/dump.h"
#include "report/escape.h"

#define DUMP_EXTENSION ".tileirbc"

static const TvOption capture_options[] = {
    {"output", 'o', "DIR", "the folder of dumps and contracts"},
    {"check", 0, NULL,
     "write nothing; fail on a stale, missing or orphaned dump, or a launch outside its contract"},
    {"no-gpu", 0, NULL, "put a stand-in in the driver's place; kernels do not run"},
    {"gpu-name", 0, "NAME", "the architecture that --no-gpu poses as (default: sm_90)"},
    {"timeout", 0, "SECONDS", "for inferring each new contract (default: 60)"},
    {0},
};

typedef struct {
    TvArena *arena;
    const char *folder, *timeout;
    bool only_checks;
    TvSettings settings;
    TvMap claimed; /* the dumps that this run's kernels have, by file name */
    size_t written, findings;
    bool has_error;
} Capture;

static void say(const Capture *capture, const char *word, const char *path, const char *detail) {
    const char *line = tv_format(capture->arena, "%-9s %s%s%s", word, path, *detail ? ": " : "", detail);
    (void)fprintf(stderr, "%s\n", tv_escape(capture->arena, TV_FOR_TERMINAL, line));
}

static void find(Capture *capture, const char *word, const char *path, const char *detail) {
    say(capture, word, path, detail);
    capture->findings++;
}

static bool save(Capture *capture, const char *word, const TvFile *file, const char *detail, TvError *error) {
    if (!tv_make_folder(capture->folder, error) ||
        !tv_write_file(file->path, file->bytes, file->length, error))
        return false;
    say(capture, word, file->path, detail);
    capture->written++;
    return true;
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

static bool update_dump(Capture *capture, const TvCaughtKernel *kernel, const char *path, TvError *error) {
    TvArena *arena = capture->arena;
    TvFile saved, fresh = {path, kernel->bytecode.bytes, kernel->bytecode.length};
    bool exists = tv_path_exists(path), is_current = exists && has_code(arena, path, kernel->code, &saved);
    if (is_current && strcmp(source_lines(arena, &saved), source_lines(arena, &fresh)) == 0)
        return true;
    if (!capture->only_checks)
        return save(capture, exists ? "updated" : "new", &fresh, is_current ? "its source lines moved" : "",
                    error);
    if (is_current)
        say(capture, "moved", path, "its code is the same, but its source lines are not");
    else
        find(capture, exists ? "stale" : "missing", path,
             exists ? "the kernel now compiles to other code" : "this kernel was launched, and has no dump");
    return true;
}

static bool write_first_contract(Capture *capture, const TvCaughtKernel *kernel, const char *dump,
                                 const char *path, TvError *error) {
    TvFirstContract first;
    if (!tv_make_first_contract(capture->arena, kernel, dump, capture->timeout, &first, error))
        return false;
    const char *detail = first.is_proved
                             ? tv_format(capture->arena, "it proves the kernel%s", first.conditions)
                             : "only its launches; `tileverify infer --write` tries again";
    const char *plain_proof =
        tv_format(capture->arena, "%s: %s: proved\n", dump, kernel->layout.problem->function_name);
    if (strcmp(first.report, plain_proof) != 0)
        (void)fputs(first.report, stderr);
    return save(capture, "new", &(TvFile){path, first.text.bytes, first.text.length}, detail, error);
}

/* The conditions of a contract are never touched. A launch that breaks them joins the contract's own, which
 * makes the gate fail until somebody has decided which of the two is wrong. */
static bool hold_to_contract(Capture *capture, const TvCaughtKernel *kernel, const char *path, bool is_shared,
                             TvError *error) {
    TvArena *arena = capture->arena;
    TvFile file;
    TvText text = {.arena = arena};
    TvBreach breach;
    if (!tv_read_file(arena, path, &file, error))
        return false;
    tv_append_bytes(&text, file.bytes, file.length);
    if (!tv_find_breach(arena, kernel, path, &text, &breach, error)) {
        find(capture, "unfit", error->message, "");
        return true;
    }
    if (!breach.launch)
        return true;
    find(capture, "outside", path,
         tv_format(arena, "%s, in the launch %.300s", breach.why.message, breach.text));
    if (capture->only_checks || is_shared)
        return true;
    TvAmendments amendments = {0};
    TV_PUSH(arena, amendments,
            (TvAmendment){TV_ADD_ITEM, "launches", breach.text, "captured outside this contract"});
    return tv_amend_contract(&text, path, kernel->layout.problem->entry, amendments, error) &&
           save(capture, "updated", &(TvFile){path, text.bytes, text.length}, "that launch was added", error);
}

static bool settle(Capture *capture, const TvCaughtKernel *kernel, const char *name, TvError *error) {
    TvArena *arena = capture->arena;
    const char *dump = tv_join_path(arena, capture->folder, name);
    if (kernel->has_more_launches)
        say(capture, "note", dump,
            tv_format(arena, "only its first %d different launches were kept", TV_MAX_CAUGHT_LAUNCHES));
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
    if (input->contract)
        return hold_to_contract(capture, kernel, input->contract, input->contract_is_shared, error);
    const char *own = tv_format(arena, "%s.yaml", tv_without_extension(arena, dump));
    if (!capture->only_checks)
        return write_first_contract(capture, kernel, dump, own, error);
    find(capture, "missing", own, "this dump has no contract");
    return true;
}

/* Kernels of one stem are numbered. With `wants_own`, only a file that has this kernel's code will do. */
static const char *claim_name(Capture *capture, TvCaughtKernel *kernel, bool wants_own) {
    TvArena *arena = capture->arena;
    for (size_t number = 1;; number++) {
        const char *name = number == 1 ? tv_format(arena, "%s" DUMP_EXTENSION, kernel->stem)
                                       : tv_format(arena, "%s-%zu" DUMP_EXTENSION, kernel->stem, number);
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
        if (!settle(capture, kernel, names[i] ? names[i] : claim_name(capture, kernel, false), &error))
            capture->has_error = tv_complain("%s", error.message);
    }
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
    if (catch->kernels.count > 0)
        (void)fprintf(stderr, "captured %zu %s: %zu %s written, %zu to resolve\n", catch->kernels.count,
                      catch->kernels.count == 1 ? "kernel" : "kernels", capture->written,
                      capture->written == 1 ? "file" : "files", capture->findings);
    return capture->findings ? TV_STATUS_RACE : capture->has_error ? TV_STATUS_ERROR : TV_STATUS_PASS;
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

static int run_capture(TvArena *arena, TvArguments *arguments) {
    Capture capture = {.arena = arena,
                       .folder = tv_option(arguments, "output"),
                       .timeout = tv_flag(arguments, "timeout") ? tv_option(arguments, "timeout") : "60",
                       .only_checks = tv_flag(arguments, "check"),
                       .claimed.arena = arena};
    TvWatch watch = {.command = arguments->operands};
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
