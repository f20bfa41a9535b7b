/* The `hardware` group of checks: what the driver, the GPU's size and the assembler make of a kernel that is
 * right as Tile IR. docs/assembler.md has the rules and the experiments behind them. */
#ifndef TV_ENCODER_HARDWARE_HARDWARE_H
#define TV_ENCODER_HARDWARE_HARDWARE_H

#include "encoder/witness/falsify.h"

/* Adds violations to the search and assumptions to its encoding. Where the kernel may not work on a GPU, and
 * the verdict has no `reason` yet, gives it that and its `advice`. */
void tv_check_hardware(TvFalsifier *falsifier, TvVerdict *verdict);

#endif
