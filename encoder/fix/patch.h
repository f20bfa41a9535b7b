/* A copy of a kernel with stronger orderings, scopes or tokens. */
#ifndef TV_ENCODER_FIX_PATCH_H
#define TV_ENCODER_FIX_PATCH_H

#include "model/ir.h"

typedef enum { TV_EDIT_WAIT, TV_EDIT_ORDERING, TV_EDIT_SCOPE } TvEditKind;

typedef struct {
    TvEditKind kind;
    const TvOp *op;
    const TvValue *token; /* to wait for as well; it is defined wherever the operation runs */
    TvOrdering ordering;
} TvEdit;

typedef TV_LIST(TvEdit) TvEdits;

const TvFunction *tv_patch(TvArena *arena, const TvFunction *function, TvEdits edits);

#endif
