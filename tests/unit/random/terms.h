/* Random terms over three variables with tiny ranges, each with its true value at every point. */
#ifndef TV_TESTS_RANDOM_TERMS_H
#define TV_TESTS_RANDOM_TERMS_H

#include "encoder/search/solver.h"
#include "encoder/search/terms.h"
#include "tests/unit/random/dice.h"

/* A point's number has a digit for each variable: the value less its lower bound. */
enum { TV_SPAN = 6, TV_VARIABLES = 3, TV_POINTS = TV_SPAN * TV_SPAN * TV_SPAN };

typedef struct {
    TvDice dice;
    TvLogic *logic;
    TvTerm variables[TV_VARIABLES]; /* of a lane, which starts at 0; of a block; of the launch */
    const TvSymbol *function;
} TvSpace;

/* The values come from the definitions of the operations, and never from the term. */
typedef struct {
    TvTerm term;
    TvInt at[TV_POINTS];
} TvSpecimen;

TvSpace *tv_random_space(TvArena *arena, TvSmt *smt, uint64_t seed);

const TvSpecimen *tv_random_term(TvSpace *space, int depth);
const TvSpecimen *tv_random_formula(TvSpace *space, int depth);

/* One that tells points apart, or nearly, as an index does. */
const TvSpecimen *tv_random_index(TvSpace *space);

TvInt tv_coordinate(const TvSpace *space, int variable, int point);
TvInt tv_meaning_at(const TvSpace *space, TvTerm term, int point);

#endif
