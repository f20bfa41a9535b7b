/* The state of a search for the clauses that a proof needs. */
#ifndef TV_ENCODER_INFER_SEARCH_H
#define TV_ENCODER_INFER_SEARCH_H

#include "encoder/infer/budgets.h"
#include "encoder/infer/guess.h"
#include "encoder/verify.h"

/* A race or a violation, and the launch at which it was replayed. */
typedef struct {
    int kind;             /* a violation's come after a race's */
    size_t first, second; /* ops */
    const TvLaunch *launch;
    const TvRace *race; /* or */
    const TvViolation *violation;
} TvFault;

typedef TV_LIST(TvFault) TvFaults;

/* Those that no `accept` entry covers, races first. */
TvFaults tv_faults_of(TvArena *arena, const TvProblem *problem, TvRaces races, TvViolations violations);

typedef struct {
    TvArena *arena;
    TvSurvey survey;
    TvGuesser guesser;
    TvTier last_tier; /* that may be used */
    TvGuesses kept;
    TvFaults
        counterexamples; /* all so far. One that meets some guesses spares asking the prover about them */

    /* Of the proofs at hand. */
    unsigned checks;
    int budget_halvings;

    /* The first guesses that proved the races, if not the bounds. */
    bool has_fallback;
    TvGuesses fallback;
    int fallback_halvings;

    int64_t effort; /* that is left; it is counted, so that the result does not depend on the machine */
} TvContractSearch;

TvVerdict tv_verify_under(const TvContractSearch *search, TvArena *arena, TvGuesses guesses,
                          TvVerifyOptions options);

/* With all checks. Adds to the counterexamples. */
TvVerdict tv_judge_guesses(TvContractSearch *search, TvGuesses guesses, int budget_halvings);

/* Looks for counterexamples at the first launch's sizes, with any contents. That is a far easier search. */
void tv_search_recorded_sizes(TvContractSearch *search, TvGuesses guesses);

bool tv_meets_guesses(const TvContractSearch *search, const TvFault *fault, TvGuesses guesses);

/* The kept guesses but for a range of them. */
TvGuesses tv_kept_without(const TvContractSearch *search, size_t first, size_t end);

/* Keeps as few guesses as it can, each as weak as it can, under which the kernel is proved. */
bool tv_find_proof(TvContractSearch *search);

/* What goes wrong without one of the kept guesses. NULL if nothing does. */
const char *tv_explain_guess(TvContractSearch *search, size_t at);

#endif
