#include "encoder/certificate/recheck.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/trace.h"
#include "encoder/certificate/export.h"
#include "report/certificate.h"
#include "report/escape.h"
#include "report/names.h"

typedef struct {
    const TvArguments *arguments;
    const char *path;
    const char *script_path; /* with --export */
    TvFinished finished;
    bool is_finished;
} RecheckTask;

static void add_line(TvText *text, const char *line) {
    tv_appendf(text, "%s\n", tv_escape(text->arena, TV_FOR_TERMINAL, line));
}

static const char *scope_text(TvArena *arena, const TvProblem *problem, const TvCertificate *certificate) {
    if (certificate->is_of_recorded_launches)
        return tv_format(arena, "only the launches that %s records (%zu), with %s", problem->contract_path,
                         problem->launches.count,
                         certificate->keeps_contents ? "their recorded integer arrays" : "any contents");
    return problem->contract_path
               ? tv_format(arena, "all launches that %s and the defaults allow", problem->contract_path)
               : "all launches that the defaults allow, with no contract";
}

static const char *summary_of(TvArena *arena, const char *path, const TvProblem *problem,
                              const TvRecheck *recheck) {
    const TvCertificate *certificate = recheck->certificate;
    const bool is_pair = strcmp(tv_extension(problem->module->path), TV_PAIR_EXTENSION) == 0;
    TvText text = {.arena = arena};
    add_line(&text, tv_format(arena, "%s: holds (%zu step%s)", path, recheck->steps.count,
                              recheck->steps.count == 1 ? "" : "s"));
    if (is_pair)
        add_line(&text,
                 tv_format(arena,
                           "  proved: %s in %s is race-free, if each launch is so alone and stays in bounds",
                           problem->function_name, problem->module->path));
    else
        add_line(&text,
                 tv_format(arena, "  proved: %s in %s %s, %s", problem->function_name, problem->module->path,
                           recheck->unproved.count ? "has no race outside the pairs below" : "is race-free",
                           certificate->claims_bounds ? "and stays in bounds" : "if it stays in bounds"));
    TV_EACH (clause, problem->ensures)
        add_line(&text, tv_format(arena, "  ensures: %s", clause->text));
    add_line(&text, tv_format(arena, "  for: %s", scope_text(arena, problem, certificate)));
    TV_EACH (assumption, recheck->unchecked)
        add_line(&text, tv_format(arena, "  assumes: %s", *assumption));
    TV_EACH (pair, recheck->unproved)
        add_line(&text, tv_format(arena, "  not proved, and left to `accept`: %s with %s, %s",
                                  tv_site_text(arena, &pair->first), tv_site_text(arena, &pair->second),
                                  tv_race_kind_word(pair->kind)));
    return tv_text_string(&text);
}

static const TvProblem *bind_origin(TvArena *arena, const TvDump *dump, size_t entry, TvError *error) {
    if (!dump->halves)
        return tv_bind_problem(arena, dump->module, dump->entries.items[entry], dump->contract, error);
    TvLoadedPair *open = tv_open_whole_pair(arena, dump, error);
    TvComposition sample;
    return open && tv_compose_sample(open, &sample) ? sample.problem : NULL;
}

static const TvProblem *open_certificate(TvArena *arena, const RecheckTask *task, TvCertificate *certificate,
                                         TvError *error) {
    TvFile file;
    TvCertificateFile saved;
    TvDump *dump = TV_NEW(arena, TvDump);
    if (!tv_read_text_file(arena, task->path, &file, error) ||
        !tv_read_certificate(arena, task->path, file.bytes, file.length, &saved, error) ||
        !tv_open_origin(arena, task->arguments, task->path, &saved.origin, "certificate", dump, error))
        return NULL;
    const TvProblem *problem = bind_origin(arena, dump, saved.origin.entry, error);
    if (!problem)
        return NULL;
    TvError fault;
    bool is_whole = strcmp(tv_escape(arena, TV_FOR_JSON, problem->entry->name), saved.kernel) == 0 ||
                    tv_fail(&fault, "entry %zu of the dump is not `%s`", saved.origin.entry, saved.kernel);
    TV_EACH (line, saved.lines)
        is_whole = is_whole && tv_add_certificate_line(certificate, *line, &fault);
    if (is_whole)
        return problem;
    tv_fail(error, "%s: damaged: %s", task->path, fault.message);
    return NULL;
}

/* A TvWork. It sends an `error`, a `rejection`, or what was `proved` and perhaps a `script`. */
static void recheck_in_worker(void *state, int channel) {
    const RecheckTask *task = state;
    TvArena *arena = tv_arena_new();
    TvCertificate certificate = {.arena = arena};
    TvError error;
    const TvProblem *problem = open_certificate(arena, task, &certificate, &error);
    TvRecheck recheck;
    if (!problem || !tv_recheck(problem, &certificate, &recheck, &error)) {
        tv_send(channel, problem ? "rejection" : "error", tv_json_new_text(error.message));
        return;
    }
    const TvExportedSteps exported = task->script_path ? tv_export_steps(&recheck) : (TvExportedSteps){0};
    if (exported.questions)
        tv_send(channel, "script", tv_json_new_text(exported.text));
    tv_send(channel, "proved", tv_json_new_text(summary_of(arena, task->path, problem, &recheck)));
}

