/* Holds the verdict on a random kernel against the interpreter's runs of small launches. */
#ifndef TV_TESTS_RANDOM_CASE_H
#define TV_TESTS_RANDOM_CASE_H

#include "encoder/verify.h"
#include "tests/unit/random/dice.h"

typedef enum {
    TV_CASE_PROVED,
    TV_CASE_RACY,
    TV_CASE_VACUOUS,     /* no launch meets the contract, and the verdict says so */
    TV_CASE_MISSED_RACE, /* unknown, though a small launch races */
    TV_CASE_UNDECIDED,
    TV_CASE_TOO_SLOW,

    /* Faults. */
    TV_CASE_FALSE_PROOF,
    TV_CASE_UNLISTED_ASSUMPTION, /* it races where only a requirement that the verdict leaves out is broken */
    TV_CASE_FALSE_ALARM,         /* the witness is not allowed, or does not race */
    TV_CASE_FALSE_VACUITY,
    TV_CASE_INVALID, /* the reader refuses the kernel or its contract */
    TV_CASE_CRASHED,
    TV_CASE_RESULT_COUNT
} TvCaseResult;

typedef struct {
    TvCaseResult result;
    char family[16];
    char text[1 << 15]; /* the kernel, its contract and what went wrong */
} TvCaseReport;

static inline bool tv_is_fault(TvCaseResult result) {
    return result >= TV_CASE_FALSE_PROOF;
}

const char *tv_case_result_name(TvCaseResult result);

/* In a process of its own. The options need no replayer. */
void tv_run_case(uint64_t seed, TvVerifyOptions options, TvCaseReport *report);

/* Replaces the seed's report by that of as plain a kernel as can be found with the same result. */
void tv_shrink_case(uint64_t seed, TvVerifyOptions options, TvCaseReport *report);

#endif
