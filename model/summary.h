/* What an integer array holds at a launch, as conditions in the contracts' language. */
#ifndef TV_MODEL_SUMMARY_H
#define TV_MODEL_SUMMARY_H

#include "model/storage.h"

typedef TV_LIST(const TvExpr *) TvConditions;

/* Any array by its range and by whether it is distinct or ascends, and a small one element by element. These
 * are proposals: evaluate each before relying on it. */
TvConditions tv_describe_contents(TvArena *arena, const TvStorage *storage, size_t param);

#endif
