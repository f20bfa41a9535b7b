/* What is to be added to a contract. */
#ifndef TV_MODEL_AMENDMENT_H
#define TV_MODEL_AMENDMENT_H

#include "base/arena.h"

typedef enum {
    TV_ADD_VALUE,  /* YAML, for a key that has none yet */
    TV_ADD_ITEM,   /* YAML, to the key's sequence */
    TV_ADD_CLAUSE, /* an expression, to the key's sequence */
} TvAmendmentKind;

typedef struct {
    TvAmendmentKind kind;
    const char *key;
    const char *text;
    const char *comment; /* or NULL */
} TvAmendment;

typedef TV_LIST(TvAmendment) TvAmendments;

#endif
