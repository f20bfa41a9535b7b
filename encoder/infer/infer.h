/* From recorded launches to a contract, in two steps. First the launches are generalised, without asking the
 * prover. Then the prover, as a black box, says what more it needs; nobody has vouched for that. */
#ifndef TV_ENCODER_INFER_INFER_H
#define TV_ENCODER_INFER_INFER_H

#include "model/amendment.h"
#include "model/replay.h"

typedef struct {
    TvReplayer replay;
    const TvExpr *(*parse)(TvArena *arena, const TvProblem *problem, const char *text, TvSyntaxError *error);
    unsigned checks; /* the groups besides races */
    bool is_traced;  /* the wrapper's code decides the sizes, so only the caller's contents are guessed */
    bool is_never_launched; /* nor is any other specialisation of its function */
    size_t proved_launches; /* the prover sees only so many, the first ones; 0 for all */
    TvAmendments hints;     /* clauses to try first */
} TvInferOptions;

/* The aliasing, overlap and size that the recorded launches have, and their contract does not yet allow. */
TvAmendments tv_admit_launches(TvArena *arena, const TvProblem *problem);

/* The grid's formula, unless the contract has one, and the relations that every recorded launch shows. */
TvAmendments tv_observe_launches(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

typedef struct {
    /* Of `requires`, each with what goes wrong without it. Where the kernel is not proved, they leave it only
     * the findings that no plausible condition excludes. */
    TvAmendments clauses;
    bool is_exact;          /* some are recorded values, the last resort */
    TvVerdict verdict;      /* under those clauses */
    const TvLaunch *faulty; /* a recorded launch that itself races or is unsafe, or NULL */
    bool faulty_races;
} TvInference;

TvInference tv_infer_contract(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* What people mean by the index arrays whose contents the launches give, if all meet it and the contract does
 * not say so. */
TvAmendments tv_likely_facts(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* Clauses of another specialisation of the function, with the scales that this one is compiled with. */
TvAmendments tv_adapt_clauses(TvArena *arena, const TvProblem *problem, const TvInferOptions *options,
                              TvAmendments clauses);

/* A launch that may be published. Arrays that steer the kernel get made-up contents, or none if they are
 * large. As far as can be, those meet the conditions that all of the problem's launches meet, and no others,
 * and break the clauses that this launch breaks. */
typedef struct TvDisguiser TvDisguiser;
TvDisguiser *tv_new_disguiser(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);
TvLaunch tv_disguise(const TvDisguiser *disguiser, const TvLaunch *launch);

TvLaunch tv_without_contents(TvArena *arena, const TvProblem *problem, const TvLaunch *launch);

/* The guesses about contents that the launches meet, a line each. */
const char *tv_facts_of_contents(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* Whether a launch has an array of indices that is too long to be given made-up contents. */
bool tv_has_long_indices(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* Whether the contents of some array reach an address, a mask or a branch. */
bool tv_is_steered_by_contents(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

#endif
