#define _DEFAULT_SOURCE
#include "tests/unit/random/case.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reader/contract.h"
#include "reader/dump.h"
#include "runner/replay.h"
#include "tests/unit/random/launch.h"

enum {
    DRAWS = 300,
    SAMPLES = 24,
    WORK_PER_RUN = 40000,
    SCHEDULES = 4,
    CPU_SECONDS = 5,
    SHRINKING_TRIES = 400
};

typedef TV_LIST(TvSample) Samples;

typedef struct {
    TvArena *arena;
    TvRandomKernel kernel;
    const TvModule *module;
    TvDice launches;
    TvCaseReport *report;
} Case;

const char *tv_case_result_name(TvCaseResult result) {
    static const char *const names[TV_CASE_RESULT_COUNT] = {
        "race-free",   "race",          "no launch",   "unknown, racy",
        "unknown",     "too slow",      "FALSE PROOF", "UNLISTED ASSUMPTION",
        "FALSE ALARM", "FALSE VACUITY", "INVALID",     "CRASH"};
    return names[result];
}

__attribute__((format(printf, 2, 3))) static void note(Case *judged, const char *format, ...) {
    char *text = judged->report->text;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + strlen(text), sizeof judged->report->text - strlen(text), format, arguments);
    va_end(arguments);
}

static const TvProblem *problem_with(Case *judged, TvClauses requires) {
    TvError error;
    const char *text = tv_random_contract(judged->arena, &judged->kernel, requires);
    const TvContractFile *contract =
        tv_read_contract(judged->arena, "random.yaml", text, strlen(text), &error);
    const TvProblem *problem = contract
                                   ? tv_bind_problem(judged->arena, judged->module,
                                                     judged->module->functions.items[0], contract, &error)
                                   : NULL;
    if (!problem)
        note(judged, "%s%s\n", text, error.message);
    return problem;
}

static bool is_allowed(const TvProblem *problem, TvSample *sample, int64_t margin) {
    sample->launch.arguments[TV_RANDOM_T].scalar.integer = margin;
    return tv_launch_is_allowed(problem, &sample->launch, false, &(TvError){0});
}

static Samples draw_samples(Case *judged, const TvProblem *problem, int64_t margin, bool strays) {
    Samples samples = {0};
    for (int draw = 0; draw < DRAWS && samples.count < SAMPLES; draw++) {
        TvSample sample = tv_random_launch(&judged->launches, &judged->kernel, strays);
        if (is_allowed(problem, &sample, margin))
            TV_PUSH(judged->arena, samples, sample);
    }
    return samples;
}

static bool races(const TvProblem *problem, TvReplayRequest request) {
    TvArena *arena = tv_arena_new();
    request.stop_at_race = request.omit_values = true;
    bool found = tv_replay(arena, problem, &request).races.count > 0;
    tv_arena_free(arena);
    return found;
}

static bool races_at(const TvProblem *problem, TvSample *sample, int64_t margin) {
    return is_allowed(problem, sample, margin) &&
           races(problem, (TvReplayRequest){&sample->launch, sample->blocks, WORK_PER_RUN,
                                            .max_schedules = SCHEDULES});
}

/* A margin at which a sample races, while at the next that one does not; below the bounds if none does. */
static int64_t last_racy_margin(const TvProblem *problem, Samples samples, TvBounds bounds) {
    int64_t racy = bounds.low - 1;
    TV_EACH (sample, samples) {
        if (racy == bounds.high || !races_at(problem, sample, racy + 1))
            continue;
        racy++;
        for (int64_t safe = bounds.high + 1; safe - racy > 1;) {
            int64_t middle = racy + (safe - racy) / 2;
            *(races_at(problem, sample, middle) ? &racy : &safe) = middle;
        }
    }
    return racy;
}

static void note_launch(Case *judged, const TvSample *sample) {
    const TvLaunch *launch = &sample->launch;
    note(judged, "# It races on the grid %lld x %lld, with:\n", (long long)launch->grid[0],
         (long long)launch->grid[1]);
    for (size_t i = 0; i < TV_RANDOM_PARAMS; i++) {
        const TvArgument *argument = &launch->arguments[i];
        note(judged, "#   %c =", "abxpnmt"[i]);
        if (!argument->rank)
            note(judged, " %lld", (long long)argument->scalar.integer);
        for (int axis = 0; axis < argument->rank; axis++)
            note(judged, " (size %lld, stride %lld)", (long long)argument->shape[axis],
                 (long long)argument->stride[axis]);
        TV_EACH (value, argument->values)
            note(judged, " %lld", (long long)value->integer);
        if (argument->is_alias)
            note(judged, " in %c at %lld", "abx"[argument->same_as.param], (long long)argument -> offset);
        note(judged, "\n");
    }
}

static bool some_sample_races(Case *judged, const TvProblem *problem, Samples samples, TvBounds margin) {
    TV_EACH (sample, samples) {
        int64_t other = margin.low + tv_roll(&judged->launches, 8);
        if (races_at(problem, sample, margin.low) ||
            (other > margin.low && other <= margin.high && races_at(problem, sample, other))) {
            note_launch(judged, sample);
            return true;
        }
    }
    return false;
}

static bool lists(const TvVerdict *verdict, const char *text) {
    TV_EACH (assumption, verdict->assumptions)
        if (strstr(assumption->text, text))
            return true;
    return false;
}

static bool needs_unlisted_clause(Case *judged, const TvVerdict *verdict, TvBounds margin) {
    TvClauses listed = {0};
    TV_EACH (clause, judged->kernel.requires)
        if (lists(verdict, *clause))
            TV_PUSH(judged->arena, listed, *clause);
    if (listed.count == judged->kernel.requires.count)
        return false;
    const TvProblem *problem = problem_with(judged, listed);
    margin = lists(verdict, " <= t <= ") ? margin : judged->kernel.margin;
    return some_sample_races(judged, problem, draw_samples(judged, problem, margin.low, true), margin);
}

