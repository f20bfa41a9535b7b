/* An array's elements as people name them. */
#ifndef TV_RUNNER_ELEMENT_H
#define TV_RUNNER_ELEMENT_H

#include "model/launch.h"

/* The coordinates of an element at that distance from the array's base. False where there is none. */
bool tv_locate_element(const TvArgument *array, int64_t offset, int64_t *coordinates);

const char *tv_element_text(TvArena *arena, TvScalar scalar, uint64_t bits);

#endif
