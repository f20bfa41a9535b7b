/* tileverify-bundle: the `run` of a bundle. It needs the C library and the CUDA driver, and nothing else. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/files.h"
#include "report/escape.h"
#include "runner/gpu/driver.h"

/* A trial that cannot be read is reported as one more outcome. */
enum { UNREADABLE = TV_TRIAL_OUTCOME_COUNT, STATUS_ERROR = 2, GETOPT_OPERAND = 1 };

static const char USAGE[] =
    "usage: run [--gpu-timeout SECONDS] [FOLDER | FILE.trial]...\n"
    "Runs the trials of a tileverify bundle on the GPU; by default those beside this program.\n";

typedef struct {
    TvArena *arena;
    TvNames paths;
    double timeout;
    size_t done, counts[UNREADABLE + 1];
} Bundle;

static void say(TvArena *arena, const char *line) {
    (void)printf("%s\n", tv_escape(arena, TV_FOR_TERMINAL, line));
    (void)fflush(stdout);
}

static int run_file(TvArena *arena, const Bundle *bundle, const TvGpu *gpu, const char *path) {
    TvFile file;
    TvError error;
    const TvTrial *trial = tv_read_file(arena, path, &file, &error)
                               ? tv_decode_trial(arena, path, file.bytes, file.length, &error)
                               : NULL;
    if (!trial) {
        say(arena, error.message);
        return UNREADABLE;
    }
    const TvTrialResult result = tv_run_trial(arena, gpu, trial, bundle->timeout);
    say(arena, tv_format(arena, "%s: %s: %s: %s [%s, %s]", trial->file, trial->function,
                         tv_trial_word(result.outcome), tv_trial_summary(arena, &result), trial->architecture,
                         trial->assembler));
    return (int)result.outcome;
}

/* Sends one byte for each trial, and stops at a fault, after which this process can use the GPU no more. */
static _Noreturn void work(const Bundle *bundle, int channel) {
    TvGpu gpu;
    TvError error;
    const bool has_gpu = tv_open_gpu(bundle->arena, &gpu, &error);
    if (!has_gpu)
        say(bundle->arena, error.message);
    else if (bundle->done == 0)
        say(bundle->arena, tv_format(bundle->arena, "GPU: %s (%s), driver for %s", gpu.name, gpu.architecture,
                                     gpu.driver_version));
    uint8_t outcome = TV_TRIAL_UNAVAILABLE;
    for (size_t i = bundle->done; i < bundle->paths.count && outcome != TV_TRIAL_FAULTS; i++) {
        TvArena *arena = tv_arena_new();
        if (has_gpu)
            outcome = (uint8_t)run_file(arena, bundle, &gpu, bundle->paths.items[i]);
        tv_arena_free(arena);
        if (!tv_write_all(channel, &outcome, 1))
            break;
    }
    _exit(0);
}

static bool supervise(Bundle *bundle) {
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        return false;
    if (child == 0)
        work(bundle, ends[1]);
    (void)close(ends[1]);
    const size_t first = bundle->done;
    uint8_t outcome = TV_TRIAL_MATCHES;
    for (; read(ends[0], &outcome, 1) == 1; bundle->done++)
        bundle->counts[outcome]++;
    (void)close(ends[0]);
    (void)waitpid(child, NULL, 0);
    if (bundle->done < bundle->paths.count && (bundle->done == first || outcome != TV_TRIAL_FAULTS)) {
        say(bundle->arena, tv_format(bundle->arena, "%s: faults: the process that ran it died",
                                     bundle->paths.items[bundle->done++]));
        bundle->counts[TV_TRIAL_FAULTS]++;
    }
    return true;
}

static bool add_trials(Bundle *bundle, const char *path, TvError *error) {
    TvNames names = {0};
    if (!tv_is_folder(path))
        TV_PUSH(bundle->arena, bundle->paths, path);
    else if (!tv_list_folder(bundle->arena, path, &names, error))
        return false;
    TV_EACH (name, names)
        if (!strcmp(tv_extension(*name), ".trial"))
            TV_PUSH(bundle->arena, bundle->paths, tv_join_path(bundle->arena, path, *name));
    return true;
}

static bool read_words(Bundle *bundle, int count, char **words, TvError *error) {
    static const struct option options[] = {{"gpu-timeout", required_argument, NULL, 't'}, {0}};
    TvNames operands = {0};
    for (int at = 1, code; (code = getopt_long(count, words, "-:", options, NULL)) != -1; at = optind) {
        char *end = NULL;
        if (code == '?')
            return tv_fail(error, "there is no option %s", words[at]);
        if (code == 't')
            bundle->timeout = strtod(optarg, &end);
        if (code == ':' || (end && (*end || !(bundle->timeout > 0))))
            return tv_fail(error, "--gpu-timeout takes a positive number of seconds");
        if (code == GETOPT_OPERAND)
            TV_PUSH(bundle->arena, operands, optarg);
    }
    while (optind < count)
        TV_PUSH(bundle->arena, operands, words[optind++]);
    if (!operands.count)
        TV_PUSH(bundle->arena, operands, tv_folder_of(bundle->arena, words[0]));
    TV_EACH (path, operands)
        if (!add_trials(bundle, *path, error))
            return false;
    return bundle->paths.count > 0 || tv_fail(error, "there is no .trial file to run");
}

static int conclude(const Bundle *bundle) {
    static const int BY_PRECEDENCE[] = {TV_TRIAL_MATCHES, TV_TRIAL_UNAVAILABLE, TV_TRIAL_INCONCLUSIVE,
                                        UNREADABLE,       TV_TRIAL_FAULTS,      TV_TRIAL_DIFFERS};
    int status = 0;
    (void)printf("%zu kernel%s", bundle->paths.count, bundle->paths.count == 1 ? "" : "s");
    for (size_t i = 0; i < TV_COUNT_OF(BY_PRECEDENCE); i++) {
        const int outcome = BY_PRECEDENCE[i];
        if (bundle->counts[outcome] == 0)
            continue;
        (void)printf("; %s: %zu",
                     outcome == UNREADABLE ? "unreadable" : tv_trial_word((TvTrialOutcome)outcome),
                     bundle->counts[outcome]);
        status = outcome == UNREADABLE ? STATUS_ERROR : tv_trial_status((TvTrialOutcome)outcome);
    }
    (void)printf("\n");
    return status == 0 && (fflush(stdout) != 0 || ferror(stdout)) ? STATUS_ERROR : status;
}

int main(int argc, char **argv) {
    if (argc < 1 || (argc > 1 && !strcmp(argv[1], "--help")))
        return fputs(USAGE, stdout) < 0 ? STATUS_ERROR : 0;
    Bundle bundle = {.arena = tv_arena_new(), .timeout = TV_GPU_TIMEOUT_SECONDS};
    TvError error;
    bool is_running = read_words(&bundle, argc, argv, &error);
    while (is_running && bundle.done < bundle.paths.count)
        is_running = supervise(&bundle) || tv_fail(&error, "cannot start a process");
    if (!is_running)
        (void)fprintf(stderr, "run: %s\n%s", tv_escape(bundle.arena, TV_FOR_TERMINAL, error.message), USAGE);
    const int status = is_running ? conclude(&bundle) : STATUS_ERROR;
    tv_arena_free(bundle.arena);
    return status;
}
