#define _GNU_SOURCE
#include "cli/capture/contract.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/capture/carry.h"
#include "cli/capture/launch.h"
#include "cli/capture/renewal.h"
#include "cli/capture/rounding.h"
#include "cli/console.h"
#include "cli/inference.h"
#include "cli/workers.h"
#include "model/host.h"
#include "report/escape.h"

#define CAPTURED "captured"

/* Guesses are tried on a sample of the launches, and then on the rest. A few of the sample are saved. */
enum { SAVED_LAUNCHES = 6, SAMPLED_LAUNCHES = 48, MAX_KEPT_VALUES = 1 << 16 };

typedef TV_LIST(const TvCaughtLaunch *) Caught;

typedef struct {
    TvArena *arena;
    const TvCaughtKernel *kernel;
    const TvContractRequest *request;
    TvDraft saved;
    TvInferOptions options;
    Caught sample;
    size_t saved_count;           /* the first of the sample */
    TvDigest whole_run;           /* see tv_digest_kernel */
    TvDigest evidence;            /* of the sample; empty where no contract was drawn up from it */
    const TvInference *inference; /* likewise, or NULL */
    const char *rounded_grid;     /* see tv_round_down */
    TvCapturedContract result;
    TvError error;
} ContractTask;

typedef struct {
    const TvCaughtLaunch *launch; /* or NULL */
    TvError why;
} Breach;

static bool same_text(const TvDraft *a, const TvDraft *b) {
    return a->text.length == b->text.length &&
           memcmp(tv_text_string(&a->text), tv_text_string(&b->text), a->text.length) == 0;
}

/* The first launch that the problem does not allow. */
static bool find_breach(ContractTask *task, const TvProblem *problem, Breach *breach) {
    bool is_read = true;
    breach->launch = NULL;
    for (size_t i = 0; is_read && !breach->launch && i < task->kernel->launches.count; i++) {
        const TvCaughtLaunch *caught = &task->kernel->launches.items[i];
        TvArena *scratch = tv_arena_new();
        TvLaunch launch;
        is_read = tv_read_raw_launch(scratch, problem, caught->raw, &launch, &task->error);
        if (is_read && !tv_launch_is_allowed(problem, &launch, true, &breach->why))
            breach->launch = caught;
        tv_arena_free(scratch);
    }
    return is_read;
}

/* The draft's problem, with these launches ahead of its own, real contents and all. NULL on failure. */
static const TvProblem *bind_with(ContractTask *task, const TvDraft *draft, Caught caught) {
    const TvProblem *own = tv_bind_draft(draft, false);
    if (!own)
        return NULL;
    TvProblem *problem = tv_duplicate(task->arena, own, 1, sizeof *own);
    problem->launches.count = problem->launches.capacity = 0;
    TV_EACH (each, caught) {
        TvLaunch launch;
        if (!tv_read_raw_launch(task->arena, own, (*each)->raw, &launch, &task->error))
            return NULL;
        TV_PUSH(task->arena, problem->launches, launch);
    }
    TV_EACH (launch, own->launches)
        TV_PUSH(task->arena, problem->launches, *launch);
    return problem;
}

static const char *text_to_save(const ContractTask *task, const TvProblem *problem,
                                const TvDisguiser *disguiser, const TvLaunch *launch, bool is_faulty) {
    TV_REQUIRE(launch);
    size_t values = 0;
    for (size_t param = 0; param < problem->params.count; param++)
        values += launch->arguments[param].values.count;
    TvLaunch saved =
        task->kernel->keeps_values && values <= MAX_KEPT_VALUES ? *launch : tv_disguise(disguiser, launch);
    TvError ignored;
    if (!tv_launch_is_allowed(problem, &saved, true, &ignored) &&
        tv_launch_is_allowed(problem, launch, true, &ignored))
        saved = tv_without_contents(task->arena, problem, launch);
    saved.is_faulty = is_faulty && problem->host && problem->host->is_filled;
    return tv_launch_text(task->arena, problem, &saved);
}

