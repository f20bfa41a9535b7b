/* Which compiler made an entry, where the dump does not say. No verdict rests on this. */
#ifndef TV_MODEL_PRODUCER_H
#define TV_MODEL_PRODUCER_H

#include "model/ir.h"

/* By its mangled name, or for `extern "C"` by its source file. */
bool tv_is_cpp(const TvFunction *entry);

#endif
