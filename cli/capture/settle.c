#include "cli/capture/settle.h"

#include <string.h>

#include "cli/capture/code.h"
#include "cli/capture/contract.h"
#include "cli/capture/launch.h"
#include "cli/capture/paths.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "model/allowed.h"
#include "reader/contract.h"
#include "reader/dump.h"
#include "report/escape.h"

void tv_capture_say(TvCapture *capture, const char *word, const char *path, const char *detail) {
    const char *line = tv_format(capture->arena, "%-9s %s%s%s", word, path, *detail ? ": " : "", detail);
    tv_appendf(&capture->lines, "%s\n", tv_escape(capture->arena, TV_FOR_TERMINAL, line));
}

static void find(TvCapture *capture, const char *word, const char *path, const char *detail) {
    tv_capture_say(capture, word, path, detail);
    capture->tally.findings++;
}

static bool note_written(TvCapture *capture, const char *word, const char *path, const char *detail) {
    tv_capture_say(capture, word, path, detail);
    capture->tally.written++;
    return true;
}

static bool save(TvCapture *capture, TvOutputKind kind, const TvFile *file, const char *detail,
                 TvError *error) {
    const char *word = tv_path_exists(file->path) ? "updated" : "new";
    return tv_make_folder(capture->folder, error) &&
           tv_write_output(kind, file->path, file->bytes, file->length, error) &&
           note_written(capture, word, file->path, detail);
}

static bool has_bytes(const TvFile *saved, const TvCaughtKernel *kernel) {
    return saved->length == kernel->bytecode.length &&
           memcmp(saved->bytes, kernel->bytecode.bytes, saved->length) == 0;
}

static bool has_code(TvArena *arena, const char *path, const TvCaughtKernel *kernel, TvFile *saved) {
    TvError ignored;
    if (!tv_read_file(arena, path, saved, &ignored))
        return false;
    const char *its = has_bytes(saved, kernel) ? kernel->code : tv_code_of(arena, saved, &ignored);
    return its && strcmp(its, kernel->code) == 0;
}

bool tv_is_dump_of(TvArena *arena, const char *path, const TvCaughtKernel *kernel) {
    TvFile saved;
    return has_code(arena, path, kernel, &saved);
}

static const char *source_lines(TvArena *arena, const TvFile *dump) {
    TvText text = {.arena = arena};
    TvError ignored;
    const TvModule *module = tv_read_dump(arena, dump->path, dump->bytes, dump->length, &ignored);
    TV_REQUIRE(module);
    TV_EACH (function, module->functions)
        TV_EACH (op, (*function)->ops)
            for (const TvLocation *at = &(*op)->source; at && at->file; at = at->caller)
                tv_appendf(&text, "%s:%d:%d ", at->file, at->line, at->column);
    return tv_text_string(&text);
}

static bool has_absolute_paths(TvArena *arena, TvFile dump) {
    const char *before = dump.bytes;
    return tv_make_paths_relative(arena, &dump, &(TvError){0}) && dump.bytes != before;
}

static bool update_dump(TvCapture *capture, const TvCaughtKernel *kernel, const char *path, TvError *error) {
    TvArena *arena = capture->arena;
    TvFile saved, fresh = {path, kernel->bytecode.bytes, kernel->bytecode.length};
    bool exists = tv_path_exists(path), is_current = exists && has_code(arena, path, kernel, &saved);
    if (is_current && has_bytes(&saved, kernel))
        return true;
    if (is_current && has_absolute_paths(arena, saved))
        return capture->only_checks ||
               save(capture, TV_OUTPUT_BYTECODE, &fresh, "its source paths are now relative", error);
    if (is_current && strcmp(source_lines(arena, &saved), source_lines(arena, &fresh)) == 0)
        return true;
    if (!capture->only_checks)
        return save(capture, TV_OUTPUT_BYTECODE, &fresh, is_current ? "its source lines moved" : "", error);
    if (is_current)
        tv_capture_say(capture, "moved", path, "its code is the same, but its source lines are not");
    else
        find(capture, exists ? "stale" : "missing", path,
             exists ? "the kernel now compiles to other code" : "this kernel was launched, and has no dump");
    return true;
}

static bool update_contract(TvCapture *capture, const TvCaughtKernel *kernel,
                            const TvContractRequest *request, TvError *error) {
    TvCapturedContract contract;
    if (!tv_capture_contract(capture->arena, kernel, request, &contract, error))
        return false;
    if (contract.misfit)
        find(capture, "unfit", contract.misfit, "");
    if (contract.breach)
        find(capture, "outside", request->path, contract.breach);
    capture->tally.unsaved += contract.breach && request->is_read_only;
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

static bool settle(TvCapture *capture, const TvCaughtKernel *kernel, const char *dump, TvError *error) {
    TvArena *arena = capture->arena;
    if (kernel->runs.skipped > 0)
        tv_capture_say(capture, "not run", dump,
                       tv_format(arena, "%zu of %zu launches, whose outputs are unknown; %s",
                                 kernel->runs.skipped, kernel->runs.skipped + kernel->runs.ran,
                                 kernel->runs.why));
    size_t written = capture->tally.written;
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
                                 .limits = capture->limits,
                                 .dump_has_changed = capture->tally.written > written,
                                 .is_read_only = capture->only_checks || input->contract_is_shared};
    if (input->contract || !capture->only_checks)
        return (!input->contract || tv_read_file(arena, input->contract, &saved, error)) &&
               update_contract(capture, kernel, &request, error);
    find(capture, "missing", request.path, "this dump has no contract");
    return true;
}

const TvProblem *tv_saved_contract(const TvCapture *capture, TvArena *arena, const TvCaughtKernel *kernel,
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

static void find_unchecked(TvCapture *capture, const TvCaughtKernel *kernel, const char *dump) {
    TvArena *arena = tv_arena_new();
    const TvProblem *problem =
        kernel->launches.count > 0 ? tv_saved_contract(capture, arena, kernel, dump) : NULL;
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
        tv_capture_say(capture, "unchecked", problem->contract_path ? problem->contract_path : dump, detail);
    capture->tally.unchecked += detail != NULL;
    tv_arena_free(arena);
}

void tv_settle_kernel(TvCapture *capture, const TvCaughtKernel *kernel, const char *dump) {
    TvError error;
    if (!settle(capture, kernel, dump, &error)) {
        tv_capture_say(capture, "tileverify:", error.message, "");
        capture->tally.errors++;
    }
    find_unchecked(capture, kernel, dump);
}
