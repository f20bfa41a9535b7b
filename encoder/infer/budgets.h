/* The limits on inference's effort. All are counts, so that no result depends on the machine or its load. */
#ifndef TV_ENCODER_INFER_BUDGETS_H
#define TV_ENCODER_INFER_BUDGETS_H

enum {
    /* How often the prover's budget is halved. */
    TV_INFER_QUICK_HALVINGS = 6,   /* for a first round of proofs, and for most that minimise */
    TV_INFER_USUAL_HALVINGS = 3,   /* for the next round, and for the search for findings */
    TV_INFER_PATIENT_HALVINGS = 1, /* for the last round */
    TV_INFER_COMMENT_HALVINGS = 4, /* for a counterexample that only explains a clause */

    /* In units of what a quick proof may spend. A proof that fails is charged its whole budget. */
    TV_INFER_EFFORT_TO_FIND = 250,
    TV_INFER_EFFORT_TO_MINIMISE = 300,
    TV_INFER_OPS_PER_UNIT = 200, /* to encode */

    TV_INFER_FEW_CLAUSES = 12,
    TV_INFER_MAX_CLAUSES = 20,    /* nobody would read more */
    TV_INFER_MAX_EXCLUSIONS = 10, /* guesses that are added only to rule out findings */
    TV_INFER_MAX_OPEN_PAIRS = 4,  /* with more, a search for findings is slow */
    TV_INFER_MAX_SLOW_SEARCHES = 3,
    TV_INFER_REPLAY_WORK = 20000000, /* of the interpreter, for all recorded launches */
};

#endif
