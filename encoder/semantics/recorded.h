/* What integer arrays held in the only launch, for `--recorded-contents`. */
#ifndef TV_ENCODER_SEMANTICS_RECORDED_H
#define TV_ENCODER_SEMANTICS_RECORDED_H

#include "encoder/semantics/encoding.h"

/* Whether the parameter's contents are to be those that the only launch gives. */
bool tv_keeps_contents(const TvEncoding *encoding, size_t param);

/* A small array element by element; a larger one by its range, and by whether it ascends or is distinct. */
void tv_assume_recorded_contents(TvEncoding *encoding);

#endif
