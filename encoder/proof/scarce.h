/* A launch value that the assumptions leave few choices for. Fixing it can make a hard pair linear. */
#ifndef TV_ENCODER_PROOF_SCARCE_H
#define TV_ENCODER_PROOF_SCARCE_H

#include "encoder/proof/pair.h"

typedef struct {
    const char *name;
    TvExpr expr;
    TV_LIST(TvInt) values; /* every one that a launch can have */
} TvScarceValue;

/* The one with the fewest values that the pair multiplies, divides, shifts or masks by, or NULL. */
const TvScarceValue *tv_scarce_value(TvEncoding *encoding, const TvPair *pair);

#endif
