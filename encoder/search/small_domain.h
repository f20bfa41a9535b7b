/* A launch value that the assumptions leave few choices for. Fixing it can make a hard pair linear. */
#ifndef TV_ENCODER_SEARCH_SMALL_DOMAIN_H
#define TV_ENCODER_SEARCH_SMALL_DOMAIN_H

#include "encoder/check/cases.h"
#include "encoder/search/pair.h"

typedef struct {
    const char *name;
    TvExpr expr;
    TV_LIST(TvInt) values; /* every one that a launch can have */
    const TvCaseSplit *split;
} TvSmallDomain;

/* The one with the fewest values that the pair multiplies, divides, shifts or masks by, or NULL. */
TvSmallDomain *tv_find_small_domain(TvEncoding *encoding, const TvPair *pair);

#endif
