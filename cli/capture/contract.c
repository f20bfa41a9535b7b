#define _GNU_SOURCE
#include "cli/capture/contract.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/capture/launch.h"
#include "encoder/infer/infer.h"
#include "reader/amend.h"
#include "reader/contract.h"
#include "report/record.h"

enum { FIRST_LAUNCHES = 6 };

typedef TV_LIST(const TvCaughtLaunch *) Launches;

static const TvProblem *bind_text(TvArena *arena, const TvCaughtKernel *kernel, const char *path,
                                  const TvText *text, bool checks_launches, TvError *error) {
    const TvProblem *own = kernel->layout.problem;
    const TvContractFile *file = tv_read_contract(arena, path, tv_text_string(text), text->length, error);
    if (!file)
        return NULL;
    return (checks_launches ? tv_bind_problem : tv_bind_unchecked)(arena, own->module, own->entry, file,
                                                                   error);
}

bool tv_find_breach(TvArena *arena, const TvCaughtKernel *kernel, const char *path, const TvText *contract,
                    TvBreach *breach, TvError *error) {
    const TvProblem *problem = bind_text(arena, kernel, path, contract, true, error);
    bool is_read = problem != NULL;
    *breach = (TvBreach){0};
    for (size_t i = 0; is_read && !breach->launch && i < kernel->launches.count; i++) {
        TvArena *scratch = tv_arena_new();
        TvLaunch launch;
        is_read = tv_read_raw_launch(scratch, problem, kernel->launches.items[i].raw, &launch, error);
        if (is_read && !tv_launch_is_allowed(problem, &launch, true, &breach->why)) {
            breach->launch = &kernel->launches.items[i];
            breach->text = tv_format(arena, "%s", tv_launch_text(scratch, problem, &launch));
        }
        tv_arena_free(scratch);
    }
    return is_read;
}

static int compare_launches(const void *a, const void *b) {
    return strverscmp((*(const TvCaughtLaunch *const *)a)->text, (*(const TvCaughtLaunch *const *)b)->text);
}

/* From the smallest grid to the largest, whatever order the tests ran in. */
static Launches spread_of(TvArena *arena, const TvCaughtKernel *kernel) {
    Launches all = {0}, chosen = {0};
    TV_EACH (launch, kernel->launches)
        TV_PUSH(arena, all, launch);
    TV_REQUIRE(all.items);
    qsort(all.items, all.count, sizeof all.items[0], compare_launches);
    if (all.count <= FIRST_LAUNCHES)
        return all;
    for (size_t i = 0; i < FIRST_LAUNCHES; i++)
        TV_PUSH(arena, chosen, all.items[i * (all.count - 1) / (FIRST_LAUNCHES - 1)]);
    return chosen;
}

static bool draft(TvText *text, const TvCaughtKernel *kernel, const char *dump, Launches launches,
                  TvError *error) {
    tv_appendf(text, "%slaunches:\n", kernel->layout.heading);
    TV_EACH (launch, launches)
        tv_appendf(text, "  - %s\n", (*launch)->text);
    const TvProblem *problem = bind_text(text->arena, kernel, dump, text, false, error);
    return problem &&
           tv_amend_contract(text, dump, problem->entry, tv_admit_launches(text->arena, problem), error);
}

static const char *contents_of(TvArena *arena, int descriptor) {
    TvText text = {.arena = arena};
    char chunk[1 << 12];
    for (ssize_t count; (count = pread(descriptor, chunk, sizeof chunk, (off_t)text.length)) > 0;)
        tv_append_bytes(&text, chunk, (size_t)count);
    return tv_text_string(&text);
}

/* Returns its exit status, or -1. */
static int run_self(const char *const *words, const int streams[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    int status = 0;
    bool has_ended =
        posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *const *)words, environ) == 0 &&
        waitpid(child, &status, 0) == child;
    posix_spawn_file_actions_destroy(&actions);
    return has_ended && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The draft is never on disk, so an interrupted capture cannot leave one to pass for a contract. */
static bool infer(TvArena *arena, const char *dump, const char *timeout, TvFirstContract *contract,
                  TvError *error) {
    const char *words[] = {
        "tileverify", "infer", "--no-settings", "--contract=/dev/stdin", "--timeout", timeout, "--",
        dump,         NULL};
    int streams[3], status = -1;
    for (int i = 0; i < 3; i++)
        streams[i] = memfd_create("infer", MFD_CLOEXEC);
    if (tv_write_all(streams[0], contract->text.bytes, contract->text.length))
        status = run_self(words, streams);
    const char *output = contents_of(arena, streams[1]), *remarks = contents_of(arena, streams[2]);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    contract->is_proved = status == TV_STATUS_PASS;
    contract->report = tv_format(arena, "%s%s", contract->is_proved ? "" : output, remarks);
    if (contract->is_proved) {
        contract->text = (TvText){.arena = arena};
        tv_append(&contract->text, output);
    }
    return (status >= 0 && status != TV_STATUS_ERROR) ||
           tv_fail(error, "%s: inference failed: %.*s", dump, (int)strcspn(remarks, "\n"), remarks);
}

/* Tests often use only aligned sizes, so a condition may hide the very bug that the gate is for. */
static bool list_conditions(TvArena *arena, const TvCaughtKernel *kernel, const char *dump,
                            TvFirstContract *contract, TvError *error) {
    const TvProblem *problem = bind_text(arena, kernel, dump, &contract->text, false, error);
    if (!problem)
        return false;
    TvText text = {.arena = arena};
    TV_EACH (clause, problem->requires)
        tv_appendf(&text, "%s%s", text.length ? "; " : ", given ", clause->text);
    contract->conditions = tv_text_string(&text);
    return true;
}

/* Each round adds a launch that the last contract left out, so the rounds end. */
bool tv_make_first_contract(TvArena *arena, const TvCaughtKernel *kernel, const char *dump,
                            const char *timeout, TvFirstContract *contract, TvError *error) {
    Launches chosen = spread_of(arena, kernel);
    for (;;) {
        TvBreach breach;
        *contract = (TvFirstContract){.text.arena = arena};
        if (!draft(&contract->text, kernel, dump, chosen, error) ||
            !infer(arena, dump, timeout, contract, error) ||
            !tv_find_breach(arena, kernel, dump, &contract->text, &breach, error))
            return false;
        if (!breach.launch)
            return list_conditions(arena, kernel, dump, contract, error);
        TV_EACH (known, chosen)
            if (*known == breach.launch)
                return tv_fail(error, "%s: no contract allows this launch: %s", dump, breach.why.message);
        TV_PUSH(arena, chosen, breach.launch);
    }
}
