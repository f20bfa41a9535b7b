/* Chooses lemmas (lemma.h) that rule out a model in which some product has the wrong value. */
#ifndef TV_ENCODER_SEARCH_PRODUCTS_H
#define TV_ENCODER_SEARCH_PRODUCTS_H

#include "encoder/search/valuation.h"

/* What a query is made of. */
typedef struct {
    TvMap declared;
    TvTerms products;
    TvTerms comparisons; /* the polynomials that are compared with zero, other than in lemmas */
    TvTerms divisors;
} TvVocabulary;

/* In the order of trying: the earlier kinds are few and general. */
typedef enum {
    TV_LEMMAS_OF_ORDER,     /* a < b gives a*d + d <= b*d */
    TV_LEMMAS_OF_BOUNDS,    /* from the factors' ranges */
    TV_LEMMAS_OF_TWO_SIDES, /* a <= b and c <= d give a*c <= b*d */
    TV_LEMMAS_OF_POINTS,    /* tangents at the model; there is always one */
} TvLemmaKind;

TvTerms tv_wrong_products(const TvVocabulary *vocabulary, TvValuation *valuation);
TvTerms tv_product_lemmas(const TvVocabulary *vocabulary, TvValuation *valuation, TvLemmaKind kind);

/* Worth having for every product. */
TvTerm tv_basic_lemmas(TvTerm product);

/* Fixes enough factors at their values to make every product linear. Not a lemma: a guess at a true model. */
TvTerm tv_pin_products(const TvVocabulary *vocabulary, TvValuation *valuation, bool pin_earliest);

#endif
