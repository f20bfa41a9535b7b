#define _DEFAULT_SOURCE
#include "tests/unit/random/apart.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/random/kernel.h"

/* The alarm ends a case that hangs without using the CPU. */
enum { CPU_SECONDS = 5, ALARM_SECONDS = 600, SHRINKING_TRIES = 400 };

static void run_apart(TvDice *dice, const TvCasePlan *plan, TvCaseReport *report) {
    TvCaseReport *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    TV_REQUIRE(shared != MAP_FAILED);
    shared->result = TV_CASE_CRASHED;
    tv_verify_prepare();
    pid_t child = fork();
    if (child == 0) {
        (void)setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS + 1});
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        (void)signal(SIGALRM, SIG_DFL);
        (void)alarm(ALARM_SECONDS);
        shared->result = tv_judge_case(dice, plan, shared);
        _exit(0);
    }
    int status = 0;
    TV_REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    *report = *shared;
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM))
        report->result = TV_CASE_TOO_SLOW;
    (void)munmap(shared, sizeof *shared);
}

void tv_run_case(const TvCasePlan *plan, TvCaseReport *report) {
    TvDice dice = tv_dice(tv_arena_new(), plan->seed);
    run_apart(&dice, plan, report);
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

void tv_shrink_case(const TvCasePlan *plan, TvCaseReport *report) {
    TvDice dice = tv_dice(tv_arena_new(), plan->seed);
    TvCaseReport *attempt = TV_NEW(dice.arena, TvCaseReport);
    (void)tv_random_kernel(&dice, plan->family);
    dice.is_replay = true;
    int tries = SHRINKING_TRIES;
    for (size_t dropped = 0; dropped <= 4; dropped = dropped ? 2 * dropped : 1)
        for (size_t at = 0; at < dice.choices.count && tries > 0; at++) {
            if (!dropped && !dice.choices.items[at])
                continue;
            TvDice plainer = dice;
            plainer.choices = simpler(dice.arena, dice.choices, at, dropped);
            run_apart(&plainer, plan, attempt);
            tries--;
            if (attempt->result == report->result && strlen(attempt->dump) <= strlen(report->dump)) {
                dice = plainer;
                *report = *attempt;
            }
        }
    tv_arena_free(dice.arena);
}
