/* The parts of tv_check_hardware. */
#ifndef TV_ENCODER_HARDWARE_CHECKS_H
#define TV_ENCODER_HARDWARE_CHECKS_H

#include "encoder/check/atomic.h"
#include "encoder/witness/falsify.h"

void tv_check_launch_limit(TvFalsifier *falsifier);

/* Each is false once it has given the verdict a reason. */
bool tv_check_miscompiles(TvEncoding *encoding, TvVerdict *verdict);
bool tv_check_waits(TvEncoding *encoding, TvVerdict *verdict);

/* False only if it is proved that the formula holds in no launch. Each question has its own budget. */
bool tv_may_hold(TvEncoding *encoding, TvTerm formula);

/* "kernel.py:12" */
const char *tv_line_of(const TvEncoding *encoding, const TvOp *op);

#endif
