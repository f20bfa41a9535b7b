/* The contract's expressions (docs/contracts.md) as launch facts. What cannot be stated exactly is stated
 * more weakly, or not at all. */
#ifndef TV_ENCODER_SEMANTICS_CONTRACT_H
#define TV_ENCODER_SEMANTICS_CONTRACT_H

#include "encoder/semantics/parameters.h"

void tv_assume_contract_grid(TvEncoding *encoding);
void tv_assume_requirements(TvEncoding *encoding);

/* For `--recorded-contents`: whether the parameter's contents are those that the only launch gives. */
bool tv_keeps_contents(const TvEncoding *encoding, size_t param);
void tv_assume_recorded_contents(TvEncoding *encoding, size_t param);

#endif