static TvStatus deliver(TvArena *arena, const RecheckTask *task) {
    const json_t *results = task->finished.results;
    const char *failure = task->finished.failure, *script = failure ? "" : tv_json_text(results, "script");
    TvError error;
    if (task->script_path && !*script)
        tv_remove_output(TV_OUTPUT_EVIDENCE, task->script_path);
    if (tv_json_has(results, "error"))
        return tv_complain("%s", tv_json_text(results, "error"));
    if (failure || !tv_json_has(results, "proved")) {
        TvText text = {.arena = arena};
        add_line(&text, tv_format(arena, "%s: %s: %s", task->path, failure ? "not checked" : "rejected",
                                  failure ? failure : tv_json_text(results, "rejection")));
        tv_show(tv_text_string(&text));
        return TV_STATUS_UNKNOWN;
    }
    tv_show(tv_json_text(results, "proved"));
    if (*script && !tv_write_output(TV_OUTPUT_EVIDENCE, task->script_path, script, strlen(script), &error))
        return tv_complain("%s", error.message);
    return TV_STATUS_PASS;
}

static bool is_report(const char *path) {
    return tv_has_extension(path, (const char *const[]){".md", ".tex", NULL}) &&
           tv_is_output(TV_OUTPUT_EVIDENCE, path);
}

/* A report that stands alone is a proof that cannot be checked. Links to folders are not followed. */
static TvStatus gather(TvArena *arena, const char *folder, TvNames *certificates) {
    TvNames names;
    TvError error;
    if (!tv_list_folder(arena, folder, &names, &error))
        return tv_complain("%s", error.message);
    TvStatus status = TV_STATUS_PASS;
    const char *missed = "";
    TV_EACH (name, names) {
        const char *path = tv_join_path(arena, folder, *name);
        const char *own = tv_format(arena, "%s.certificate", tv_without_extension(arena, path));
        if (strcmp(path, own) == 0) {
            TV_PUSH(arena, *certificates, path);
        } else if (tv_is_folder(path) && strcmp(tv_link_target(arena, path), path) == 0) {
            status = tv_worse_status(status, gather(arena, path, certificates));
        } else if (is_report(path) && !tv_path_exists(own) && strcmp(own, missed) != 0) {
            status =
                tv_complain("%s: its certificate, %s, is not there; the report's remarks say if none was "
                            "made, and `--proofs` writes it again",
                            path, missed = own);
        }
    }
    return status;
}

static TvStatus find_certificates(TvArena *arena, TvNames operands, TvNames *certificates) {
    TvStatus status = TV_STATUS_PASS;
    TV_EACH (path, operands) {
        const size_t before = certificates->count;
        if (tv_is_folder(*path))
            status = tv_worse_status(status, gather(arena, *path, certificates));
        else
            TV_PUSH(arena, *certificates, *path);
        if (certificates->count == before)
            status = tv_complain("%s: has no certificate; `tileverify --proofs DIR` writes them", *path);
    }
    return status;
}

/* Certificates in different folders may share a name. */
static const char *script_path_for(TvArena *arena, const char *folder, const char *path, TvMap *taken) {
    const char *stem = tv_without_extension(arena, tv_base_name(path)), *name = stem;
    for (size_t copy = 2; tv_map_get(taken, name, strlen(name)); copy++)
        name = tv_format(arena, "%s-%zu", stem, copy);
    *tv_map_place(taken, name, strlen(name)) = taken;
    return tv_join_path(arena, folder, tv_format(arena, "%s.smt2", name));
}

static int run_recheck(TvArena *arena, TvArguments *arguments) {
    if (!arguments->operands.count)
        return tv_complain("no folder given; `tileverify --proofs DIR` writes certificates");
    const char *scripts = tv_option(arguments, "export");
    TvError error;
    TvNames paths = {0};
    TvStatus status = find_certificates(arena, arguments->operands, &paths);
    if (scripts && paths.count && !tv_make_folder(scripts, &error))
        return tv_complain("%s", error.message);
    RecheckTask *tasks = TV_NEW_ARRAY(arena, RecheckTask, paths.count);
    TvMap taken = {.arena = arena};
    TvPool *pool = tv_pool_for(arena, arguments);
    for (size_t started = 0, delivered = 0; delivered < paths.count;) {
        if (tasks[delivered].is_finished) {
            status = tv_worse_status(status, deliver(arena, &tasks[delivered]));
            json_decref(tasks[delivered++].finished.results);
        } else if (started < paths.count && tv_pool_has_room(pool)) {
            const char *path = paths.items[started];
            tasks[started] =
                (RecheckTask){arguments, path,
                              .script_path = scripts ? script_path_for(arena, scripts, path, &taken) : NULL};
            tv_pool_start(pool, recheck_in_worker, &tasks[started++]);
        } else {
            const TvFinished finished = tv_pool_wait(pool);
            RecheckTask *task = finished.task;
            task->finished = finished;
            task->is_finished = true;
        }
    }
    return (int)status;
}

static const TvOption recheck_options[] = {
    {"export", 0, "DIR", "write each proof's arithmetic as an SMT-LIB script, for another solver"},
    {0},
};

const TvCommand tv_recheck_command = {"recheck",
                                      "DIR...",
                                      "Check saved proofs again from their certificates, with no search",
                                      {recheck_options, tv_trace_options, tv_run_options},
                                      run_recheck};
