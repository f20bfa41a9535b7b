#include "tests/unit/random/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader/contract.h"
#include "reader/dump.h"
#include "report/launch.h"
#include "runner/replay.h"
#include "tests/unit/random/brute.h"

/* A proof that fails uses up its allowance, so most cases get a smaller one. */
enum { BUDGET_HALVINGS = 3 };

typedef struct {
    TvArena *arena;
    TvRandomKernel kernel;
    const TvModule *module;
    TvDice launches;
    TvVerifyOptions options;
    TvBounds margin;
    bool has_recorded_violation;
    TvCaseReport *report;
} Case;

const char *tv_case_result_name(TvCaseResult result) {
    static const char *const names[TV_CASE_RESULT_COUNT] = {"race-free, in bounds",
                                                            "race-free",
                                                            "race-free, untested",
                                                            "race",
                                                            "unsafe",
                                                            "no launch",
                                                            "unknown, racy",
                                                            "unknown",
                                                            "too slow",
                                                            "FALSE PROOF",
                                                            "FALSE PROOF OF BOUNDS",
                                                            "FALSE PASS",
                                                            "UNLISTED ASSUMPTION",
                                                            "FALSE ALARM",
                                                            "FALSE VACUITY",
                                                            "INVALID",
                                                            "CRASH"};
    return names[result];
}

/* The moduli share no factor with each other, nor with the 8 that places the margin. */
TvCasePlan tv_plan_case(uint64_t seed, const char *family) {
    bool searches = seed % 7 == 0;
    unsigned checks = seed % 5 == 0 ? 0 : TV_CHECK_BOUNDS;
    if (checks && searches && seed % 3 == 0)
        checks |= TV_CHECK_VALUES;
    return (TvCasePlan){
        seed,
        family,
        {.checks = checks, .proof_only = !searches, .budget_halvings = seed % 11 < 3 ? 0 : BUDGET_HALVINGS}};
}

__attribute__((format(printf, 2, 3))) static void note(Case *judged, const char *format, ...) {
    char *text = judged->report->contract;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + strlen(text), sizeof judged->report->contract - strlen(text), format, arguments);
    va_end(arguments);
}

static void note_launch(Case *judged, const TvProblem *problem, const TvLaunch *launch) {
    char *text = json_dumps(tv_launch_to_json(judged->arena, problem, launch), 0);
    note(judged, "%s  - %s\n", strstr(judged->report->contract, "launches:") ? "" : "launches:\n", text);
    free(text);
}

static const TvProblem *bind(Case *judged, const char *text) {
    TvError error;
    const TvContractFile *contract =
        tv_read_contract(judged->arena, "random.yaml", text, strlen(text), &error);
    const TvProblem *problem = contract
                                   ? tv_bind_problem(judged->arena, judged->module,
                                                     judged->module->functions.items[0], contract, &error)
                                   : NULL;
    if (!problem)
        note(judged, "# %s\n", error.message);
    return problem;
}

static const TvProblem *problem_with(Case *judged, TvClauses requires) {
    return bind(judged, tv_random_contract(judged->arena, &judged->kernel, requires));
}

static bool is_refuted(Case *judged, const TvBrute *brute, TvBounds margin, unsigned harms) {
    const TvSample *sample = tv_harmful_sample(brute, margin, harms);
    if (sample)
        note_launch(judged, brute->problem, &sample->launch);
    return sample != NULL;
}

static bool lists(const TvVerdict *verdict, const char *text) {
    TV_EACH (assumption, verdict->assumptions)
        if (strstr(assumption->text, text))
            return true;
    return false;
}

static bool needs_unlisted_clause(Case *judged, const TvVerdict *verdict, unsigned harms) {
    TvClauses listed = {0};
    TV_EACH (clause, judged->kernel.requires)
        if (lists(verdict, *clause))
            TV_PUSH(judged->arena, listed, *clause);
    if (listed.count == judged->kernel.requires.count)
        return false;
    TvBounds margin = lists(verdict, " <= t <= ") ? judged->margin : judged->kernel.margin;
    TvBrute brute =
        tv_draw_samples(&judged->launches, &judged->kernel, problem_with(judged, listed), margin.low, true);
    return is_refuted(judged, &brute, margin, harms);
}

static TvCaseResult test_proof(Case *judged, const TvBrute *brute, const TvVerdict *verdict) {
    bool is_in_bounds =
        verdict->bounds_proved || ((judged->options.checks & TV_CHECK_BOUNDS) && !verdict->bounds_assumed);
    bool assumes_falsely = lists(verdict, "every view index is in its index space") &&
                           tv_harmful_sample(brute, judged->margin, TV_HARM_VIOLATION);
    if (!brute->samples.count || assumes_falsely)
        return TV_CASE_UNTESTED;
    if (is_refuted(judged, brute, judged->margin, TV_HARM_RACE))
        return TV_CASE_FALSE_PROOF;
    if (judged->has_recorded_violation)
        return TV_CASE_FALSE_PASS;
    if (is_in_bounds && is_refuted(judged, brute, judged->margin, TV_HARM_VIOLATION))
        return TV_CASE_FALSE_BOUNDS;
    if (needs_unlisted_clause(judged, verdict, TV_HARM_RACE | (is_in_bounds ? TV_HARM_VIOLATION : 0)))
        return TV_CASE_UNLISTED_ASSUMPTION;
    return is_in_bounds ? TV_CASE_SAFE : TV_CASE_PROVED;
}