static bool report_breach(ContractTask *task, const Breach *breach, const TvDraft *broken) {
    Caught one = {0};
    TV_PUSH(task->arena, one, breach->launch);
    const TvProblem *problem = bind_with(task, broken, one);
    if (!problem)
        return false;
    const char *text = text_to_save(task, problem, tv_new_disguiser(task->arena, problem, &task->options),
                                    problem->launches.items, false);
    task->result.breach = tv_format(task->arena, "%s, in the launch %.300s", breach->why.message, text);
    if (task->request->is_read_only)
        return true;
    TvDraft draft = task->request->saved ? task->saved : *broken;
    TvAmendments launches = {0};
    TV_PUSH(task->arena, launches,
            (TvAmendment){TV_ADD_ITEM, "launches", text, CAPTURED " outside this contract"});
    if (!tv_remove_marked_items(&draft, "launches", CAPTURED " outside") || !tv_amend_draft(&draft, launches))
        return false;
    task->result.text = draft.text;
    task->result.summary = "that launch was added";
    return true;
}

static int compare_launches(const void *a, const void *b) {
    return strverscmp((*(const TvCaughtLaunch *const *)a)->text, (*(const TvCaughtLaunch *const *)b)->text);
}

static bool add_to_sample(ContractTask *task, const TvCaughtLaunch *launch) {
    TV_EACH (known, task->sample)
        if (*known == launch)
            return false;
    TV_PUSH(task->arena, task->sample, launch);
    return true;
}

static void add_spread(ContractTask *task, Caught launches, size_t most) {
    size_t count = (size_t)tv_min(launches.count, most);
    for (size_t i = 0; launches.items && i < count; i++)
        add_to_sample(task, launches.items[count > 1 ? i * (launches.count - 1) / (count - 1) : 0]);
}

/* From the smallest grid to the largest, whatever order the tests ran in. */
static void choose_sample(ContractTask *task) {
    Caught all = {0}, shapes = {0};
    TV_EACH (launch, task->kernel->launches)
        TV_PUSH(task->arena, all, launch);
    if (all.count > 0)
        qsort(all.items, all.count, sizeof all.items[0], compare_launches);
    TV_EACH (launch, all)
        if (launch == all.items || compare_launches(launch - 1, launch) != 0)
            TV_PUSH(task->arena, shapes, *launch);
    add_spread(task, shapes, SAVED_LAUNCHES);
    task->saved_count = task->sample.count;
    add_spread(task, all, SAMPLED_LAUNCHES);
}

static bool keep_only_the_users(TvDraft *draft) {
    return tv_set_key(draft, "host", NULL) && tv_set_key(draft, "observed", NULL) &&
           tv_set_key(draft, "unconfirmed", NULL) && tv_set_key(draft, "likely", NULL) &&
           tv_remove_marked_items(draft, "launches", CAPTURED);
}

/* Sets `host` and `observed` in both drafts. A launch that the sample did not foresee joins it, so the rounds
 * end. */
static bool generalise(ContractTask *task, const TvDraft *users, TvDraft *bare, TvDraft *whole,
                       Breach *breach) {
    const char *host = task->kernel->host;
    TvAmendments observed = {0};
    bool may_round = !host, has_misread = false;
    do {
        *bare = *users;
        const TvProblem *problem = host ? NULL : bind_with(task, bare, task->sample);
        if (!host && !problem)
            return false;
        observed = host ? observed : tv_admit_launches(task->arena, problem);
        TvAmendments relations = host ? observed : tv_observe_launches(task->arena, problem, &task->options);
        TV_EACH (relation, relations)
            TV_PUSH(task->arena, observed, *relation);
        task->rounded_grid = may_round ? tv_round_down(task->arena, task->kernel, &observed) : NULL;
        if (!(host ? tv_set_key(bare, "host", host) : tv_set_observed(bare, observed)) ||
            !(problem = tv_bind_draft(bare, false)) || !find_breach(task, problem, breach))
            return false;
        has_misread = breach->launch && task->rounded_grid;
        may_round &= !has_misread;
    } while (breach->launch && (add_to_sample(task, breach->launch) || has_misread));
    return tv_set_key(whole, "host", host) &&
           (host ? tv_set_key(whole, "observed", NULL) : tv_set_observed(whole, observed));
}

