/* Judges random kernels for a while, and prints each fault, shrunk. See docs/soundness.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/unit/random/case.h"

static void show(uint64_t seed, const TvCaseReport *report, bool in_full) {
    printf("seed %llu, %s: %s\n%s", (unsigned long long)seed, report->family,
           tv_case_result_name(report->result), in_full ? report->text : "");
    (void)fflush(stdout);
}

int main(int count, char **words) {
    if (count < 3) {
        (void)fputs("usage: soak SECONDS FIRST-SEED [--proof-only]\nWith 0 seconds, prints that "
                    "one case.\n",
                    stderr);
        return EXIT_FAILURE;
    }
    static TvCaseReport report;
    const time_t start = time(NULL), seconds = strtol(words[1], NULL, 10);
    const uint64_t first = strtoull(words[2], NULL, 10);
    const TvVerifyOptions options = {.proof_only = count > 3 && !strcmp(words[3], "--proof-only")};
    size_t results[TV_CASE_RESULT_COUNT] = {0}, faults = 0;
    uint64_t seed = first;
    do {
        tv_run_case(seed, options, &report);
        bool is_shown = !seconds || (tv_is_fault(report.result) && results[report.result] < 2);
        if (is_shown && tv_is_fault(report.result))
            tv_shrink_case(seed, options, &report);
        if (is_shown || report.result >= (options.proof_only ? TV_CASE_TOO_SLOW : TV_CASE_MISSED_RACE))
            show(seed, &report, is_shown);
        results[report.result]++;
        faults += tv_is_fault(report.result);
        seed++;
    } while (time(NULL) - start < seconds);
    printf("%llu kernels in %lld s\n", (unsigned long long)(seed - first), (long long)(time(NULL) - start));
    for (TvCaseResult result = 0; result < TV_CASE_RESULT_COUNT; result++)
        if (results[result])
            printf("%8zu %s\n", results[result], tv_case_result_name(result));
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
