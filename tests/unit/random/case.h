/* Holds the verdict on a random kernel against brute force. */
#ifndef TV_TESTS_RANDOM_CASE_H
#define TV_TESTS_RANDOM_CASE_H

#include "encoder/verify.h"
#include "tests/unit/random/dice.h"
#include "tests/unit/random/feature.h"

typedef enum {
    TV_CASE_SAFE,     /* race-free, and its bounds are proved */
    TV_CASE_PROVED,   /* race-free */
    TV_CASE_UNTESTED, /* race-free, but no allowed launch was drawn */
    TV_CASE_RACY,
    TV_CASE_UNSAFE,
    TV_CASE_VACUOUS,     /* no launch meets the contract, and the verdict says so */
    TV_CASE_MISSED_RACE, /* unknown, though a small launch races */
    TV_CASE_UNDECIDED,
    TV_CASE_TOO_SLOW,

    /* Faults. */
    TV_CASE_FALSE_PROOF,
    TV_CASE_FALSE_BOUNDS,
    TV_CASE_FALSE_PASS,          /* race-free, though its recorded launch has a violation */
    TV_CASE_UNLISTED_ASSUMPTION, /* it is wrong where only a requirement that it leaves out is broken */
    TV_CASE_FALSE_ALARM,         /* a witness is not allowed, or does not replay */
    TV_CASE_FALSE_VACUITY,
    TV_CASE_INVALID, /* the reader refuses the kernel or its contract */
    TV_CASE_CRASHED,
    TV_CASE_RESULT_COUNT
} TvCaseResult;

typedef struct {
    uint64_t seed;
    const char *family;      /* or NULL for any */
    TvVerifyOptions options; /* they need no replayer */
} TvCasePlan;

/* It holds no pointer, and is filled in as the case goes on, so that it outlives a crash. */
typedef struct {
    TvCaseResult result;
    TvFeatures features;
    bool is_harmful; /* brute force or a witness showed a race or a violation */
    char family[16];
    char dump[1 << 16];
    char contract[1 << 14]; /* with the launch that shows a fault, and comments on the verdict */
} TvCaseReport;

static inline bool tv_is_fault(TvCaseResult result) {
    return result >= TV_CASE_FALSE_PROOF;
}

const char *tv_case_result_name(TvCaseResult result);

/* Most seeds ask for a proof alone, so that no search can hide a false one, and most for the bounds too. */
TvCasePlan tv_plan_case(uint64_t seed, const char *family);

/* The dice make the kernel, and the plan's seed its launches. */
TvCaseResult tv_judge_case(TvDice *dice, const TvCasePlan *plan, TvCaseReport *report);

#endif
