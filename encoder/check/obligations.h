/* All pairs of accesses, and why each cannot race. */
#ifndef TV_ENCODER_CHECK_OBLIGATIONS_H
#define TV_ENCODER_CHECK_OBLIGATIONS_H

#include "encoder/check/pair.h"

typedef struct {
    TvPairs pairs; /* but for those counted below, and those of families unless all are to be listed */
    size_t read_only, separate;
} TvObligations;

/* Lists the pairs and makes a brief attempt at each. */
TvObligations tv_list_obligations(TvEncoding *encoding, bool lists_all);

#endif