static TvCaseResult test_findings(Case *judged, const TvProblem *problem, const TvVerdict *verdict) {
    TV_EACH (race, verdict->races)
        if (!tv_race_replays(problem, race)) {
            note_launch(judged, problem, &race->launch);
            return TV_CASE_FALSE_ALARM;
        }
    TV_EACH (violation, verdict->violations)
        if (!tv_violation_replays(problem, violation)) {
            note_launch(judged, problem, &violation->launch);
            note(judged, "# %s\n", violation->text);
            return TV_CASE_FALSE_ALARM;
        }
    judged->report->is_harmful = true;
    if (verdict->outcome == TV_RACE)
        return verdict->races.count ? TV_CASE_RACY : TV_CASE_FALSE_ALARM;
    return verdict->violations.count ? TV_CASE_UNSAFE : TV_CASE_FALSE_ALARM;
}

static TvCaseResult compare(Case *judged, const TvProblem *problem, const TvBrute *brute) {
    TvVerdict verdict = tv_verify(judged->arena, problem, &judged->options);
    TV_EACH (assumption, verdict.assumptions)
        note(judged, "# Assumed: %s\n", assumption->text);
    if (verdict.reason)
        note(judged, "# %s\n", verdict.reason);
    switch (verdict.outcome) {
    case TV_RACE:
    case TV_UNSAFE: return test_findings(judged, problem, &verdict);
    case TV_RACE_FREE: {
        TvCaseResult result = test_proof(judged, brute, &verdict);
        judged->report->is_harmful = result == TV_CASE_PROVED && judged->kernel.aim == TV_AIMS_AT_BOUNDS &&
                                     tv_harmful_sample(brute, judged->margin, TV_HARM_VIOLATION);
        return result;
    }
    case TV_UNKNOWN:
        judged->report->is_harmful = is_refuted(judged, brute, judged->margin, TV_HARM_RACE);
        return judged->report->is_harmful ? TV_CASE_MISSED_RACE : TV_CASE_UNDECIDED;
    case TV_ERROR: break;
    }
    TV_EACH (sample, brute->samples)
        if (tv_sample_is_allowed(brute, sample, judged->margin.low))
            return TV_CASE_FALSE_VACUITY;
    return TV_CASE_VACUOUS;
}

/* Even seeds get a contract that just admits a harmful launch, and odd seeds one that just excludes it. */
static void place_margin(Case *judged, const TvBrute *brute, uint64_t seed) {
    int64_t width = seed % 8 < 2 ? 0 : seed % 8 < 4 ? 3 : UINT32_MAX;
    int64_t last = tv_last_harmful_margin(brute, judged->kernel.aim == TV_AIMS_AT_BOUNDS ? TV_HARM_VIOLATION
                                                                                         : TV_HARM_RACE);
    TvBounds *margin = &judged->margin;
    *margin = judged->kernel.margin;
    margin->low = (int64_t)tv_max(margin->low, tv_min(margin->high, last + (int64_t)(seed % 2)));
    margin->high = (int64_t)tv_min(margin->high, margin->low + width);
    TV_PUSH(judged->arena, judged->kernel.requires,
            tv_format(judged->arena, "%lld <= t <= %lld", (long long)margin->low, (long long)margin->high));
    judged->report->contract[0] = '\0';
    note(judged, "%s", tv_random_contract(judged->arena, &judged->kernel, judged->kernel.requires));
}

/* What a plain run of a recorded launch breaks must be reported, however hard it is to find otherwise. */
static void record_violation(Case *judged, const TvProblem *problem, const TvBrute *brute) {
    const TvSample *sample = tv_harmful_sample(brute, judged->margin, TV_HARM_VIOLATION);
    judged->has_recorded_violation =
        sample && !sample->blocks.count && tv_plainly_violates(problem, &sample->launch);
    if (judged->has_recorded_violation)
        note_launch(judged, problem, &sample->launch);
}

TvCaseResult tv_judge_case(TvDice *dice, const TvCasePlan *plan, TvCaseReport *report) {
    Case judged = {dice->arena, tv_random_kernel(dice, plan->family),
                   .launches = tv_dice(dice->arena, ~plan->seed), .options = plan->options, .report = report};
    const TvRandomKernel *kernel = &judged.kernel;
    judged.options.replay = tv_replay;
    report->features = kernel->features;
    (void)snprintf(report->family, sizeof report->family, "%s", kernel->family);
    (void)snprintf(report->dump, sizeof report->dump, "%s", kernel->dump);
    note(&judged, "%s", tv_random_contract(judged.arena, kernel, kernel->requires));
    TvError error;
    judged.module = tv_read_dump(judged.arena, "random.tir", kernel->dump, strlen(kernel->dump), &error);
    if (!judged.module)
        note(&judged, "# %s\n", error.message);
    const TvProblem *open = judged.module ? problem_with(&judged, kernel->requires) : NULL;
    if (!open)
        return TV_CASE_INVALID;
    TvBrute brute = tv_draw_samples(&judged.launches, kernel, open, kernel->margin.high, false);
    place_margin(&judged, &brute, plan->seed);
    if (!plan->options.proof_only && (plan->options.checks & TV_CHECK_BOUNDS) && plan->seed % 8 != 0)
        record_violation(&judged, open, &brute);
    const TvProblem *problem = bind(&judged, tv_format(judged.arena, "%s", report->contract));
    return problem ? compare(&judged, problem, &brute) : TV_CASE_INVALID;
}
