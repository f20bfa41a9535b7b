/* Judges random kernels for a while, and saves each fault. See docs/soundness.md. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/unit/random/apart.h"
#include "tests/unit/random/kernel.h"
#include "tests/unit/random/tally.h"

enum { SHRUNK_OF_A_KIND = 2, MOST_PATH = 4096 };

static const char USAGE[] = "usage: soak SECONDS FIRST-SEED [--family NAME] [--proof-only] [--races-only] "
                            "[--save DIR] [--no-shrink]\n"
                            "SECONDS are of CPU time. With 0, it prints that one case.\n";

typedef struct {
    long seconds;
    uint64_t first_seed;
    const char *family, *folder;
    bool proof_only, races_only, shrinks;
} Settings;

static bool is_family(const char *name) {
    size_t family = 0;
    while (tv_family_name(family) && strcmp(tv_family_name(family), name) != 0)
        family++;
    return tv_family_name(family) != NULL;
}

static bool read_settings(int count, char **words, Settings *settings) {
    static const struct option options[] = {
        {"family", required_argument, NULL, 'f'}, {"save", required_argument, NULL, 's'},
        {"proof-only", no_argument, NULL, 'p'},   {"races-only", no_argument, NULL, 'r'},
        {"no-shrink", no_argument, NULL, 'n'},    {0}};
    *settings = (Settings){.shrinks = true};
    for (int option; (option = getopt_long(count, words, "", options, NULL)) != -1;)
        switch (option) {
        case 'f': settings->family = optarg; break;
        case 's': settings->folder = optarg; break;
        case 'p': settings->proof_only = true; break;
        case 'r': settings->races_only = true; break;
        case 'n': settings->shrinks = false; break;
        default: return false;
        }
    if (count != optind + 2)
        return false;
    char *seconds_end, *seed_end;
    settings->seconds = strtol(words[optind], &seconds_end, 10);
    settings->first_seed = strtoull(words[optind + 1], &seed_end, 10);
    return !*seconds_end && !*seed_end && (!settings->family || is_family(settings->family));
}

static double cpu_seconds(void) {
    double seconds = 0;
    for (int own = 0; own < 2; own++) {
        struct rusage usage;
        TV_REQUIRE(getrusage(own ? RUSAGE_SELF : RUSAGE_CHILDREN, &usage) == 0);
        seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    }
    return seconds;
}

static bool save(const char *folder, const char *name, const char *suffix, const char *text) {
    char path[MOST_PATH];
    (void)snprintf(path, sizeof path, "%s/%s.%s", folder, name, suffix);
    FILE *file = mkdir(folder, 0777) == 0 || errno == EEXIST ? fopen(path, "w") : NULL;
    bool is_saved = file && fputs(text, file) != EOF;
    is_saved = file && fclose(file) == 0 && is_saved;
    if (!is_saved)
        perror(path);
    return is_saved;
}

/* What is not saved is printed. */
static void show(const Settings *settings, const TvCasePlan *plan, const TvCaseReport *report) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s_%llu", report->family, (unsigned long long)plan->seed);
    printf("seed %llu, %s%s%s: %s\n", (unsigned long long)plan->seed, report->family,
           plan->options.proof_only ? ", proof only" : "", plan->options.checks ? "" : ", races only",
           tv_case_result_name(report->result));
    bool is_saved = settings->folder && save(settings->folder, name, "tir", report->dump) &&
                    save(settings->folder, name, "yaml", report->contract);
    if (!is_saved && (!settings->seconds || tv_is_fault(report->result)))
        printf("%s%s", report->dump, report->contract);
    (void)fflush(stdout);
}

int main(int count, char **words) {
    Settings settings;
    if (!read_settings(count, words, &settings)) {
        (void)fprintf(stderr, "%sThe families are:", USAGE);
        for (size_t family = 0; tv_family_name(family); family++)
            (void)fprintf(stderr, " %s", tv_family_name(family));
        (void)fputc('\n', stderr);
        return EXIT_FAILURE;
    }
    static TvCaseReport report;
    TvTally tally = {0};
    do {
        TvCasePlan plan = tv_plan_case(settings.first_seed + tally.cases, settings.family);
        plan.options.proof_only |= settings.proof_only;
        plan.options.checks = settings.races_only ? 0 : plan.options.checks;
        tv_run_case(&plan, &report);
        tv_tally_case(&tally, &report);
        if (settings.shrinks && tv_is_fault(report.result) &&
            tally.results[report.result] <= SHRUNK_OF_A_KIND)
            tv_shrink_case(&plan, &report);
        if (!settings.seconds || report.result >= TV_CASE_TOO_SLOW)
            show(&settings, &plan, &report);
    } while (cpu_seconds() < (double)settings.seconds);
    if (settings.seconds) {
        printf("%zu kernels from seed %llu in %.0f s of CPU time, %zu faults\n", tally.cases,
               (unsigned long long)settings.first_seed, cpu_seconds(), tally.faults);
        tv_print_tally(&tally);
    }
    return tally.faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
