#include "tests/litmus/opinion.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reader/contract.h"
#include "reader/dump.h"
#include "runner/replay.h"

enum { SCHEDULES = 400, FIRST_STATUS = 64 };

static const TvProblem *problem_of(TvArena *arena, const char *dump, const char *text, TvError *error) {
    const TvModule *module = tv_read_dump(arena, "litmus.tir", dump, strlen(dump), error);
    const TvContractFile *contract =
        module ? tv_read_contract(arena, "litmus.yaml", text, strlen(text), error) : NULL;
    return contract ? tv_bind_problem(arena, module, module->functions.items[0], contract, error) : NULL;
}

static TvOpinion form_opinion(const char *dump, const char *contract, TvVerifyOptions options) {
    TvArena *arena = tv_arena_new();
    TvError error;
    const TvProblem *problem = problem_of(arena, dump, contract, &error);
    if (!problem) {
        (void)fprintf(stderr, "%s\n", error.message);
        return (TvOpinion){TV_ERROR, false};
    }
    options.replay = tv_replay;
    TvOpinion opinion = {tv_verify(arena, problem, &options).outcome, false};
    TV_EACH (launch, problem->launches) {
        TvReplayRequest request = {
            .launch = launch, .max_schedules = SCHEDULES, .stop_at_race = true, .omit_values = true};
        opinion.is_race_seen |= tv_replay(arena, problem, &request).races.count > 0;
    }
    return opinion;
}

/* A child inherits the solver that tv_verify_prepare has set up, and answers by its exit status. */
TvOpinion tv_opinion_of(const char *dump, const char *contract, TvVerifyOptions options) {
    pid_t child = fork();
    if (child == 0) {
        TvOpinion opinion = form_opinion(dump, contract, options);
        _exit(FIRST_STATUS + 2 * (int)opinion.outcome + opinion.is_race_seen);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) < FIRST_STATUS)
        return (TvOpinion){TV_ERROR, false};
    int answer = WEXITSTATUS(status) - FIRST_STATUS;
    return (TvOpinion){(TvOutcome)(answer / 2), answer % 2};
}
