/* Turns a solver's model into a launch. Nothing here is trusted: the launch is checked, then replayed. */
#ifndef TV_ENCODER_WITNESS_LAUNCH_H
#define TV_ENCODER_WITNESS_LAUNCH_H

#include "encoder/check/instance.h"
#include "encoder/search/valuation.h"

/* The instances, none to two, say which arguments share storage and how far a pointer must reach.
 * False where the launch would be too large. */
bool tv_launch_from_model(TvEncoding *encoding, TvValuation *model, const TvInstance *instances, size_t count,
                          TvLaunch *launch);

/* Makes every entry of each table of pointers name one allocation, where the contract allows. False if there
 * is none. */
bool tv_merge_tables(const TvEncoding *encoding, TvLaunch *launch);

#endif
