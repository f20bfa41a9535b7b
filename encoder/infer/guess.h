/* Conditions that the recorded launches meet, and that a proof might need. */
#ifndef TV_ENCODER_INFER_GUESS_H
#define TV_ENCODER_INFER_GUESS_H

#include "encoder/infer/survey.h"

/* Each is tried on top of the earlier ones. Of two guesses that would both do, the earlier is kept. */
typedef enum {
    TV_TIER_NONE,
    TV_TIER_RANGES,    /* generous bounds */
    TV_TIER_RELATIONS, /* equal sizes, pitches, grid formulas, properties of contents */
    TV_TIER_PRODUCTS,  /* divisibility, and sizes that are products of others */
    TV_TIER_TIGHT,     /* bounds close to the recorded values */
    TV_TIER_EXACT,     /* the recorded values */
    TV_TIER_LAUNCHES,  /* their recorded combinations, and contents */
    TV_TIER_COUNT,
} TvTier;

typedef struct {
    TvTier tier;
    const char *text;
    const TvExpr *expr;
    TV_LIST(const char *) weaker; /* what to try in its place, weakest first */

    /* A bound reads `<before>2**<exponent><after>`, and can be raised. `before` is NULL for the others. */
    const char *before, *after;
    int exponent;

    const char *formula; /* it reads `grid[<axis>] == <formula>`; or NULL */
    int axis;
} TvGuess;

typedef TV_LIST(TvGuess) TvGuesses;

typedef struct {
    const TvSurvey *survey;
    TvTier tier;
    TvGuesses guesses;
} TvGuesser;

/* Adds the tier's guesses to those that are there. */
void tv_guess_tier(TvGuesser *guesser);

/* Adds one, if it is new and the launches meet it; else gives NULL. The result lasts until the next call. */
__attribute__((format(printf, 2, 3))) TvGuess *tv_guess(TvGuesser *guesser, const char *format, ...);

/* The bound is generous or tight, by the tier. */
void tv_guess_bound(TvGuesser *guesser, const char *before, TvInt greatest, const char *after);
const char *tv_bound_text(TvArena *arena, const TvGuess *bound, int exponent);

void tv_guess_equation(TvGuesser *guesser, const TvQuantity *subject, const char *formula);

/* `subject == f`, for the simplest few formulas `f` in the other quantities that give its values. */
void tv_guess_formulas(TvGuesser *guesser, const TvQuantity *subject, size_t most);

/* Those about arrays as a whole: their layout, their contents, and lists of them. */
void tv_guess_arrays(TvGuesser *guesser);

#endif
