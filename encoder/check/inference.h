/* The rules of inference. Each is valid for any terms, so a bad choice of them proves nothing false. */
#ifndef TV_ENCODER_CHECK_INFERENCE_H
#define TV_ENCODER_CHECK_INFERENCE_H

#include "encoder/semantics/term.h"

/* p, q, a and d are integers, F and G formulas. A starred group may be repeated. */
typedef enum {
    TV_BY_COMBINATION, /* p s (a q)*: s, a, q >= 0 give p >= 0 if s*(p + 1) - sum of a*q > 0 by ranges alone
                        */
    TV_BY_EQUATIONS,   /* (p q)*: each p == 0 gives sum of p*q == 0 */
    TV_BY_BOUND,       /* p: p == 0 gives p >= 0 */
    TV_BY_SQUEEZE,     /* p: p >= 0 and -p >= 0 give p == 0 */
    TV_BY_STRICTNESS,  /* p: p > 0 gives p != 0 */
    TV_BY_WEAKENING,   /* F G: F gives F or G */
    TV_BY_RESOLUTION,  /* F G: F or G, and not G, give F */
    TV_BY_DEFINITION,  /* atom: its value follows from its arguments */
    TV_BY_QUOTIENT,    /* a d q: d > 0 gives 0 <= a - d*q < d, for q = a / d */
    TV_BY_REMAINDER,   /* a d q r: r == a - d*q, for q = a / d and r = a % d */
    TV_BY_COLLAPSE,    /* atom n: the atom is a simpler term, under a condition */
    TV_BY_MINIMUM,     /* atom: it is at most each argument */
    TV_BY_BRANCHES,  /* p atom q: p >= 0 if that holds with each branch in the place of the atom in q*atom */
    TV_BY_REWRITING, /* F (from to)*: the pairs are equal, and F gives its image; or p equals its image */
    TV_BY_UNREWRITING,   /* F (from to)*: the pairs are equal, and the image gives F */
    TV_BY_INSTANCE,      /* F p*: an instance of the axiom whose body is F */
    TV_BY_IMPLICATION,   /* rule, its terms: its premises imply its conclusion */
    TV_BY_CONTRADICTION, /* F: not F gives false. This and the next two are in context.c */
    TV_BY_SOLVER,        /* F G*: the G give F in linear arithmetic */
    TV_BY_BITS,          /* F G*: the G give F on bit-vectors */
    TV_INFERENCE_COUNT
} TvRule;

typedef struct {
    TvTerms premises;
    TvTerm conclusion; /* NULL where the terms do not fit the rule */
} TvSequent;

/* Whether the terms are those of `first` and then any number of `repeated` groups, which may be NULL. A sort
 * is 'i' for an integer, 'n' for a number, 'f' for a formula or '?' for any. */
bool tv_has_sorts(TvTerms terms, const char *first, const char *repeated);

static inline TvTerms tv_after(TvTerms terms, size_t count) {
    return (TvTerms){terms.items + count, terms.count - count, 0};
}

/* A step is the number of a rule, then its terms. */
TvSequent tv_infer(TvTerms step);

/* Replaces subterms, innermost first, until none is left to replace. `pairs` is from, to, from, to... */
typedef struct {
    TvMap pairs;
    uint64_t walk;
    unsigned roles;
} TvRewriting;

enum { TV_MAX_REWRITES = 8 };

TvRewriting tv_rewriting(TvLogic *logic, TvTerms pairs);
TvTerm tv_rewrite(TvRewriting *rewriting, TvTerm term);

/* What must hold for such a replacement to keep a term's meaning. */
TvTerms tv_equalities(TvLogic *logic, TvTerms pairs);

#endif