static bool save_launches(ContractTask *task, TvDraft *draft, const TvProblem *problem,
                          const TvLaunch *faulty) {
    const TvDisguiser *disguiser = tv_new_disguiser(task->arena, problem, &task->options);
    TvAmendments launches = {0};
    for (size_t i = 0; i < task->sample.count; i++)
        if (i < task->saved_count || &problem->launches.items[i] == faulty)
            TV_PUSH(task->arena, launches,
                    (TvAmendment){TV_ADD_ITEM, "launches",
                                  text_to_save(task, problem, disguiser, &problem->launches.items[i],
                                               &problem->launches.items[i] == faulty),
                                  CAPTURED});
    return tv_remove_marked_items(draft, "launches", CAPTURED) && tv_amend_draft(draft, launches);
}

static bool set_unconfirmed(TvDraft *draft, const TvInference *inference) {
    const char *heading =
        "unconfirmed:  # if every caller meets these, confirm them: tileverify infer --write\n";
    TV_EACH (clause, inference->clauses)
        clause->key = "unconfirmed";
    return tv_set_key(draft, "unconfirmed", inference->clauses.count > 0 ? heading : NULL) &&
           tv_amend_draft(draft, inference->clauses);
}

static bool set_likely(TvDraft *draft, TvAmendments facts) {
    const char *heading = "likely:  # of every launch; no proof uses these, and no alarm breaks one\n";
    return tv_set_key(draft, "likely", facts.count > 0 ? heading : NULL) && tv_amend_draft(draft, facts);
}

static const char *summary_of(TvArena *arena, const TvInference *inference) {
    if (inference->faulty || !tv_passes(&inference->verdict))
        return tv_why_not_proved(inference);
    TvText text = {.arena = arena};
    TV_EACH (clause, inference->clauses)
        tv_appendf(&text, "%s%s", text.length > 0 ? "; " : ", given the unconfirmed ", clause->text);
    return tv_format(arena, "it proves the kernel%s", tv_text_string(&text));
}

static const TvInference *infer_once(ContractTask *task, const TvProblem *problem) {
    if (task->inference)
        return task->inference;
    task->options.proved_launches = task->saved_count;
    task->options.is_never_launched = task->sample.count == 0;
    if (task->options.is_traced)
        task->options.hints =
            tv_unconfirmed_of_siblings(&task->saved, tv_dump_extension(&task->kernel->layout));
    TvInference inference = tv_infer_contract(task->arena, problem, &task->options);
    return task->inference = tv_duplicate(task->arena, &inference, 1, sizeof inference);
}

/* Leaves a launch in `breach` where the clauses that fit the sample do not fit it. */
static bool infer(ContractTask *task, const TvDraft *bare, TvDraft *whole, const TvProblem *problem,
                  Breach *breach) {
    TvInference inference = *infer_once(task, problem);
    TvDraft conditions = *bare;
    if (!set_unconfirmed(&conditions, &inference) || !set_unconfirmed(whole, &inference))
        return false;
    const TvProblem *narrowed = bind_with(task, &conditions, task->sample);
    task->result.summary = summary_of(task->arena, &inference);
    return narrowed && find_breach(task, narrowed, breach) &&
           set_likely(whole, tv_likely_facts(task->arena, narrowed, &task->options)) &&
           save_launches(task, whole, narrowed,
                         inference.faulty
                             ? narrowed->launches.items + (inference.faulty - problem->launches.items)
                             : NULL);
}

/* What Triton orders inside a program differs by release. */
static bool set_compiler(const ContractTask *task, TvDraft *draft) {
    return !task->kernel->layout.compiler || tv_set_key(draft, "compiler", task->kernel->layout.compiler);
}

static bool start_draft(ContractTask *task, TvDraft *draft) {
    *draft = task->saved;
    if (task->request->saved)
        return set_compiler(task, draft);
    tv_append(&draft->text, task->kernel->layout.heading);
    const TvProblem *problem = bind_with(task, draft, task->sample);
    if (problem)
        tv_carry_over(draft, problem, tv_dump_extension(&task->kernel->layout));
    return problem != NULL;
}