static bool is_real(const TvProblem *problem, const TvRace *race) {
    return tv_launch_is_allowed(problem, &race->launch, false, &(TvError){0}) &&
           races(problem, (TvReplayRequest){&race->launch, race->blocks, .schedule = race->schedule});
}

static TvCaseResult compare(Case *judged, const TvProblem *problem, Samples samples, TvBounds margin,
                            TvVerifyOptions options) {
    options.replay = tv_replay;
    TvVerdict verdict = tv_verify(judged->arena, problem, &options);
    TV_EACH (assumption, verdict.assumptions)
        note(judged, "# Assumed: %s\n", assumption->text);
    if (verdict.outcome == TV_RACE)
        return is_real(problem, verdict.races.items) ? TV_CASE_RACY : TV_CASE_FALSE_ALARM;
    if (verdict.outcome == TV_ERROR) {
        TV_EACH (sample, samples)
            if (is_allowed(problem, sample, margin.low))
                return TV_CASE_FALSE_VACUITY;
        return TV_CASE_VACUOUS;
    }
    bool is_racy = some_sample_races(judged, problem, samples, margin);
    if (verdict.outcome == TV_UNKNOWN) {
        note(judged, "# %s\n", verdict.reason);
        return is_racy ? TV_CASE_MISSED_RACE : TV_CASE_UNDECIDED;
    }
    if (is_racy)
        return TV_CASE_FALSE_PROOF;
    return needs_unlisted_clause(judged, &verdict, margin) ? TV_CASE_UNLISTED_ASSUMPTION : TV_CASE_PROVED;
}

static TvCaseResult judge(TvDice *dice, uint64_t seed, TvVerifyOptions options, TvCaseReport *report) {
    bool is_safe_side = seed % 2;
    int64_t width = seed % 8 < 2 ? 0 : seed % 8 < 4 ? 3 : UINT32_MAX;
    Case judged = {dice->arena, tv_random_kernel(dice, NULL), .launches = tv_dice(dice->arena, ~seed),
                   .report = report};
    TvRandomKernel *kernel = &judged.kernel;
    (void)snprintf(report->family, sizeof report->family, "%s", kernel->family);
    note(&judged, "%s", kernel->dump);
    TvError error;
    judged.module = tv_read_dump(judged.arena, "random.tir", kernel->dump, strlen(kernel->dump), &error);
    if (!judged.module)
        note(&judged, "%s\n", error.message);
    const TvProblem *open = judged.module ? problem_with(&judged, kernel->requires) : NULL;
    if (!open)
        return TV_CASE_INVALID;
    Samples samples = draw_samples(&judged, open, kernel->margin.high, false);
    TvBounds margin = kernel->margin;
    margin.low = (int64_t)tv_max(margin.low,
                                 tv_min(margin.high, last_racy_margin(open, samples, margin) + is_safe_side));
    margin.high = (int64_t)tv_min(margin.high, margin.low + width);
    TV_PUSH(judged.arena, kernel->requires,
            tv_format(judged.arena, "%lld <= t <= %lld", (long long)margin.low, (long long)margin.high));
    note(&judged, "%s", tv_random_contract(judged.arena, kernel, kernel->requires));
    return compare(&judged, problem_with(&judged, kernel->requires), samples, margin, options);
}

static void run_apart(TvDice *dice, uint64_t seed, TvVerifyOptions options, TvCaseReport *report) {
    TvCaseReport *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    TV_REQUIRE(shared != MAP_FAILED);
    shared->result = TV_CASE_CRASHED;
    tv_verify_prepare();
    pid_t child = fork();
    if (child == 0) {
        (void)setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS + 1});
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        shared->result = judge(dice, seed, options, shared);
        _exit(0);
    }
    int status = 0;
    TV_REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    *report = *shared;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        report->result = TV_CASE_TOO_SLOW;
    (void)munmap(shared, sizeof *shared);
}

void tv_run_case(uint64_t seed, TvVerifyOptions options, TvCaseReport *report) {
    TvDice dice = tv_dice(tv_arena_new(), seed);
    run_apart(&dice, seed, options, report);
    tv_arena_free(dice.arena);
}

/* A run of choices is dropped, or else the one at that place becomes 0. */
static TvChoices simpler(TvArena *arena, TvChoices choices, size_t at, size_t dropped) {
    TvChoices result = {0};
    for (size_t i = 0; i < choices.count; i++)
        if (i < at || i >= at + dropped)
            TV_PUSH(arena, result, i == at ? 0 : choices.items[i]);
    return result;
}

void tv_shrink_case(uint64_t seed, TvVerifyOptions options, TvCaseReport *report) {
    TvDice dice = tv_dice(tv_arena_new(), seed);
    TvCaseReport *attempt = TV_NEW(dice.arena, TvCaseReport);
    (void)tv_random_kernel(&dice, NULL);
    dice.is_replay = true;
    int tries = SHRINKING_TRIES;
    for (size_t dropped = 0; dropped <= 4; dropped = dropped ? 2 * dropped : 1)
        for (size_t at = 0; at < dice.choices.count && tries > 0; at++) {
            if (!dropped && !dice.choices.items[at])
                continue;
            TvDice plainer = dice;
            plainer.choices = simpler(dice.arena, dice.choices, at, dropped);
            run_apart(&plainer, seed, options, attempt);
            tries--;
            if (attempt->result == report->result && strlen(attempt->text) <= strlen(report->text)) {
                dice = plainer;
                *report = *attempt;
            }
        }
    tv_arena_free(dice.arena);
}
