/* Conditions that the recorded launches meet, and that a proof might need. */
#ifndef TV_ENCODER_INFER_GUESS_H
#define TV_ENCODER_INFER_GUESS_H

#include "encoder/infer/survey.h"

/* Each is tried on top of the earlier ones. Of two guesses that would both do, the earlier is kept. */
typedef enum {
    TV_TIER_NONE,          /* or what the contract lists as likely */
    TV_TIER_CONTENTS,      /* what people mean by an array of indices, offsets or lengths */
    TV_TIER_RARE_CONTENTS, /* what else its contents meet, perhaps by chance */
    TV_TIER_RANGES,        /* generous bounds */
    TV_TIER_RELATIONS,     /* whole tiles, pitches, and one size against another */
    TV_TIER_PRODUCTS,      /* sizes that are multiples of others */
    TV_TIER_TIGHT,         /* bounds close to the recorded sizes */
    TV_TIER_EXACT,         /* the recorded sizes */
    TV_TIER_COUNT,
} TvTier;

typedef struct {
    TvTier tier;
    const char *text;
    const TvExpr *expr;
    TvIndexSources arrays;        /* whose contents it speaks of */
    bool is_range;                /* of those */
    bool is_range_of_lengths;     /* which fit between offsets, so that only its weakest form is meant */
    bool leaves_no_hole;          /* between or after the pieces that they mark */
    TV_LIST(const char *) weaker; /* what to try in its place, weakest first */

    /* A bound reads `<before>2**<exponent><after>`, and can be raised. `before` is NULL for the others. */
    const char *before, *after;
    int exponent;
} TvGuess;

typedef TV_LIST(TvGuess) TvGuesses;

typedef struct {
    const TvSurvey *survey;
    TvTier tier;
    TvIndexSources arrays; /* of the guesses that are being made */
    bool is_range;
    bool spares_sizes; /* beyond the contents it guesses only generous bounds, and what pitches are made of */
    TvGuesses guesses;
    TvGuesses refuted; /* by a launch */
} TvGuesser;

/* Those of the tiers up to this one, by tier. */
TvGuesses tv_guesses_up_to(TvGuesser *guesser, TvTier tier);

/* Adds one if it is new, and gives NULL unless the launches meet it. The result lasts until the next call. */
__attribute__((format(printf, 2, 3))) TvGuess *tv_guess(TvGuesser *guesser, const char *format, ...);
__attribute__((format(printf, 3, 4))) void tv_add_weaker(TvGuesser *guesser, TvGuess *guess,
                                                         const char *format, ...);

/* That the sizes and scalars are all those of one launch. NULL if the launches are too many to list. */
const TvGuess *tv_guess_recorded_launches(TvGuesser *guesser);

/* The bound is generous or tight, by the tier. */
void tv_guess_bound(TvGuesser *guesser, const char *before, TvInt greatest, const char *after);
const char *tv_bound_text(TvArena *arena, const TvGuess *bound, int exponent);

/* A compile-time constant's name if just one has this value, so that the clause fits other specialisations.
 */
const char *tv_constant_text(const TvSurvey *survey, TvInt value);

/* The tier's guesses about what an array of indices holds. */
void tv_guess_contents(TvGuesser *guesser, size_t param);

/* Ranges for the columns of a table, and that no row comes twice. */
void tv_guess_table(TvGuesser *guesser, size_t param);

/* That these offsets count the chunks of the sequences that other offsets mark. */
void tv_guess_chunk_offsets(TvGuesser *guesser, size_t param);

#endif
