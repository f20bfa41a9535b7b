/* What the search remembers about one logic. */
#ifndef TV_ENCODER_SEARCH_STATE_H
#define TV_ENCODER_SEARCH_STATE_H

#include "encoder/search/valuation.h"

typedef struct TvSearchState {
    TvMap lemmas;                     /* the step for each formula that is valid outright */
    TvMap covers;                     /* the accepted guesses for each synchronised pair, by its question */
    TvMap patterns;                   /* of axioms */
    TvMap names_in;                   /* the atoms and products of each fact that has been met */
    TvMap multiples;                  /* of rows, by the ids of row and cofactor */
    TvMap remainders;                 /* that go with quotients */
    TvMap undecided, undecided_twice; /* entailments */
    TvMap proofs;                     /* the refinement that last proved a bound on each monomial */
    TvMap solved;                     /* the first that proved each formula */
    TV_LIST(TvValuation *) models;    /* that refuted one */
    TvValuation *plain_launch;        /* where a local search starts */
    TvTerms *families;                /* the hint for each access */
    bool has_stalled;                 /* the solver has run out of work on some check */
    bool is_of_races_only;
    int nesting, side_combinations; /* under way; begun since the outermost one */
} TvSearchState;

static inline TvSearchState *tv_search_state(TvLogic *logic) {
    if (!logic->search) {
        const TvMap empty = {.arena = logic->arena};
        logic->search = TV_NEW(logic->arena, TvSearchState);
        *logic->search = (TvSearchState){empty, empty, empty, empty, empty,       empty,
                                         empty, empty, empty, empty, .nesting = 0};
    }
    return logic->search;
}

#endif