/* Whether the saved launches hold real contents though those are not wanted, or the other way round. */
static bool has_other_contents(const ContractTask *task) {
    char *lines = tv_format(task->arena, "%s", tv_text_string(&task->saved.text)), *rest = NULL;
    for (const char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (strstr(line, "# " CAPTURED) && strstr(line, "values: [") && !strstr(line, "values: [{") &&
            (strstr(line, "made_up") != NULL) == task->kernel->keeps_values)
            return true;
    return false;
}

/* Of a saved contract that allows this run's launches. `whole` is what would replace it, before inference.
 * One that proves the kernel always stays, since the command may have been only some of the tests. */
static bool stays(ContractTask *task, const TvProblem *saved, const TvDraft *whole,
                  const TvProblem *problem) {
    TvDraft relisted = *whole;
    if (task->rounded_grid && !strstr(tv_text_string(&task->saved.text), task->rounded_grid))
        return false;
    if (task->sample.count == 0 || tv_is_up_to_date(&task->saved, &task->evidence))
        return true;
    if (save_launches(task, &relisted, problem, NULL) && same_text(&relisted, &task->saved) &&
        !tv_has_long_indices(task->arena, problem, &task->options))
        return true;
    TvStanding standing = tv_standing_of(task->arena, saved, &task->options);
    if (standing == TV_IS_PROVED)
        return true;
    if (standing < TV_NEEDS_CONFIRMING && !same_text(whole, &task->saved))
        return false;
    return !tv_improves_on(infer_once(task, problem), standing);
}

static bool rewrite(ContractTask *task, const TvProblem *fits) {
    TvDraft start, users, bare, whole;
    Breach breach;
    choose_sample(task);
    if (!start_draft(task, &start))
        return false;
    users = start;
    if (!keep_only_the_users(&users))
        return false;
    do {
        whole = start;
        if (!generalise(task, &users, &bare, &whole, &breach))
            return false;
        if (breach.launch)
            return report_breach(task, &breach, &bare);
        const TvProblem *problem = bind_with(task, &bare, task->sample);
        if (!problem)
            return false;
        task->inference = NULL;
        task->evidence = tv_digest_evidence(task->kernel, &bare, problem, &task->options);
        if (fits && !has_other_contents(task) && stays(task, fits, &whole, problem))
            return true;
        fits = NULL;
        task->result.summary = "traced from its wrapper";
        bool has_inherited = task->sample.count == 0 &&
                             (task->kernel->has_launched_sibling || tv_draft_has_key(&whole, "unconfirmed"));
        if (has_inherited ||
            (task->options.is_traced && !tv_is_steered_by_contents(task->arena, problem, &task->options))) {
            if ((!has_inherited &&
                 !(tv_set_key(&whole, "unconfirmed", NULL) && tv_set_key(&whole, "likely", NULL))) ||
                !save_launches(task, &whole, problem, NULL))
                return false;
        } else if (!infer(task, &bare, &whole, problem, &breach)) {
            return false;
        }
    } while (breach.launch && add_to_sample(task, breach.launch));
    if (breach.launch)
        return tv_fail(&task->error, "%s: no contract allows this launch: %s", task->request->path,
                       breach.why.message);
    task->result.text = whole.text;
    return tv_bind_draft(&whole, true) != NULL;
}

bool tv_names_other_compiler(TvCompiler named, TvCompiler used) {
    return used.major && ((named.major && (named.major != used.major || named.minor != used.minor)) ||
                          (named.num_warps && named.num_warps != used.num_warps) ||
                          tv_max(named.num_ctas, 1) != tv_max(used.num_ctas, 1) ||
                          (named.num_stages == 1 && used.num_stages != 1));
}

static bool settle(ContractTask *task) {
    const TvContractRequest *request = task->request;
    if (!request->saved)
        return rewrite(task, NULL);
    TvDraft with_host = task->saved;
    Breach breach = {0};
    bool is_captured = tv_draft_has_key(&task->saved, "observed") || tv_draft_has_key(&task->saved, "host");
    bool rewrites = is_captured && !request->is_read_only;
    const TvProblem *problem = tv_bind_draft(&task->saved, true);
    if (!problem && !rewrites) {
        task->result.misfit = task->error.message;
        return true;
    }
    if (problem && !rewrites &&
        tv_names_other_compiler(problem->compiler, task->kernel->layout.problem->compiler)) {
        task->result.misfit =
            tv_format(task->arena, "%s: it is for another compiler; the launches have `%.*s`", request->path,
                      (int)strcspn(task->kernel->layout.compiler, "\n"), task->kernel->layout.compiler);
        return true;
    }
    if ((problem && !find_breach(task, problem, &breach)) ||
        (is_captured &&
         (!tv_set_key(&with_host, "host", task->kernel->host) || !set_compiler(task, &with_host))))
        return false;
    bool has_stale_host = !same_text(&with_host, &task->saved);
    const char *lost =
        rewrites && problem && task->kernel->host ? tv_lost_wrapper(&task->saved, &with_host) : NULL;
    if (lost) {
        /* Its cases may hold a finding, and the command may have been only some of the tests. */
        const char *note = tv_format(task->arena,
                                     "orphaned  %s: %s did not launch it, so its `host` stays; if that is "
                                     "for good, replace that key by `observed: {}`",
                                     request->path, lost);
        tv_clear_progress();
        (void)fprintf(stderr, "%s\n", tv_escape(task->arena, TV_FOR_TERMINAL, note));
        return !breach.launch || report_breach(task, &breach, &task->saved);
    }
    if (!rewrites) {
        task->result.has_stale_host = has_stale_host;
        return !breach.launch || report_breach(task, &breach, &task->saved);
    }
    bool fits = problem && !breach.launch && !has_stale_host && !request->dump_has_changed;
    return rewrite(task, fits ? problem : NULL);
}

static void send_text(int channel, const char *key, const char *text) {
    if (text)
        tv_send(channel, key, tv_json_new_text(text));
}

static void work(void *argument, int channel) {
    ContractTask *task = argument;
    const TvCapturedContract *result = &task->result;
    if (!settle(task)) {
        send_text(channel, "error", task->error.message);
        return;
    }
    if (*task->evidence.hex && !result->breach) {
        const TvDraft *current = result->text.length > 0 ? &(TvDraft){.text = result->text} : &task->saved;
        tv_note_up_to_date(current, *task->whole_run.hex ? &task->whole_run : &task->evidence);
    }
    send_text(channel, "misfit", result->misfit);
    send_text(channel, "breach", result->breach);
    send_text(channel, "summary", result->summary);
    tv_send(channel, "stale", json_boolean(result->has_stale_host));
    if (result->text.length > 0 && !same_text(&(TvDraft){.text = result->text}, &task->saved))
        send_text(channel, "text", tv_text_string(&result->text));
}

static const char *received(TvArena *arena, const json_t *results, const char *key) {
    return tv_json_has(results, key) ? tv_format(arena, "%s", tv_json_text(results, key)) : NULL;
}

/* In a worker, so that running out of time costs this contract alone, and leaves no part of it. */
bool tv_capture_contract(TvArena *arena, const TvCaughtKernel *kernel, const TvContractRequest *request,
                         TvCapturedContract *result, TvError *error) {
    const TvProblem *own = kernel->layout.problem;
    ContractTask task = {arena, kernel, request, .options = tv_infer_options(kernel->host != NULL)};
    task.saved = (TvDraft){{.arena = arena}, request->path, own->module, own->entry, &task.error};
    if (request->saved)
        tv_append_bytes(&task.saved.text, request->saved->bytes, request->saved->length);
    task.whole_run = tv_digest_kernel(arena, kernel);
    if (request->saved && tv_is_up_to_date(&task.saved, &task.whole_run)) {
        *result = (TvCapturedContract){0};
        return true;
    }
    TvPool *pool = tv_pool_new(arena, 1, request->limits);
    tv_pool_start(pool, work, &task);
    TvFinished finished = tv_pool_wait(pool);
    const char *text = received(arena, finished.results, "text"),
               *failure = received(arena, finished.results, "error");
    *result = (TvCapturedContract){received(arena, finished.results, "misfit"),
                                   received(arena, finished.results, "breach"),
                                   json_is_true(json_object_get(finished.results, "stale")),
                                   {.arena = arena},
                                   received(arena, finished.results, "summary")};
    tv_append(&result->text, text ? text : "");
    json_decref(finished.results);
    if (finished.failure)
        return tv_fail(error, "%s was not written: %s%s", request->path, finished.failure,
                       finished.limit ? tv_format(arena, "; raise --%s", finished.limit) : "");
    return !failure || tv_fail(error, "%s", failure);
}
