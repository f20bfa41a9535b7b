/* Brute force: what the interpreter finds in many launches and schedules of a random kernel. */
#ifndef TV_TESTS_RANDOM_BRUTE_H
#define TV_TESTS_RANDOM_BRUTE_H

#include "model/verdict.h"
#include "tests/unit/random/launch.h"

/* A set of these. */
enum { TV_HARM_RACE = 1, TV_HARM_VIOLATION = 2 };

typedef struct {
    const TvRandomKernel *kernel;
    const TvProblem *problem;
    TvDice *dice;
    TV_LIST(TvSample) samples;
} TvBrute;

/* Draws launches that are allowed at this margin. For `strays`, see tv_random_launch. */
TvBrute tv_draw_samples(TvDice *dice, const TvRandomKernel *kernel, const TvProblem *problem, int64_t margin,
                        bool strays);

/* Sets the sample's margin too. */
bool tv_sample_is_allowed(const TvBrute *brute, TvSample *sample, int64_t margin);

/* A margin at which a sample does harm, while at the next that one does none; below the bounds if none does.
 */
int64_t tv_last_harmful_margin(const TvBrute *brute, unsigned harms);

/* An allowed sample that does such harm, with its margin set; or NULL. */
const TvSample *tv_harmful_sample(const TvBrute *brute, TvBounds margin, unsigned harms);

/* The launch is allowed, and its first schedule has a violation. */
bool tv_plainly_violates(const TvProblem *problem, const TvLaunch *launch);

/* Whether a finding's launch is allowed, and its schedule shows it again. */
bool tv_race_replays(const TvProblem *problem, const TvRace *race);
bool tv_violation_replays(const TvProblem *problem, const TvViolation *violation);

#endif
