/* A load is taken to see the contents at launch until some write is found that may reach it. By induction on
 * the execution, the first write to reach such a load has an address and a guard that are encoded rightly. */
#ifndef TV_ENCODER_CHECK_OVERWRITTEN_H
#define TV_ENCODER_CHECK_OVERWRITTEN_H

#include "encoder/semantics/encoding.h"

/* Marks, by operation, the loads so taken that a write may reach. If there is one, the encoding is wrong and
 * must be made again. */
bool tv_mark_overwritten_loads(TvEncoding *encoding, bool *is_overwritten);

#endif
