/* The contract's expressions as launch facts. What cannot be stated exactly is stated more weakly, or not at
 * all. */
#ifndef TV_ENCODER_SEMANTICS_CONTRACT_H
#define TV_ENCODER_SEMANTICS_CONTRACT_H

#include "encoder/semantics/encoding.h"

void tv_assume_contract_grid(TvEncoding *encoding);
void tv_assume_requirements(TvEncoding *encoding);

/* The premise by which a list's or table's allocations overlap nothing, or NULL. */
TvPremise *tv_disjointness_of(TvEncoding *encoding, size_t param);

#endif
